"""Nodes by status and by reason, the filters that lead to them, and the demand on each partition."""

import collections
import random

import pytest

from harness.api import column, pick
from harness.paths import FIXTURES

XID = 'Xid 79 | "fell off" the bus'


def names(api, **filters):
    return column(api.call("ListNodes", **filters)["nodes"], "name")


@pytest.mark.parametrize(
    "flag, release", [("--replay", "21.08"), ("--replay", "26.05"), ("--read-cache", "22.05"), ("--read-cache", "25.11")]
)
def test_each_reason_has_its_nodes_and_who_set_it(start_daemon, flag, release):
    api = start_daemon(flag, FIXTURES / release, "--privacy", "open", "--max-age", "365d").wait_ready().http
    reasons = api.call("ListNodeReasons")["reasons"]
    assert [pick(one, "reason", "reason_class", "nodes", "gpus", "users", "outages") for one in reasons] == [
        ("PSU failed, ticket #42", "hardware", "a100-06", 8, ["root"], ["down"]),
        (XID, "gpu", "a100-05", 8, ["root"], ["drained"]),
        ("kernel update", "maintenance", "a100-04", 8, ["root"], ["draining"]),
    ]
    nodes = api.call("ListNodes", names="a100-0[1,4]")["nodes"]
    assert column(nodes, "status") == ["mixed", "draining"] and [node.get("reason_user") for node in nodes] == [None, "root"]


def test_each_count_is_the_length_of_the_list_behind_it(slurm, start_daemon):
    draw = random.Random(1)
    with slurm.records("sinfo.txt") as records:
        models = [record for record in records if record["PARTITION"].startswith("research")]
        records += [draw.choice(models) | {"NODELIST": f"n{n}", "TIMESTAMP": str(1_700_000_000 + n)} for n in range(500)]
    api = start_daemon("--replay", slurm.folder).wait_ready().http
    for partition in ("", "research", "closed"):
        reply, nodes = api.call("ListNodeReasons", partition=partition), api.call("ListNodes", partition=partition)["nodes"]
        assert reply["nodes_by_status"] == collections.Counter(column(nodes, "status")) and reply["node_count"] == len(nodes)
        for status, count in reply["nodes_by_status"].items():
            assert len(names(api, partition=partition, status=[status])) == count
        counts = column(reply["reasons"], "node_count")
        assert counts == sorted(counts, reverse=True) and sum(counts) == reply["nodes_in_outage"] == sum("outage" in node for node in nodes)
        for one in reply["reasons"]:
            listed = api.call("ListNodes", partition=partition, reason=one["reason"])["nodes"]
            assert column(listed, "name") == names(api, names=one["nodes"]) and one["since"] == min(column(listed, "reason_time"))
        for state in ("idle", "stranded", "unavailable"):
            assert names(api, partition=partition, gpu_state=state) == [node["name"] for node in nodes if node["gpus"][state]]


@pytest.mark.parametrize(
    "filters, cause", [({"status": ["asleep"]}, "status: 'asleep' is none of"), ({"gpu_state": "x"}, "gpu_state: 'x'")]
)
def test_an_unknown_state_is_an_error(api, filters, cause):
    assert api.error("ListNodes", **filters).message.startswith(cause)


@pytest.mark.parametrize(
    "words, wanted",
    [
        ("down,drained", "a100-05 a100-06"),
        ("powered_down", "cloud-1 cloud-2"),
        ("a100 down , drained,", "a100-05 a100-06"),
        ("a100-01, a100-02", "a100-01 a100-02"),
        ("A100-01 a100-0[2-3]", "a100-01 a100-02 a100-03"),
        ("h100-01, kernel", "a100-04 h100-01"),
        ("a100-04 a100-05 draining", "a100-04"),
        ("PSU failed, ticket", "a100-06"),
    ],
)
def test_commas_and_several_names_mean_any_of(api, words, wanted):
    assert names(api, q=words) == wanted.split()


def test_commas_mean_any_of_for_jobs_too(api):
    assert column(api.call("ListJobs", q="uneven, TYPED ana,ben")["jobs"], "id") == ["5", "7"]
    assert "more than 64" in api.error("ListJobs", q=",".join(map(str, range(65)))).message


def test_a_partition_states_its_demand(limits_daemon):
    api = limits_daemon.http
    for partition in api.call("ListPartitions")["partitions"]:
        eligible = api.call("ListUsers", partition=partition["name"])["gpus"]["pending_eligible"]
        usable = api.call("ListGpuModels", partition=partition["name"])["usable_gpus"]
        free = partition["gpus"]["idle"] + partition["gpus"]["planned"]
        assert pick(partition, "eligible_gpus", "usable_gpus", "missing_gpus") == (eligible, usable, max(0, eligible - free))
        assert partition.get("demand_ratio") == (eligible / usable if usable else None)
    assert [one["name"] for one in api.call("ListPartitions")["partitions"] if one["missing_gpus"]] == ["misc"]


def test_private_nodes_have_no_reasons_and_an_unread_queue_no_demand(slurm, monitor):
    slurm.fail("squeue")
    assert not any("missing_gpus" in one for one in monitor().wait_tried().http.call("ListPartitions")["partitions"])
    slurm.recover()
    slurm.make_private("nodes")
    assert monitor().wait_ready().http.error("ListNodeReasons").status == "UNAUTHENTICATED"
