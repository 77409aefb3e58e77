"""The rows that are measured on generated clusters."""

import contextlib
import itertools
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from bench import careless, costly, every_call, fits, gpu_usage, history, lists, page
from bench.generator import Cluster
from bench.load import Row, meanwhile, nginx, peak_megabytes, uncached_seconds, wrk
from bench.refreshes import await_refresh, refresh_cpu, refresh_window
from harness.daemon import Daemon
from harness.paths import FIXTURES

GZIP = {"Accept-Encoding": "gzip"}
JOBS = [f"/v1/jobs/{1_000_001 + i}" for i in range(1000)]
FILTERED = {
    "One user's 50 jobs": "/v1/jobs?user=user0000",
    "`/v1/users` of a partition": "/v1/users?partition=scavenge",
}


class Recording:
    """A folder for --replay that steps through three states of one cluster."""

    def __init__(self, folder: Path, nodes: int, jobs: int) -> None:
        cluster = Cluster(nodes, jobs)
        states = [folder / str(i) for i in range(3)]
        for state in states:
            cluster.write(state)
            cluster.churn()
        self.path, self._states = folder / "now", itertools.cycle(states)
        self.change()

    def change(self) -> None:
        draft = self.path.with_name("draft")
        draft.symlink_to(next(self._states))
        draft.replace(self.path)

    def daemon(self, interval: str = "1h") -> Daemon:
        return Daemon("--replay", self.path, "--interval", interval, "--layout-interval", "1h")


def against_nginx(daemon: Daemon, size: str) -> Iterator[Row]:
    for path, gzip in itertools.product(("/metrics", "/v1/nodes"), (False, True)):
        body = daemon.http.request(path, GZIP if gzip else {}).body
        with nginx({"file": body}) as address:
            targets = [(daemon.http.address, path), (address, "/file"), (address, "/copy/file")]
            rounds = [[wrk(*target, gzip=gzip, seconds=2).rate for target in targets] for _ in range(3)]
        ours, *ways = map(statistics.median, zip(*rounds))
        theirs = max(ways)
        yield Row(f"`{path}`, {'gzip' if gzip else 'plain'}, {size}, {len(body) / 1e6:.2f} MB", f"{ours:,.0f}/s",
                  f"nginx {theirs:,.0f}/s", f"{ours / theirs:.2f}×", "≥ 0.8×", ours >= 0.8 * theirs)  # fmt: skip


def scaling(small: Daemon, large: Daemon) -> Iterator[Row]:
    """A request may take twice as long as the growth of its reply explains."""
    for name, path in FILTERED.items():
        less, more = (uncached_seconds(daemon, path) for daemon in (small, large))
        growth = len(large.http.request(path).body) / len(small.http.request(path).body)
        yield Row(f"{name}, large", f"{more * 1e3:.2f} ms", f"small {less * 1e3:.2f} ms", f"{more / less:.1f}×",
                  f"as its reply, {growth:.1f}×", more / less <= 2 * growth)  # fmt: skip


def latency_in_refresh(recording: Recording) -> Iterator[Row]:
    """Sorts the calls of one client by whether they began within one of three scheduled refreshes."""
    calls, windows = [], set()
    with recording.daemon("10s") as daemon, contextlib.closing(daemon.wait_ready().http.connect()) as client:
        first = refresh_window(daemon)
        for i, path in enumerate(itertools.cycle(JOBS)):
            start, tick = time.time(), time.perf_counter()
            client.request("GET", path)
            reply = client.getresponse()
            if b'"phase"' not in reply.read():
                raise RuntimeError(f"{path} failed with {reply.status}")
            calls.append((start, time.perf_counter() - tick))
            if i % 1000 == 0 and (window := refresh_window(daemon)) and window != first:
                if window not in windows:
                    recording.change()
                windows.add(window)
                if len(windows) == 3:
                    break
    busy, quiet = (
        statistics.quantiles([took for at, took in calls if any(a <= at <= b for a, b in windows) == inside], n=100)[98]
        for inside in (True, False)
    )
    yield Row("`GetJob`, 99th percentile in a refresh, large", f"{busy * 1e6:.0f} µs",
              f"no refresh {quiet * 1e6:.0f} µs", f"{busy / quiet:.1f}×", "≤ 3×", busy <= 3 * quiet)  # fmt: skip


def peak_under_load(daemon: Daemon, change, user: str = "user1500") -> float:
    paths = ["/metrics", "/v1/nodes", "/v1/users", "/v1/jobs", "/v1/gpus", f"/v1/fit?gpus=4&user={user}", "/v1/jobs?phase=running"]
    with meanwhile(lambda: wrk(daemon.http.address, *paths, seconds=2)), meanwhile(lambda: daemon.grpc.call("ListUsers")):
        for _ in range(3):
            change()
            await_refresh(daemon)
            daemon.http.request("/v1/nodes", GZIP)
    return peak_megabytes(daemon)


def refreshing(small: Recording, large: Recording) -> Iterator[Row]:
    cpu, peak = [], []
    for recording, interval, count in ((small, "2s", 10), (large, "10s", 4)):
        with recording.daemon(interval) as daemon:
            cpu.append(refresh_cpu(daemon.wait_ready(), count, recording.change)[0])
            peak.append(peak_under_load(daemon, recording.change))
    with Daemon("--replay", FIXTURES / "25.11", "--interval", "1s") as daemon:
        tiny = peak_under_load(daemon.wait_ready(), lambda: None, "ana")
    yield Row("CPU for a refresh, large", f"{cpu[1] * 1e3:.0f} ms", f"small {cpu[0] * 1e3:.0f} ms",
              f"{cpu[1] / cpu[0]:.1f}×", "≤ 12×", cpu[1] <= 12 * cpu[0])  # fmt: skip
    yield Row("Peak memory under load, large", f"{peak[1]:.0f} MB", f"small {peak[0]:.0f} MB",
              f"{peak[1] / peak[0]:.1f}×", "≤ 250 MB, ≤ 12×", peak[1] <= min(250, 12 * peak[0]))  # fmt: skip
    yield Row("Peak memory under load, a fixture", f"{tiny:.0f} MB", "", "", "≤ 30 MB", tiny <= 30)


def longest_queue(folder: Path) -> Iterator[Row]:
    recording = Recording(folder, 10_000, 500_000)
    with recording.daemon("10s") as daemon:
        peak = peak_under_load(daemon.wait_ready(), recording.change)
    yield Row("Peak memory under load, 500,000 jobs", f"{peak:.0f} MB", "", "", "≤ 300 MB", peak <= 300)


def rows(folder: Path) -> Iterator[Row]:
    small, large = Recording(folder / "small", 1000, 10_000), Recording(folder / "large", 10_000, 100_000)
    with small.daemon() as lesser, large.daemon() as greater:
        yield from against_nginx(lesser.wait_ready(), "small")
        yield from against_nginx(greater.wait_ready(), "large")
        yield from scaling(lesser, greater)
        yield from lists.rows(greater)
    yield from fits.rows(folder)
    yield from costly.rows(folder / "costly")
    yield from every_call.rows(folder / "every")
    yield from latency_in_refresh(large)
    yield from refreshing(small, large)
    yield from history.rows(folder / "history")
    yield from gpu_usage.rows(folder / "gpus")
    yield from page.rows(folder / "page")
    yield from careless.rows(folder)
    yield from longest_queue(folder / "longest")
