"""Quick waits on a real cluster. Each daemon takes one snapshot, so only a poll can show a change."""

import contextlib
import re
import shutil
import signal
import tempfile
from pathlib import Path

import pytest

from harness.api import pick
from harness.fake_slurm import COMMANDS
from harness.lab import DAEMON_USER
from harness.waiting import wait_until

RECORDER = """#!/bin/sh
case "$*" in *--jobs=*) ;; *) exec {real} "$@" ;; esac
{real} "$@" >{folder}/output.$$
code=$?
cat {folder}/output.$$
echo "$(wc -l <{folder}/output.$$) {command} $*" >>{folder}/runs
exit $code
"""


class Recorded:
    """A daemon's commands for particular jobs."""

    def __init__(self, folder, earlier_jobs):
        self.folder, self._earlier_jobs = folder, earlier_jobs
        (folder / "runs").touch()
        for path in (folder, folder / "runs"):
            shutil.chown(path, DAEMON_USER)
        for command in COMMANDS:
            script = RECORDER.format(real=shutil.which(command), folder=folder, command=command)
            (folder / command).write_text(script)
            (folder / command).chmod(0o755)

    def runs(self):
        """Of each that has ended: how many lines it printed, and its command line."""
        found = re.findall(r"^(\d+) (.*)\n", (self.folder / "runs").read_text(errors="replace"), re.MULTILINE)
        return [(int(lines), command) for lines, command in found if not self._is_for_history(command)]

    def _is_for_history(self, command):
        """The history asks accounting why the jobs of earlier tests ended."""
        ids = re.findall(r"(?<=[=,])\d+", command.partition("--jobs")[2].split()[0])
        return command.startswith("sacct") and set(ids) <= self._earlier_jobs

    def wait_runs(self, count):
        """Waits until so many more have ended."""
        wanted = len(self.runs()) + count
        wait_until(lambda: len(self.runs()) >= wanted, f"{count} more commands")


@pytest.fixture
def recorded(lab, monitor):
    """Starts a daemon, and returns it with its Recorded commands."""
    last = int(lab.submit("ana", "--hold"))
    lab.run("scancel", str(last))
    earlier_jobs = set(map(str, range(last + 1)))

    def start(*flags):
        commands = Recorded(Path(tempfile.mkdtemp(dir=lab.folder)), earlier_jobs)
        return monitor("--slurm-bin", commands.folder, *flags, interval="1h").wait_tried(), commands

    return start


@contextlib.contextmanager
def daemon_stopped(daemon):
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        daemon.process.send_signal(signal.SIGCONT)


def read_until(stream, **phases):
    """Reads a watch until each job that is named as phase=[id, ...] was last told to be so."""
    wanted = {job: phase.upper() for phase, jobs in phases.items() for job in jobs}
    told = {}
    while not wanted.items() <= told.items():
        message = next(stream)
        told[message["id"]] = message["job"]["phase"]


def test_every_kind_of_job_is_followed_from_start_to_end(lab, recorded):
    ends = "until [ -e end-all-kinds ]; do sleep 0.1; done"
    plain = lab.submit("ana", "--hold", script=f"{ends}; exit 3")
    array = lab.submit("ben", "--hold", "--array=0-2", script=f'{ends}; exit "$SLURM_ARRAY_TASK_ID"')
    het = lab.submit("cai", *"--hold -n1 : -n1 -p cpu".split(), script=ends)
    task, component = f"{array}_0", f"{het}+1"
    ids = [plain, array, task, het, component]
    daemon, commands = recorded()
    with contextlib.ExitStack() as stack:
        by_id = stack.enter_context(daemon.grpc.watch(ids=ids))
        by_user = stack.enter_context(daemon.http.watch(user="ana"))
        read_until(by_id, pending=ids)
        read_until(by_user, pending=[plain])
        started = [daemon.http.begin("WaitJob", id=job, until="started") for job in ids]
        finished = stack.enter_context(daemon.grpc.watch("WaitJobs", ids=ids))
        commands.wait_runs(2)

        lab.run("scontrol", "release", f"{plain},{array},{het}")
        assert [outcome()["job"]["phase"] for outcome in started] == ["RUNNING"] * len(ids)
        read_until(by_id, running=ids)
        read_until(by_user, running=[plain])

        lab.run("touch", "end-all-kinds")
        stack.callback(lab.run, "rm", "end-all-kinds")
        outcomes = {message["id"]: message["job"]["phase"] for message in finished}
        assert outcomes == dict(zip(ids, ["FAILED"] * 2 + ["SUCCEEDED"] * 3))
        read_until(by_id, failed=ids[:2], succeeded=ids[2:])
        read_until(by_user, failed=[plain])
    assert daemon.source("jobs")["runs"] == 1


def test_a_watch_by_user_follows_tasks_and_components(lab, recorded):
    array = lab.start_job("dev", "--array=0-1")
    het = lab.start_job("dev", *"-n1 : -n1 -p cpu".split())
    members = [f"{array}_0", f"{array}_1", f"{het}+0", f"{het}+1"]
    daemon, _ = recorded()
    with daemon.grpc.watch(user="dev") as stream:
        read_until(stream, running=members)
        lab.run("scancel", array, het)
        read_until(stream, cancelled=members)
    assert daemon.source("jobs")["runs"] == 1


def test_a_requeue_is_told_and_ends_no_wait(lab, recorded):
    job = lab.start_job("cai")
    daemon, _ = recorded()
    outcome = daemon.http.begin("WaitJob", id=job)
    with daemon.grpc.watch(ids=[job]) as stream:
        read_until(stream, running=[job])
        lab.run("scontrol", "requeue", job)
        read_until(stream, pending=[job])
    lab.run("scancel", job)
    assert pick(outcome()["job"], "state", "restart_count") == ("CANCELLED", 1)


def test_jobs_are_polled_only_while_someone_waits(lab, recorded):
    job = lab.start_job("ana")
    (off, of_off), (idle, of_idle), (left, of_left) = recorded("--no-wait-polling"), recorded(), recorded()
    # This one polls, and so tells when the others would have.
    witness, of_witness = recorded()
    assert idle.http.job(job)["phase"] == "RUNNING"
    assert not left.http.call("WaitJob", id=job, timeout_seconds=0.5)["reached"]
    with off.grpc.watch("WaitJobs", ids=[job]), off.http.watch(user="ana"), witness.grpc.watch(ids=[job]):
        wait_until(of_off.runs, "the lookup with which a wait begins")
        of_witness.wait_runs(3)
        assert [len(one.runs()) for one in (of_off, of_idle, of_left)] == [1, 0, 1]
    cheap = {"--only-job-state" in command for _, command in of_witness.runs()}
    assert cheap == {lab.release() >= "23.11"}


def test_one_task_is_followed_alone_and_beyond_min_job_age(lab, recorded):
    lab.configure("MinJobAge=2")
    array = lab.submit("ben", "--array=0-19", script='[ "$SLURM_ARRAY_TASK_ID" != 7 ] || exec sleep 600')
    plain = lab.start_job("ana")
    lab.wait_state(f"{array}_7", "RUNNING")
    daemon, commands = recorded()
    with daemon.grpc.watch("WaitJobs", ids=[f"{array}_7", plain]) as stream:
        commands.wait_runs(2)
        # So that the controller has forgotten them by the next poll.
        with daemon_stopped(daemon):
            lab.run("scancel", array, plain)
            lab.wait_forgotten(f"{array}_7", plain)
        assert [message["job"]["state"] for message in stream] == ["CANCELLED"] * 2
    assert any(command.startswith("sacct") for _, command in commands.runs())
    # At most a header, and each job with its batch step.
    assert [run for run in commands.runs() if run[0] > 5] == []
    assert daemon.source("jobs")["runs"] == 1


@pytest.mark.parametrize("task", [3, 19])  # The last task has the array's own id.
def test_a_wait_on_one_task_never_prints_its_array(lab, recorded, task):
    array = lab.start_job("ben", "--array=0-19")
    daemon, commands = recorded()
    outcome = daemon.http.begin("WaitJob", id=f"{array}_{task}")
    commands.wait_runs(2)
    lab.run("scancel", f"{array}_{task}")
    assert outcome()["job"]["state"] == "CANCELLED"
    assert [run for run in commands.runs() if run[0] > 2] == []
