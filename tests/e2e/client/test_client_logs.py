"""`slurmlens logs`, and the end of the log in `slurmlens job`."""

import os

import pytest

from harness.cli import Cli, next_line
from harness.waiting import PATIENCE_SECONDS, wait_until


@pytest.fixture
def log(slurm, tmp_path):
    """That of job 100, which is this account's and has failed."""
    slurm.submit("100", UID=str(os.getuid()), STATE="FAILED", EXIT_CODE="1:0", STDOUT=f"{tmp_path}/%j.out")
    return tmp_path / "100.out"


def test_control_characters_are_spelled_out(log, daemon):
    wide = "é" * 70000  # A character lies across two reads.
    log.write_bytes(f"a\tb\r\n\x1b]0;title\x07\u009b\u202e\n 5%\r10%\nx{wide}\n".encode() + b"\xff\xc3")
    assert Cli(daemon).output("logs", "100") == f"a\tb\n\\x1b]0;title\\x07\\u009b\\u202e\n 5%\n10%\nx{wide}\n\ufffd\ufffd"


def test_a_failed_job_shows_its_last_lines(log, daemon):
    log.write_text("".join(f"line {number}\n" for number in range(50000)) + "\x1b[31mError\n\n")
    shown = Cli(daemon).output("job", "100").partition(f"The end of {log}\n")[2]
    assert shown.splitlines() == [*(f"line {number}" for number in range(49991, 50000)), r"\x1b[31mError"]


def test_another_users_job_cannot_name_a_file_of_the_callers(slurm, log, monitor):
    log.write_text("a secret\n")
    slurm.set_job("100", UID=str(os.getuid() + 1))
    cli = Cli(monitor().wait_ready())
    for words in (["logs", "100"], ["logs", "100", "-f"]):
        result = cli.run(*words)
        assert (result.returncode, result.stdout) == (5, "") and "only its owner" in result.stderr
    assert "secret" not in cli.output("job", "100")


@pytest.mark.parametrize("make, words", [(os.mkfifo, "not a regular file"), (lambda path: path.symlink_to("/dev/zero"), "not a regular file"), (str, "No such file")])
def test_only_a_regular_file_is_read(log, daemon, make, words):
    make(log)
    result = Cli(daemon).run("logs", "100")
    assert result.returncode == 5 and words in result.stderr and "The end of" not in Cli(daemon).output("job", "100")


def test_an_array_needs_a_task(daemon):
    assert "name one task" in Cli(daemon).run("logs", "14").stderr


def test_it_follows_a_job_from_before_its_start_to_its_end(slurm, log, monitor):
    slurm.set_job("100", STATE="PENDING", NODELIST="")
    daemon = monitor().wait_ready()
    assert "has not started" in Cli(daemon).run("logs", "100").stderr
    with Cli(daemon).start("logs", "100", "--follow") as follower:
        log.write_text("first\n")
        slurm.set_job("100", STATE="RUNNING", NODELIST="a100-01")
        assert next_line(follower.stdout) == "first\n"
        with log.open("a") as file:
            file.write("last\n")
        slurm.end_job("100")
        wait_until(lambda: follower.poll() is not None, "its end")
        assert (follower.wait(PATIENCE_SECONDS), follower.stdout.read()) == (0, b"last\n")
