"""The state folder on a disk that is really full or read-only."""

import contextlib
import os

import pytest

from harness.api import column
from harness.doctor import Report
from harness.events import brief, read_all, wait_for
from harness.state_folder import problem_of
from harness.waiting import wait_until


@pytest.fixture
def disk(lab, tmp_path):
    lab.run("mount", "-t", "tmpfs", "-o", "size=4m", "none", tmp_path)
    yield tmp_path
    lab.run("umount", "--lazy", tmp_path)


def fill(disk):
    with contextlib.suppress(OSError), (disk / "filler").open("wb", buffering=0) as file:
        while True:
            file.write(bytes(4096))


def test_a_full_disk_stops_the_history_until_there_is_room(lab, start_daemon, disk):
    flags = ("--interval", "200ms", "--state-dir", disk, "--history", "1h")
    with start_daemon(*flags) as daemon:
        api = daemon.wait_ready().http
        first = lab.submit("ana", script="true")
        cursor = wait_for(api, f"job_ended {first}")[-1]["cursor"]
        fill(disk)
        wait_until(lambda: "disk is full" in problem_of(daemon), "the warning")
        assert "is full" in Report("--state-dir", disk).says("warning", "state")
        second = lab.submit("ana", script="exit 3")
        assert api.call("WaitJob", id=second)["job"]["exit_code"] == 3
        daemon.wait_refreshed()
        reply = api.call("ListFinishedJobs", ids=[first, second])
        assert column(reply["jobs"], "id") == [first] and reply["covered_since"] >= api.job(second)["end_time"]

        os.remove(disk / "filler")
        assert brief(wait_for(api, f"job_ended {second}", cursor)) == [f"job_{kind} {second}" for kind in ("submitted", "started", "ended")]
        wait_until(lambda: not problem_of(daemon), "the warning to go")

    fill(disk)
    with start_daemon(*flags) as daemon:
        assert "is full; until a restart" in problem_of(daemon.wait_ready())
    os.remove(disk / "filler")
    assert len(read_all(start_daemon(*flags).wait_ready().http, cursor)[0]) == 3


def test_a_read_only_folder_leaves_the_history_in_memory(lab, start_daemon, disk):
    lab.run("mount", "-o", "remount,ro", disk)
    daemon = start_daemon("--interval", "200ms", "--state-dir", disk).wait_ready()
    assert "is read-only" in problem_of(daemon) and "is read-only" in Report("--state-dir", disk).says("warning", "state")
    wait_for(daemon.http, f"job_ended {lab.submit('ana', script='true')}")
