"""The history beside a real `sacct`, on a controller that forgets jobs at once."""

import collections
import os
import signal
from datetime import datetime

from harness.api import pick
from harness.cli import Cli
from harness.waiting import wait_until

FINISHED = "slurmlens_jobs_finished_total"


def seconds(text):
    return str(int(datetime.fromisoformat(text).timestamp()))


def accounted(lab, jobs):
    """State, partition, end and run time by id, of the last run of each."""
    command = ["sacct", "-aXnP", "--format=JobID,State,Partition,End,ElapsedRaw", f"--jobs={','.join(jobs)}"]
    rows = [line.split("|") for line in lab.run("env", "SLURM_TIME_FORMAT=%s", *command).splitlines()]
    return {job: (state.split()[0], partition, end, int(run)) for job, state, partition, end, run in rows}


def remembered(daemon, jobs):
    found = {}
    for job in daemon.http.call("ListFinishedJobs", ids=jobs)["jobs"]:
        name = job["id"] + (f"_[{job['array_task_ids']}]" if "array_task_ids" in job else "")
        assert name not in found
        found[name] = (job["state"], job["partitions"][0], seconds(job["end_time"]), job.get("run_seconds", 0))
    return found


def counted(daemon):
    samples = daemon.metrics().select(FINISHED)
    return {(s.labels["state"].upper(), s.labels["partition"]): s.value for s in samples if s.value}


def test_history_and_counters_agree_with_sacct(lab, monitor):
    lab.configure("MinJobAge=2")
    before = lab.submit("ana", script="exit 137")
    lab.wait_forgotten(before)
    daemon = monitor()

    killed = lab.submit("ben", "--gres=gpu:2", "--output=oom-%j.out", script="echo dying; exit 137")
    sweep = lab.submit("cai", "-p", "cpu", "--array=0-5%3", script="exit $((SLURM_ARRAY_TASK_ID % 3))")
    held = lab.submit("dev", "-p", "cpu", "--hold", "--array=1-4")
    once = '[ "$SLURM_RESTART_COUNT" ] || exec sleep 600'
    requeued = lab.submit("ana", "--requeue", script=once)
    lab.wait_state(requeued, "RUNNING")
    lab.run("scontrol", "requeue", requeued)
    lab.hurry_requeued(requeued)
    lab.run("scancel", held)
    lab.wait_state(killed, "FAILED")
    wait_until(lambda: killed in remembered(daemon, [killed]), "the daemon to see the end")

    # An outage, in which one job ends and another comes and goes.
    interrupted = lab.start_job("ben", "--output=long-%j.out")
    wait_until(lambda: daemon.http.call("ListJobs", user="ben", state=["RUNNING"])["jobs"], "the daemon to see the start")
    os.kill(daemon.process.pid, signal.SIGSTOP)
    try:
        unseen = lab.submit("dev", "-p", "cpu", script="exit 4")
        lab.run("scancel", interrupted, user="ben")
        lab.wait_forgotten(killed, interrupted, unseen)
    finally:
        os.kill(daemon.process.pid, signal.SIGCONT)

    since_start = [killed, sweep, held, requeued, interrupted, unseen]
    jobs = [before, *since_start]
    wait_until(lambda: "Unknown" not in str(accounted(lab, jobs)), "accounting to have every end", timeout=90)
    expected = accounted(lab, jobs)
    assert len(expected) == 12 and expected[requeued][0] == "COMPLETED"
    wait_until(lambda: remembered(daemon, jobs).keys() == expected.keys(), "every job in the history")
    assert remembered(daemon, jobs) == expected
    outcomes = collections.Counter()
    for job, (state, partition, *_) in accounted(lab, since_start).items():
        outcomes[state, partition] += 4 if job == f"{held}_[1-4]" else 1
    assert counted(daemon.wait_refreshed()) == outcomes
    failures = daemon.metrics().sum("slurmlens_node_job_failures_total")
    assert failures == sum(count for (state, _), count in outcomes.items() if state == "FAILED") == 6
    assert daemon.metrics().sum("slurmlens_job_wait_seconds_count") == 10

    by_id = {job["id"]: job for job in daemon.wait_history().grpc.call("ListFinishedJobs", ids=jobs)["jobs"]}
    for job in (by_id[killed], daemon.http.job(killed), daemon.http.job(killed, max_age_seconds=0)):
        assert pick(job, "exit_code", "exit_code_uncertain") == (137, None)
        assert lab.run("cat", job["stdout_path"]) == "dying"
    old_sacct = lab.release() < "25.11"
    assert pick(by_id[before], "exit_code", "exit_code_uncertain") == ((9, True) if old_sacct else (137, None))
    assert pick(by_id[interrupted], "cancelled_by", "stdout_path") == ("ben", f"{lab.folder}/work/long-{interrupted}.out")
    assert "4 of 6 tasks: [1,4] exit code 1; [2,5] exit code 2" in Cli(daemon).output("history", "--since", "1h", "-j", sweep)

    restarted = monitor().wait_history()
    assert remembered(restarted, jobs) == expected and counted(restarted) == {}


def test_a_sweep_and_a_job_that_can_never_start(lab, monitor):
    cli = Cli(monitor())
    script = "echo task $SLURM_ARRAY_TASK_ID; exit $((SLURM_ARRAY_TASK_ID % 3 == 1))"
    sweep = lab.submit("cai", "-p", "cpu", "--array=0-4", "--output=sweep-%A_%a.out", script=script)
    after = lab.submit("cai", "-p", "cpu", f"--dependency=afterok:{sweep}")
    result = cli.run("wait", sweep)
    summary, *logs = [line for line in result.stderr.splitlines() if "warning" not in line]
    assert result.returncode == 1 and summary.endswith(" --array=1,4")
    assert [lab.run("cat", line.rpartition(": ")[2]) for line in logs] == ["task 1", "task 4"]
    assert cli.run("wait", lab.submit("cai", "-p", "cpu", summary.split()[-1], script="true")).returncode == 0
    result = cli.run("wait", "--fail-fast", after)
    assert result.returncode == 1 and f"job {after} will never start (DependencyNeverSatisfied)" in result.stderr
