"""When GPUs come free."""

import time

import pytest

from harness.api import column, pick
from harness.paths import FIXTURES

PARTS = "freed_gpus", "unavailable_gpus", "unlimited_gpus", "unknown_gpus"


def test_all_jobs_on_a_partitions_nodes_count_whichever_partition_they_are_in(limits_site, limits_daemon):
    reply = limits_daemon.http.call("GetFreedGpus", partition="research", gpu_model="A100")
    steps = [(limits_site.hours_until(step["time"]), *pick(step, "job_ids", "gpus_by_then", "most_on_a_node")) for step in reply["steps"]]
    assert steps == [(3, ["2"], 4, 4), (6, ["4"], 12, 8), (10, ["5"], 20, 8), (20, ["1", "6"], 36, 8), (36, ["3"], 40, 8)]
    assert limits_daemon.http.call("GetFreedGpus", partition="scavenge", gpu_model="a100")["steps"] == reply["steps"]


@pytest.mark.parametrize("release", ["21.08", "25.11", "25.11-untracked", "26.05", "limits"])
def test_each_allocated_gpu_is_counted_once(start_daemon, release):
    api = start_daemon("--replay", FIXTURES / release).wait_ready().wait_tried().http
    for partition in ("", *column(api.call("ListPartitions")["partitions"], "name")):
        for model in ("", *column(api.call("ListGpuModels", partition=partition)["models"], "model"), "none"):
            reply = api.call("GetFreedGpus", partition=partition, gpu_model=model)
            allocated = api.call("ListGpuModels", partition=partition, gpu_model=model)["gpus"]["allocated"]
            assert sum(pick(reply, *PARTS)) == reply["allocated_gpus"] == allocated, (partition, model)
            assert sum(column(reply["steps"], "gpus")) == reply["freed_gpus"]


def test_a_draining_node_and_a_closed_partition_free_nothing(api):
    assert pick(api.call("GetFreedGpus", gpu_model="a100"), "unavailable_gpus", "unknown_gpus") == (4, 0)
    assert pick(api.call("GetFreedGpus", partition="closed"), "steps", "unavailable_gpus") == ([], 3)
    assert api.call("GetFreedGpus", gpu_model="a100, h100")["allocated_gpus"] == 26


def test_many_jobs_make_few_steps_that_span_them_all(slurm, monitor):
    now = int(time.time())
    with slurm.records("sinfo.txt") as records:
        [model] = [record for record in records if record["NODELIST"] == "h100-01" and record["PARTITION"] == "vision"]
        records += [model | {"NODELIST": f"n{n}", "GRES": "gpu:b200:2", "GRES_USED": "gpu:b200:2"} for n in range(1000)]
    with slurm.records("squeue.txt") as records:
        [model] = [record for record in records if record["JOBID"] == "5"]
        for n in range(1000):
            ids = dict.fromkeys(("JOBID", "JOBID'", "ARRAY_JOB_ID"), str(1000 + n))
            records.append(model | ids | {"NODELIST": f"n{n}", "END_TIME": str(now + 600 * n)})
    reply = monitor().wait_ready().http.call("GetFreedGpus", gpu_model="b200")
    steps = reply["steps"]
    assert 10 < len(steps) <= 16 and sum(column(steps, "jobs")) == 1000 and steps[-1]["gpus_by_then"] == 2000
    assert steps[0]["job_ids"] == ["1000"] and len(steps[-1]["job_ids"]) == 5


def test_private_jobs_have_no_ends(slurm, monitor):
    slurm.make_private("jobs")
    assert monitor().wait_ready().http.error("GetFreedGpus").status == "UNAUTHENTICATED"
