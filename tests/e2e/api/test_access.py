"""The `user` filter keeps what that user may submit to, and hides nothing on a guess."""

import json

import pytest

from harness.api import column, warning_codes
from harness.paths import FIXTURES, RELEASES
from harness.waiting import wait_until

ACCESS = json.loads((FIXTURES / "expected.json").read_text())["access"]
EVERYTHING = set(ACCESS["ana"])


def usable(api, user):
    reply = api.call("ListPartitions", user=user)
    return set(column(reply["partitions"], "name")), "access_unknown" in warning_codes(reply)


@pytest.fixture
def with_id(slurm, monitor):
    """Starts a daemon whose `id` is this script. It gets the user as $3, and notes it in `asked`."""

    def start(script='sed -n "s/^$3: //p" groups.txt'):
        return monitor(env=slurm.replace_id(f'echo "$3" >>asked\n{script}')).wait_tried()

    return start


@pytest.mark.parametrize("release", RELEASES)
def test_access_is_as_expected(release, start_daemon):
    daemon = start_daemon("--replay", FIXTURES / release).wait_ready()
    for user, partitions in ACCESS.items():
        assert usable(daemon.http, user) == (set(partitions), False)


def test_a_node_lists_only_the_usable_partitions(api):
    nodes = {node["name"]: node["partitions"] for node in api.call("ListNodes", user="dev")["nodes"]}
    assert nodes["a100-01"] == nodes["h100-01"] == ["research"]
    assert nodes["plain-01"] == ["secret"]
    assert "mig-01" not in nodes
    assert api.call("ListNodes", user="ben", partition="vision")["nodes"] == []
    assert api.call("ListNodes", user="ana", partition="vision")["total_size"] == 2


def test_a_bad_or_unknown_name_is_an_error(api):
    for name in ("--help", "a b", "a\nb", "x" * 300):
        assert api.error("ListPartitions", user=name).status == "INVALID_ARGUMENT"
    assert api.error("ListNodes", user="anna").status == "NOT_FOUND"


def test_groups_are_looked_up_once(slurm, with_id):
    daemon = with_id()
    for _ in range(3):
        assert usable(daemon.grpc, "ana") == (EVERYTHING, False)
    assert slurm.read("asked") == "ana\n"


def test_a_group_without_a_name_spoils_nothing(with_id):
    daemon = with_id("echo ana 77; echo 'id: cannot find name for group ID 77' >&2; exit 1")
    assert usable(daemon.http, "ana") == (EVERYTHING - {"vision"}, False)


def test_a_hanging_directory_hides_nothing_and_holds_up_no_one_else(slurm, with_id):
    slurm.hang("id")
    daemon = with_id('while [ "$3" = cai ] && [ -e id.hang ]; do sleep 0.1; done; echo "$3"')
    assert usable(daemon.http, "cai") == (set(ACCESS["cai"]) | {"vision"}, True)
    assert usable(daemon.http, "ben") == (set(ACCESS["ben"]), False)
    slurm.recover()
    wait_until(lambda: usable(daemon.http, "cai") == (set(ACCESS["cai"]), False), "cai's groups")


def test_without_associations_only_groups_count(slurm, with_id):
    slurm.fail("sacctmgr")
    assert usable(with_id().http, "dev") == (EVERYTHING - {"vision"}, True)


def test_without_the_partitions_rules_nothing_is_hidden(slurm, with_id):
    slurm.write("scontrol-partitions.txt", "")
    assert usable(with_id().http, "dev") == (EVERYTHING, True)


def test_without_sacctmgr_the_source_is_absent(slurm, with_id):
    (slurm.folder / "sacctmgr").unlink()
    source = with_id().source("associations")
    assert (source["up"], source["failures"]) == (False, 0)


def test_a_missing_recording_is_a_source_that_is_down(slurm, start_daemon):
    (slurm.folder / "sacctmgr-config.txt").unlink()
    source = start_daemon("--replay", slurm.folder).wait_tried().source("associations")
    assert not source["up"] and source["failures"] > 0


@pytest.mark.parametrize("file", ["scontrol-config.txt", "sacctmgr-config.txt"])
@pytest.mark.parametrize("kind", ["users", "accounts"])
def test_private_associations_close_the_filter(slurm, with_id, file, kind):
    slurm.replace(file, "= none", f"= {kind}")
    daemon = with_id()
    for method in ("ListNodes", "ListPartitions", "FindCapacity"):
        assert daemon.http.error(method, user="ana").status == "UNAUTHENTICATED"
    assert daemon.http.call("FindCapacity")["fits"]


@pytest.mark.parametrize("fault", ["fail", "hang"])
def test_reservations_that_cannot_be_read_cost_no_other_rule(slurm, monitor, fault):
    flags = ("--layout-interval", "100ms", "--max-age", "1s", "--command-timeout", "1s")
    daemon = monitor(*flags, env=slurm.replace_id("echo dev"))
    wait_until(lambda: daemon.metrics().sum("slurmlens_reservation_nodes"), "reservations")
    getattr(slurm, fault)("scontrol-reservations")
    wait_until(lambda: not daemon.metrics().sum("slurmlens_reservation_nodes"), "their withdrawal")
    wait_until(lambda: usable(daemon.http, "dev") == (set(ACCESS["dev"]), False), "dev's partitions")
    failing = [one["name"] for one in daemon.source("layout")["commands"] if "error" in one]
    assert "scontrol show reservations" in failing and "scontrol show partitions" not in failing


@pytest.mark.parametrize(
    "getent, allowed, unknown",
    [
        ("echo 'LAB-VISION:*:6100:'; exit 2", True, False),
        ("echo 'lab-vision:*:6101:cai'", False, False),
        ("exit 2", False, False),
        ("exit 1", True, True),
    ],
)
def test_a_group_is_its_gid(slurm, with_id, getent, allowed, unknown):
    slurm.write("getent", f"#!/bin/sh\n{getent}\n")
    (slurm.folder / "getent").chmod(0o755)
    partitions, warned = usable(with_id("echo 6003 6100").http, "cai")
    assert ("vision" in partitions, warned) == (allowed, unknown)


def test_a_recording_of_names_may_have_one_with_spaces(slurm, start_daemon):
    slurm.replace("scontrol-partitions.txt", "AllowGroups=lab-vision", "AllowGroups=x,domain users")
    slurm.write("groups.txt", "ana: ana domain\ncai: cai domain users\n")
    api = start_daemon("--replay", slurm.folder).wait_ready().http
    assert ["vision" in usable(api, user)[0] for user in ("ana", "cai")] == [False, True]


def test_without_the_word_qos_any_qos_will_do(slurm, start_daemon):
    slurm.replace("scontrol-config.txt", "limits,qos", "limits")
    slurm.replace("scontrol-partitions.txt", "AllowQos=short", "DenyQos=normal,capped")
    api = start_daemon("--replay", slurm.folder).wait_ready().http
    [fit] = api.call("FindCapacity", user="dev", partition="debug")["partitions"]
    assert "--qos=short" in fit["sbatch_flags"]
