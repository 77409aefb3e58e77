"""What a daemon's own schedule of refreshes costs."""

import time
from collections.abc import Callable
from datetime import datetime

from bench.load import cpu_seconds
from harness.daemon import Daemon


def await_refresh(daemon: Daemon) -> None:
    """Asks seldom, so that asking adds little to what is measured."""
    # Under load, the period of the longest queue stretches to minutes.
    runs, deadline = daemon.source("jobs")["runs"], time.monotonic() + 600
    while (source := daemon.source("jobs"))["runs"] == runs:
        if time.monotonic() > deadline:
            raise TimeoutError("no refresh came")
        time.sleep(0.25)
    if not source["up"] or source["skipped_records"]:
        raise RuntimeError(f"the refresh failed: {source}")


def refresh_window(daemon: Daemon) -> tuple[float, float] | None:
    """From when the last refresh began to read nodes until it had read jobs. None half-way."""
    sources = {source["name"]: source for source in daemon.http.call("GetStatus")["sources"]}
    nodes, jobs = (datetime.fromisoformat(sources[name]["last_attempt_time"]).timestamp() for name in ("nodes", "jobs"))
    return (nodes, jobs + sources["jobs"]["duration_seconds"]) if nodes <= jobs else None


def refresh_cpu(daemon: Daemon, count: int, change: Callable[[], object] = lambda: None) -> tuple[float, float]:
    """CPU seconds for one refresh of nodes and jobs and one scrape: the daemon's, and its commands'.

    The daemon's interval must be ten times what `squeue` takes, or nodes are read more often than jobs.
    """

    def refresh() -> None:
        change()
        await_refresh(daemon)
        if daemon.http.request("/metrics", {"Accept-Encoding": "gzip"}).status != 200:
            raise RuntimeError("the scrape failed")

    refresh()
    before, runs = cpu_seconds(daemon), daemon.source("jobs")["runs"]
    for _ in range(count):
        refresh()
    after, done = cpu_seconds(daemon), daemon.source("jobs")["runs"] - runs
    return (after[0] - before[0]) / done, (after[1] - before[1]) / done
