"""Starting, stopping and being installed."""

import contextlib
import ctypes
import os
import re
import select
import socket
import subprocess

import pytest

from harness.daemon import FREE_PORT, PROGRAM, Daemon, environment, run_to_exit
from harness.docs import page
from harness.paths import FIXTURES, ROOT
from harness.programs import flags_in_help, install
from harness.waiting import PATIENCE_SECONDS, is_running, wait_until

UNIT = ROOT / "systemd/slurmlensd.service"
PTRACE_SEIZE = 0x4206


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


def test_a_command_that_cannot_be_reaped_forces_the_exit_and_the_log_says_so(slurm):
    slurm.hang("sinfo")
    # A forced exit joins no thread.
    env = {"TSAN_OPTIONS": os.environ.get("TSAN_OPTIONS", "") + " report_thread_leaks=0"}
    with pytest.raises(AssertionError, match="forced exit: something did not stop"):
        with Daemon("--slurm-bin", slurm.folder, env=env) as daemon:
            command = slurm.wait_hung("sinfo")
            # A parent cannot reap a traced child before its tracer has.
            assert ctypes.CDLL(None).ptrace(PTRACE_SEIZE, command, None, None) == 0
    os.waitpid(command, 0)
    assert daemon.process.returncode == 0


@pytest.fixture
def systemd(tmp_path):
    """A notify socket."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as notify:
        notify.bind(str(tmp_path / "notify"))
        notify.settimeout(PATIENCE_SECONDS)
        yield notify


def hear(systemd):
    return systemd.recv(4096).decode()


def test_systemd_hears_ready_and_the_watchdog_while_slurm_hangs(slurm, monitor, systemd):
    slurm.hang()
    daemon = monitor(env={"NOTIFY_SOCKET": systemd.getsockname(), "WATCHDOG_USEC": "200000"})
    assert [hear(systemd) for _ in range(4)] == ["READY=1"] + ["WATCHDOG=1"] * 3
    systemd.close()  # Left unread, it would fill and block the daemon.
    assert daemon.http.request("/healthz").status == 200
    assert daemon.http.request("/readyz").status == 503


@pytest.mark.parametrize("text, taken", [('max-age = "1h"', True), ("colour = 1", False)])
def test_systemd_hears_a_reload_end_and_then_the_stop(monitor, systemd, tmp_path, text, taken):
    config = tmp_path / "slurmlensd.toml"
    config.write_text("")
    daemon = monitor("--config", config, env={"NOTIFY_SOCKET": systemd.getsockname()})
    assert hear(systemd) == "READY=1"
    config.write_text(text)
    assert daemon.reload() == taken
    assert [hear(systemd), hear(systemd)] == ["RELOADING=1", "READY=1"]
    daemon.stop()
    assert hear(systemd) == "STOPPING=1"


def test_systemd_is_reached_by_an_abstract_name_and_watches_only_the_process_that_it_names(monitor):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind("")  # The kernel picks a free name.
        systemd.settimeout(PATIENCE_SECONDS)
        name = "@" + systemd.getsockname()[1:].decode()
        monitor(env={"NOTIFY_SOCKET": name, "WATCHDOG_USEC": "1000", "WATCHDOG_PID": "1"}).wait_ready().stop()
        assert [hear(systemd), hear(systemd)] == ["READY=1", "STOPPING=1"]


def test_a_notice_that_cannot_be_sent_is_logged(monitor, tmp_path):
    daemon = monitor(env={"NOTIFY_SOCKET": str(tmp_path / "absent")}).wait_ready()
    wait_until(lambda: "cannot tell systemd READY=1" in daemon.log(), "the warning")


def test_systemd_never_hears_ready_from_a_daemon_that_cannot_listen(replay, systemd):
    flags = ["--replay", FIXTURES / "25.11", "--http", FREE_PORT, "--grpc", replay.grpc.address]
    env = environment({"NOTIFY_SOCKET": systemd.getsockname()})
    assert subprocess.run([PROGRAM, *flags], env=env, timeout=PATIENCE_SECONDS).returncode == 69
    assert select.select([systemd], [], [], 0)[0] == []


@pytest.mark.native
def test_the_unit_has_an_exposure_of_at_most_two():
    report = subprocess.check_output(["systemd-analyze", "security", "--offline=true", UNIT], text=True)
    assert float(re.search(r"Overall exposure level for \S+ ([\d.]+)", report)[1]) <= 2.0


@pytest.mark.native
def test_the_unit_leaves_slurms_commands_what_they_need():
    unit = dict(re.findall(r"^(\w+)=(.*)", UNIT.read_text(), re.MULTILINE))
    harmful = """PrivateNetwork IPAddressDeny TasksMax DynamicUser PrivateUsers ProtectProc ProcSubset
        InaccessiblePaths TemporaryFileSystem RootDirectory""".split()
    assert [key for key in harmful if key in unit] == []
    assert set(unit["RestrictAddressFamilies"].split()) == {"AF_INET", "AF_INET6", "AF_NETLINK", "AF_UNIX"}
    assert (unit["Type"], unit["KillMode"], unit["OOMPolicy"]) == ("notify", "mixed", "continue")


@pytest.mark.native
def test_the_man_page_has_every_flag_and_no_faults():
    manual = ROOT / "daemon/slurmlensd.8"
    entries = "".join(re.findall(r"\.TP\n(.*\n)", manual.read_text().replace("\\-", "-")))
    assert set(re.findall(r" (-[-\w]+)", entries)) == flags_in_help(run_to_exit("--help").stdout)
    result = subprocess.run(["groff", "-man", "-ww", "-z", "-Tutf8", manual], capture_output=True)
    assert (result.returncode, result.stderr) == (0, b"")


@pytest.mark.native
def test_every_warning_of_the_reference_can_be_raised():
    """The converse is checked by the compiler."""
    code = "".join(file.read_text() for file in (ROOT / "lib").rglob("*.cc"))
    raised = r'(?:AddWarning\(|WarningCode\(|warnings\.push_back\(\s*\{)\s*(?:\.code =\s*)?"(\w+)"'
    documented = re.findall(r"^\| `(\w+)` \|.*\| \S.* \|$", page("reference/warnings"), re.MULTILINE)
    assert set(documented) == set(re.findall(raised, code)) != set()


def test_a_failure_is_logged_when_it_begins_and_not_on_every_attempt(slurm, monitor):
    daemon = monitor().wait_ready()
    slurm.fail("squeue")
    wait_until(lambda: daemon.source("jobs")["failures"] >= 3, "three failures")
    assert daemon.log().count("Unable to contact slurm controller") == 1


@pytest.mark.native
def test_cmake_installs_a_daemon_and_a_unit_and_a_configuration_that_agree(tmp_path):
    prefix = install(tmp_path)
    program = tmp_path / "bin/slurmlensd"
    unit = (tmp_path / "lib/systemd/system/slurmlensd.service").read_text()
    assert f"\nExecStart={prefix}/bin/slurmlensd --config " in unit
    config = tmp_path / "share/slurmlens/slurmlensd.toml"
    assert run_to_exit("--check-config", "--config", config, program=program).returncode == 0


def test_refreshes_have_as_much_cpu_as_requests(monitor):
    priorities = set()
    for thread in os.listdir(f"/proc/{monitor().wait_tried().process.pid}/task"):
        with contextlib.suppress(ProcessLookupError):
            priorities.add(os.getpriority(os.PRIO_PROCESS, int(thread)))
    assert priorities == {os.nice(0)}
