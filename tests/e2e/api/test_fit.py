"""FindCapacity on fixtures/25.11."""

import pytest

from harness.api import column
from harness.daemon import Daemon
from harness.limits_site import LimitsSite


@pytest.fixture(scope="module")
def replay(tmp_path_factory):
    """What fits depends on the time, so this one is moved to the present."""
    site = LimitsSite(tmp_path_factory.mktemp("fit") / "slurm", "25.11")
    with Daemon("--replay", site.folder, "--interval", "1h") as daemon:
        yield daemon.wait_tried()


def places(reply):
    return [(partition["name"], partition["nodes"]) for partition in reply["partitions"]]


def test_the_tightest_fit_comes_first(api):
    reply = api.call("FindCapacity", gpus=4, gpu_model="A100", cpus=8, memory="200G")
    assert reply["fits"]
    assert places(reply) == [("research", ["a100-01"]), ("debug", ["a100-01"])]
    best = reply["partitions"][0]
    assert (best["gpu_model"], best["matching_nodes"]) == ("a100", 2)
    assert " ".join(best["sbatch_flags"]) == (
        "--partition=research --gres=gpu:a100:4 --cpus-per-task=8 --mem=200G"
    )
    assert "a user's access, limits and priority, as no user was named" in reply["unchecked"]


def test_a_user_gets_an_account_and_qos(api):
    (debug,) = api.call("FindCapacity", gpus=1, partition="debug", user="ana")["partitions"]
    assert (debug["account"], debug["qos"]) == ("vision", "short")
    assert debug["sbatch_flags"] == ["--partition=debug", "--qos=short", "--gres=gpu:1"]

    refused = api.call("FindCapacity", gpus=4, partition="debug", user="ben")
    assert "Partition debug is closed to this user" in refused["explanation"]
    assert refused["nearest"]["request"]["partition"] == "research"


def test_a_partition_s_maximum_time_holds(api):
    assert places(api.call("FindCapacity", gpus=4, time_limit_seconds=1801)) == [
        ("research", ["a100-01"])
    ]


def test_a_hidden_partition_is_offered_only_by_name_or_to_a_user(api):
    def offered(**fields):
        reply = api.call("FindCapacity", gpus=1, gpu_model="untyped", **fields)
        return column(reply["partitions"], "name")

    assert offered() == ["misc"]
    assert offered(partition="secret") == offered(user="dev") == ["secret"]


@pytest.mark.parametrize(
    "fields, short, nearest",
    [
        ({"gpus": 8, "exclude": "a100-07"}, "offers is 5 GPUs", {"gpus": 5, "nodes": 1}),
        ({"gpus": 8}, "reserved for deadline", {"gpus": 5, "nodes": 1}),
        ({"gpus": 4, "nodes": 4, "time_limit_seconds": 60}, "room on only 2 nodes", {"gpus": 4, "nodes": 2}),
        ({"gpus": 5, "memory": "450G", "exclude": "a100-07"}, "offers is 432G", {"gpus": 5, "memory": "400G"}),
        ({"gpus": 5, "memory": "1T"}, "no node has more than 500G", {"gpus": 5, "memory": "400G"}),
        ({"gpus": 1, "gpu_model": "2080ti"}, "has an idle 2080ti GPU", {"gpus": 1}),
        ({"partition": "closed"}, "Partition closed is DOWN", {"nodes": 1}),
        ({"nodes": 2**32 - 1, "cpus": 2**32 - 1}, "no node has more than 64 CPUs", {"nodes": 3, "cpus": 48}),
    ],
)
def test_a_miss_says_what_is_short_and_what_fits(api, fields, short, nearest):
    reply = api.call("FindCapacity", **fields)
    assert (reply["fits"], reply["partitions"]) == (False, [])
    assert short in reply["explanation"]
    assert nearest.items() <= reply["nearest"]["request"].items()
    again = api.call("FindCapacity", **reply["nearest"]["request"])
    # Its costs are against the first request.
    offer = reply["nearest"]["partition"]
    assert again["partitions"][0] | {"costs": offer["costs"], "unchecked": again["unchecked"]} == offer


def test_bad_requests_are_named(api):
    for memory in ("lots", "0", "-1G", "99999999P"):
        error = api.error("FindCapacity", memory=memory)
        assert (error.status, error.message[:7]) == ("INVALID_ARGUMENT", "memory:")
    assert api.error("FindCapacity", partition="nope").status == "NOT_FOUND"


@pytest.mark.parametrize("kind", ["nodes", "partitions"])
def test_private_nodes_or_partitions_close_it(slurm, monitor, kind):
    slurm.replace("scontrol-config.txt", "= none", f"= {kind}")
    assert monitor().wait_ready().http.error("FindCapacity").status == "UNAUTHENTICATED"


@pytest.mark.parametrize("time, seconds", [("90", 5400), ("12:00:00", 43200), (" 2d ", 172800), ("1-12", 129600), ("unlimited", 2**32 - 1)])
def test_time_is_the_time_limit_as_text(api, time, seconds):
    def commands(**fields):
        return [offer["command"] for offer in api.call("FindCapacity", gpus=1, options="--time=7", **fields)["partitions"]]

    assert commands(time=time) == commands(time_limit_seconds=seconds) != commands()
    assert api.error("FindCapacity", time=time, time_limit_seconds=60).message.startswith("time: give it or")
    assert api.error("FindCapacity", time=f"{time}x").message.startswith("time: '")
