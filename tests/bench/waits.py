"""The rows about waits and the controller's load, with default settings. tests/bench/on-lab runs them in an idle lab cluster."""

import contextlib
import io
import itertools
import resource
import statistics
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from bench import job_use, launchers, start_times
from bench.load import Row, wrk
from harness.daemon import Daemon
from harness.lab import DAEMON_USER, Lab
from harness.paths import BIN_DIR
from harness.snakemake import run_workflow

STAGE = "sleep 5"
STATUS_BY_SQUEUE = """#!/bin/sh
case $(squeue --noheader --states=all --format=%T --jobs="$1") in
  COMPLETED) echo success ;;
  FAILED) echo failed ;;
  *) echo running ;;
esac
"""


def wait_for(daemon: Daemon, job: str) -> None:
    client = (BIN_DIR / "slurmlens", "--server", daemon.grpc.address)
    subprocess.run([*client, "wait", job], stdout=subprocess.DEVNULL, check=True)


def lateness(lab: Lab, daemon: Daemon) -> Iterator[Row]:
    """From a script's last command to the client's exit, for jobs of 1 to 10 s that overlap."""

    def late(index: int, apart: float) -> float:
        time.sleep(apart * index)
        job = lab.submit("ana", script=f"sleep {1 + index * 7 % 10}; date +%s.%N >ended-$SLURM_JOB_ID")
        wait_for(daemon, job)
        return time.time() - float((lab.folder / "work" / f"ended-{job}").read_text())

    # Each wait begins with a lookup, so in the second round they alone would use up the budget.
    for count, apart in ((6, 4.3), (20, 0.7)):
        with ThreadPoolExecutor(count) as pool:
            seconds = list(pool.map(late, range(count), [apart] * count))
        yield Row(f"How late waits end, {count} short jobs {apart} s apart, Slurm {lab.release()}",
                  f"median {statistics.median(seconds):.1f} s, worst {max(seconds):.1f} s",
                  "", "", "≤ 3 s", max(seconds) <= 3)  # fmt: skip


def stages(lab: Lab, daemon: Daemon) -> Iterator[Row]:
    def three(stage) -> float:
        start = time.perf_counter()
        for _ in range(3):
            stage()
        return time.perf_counter() - start

    runs = (lambda: wait_for(daemon, lab.submit("ana", script=STAGE)), lambda: lab.submit("ben", "--wait", script=STAGE))
    with ThreadPoolExecutor() as pool:
        ours, theirs = pool.map(three, runs)
    yield Row(f"Three stages of 5 s, Slurm {lab.release()}", f"{ours:.0f} s", f"`sbatch --wait` {theirs:.0f} s",
              f"{ours / theirs:.2f}×", "≤ 1×", ours <= theirs)  # fmt: skip


def controller_load(lab: Lab, daemon: Daemon) -> Iterator[Row]:
    """The waits begin with the minute, and their jobs are cancelled all through it."""
    submit = "for i in $(seq 1000); do sbatch --parsable --hold --output=/dev/null --wrap=true; done"
    jobs = lab.run("sh", "-c", submit, user="ana").split()
    apis = [daemon.client("http"), daemon.client("grpc", deadline=120)]
    before, kinds_before, start = lab.rpc_count(DAEMON_USER), lab.rpc_counts(), time.monotonic()
    outcomes = [apis[i % 2].begin("WaitJob", id=job) for i, job in enumerate(jobs)]
    for step in range(50):
        time.sleep(max(0, start + 5 + step - time.monotonic()))
        lab.run("scancel", *jobs[step::50])
    assert all(outcome()["reached"] for outcome in outcomes)
    time.sleep(max(0, start + 60 - time.monotonic()))
    rpcs, seconds = lab.rpc_count(DAEMON_USER) - before, time.monotonic() - start
    kinds = lab.rpc_counts() - kinds_before
    states, whole = kinds["REQUEST_JOB_STATE"], kinds["REQUEST_JOB_INFO"] + kinds["REQUEST_JOB_INFO_SINGLE"]
    # squeue asks for the partitions too, except with --only-job-state.
    ceiling = 16 * seconds / 60 + 2 * (10 + seconds)
    yield Row(f"Controller RPCs in a minute, 1,000 waiters on 1,000 jobs, Slurm {lab.release()}",
              f"{rpcs}, with {whole} `squeue` of two RPCs and {states} of one",
              "", "", f"≤ {ceiling:.0f}", rpcs <= ceiling)  # fmt: skip


def workflow(lab: Lab, daemon: Daemon) -> Iterator[Row]:
    """All RPCs of the workflow's user and of the daemon, but for the 20 submissions."""
    script = lab.folder / "work" / "status-by-squeue"
    script.write_text(STATUS_BY_SQUEUE)
    script.chmod(0o755)

    def rpcs(status_command: str, *users: str) -> int:
        before = sum(map(lab.rpc_count, users))
        result, outputs = run_workflow(lab, status_command, seconds=120, SLURMLENS_SERVER=daemon.grpc.address)
        assert len(outputs) == 19, result.stderr
        return sum(map(lab.rpc_count, users)) - before - 20

    ours, theirs = rpcs("slurmlens job-status", "ana", DAEMON_USER), rpcs(str(script), "ana")
    yield Row(f"Controller RPCs for Snakemake's 20 jobs of 2 minutes, Slurm {lab.release()}", str(ours), f"`squeue -j` {theirs}",
              f"{ours / theirs:.2f}×", "< 1×", ours < theirs)  # fmt: skip


def schedule_load(lab: Lab) -> Iterator[Row]:
    """Three daemons with default settings, each under its own account, through the same five minutes.

    That is a whole number of each period.
    """
    clients = {DAEMON_USER: 0, "dev": 1, "cai": 1000}
    paths = ["/metrics", "/v1/gpus", "/v1/users", "/v1/jobs?user=ana&page_size=10", "/v1/fit?gpus=4"]
    with contextlib.ExitStack() as stack, ThreadPoolExecutor() as pool:
        daemons = {user: stack.enter_context(Daemon(user=user)) for user in clients}
        for daemon in daemons.values():
            daemon.wait_ready()
        time.sleep(10)  # Between refreshes, so that none is counted in part.
        before = {user: lab.rpc_count(user) for user in clients}
        loads = [pool.submit(wrk, daemons[user].http.address, *paths, connections=n, seconds=300) for user, n in clients.items() if n]
        for load in loads:
            load.result()
        rates = [(lab.rpc_count(user) - before[user]) / 5 for user in clients]
    yield Row("Controller RPCs a minute with 0, 1 and 1,000 clients", ", ".join(f"{rate:g}" for rate in rates),
              "", "", "≤ 16", max(rates) <= 16)  # fmt: skip


def rows(lab: Lab) -> Iterator[Row]:
    for measure in (lateness, stages, workflow, controller_load):
        with Daemon(user=DAEMON_USER) as daemon:
            yield from measure(lab, daemon.wait_ready().wait_tried())
    yield from schedule_load(lab)


def main() -> None:
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 8192), most))
    with contextlib.redirect_stderr(io.StringIO()):  # The harness prints each daemon's log as it stops.
        for row in itertools.chain(rows(Lab()), start_times.rows(Lab()), job_use.rows(Lab()), launchers.rows(Lab())):
            print(row.line(), flush=True)


if __name__ == "__main__":
    main()
