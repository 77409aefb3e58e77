"""Runs and events beside a real `sacct --duplicates`."""

import collections
import os
import signal
from datetime import datetime

from harness.api import column, pick
from harness.events import brief, read_all, wait_for
from harness.waiting import wait_until

# LAB_JOBS=1000 is the full size.
JOBS = int(os.environ.get("LAB_JOBS", "90"))
QUICK = "SchedulerParameters=sched_interval=1,batch_sched_delay=0,sched_min_interval=0"


def accounted_runs(lab, job):
    command = ["sacct", "-aXnP", "--duplicates", "--format=State,Start,End,NodeList", f"--jobs={job}"]
    rows = [line.split("|") for line in lab.run("env", "SLURM_TIME_FORMAT=%s", *command).splitlines()]
    return [(state.split()[0], start, end, lab.run("scontrol", "show", "hostnames", nodes).split()) for state, start, end, nodes in rows]


def as_accounted(runs):
    seconds = lambda text: str(int(datetime.fromisoformat(text).timestamp()))  # noqa: E731
    return [(run["state"], seconds(run["start_time"]), seconds(run["end_time"]), run["nodes"]) for run in runs]


def test_preemption_node_failure_and_requeue_agree_with_sacct(lab, monitor, state):
    lab.configure(QUICK, "PreemptType=preempt/partition_prio", "PreemptMode=REQUEUE", "PartitionName=low Nodes=a100-01 PriorityTier=0")
    daemon = monitor("--state-dir", state)
    api = daemon.http
    once = '[ "$SLURM_RESTART_COUNT" ] || exec sleep 600'
    preempted = lab.submit("ana", "-p", "low", "--gres=gpu:8", "--requeue", script=once)
    failed = lab.submit("ben", "-p", "cpu", "--nodes=2", "--exclude=cpu-001", "--requeue", script=once)
    requeued = lab.submit("cai", "-p", "cpu", "--nodelist=cpu-001", "--requeue", "--array=4", script=once) + "_4"
    jobs = {preempted: "PREEMPTED", failed: "NODE_FAIL", requeued: "REQUEUED"}
    for job in jobs:
        wait_for(api, f"job_started {job}")
    submitted = {job: api.job(job)["submit_time"] for job in jobs}

    lab.submit("ana", "-p", "research", "--nodelist=a100-01", "--gres=gpu:8", script="true")
    lab.run("scontrol", "requeue", requeued)
    lab.run("scontrol", "update", "node=cpu-003", "state=down", "reason=no power")
    try:
        for job in jobs:
            wait_for(api, f"job_requeued {job}")
        assert api.job(preempted)["explanation"].startswith("It was preempted and requeued.")
        assert api.job(failed)["explanation"].startswith("It was requeued when its node cpu-003 failed.")
    finally:
        lab.run("scontrol", "update", "node=cpu-003", "state=resume")
        os.kill(lab.pid("slurmd-cpu-003"), signal.SIGHUP)
    for job in jobs:
        lab.hurry_requeued(job)

    for job, cause in jobs.items():
        events = wait_for(api, f"job_ended {job}", ids=[job], timeout=90)
        assert column(events, "kind") == ["job_submitted", "job_started", "job_requeued", "job_started", "job_ended"]
        assert events[2]["run"]["state"] == cause
        wait_until(lambda: accounted_runs(lab, job)[-1][0] == "COMPLETED", "accounting to have the end")
        described = api.job(job)
        assert as_accounted(described["runs"]) == accounted_runs(lab, job) and described["submit_time"] == submitted[job]
    assert brief(read_all(api, nodes="cpu-003", kinds=["node_down", "node_resumed"])[0]) == ["node_down cpu-003", "node_resumed cpu-003"]
    metrics = daemon.wait_refreshed().metrics()
    assert metrics.sum_by("node", "slurmlens_node_job_failures_total", state="node_fail") == {"cpu-003": 1}
    assert metrics.sum("slurmlens_preemptions_total") == 1 and metrics.sum("slurmlens_jobs_finished_total", state="completed") == 4

    # A daemon that saw none of it has the same runs from accounting.
    lab.configure("MinJobAge=2")
    lab.wait_forgotten(*jobs)
    later = monitor().wait_history().http
    for job in jobs:
        runs = later.call("ListRuns", ids=[job])["runs"][::-1]
        assert as_accounted(runs) == accounted_runs(lab, job) and column(runs, "number") == [0, 1]
        assert column(later.job(job)["runs"], "state") == column(runs, "state")


def test_each_end_comes_once_although_the_daemon_is_killed(lab, monitor, state):
    lab.configure(QUICK, "MinJobAge=2")
    flags = ("--state-dir", state)
    daemon, cursor, served, jobs = monitor(*flags), "", [], []
    killed = lab.submit("ben", "--output=oom-%j.out", script="exit 137")
    wait_for(daemon.http, f"job_ended {killed}")
    for kill in range(3):
        count = (JOBS + kill) // 3
        sweep = lab.submit("cai", "-p", "cpu", "--mem=10M", f"--array=1-{count // 2}", script="exit $((SLURM_ARRAY_TASK_ID % 2))")
        batch = [lab.submit("ana", "-p", "cpu", "--mem=10M", script="true") for _ in range(count - count // 2)]
        batch += [f"{sweep}_{task}" for task in range(1, count // 2 + 1)]
        jobs += batch
        events, cursor = read_all(daemon.http, cursor)
        served += events
        daemon.kill()
        if kill == 1:  # So these ends are left to accounting.
            lab.wait_forgotten(*batch)
        daemon = monitor(*flags)

    def has_all_ends():
        nonlocal cursor
        events, cursor = read_all(daemon.http, cursor)
        served.extend(events)
        return {f"job_ended {job}" for job in jobs} <= set(brief(served))

    wait_until(has_all_ends, "every end", timeout=90 + JOBS // 4)
    daemon.wait_refreshed()
    has_all_ends()
    told = collections.Counter(brief(served))
    assert len(jobs) == JOBS and set(told.values()) == {1} and "gap" not in column(served, "kind")
    assert {one for one in told if one.startswith("job_started")} == {f"job_started {job}" for job in (killed, *jobs)}
    assert pick(daemon.http.job(killed), "exit_code", "stdout_path") == (137, f"{lab.folder}/work/oom-{killed}.out")
