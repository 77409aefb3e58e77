"""What jobs used, and the report, beside jobs that burn known amounts and a real `sacct --duplicates`."""

import collections
import os
import re
import shutil
import signal
import time
from datetime import datetime, timezone
from pathlib import Path

import pytest

from harness.api import column, pick
from harness.events import wait_for
from harness.servers.fake_prometheus import FakePrometheus
from harness.waiting import wait_until

SETTINGS = (Path(__file__).parents[1] / "usage.conf").read_text().split()
MIB = 1 << 20


@pytest.fixture
def burn(lab):
    """The nodes gather use, and the jobs' folder has ./burn."""
    shutil.copy(Path(__file__).parents[1] / "burn", lab.folder / "work")
    with lab.restarted_nodes(*SETTINGS):
        yield


def test_cpu_and_memory_are_within_two_points_of_the_truth(lab, burn, monitor):
    api = monitor().http
    # Each with its flags, its script, its CPU seconds and its peak in MiB. Each `srun` itself adds about 10 MiB.
    kinds = [
        (["-c2", "--mem=1G"], "./burn 400 3 12", 3, 400),
        (["-N2", "-n4", "--mem=512M"], "srun ./burn 100 1 12", 4, 400),
        (["-n2", "--mem=1G"], "srun ./burn 150 0.5 8; srun -n1 ./burn 200 1 6", 2, 300),
        (["-n2", "--mem=2G"], "for size in 200 500; do srun -n1 --exact --mem=800M ./burn $size 3 36 & done; wait", 6, 700),
    ]
    jobs = [lab.submit("ana", "-p", "cpu", *flags, script=script) for flags, script, *_ in kinds]

    def measured():
        found = {job["id"]: job for job in api.call("ListFinishedJobs", ids=jobs)["jobs"] if "cpu_ratio" in job.get("usage", {})}
        return len(found) == len(jobs) and found

    found = wait_until(measured, "the jobs' use", timeout=120)
    for job, (_, script, cpu_seconds, mebibytes) in zip(map(found.get, jobs), kinds):
        truth = cpu_seconds / job["cpus"] / job["run_seconds"], mebibytes * MIB / job["memory_bytes"]
        print(script, pick(job["usage"], "cpu_ratio", "memory_ratio"), truth)
        assert pick(job["usage"], "cpu_ratio", "memory_ratio") == pytest.approx(truth, abs=0.02), script
        assert api.job(job["id"])["usage"] == job["usage"]


def rfc3339(seconds):
    return datetime.fromtimestamp(seconds, timezone.utc).strftime("%FT%TZ")


def accounted_hours(lab, jobs):
    """By user and state."""
    command = ["sacct", "-aXnP", "--duplicates", "--format=User,State,ElapsedRaw,AllocTRES", f"--jobs={','.join(jobs)}"]
    hours = collections.Counter()
    for user, state, seconds, tres in (line.split("|") for line in lab.run(*command).splitlines()):
        hours[user, state.split()[0]] += int(seconds) * int((re.findall(r"gres/gpu=(\d+)", tres) or [0])[0]) / 3600
    return hours


def test_the_report_agrees_with_sacct_over_requeues_arrays_suspensions_and_a_restart(lab, monitor, state):
    def let_pass(seconds):
        end = time.time() + seconds
        wait_until(lambda: time.time() > end, "the jobs to run for a while")

    lab.configure(SETTINGS[2], "MinJobAge=2")
    let_pass(1)  # Earlier tests' jobs have ended before the period.
    since = rfc3339(time.time())
    daemon = monitor("--state-dir", state)
    once = '[ "$SLURM_RESTART_COUNT" ] || exec sleep 600; sleep 2'
    requeued = lab.submit("ana", "-w", "a100-01", "--gres=gpu:3", "--requeue", script=once)
    killed = lab.submit("ben", "-w", "a100-[02-03]", "--gres=gpu:8", "--no-requeue")
    suspended = lab.submit("cai", "-w", "h100-01", "--gres=gpu:2", script="sleep 6; sleep 2")
    sweep = lab.submit("cai", "-w", "a100-04", "--gres=gpu:2", "--array=1-12", script="sleep 3; exit $((SLURM_ARRAY_TASK_ID % 2))")
    wait_for(daemon.http, f"job_started {suspended}")
    let_pass(2)
    lab.run("scontrol", "suspend", suspended)
    lab.run("scontrol", "requeue", requeued)
    let_pass(3)
    lab.run("scontrol", "resume", suspended)
    daemon.kill()
    unseen = lab.submit("ben", "-w", "h100-02", "--gres=gpu:4", script="sleep 2")
    lab.run("scontrol", "update", "node=a100-03", "state=down", "reason=no power")
    let_pass(1)
    lab.run("scontrol", "update", "node=a100-03", "state=resume")
    os.kill(lab.pid("slurmd-a100-03"), signal.SIGHUP)
    lab.run("scontrol", "update", f"job={requeued}", "StartTime=now")
    lab.wait_forgotten(unseen)
    api = monitor("--state-dir", state).http
    jobs = [requeued, killed, suspended, sweep, unseen]
    wait_until(lambda: len(api.call("ListFinishedJobs", ids=jobs)["jobs"]) == 16, "all ends", timeout=90)

    def both():
        reply, truth = api.call("GetReport", since=since, group_by="user"), accounted_hours(lab, jobs)
        is_settled = all(state != "RUNNING" for _, state in truth) and reply["total"]["by_outcome"]["unknown"] == 0
        return is_settled and reply["total"]["runs"] == 17 and (reply, truth)

    reply, truth = wait_until(both, "accounting to have all ends")
    outcomes = {"COMPLETED": "succeeded", "FAILED": "failed", "REQUEUED": "cancelled", "NODE_FAIL": "node_failed"}
    ours = {(row["name"], outcome): hours for row in reply["rows"] for outcome, hours in row["by_outcome"].items() if hours}
    assert ours == pytest.approx({(user, outcomes[state]): hours for (user, state), hours in truth.items()}, rel=0.001)
    assert len(ours) == 6 and reply["total"]["jobs"] == 16

    capacity = reply["capacity"]
    seconds = (datetime.fromisoformat(reply["until"]) - datetime.fromisoformat(since)).total_seconds()
    assert capacity["total"] == pytest.approx(api.call("ListGpuModels")["gpus"]["total"] * seconds / 3600)
    assert min(pick(capacity, "allocated", "idle", "unobserved")) > 0
    outages = wait_until(lambda: api.call("GetNode", name="a100-03")["node"]["outages"], "the outage that was not seen")
    assert "no power" in column(outages, "reason")


# Each script's options, the use of its node's GPUs, and what it must get with the flags of its findings.
WASTEFUL = {
    "-w a100-01 --gpus-per-node=4 -c 16 --mem=64G": ([0] * 8, "cpu=2,mem=1G"),
    "-w a100-02 --gres=gpu:a100:8 --cpus-per-gpu=8 --mem-per-cpu=1G": ([0.9] * 2 + [0] * 6, "cpu=4,mem=1G,gres/gpu=2"),
    "-w a100-03 --gpus=8 --ntasks-per-node=2 -c 16 --mem=1G": ([0.9] + [0] * 7, "cpu=2,mem=1G,gres/gpu=1"),
    "-w h100-01 -n 4 --gpus-per-task=1 -c 8 --mem=1G": ([0.9] * 4, "cpu=8,mem=1G,gres/gpu=4"),
}


def test_sbatch_takes_the_advised_flags_over_the_scripts_own(lab, burn, monitor):
    def submit(number, options, *flags):
        script = lab.folder / f"work/wasteful-{number}.sh"
        script.write_text(f"#!/bin/sh\n#SBATCH -t 1-0 -o /dev/null {options}\nexec ./burn 50 0 90\n")
        return lab.run("sbatch", "--parsable", *flags, script, user="ana")

    with FakePrometheus({options.split()[1]: use for options, (use, _) in WASTEFUL.items()}) as prometheus:
        api = monitor("--gpu-usage-url", prometheus.url, "--gpu-usage-window", "6s", interval="500ms").http

        def advice():
            jobs = [submit(*script) for script in enumerate(WASTEFUL)]
            wait_until(lambda: all("cpu_ratio" in api.job(job).get("usage", {}) for job in jobs), "the jobs' use", timeout=180)
            print(*(pick(api.job(job), "usage", "findings") for job in jobs), sep="\n")
            return [{flag for finding in api.job(job)["findings"] for flag in finding["sbatch_flags"]} for job in jobs]

        # If the machine stands still for some seconds, a run lacks 5% of its samples and rightly gets no flag for its GPUs.
        for _ in range(3):
            advised = advice()
            if all(re.search("--gres|--gpus", " ".join(flags)) for flags in advised[:3]):
                break
        for number, ((options, (_, wanted)), flags) in enumerate(zip(WASTEFUL.items(), advised)):
            again = submit(number, options, *flags)
            lab.wait_state(again, "RUNNING")
            got = lab.run("squeue", "--noheader", "--Format=tres-alloc:;,TimeLimit:", f"--jobs={again}")
            assert ",".join(re.findall(r"(?:cpu|mem|gres/gpu)=\w+", got)) == wanted and got.endswith(";15:00"), (options, flags)
