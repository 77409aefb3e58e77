"""Submits jobs to the lab's cluster and watches what Slurm does with them."""

import operator
import re
import subprocess
import time
from dataclasses import dataclass

from harness.lab import Lab
from harness.waiting import wait_until

HAS_NODES = ("RUNNING", "CONFIGURING", "SUSPENDED")
SLEEP = "exec sleep 36000\n"


@dataclass
class Record:
    state: str
    reason: str
    start: int | None
    nodes: str


class Slurm:
    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        # One runs and one waits for ever, so that there are backfill passes to count.
        self.pacers = [self.submit("root", ["--partition=pacer", "--exclusive", "--time=900"])[0] for _ in range(2)]

    def submit(self, user: str, flags: list[str], script: str = "#!/bin/sh\n") -> tuple[str | None, str]:
        """The job's id, or None and why sbatch refused it."""
        done = subprocess.run(["sbatch", "--parsable", "--output=/dev/null", *flags], cwd=self.lab.folder / "work",
                              input=script + SLEEP, capture_output=True, text=True, **self.lab.account(user))  # fmt: skip
        return (done.stdout.strip().partition(";")[0] if done.returncode == 0 else None), done.stderr.strip()

    def queue(self) -> dict[str, Record]:
        """The jobs that have not finished. An array has one entry, which is of a task that has started if there is one."""
        text = self.lab.run("env", "SLURM_TIME_FORMAT=%s", "squeue", "--all", "--noheader", "--format=%F|%T|%r|%S|%N")
        rows = sorted((line.split("|") for line in text.splitlines()), key=lambda row: row[1] in HAS_NODES)
        return {job: Record(state, reason, int(start) if start.isdigit() else None, nodes) for job, state, reason, start, nodes in rows}

    def describe(self) -> str:
        """The queue and the reservations, for one who looks into a fault."""
        columns = "JobID:8,UserName:5,Partition:14,QOS:10,StateCompact:3,PriorityLong:7,Reason:24,StartTime:20,TimeLimit:11,NodeList:14,SchedNodes:14,tres-alloc:90"
        return self.lab.run("squeue", "--all", f"--Format={columns}") + self.lab.run("scontrol", "--oneliner", "show", "reservations")

    def passes(self) -> list[int]:
        """Of the main scheduler and of backfill."""
        return [int(count) for count in re.findall(r"Total cycles: *(\d+)", self.lab.run("sdiag"))]

    def await_pass(self, *jobs: str) -> dict[str, Record]:
        """Waits until one of `jobs` has its nodes, or a pass of each scheduler has begun and ended.

        Preempted jobs take a moment to leave, and the pass that counts is the one after that.
        """

        def has_started(queue: dict[str, Record]) -> bool:
            return any(job in queue and queue[job].state in HAS_NODES for job in jobs)

        def is_completing(queue: dict[str, Record]) -> bool:
            return any(record.state == "COMPLETING" for record in queue.values())

        def have_left(before: dict[str, Record], after: dict[str, Record]) -> bool:
            return any(record.state in HAS_NODES and (job not in after or after[job].state not in HAS_NODES)
                       for job, record in before.items())  # fmt: skip

        while True:
            before, first = self.queue(), self.passes()
            # There is no pass unless something has changed.
            self.lab.run("scontrol", "update", f"job={self.pacers[1]}", f"comment={sum(first)}")
            wait_until(lambda: (jobs and has_started(self.queue())) or all(map(operator.gt, self.passes(), first)), "a pass", pause=0.3)
            after = self.queue()
            if has_started(after) or not (is_completing(before) or is_completing(after) or have_left(before, after)):
                return after

    def cancel(self, *jobs: str) -> None:
        if jobs:
            self.lab.run("scancel", "--quiet", *jobs)
            wait_until(lambda: not set(jobs) & self.queue().keys(), "cancelled jobs to leave", pause=0.1)

    def settle(self) -> float:
        """Waits for a backfill pass that starts no job. Returns the time."""
        while True:
            before = {job: record.state for job, record in self.queue().items()}
            if {job: record.state for job, record in self.await_pass().items()} == before:
                return time.time()
