"""Waiting for a sweep, and the status that a workflow tool asks for."""

import time

import pytest

from harness.cli import Cli, next_line
from harness.waiting import PATIENCE_SECONDS, wait_until

LOG = "/logs/%A_%a.out"


def test_at_the_end_it_names_the_failed_tasks_and_their_logs(slurm, daemon):
    slurm.end_job("15", "FAILED", "2:0", STDOUT=LOG)
    slurm.end_job("16", STDOUT=LOG)
    slurm.end_job("14", "CANCELLED", STDOUT=LOG)
    result = Cli(daemon).run("wait", "14")
    assert (result.returncode, result.stdout) == (1, "14 FAILED, exit code 2\n")
    assert [line for line in result.stderr.splitlines() if "warning" not in line] == [
        "slurmlens: 9 tasks of job 14 did not succeed: --array=0,2-9",
        "slurmlens:   14_0 FAILED, exit code 2: /logs/14_0.out",
    ]


def test_of_many_failed_tasks_it_names_all_and_the_first_logs(slurm, monitor):
    with slurm.records("squeue.txt") as records:
        [model] = [record for record in records if record["JOBID"] == "2"]
        for task in range(1200):  # A reply has the first 1,000.
            ids = {"JOBID": str(5000 + (task + 1) % 1200), "JOBID'": f"5000_{task}", "ARRAY_JOB_ID": "5000", "ARRAY_TASK_ID": str(task)}
            records.append(model | ids | {"STDOUT": LOG} | ({"STATE": "COMPLETED", "EXIT_CODE": "0:0"} if task < 1150 else {}))
    lines = Cli(monitor("--interval", "1h").wait_ready()).run("wait", "5000").stderr.splitlines()
    assert lines[:2] == [
        "slurmlens: 50 tasks of job 5000 did not succeed: --array=1150-1199",
        "slurmlens:   5000_1150 FAILED, exit code 3: /logs/5000_1150.out",
    ]
    assert lines[21:] == ["slurmlens:   and 30 more: /logs/5000_%a.out"]


def test_it_takes_the_ids_that_the_client_prints(slurm, daemon):
    slurm.end_job("14", "CANCELLED")
    result = Cli(daemon).run("wait", "14_[2,8-9%2],1.batch")
    assert sorted(result.stdout.splitlines()) == ["1 COMPLETED", "14_2 CANCELLED", "14_8 CANCELLED", "14_9 CANCELLED"]
    assert result.returncode == 1 and "--array=2,8-9" in result.stderr


def test_job_takes_them_too(replay):
    cli = Cli(replay)
    printed = [line.split()[0] for view in ("jobs", "history") for line in cli.output(view, "--noheader").splitlines()]
    assert {"14_[2-9%2]", "17+1", "28_[1,4,9,...]"} <= set(printed)
    assert cli.output("jobs", "-t", "all", "-j", ",".join(printed), "-o", "%i") == cli.output("jobs", "-t", "all", "-o", "%i")
    for given, job in (("14_[2-9%2]", "14"), ("14_[5]", "14_5"), ("28_[1,4,9,...]", "28"), ("13.1", "13")):
        assert cli.output("job", given).split()[:2] == ["Job", job]


def test_fail_fast_ends_at_the_first_task_that_fails(slurm, daemon):
    with Cli(daemon).start("wait", "--fail-fast", "1", "14", "7") as wait:
        assert next_line(wait.stdout) == "1 COMPLETED\n"
        slurm.end_job("16", "OUT_OF_MEMORY", STDOUT=LOG)
        assert wait.wait(PATIENCE_SECONDS) == 1
        errors = wait.stderr.read().decode()
    assert "--array=1\n" in errors and "/logs/14_1.out" in errors


def test_a_job_that_can_never_start_is_named_at_once(slurm, daemon):
    slurm.set_job("22", REASON="DependencyNeverSatisfied", DEPENDENCY="afterok:2(failed)")
    with Cli(daemon).start("wait", "22") as wait:
        line = next_line(wait.stderr)
        assert line.startswith("slurmlens: job 22 will never start (DependencyNeverSatisfied): ") and "job 2 did not" in line
        slurm.end_job("22")
        assert wait.wait(PATIENCE_SECONDS) == 0
    slurm.set_job("22", STATE="PENDING")
    result = Cli(daemon).run("wait", "--fail-fast", "22", "7")
    assert (result.returncode, result.stdout) == (1, "") and "will never start" in result.stderr


def test_a_limit_that_can_never_be_met_counts_too(limits_daemon):
    assert "job 14 will never start" in Cli(limits_daemon).run("wait", "--fail-fast", "14").stderr
    result = Cli(limits_daemon).run("wait", "--fail-fast", "12", "13", "17", "--timeout", "1")
    assert result.returncode == 3 and "never" not in result.stderr


def test_an_array_needs_no_end_in_accounting_that_has_all_forgotten_jobs(slurm, daemon):
    daemon.wait_history()
    later = time.time() + 3
    wait_until(lambda: time.time() > later, "the history's last gap to lie further back than MinJobAge")
    for task in ("15", "16", "14"):
        slurm.end_job(task)
    assert daemon.http.call("WaitJob", id="14", timeout_seconds=20)["job"]["phase"] == "SUCCEEDED"


def test_a_terminal_shows_progress_and_keeps_only_the_lines(slurm, daemon):
    with Cli(daemon).terminal("wait", "2", "14") as terminal:
        terminal.expect("1 of 11 ended (1 failed), 2 running, 8 pending; ")
        slurm.end_job("15")
        terminal.expect("2 of 11 ended (1 failed), 1 running, 8 pending; ")
        slurm.end_job("16")
        slurm.end_job("14")
        assert terminal.finish() == 1
        assert terminal.text.endswith("14 COMPLETED\n") and "s\x1b[K\x1b[K" in terminal.text  # It was taken away.


@pytest.mark.parametrize(
    "job, word",
    [("1", "success"), ("2", "failed"), ("3", "failed"), ("4;lab", "failed"), ("5", "running"), ("19", "running"),
     ("21", "running"), ("Submitted batch job 1", "success")],
)  # fmt: skip
def test_job_status(replay, job, word):
    assert Cli(replay).output("job-status", job) == f"{word}\n"


def test_job_status_never_takes_unknown_for_an_outcome(slurm, daemon, tmp_path):
    def status(cli, job):
        result = cli.run("job-status", job)
        assert result.stderr
        return result.returncode, result.stdout

    assert status(Cli(daemon), "999") == (5, "")
    assert status(Cli(daemon), "1;other") == status(Cli(daemon), "") == (2, "")
    assert status(Cli(daemon), "14_[2-9]") == (2, "")
    slurm.forget("5")  # Accounting has no end for it.
    daemon.wait_refreshed()
    assert status(Cli(daemon), "5") == (0, "running\n")
    slurm.fail("lookups")
    assert status(Cli(daemon), "998") == status(Cli(f"unix:{tmp_path}/none"), "1") == (0, "running\n")


def test_job_status_does_not_vouch_for_tasks_that_nobody_saw(slurm, monitor):
    slurm.drop_accounting()
    slurm.forget("15")
    slurm.end_job("16")
    slurm.end_job("14")
    result = Cli(monitor().wait_ready()).run("job-status", "14")
    assert (result.returncode, result.stdout) == (5, "") and "cannot be known" in result.stderr
