"""submitit's cluster `slurmlens`."""

import importlib
import multiprocessing
import pickle
import signal
import subprocess
import sys

import pytest
import submitit

from harness.daemon import environment
from harness.waiting import PATIENCE_SECONDS, wait_until

pytestmark = pytest.mark.native


@pytest.fixture
def plugin(commands, monkeypatch):
    module = importlib.import_module("slurmlens.plugins.submitit")
    watcher = module.Watcher()
    monkeypatch.setattr(module.SlurmlensJob, "watcher", watcher)
    yield module
    watcher._follower.close()


@pytest.fixture
def job(plugin):
    return submitit.AutoExecutor("logs", cluster="slurmlens").submit(abs, -1)


def script_of(commands, cluster, **parameters):
    executor = submitit.AutoExecutor("logs", cluster=cluster, slurm_python="my-python")
    executor.update_parameters(**parameters)
    executor.submit(abs, -1)
    return commands.submitted()


def test_it_submits_what_stock_does_with_the_same_parameters(plugin, commands):
    parameters = {"slurm_partition": "cpu", "mem_gb": 2, "slurm_name": "mine", "slurm_additional_parameters": {"nice": 5}}
    script = script_of(commands, "slurmlens", **parameters)
    assert script == script_of(commands, "slurm", **parameters)
    assert all(word in script for word in ("--partition=cpu", "--mem=2GB", "--job-name=mine", "--nice=5", "my-python"))
    assert "--partition=own" in script_of(commands, "slurmlens", slurmlens_partition="own")


@pytest.mark.parametrize("cluster", ["slurm", "slurmlens"])
def test_a_parameter_without_a_prefix_still_reaches_slurm(plugin, commands, cluster):
    with pytest.warns(UserWarning, match="slurm_partition"):
        assert "--partition=cpu" in script_of(commands, cluster, partition="cpu")


def test_a_script_that_names_no_cluster_gets_stock(plugin):
    assert type(submitit.AutoExecutor("logs").submit(abs, -1)) is submitit.SlurmJob


def test_arrays_batches_and_pickles_keep_the_daemon(plugin):
    executor = pickle.loads(pickle.dumps(submitit.AutoExecutor("logs", cluster="slurmlens")))
    jobs = executor.map_array(abs, [1, 2])
    with executor.batch():
        jobs += [executor.submit(abs, number) for number in (1, 2)]
    jobs = pickle.loads(pickle.dumps(jobs))
    assert [(type(job), job.job_id) for job in jobs] == 2 * [(plugin.SlurmlensJob, "5_0"), (plugin.SlurmlensJob, "5_1")]


def test_it_follows_a_job_through_a_restart_and_cancels_with_scancel(site, commands, job):
    assert job.get_info() == {"JobID": "5", "State": "RUNNING", "NodeList": "a100-01"}
    site.slurm.set_job("5", STATE="SUSPENDED")
    wait_until(lambda: job.state == "SUSPENDED", "the suspension")
    assert not job.done()
    job.cancel()
    site.stop()
    site.slurm.end_job("5", "PREEMPTED")
    site.start()
    wait_until(job.done, "the end")
    assert (job.state, commands.runs("sacct", "squeue", "scancel")) == ("PREEMPTED", ["scancel 5"])


def test_without_a_daemon_it_asks_sacct_until_one_comes(site, commands, job):
    site.stop()
    assert job.get_info()["NodeList"] == "accounting" and not job.done()
    site.start()
    wait_until(lambda: job.get_info("standard")["NodeList"] == "a100-01", "the daemon's answer")


@pytest.mark.parametrize("leave", ["stops", "hangs"])
def test_when_the_daemon_stays_away_sacct_tells_the_end(site, commands, follower, monkeypatch, job, leave):
    monkeypatch.setattr(follower, "RENEW_SECONDS", 1)
    assert job.state == "RUNNING" and commands.runs("sacct") == []
    monkeypatch.setattr(follower, "PATIENCE_SECONDS", 0.2)
    commands.set_accounted("TIMEOUT")
    site.stop() if leave == "stops" else site.daemon.process.send_signal(signal.SIGSTOP)
    try:
        wait_until(job.done, "the end")
    finally:
        site.daemon.process.send_signal(signal.SIGCONT)
    assert job.state == "TIMEOUT"


def test_a_job_that_nobody_knows_has_not_ended_and_does_not_harm_the_others(plugin, commands):
    unknown, odd, known = (plugin.SlurmlensJob("logs", job_id) for job_id in ("999", "no id", "2"))
    assert (known.state, commands.runs("sacct")) == ("FAILED", [])
    assert [(job.state, job.done()) for job in (unknown, odd)] == 2 * [("UNKNOWN", False)]


def test_more_jobs_than_one_watch_takes(site, plugin, commands):
    ids = [str(number) for number in range(1000, 2100)]
    site.stop()
    site.slurm.add_jobs(*ids, like="2")
    site.start().wait_ready()
    jobs = [plugin.SlurmlensJob("logs", job_id) for job_id in ids]
    assert ({job.state for job in jobs}, commands.runs("sacct")) == ({"FAILED"}, [])


def test_a_forked_process_does_not_keep_a_state_that_nothing_updates(commands, job):
    assert job.state == "RUNNING"
    commands.set_accounted("FAILED")
    child = multiprocessing.get_context("fork").Process(target=lambda: sys.exit(job.state != "FAILED"))
    child.start()
    child.join(PATIENCE_SECONDS)
    child.kill()
    assert child.exitcode == 0


def test_a_jobs_own_process_loads_the_plug_in_without_grpc(installed):
    program = "import sys, submitit; submitit.JobEnvironment(); print([m in sys.modules for m in ('slurmlens', 'grpc', 'google.protobuf')])"
    env = environment({"PYTHONPATH": str(installed), "SUBMITIT_EXECUTOR": "slurm"})
    assert subprocess.check_output([sys.executable, "-c", program], env=env, text=True) == "[True, False, False]\n"


def test_a_script_ends_quietly_while_its_job_is_watched(installed, site):
    program = "from slurmlens.plugins.submitit import SlurmlensJob; print(SlurmlensJob('logs', '5').state)"
    env = environment({"PYTHONPATH": str(installed), "SLURMLENS_SERVER": site.address})
    result = subprocess.run([sys.executable, "-c", program], env=env, capture_output=True, text=True, timeout=PATIENCE_SECONDS, check=True)
    assert (result.stdout, result.stderr) == ("RUNNING\n", "")
