"""What the fields of a long list cost the daemon and the client."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator

from bench.load import Row, run_seconds
from harness.daemon import Daemon
from harness.paths import BIN_DIR


def cost(daemon: Daemon, words: list[str], variant: int) -> tuple[float, float, float]:
    """The CPU seconds of daemon and client together, the seconds that it took, and the client's peak megabytes."""
    # The daemon would answer the same request from its cache. These filters pass every job.
    states = ["-t", ",".join(["PD", "R", "S", "CG", "CF"] + ["R"] * variant)]
    with tempfile.NamedTemporaryFile("r") as peak:
        before, start = run_seconds(daemon), time.perf_counter()
        client = subprocess.Popen(
            ["/usr/bin/time", "-f", "%M", "-o", peak.name, BIN_DIR / "slurmlens", "--server", daemon.grpc.address, "jobs", *words, *states],
            stdout=subprocess.DEVNULL,
        )
        _, status, used = os.wait4(client.pid, 0)
        assert status == 0
        return run_seconds(daemon) - before + used.ru_utime + used.ru_stime, time.perf_counter() - start, int(peak.read()) * 1024 / 1e6


def rows(daemon: Daemon) -> Iterator[Row]:
    """Of a daemon with 100,000 jobs."""
    whole, ids, table = (
        [statistics.median(figures) for figures in zip(*(cost(daemon, words, variant) for variant in range(5)), strict=True)]
        for words in (["--json"], ["-ho", "%i"], [])
    )
    yield Row("CPU of daemon and client for the ids of 100,000 jobs", f"{ids[0] * 1e3:.0f} ms", f"all fields {whole[0] * 1e3:.0f} ms",
              f"{ids[0] / whole[0]:.2f}×", "≤ 0.1×", ids[0] <= 0.1 * whole[0])  # fmt: skip
    for name, (_, took, peak) in (("jobs -ho %i", ids), ("jobs", table), ("jobs --json", whole)):
        yield Row(f"`slurmlens {name}` into a pipe, large", f"{took:.2f} s, {peak:.0f} MB", "", "", "≤ 80 MB", peak <= 80)
