"""The rows about the Python package, with default settings. tests/bench/on-lab runs them in an idle lab cluster."""

import json
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from bench.load import Row
from harness.lab import DAEMON_USER, Lab
from harness.launchers import USER, RestartedDaemon, launch
from harness.python_package import clean_python
from harness.waiting import wait_until

JOBS = 200
READ_STATES = """
import json, statistics, subprocess, sys, time
import slurmlens

client, ids = slurmlens.Client(sys.argv[1]), sys.argv[2:]

def ours():
    return {result.id: result.job.state for result in client.batch_get_jobs(ids, fields="state").results}

def sacct(*groups):
    command = ["sacct", "--allocations", "--noheader", "--parsable2", "--format=JobID,State", "--jobs"]
    lines = [line for group in groups for line in subprocess.check_output([*command, group], text=True).splitlines()]
    return {job: state.split()[0] for job, state in (line.split("|") for line in lines)}

def seconds(read, times):
    taken = []
    for _ in range(times):
        start = time.perf_counter()
        states = read()
        taken.append(time.perf_counter() - start)
        assert states == dict.fromkeys(ids, "PENDING")
    return statistics.median(taken)

print(json.dumps([seconds(ours, 1), seconds(ours, 21), seconds(lambda: sacct(",".join(ids)), 21), seconds(lambda: sacct(*ids), 1)]))
"""


def plan(tool: str) -> list[tuple[str, int]]:
    """Jobs of 45 to 104 s, so that none ends while submitit, at five a second, still submits. Its array is the second half."""
    kinds = {3: "fail", 7: "crash", 11: "roles" if tool == "torchx" else "succeed"}
    jobs = [(kinds.get(i % 20, "succeed"), 45 + i * 7 % 60) for i in range(JOBS)]
    jobs[0], jobs[1], jobs[-1] = ("timeout", 0), ("requeue", 45), ("requeue", 45)
    return jobs


def accounting_rpcs(lab: Lab, user: str) -> int:
    found = re.search(rf"^\s*{user}\s+\(\s*\d+\) count:(\d+)", lab.run("sacctmgr", "show", "stats"), re.MULTILINE)
    return int(found[1]) if found else 0


def ends(lab: Lab, ids: list[str]) -> dict[str, float]:
    """Slurm cuts them to whole seconds, so lateness is overstated by up to one."""

    def read() -> dict[str, float] | None:
        text = lab.run("sacct", "--allocations", "--noheader", "--parsable2", "--format=JobID,End", f"--jobs={','.join(ids)}")
        found = sorted((end, job) for job, end in re.findall(r"^([\d_]+)(?:\+\d+)?\|(.*)", text, re.MULTILINE))
        return None if "Unknown" in text else {job: datetime.fromisoformat(end).timestamp() for end, job in found}

    return wait_until(read, "accounting", pause=1)


def compare(lab: Lab, python: str, daemon: RestartedDaemon, tool: str) -> Iterator[Row]:
    def measure(name, server, meanwhile=lambda: None):
        def rpcs():
            return [sum(map(count, (USER, DAEMON_USER))) for count in (lab.rpc_count, lambda user: accounting_rpcs(lab, user))]

        before = rpcs()
        result = launch(lab, python, tool, name, plan(tool), server, meanwhile, timeout=900)
        counts = [after - earlier for after, earlier in zip(rpcs(), before, strict=True)]
        ended = ends(lab, [job["id"] for job in result.jobs])
        lab.reset()
        return result, [job["seen"] - ended[job["id"]] for job in result.jobs], counts

    def restart():
        time.sleep(50)  # Jobs are ending by then.
        daemon.restart()

    with daemon:
        daemon.wait_history()
        ours, our_lateness, our_rpcs = measure("slurmlens", daemon.address, restart)
    theirs, their_lateness, their_rpcs = measure("slurm", "")

    what = f"{tool}, {JOBS} jobs, Slurm {lab.release()}"
    differing = [(one, other) for one, other in zip(ours.jobs, theirs.jobs, strict=True) if one["outcome"] != other["outcome"]]
    print(*differing, sep="\n", file=sys.stderr)
    kinds = ", ".join(f"{[o[0] for o in ours.outcomes].count(state)} {state}" for state in sorted({o[0] for o in ours.outcomes}))
    yield Row(f"Outcomes: {what}", kinds, "stock", f"{len(differing)} differ", "0", not differing)
    late = [f"median {statistics.median(seconds):.1f} s, worst {max(seconds):.1f} s" for seconds in (our_lateness, their_lateness)]
    yield Row(f"How late ends are seen: {what}", late[0], f"stock {late[1]}", "", "≤ 5 s", max(our_lateness) <= 5)
    runs = [
        f"{len(result.commands)} runs, {controller} and {accounting} RPCs, {result.seconds:.0f} s"
        for result, (controller, accounting) in ((ours, our_rpcs), (theirs, their_rpcs))
    ]
    yield Row(f"`sacct` and `squeue`, RPCs to the controller and slurmdbd, time: {what}", runs[0], f"stock {runs[1]}", "", "0 runs",
              not ours.commands)  # fmt: skip


def read_states(lab: Lab, python: str, daemon: RestartedDaemon) -> Iterator[Row]:
    submit = "for i in $(seq 1000); do sbatch --parsable --begin=now+1day --output=/dev/null --wrap=true; done"
    ids = lab.run("sh", "-c", submit, user=USER).split()
    accounted = ["sacct", "--allocations", "--noheader", f"--jobs={','.join(ids)}"]
    wait_until(lambda: len(lab.run(*accounted).splitlines()) == len(ids), "accounting", timeout=120, pause=1)
    with daemon:
        daemon.wait_history()
        first, ours, together, each = json.loads(lab.run(python, "-c", READ_STATES, daemon.address, *ids, user=USER))
    lab.reset()
    for how, theirs in (("one `sacct` for each", each), ("one `sacct` for all", together)):
        yield Row(f"Python reads 1,000 jobs' states, Slurm {lab.release()}", f"{ours * 1e3:.1f} ms; the first call {first * 1e3:.0f} ms",
                  f"{how} {theirs * 1e3:,.0f} ms", f"{theirs / ours:,.1f}×", "≥ 10×", theirs >= 10 * ours)  # fmt: skip


def rows(lab: Lab, parts: tuple[str, ...] = ()) -> Iterator[Row]:
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        Path(folder).chmod(0o755)
        python, daemon = clean_python(folder), RestartedDaemon(lab)
        for part in parts or ("submitit", "torchx", "states"):
            yield from read_states(lab, python, daemon) if part == "states" else compare(lab, python, daemon, part)


if __name__ == "__main__":
    for row in rows(Lab(), tuple(sys.argv[1:])):
        print(row.line(), flush=True)
