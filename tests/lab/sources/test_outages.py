"""While Slurm is away: the last good data marked stale, then 503, and never an empty cluster."""

import contextlib
import os
import signal

import pytest

from harness.api import ApiError, column, pick, warning_codes
from harness.lab import DAEMON_USER, Lab
from harness.waiting import is_running, wait_until

IMPATIENT = ("--command-timeout", "2s")
NO_SUCH_JOB = "9999999"


@contextlib.contextmanager
def killed_controller(lab):
    os.kill(lab.pid("slurmctld"), signal.SIGKILL)
    yield
    lab.start("slurmctld")


@contextlib.contextmanager
def stopped_munged(lab):
    munge = lab.folder / "munge"
    pid = int((munge / "pid").read_text())
    os.kill(pid, signal.SIGTERM)
    try:
        wait_until(lambda: not is_running(pid), "munged to stop")
        yield
    finally:
        files = {"socket": "socket", "key-file": "key", "pid-file": "pid", "seed-file": "seed"}
        flags = [f"--{flag}={munge / name}" for flag, name in files.items()]
        lab.run("munged", "--force", f"--log-file={lab.folder}/log/munged.log", *flags)


def states(daemon, job):
    """How nodes and jobs are served on each transport. Whatever is served must be the truth."""
    found = set()
    for api in (daemon.http, daemon.grpc):
        try:
            nodes, jobs = api.call("ListGpuModels"), api.call("ListJobs", phase=["RUNNING"])
        except ApiError as error:
            found.add(error.status)
            continue
        assert (nodes["gpus"]["allocated"], column(jobs["jobs"], "id")) == (2, [job])
        found |= {"stale" if reply["snapshot"]["stale"] else "fresh" for reply in (nodes, jobs)}
    metrics = daemon.metrics()
    assert metrics.sum("slurmlens_gpus", state="allocated") in (2, None)
    assert metrics.sum("slurmlens_user_gpus", state="running") in (2, None)
    return found


def expect(state, daemon, job):
    wait_until(lambda: states(daemon, job) == {state}, f"every reply to be {state}")


@pytest.fixture
def job(lab):
    return lab.start_job("ana", "--gres=gpu:2")


@pytest.fixture
def config(lab):
    """A slow command stretches its period, and a short max-age then skips the stale stage. So it begins long."""
    file = lab.folder / "slurmlensd.toml"
    file.write_text('max-age = "1h"')
    file.chmod(0o644)
    return file


def shorten_max_age(daemon, config):
    config.write_text('max-age = "3s"')
    assert daemon.reload()


@pytest.mark.parametrize("outage", [Lab.hung_controller, killed_controller, stopped_munged])
def test_stale_then_unavailable_then_fresh(lab, job, monitor, config, outage):
    if outage is killed_controller:
        lab.configure()  # A clean stop saves the job, which SIGKILL could otherwise lose.
    daemon = monitor("--config", config, *IMPATIENT)
    expect("fresh", daemon, job)

    with outage(lab):
        expect("stale", daemon, job)
        shorten_max_age(daemon, config)
        wait_until(lambda: daemon.source("jobs")["withdrawn"], "the withdrawal of jobs")
        wait_until(lambda: daemon.source("nodes")["withdrawn"], "the withdrawal of nodes")
        assert states(daemon, job) == {"UNAVAILABLE"}
        assert [daemon.http.request(path).status for path in ("/readyz", "/healthz")] == [503, 200]
        metrics = daemon.metrics()
        assert metrics.sum("slurmlens_gpus") is None
        assert metrics.sum("slurmlens_source_up", source="nodes") == 0

    expect("fresh", daemon, job)
    assert daemon.metrics().sum("slurmlens_gpus", state="allocated") == 2


def test_without_slurmdbd_only_what_it_serves_is_lost(lab, job, monitor, config):
    daemon = monitor("--config", config, *IMPATIENT, "--layout-interval", "200ms")

    def partitions():
        reply = daemon.http.call("ListPartitions", user="dev")
        return column(reply["partitions"], "name"), warning_codes(reply)

    allowed = wait_until(lambda: (now := partitions())[1] == [] and now[0], "what dev may use")
    assert "research" in allowed and "misc" not in allowed

    lab.stop("slurmdbd")
    wait_until(lambda: pick(daemon.source("associations"), "up", "stale") == (False, True), "stale associations", 90)
    assert partitions()[0] == allowed
    shorten_max_age(daemon, config)
    wait_until(lambda: daemon.source("associations")["withdrawn"], "their withdrawal")
    names, warnings = partitions()
    assert set(allowed) <= set(names) and warnings != []
    assert daemon.http.error("GetJob", id=NO_SUCH_JOB).status == "UNAVAILABLE"
    expect("fresh", daemon, job)

    lab.start("slurmdbd")
    wait_until(lambda: not daemon.source("associations")["stale"], "fresh associations")
    # The source's commands come back one by one.
    wait_until(lambda: partitions() == (allowed, []), "what dev may use")
    wait_until(lambda: daemon.http.error("GetJob", id=NO_SUCH_JOB).status == "NOT_FOUND", "sacct")


def test_slurm_may_be_neither_installed_nor_running_at_the_start(lab, job, start_daemon):
    lab.stop("slurmctld")
    commands = lab.folder / "mounted-later"
    flags = ("--interval", "200ms", "--slurm-bin", commands, *IMPATIENT)
    daemon = start_daemon(*flags, user=DAEMON_USER).wait_tried()
    assert str(commands) in daemon.source("nodes")["error"]
    assert states(daemon, job) == {"UNAVAILABLE"}

    commands.symlink_to(os.path.dirname(lab.run("which", "sinfo")))
    wait_until(lambda: str(commands) not in daemon.source("nodes")["error"], "sinfo to run")
    assert states(daemon, job) == {"UNAVAILABLE"}
    assert daemon.metrics().sum("slurmlens_gpus") is None

    lab.start("slurmctld")
    expect("fresh", daemon, job)
