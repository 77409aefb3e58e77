"""These tests install software, so they run only in the sandbox of tests/package/run."""

import contextlib
import os
import re
import subprocess
from pathlib import Path

import pytest

from harness.packages.sandbox import CLUSTER, in_lab, run, sandbox
from harness.paths import ROOT
from harness.waiting import PATIENCE_SECONDS, wait_until


@pytest.fixture(scope="session", autouse=True)
def deb():
    if "PACKAGE_SANDBOX" not in os.environ:
        pytest.exit("run these tests with ./dev test --package", returncode=2)
    run("dpkg", "--purge", "slurmlens")  # The machine may have it.
    return sandbox() / "debs/slurmlens.deb"


@pytest.fixture
def installed(deb):
    run("dpkg", "--install", deb)
    yield
    run("dpkg", "--purge", "slurmlens")


@pytest.fixture(scope="session")
def job(deb):
    """Starts a lab cluster that knows the package's account. Returns the id of ana's running job."""
    run("dpkg", "--install", deb)
    run("dpkg", "--purge", "slurmlens")
    run(CLUSTER, "up")
    flags = ["--parsable", "--output=/dev/null", "--gres=gpu:h100:3", "--wrap=exec sleep 600"]
    job = in_lab("sbatch", *flags, user="ana")
    wait_until(lambda: in_lab("squeue", "--noheader", "--format=%T") == "RUNNING", "the job")
    return job


@pytest.fixture
def cgroup():
    """A new control group, below the one that this process is in."""
    mounts = re.findall(r"^\S+ (\S+) cgroup2 rw", Path("/proc/mounts").read_text(), re.M)
    if not mounts:
        pytest.skip("systemd needs a writable cgroup2 hierarchy, and this machine has none")
    own = re.search(r"^0::/(.*)", Path("/proc/self/cgroup").read_text(), re.M)[1]
    group = Path(mounts[0], own, sandbox().name)
    try:
        group.mkdir()
    except PermissionError as error:
        pytest.skip(f"this machine allows systemd no control group: {error}")
    yield group
    wait_until(lambda: "populated 0" in (group / "cgroup.events").read_text(), "systemd's end")
    for folder, _, _ in os.walk(group, topdown=False):
        os.rmdir(folder)


@pytest.fixture
def booted(job, cgroup, tmp_path):
    """Boots systemd on the lab's network. Returns a function that runs a command there."""
    network = f"--net=/proc/{(sandbox() / 'lab/holder.pid').read_text().strip()}/ns/net"
    unshare = "unshare --pid --fork --kill-child --mount --cgroup --uts --ipc".split()
    with subprocess.Popen(
        ["nsenter", network, *unshare, ROOT / "tests/package/boot", tmp_path],
        stdin=subprocess.DEVNULL,
        start_new_session=True,
        preexec_fn=lambda: (cgroup / "cgroup.procs").write_text("0"),
    ) as parent:

        def first_process():
            assert parent.poll() is None
            with contextlib.suppress(FileNotFoundError):
                pids = (cgroup / "init.scope/cgroup.procs").read_text().split()
                for pid in set(pids) - {str(parent.pid)}:
                    if Path(f"/proc/{pid}/root/run/systemd/private").exists():
                        return pid

        try:
            pid = wait_until(first_process, "systemd")
            yield lambda *command: run("nsenter", "--all", "--target", pid, *command)
            with contextlib.suppress(FileNotFoundError):
                for log in ("dev/console", "run/log.txt"):  # pytest shows them beside a failure.
                    print(Path(f"/proc/{pid}/root", log).read_text(errors="replace"))
        finally:
            parent.kill()
            parent.wait(PATIENCE_SECONDS)
    run("dpkg", "--purge", "slurmlens")
