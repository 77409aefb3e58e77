"""Starting, stopping and being installed."""

import socket
import subprocess

import pytest

from harness.daemon import FREE_PORT, run_to_exit
from harness.paths import BIN_DIR, FIXTURES
from harness.waiting import PATIENCE_SECONDS, is_running, wait_until


@pytest.mark.parametrize("kind", ["http", "grpc", "metrics"])
def test_a_port_in_use_ends_the_start(replay, kind):
    taken = (replay.grpc if kind == "grpc" else replay.http).address
    addresses = {"http": FREE_PORT, "grpc": FREE_PORT, kind: taken}
    flags = [f"--{name}={address}" for name, address in addresses.items()]
    result = run_to_exit("--replay", FIXTURES / "25.11", *flags)
    assert result.returncode > 0
    assert taken in result.stdout


def test_sigterm_ends_it_in_two_seconds_despite_hanging_commands_and_idle_clients(slurm, monitor):
    slurm.hang()
    daemon = monitor()
    commands = [slurm.wait_hung("sinfo"), slurm.wait_hung("scontrol")]
    idle = daemon.http.connect()
    idle.connect()

    daemon.stop(timeout=2)
    assert [pid for pid in commands if is_running(pid)] == []
    idle.close()


def test_systemd_hears_ready_and_the_watchdog_while_slurm_hangs(slurm, monitor, tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(tmp_path / "notify"))
        systemd.settimeout(PATIENCE_SECONDS)

        def hear(line):
            wait_until(lambda: line in systemd.recv(4096).decode().split("\n"), line)

        slurm.hang()
        daemon = monitor(env={"NOTIFY_SOCKET": systemd.getsockname(), "WATCHDOG_USEC": "200000"})
        hear("READY=1")
        assert daemon.http.request("/healthz").status == 200
        assert daemon.http.request("/readyz").status == 503
        for _ in range(3):
            hear("WATCHDOG=1")


def test_a_failure_is_logged_when_it_begins_and_not_on_every_attempt(slurm, monitor):
    daemon = monitor().wait_ready()
    slurm.fail("squeue")
    wait_until(lambda: daemon.source("jobs")["failures"] >= 3, "three failures")
    assert daemon.log().count("Unable to contact slurm controller") == 1


def test_cmake_installs_a_daemon_and_a_unit_and_a_configuration_that_agree(tmp_path):
    subprocess.run(["cmake", "--install", BIN_DIR.parent, "--prefix", tmp_path], check=True)
    program = tmp_path / "bin/slurmlensd"
    unit = (tmp_path / "lib/systemd/system/slurmlensd.service").read_text()
    assert f"\nExecStart={program} --config " in unit
    config = tmp_path / "share/slurmlens/slurmlensd.toml"
    assert run_to_exit("--check-config", "--config", config, program=program).returncode == 0
