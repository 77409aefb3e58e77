"""A changed rule counts soon, although the layout is read seldom."""

import time

import pytest

from harness.api import column
from harness.limits_site import LimitsSite
from harness.waiting import wait_until


@pytest.fixture
def slurm(tmp_path):
    return LimitsSite(tmp_path / "slurm")


@pytest.fixture
def daemon(monitor):
    return monitor("--layout-interval", "1h").wait_tried().wait_ready()


def test_private_data(slurm, daemon, client):
    assert client.call("ListJobs")["jobs"]
    slurm.make_private("jobs")
    wait_until(lambda: client.attempt("ListJobs") is None, "jobs to be private")
    assert client.error("ListJobs").status == "UNAUTHENTICATED"
    assert slurm.runs("scontrol-nodes") == 1


def test_a_reservation(slurm, daemon, client):
    request = {"gpus": 1, "time_limit_seconds": 3600}
    before = client.call("FindCapacity", **request)
    nodes, now = ",".join(column(client.call("ListNodes")["nodes"], "name")), int(time.time())
    slurm.write("scontrol-reservations.txt", f"ReservationName=repair StartTime={now + 600} EndTime={now + 7200}\n"
                                             f"   Nodes={nodes},cloud-[1-2] Flags=MAINT\n   Users=root Groups=(null) Accounts=(null) Licenses=(null) State=INACTIVE\n\n")  # fmt: skip
    wait_until(lambda: not client.call("FindCapacity", **request)["fits"], "the reservation to count")
    assert before["fits"]
    wait_until(lambda: client.call("FindCapacity", **request)["rules_read_at"] > before["rules_read_at"], "later rules")


def test_limits_are_read_while_someone_asks_and_not_otherwise(slurm, daemon, client):
    wait_until(lambda: slurm.runs("scontrol-config") > 3, "some readings of the rules")
    assert slurm.runs("sacctmgr-qos") == 1

    def gpus_for_each_user():
        limits = client.call("ListLimits")["limits"]
        return {one["limit"] for one in limits if (one["name"], one["rule"], one["resource"]) == ("normal", "MaxTRESPerUser", "gres/gpu")}

    assert gpus_for_each_user() == {12}
    slurm.replace("sacctmgr-qos.txt", "gres/gpu=12", "gres/gpu=3")
    wait_until(lambda: gpus_for_each_user() == {3}, "the lower limit")
