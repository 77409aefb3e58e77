"""Fits, limits, reservations and advice reveal nothing that PrivateData hides.

The site is the one with limits. The caller on its unix socket is ben, of the account nlp.
"""

import contextlib
import functools
import json
import os
import re
import tempfile
from pathlib import Path

import pytest

from harness.api import ApiError, column, pick, warning_codes
from harness.callers import ORDINARY_UID, OrdinaryUser
from harness.careless import daemon_on_both
from harness.daemon import Daemon
from harness.http_client import HttpClient
from harness.limits_site import DAY, HOUR, LimitsSite

SPENT = 654321  # GPU minutes of the account vision, which is more than it may have.
FITS = [
    {"gpus": 8, "gpu_model": "a100", "time_limit_seconds": HOUR},
    {"gpus": 4, "gpu_model": "a100", "nodes": 2, "qos": "scavenger"},
    {"gpus": 1, "gpu_model": "a100", "qos": "normal"},
    {"total_gpus": 44, "qos": "scavenger"},
    {"gpus": 1, "node_list": "shard-01", "partition": "misc", "time_limit_seconds": DAY, "qos": "long"},
    {"node_list": "cpu-002", "partition": "cpu", "time_limit_seconds": 5 * HOUR},
    {"script": "#!/bin/sh\n#SBATCH --gres=gpu:a100:8 --qos=normal --array=0-3 --time=10:00:00\n"},
    {"script": "#!/bin/sh\n#SBATCH --partition=misc --gres=shard:4 --licenses=matlab:10\n"},
]
USERS = ("", "ana", "ben", "cai", "dev")
QUERIES = [
    *(("FindCapacity", {"user": user, **fields}) for user in USERS for fields in FITS),
    *((method, {"user": user}) for method in ("ListLimits", "ListReservations") for user in USERS),
    *(("ListLimits", {"account": account}) for account in ("nlp", "vision")),
    *(("GetJob", {"id": job_id}) for job_id in ("11", "12", "13", "14", "15_2", "17")),
    ("ListJobs", {}),
]

# What must be in no reply: under which word, to whom, and the patterns.
OTHERS_JOBS = [r"Job (?!1 |2 |7 )\d+ ends", r'"used": (8|36)\b', r"holds? (8|36) of", "gpus_ahead", "asking for"]
ANY_JOB = [r"Job \d+ ends", '"used"', r"holds? \d+ of", "expected_start_time", "should start by", r"\b3h \d+m"]
OTHERS_RESERVATIONS = ["paper", "firmware", r"\b11h \d+m"]
ASSOCIATIONS = ['"scope": "association"', r"\b(40|10) GPUs", "600000", str(SPENT)]
SECRETS = [
    ("jobs", "known", [*OTHERS_JOBS, str(SPENT)]),
    ("jobs", "anonymous", [*ANY_JOB, str(SPENT)]),
    ("reservations", "known", OTHERS_RESERVATIONS),
    ("reservations", "anonymous", [*OTHERS_RESERVATIONS, "course"]),
    *(("usage", caller, [str(SPENT)]) for caller in ("known", "anonymous")),
    *((word, caller, ASSOCIATIONS) for word in ("users", "accounts") for caller in ("known", "anonymous")),
]


class PrivateSite:
    """A daemon under one PrivateData, with a client that is `anonymous`, and one that is `known` as `user`."""

    def __init__(self, stack, word, *flags, file="scontrol-config.txt", user="ben"):
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        os.chmod(folder, 0o755)
        slurm = LimitsSite(folder / "slurm")
        slurm.make_private("none")
        slurm.make_private(word, file)
        slurm.replace("scontrol-assoc-mgr.txt", "gres/gpu=600000(0)", f"gres/gpu=600000({SPENT})")
        slurm.give_uid(user, ORDINARY_UID)
        self.daemon = stack.enter_context(daemon_on_both("--replay", slurm.folder, "--interval", "1h", *flags)).wait_tried()
        self.anonymous = self.daemon.http
        self.known = OrdinaryUser(HttpClient(self.daemon.unix["http"]))


@pytest.fixture(scope="module")
def site():
    """Takes PrivateSite's arguments, and starts one daemon for each."""
    with contextlib.ExitStack() as stack:
        yield functools.cache(functools.partial(PrivateSite, stack))


@functools.cache
def everything_told(api):
    told = []
    for method, fields in QUERIES:
        try:
            told.append(json.dumps(api.call(method, **fields)))
        except ApiError as error:
            told.append(error.message)
    return "\n".join(told)


def found(patterns, text):
    return [pattern for pattern in patterns if re.search(pattern, text)]


def uses(api, **fields):
    limits = api.call("ListLimits", **fields)["limits"]
    return {limit["name"]: limit["used"] for limit in limits if "used" in limit and limit["resource"] == "gres/gpu"}


def refusals(site, method, **fields):
    return [api.error(method, **fields).status for api in (site.anonymous, site.known)]


REFUSED = ["UNAUTHENTICATED", "PERMISSION_DENIED"]


@pytest.mark.parametrize("word, caller, secrets", SECRETS, ids=[f"{row[0]}-{row[1]}" for row in SECRETS])
def test_no_reply_has_what_the_word_hides(site, word, caller, secrets):
    assert found(secrets, everything_told(getattr(site("none"), caller))) == secrets
    assert found(secrets, everything_told(getattr(site(word), caller))) == []


@pytest.mark.parametrize("word, caller, secrets", [row for row in SECRETS if row[1] == "known"])
def test_slurmdbds_words_hide_the_same(site, word, caller, secrets):
    assert found(secrets, everything_told(site(word, file="sacctmgr-config.txt").known)) == []


def test_an_admin_is_told_everything_and_the_next_caller_nothing(site):
    private = site("jobs,reservations,usage,users,accounts", "--admins", str(ORDINARY_UID))
    secrets = [secret for row in SECRETS for secret in row[2]]
    assert found(secrets, everything_told(private.known)) == secrets
    assert found(secrets, everything_told(private.anonymous)) == []


@pytest.mark.parametrize(
    "word, hidden",
    [
        ("none", []),
        ("jobs", []),
        ("usage", []),
        ("reservations", ["paper"]),
        ("users", ["account_gpu_limit", "user_gpu_limit"]),
        ("accounts", ["account_gpu_limit", "user_gpu_limit"]),
    ],
)
def test_metrics_lose_what_the_word_hides(site, word, hidden):
    text = site(word).daemon.metrics().text
    assert [name for name in ("paper", "account_gpu_limit", "user_gpu_limit") if name not in text] == hidden


def test_under_private_jobs_users_keep_their_own_use_and_estimates(site):
    ben = site("jobs").known
    assert uses(ben, user="ben") == {"long": 0, "normal": 12}
    assert uses(ben, user="cai") == uses(ben) == {}
    fit = ben.call("FindCapacity", user="ben", gpu_model="a100", qos="normal")
    assert "You hold 12 of the 12" in fit["explanation"] and "Job 2 ends" in fit["explanation"]
    assert column(fit["later"], "name") == ["research"]
    assert ben.job("12")["advice"] == "scontrol update JobId=12 QOS=long"
    assert pick(ben.job("17"), "jobs_ahead", "gpus_ahead") == (49, None)


def test_under_private_jobs_an_accounts_limit_blocks_without_its_use(site):
    fit = site("jobs").known.call("FindCapacity", user="ben", gpus=8, qos="scavenger")
    assert (fit["fits"], fit["blockers"][0]["rule"]) == (False, "GrpTRES")
    assert pick(fit["blockers"][0]["limit"], "limit", "used") == (40, None)


def test_under_private_jobs_a_fit_for_another_user_ignores_their_use_and_says_so(site):
    fields = {"user": "cai", "gpu_model": "a100", "qos": "normal"}
    assert not site("none").known.call("FindCapacity", **fields)["fits"]
    for api in (site("jobs").known, site("jobs").anonymous):
        fit = api.call("FindCapacity", **fields)
        assert pick(fit, "fits", "unchecked") == (True, ["what this user's jobs use of their limits, which is private"])


def test_under_private_usage_only_what_is_spent_is_hidden(site):
    assert uses(site("none").known) == {"nlp": 36, "vision": SPENT}
    assert uses(site("usage").known) == {"nlp": 36}


def test_under_private_reservations_users_see_those_that_they_may_use(site):
    private = site("reservations")
    for fields in ({}, {"user": "ben"}):
        reply = private.known.call("ListReservations", **fields)
        assert [pick(one, "name", "usable") for one in reply["reservations"]] == [("course", True)]
        assert reply["total_size"] == 1
    assert refusals(private, "ListReservations", user="ana") == REFUSED
    fit = private.known.call("FindCapacity", user="ben", reservation="course")
    assert fit["blockers"][0]["rule"] == "ReservationNotBegun"


def test_a_private_reservation_is_as_unknown_as_one_that_does_not_exist(site):
    ben = site("reservations").known
    for user in ("", "ana", "ben"):
        private, absent = (ben.error("FindCapacity", user=user, reservation=name) for name in ("paper", "nope"))
        assert (private.status, private.message.replace("paper", "nope")) == ("NOT_FOUND", absent.message)


def test_a_private_reservation_still_keeps_a_job_from_fitting(site):
    fields = {"user": "ben", "gpu_model": "l40s", "qos": "long", "partition": "misc", "time_limit_seconds": DAY}
    fit = site("reservations").known.call("FindCapacity", **fields)
    assert pick(fit, "fits", "never", "later") == (False, False, [])
    assert column(fit["blockers"], "rule") == ["Resources"]


@pytest.mark.parametrize("word", ["users", "accounts"])
def test_under_private_associations_users_may_name_only_themselves(site, word):
    for method in ("FindCapacity", "ListLimits", "ListReservations"):
        for user in ("dev", "nope"):
            assert refusals(site(word), method, user=user) == REFUSED
    for account in ("nlp", "nope"):
        assert refusals(site(word), "ListLimits", account=account) == REFUSED
    ben = site(word).known
    assert f"PrivateData={word}" in ben.error("ListLimits", account="nlp").message
    assert warning_codes(ben.call("ListLimits", user="ben")) == ["limits_unknown"]
    assert uses(ben, user="ben") == {"long": 0, "normal": 12}
    for account in ("vision", "nope"):
        assert ben.call("ListLimits", user="ben", account=account)["limits"] == []


def test_a_private_limit_blocks_with_its_rule_alone(site):
    ben = site("users").known
    fit = ben.call("FindCapacity", user="ben", gpus=8, qos="scavenger")
    for blocker in (fit["blockers"][0], ben.job("13")["blocker"]):
        assert pick(blocker, "rule", "limit", "needed") == ("GrpTRES", None, None)
        assert not re.search(r"\d", blocker["message"])


def test_under_private_associations_users_keep_the_limits_of_their_own(site):
    dev = site("users", user="dev").known
    assert uses(dev, user="dev") == {"normal": 8, "guests": 8}
    assert pick(dev.job("13")["blocker"]["limit"], "limit", "used") == (10, 8)
    assert dev.job("13")["advice"] == "scontrol update JobId=13 Gres=gpu:2"


def test_advice_that_cannot_draw_on_associations_keeps_to_the_limits_of_the_jobs_qos(site):
    # Job 12 would start in another QOS of ben's, and in no other partition with its own.
    assert site("users").known.job("12")["advice"] == "scontrol update JobId=12 QOS=long"
    assert "advice" not in site("users").anonymous.job("12")


def test_private_nodes_and_partitions_leave_only_the_limits_of_accounting(site):
    ben = site("nodes,partitions").known
    limits = ben.call("ListLimits", user="ben")["limits"]
    assert set(column(limits, "scope")) == {"qos", "association"}
    assert not any(column(limits, "partitions"))
    for reservation in ben.call("ListReservations")["reservations"]:
        assert pick(reservation, "gpus", "gpu_models") == (None, [])
    assert (ben.job("12")["blocker"]["rule"], ben.job("12").get("advice")) == ("MaxTRESPerUser", None)
    assert pick(ben.job("17"), "blocker", "advice") == (None, None)


def test_a_daemon_that_is_shown_only_a_part_says_what_it_lacks():
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        slurm = LimitsSite(Path(folder) / "slurm")
        slurm.open_to_all()
        slurm.replace("scontrol-config.txt", "= none", "= jobs,reservations")
        user = "nobody" if os.geteuid() == 0 else None
        with Daemon("--slurm-bin", slurm.folder, "--privacy", "open", user=user) as daemon:
            api = daemon.wait_tried().http
            assert uses(api, user="ben") == {}
            assert "advice" not in api.job("12")
            assert warning_codes(api.call("ListReservations")) == ["reservations_unknown"]
            fit = api.call("FindCapacity", user="dev", gpus=2, gpu_model="a100")
            assert pick(fit, "fits", "later") == (False, [])
            assert "reservations_unknown" in warning_codes(fit)
            assert any("the queue is not fully known" in phrase for phrase in fit["unchecked"])
