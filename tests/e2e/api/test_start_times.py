"""Estimates of starts, their score, and the fit's check of itself."""

import time

import pytest

from harness.api import column, pick
from harness.cli import Cli
from harness.doctor import Report
from harness.limits_site import HOUR
from harness.starts_site import BEHIND, StartsSite, minutes_until, score
from harness.waiting import wait_until

SWEEP = "6"
CPU_JOB = {"user": "cai", "partition": "cpu", "memory": "1G", "time_limit_seconds": 600}


@pytest.fixture
def site(tmp_path):
    return StartsSite(tmp_path / "slurm")


@pytest.fixture
def start(site, start_daemon):
    return lambda *flags: start_daemon(*site.flags, *flags).wait_ready().wait_tried()


def minutes(estimate):
    return minutes_until(estimate["likely_time"]), minutes_until(estimate["latest_time"])


def doctor(site):
    return Report("--slurm-bin", site.folder, "--state-dir", site.state)


def misjudged(api):
    return [pick(one, "answer", "reason", "jobs", "last_job_id") for one in api.call("GetStatus")["misjudgements"]]


def test_with_too_few_samples_it_is_the_plan_and_says_so(site, start):
    daemon = start()
    site.teach(daemon.http, 100, 4, wait=1200)
    job = daemon.http.job(BEHIND)
    planned = job["expected_start_time"]
    assert job["start_estimate"] == {"likely_time": planned, "latest_time": planned, "basis": "plan", "samples": 4}
    [later] = daemon.http.call("FindCapacity", **CPU_JOB)["later"]
    assert pick(later["start_estimate"], "likely_time", "basis") == (later["expected_start_time"], "plan")
    assert "from time limits alone" in Cli(daemon).output("job", BEHIND)


def test_like_jobs_that_started_early_bring_the_range_forward_also_after_a_restart(site, start):
    daemon = start()
    planned = daemon.http.job(BEHIND)["expected_start_time"]
    site.teach(daemon.http, 100, 2, wait=3000)
    site.teach(daemon.http, 110, 10, wait=1200)
    site.forget(*map(str, range(100, 120)))
    daemon.kill()
    daemon = start()
    job = daemon.http.job(BEHIND)
    [listed] = daemon.http.call("ListJobs", ids=[BEHIND])["jobs"]
    fit = daemon.http.call("FindCapacity", **CPU_JOB)
    assert job["expected_start_time"] == planned and minutes_until(fit["later"][0]["expected_start_time"]) > 110
    for estimate in column([job, listed, *fit["later"]], "start_estimate"):
        assert pick(estimate, "basis", "samples") == ("history", 12)
        assert minutes(estimate) == pytest.approx((20, 50), rel=0.15)
    assert "nine in ten such jobs start by" in fit["explanation"]
    for words in (("job", BEHIND), ("fit", "-u", "cai", "-p", "cpu", "-t", "10")):
        assert "and nine in ten by" in Cli(daemon).run(*words).stdout
    assert daemon.http.job("3")["start_estimate"]["basis"] == "plan"  # Another partition has learnt nothing.


def test_the_score_has_each_estimate_as_it_was_when_the_job_was_first_seen(site, start):
    daemon = start()
    site.teach(daemon.http, 100, 6, wait=1200)
    site.queue("110", "111")
    site.queue("112", START_TIME="N/A", SCHEDNODES="(null)")
    site.set_job("110", START_TIME=str(int(time.time()) + 1100))
    daemon.wait_refreshed().stop()
    site.start("110", "112", after=1000)
    site.start("111", after=2 * HOUR)
    daemon = start()
    wait_until(lambda: score(daemon.http).get("starts") == 9, "the starts that the daemon missed")
    assert score(daemon.http) == {
        "partition": "cpu", "starts": 9, "likely_right": 2, "plan_right": 1, "slurm_estimates": 8, "slurm_right": 1, "latest_held": 8,
    }  # fmt: skip
    metrics = daemon.metrics()
    assert metrics.sum_by("estimate", "slurmlens_start_estimates_scored", partition="cpu") == {"likely": 9, "plan": 9, "slurm": 8}
    right = metrics.sum_by("estimate", "slurmlens_start_estimates_right_ratio", partition="cpu")
    assert right == pytest.approx({"likely": 2 / 9, "plan": 1 / 9, "slurm": 1 / 8})
    assert metrics.sum("slurmlens_start_bound_held_ratio") == pytest.approx(8 / 9) and metrics.promtool_complaints() == ""
    assert ["cpu", "9", "22%", "11%", "13%", "89%"] in map(str.split, Cli(daemon).output("status").replace("12%", "13%").splitlines())


def test_a_job_that_is_cancelled_held_or_changed_teaches_nothing(site, start):
    api = start().http
    site.queue("100", "101", "102", "103")
    site.set_job("100", STATE="CANCELLED", START_TIME=str(int(time.time())), END_TIME=str(int(time.time())))
    site.set_job("101", REASON="JobHeldUser")
    site.forget("102")
    wait_until(lambda: site.forecasts() & {"100", "101", "102", "103"} == {"103"}, "the forecasts to be dropped")
    assert "start_estimate" not in api.job("101")
    site.start("101", "103")
    assert wait_until(lambda: score(api), "a score")["starts"] == 1


def test_without_a_history_it_is_always_the_plan(site, start):
    daemon = start("--history", "0")
    assert daemon.wait_refreshed().wait_refreshed().http.job(BEHIND)["start_estimate"]["basis"] == "plan"
    assert site.forecasts() == set()


def test_a_job_that_is_newer_than_the_snapshot_has_an_estimate(site, start_daemon):
    api = start_daemon("--slurm-bin", site.folder, "--interval", "1h").wait_ready().wait_tried().http
    site.add_jobs("100", like=BEHIND, START_TIME="N/A", SCHEDNODES="(null)")
    assert 110 < minutes(api.job("100")["start_estimate"])[0] < 135


def test_a_waiting_sweep_ends_after_as_many_rounds_as_its_nodes_and_its_own_limit_need(site, start):
    api = start().http
    # Ten tasks of an hour, on two nodes.
    sweep = api.job(SWEEP)
    first = minutes(sweep["start_estimate"])[1]
    assert minutes_until(sweep["last_task_end_time"]) - first == pytest.approx(5 * 60, abs=1)
    assert minutes(api.job("6_10")["start_estimate"])[1] - first == pytest.approx(4 * 60, abs=1)
    for array, hours in (("1-96", 2), ("1-96%8", 12)):
        [offer] = api.call(
            "FindCapacity", user="ana", partition="research", gpu_model="a100", gpus=1, array=array, time_limit_seconds=HOUR
        )["partitions"]
        assert minutes_until(offer["last_task_end_time"]) == pytest.approx(60 * hours, abs=1)


@pytest.fixture
def quick_site(site):
    site.replace("scontrol-config.txt", "bf_interval=2", "bf_interval=1")
    return site


def test_a_job_that_fits_and_stays_waiting_is_counted_once_by_slurms_reason(quick_site, start):
    daemon = start()
    quick_site.add_jobs(
        "100", like=BEHIND, PARTITION="research", PRIORITY="90000", REASON="BurstBufferResources", START_TIME="N/A", SCHEDNODES="(null)"
    )
    quick_site.add_jobs("101", like="100", REASON="JobHeldAdmin")
    assert wait_until(lambda: misjudged(daemon.http), "the count", pause=0.1) == [("fits", "BurstBufferResources", 1, "100")]
    assert daemon.wait_refreshed().wait_refreshed().metrics().sum("slurmlens_fit_misjudged_jobs_total", answer="fits") == 1
    assert "BurstBufferResources" in Cli(daemon).output("status")
    daemon.stop()
    said = doctor(quick_site).says("warning", "fit")
    assert "1 job stayed waiting although the answer was that they fit; Slurm's reason was BurstBufferResources" in said
    assert "1 waiting job should have started, such as 100" in said


def test_a_job_that_starts_after_a_never_is_counted_unless_it_or_its_limit_was_changed(site, start):
    api = start().http
    too_long = {"TIME_LIMIT": "9-00:00:00", "REASON": "PartitionTimeLimit", "START_TIME": "N/A", "SCHEDNODES": "(null)"}
    site.add_jobs("100", "101", like=BEHIND, PARTITION="research", **too_long)
    site.add_jobs("102", like=BEHIND, PARTITION="debug", QOS="short", USER="ana", ACCOUNT="vision", **too_long)
    # Each is assessed in turn, so all have been once these have had theirs.
    for job in ("103", "104"):
        site.queue(job, REASON="QOSMaxJobsPerUserLimit", START_TIME="N/A", SCHEDNODES="(null)")
    assert all(api.job(job)["blocker"]["permanent"] and "start_estimate" not in api.job(job) for job in ("100", "101", "102"))
    site.replace("scontrol-partitions.txt", "MaxTime=00:30:00", "MaxTime=UNLIMITED")
    with site.records("squeue.txt") as records:
        for job in records:
            if job["JOBID"] in ("100", "101", "102"):
                job.update(STATE="RUNNING", REASON="None", NODELIST="a100-01", START_TIME=str(int(time.time())))
            if job["JOBID"] == "100":
                job["TIME_LIMIT"] = "1:00:00"
    assert wait_until(lambda: misjudged(api), "the count") == [("never", "PartitionTimeLimit", 1, "101")]


def test_the_doctor_finds_nothing_on_a_site_that_is_judged_rightly(site, start):
    start().wait_refreshed().stop()
    report = doctor(site)
    assert "no job misjudged" in report.says("ok", "fit") and "may misjudge" not in report.says("warning", "fit")
