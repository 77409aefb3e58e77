"""The installed daemon and client serve a real cluster through the packaged configuration."""

import contextlib
import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from harness.package import CLUSTER, UNIT, in_lab, repack, run, sandbox
from harness.paths import ROOT
from harness.waiting import PATIENCE_SECONDS, wait_until

SOURCES = {"nodes", "jobs", "layout", "associations", "scheduler", "fairshare", "licenses", "history"}


def assert_serves(execute, job):
    """`execute` runs a command beside the daemon."""

    def get(path, *flags):
        patient = ["--retry", "30", "--retry-delay", "1", "--retry-all-errors"]
        return execute("curl", "-fsS", "--noproxy", "*", *patient, *flags, f"127.0.0.1:6840{path}")

    def sources_up():
        return set(re.findall(r'^slurmlens_source_up\{source="(\w+)"\} 1$', get("/metrics"), re.M))

    get("/readyz")
    status = get("/v1/status", "--unix-socket", "/run/slurmlens/http.sock")
    assert {source["name"] for source in json.loads(status)["sources"]} == SOURCES
    wait_until(lambda: sources_up() == SOURCES, "every source")
    assert 'slurmlens_gpus{gpu_model="h100",state="allocated"} 3\n' in get("/metrics")
    assert json.loads(get(f"/v1/jobs/{job}?detail=true"))["job"]["gpus"] == 3
    for flags in ([], ["--server", "127.0.0.1:6841"], ["--server", "unix:/run/slurmlens/grpc.sock"]):
        assert re.search(r"^h100 +8 +3 +5 ", execute("/usr/bin/slurmlens", "gpus", "-v", *flags), re.M)


def test_the_units_command_serves_an_ordinary_user(job, installed):
    command = re.search(r"^ExecStart=(.*)", UNIT.read_text(), re.M)[1].split()
    run("install", "-d", "-o", "slurmlens", "/run/slurmlens")
    account = ["setpriv", "--reuid=slurmlens", "--regid=slurmlens", "--clear-groups"]
    with subprocess.Popen([CLUSTER, "exec", *account, *command]) as daemon:
        try:
            assert_serves(lambda *words: in_lab(*words, user="ben"), job)
            assert re.search(rf"^ *{job} .*\bana\b", in_lab("/usr/bin/slurmlens", "jobs", user="ben"), re.M)
        finally:
            daemon.terminate()
    assert daemon.returncode == 0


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


def test_systemd_runs_the_unit_from_installation_to_removal(deb, job, booted):
    def show(name):
        return booted("systemctl", "show", "--value", f"--property={name}", "slurmlensd")

    said = booted("dpkg", "--install", deb)
    assert show("ActiveState") == "active", said
    assert_serves(booted, job)
    pid = show("MainPID")
    status = booted("cat", f"/proc/{pid}/status")
    assert "Seccomp:\t2" in status and "NoNewPrivs:\t1" in status and "CapBnd:\t" + "0" * 16 in status
    assert booted("stat", "--format=%U", f"/proc/{pid}") == "slurmlens"

    sign = show("WatchdogTimestampMonotonic")
    wait_until(lambda: show("WatchdogTimestampMonotonic") != sign, "the watchdog")
    booted("systemctl", "reload", "slurmlensd")
    wait_until(lambda: "reloaded" in booted("cat", "/run/log.txt"), "the reload")
    assert show("MainPID") == pid

    booted("dpkg", "--install", repack(deb, "later"))
    assert show("MainPID") not in (pid, "0")
    assert_serves(booted, job)

    pid = show("MainPID")
    booted("systemctl", "kill", "--signal=KILL", "slurmlensd")
    wait_until(lambda: show("MainPID") not in (pid, "0"), "a restart")
    assert_serves(booted, job)

    booted("dpkg", "--remove", "slurmlens")
    assert show("ActiveState") == "inactive"
    assert booted("tail", "-1", "/run/log.txt").endswith("stopping")
    booted("test", "!", "-e", "/run/slurmlens")
