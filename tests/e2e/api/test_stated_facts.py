"""The daemon states as fields what a client would otherwise work out, or read from English."""

import time

from harness.api import column, pick
from harness.cli import Cli


def mentioned(text, mentions):
    return [(one["kind"], text[one["start"] : one["start"] + one["length"]]) for one in mentions]


def test_a_node_counts_as_the_named_partition_does(replay, api):
    for partition in api.call("ListPartitions")["partitions"]:
        nodes = api.call("ListNodes", partition=partition["name"])["nodes"]
        for state in ("idle", "allocated", "stranded", "unavailable"):
            assert sum(node["gpus"].get(state, 0) for node in nodes) == partition["gpus"].get(state, 0), (partition["name"], state)
        assert [api.call("GetNode", name=node["name"], partition=partition["name"])["node"]["gpus"] for node in nodes] == column(nodes, "gpus")
    closed = api.call("ListNodes", partition="closed")["nodes"]
    assert set(column(closed, "partition_state")) == {"DOWN"}
    assert api.call("ListNodes", partition="closed", min_idle_gpus=1)["total_size"] == 0


def test_idle_gpus_are_of_the_model_that_is_asked_for(api):
    for model in api.call("ListGpuModels")["models"]:
        nodes = api.call("ListNodes", gpu_model=model["model"], min_idle_gpus=1)["nodes"]
        assert all(column(nodes, "idle_gpus_of_model"))
        assert sum(column(nodes, "idle_gpus_of_model")) == model["gpus"]["idle"]


def test_utilization_and_outages(api):
    reply = api.call("ListGpuModels")
    gpus = reply["gpus"]
    assert reply["usable_gpus"] == gpus["total"] - gpus["unavailable"] - gpus["reserved"] - gpus["powered_down"]
    assert reply["utilization_ratio"] == gpus["allocated"] / reply["usable_gpus"]
    outages = {node.get("outage") for node in api.call("ListNodes")["nodes"]}
    assert outages == {None, "down", "drained", "draining"}


def test_an_end_has_its_words(api):
    assert pick(api.job("2"), "exit_text", "end_cause") == ("exit code 3", "exit code 3")
    assert pick(api.job("1"), "exit_text", "end_cause") == (None, None)


def test_only_a_job_that_ran_to_its_time_limit_has_that_cause(slurm, monitor):
    now = int(time.time())
    for job, ran in (("5", 240), ("7", 86400)):
        slurm.end_job(job, "TIMEOUT", START_TIME=str(now - ran), TIME_LIMIT="1-00:00:00")
    daemon = monitor().wait_ready()
    assert daemon.http.job("5")["end_cause"].startswith("stopped after 4m")
    assert "before any time limit of its own" in daemon.http.job("5")["explanation"]
    assert daemon.http.job("7")["end_cause"] == "time limit of 1d"
    assert Cli(daemon).output("history").count("time limit of 1d") == 1


def test_sentences_say_what_they_name(limits_daemon):
    api = limits_daemon.http
    reply = api.call("FindCapacity", gpus=1)
    offer = reply["partitions"][0]
    assert set(mentioned(reply["explanation"], reply["mentions"])) >= {("partition", offer["name"]), ("node", offer["nodes"][0])}

    waiting = [api.job(job["id"]) for job in api.call("ListJobs", phase=["pending"])["jobs"]]
    waiting = [job for job in waiting if "explanation" in job]
    named = [pair for job in waiting for pair in mentioned(job["explanation"], job["mentions"])]
    times = [one["time"] for job in waiting for one in job["mentions"] if one["kind"] == "time"]
    assert times and times == [text for kind, text in named if kind == "time"]
    jobs = [text for kind, text in named if kind == "job"]
    assert jobs and all(api.job(one)["id"] == one for one in jobs)
    advised = [job for job in waiting if "advice" in job]
    assert advised and all(job["advice_is_command"] == job["advice"].startswith("scontrol update") for job in advised)


def test_advice_to_cancel_is_no_command(slurm, monitor):
    slurm.set_job("21", REASON="DependencyNeverSatisfied")
    job = monitor().wait_ready().http.job("21")
    assert job["advice"].startswith("This job will never start") and job["advice_is_command"] is False


def test_a_job_s_own_text_names_nothing(slurm, monitor):
    slurm.set_job("21", REASON="job 5 on a100-01 at 2026-01-01T00:00:00Z")
    assert monitor().wait_ready().http.job("21")["mentions"] == []
