"""`slurmlens wait`: its lines and its exit codes."""

import json

import pytest

from harness.cli import Cli, next_line
from harness.waiting import PATIENCE_SECONDS

SUCCEEDED = {"STATE": "COMPLETED", "EXIT_CODE": "0:0"}


@pytest.mark.parametrize(
    "words, code, lines",
    [
        ("1", 0, ["1 COMPLETED"]),
        ("2", 1, ["2 FAILED, exit code 3"]),
        ("1,3", 1, ["1 COMPLETED", "3 CANCELLED, signal 15"]),
        ("7 --until started", 0, ["7 RUNNING"]),
        ("7 --timeout 0.3", 3, ["7 RUNNING at the timeout"]),
        ("1 999", 5, ["1 COMPLETED"]),
        ("2 999", 5, ["2 FAILED, exit code 3"]),
        ("seven", 2, []),
    ],
)
def test_outcomes(monitor, words, code, lines):
    result = Cli(monitor().wait_ready()).run("wait", *words.split())
    assert (result.returncode, sorted(result.stdout.splitlines())) == (code, lines)


def test_json(monitor):
    result = Cli(monitor().wait_ready()).run("wait", "2", "--json")
    assert (result.returncode, json.loads(result.stdout)["job"]["exit_code"]) == (1, 3)


def test_it_blocks_until_the_last_job_ends(slurm, monitor):
    with Cli(monitor().wait_ready()).start("wait", "1", "5", "7") as wait:
        assert next_line(wait.stdout) == "1 COMPLETED\n"
        slurm.set_job("7", STATE="TIMEOUT")
        assert next_line(wait.stdout) == "7 TIMEOUT\n"
        slurm.set_job("5", **SUCCEEDED)
        assert next_line(wait.stdout) == "5 COMPLETED\n"
        assert wait.wait(PATIENCE_SECONDS) == 1


def test_it_rides_out_a_restart(slurm, monitor, tmp_path):
    address = f"unix:{tmp_path}/grpc"
    first = monitor(grpc=address).wait_ready()
    with Cli(address).start("wait", "1", "7") as wait:
        assert next_line(wait.stdout) == "1 COMPLETED\n"
        first.stop()
        while "the daemon is away" not in next_line(wait.stderr):
            assert wait.poll() is None
        slurm.set_job("7", **SUCCEEDED)
        monitor(grpc=address)
        assert next_line(wait.stdout) == "7 COMPLETED\n"
        assert wait.wait(PATIENCE_SECONDS) == 0


def test_a_daemon_that_stays_away_is_unreachable(monitor, tmp_path):
    daemon = monitor(grpc=f"unix:{tmp_path}/grpc").wait_ready()
    with Cli(daemon).start("wait", "1", "7", "--reconnect", "1s") as wait:
        assert next_line(wait.stdout) == "1 COMPLETED\n"
        daemon.stop()
        assert wait.wait(PATIENCE_SECONDS) == 4
        assert b"job 7: no daemon answers" in wait.stderr.read()


def test_an_array_whose_early_tasks_cannot_be_known_has_no_outcome(slurm, monitor):
    slurm.drop_accounting()
    slurm.replace("scontrol-config.txt", "= 3600 sec", "= 10 sec")
    slurm.forget("15")
    for task in ("16", "14"):
        slurm.end_job(task)
    daemon = monitor().wait_ready()
    assert [Cli(daemon).run(command, "14").returncode for command in ("wait", "job-status")] == [5, 5]
    for api in (daemon.http, daemon.grpc):
        assert api.job("14")["phase"] == "UNKNOWN" and api.job("14")["has_unknown_tasks"]
        assert api.error("WaitJob", id="14").status == "FAILED_PRECONDITION"
