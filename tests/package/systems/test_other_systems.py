"""The portable programs on other releases of Debian and of glibc."""

import re
import shutil
import subprocess

import pytest

from harness.packages.portable import ENVIRONMENT, unpack
from harness.packages.sandbox import CLUSTER, CONFIG, assert_serves, in_lab, run, sandbox
from harness.paths import ROOT
from harness.waiting import wait_until

RELEASED = {"0.1.0": "e605756", "1.0.0": "b77b33c"}
GPUS = re.compile(r"^h100 +8 +3 +5 ", re.MULTILINE)
SERVE_IN_ROOT = """
mount -t proc proc /proc
dpkg --install /slurmlens.deb
install -d -o slurmlens /run/slurmlens
runuser -u slurmlens -- slurmlensd --config /etc/slurmlens/slurmlensd.toml --replay /recording &
until slurmlens status >/dev/null 2>&1; do kill -0 $! && sleep 0.1 || exit; done
slurmlens gpus -v
"""


@pytest.mark.parametrize("suite, release", [("bullseye", "11."), ("trixie", "13.")])
def test_the_deb_serves_in_a_clean_root(deb, job, suite, release):
    """The root has no Slurm, so it serves a capture of the cluster."""
    root = sandbox() / suite
    run("debootstrap", "--variant=minbase", suite, root, timeout=1200)
    assert (root / "etc/debian_version").read_text().startswith(release)
    shutil.copy(deb, root)
    in_lab(unpack(root / "tarball") / "bin/slurmlensd", "--config", "", "--capture", root / "recording")
    (root / "recording").chmod(0o755)
    isolated = "unshare", "--mount", "--pid", "--fork", "--kill-child", "chroot", root
    assert GPUS.search(in_lab(*isolated, "sh", "-ec", SERVE_IN_ROOT))


def test_both_programs_run_under_the_loader_of_glibc_2_28(job):
    glibc = ENVIRONMENT / "x86_64-conda-linux-gnu/sysroot/lib64"
    assert "version 2.28" in run(glibc / "ld-linux-x86-64.so.2", "--library-path", glibc, glibc / "libc.so.6")
    top = unpack(sandbox() / "old-glibc")
    loader = glibc / "ld-linux-x86-64.so.2", "--inhibit-cache", "--library-path", glibc
    client = *loader, top / "bin/slurmlens"
    with subprocess.Popen([CLUSTER, "exec", *loader, top / "bin/slurmlensd"]) as daemon:
        try:
            wait_until(lambda: subprocess.run([CLUSTER, "exec", *client, "status"]).returncode == 0, "the daemon")
            assert GPUS.search(in_lab(*client, "gpus", "-v"))
            mapped = re.findall(r" (/\S+\.so\S*)$", open(f"/proc/{daemon.pid}/maps").read(), re.MULTILINE)
            assert {path for path in mapped if not path.startswith((str(top), str(ENVIRONMENT)))} == set()
        finally:
            daemon.terminate()
    assert daemon.returncode == 0


@pytest.mark.parametrize("version", RELEASED)
def test_the_deb_upgrades_a_released_one(deb, job, booted, version):
    source = sandbox() / f"released-{version}"
    source.mkdir()
    run("sh", "-c", f'git -C "$0" archive {RELEASED[version]} | tar -xC "$1"', ROOT, source)
    released = shutil.copy(run(source / "dev", "package", timeout=1800), sandbox() / "debs")
    booted("dpkg", "--install", released)
    assert booted("slurmlensd", "--version").startswith(f"slurmlensd {version}")
    edited = CONFIG.read_text() + 'interval = "10s"\n'
    CONFIG.write_text(edited)
    booted("dpkg", "--install", "--force-confdef", deb)
    assert CONFIG.read_text() == edited
    assert_serves(booted, job)
    assert f'slurmlensd {run("dpkg-deb", "--field", deb, "Version")} at' in booted("slurmlens", "status")
    assert "warning" not in booted("slurmlens", "status")
    booted("test", "-s", "/var/lib/slurmlens/slurmlens.db")
