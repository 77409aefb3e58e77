"""TorchX's scheduler `slurmlens`."""

import importlib.metadata
import os
import pwd
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from torchx import schedulers, specs
from torchx.runner import get_runner

from harness.waiting import PATIENCE_SECONDS, wait_until

pytestmark = pytest.mark.native

JOB_5 = "slurmlens://torchx/5"


@pytest.fixture
def runner(commands):
    with get_runner() as runner:
        yield runner


def replicas(status):
    return [(role.role, one.id, str(one.state), one.hostname) for role in status.roles for one in role.replicas]


def test_the_built_in_schedulers_and_the_default_survive(slurmlens):
    factories = schedulers.get_scheduler_factories()
    assert list(factories) == [*schedulers.DEFAULT_SCHEDULER_MODULES, "slurmlens"]
    assert type(factories["slurm"]("test")).__name__ == "SlurmScheduler"
    points = importlib.metadata.entry_points(group="torchx.schedulers")
    assert {point.name: point.module for point in points}.items() > schedulers.DEFAULT_SCHEDULER_MODULES.items()


def test_it_submits_what_stock_does_with_the_same_configuration(installed, commands):
    Path(".torchxconfig").write_text("[slurm]\npartition = cpu\ntime = 7\n")
    scripts = []
    for name in ("slurmlens", "slurm"):
        command = [sys.executable, "-m", "torchx.cli.main", "run", "--scheduler", name, "-cfg", "time=9", "utils.echo"]
        subprocess.run(command, env=os.environ | {"PYTHONPATH": str(installed)}, check=True)
        scripts.append({word for line in commands.submitted().splitlines() if line.startswith("#SBATCH") for word in line.split()})
    assert scripts[0] == scripts[1] and {"--partition=cpu", "--time=9"} < scripts[0]


def test_states_roles_and_replicas_come_from_the_daemon(runner, commands):
    status = runner.status("slurmlens://torchx/7")
    assert replicas(status) == [("uneven", 0, "RUNNING", "a100-02"), ("uneven", 1, "RUNNING", "a100-03")]
    assert runner.status("slurmlens://torchx/2").state == specs.AppState.FAILED
    runner.cancel(JOB_5)
    assert commands.runs("sacct", "squeue", "scancel") == ["scancel 5"]


def test_a_wait_does_not_sleep_and_outlasts_a_restart(site, runner, commands):
    assert runner.status(JOB_5).state == specs.AppState.RUNNING
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(runner.wait, JOB_5, wait_interval=2 * PATIENCE_SECONDS)
        site.stop()
        site.start().wait_ready()
        site.slurm.end_job("5", "TIMEOUT")
        status = waiting.result(PATIENCE_SECONDS)
    assert (status.state, status.msg, commands.runs("sacct", "squeue")) == (specs.AppState.FAILED, "TIMEOUT", [])


def test_a_wait_goes_over_to_sacct_when_the_daemon_stays_away(site, runner, commands, follower, monkeypatch):
    assert runner.status(JOB_5).state == specs.AppState.RUNNING
    monkeypatch.setattr(follower, "PATIENCE_SECONDS", 0.2)
    commands.set_accounted("COMPLETED")
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(runner.wait, JOB_5)
        site.stop()
        assert replicas(waiting.result(PATIENCE_SECONDS)) == [("from", 0, "SUCCEEDED", "")]


def test_a_job_that_nobody_knows_has_not_ended(runner):
    assert not runner.status("slurmlens://torchx/999").is_terminal()


def test_a_finished_job_that_is_requeued_is_followed_again(site, runner, follower, monkeypatch):
    assert runner.status("slurmlens://torchx/2").is_terminal()
    monkeypatch.setattr(follower, "RENEW_SECONDS", 1)
    site.stop()
    site.slurm.set_job("2", STATE="PENDING", RESTART_COUNT="1")
    site.start()
    wait_until(lambda: runner.status("slurmlens://torchx/2").num_restarts == 1, "the requeue")


def test_it_lists_ones_own_jobs(site, runner, commands):
    site.stop()
    me = {"USER": pwd.getpwuid(os.getuid()).pw_name, "UID": str(os.getuid())}
    site.slurm.add_jobs("901", like="2", **me)
    site.slurm.add_jobs("902", like="5", **me)
    site.start().wait_ready().wait_tried()
    assert {app.app_id: str(app.state) for app in runner.list("slurmlens")} == {"901": "FAILED", "902": "RUNNING"}
    assert commands.runs("sacct", "squeue") == []
