"""Who sees what jobs used, the report, failing nodes and outages."""

import os

import pytest

from harness.api import column, warning_codes
from harness.callers import ORDINARY_UID, OrdinaryUser
from harness.fake_slurm import FakeSlurm
from harness.http_client import HttpClient
from harness.usage_site import GREEDY, WIDE, wait_measured


@pytest.fixture
def callers(tmp_path, public_folder, start_daemon):
    """Returns an anonymous caller, the owner of WIDE alone, and an admin."""

    def start(words, slurmdbds="PrivateData = none\n"):
        slurm = FakeSlurm(tmp_path / "slurm", "usage")
        slurm.set_job(WIDE, UID=str(ORDINARY_UID), USER="me")
        slurm.set_accounted(WIDE, UID=str(ORDINARY_UID), User="me")
        slurm.replace("scontrol-config.txt", "SlurmUser ", "FormerUser ")
        slurm.make_private(words)
        slurm.write("sacctmgr-config.txt", slurmdbds)
        daemon = start_daemon("--replay", slurm.folder, "--interval", "200ms", "--http", f"unix:{public_folder}/s")
        admin, anonymous = map(HttpClient, daemon.addresses("http", count=2))
        daemon.http = admin
        wait_measured(daemon)
        return anonymous, OrdinaryUser(daemon.client("http")), admin

    if os.geteuid() != 0:
        pytest.skip("only root can call both as an admin and as a user")
    return start


def users(api):
    return set(column(api.call("GetReport", group_by="user")["rows"], "name"))


@pytest.mark.parametrize("word", ["jobs", "usage", "users"])
def test_a_user_sums_only_their_own(callers, word):
    anonymous, user, admin = callers(word)
    assert users(admin) == {"ana", "ben", "cai", "me"} and users(user) == {"me"}
    reply = user.call("GetReport", group_by="node")
    assert reply["total"]["jobs"] == 1 and len(reply["rows"]) == 2 and "own_jobs_only" in warning_codes(reply)
    assert user.call("GetReport", users=["ben"])["total"]["gpu_hours"] == 0
    refusal = anonymous.error("GetReport")
    assert refusal.status == "UNAUTHENTICATED" and word in refusal.message


def test_failing_nodes_tell_nothing_of_private_jobs(callers):
    anonymous, user, admin = callers("jobs")
    assert (anonymous.error("ListFailingNodes").status, user.error("ListFailingNodes").status) == ("UNAUTHENTICATED", "PERMISSION_DENIED")
    assert column(admin.call("ListFailingNodes")["nodes"], "name") == ["a100-07"]


def test_private_nodes_have_no_rows_no_capacity_and_no_part_in_findings(callers):
    anonymous, _, admin = callers("nodes")
    assert "capacity" not in anonymous.call("GetReport") and "capacity" in admin.call("GetReport")
    assert anonymous.error("GetReport", group_by="node").status == anonymous.error("ListFailingNodes").status == "UNAUTHENTICATED"
    assert set(column(admin.job(GREEDY)["findings"], "kind")) - set(column(anonymous.job(GREEDY)["findings"], "kind")) == {"strands_gpus"}
    assert b"a100-07" not in anonymous.request("/metrics").body


def test_private_events_hide_the_outages_that_only_accounting_knows(callers):
    anonymous, _, admin = callers("none", "PrivateData = events\n")
    assert [len(api.call("GetNode", name="a100-07")["node"]["outages"]) for api in (anonymous, admin)] == [0, 1]


def test_use_is_as_private_as_accounting(callers):
    anonymous, user, _ = callers("none", "PrivateData = none\nSLURMDBD_VERSION = 26.05.3\n")
    for job in (anonymous.job(WIDE, detail=True), anonymous.call("ListFinishedJobs", ids=[WIDE])["jobs"][0], user.job(GREEDY)):
        assert set(job["usage"]) == {"time_ratio"} and "too_much_memory" not in column(job["findings"], "kind")
    assert "cpu_ratio" in user.job(WIDE)["usage"]
