"""The installed daemon and client serve a real cluster through the packaged configuration."""

import json
import re
import subprocess

from harness.packages.sandbox import CLUSTER, UNIT, assert_serves, in_lab, repack, run
from harness.waiting import wait_until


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
    modes = booted("stat", "--format=%U %a", "/var/lib/slurmlens", "/var/lib/slurmlens/slurmlens.db")
    assert modes.splitlines() == ["slurmlens 700", "slurmlens 600"]
    cursor = json.loads(booted("curl", "-s", "--noproxy", "*", "127.0.0.1:6840/v1/events"))["cursor"]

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
    booted("curl", "-fs", "--noproxy", "*", f"127.0.0.1:6840/v1/events?after={cursor}")  # It is the same database.

    booted("dpkg", "--remove", "slurmlens")
    assert show("ActiveState") == "inactive"
    assert booted("tail", "-1", "/run/log.txt").endswith("stopping")
    booted("test", "!", "-e", "/run/slurmlens")
    booted("test", "-s", "/var/lib/slurmlens/slurmlens.db")
