"""The rows for estimates of starts, against `squeue --start`. They run inside an idle lab cluster, for a quarter of an hour."""

import dataclasses
import random
import statistics
import time
from collections.abc import Iterator
from datetime import datetime

from bench.load import Row
from harness.daemon import Daemon
from harness.lab import DAEMON_USER, Lab
from harness.waiting import wait_until

WARM_UP, MEASURED = 80, 160
USERS = ("ana", "ben", "cai")
# Slurm has an estimate only after a backfill pass, which comes every two seconds here.
SECONDS_TO_ASK = 4


@dataclasses.dataclass
class Job:
    id: str
    submitted: float
    later: float | None  # The fit's likely time, just before the submission.
    asked: float | None = None
    ours: dict[str, str] | None = None
    slurms: float | None = None


def moment(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


def submit(lab: Lab, daemon: Daemon, draw: random.Random) -> Job:
    """It uses 4 to 27% of its time limit, as the median job does on three real clusters."""
    user, gpus, minutes = draw.choice(USERS), draw.choice((1, 2, 4, 8, 8)), draw.choice((1, 2, 2, 4, 6))
    fit = daemon.http.call("FindCapacity", user=user, partition="research", gpu_model="a100", gpus=gpus, time_limit_seconds=60 * minutes)
    later = moment(fit["later"][0]["start_estimate"]["likely_time"]) if fit["later"] else None
    script = f"exec sleep {60 * minutes * draw.uniform(0.04, 0.27):.0f}"
    return Job(lab.submit(user, f"--gres=gpu:a100:{gpus}", f"--time={minutes}", script=script), time.time(), later)


def ask(lab: Lab, daemon: Daemon, job: Job) -> None:
    job.asked = time.time()
    job.ours = daemon.http.job(job.id).get("start_estimate")
    theirs = lab.run("squeue", "--start", "--noheader", "--format=%S", f"--jobs={job.id}")
    job.slurms = moment(theirs) if theirs[:1].isdigit() else None


def run_jobs(lab: Lab, daemon: Daemon, seed: int) -> list[Job]:
    """The queue is kept at a length that changes every 20 jobs."""
    draw = random.Random(seed)
    lengths = [draw.randint(6, 30) for _ in range(0, WARM_UP + MEASURED, 20)]
    jobs: list[Job] = []
    while len(jobs) < WARM_UP + MEASURED or not jobs[-1].asked:
        waiting = len(lab.run("squeue", "--noheader", "--states=PENDING", "--format=%i").split())
        if len(jobs) < WARM_UP + MEASURED and waiting < lengths[len(jobs) // 20]:
            jobs.append(submit(lab, daemon, draw))
        for job in jobs:
            if not job.asked and time.time() > job.submitted + SECONDS_TO_ASK:
                ask(lab, daemon, job)
        time.sleep(0.5)
    wait_until(lambda: not lab.run("squeue", "--noheader"), "the jobs to end", timeout=900, pause=1)
    return jobs[WARM_UP:]


def rows(lab: Lab, seed: int = 1) -> Iterator[Row]:
    with Daemon("--interval", "2s", user=DAEMON_USER) as daemon:
        jobs = run_jobs(lab, daemon.wait_ready().wait_tried(), seed)
        misjudged = sum(one["jobs"] for one in daemon.http.call("GetStatus")["misjudgements"])
    lines = lab.run("squeue", "--noheader", "--states=all", "--format=%i %S").splitlines()
    starts = {job: moment(start) for job, start in map(str.split, lines)}
    both = [(starts[job.id], job.ours, job.slurms) for job in jobs if job.ours and job.slurms]
    for name, middle in (("median", statistics.median), ("mean", statistics.mean)):
        ours = middle(abs(moment(estimate["likely_time"]) - start) for start, estimate, _ in both)
        slurms = middle(abs(theirs - start) for start, _, theirs in both)
        yield Row(f"The {name} error of `likely_time`, {len(both)} jobs that end early, real", f"{ours:.0f} s",
                  f"`squeue --start` {slurms:.0f} s", f"{ours / slurms:.2f}×", "≤ 0.5×", ours <= slurms / 2)  # fmt: skip
    held = statistics.mean(start <= moment(estimate["latest_time"]) for start, estimate, _ in both)
    yield Row("Those that started by their `latest_time`", f"{held:.0%}", "", "", "none", True)
    errors = [abs(job.later - starts[job.id]) for job in jobs if job.later]
    waited = statistics.median(starts[job.id] - job.submitted for job in jobs if job.later)
    yield Row(f"The median error of a fit's `likely_time`, {len(errors)} jobs", f"{statistics.median(errors):.0f} s",
              f"their median wait {waited:.0f} s", "", "none", True)  # fmt: skip
    yield Row(f"Jobs of those {WARM_UP + MEASURED} that the fit found it had misjudged", str(misjudged), "", "", "0", misjudged == 0)
