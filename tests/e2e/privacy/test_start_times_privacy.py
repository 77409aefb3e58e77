"""Who sees estimates, scores, priorities and fair shares."""

import os

import pytest

from harness.api import pick, warning_codes
from harness.callers import ORDINARY_UID, OrdinaryUser
from harness.http_client import HttpClient
from harness.starts_site import BEHIND, StartsSite, minutes_until, store_scores

MINE = {"UID": str(ORDINARY_UID), "USER": "cai"}


@pytest.fixture
def site(tmp_path):
    site = StartsSite(tmp_path / "slurm")
    site.update("squeue.txt", {"USER": "cai"}, **MINE)
    return site


@pytest.fixture
def callers(site, public_folder, start_daemon):
    """Returns an anonymous caller, cai, and an admin."""

    def start(words):
        site.replace("scontrol-config.txt", "SlurmUser ", "FormerUser ")
        site.make_private(words)
        env = site.replace_id(f'case "$*" in *{ORDINARY_UID}*) echo cai ;; *) echo 6003 ;; esac')
        daemon = start_daemon(*site.flags, "--http", f"unix:{public_folder}/s", env=env)
        admin, anonymous = map(HttpClient, daemon.addresses("http", count=2))
        daemon.http = admin
        return anonymous, OrdinaryUser(daemon.wait_ready().wait_tried().client("http")), admin

    if os.geteuid() != 0:
        pytest.skip("only root can call both as an admin and as a user")
    return start


def estimates(api):
    [later] = api.call("FindCapacity", user="cai", partition="cpu", memory="1G", time_limit_seconds=600)["later"]
    found = [one["start_estimate"] for one in (api.job(BEHIND), api.call("ListJobs", ids=[BEHIND])["jobs"][0], later)]
    return {(one["basis"], one["samples"], round(minutes_until(one["likely_time"]), -1)) for one in found}


def test_where_jobs_are_private_an_estimate_rests_on_ones_own_alone(site, callers):
    anonymous, user, admin = callers("jobs")
    site.teach(admin, 100, 8, wait=1200, UID="6002", USER="ben")
    assert estimates(admin) == {("history", 8, 20)} and estimates(user) == {("plan", 0, 120)}
    site.teach(admin, 110, 5, wait=2400)
    assert estimates(user) == {("history", 5, 40)}
    assert anonymous.call("FindCapacity", partition="cpu")["later"] == []


@pytest.mark.parametrize(("word", "scores", "misjudgements"), [("none", 1, 1), ("jobs", 1, 0), ("partitions", 0, 1)])
def test_scores_are_totals_but_misjudgements_name_jobs(site, callers, word, scores, misjudgements):
    store_scores(site.state, site.folder)
    anonymous, user, admin = callers(word)
    for api, expected in ((anonymous, [scores, misjudgements]), (user, [scores, misjudgements]), (admin, [1, 1])):
        assert [len(items) for items in pick(api.call("GetStatus"), "start_scores", "misjudgements")] == expected
    page = anonymous.request("/metrics").body.decode()
    assert [int(f"\n{name}" in page) for name in ("slurmlens_start_", "slurmlens_fit_misjudged")] == [scores, misjudgements]


def test_private_jobs_priorities_are_not_compared(callers):
    _, user, admin = callers("jobs")
    assert admin.job("7", detail=True)["priority_factors"]["separated_by"] == "nice"
    own = user.job("7", detail=True)["priority_factors"]
    assert pick(own, "nice", "separated_by", "message") == (900, None, "Other users' priorities are private on this cluster.")
    assert user.error("GetJob", id="3", detail=True).status == "NOT_FOUND"


@pytest.mark.parametrize("word", ["usage", "jobs", "users", "accounts"])
def test_a_user_sees_only_their_own_shares(callers, word):
    anonymous, user, admin = callers(word)
    assert len(admin.call("ListFairShares")["shares"]) == 12
    for fields in ({}, {"user": "cai"}, {"user": str(ORDINARY_UID)}):
        reply = user.call("ListFairShares", **fields)
        assert [pick(row, "account", "user") for row in reply["shares"]] == [("nlp", "cai"), ("vision-video", "cai")]
        assert reply["total_size"] == 2 and "shares_private" in warning_codes(reply)
    assert user.call("ListFairShares", account="guests")["shares"] == user.call("ListFairShares", account="zed")["shares"] == []
    refusals = [user.error("ListFairShares", user="ben"), anonymous.error("ListFairShares")]
    assert [(one.status, word in one.message) for one in refusals] == [("PERMISSION_DENIED", True), ("UNAUTHENTICATED", True)]
