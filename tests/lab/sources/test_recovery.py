"""Data is fresh again within four intervals of Slurm answering."""

import time
from datetime import datetime, timezone

from harness.lab import DAEMON_USER
from harness.process import Process
from harness.waiting import wait_until

INTERVAL_SECONDS = 2


def intervals_until_fresh(daemon, answering_since):
    """By the daemon's own account of when it read the nodes and jobs that it serves."""

    def read_after():
        replies = [daemon.http.attempt(method) for method in ("ListNodes", "ListJobs")]
        if not all(replies):
            return None
        times = [datetime.fromisoformat(reply["snapshot"]["collected_at"]) for reply in replies]
        return min(times) > answering_since and max(times)

    read = wait_until(read_after, "fresh data", timeout=90)
    intervals = (read - answering_since).total_seconds() / INTERVAL_SECONDS
    print(f"fresh after {intervals:.1f} intervals")
    return intervals


def has_run_for(daemon, command, seconds):
    """A condition: one run of that command has lasted so long."""
    first_seen = {}

    def condition():
        running = [pid for pid in Process(daemon.process.pid).children() if Process(pid).name() == command]
        now = time.monotonic()
        return any(now - first_seen.setdefault(pid, now) >= seconds for pid in running)

    return condition


def test_after_one_slow_squeue(lab, monitor):
    daemon = monitor(interval=f"{INTERVAL_SECONDS}s")
    with lab.hung_controller():
        wait_until(has_run_for(daemon, "squeue", 2 * INTERVAL_SECONDS), "a slow squeue")
    assert intervals_until_fresh(daemon, datetime.now(timezone.utc)) <= 4
    assert daemon.source("jobs")["failures"] == 0


def test_after_a_start_during_an_outage(lab, start_daemon):
    flags = ("--interval", f"{INTERVAL_SECONDS}s", "--command-timeout", "3s")
    with lab.hung_controller():
        daemon = start_daemon(*flags, user=DAEMON_USER)
        wait_until(lambda: daemon.source("jobs")["failures"] >= 2, "two failures")
    assert intervals_until_fresh(daemon, datetime.now(timezone.utc)) <= 4


def test_a_start_without_slurmdbd_takes_no_rules_for_granted(lab, monitor):
    job = lab.submit("ana", "--hold")
    lab.stop("slurmdbd")
    daemon = monitor("--command-timeout", "2s")
    assert daemon.http.call("ListNodes")["nodes"]
    assert daemon.http.error("GetJob", id=job).status == "UNAVAILABLE"
    lab.start("slurmdbd")
    wait_until(lambda: daemon.http.attempt("GetJob", id=job), "the queue to be public")
