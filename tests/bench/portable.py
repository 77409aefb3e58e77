"""The rows that compare the portable build with the native one, on the large cluster."""

import statistics
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from bench.generated import JOBS, Recording, peak_under_load
from bench.load import Row, grpc_get_job_rate, wrk
from bench.refreshes import refresh_cpu
from harness.daemon import Daemon
from harness.packages.portable import unpack
from harness.paths import BIN_DIR

TURNS = 3
FIT = "/v1/fit?gpus=4&cpus=16&memory=100G&time_limit_seconds=3600&user=user1500"


def client_milliseconds(programs: Path, daemon: Daemon) -> float:
    def once() -> float:
        start = time.perf_counter()
        subprocess.run([programs / "slurmlens", "--server", daemon.grpc.address, "gpus"], capture_output=True, check=True)
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(15)) * 1e3


def figures(programs: Path, recording: Recording, folder: Path) -> Iterator[tuple[str, str, float]]:
    """What was measured, its unit, and the figure."""
    flags = "--replay", recording.path, "--layout-interval", "1h"
    program = programs / "slurmlensd"
    with Daemon(*flags, "--interval", "1h", program=program) as daemon:
        http = daemon.wait_ready().http.address
        yield "`/metrics`, gzip", "/s", wrk(http, "/metrics", gzip=True).rate
        yield "`GetJob`, HTTP", "/s", wrk(http, *JOBS).rate
        yield "`GetJob`, gRPC over TCP", "/s", grpc_get_job_rate(daemon, "1000001")
        yield "A fit", " µs", wrk(http, FIT, connections=1).median_seconds * 1e6
        yield "`slurmlens gpus`, whole process", " ms", client_milliseconds(programs, daemon)
    with Daemon(*flags, "--interval", "1h", grpc=f"unix:{folder}/grpc", program=program) as daemon:
        yield "`GetJob`, gRPC on a unix socket", "/s", grpc_get_job_rate(daemon.wait_ready(), "1000001")
    with Daemon(*flags, "--interval", "8s", program=program) as daemon:
        yield "CPU for a refresh", " ms", refresh_cpu(daemon.wait_ready(), 2, recording.change)[0] * 1e3
        yield "Peak memory under load", " MB", peak_under_load(daemon, recording.change)


def rows(folder: Path) -> Iterator[Row]:
    recording = Recording(folder / "large", 10_000, 100_000)
    builds = BIN_DIR, unpack(folder / "portable") / "bin"
    results: dict[tuple[str, str], tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
    for _ in range(TURNS):
        for index, programs in enumerate(builds):
            for what, unit, figure in figures(programs, recording, folder):
                results[what, unit][index].append(figure)
    for (what, unit), turns in results.items():
        native, portable = map(statistics.median, turns)
        ratio, is_rate = portable / native, unit == "/s"
        yield Row(what, f"{portable:,.0f}{unit}", f"native {native:,.0f}{unit}", f"{ratio:.2f}×",
                  "≥ 0.9×" if is_rate else "≤ 1.1×", ratio >= 0.9 if is_rate else ratio <= 1.1)  # fmt: skip
