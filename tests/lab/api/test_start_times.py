"""Estimates, priorities and fair shares against the real scheduler."""

from datetime import datetime

import pytest

from harness.api import pick
from harness.waiting import wait_until

NODE = ("-p", "cpu", "-w", "cpu-001", "--exclusive")


def seconds(timestamp):
    return datetime.fromisoformat(timestamp).timestamp()


def test_after_jobs_that_ended_early_the_estimate_is_far_nearer_than_slurms(lab, monitor):
    daemon = monitor().wait_tried()
    api = daemon.http

    def round_of(count):
        """One holds the node for a moment of its ten minutes, and the others wait for it."""
        holder = lab.start_job("ana", *NODE, "-t", "10")
        daemon.wait_refreshed()  # A job that is looked up is planned against the snapshot.
        jobs = [lab.submit("ben", *NODE[:4], "--mem=1G", "-t", "10", script="true") for _ in range(count)]
        for job in jobs:
            wait_until(lambda job=job: {"expected_start_time", "start_estimate"} <= api.job(job).keys(), "both estimates")
        told = api.job(jobs[0])
        lab.run("scancel", holder)
        lab.wait_state(",".join(jobs), "COMPLETED")
        return told, seconds(api.job(jobs[0], max_age_seconds=0)["start_time"])

    def round_with_history():
        """Only a job that the daemon saw behind the holder had a like plan, so the number of rounds varies."""
        told, started = round_of(3)
        return told["start_estimate"]["basis"] == "history" and (told, started)

    assert round_of(3)[0]["start_estimate"]["basis"] == "plan"
    told, started = wait_until(round_with_history, "an estimate from the history", timeout=120)
    assert sum(score["starts"] for score in api.call("GetStatus")["start_scores"]) >= told["start_estimate"]["samples"] > 3
    assert abs(seconds(told["start_estimate"]["likely_time"]) - started) < abs(seconds(told["expected_start_time"]) - started) / 2
    assert api.call("GetStatus")["misjudgements"] == []


def test_a_job_that_a_setting_holds_back_unseen_is_counted(lab, monitor):
    if lab.release() >= "24.11":
        pytest.skip("an idle controller no longer counts as having one RPC, so this setting holds nothing back")
    lab.configure("SchedulerParameters=bf_interval=1,sched_interval=-1,max_rpc_cnt=1")  # Backfill always gives way to RPCs.
    api = monitor().wait_tried().http
    job = lab.submit("ana", "-p", "cpu", "--mem=1G", "-t", "5")
    [counted] = wait_until(lambda: api.call("GetStatus")["misjudgements"], "the count", pause=0.2)
    assert pick(counted, "answer", "jobs", "last_job_id") == ("fits", 1, job)
    assert lab.run("squeue", "-ho%T %r", "-j", job) == f"PENDING {counted['reason']}"


def test_factors_and_shares_are_those_that_slurm_prints(lab, monitor):
    lab.start_job("ana", *NODE)
    lab.submit("ben", *NODE)
    job = lab.submit("ben", *NODE, "--nice=100")
    api = monitor(interval="1h").wait_tried().http
    factors = wait_until(lambda: api.job(job, detail=True).get("priority_factors"), "the factors")
    printed = lab.run("sprio", "--noheader", "--format=%Y %F %N", "-j", job)
    assert pick(factors, "total", "fairshare", "nice", "separated_by") == (*map(int, printed.split()), "nice")
    shares = api.call("ListFairShares", user="cai")["shares"]
    rows = [line.split("|") for line in lab.run("sshare", "-nP", "-U", "-u", "cai", "-o", "Account,NormShares").splitlines()]
    assert {row["account"]: row["shares_ratio"] for row in shares if "user" in row} == pytest.approx(
        {name.strip(): float(part) for name, part in rows}
    )


def test_under_private_usage_a_user_gets_the_rows_that_sshare_shows_them(lab, monitor, start_daemon):
    lab.configure("PrivateData=usage")
    assert "operator" in monitor("--privacy", "open").wait_tried().http.error("ListFairShares").message
    socket = lab.folder / "work/fairshare.sock"
    start_daemon("--grpc", f"unix:{socket}").wait_ready().wait_tried()
    ours = [
        line.split()[:2]
        for line in lab.ask_as("cai", socket, "fairshare", "--all").splitlines()
        if " cai " in line or " ben " in line or line.startswith("root")
    ]
    assert ours == [line.strip().split("|") for line in lab.run("sshare", "-nP", "--all", "-o", "Account,User", user="cai").splitlines()]
