"""The rows for one careless client on the large cluster: what another client gets meanwhile."""

import contextlib
import multiprocessing
import os
import re
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from bench.careless_slurm import NEW_JOBS, write_slurm
from bench.load import Row, peak_megabytes, wrk
from harness.callers import ORDINARY_UID, as_ordinary_user
from harness.careless import HABITS, Subjects, client_of, daemon_on_both
from harness.grpc_client import SERVICE
from harness.waiting import PATIENCE_SECONDS

FLAGS = ("--interval", "1h", "--layout-interval", "1h")
TRANSPORTS = {"http": "HTTP", "grpc": "gRPC"}
IDLE_SECONDS, BUSY_SECONDS = 1.5, 4
PAUSE_SECONDS = 0.002  # Without it, the quick moments would supply most of the calls.
HANG_UP_SECONDS = 0.5


def misbehave(name: str, transport: str, subjects: Subjects, address: str, ready) -> None:
    """Until its process is ended. A client that reads or hangs up then begins again."""
    habit = HABITS[name]
    calls = habit.calls(transport, subjects)
    os.seteuid(ORDINARY_UID)
    ready.send(True)
    while True:
        with calls.send(address):
            if habit.then == "reads":
                calls.read()
            else:
                time.sleep(HANG_UP_SECONDS if habit.then == "hangs up" else 3600)


@contextlib.contextmanager
def careless_client(*arguments: object) -> Iterator[None]:
    context = multiprocessing.get_context("spawn")  # gRPC's threads do not survive a fork.
    heard, ready = context.Pipe(duplex=False)
    process = context.Process(target=misbehave, args=(*arguments, ready))
    process.start()
    try:
        if not heard.poll(PATIENCE_SECONDS):
            raise RuntimeError("the careless client did not start")
        yield
        if not process.is_alive():
            raise RuntimeError("the careless client failed")
    finally:
        process.kill()
        process.join()


@contextlib.contextmanager
def job_getter(transport: str, address: str) -> Iterator[Callable[[str], None]]:
    """GetJob on one connection. The reply is not parsed, which would take longer than the call."""
    client = client_of(transport, address)
    with contextlib.closing(client if transport == "grpc" else client.connect()) as connection:
        if transport == "grpc":
            rpc = connection.channel.unary_unary(f"/{SERVICE}/GetJob")
            yield lambda job: rpc(b"\x0a" + bytes([len(job)]) + job.encode(), timeout=PATIENCE_SECONDS)
            return

        def get_job(job: str) -> None:
            connection.request("GET", f"/v1/jobs/{job}")
            reply = connection.getresponse()
            if b'"phase"' not in (body := reply.read()):
                raise RuntimeError(f"GetJob failed with {reply.status}: {body}")

        yield get_job


def seconds_of(get_job: Callable[[str], None], job: str) -> float:
    start = time.perf_counter()
    get_job(job)
    return time.perf_counter() - start


def p99_seconds(get_job: Callable[[str], None], job: str, seconds: float) -> float:
    times, end = [], time.monotonic() + seconds
    while time.monotonic() < end or len(times) < 100:
        times.append(seconds_of(get_job, job))
        time.sleep(PAUSE_SECONDS)
    return statistics.quantiles(times, n=100, method="inclusive")[98]


def beside(name: str, transport: str, slurm: Path, subjects: Subjects) -> Row:
    habit = HABITS[name]
    with daemon_on_both("--slurm-bin", slurm, *FLAGS) as daemon:
        own, other = (daemon.tcp, daemon.unix) if habit.over_tcp else (daemon.unix, daemon.tcp)
        with job_getter(transport, other[transport]) as get_job:
            daemon.wait_tried()
            with as_ordinary_user():
                get_job(subjects.job)
            idle, idle_peak = p99_seconds(get_job, subjects.job, IDLE_SECONDS), peak_megabytes(daemon)
            with careless_client(name, transport, subjects, own[transport]):
                busy = p99_seconds(get_job, subjects.job, BUSY_SECONDS)
                lookup = max(seconds_of(get_job, job) for job in NEW_JOBS)
                peak = peak_megabytes(daemon)
    return Row(f"Beside {habit.what.format(habit.count)}, {TRANSPORTS[transport]}",
               f"`GetJob` {busy * 1e6:,.0f} µs, a lookup {lookup:.2f} s, {peak:.0f} MB (+{peak - idle_peak:.0f})",
               f"idle {idle * 1e6:,.0f} µs, {idle_peak:.0f} MB", f"{busy / idle:.1f}×", "≤ 3×, ≤ 1.5 s, ≤ 250 MB",
               busy <= 3 * idle and lookup <= 1.5 and peak <= 250)  # fmt: skip


def nodes_seconds(slurm: Path, is_private: bool) -> float:
    with daemon_on_both("--slurm-bin", slurm, *FLAGS) as daemon:
        if ("jobs" in daemon.wait_tried().http.call("GetStatus")["private_data"]) != is_private:
            raise RuntimeError("PrivateData is not as it was set")
        return wrk(daemon.http.address, "/v1/nodes", connections=1, seconds=2).median_seconds


def private_nodes(slurm: Path) -> Row:
    """Leaves the cluster's jobs private."""
    public, config = nodes_seconds(slurm, is_private=False), slurm / "scontrol-config.txt"
    text = re.sub(r"(?m)^(PrivateData|SlurmUser) .*\n", "", config.read_text())
    config.write_text(f"SlurmUser = slurm({os.geteuid()})\nPrivateData = jobs\n{text}")
    private = nodes_seconds(slurm, is_private=True)
    return Row("`/v1/nodes` where jobs are private, large", f"{private * 1e3:.1f} ms", f"public {public * 1e3:.1f} ms",
               f"{private / public:.1f}×", "≤ 2×", private <= 2 * public)  # fmt: skip


def rows(folder: Path) -> Iterator[Row]:
    plain, array = folder / "careless", folder / "careless-array"
    subjects = {plain: write_slurm(plain, 100_000), array: write_slurm(array, 100, tasks=100_000)}
    for name in HABITS:
        slurm = array if name in ("waits", "batches") else plain
        for transport in TRANSPORTS:
            yield beside(name, transport, slurm, subjects[slurm])
    yield private_nodes(plain)
