"""`slurmlens events`."""

import json
import os
import subprocess

import pytest

from harness.cli import CLIENT, Cli, next_line
from harness.docs import shell_blocks
from harness.events import wait_for
from harness.waiting import wait_until

ENDS = ("events", "--kinds", "job_ended")


@pytest.fixture(autouse=True)
def recent(slurm):
    slurm.move_to_present()


def end(slurm, daemon, *jobs):
    for job in jobs:
        slurm.end_job(job)
        wait_for(daemon.http, f"job_ended {job}")


def test_it_lists_events_as_lines_or_as_json(replay):
    cli = Cli(replay)
    assert cli.output("events", "-j", "2").splitlines() == [
        "2026-12-25T08:49:02  job_submitted     ben       Job 2 (done-failed) was submitted.",
        "2026-12-25T08:49:03  job_started       ben       Job 2 (done-failed) started on cpu-002.",
        "2026-12-25T08:49:03  job_ended         ben       Job 2 (done-failed) ended as FAILED: exit code 3.",
    ]
    assert [json.loads(line) for line in cli.output("events", "-u", "ana", "--json").splitlines()] == replay.http.call("ListEvents", users=["ana"])["events"]
    assert cli.run("events", "--kinds", "ended").returncode == cli.run("events", "--exec", " ").returncode == 2


def test_a_command_gets_a_jobs_text_as_text(slurm, daemon, tmp_path):
    name = "$(touch hacked); `touch hacked` '\"\n%s"
    slurm.end_job("5", "FAILED", "3:0", NAME=name)
    [event] = wait_for(daemon.http, "job_ended 5", kinds=["job_ended"])
    command = 'cat >input; printf "%s|%s|%s|%s" "$SLURMLENS_EVENT_KIND" "$SLURMLENS_JOB_ID" "$SLURMLENS_JOB_EXIT_CODE" "$SLURMLENS_JOB_NAME"'
    result = Cli(daemon).run(*ENDS, "--exec", command, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (0, f"job_ended|5|3|{name}")
    assert json.loads((tmp_path / "input").read_text()) == event and not (tmp_path / "hacked").exists()


def test_an_event_whose_command_fails_stops_it_and_comes_again(slurm, daemon, tmp_path):
    end(slurm, daemon, "5", "6", "7")
    words = (*ENDS, "--cursor-file", tmp_path / "cursor", "--exec")
    failed = Cli(daemon).run(*words, 'echo $SLURMLENS_JOB_ID; [ "$SLURMLENS_JOB_ID" != 6 ] || exit 9')
    assert (failed.returncode, failed.stdout) == (1, "5\n6\n") and "exited with 9 for job_ended: Job 6" in failed.stderr
    assert Cli(daemon).output(*words, "echo $SLURMLENS_JOB_ID") == "6\n7\n"
    # As an editor may save it.
    (tmp_path / "cursor").write_bytes(b"\xef\xbb\xbf" + (tmp_path / "cursor").read_bytes().strip() + b" \r\n")
    assert Cli(daemon).output(*words, "echo $SLURMLENS_JOB_ID") == ""


@pytest.mark.parametrize("content, code, words", [("my notes\n", 2, "is not a cursor"), ("0" * 32, 5, "another database"), ("x" * 9000, 2, "holds no cursor")])
def test_a_file_without_a_cursor_of_this_daemon_is_refused_and_kept(replay, tmp_path, content, code, words):
    (tmp_path / "cursor").write_text(content)
    result = Cli(replay).run("events", "--cursor-file", tmp_path / "cursor")
    assert (result.returncode, result.stdout) == (code, "") and words in result.stderr and "--cursor-file" in result.stderr
    assert (tmp_path / "cursor").read_text() == content


def test_a_follower_begins_now_and_misses_nothing_while_the_daemon_is_away(slurm, monitor, tmp_path):
    flags, address, cursor = ("--state-dir", tmp_path), f"unix:{tmp_path}/grpc", tmp_path / "cursor"
    daemon = monitor(*flags, grpc=address).wait_ready()
    end(slurm, daemon, "5")
    words = (*ENDS, "--follow", "--cursor-file", cursor)
    with Cli(address).start(*words) as follower:
        wait_until(lambda: cursor.exists() and cursor.read_text(), "the first cursor")
        assert "another `slurmlens events`" in Cli(address).run(*words).stderr
        slurm.end_job("6")
        assert "Job 6 " in next_line(follower.stdout)
        daemon.kill()
        while "the daemon is away" not in next_line(follower.stderr):  # A snapshot's warning may come first.
            assert follower.poll() is None
        slurm.end_job("7")
        monitor(*flags, grpc=address)
        assert "Job 7 " in next_line(follower.stdout)


def test_the_admins_guide_mails_the_owners_of_unused_gpus(made_up, tmp_path):
    [block] = (block for block in shell_blocks("guides/admin") if "job_gpus_unused" in block)
    script = block.replace("sudo slurmlens", str(CLIENT)).replace("/var/lib/", "").replace("--since 1h", "")  # The recording is older.
    (tmp_path / "mail").write_text('#!/bin/sh\necho "$4: $2"\n')
    (tmp_path / "mail").chmod(0o755)
    jobs = made_up.http.call("ListUnusedGpus")["jobs"]
    for job in jobs:
        wait_for(made_up.http, f"job_gpus_unused {job['id']}")
    env = Cli(made_up).env | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    first, second = (subprocess.check_output(["sh", "-ec", script], cwd=tmp_path, env=env, text=True) for _ in range(2))
    assert sorted(first.splitlines()) == sorted(f"{job['user']}: Job {job['id']} does not use its GPUs" for job in jobs) and second == ""


def test_last_begins_with_so_many_events(replay):
    wait_for(replay.http, "node_down a100-06")
    cli = Cli(replay)
    lines = cli.output("events", "-u", "ben").splitlines()
    for count, wanted in ((0, []), (2, lines[-2:]), (len(lines), lines), (2**32 - 1, lines)):
        assert cli.output("events", "-u", "ben", "--last", str(count)).splitlines() == wanted
    assert "a whole number" in cli.run("events", "--last", "1.5").stderr
