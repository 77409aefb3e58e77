"""The rows for FindCapacity on the large cluster."""

import statistics
from collections.abc import Iterator
from pathlib import Path

from bench.generator import Cluster
from bench.load import Row, peak_megabytes, wrk
from harness.daemon import Daemon

# Some fit, some fit later, and some never. Each is asked for no user and for two users.
REQUESTS = [
    "gpus=1",
    "gpus=4&cpus=16&memory=100G&time_limit_seconds=3600",
    "gpus=8&gpu_model=h100&nodes=4",
    "gpus=8&gpu_model=a100&nodes=60&time_limit_seconds=86400",
    "gpus=8&nodes=64&exclusive=true",
    "gpus=16",
    "total_gpus=64&constraint=ib%26nvlink",
    "cpus=128&memory=900G",
]
USERS = ["", "&user=user0099", "&user=user1500"]
CLUSTERS = [("large", {}, 5), ("large with 1,000 reservations", {"reservations": 1000}, 20),
            ("large with 300 more partitions", {"partitions": 300}, 20), ("large in blocks of 16", {"blocks": True}, 20)]  # fmt: skip


def seconds_by_path(daemon: Daemon) -> dict[str, float]:
    paths = [f"/v1/fit?{request}{user}" for request in REQUESTS for user in USERS]
    daemon.http.request(paths[-1])  # A snapshot's first.
    return {path: wrk(daemon.http.address, path, connections=1, seconds=1).median_seconds for path in paths}


def rows(folder: Path) -> Iterator[Row]:
    for i, (name, more, target) in enumerate(CLUSTERS):
        Cluster(10_000, 100_000, **more).write(folder / f"fit{i}")
        with Daemon("--replay", folder / f"fit{i}", "--interval", "1h", "--layout-interval", "1h") as daemon:
            times = [seconds * 1e3 for seconds in seconds_by_path(daemon.wait_ready()).values()]
            peak = peak_megabytes(daemon)
        slowest, usual = max(times), statistics.median(times)
        yield Row(f"The slowest of {len(times)} fits, {name}", f"{slowest:.1f} ms, {peak:.0f} MB", f"their median {usual:.1f} ms",
                  f"{slowest / usual:.1f}×", f"≤ {target} ms, ≤ 250 MB", slowest <= target and peak <= 250)  # fmt: skip
