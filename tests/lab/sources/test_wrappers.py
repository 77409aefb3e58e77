"""Slurm's real commands behind scripts."""

import shutil

import pytest

from harness.api import pick, warnings
from harness.fake_slurm import COMMANDS
from harness.lab import DAEMON_USER

BANNER = "Welcome to Ubuntu 20.04.6 LTS\\n| Docs | Support |\\n * Run seff JOBID after a job\\n"


@pytest.fixture
def wrap(lab):
    """Returns a folder of scripts, in which REAL is the real command."""
    folder = lab.folder / "wrappers"
    folder.mkdir()

    def write(script):
        for command in COMMANDS:
            (folder / command).write_text(f"#!/bin/sh\n{script}\n".replace("REAL", shutil.which(command)))
            (folder / command).chmod(0o755)
        return folder

    yield write
    shutil.rmtree(folder)


def test_lines_around_the_output_do_no_harm(lab, monitor, wrap):
    lines = f"printf '{BANNER}'; printf '{BANNER}' >&2"
    # The script's exit code is not the command's.
    folder = wrap(f'{lines}; REAL "$@"; {lines}')
    finished = lab.submit("ana", "--job-name=two\nlines", script="exit 3")
    lab.wait_state(finished, "FAILED")
    running = lab.start_job("ana", "--gres=gpu:2")
    plain = monitor()
    daemon = monitor("--slurm-bin", folder, "--sources", "scheduler,fairshare,licenses").wait_tried()
    status = daemon.http.call("GetStatus")
    assert {pick(one, "up", "skipped_records") for one in status["sources"]} == {(True, 0)}
    assert status["slurm_version"].startswith(lab.release())
    for method, fields in (("ListGpuModels", {}), ("ListPartitions", {"user": "ben"})):
        reply = daemon.http.call(method, **fields)
        assert warnings(reply) == []
        assert reply | {"snapshot": None} == plain.http.call(method, **fields) | {"snapshot": None}
    for job in (finished, running):
        assert warnings(daemon.http.call("GetJob", id=job, detail=True)) == []
    assert daemon.http.error("GetJob", id="999999").status == "NOT_FOUND"


def test_a_wrapper_that_drops_the_environment_is_named_with_the_cure(lab, start_daemon, wrap):
    folder = wrap(f'exec env -i SLURM_CONF={lab.folder}/slurm.conf REAL "$@"')
    daemon = start_daemon("--slurm-bin", folder, user=DAEMON_USER).wait_tried()
    message = daemon.http.error("ListJobs").message
    assert "wrapper must pass on" in message and "SQUEUE_FORMAT2" in message
    assert daemon.http.call("ListGpuModels")["gpus"]["total"] > 0
