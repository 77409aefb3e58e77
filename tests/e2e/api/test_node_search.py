"""`q` and `order` of ListNodes, and pages by `skip`."""

import pytest

from harness.api import column
from harness.cli import Cli
from harness.waiting import wait_until


def names(api, **fields):
    return column(api.call("ListNodes", **fields)["nodes"], "name")


@pytest.mark.parametrize(
    "q, nodes",
    [
        ("drained", ["a100-05"]),
        ("DRAIN", ["a100-04", "a100-05"]),
        ("psu failed,", ["a100-06"]),
        ("A100-[05-09],cpu-001", ["a100-05", "a100-06", "a100-07", "cpu-001"]),
        ("a100-[01-06] down", ["a100-06"]),
        ("2080", ["mixed-01"]),
        ("a100-[", []),
    ],
)
def test_each_word_must_match(api, q, nodes):
    assert names(api, q=q) == nodes


def test_order_and_least_idle_gpus(api):
    assert names(api, order="-idle_gpus,-name", min_idle_gpus=1) == ["a100-03", "a100-01", "shard-01", "plain-01", "mixed-01", "h100-02"]
    error = api.error("ListNodes", order="size")
    assert error.status == "INVALID_ARGUMENT" and "idle_gpus" in error.message


def test_later_pages_keep_the_first_pages_order(slurm, client):
    whole = names(client, order="-idle_gpus")
    pages = client.pages("ListNodes", order="-idle_gpus", page_size=5)
    listed = column(next(pages)["nodes"], "name")
    slurm.update("sinfo.txt", {"NODELIST": "a100-02"}, GRES_USED="gpu:a100:0")
    wait_until(lambda: names(client, order="-idle_gpus")[0] == "a100-02", "the new order")
    assert listed + [node["name"] for page in pages for node in page["nodes"]] == whole


@pytest.mark.parametrize(
    "method, items, fields",
    [("ListNodes", "nodes", {}), ("ListNodes", "nodes", {"order": "-gpus"}), ("ListJobs", "jobs", {}), ("ListJobs", "jobs", {"order": "name"}),
     ("ListFinishedJobs", "jobs", {}), ("ListUnusedGpus", "jobs", {})],
)  # fmt: skip
def test_skip_gives_a_part_of_the_same_list(made_up, method, items, fields):
    api = made_up.http
    whole, part = api.call(method, **fields), api.call(method, skip=1, page_size=2, **fields)
    assert (part[items], part["total_size"], part["next_page_token"]) == (whole[items][1:3], whole["total_size"], "")
    assert api.call(method, skip=4_000_000_000, **fields)[items] == []
    assert api.error(method, skip=1, page_token="x", **fields).status == "INVALID_ARGUMENT"


def test_the_users_have_their_sum_on_any_page(api):
    reply = api.call("ListUsers", partition="research", page_size=1)
    assert (reply["gpus"]["running"], reply["gpus"]["suspended"], reply["gpus"]["pending"]) == (19, 2, 148)


def test_the_client_searches_all_nodes(replay):
    output = Cli(replay).output("nodes", "--search", "xid")
    assert "a100-05" in output and "a100-04" not in output
