"""A job on the page: its runs, use and tasks, and how it is followed."""

import dataclasses
import time

from harness.browser import behind_prefix
from harness.http_client import HttpClient
from harness.limits_site import LimitsSite
from harness.long_array import lengthen
from harness.long_history import account_for_many
from harness.usage_site import GREEDY, SLOW, SWEEP
from harness.waiting import wait_until


def test_a_job_shows_what_it_used_and_what_to_ask_for(browser, measured):
    page = browser.view(measured, f"jobs/{GREEDY}")
    assert page.facts("#usage") == {"CPU": "<1% of 32 CPUs", "Memory": "<1% of 240 GiB: 201 MiB at its peak", "Time": "<1% of 1 d"}
    assert page.texts("#findings li") == [finding["message"] for finding in measured.http.job(GREEDY)["findings"]]
    assert page.texts("#findings code") == ["--cpus-per-task=2", "--mem=1G", "--time=0:15:00"]
    assert ["Peak memory", "21 MiB", "81 MiB", "161 MiB", "8"] in browser.view(measured, f"jobs/{SWEEP}").rows("#usage")


def test_a_job_shows_its_runs(browser, measured):
    page = browser.view(measured, "jobs/13")
    assert page.column("#runs", "State") == ["NODE_FAIL requeuedIts node a100-05 failed."] and page.column("#runs", "Nodes") == ["a100-05"]


def test_a_waiting_job_shows_its_priority(browser, start_daemon, tmp_path):
    daemon = start_daemon("--replay", LimitsSite(tmp_path / "site", "priorities").folder).wait_ready().wait_tried()
    page, factors = browser.view(daemon, "jobs/7"), daemon.http.job("7", detail=True)["priority_factors"]
    assert page.facts("#priority")["Nice"] == "-900" and page.texts("#priority p") == [factors["message"]]


def test_an_array_links_each_failed_task_and_pages_through_all(browser, slurm, monitor):
    lengthen(slurm)
    page = browser.view(monitor().wait_ready(), "jobs/14")
    wait_until(lambda: page.texts("#failed-tasks a") == ["14_0", "14_50", "14_1200"], "also the task that only accounting knows")
    page.follow("#members", "Last").wait_text("#members .pager", "1,201–1,204 of 1,204 jobs")
    page.follow("#members", "3 failed").wait_column("#members", "State", [f"FAILEDexit code {code}" for code in (3, 4, 3)])
    assert page.value("phase") == "failed" and page.texts("#members code") == ["--array=0,50,1200"]
    page.follow("#failed-tasks", "14_0").wait_text("#title", "Job 14_0 sweep FAILED")


def test_a_partly_started_array_says_why_the_rest_waits(browser, replay, full_site):
    assert "the array's own limit allows: 2" in browser.view(replay, "jobs/14").texts("#why-rest .verdict")[0]
    assert "between now and" in browser.view(full_site, "jobs/15").facts("#why-rest")["The next should start"]


def test_a_job_is_followed_through_a_failure_and_a_requeue(browser, slurm, monitor):
    slurm.move_to_present()
    page = browser.view(monitor().wait_ready(), "jobs/5")
    slurm.end_job("5", "FAILED", "3:0")
    page.wait_text("#title", "FAILED")
    slurm.set_job("5", EXIT_CODE="0:0")
    slurm.requeue("5", "FAILED")
    page.wait_text("#title", "PENDING")
    assert page.facts("#job")["Restarts"] == "1" and "Outcome" not in page.facts("#job")


def test_ask_slurm_again_does_not_wait_for_a_snapshot(browser, slurm, start_daemon):
    slurm.end_job("5", "FAILED", "3:0")
    page = browser.view(start_daemon("--slurm-bin", slurm.folder, "--interval", "1h").wait_ready().wait_tried(), "jobs/5")
    page.wait_text("#title", "FAILED")
    slurm.requeue("5", "FAILED")
    page.follow("#places", "Ask Slurm again").wait_text("#title", "PENDING")


class FailingClient(HttpClient):
    """While `fails`, it answers for a job as the daemon does when a lookup has failed."""

    fails = True

    def request(self, target, *more):
        reply = super().request(target.replace("/v1/jobs/2", "/v1/jobs/x") if self.fails else target, *more)
        return dataclasses.replace(reply, status=503) if reply.status == 400 else reply


def test_a_job_recovers_from_a_503(browser, replay):
    client = FailingClient(replay.http.address)
    with behind_prefix("/x", client) as address:
        page = browser.open(address, "/x/#/jobs/2")
        page.wait_text("#job .error", "No answer")
        client.fails = False
        page.wait_text("#title", "Job 2 done-failed FAILED")
        assert page.settle().texts("p.error") == []
        page.driver.get("about:blank")


def test_a_cancelled_job_says_who_cancelled_it(browser, slurm, monitor):
    slurm.end_job("5", "CANCELLED", "0:15")
    slurm.set_accounted("5", State="CANCELLED by 0", End=str(int(time.time())))
    page = browser.view(monitor().wait_ready(), "jobs/5")
    wait_until(lambda: page.facts("#job")["Outcome"] == "cancelled by root", "who cancelled it")
    assert "signal" not in page.texts("#job")[0]


def test_a_long_history_shows_before_all_of_it_is_counted(browser, slurm, start_daemon):
    slurm.move_to_present()
    account_for_many(slurm, 30_000)
    daemon = start_daemon("--replay", slurm.folder, "--interval", "100ms").wait_ready().wait_history()
    page = browser.view(daemon, "history?partition=research")
    assert "1–50 of at least 2" in page.wait_text("#history .pager", "jobs") and "Last" not in page.texts("#history .pager a")
    assert "1–50 of 30,000 jobs" in browser.view(daemon, "history?user=eve").wait_text("#history .pager", "Last")


def test_the_failed_history_gives_each_cause_and_log(browser, measured):
    page = browser.view(measured, "history?phase=failed&user=ben")
    rows = dict(
        zip(page.column("#history", "Job"), zip(page.column("#history", "State"), page.column("#history", "Log"), strict=True), strict=True)
    )
    assert rows[SLOW] == ("TIMEOUTtime limit of 1m", measured.http.job(SLOW)["stderr_path"])
    assert {state for state, _ in rows.values()} == {"TIMEOUTtime limit of 1m", "FAILEDexit code 1"}
