"""The rows for requests and inputs whose cost could grow faster than their answers."""

import json
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from bench.load import Row, peak_megabytes, reset_peak, served_seconds
from bench.unusual import FLOODER, MEMBER, NODES_IN_A_RACK, UnusualCluster
from harness.daemon import Daemon
from harness.fake_slurm import FakeSlurm
from harness.servers.fake_prometheus import FakePrometheus, response
from harness.waiting import wait_until

RARELY = ("--interval", "1h", "--layout-interval", "1h")


def requests(cluster: UnusualCluster) -> dict[str, list[str]]:
    """Each has a request that fits and one that does not, where both exist."""
    racks = "|".join(f"r{i}" for i in range(len(cluster.nodes) // NODES_IN_A_RACK))
    sizes = ("gpus=1&nodes=2", "gpus=8&nodes=30&time_limit_seconds=3600")
    excluded = ",".join(node.name for node in cluster.nodes[::5][:2000])
    user = f"user=user{MEMBER:04}"
    return {
        "A fit with `[ib\\|ib\\|…]` of 4,096 bytes": [f"/v1/fit?{size}&constraint={quote('[' + 'ib|' * 1363 + 'ib]')}" for size in sizes],
        "A fit with a choice of every rack": [f"/v1/fit?{size}&constraint={quote(f'[{racks}]')}" for size in sizes],
        "A fit for 40 accounts and 15 QOS": [f"/v1/fit?{size}&{user}" for size in (*sizes, "gpus=8&nodes=200", "cpus=4")],
        "That user's limits": [f"/v1/limits?{user}"],
        "That user's waiting job": [f"/v1/jobs/{cluster.waiting.id}"],
        "A fit that excludes 2,000 nodes": [f"/v1/fit?{size}&exclude={excluded}" for size in sizes],
    }


def first_seconds(daemon: Daemon, path: str) -> float:
    """A long query goes over gRPC, as HTTP limits a request's line."""
    start = time.perf_counter()
    if "exclude=" in path:
        fields = dict(field.split("=") for field in path.split("?")[1].split("&"))
        daemon.grpc.call("FindCapacity", **{key: int(value) if value.isdigit() else value for key, value in fields.items()})
    elif (reply := daemon.http.request(path)).status != 200:
        raise RuntimeError(f"{path[:80]}: {reply.body[:300]!r}")
    return time.perf_counter() - start


def fit_rows(folder: Path) -> Iterator[Row]:
    cluster = UnusualCluster(10_000, 100_000)
    cluster.write(folder)
    for name, paths in requests(cluster).items():
        with Daemon("--replay", folder, *RARELY) as daemon:
            daemon.wait_ready().grpc.call("FindCapacity", gpus=8, nodes=60, user="user0099")  # A snapshot's first.
            before = reset_peak(daemon)
            ours = max(first_seconds(daemon, path) for path in paths)
            more = peak_megabytes(daemon) - before
            plain = first_seconds(daemon, "/v1/fit?gpus=8&nodes=30&time_limit_seconds=3600")
        yield Row(name, f"{ours * 1e3:.0f} ms, +{more:.0f} MB", f"a plain fit {plain * 1e3:.0f} ms", f"{ours / plain:.1f}×",
                  "≤ 50 ms, ≤ +30 MB", ours <= 0.05 and more <= 30)  # fmt: skip


def listing(folder: Path, jobs: int) -> dict[str, tuple[float, float]]:
    """By transport, the seconds that the daemon takes for all pages, and the megabytes that they add."""
    UnusualCluster(10_000, 100_000, flood=jobs).write(folder)
    figures = {}
    for transport in ("HTTP", "gRPC"):
        with Daemon("--replay", folder, *RARELY) as daemon:
            daemon.wait_ready().http.call("ListJobs", phase=["pending"])  # A snapshot's first.
            served, before = served_seconds(daemon, "ListJobs"), reset_peak(daemon)
            pages = daemon.client(transport.lower()).pages("ListJobs", user=f"user{FLOODER:04}", phase=["pending"], page_size=10_000)
            if sum("blocker" in job for page in pages for job in page["jobs"]) < jobs:
                raise RuntimeError("some jobs have no blocker")
            more = peak_megabytes(daemon) - before
            figures[transport] = served_seconds(daemon, "ListJobs") - served, more
    return figures


def list_rows(folder: Path) -> Iterator[Row]:
    quarter, whole = (listing(folder / str(jobs), jobs) for jobs in (25_000, 100_000))
    for transport, (ours, more) in whole.items():
        less = quarter[transport][0]
        yield Row(f"One user's 100,000 jobs that wait for an exceeded limit, {transport}", f"{ours:.2f} s, +{more:.0f} MB", f"25,000 {less:.2f} s",
                  f"{ours / less:.1f}×", "≤ 1.2 s, ≤ +30 MB, about 4×", ours <= 1.2 and more <= 30 and ours <= 5 * less)  # fmt: skip


def prometheus_rows(folder: Path) -> Iterator[Row]:
    slurm, now = FakeSlurm(folder), round(time.time())
    result = [{"metric": {"at": f"h{i}", "gpu": "63"}, "value": [now, "0"]} for i in range(900_000)]
    body = json.dumps({"status": "success", "data": {"resultType": "vector", "result": result}}, separators=(",", ":"))
    with FakePrometheus() as prometheus:
        prometheus.reply = lambda: [response(body.encode())]
        with Daemon("--slurm-bin", slurm.folder, "--gpu-usage-url", prometheus.url, *RARELY) as daemon:
            wait_until(lambda: daemon.source("gpu_usage").get("runs"), "an answer")
            outcome, peak = "taken" if daemon.source("gpu_usage").get("up") else "refused", peak_megabytes(daemon)
    yield Row("An answer of Prometheus with 900,000 hosts", f"{outcome}, {peak:.0f} MB", f"the answer {len(body) / 1e6:.0f} MB",
              f"{peak * 1e6 / len(body):.1f}×", "≤ 250 MB", peak <= 250)  # fmt: skip


def rows(folder: Path) -> Iterator[Row]:
    yield from fit_rows(folder / "fits")
    yield from list_rows(folder / "lists")
    yield from prometheus_rows(folder / "prometheus")
