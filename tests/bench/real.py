"""The rows that need real Slurm. They run inside a lab cluster that tests/lab/crowd has filled."""

import os
import statistics
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from bench.load import Row, grpc_get_job_rate, uncached_seconds, wrk
from bench.refreshes import refresh_cpu
from harness.daemon import Daemon
from harness.lab import DAEMON_USER, Lab
from harness.paths import BIN_DIR
from harness.waiting import wait_until


def seconds_of(*command: object) -> float:
    start = time.perf_counter()
    subprocess.run(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def get_job(lab: Lab, daemon: Daemon) -> Iterator[Row]:
    job = lab.run("squeue", "--noheader", "--format=%A", "--name=train-6000")
    loops, runs = os.cpu_count() or 1, 300
    loop = f"for i in $(seq {runs}); do squeue -j {job} || exit; done"
    with ThreadPoolExecutor(loops) as pool:
        theirs = loops * runs / max(pool.map(lambda _: seconds_of("sh", "-c", loop), range(loops)))
    for name, ours, target in (("HTTP", wrk(daemon.http.address, f"/v1/jobs/{job}").rate, 100),
                               ("gRPC", grpc_get_job_rate(daemon, job), 50)):  # fmt: skip
        yield Row(f"`GetJob`, {name}, real", f"{ours:,.0f}/s", f"`squeue -j` {theirs:,.0f}/s",
                  f"{ours / theirs:.0f}×", f"≥ {target}×", ours >= target * theirs)  # fmt: skip


def client(daemon: Daemon) -> Iterator[Row]:
    gpus = (BIN_DIR / "slurmlens", "--server", daemon.grpc.address, "gpus", "-v")
    ours, theirs = map(statistics.median, zip(*((seconds_of(*gpus), seconds_of("squeue")) for _ in range(15))))
    yield Row("`slurmlens gpus -v`, whole process, real", f"{ours * 1e3:.0f} ms", f"`squeue` {theirs * 1e3:.0f} ms",
              f"{ours / theirs:.2f}×", "≤ 0.1×", ours <= 0.1 * theirs)  # fmt: skip


def job_lists(daemon: Daemon) -> Iterator[Row]:
    for words in ([], ["-o", "%.18i %.9P %.20j %.8u %.8T %.10M %.6D %R"]):
        # Each run asks for another list of states, so that none is answered from the daemon's cache.
        runs = ([*words, "-t", "PD,R,S,CG,CF" + ",R" * run] for run in range(15))
        times = ((seconds_of(BIN_DIR / "slurmlens", "--server", daemon.grpc.address, "jobs", *run), seconds_of("squeue", *words)) for run in runs)
        ours, theirs = map(statistics.median, zip(*times))
        yield Row(f"`slurmlens jobs{' -o' if words else ''}`, whole process, real", f"{ours * 1e3:.0f} ms", f"`squeue` {theirs * 1e3:.0f} ms",
                  f"{theirs / ours:.1f}×", "≥ 2×", theirs >= 2 * ours)  # fmt: skip


def refresh() -> Iterator[Row]:
    with Daemon("--interval", "10s", "--layout-interval", "1h", user=DAEMON_USER) as daemon:
        ours, theirs = refresh_cpu(daemon.wait_ready(), 3)
    yield Row("CPU for a refresh, real", f"{ours * 1e3:.0f} ms", f"`sinfo` and `squeue` {theirs * 1e3:.0f} ms",
              f"{ours / theirs:.2f}×", "≤ 0.25×", ours <= 0.25 * theirs)  # fmt: skip


def history(lab: Lab) -> Iterator[Row]:
    """Ends ben's 8,000 tasks, which are then his week."""
    with Daemon("--interval", "10s", user=DAEMON_USER) as daemon:
        daemon.wait_ready()
        lab.run("scancel", "--user=ben")
        sacct = ["sacct", "--user=ben", "--starttime=now-7days", "--allocations", "--format=JobID,JobName,State,End,Elapsed,AllocTRES,ExitCode"]
        wait_until(lambda: lab.run(*sacct).count("CANCELLED") == 8000, "accounting to have the ends", timeout=600)
        wait_until(lambda: daemon.http.call("ListFinishedJobs", user="ben", page_size=1)["total_size"] == 8000, "the history", timeout=600)
        ours = [BIN_DIR / "slurmlens", "--server", daemon.grpc.address, "history", "--user=ben", "--since=7d", "--array"]
        theirs, whole = (statistics.median(seconds_of(*command) for _ in range(9)) for command in (sacct, ours))
        for name, took in (("the first 100 by HTTP", uncached_seconds(daemon, "/v1/history?user=ben", page_size=100)),
                           ("all by `slurmlens history`", whole)):  # fmt: skip
            yield Row(f"A user's week of 8,000 jobs, {name}, real", f"{took * 1e3:.1f} ms", f"`sacct` {theirs * 1e3:.0f} ms",
                      f"{theirs / took:.1f}×", "≥ 10×", theirs >= 10 * took)  # fmt: skip


def rows() -> Iterator[Row]:
    lab = Lab()
    with Daemon("--interval", "1h", user=DAEMON_USER) as daemon:
        yield from get_job(lab, daemon.wait_ready())
        yield from client(daemon)
        yield from job_lists(daemon)
    yield from refresh()
    yield from history(lab)
