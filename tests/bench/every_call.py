"""The rows for each method and each client command, on unusual clusters of both sizes."""

import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from bench.load import Row, served_seconds
from bench.unusual import FLOODER, MEMBER, UnusualCluster
from harness.cli import CLIENT, Cli
from harness.daemon import Daemon

USER, BUSY_USER = f"user{MEMBER:04}", f"user{FLOODER:04}"


def calls(cluster: UnusualCluster) -> list[tuple[str, dict[str, object]]]:
    ended = [str(job.id) for job in cluster.jobs if job.state == "COMPLETED"][:100]
    waiting = [str(job.id) for job in cluster.jobs if job.state == "PENDING" and not job.tasks][:1000]
    return [
        ("ListNodes", {}), ("ListNodes", {"user": USER}), ("ListNodes", {"q": "r1 h100", "order": "idle_gpus"}),
        ("ListNodes", {"partition": "project150", "min_idle_gpus": 1}), ("GetNode", {"name": cluster.nodes[9].name}),
        ("ListPartitions", {}), ("ListPartitions", {"user": USER}), ("ListGpuModels", {}), ("ListUsers", {}), ("ListAccounts", {}),
        ("ListJobs", {}), ("ListJobs", {"user": BUSY_USER}), ("ListJobs", {"q": "TRAIN seed10", "order": "name"}),
        ("ListFinishedJobs", {}), ("GetJob", {"id": str(cluster.waiting.id)}), ("BatchGetJobs", {"ids": waiting}),
        ("WaitJob", {"id": ended[0]}), ("FindCapacity", {"user": USER, "gpus": 8, "nodes": 40}),
        ("ListLimits", {}), ("ListLimits", {"user": USER}), ("ListReservations", {"user": USER}), ("GetStatus", {}),
        ("ListNodeReasons", {}), ("GetFreedGpus", {}), ("ListEvents", {"newest_first": True}),
    ]  # fmt: skip


def commands(cluster: UnusualCluster) -> list[tuple[str, ...]]:
    ended = [str(job.id) for job in cluster.jobs if job.state == "COMPLETED"][:100]
    return [
        ("nodes", "-u", USER), ("gpus",), ("gpus", "-v"), ("gpus", "-r"), ("partitions",), ("fit", "-u", USER, "--gres=gpu:8", "-N40"),
        ("limits", "-u", USER), ("reservations", "-u", USER), ("status",), ("jobs",), ("jobs", "-u", BUSY_USER), ("history",),
        ("wait", *ended), ("job", str(cluster.waiting.id)), ("job-status", ended[0]), ("nodes", "--reasons"), ("gpus", "--freed"),
    ]  # fmt: skip


def seconds_of(step: Callable[[], object]) -> float:
    start = time.perf_counter()
    step()
    return time.perf_counter() - start


def measure(folder: Path, nodes: int) -> dict[str, dict[str, float]]:
    """By kind and by call, the seconds that each takes the first time."""
    cluster = UnusualCluster(nodes, 9 * nodes, flood=nodes)
    cluster.write(folder)
    times: dict[str, dict[str, float]] = {"HTTP": {}, "gRPC": {}, "client": {}}
    with Daemon("--replay", folder, "--interval", "1h", "--layout-interval", "1h") as daemon:
        daemon.wait_ready().http.call("FindCapacity", gpus=8, nodes=60, user="user0099")  # A snapshot's first.
        served = {"FindCapacity": served_seconds(daemon, "FindCapacity")}
        for kind, client in (("HTTP", daemon.http), ("gRPC", daemon.grpc)):
            for method, fields in calls(cluster):
                client.call(method, **fields)
                before, served[method] = served.get(method, 0), served_seconds(daemon, method)
                times[kind][f"`{method}`" + "".join(f" with `{key}`" for key in list(fields)[:1])] = served[method] - before
    # The calls above have spent some of the budget for lookups, for which `wait` would then wait.
    with Daemon("--replay", folder, "--interval", "1h", "--layout-interval", "1h") as daemon:
        daemon.wait_ready().http.call("FindCapacity", gpus=8, nodes=60, user="user0099")
        for words in commands(cluster):

            def run(words: tuple[str, ...] = words) -> None:
                done = subprocess.run([CLIENT, *words], env=Cli(daemon).env, capture_output=True, check=False)
                if done.returncode > 1:
                    raise RuntimeError(f"{words[0]}: {done.stderr!r}")

            times["client"][f"`{' '.join(word for word in words if word == words[0] or word in ('-u', '-v', '-r', '--reasons', '--freed'))}`"] = seconds_of(run)
    return times


def rows(folder: Path) -> Iterator[Row]:
    small, large = (measure(folder / str(nodes), nodes) for nodes in (1000, 10_000))
    for kind, times in large.items():
        name = max(times, key=times.__getitem__)
        ours, less = times[name], small[kind][name]
        yield Row(f"The slowest of {len(times)} by {kind}, {name}", f"{ours * 1e3:.0f} ms, their median {statistics.median(times.values()) * 1e3:.0f} ms",
                  f"1,000 nodes {less * 1e3:.0f} ms", f"{ours / less:.1f}×", "≤ 12×", ours <= 12 * less)  # fmt: skip
