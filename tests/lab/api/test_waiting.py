"""Waits on a real cluster."""

import time

from harness.api import pick
from harness.lab import DAEMON_USER
from harness.waiting import wait_until


def test_a_thousand_waiters_are_released_within_the_budget(lab, monitor):
    job = lab.submit("ana", script="until [ -e release-waiters ]; do sleep 0.1; done; exit 3")
    lab.wait_state(job, "RUNNING")
    began = time.monotonic()
    daemon = monitor(interval="2s")
    before, runs = lab.rpc_count(DAEMON_USER), daemon.source("jobs")["runs"]
    daemon.wait_refreshed()
    per_refresh = (lab.rpc_count(DAEMON_USER) - before) / (daemon.source("jobs")["runs"] - runs)

    before, runs = lab.rpc_count(DAEMON_USER), daemon.source("jobs")["runs"]
    outcomes = [api.begin("WaitJob", id=job) for api in [daemon.http, daemon.grpc] * 500]
    daemon.wait_refreshed()
    lab.run("touch", "release-waiters")
    replies = [outcome() for outcome in outcomes]
    assert [(r["reached"], r["job"]["exit_code"]) for r in replies] == [(True, 3)] * 1000

    rpcs = lab.rpc_count(DAEMON_USER) - before
    refreshes = daemon.source("jobs")["runs"] - runs + 1
    lookups = 10 + (time.monotonic() - began)
    assert 0 < rpcs <= refreshes * per_refresh + 2 * lookups  # squeue may make two RPCs.


def test_a_job_that_starts_and_ends_between_two_snapshots(lab, monitor):
    job = lab.submit("ben", "--hold", script="exit 4")
    daemon = monitor("--no-wait-polling", "--history", "0", interval="10s")  # A poll might see it run.
    with daemon.grpc.watch(ids=[job]) as stream:
        assert next(stream)["job"]["phase"] == "PENDING"
        before = lab.rpc_count(DAEMON_USER)
        started = daemon.http.begin("WaitJob", id=job, until="started")
        wait_until(lambda: lab.rpc_count(DAEMON_USER) > before, "the wait's own observation")
        lab.run("scontrol", "release", job)
        lab.wait_state(job, "FAILED")
        assert daemon.source("jobs")["runs"] == 1
        assert pick(started()["job"], "state", "exit_code") == ("FAILED", 4)
        assert next(stream)["job"]["state"] == "FAILED"


def test_a_requeue_ends_no_wait(lab, monitor):
    job = lab.start_job("cai")
    daemon = monitor()
    outcomes = [api.begin("WaitJob", id=job) for api in (daemon.http, daemon.grpc)]
    daemon.wait_refreshed()
    lab.run("scontrol", "requeue", job)
    lab.wait_state(job, "PENDING")
    daemon.wait_refreshed()
    lab.run("scancel", job)  # Slurm would not start it again for two minutes.
    for outcome in outcomes:
        assert pick(outcome()["job"], "state", "restart_count") == ("CANCELLED", 1)
