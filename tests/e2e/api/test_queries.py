"""Filters and single items, on the cluster that fixtures/README.md describes."""

import pytest

from harness.api import column

GIB = 2**30


@pytest.mark.parametrize(
    "filters, names",
    [
        ({"partition": "debug"}, "a100-01 cpu-001"),
        ({"partition": "empty"}, ""),
        ({"gpu_model": "H100"}, "h100-01 h100-02"),
        ({"available": False}, "a100-04 a100-05 a100-06 a100-07 cloud-1 cloud-2 cpu-003"),
        ({"gpu_model": "a100", "available": True}, "a100-01 a100-02 a100-03"),
    ],
)
def test_node_filters(api, filters, names):
    assert column(api.call("ListNodes", **filters)["nodes"], "name") == names.split()


@pytest.mark.parametrize(
    "filters, ids",
    [
        ({"user": "dev"}, "4 20 29"),
        ({"user": "nobody"}, ""),
        ({"account": "vision-video"}, "13"),
        ({"partition": "misc", "user": "cai"}, "11 24"),
        ({"node": "a100-03"}, "7"),
        ({"name": "sweep"}, "14 14_0 14_1"),
        ({"name": "swee"}, ""),
        ({"state": ["timeout", "SUSPENDED"]}, "4 19"),
        ({"phase": ["FAILED", "cancelled"]}, "2 3 4"),
    ],
)
def test_job_filters(api, filters, ids):
    assert sorted(column(api.call("ListJobs", **filters)["jobs"], "id")) == sorted(ids.split())


def test_gpu_model_filters(api):
    reply = api.call("ListGpuModels", partition="research", gpu_model="A100", min_per_node=4)
    [model] = reply["models"]
    assert (model["model"], model["requestable"]) == ("a100", [1, 2, 4, 8])
    assert (model["gpus"]["idle"], model["max_idle_on_node"], model["idle_in_groups"]) == (9, 5, 8)
    assert reply["gpus"] == model["gpus"]


def test_users_and_accounts_come_most_running_gpus_first(api):
    assert column(api.call("ListUsers")["users"], "name") == ["ben", "ana", "cai", "dev"]
    accounts = api.call("ListAccounts")["accounts"]
    assert [(account["name"], account["gpus"]["running"]) for account in accounts] == [
        ("nlp", 22),
        ("vision", 9),
        ("vision-video", 1),
        ("guests", 0),
    ]


def test_a_node(api):
    node = api.call("GetNode", name="h100-02")["node"]
    assert (node["state"], node["flags"], node["available"]) == ("MIXED", [], True)
    assert sorted(node["partitions"]) == ["research", "vision"]
    assert sorted(node["job_ids"]) == ["17+0", "19"]
    assert (node["cpus"]["allocated"], node["cpus"]["idle"]) == (4, 28)
    assert node["memory"]["allocated_bytes"] == 24 * GIB
    assert node["memory"]["unavailable_bytes"] == 6000 * 2**20  # MemSpecLimit
    assert "reason" not in node


def test_a_partition(api):
    partitions = {p["name"]: p for p in api.call("ListPartitions")["partitions"]}
    research = partitions["research"]
    assert (research["is_default"], research["max_time_seconds"]) == (True, 7 * 86400)
    assert research["pending_gpus"] == 24 + 10 + 114
    assert partitions["secret"]["hidden"]
    assert partitions["closed"]["state"] == "DOWN"
    assert "max_time_seconds" not in partitions["cpu"]


@pytest.mark.parametrize(
    "job_id, fields",
    [
        ("2", {"state": "FAILED", "phase": "FAILED", "exit_code": 3}),
        ("4", {"state": "TIMEOUT", "phase": "FAILED", "signal": 15}),
        ("7", {"gpus": 11, "memory_bytes": 200 * GIB, "nodes": ["a100-02", "a100-03"]}),
        ("14", {"array_tasks": 10, "member_counts": {"RUNNING": 2, "PENDING": 8}}),
        ("14_1", {"id": "14_1", "raw_id": "16"}),
        ("14_5", {"id": "14_5", "phase": "PENDING"}),
        ("15", {"id": "14_0"}),
        ("17", {"id": "17", "cpus": 6, "member_counts": {"RUNNING": 2}}),
        ("17+1", {"id": "17+1", "name": "reader-0"}),
        ("20", {"name": 'a|b "q" \\ <i>=1,\tcafé 日本'}),
        ("22", {"phase": "PENDING", "reason_class": "dependency", "gpus": 6}),
        ("29", {"name": "two\nlines"}),
    ],
)
def test_a_job(api, job_id, fields):
    job = api.call("GetJob", id=job_id)["job"]
    assert {name: job.get(name) for name in fields} == fields


def test_only_a_finished_job_has_an_end(api):
    for job in api.call("ListJobs")["jobs"]:
        final = job["phase"] in ("SUCCEEDED", "FAILED", "CANCELLED")
        assert ("exit_code" in job, "end_time" in job) == (final, final), job["id"]
