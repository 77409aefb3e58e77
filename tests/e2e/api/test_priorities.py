"""Why a job is behind, and fair shares, on fixtures/priorities."""

import pytest

from harness.api import pick, warning_codes
from harness.cli import Cli
from harness.daemon import Daemon
from harness.paths import FIXTURES
from harness.starts_site import StartsSite

FACTORS = ("age", "association", "fairshare", "job_size", "partition", "qos", "tres", "site", "nice")


@pytest.fixture(scope="module")
def recorded():
    with Daemon("--replay", FIXTURES / "priorities", "--interval", "1h") as daemon:
        yield daemon.wait_ready().wait_tried()


@pytest.fixture
def site(tmp_path):
    return StartsSite(tmp_path / "slurm")


def factors(api, job):
    return api.job(job, detail=True).get("priority_factors")


def rows(api, **fields):
    return [" ".join(filter(None, pick(row, "account", "user", "partition"))) for row in api.call("ListFairShares", **fields)["shares"]]


def test_a_waiting_job_has_its_factors_only_with_detail(recorded):
    assert pick(factors(recorded.http, "7"), "in_partition", "total", *FACTORS) == ("research", 140, 10, 0, 1000, 1, 10, 0, 19, 0, 900)
    assert pick(factors(recorded.http, "5"), "in_partition", "total", "tres") == ("vision", 1172, 152)
    assert "priority_factors" not in recorded.http.job("7")
    assert factors(recorded.http, "1") is None and factors(recorded.http, "8") is None  # One runs, and one is held.


@pytest.mark.parametrize(
    ("job", "lead", "message"),
    [
        ("4", None, "No eligible job is ahead of it."),
        ("5", "qos", "The job ahead of it leads by QOS: 2000 against its 0."),
        ("3", "fairshare", "11 of the 12 jobs ahead of it lead by fair share: typically 1000 against its 143."),
        ("7", "nice", "12 of the 13 jobs ahead of it lead by nice: typically 0 against its 900."),
        ("10", "set_by_admin", "The job ahead of it leads by a priority that an admin has set."),
    ],
)
def test_it_says_what_separates_a_job_from_those_ahead(recorded, job, lead, message):
    assert pick(factors(recorded.http, job), "separated_by", "message") == (lead, message)


def test_a_tier_and_the_order_of_submission_come_before_any_factor(site, start_daemon):
    site.add_jobs("100", like="4")
    site.write("sprio.txt", site.read("sprio.txt") + "100|research|3040|10|0|1000|1|10|2000|gres/gpu=19|0|0\n")
    assert factors(start_daemon("--replay", site.folder).wait_ready().http, "100")["separated_by"] == "submit_order"
    before, name, after = site.read("scontrol-partitions.txt").partition("PartitionName=vision")
    site.write("scontrol-partitions.txt", before + name + after.replace("PriorityTier=1", "PriorityTier=5", 1))
    assert factors(start_daemon("--replay", site.folder).wait_ready().http, "4")["separated_by"] == "partition_tier"


def test_one_sprio_serves_all_callers_until_a_new_job_is_asked_about(site, start_daemon):
    api = start_daemon("--slurm-bin", site.folder, "--interval", "1h").wait_ready().http
    assert all(factors(api, job) for job in ("3", "4", "6", "6_5", "3")) and site.runs("sprio") == 1
    site.add_jobs("100", like="3")
    site.write("sprio.txt", site.read("sprio.txt") + "100|research|173|0|0|143|1|10|0|gres/gpu=19|0|0\n")
    assert api.job("100", detail=True, max_age_seconds=0)["priority_factors"]["total"] == 173


def test_a_failing_sprio_is_a_warning_and_is_not_run_without_factors(site, start_daemon):
    site.fail("sprio")
    reply = start_daemon("--slurm-bin", site.folder).wait_ready().http.call("GetJob", id="3", detail=True)
    assert "priority_factors" not in reply["job"] and warning_codes(reply) == ["detail_unknown"]
    site.replace("scontrol-config.txt", "priority/multifactor", "priority/basic")
    reply = start_daemon("--slurm-bin", site.folder).wait_ready().http.call("GetJob", id="3", detail=True)
    assert warning_codes(reply) == [] and site.runs("sprio") == 1


def test_shares_are_those_of_sshare(recorded):
    root, nlp, ben = recorded.http.call("ListFairShares", user="ben")["shares"]
    assert root == {"account": "root", "depth": 0, "usage_ratio": 1, "usage_seconds": 18782}
    assert nlp == {"account": "nlp", "depth": 1, "shares": 3, "shares_ratio": 0.5, "usage_ratio": 1, "usage_seconds": 18782}
    assert pick(ben, "user", "depth", "shares", "shares_ratio", "factor") == ("ben", 2, 1, 0.5, 0.142857)


def test_a_filter_keeps_the_accounts_above(recorded):
    api = recorded.http
    assert rows(api, user="cai") == ["root", "nlp", "nlp cai", "vision", "vision-video", "vision-video cai"]
    assert rows(api, account="VISION") == ["root", "vision", "vision ana", "vision-video", "vision-video cai"]
    assert rows(api, user="cai", account="nlp") == ["root", "nlp", "nlp cai"]
    assert rows(api, user="dev") == ["root", "guests", "guests dev cpu", "guests dev"]
    assert rows(api, user="ana", account="nlp") == []
    assert [share for page in api.pages("ListFairShares", page_size=5) for share in page["shares"]] == api.call("ListFairShares")["shares"]
    for fields in ({"user": "zed"}, {"account": "zed"}):
        error = api.error("ListFairShares", **fields)
        assert error.status == "NOT_FOUND" and "zed" in error.message


@pytest.mark.parametrize("flags", [(), ("--sources", "fairshare")])
def test_one_sshare_serves_all_callers(site, start_daemon, flags):
    api = start_daemon("--slurm-bin", site.folder, *flags).wait_ready().wait_tried().http
    assert all(rows(api, user=user) for user in ("ana", "ben", "cai")) and site.runs("sshare") == 1


def test_shares_that_cannot_be_read_are_an_error(site, start_daemon):
    site.fail("sshare")
    assert start_daemon("--slurm-bin", site.folder).wait_ready().http.error("ListFairShares").status == "UNAVAILABLE"
    site.drop_accounting()
    assert "no accounting" in start_daemon("--slurm-bin", site.folder).wait_ready().http.error("ListFairShares").message


def test_the_client_shows_both(recorded):
    cli = Cli(recorded)
    assert cli.output("fairshare", "-u", "ben").splitlines() == [
        "ACCOUNT  USER  SHARES  SHARE   USE  BILLED_HOURS  FACTOR",
        "root                -      -  100%           5.2       -",
        " nlp                3    50%  100%           5.2       -",
        "  nlp    ben        1    50%  100%           5.2    0.14",
    ]
    shown = cli.output("job", "3")
    assert "183: fair share 143, age 10, partition 10, job size 1, resources 19" in shown and "lead by fair share" in shown
