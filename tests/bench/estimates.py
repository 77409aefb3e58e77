"""The rows for what estimates of starts cost: in a call, and in a refresh."""

import contextlib
import random
import sqlite3
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from bench.generator import KINDS, Cluster
from bench.load import Row, run_seconds
from harness.daemon import Daemon

PARTITIONS = [model or "cpu" for model, _, _ in KINDS] + ["scavenge"] + [f"lab{i}" for i in range(7)]


def fill_starts(path: Path) -> None:
    """Gives each partition as many starts as it keeps, with plans of up to a month."""
    draw, now = random.Random(1), int(time.time())
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        database.execute("DELETE FROM starts")
        for job, partition in enumerate(PARTITIONS * 2000):
            planned = int(60 * 43_200 ** draw.random())
            waited = int(planned * draw.random())
            values = (job, partition, draw.choice((1, 2, 4, 8)), planned, planned // 2, planned, now - waited, now)
            database.execute("INSERT INTO starts VALUES (?1, 0, ?2, 0, 0, ?3, 4, 86400, ?7, ?4, ?5, ?6, 100, 1, -1, ?8)", values)


def of_calls(daemon: Daemon, bare: Daemon) -> Iterator[Row]:
    """`daemon` has such starts, and `bare` has none. No cache can answer."""
    jobs = daemon.http.call("ListJobs", state=["PENDING"], order="-priority", page_size=1000)["jobs"]
    estimated = [job["id"] for job in jobs if job.get("start_estimate", {}).get("basis") == "history"][:100]
    fits = [f"/v1/fit?gpus=8&nodes=400&gpu_model=a100&time_limit_seconds={3600 + 60 * i}" for i in range(100)]
    for name, paths in (("A waiting job with its estimate", [f"/v1/jobs/{job}" for job in estimated]), ("A fit with `later`", fits)):
        times: dict[Daemon, list[float]] = {daemon: [], bare: []}
        for path in paths:
            for one in times:
                start = time.perf_counter()
                body = one.http.request(path).body
                times[one].append(time.perf_counter() - start)
                if (b'"basis":"history"' if one is daemon else b'"basis":"plan"') not in body:
                    raise RuntimeError(f"{path} has no such estimate: {body[:2000]!r}")
        ours, without = map(statistics.median, times.values())
        yield Row(
            name,
            f"{ours * 1e3:.2f} ms",
            f"`--history 0` {without * 1e3:.2f} ms",
            f"{ours / without:.2f}×",
            "≤ 1 ms more",
            ours - without <= 0.001,
        )


def of_refresh(folder: Path, name: str, nodes: int, seconds: int) -> Row:
    """Against the same queue with every waiting job held, so that none is watched. Both run side by side."""
    cluster = Cluster(nodes, 10 * nodes)
    cluster.write(folder / "waiting")
    for job in cluster.jobs:
        job.reason = "JobHeldUser"
    cluster.write(folder / "held")
    interval = f"{seconds}s"
    with (
        Daemon("--replay", folder / "waiting", "--interval", interval) as daemon,
        Daemon("--replay", folder / "held", "--interval", interval) as held,
    ):

        def used_after(refreshes: int) -> list[tuple[float, int]]:
            time.sleep(refreshes * seconds)  # Asking either daemon would add to its cost.
            return [(run_seconds(one), one.source("jobs")["runs"]) for one in (daemon, held)]

        daemon.wait_ready()
        held.wait_ready()
        cpu, without = (
            (after[0] - before[0]) / (after[1] - before[1]) for before, after in zip(used_after(3), used_after(40), strict=True)
        )
    return Row(f"CPU for a refresh whose waiting jobs are watched, {name}", f"{cpu * 1e3:.0f} ms", f"all held {without * 1e3:.0f} ms",
               f"{cpu / without:.2f}×", "≤ 1.1×", cpu <= 1.1 * without)  # fmt: skip


def of_refreshes(folder: Path) -> Iterator[Row]:
    yield of_refresh(folder / "small", "small", 1000, 1)
    yield of_refresh(folder / "large", "large", 10_000, 4)
