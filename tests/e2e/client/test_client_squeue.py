"""The habits of `squeue`, and lists that are longer than a page. The lab compares with the real one."""

import json
import re

import pytest

from harness.cli import Cli, next_line


def test_dash_h_alone_is_help_only_in_a_terminal(replay):
    cli = Cli(replay)
    assert cli.output("jobs", "-h").splitlines() == cli.output("jobs").splitlines()[1:]
    assert "--noheader" in cli.screen("jobs", "-h")


def test_each_field_shows_what_it_does_beside_all_the_others(replay):
    """So it asks the daemon for all that it needs."""
    cli = Cli(replay)
    letters = [letter for letter in "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" if letter not in "LM"]
    whole = cli.output("jobs", "-t", "all", "-o", "".join(f"%{letter}\a" for letter in letters))
    columns = list(zip(*(line.split("\a")[:-1] for line in whole.split("\n")[:-1]), strict=True))
    for letter, column in zip(letters, columns, strict=True):
        assert cli.output("jobs", "-t", "all", "-o", f"%{letter}").split("\n")[:-1] == list(column), letter


def test_names_of_fields(replay):
    cli = Cli(replay)
    assert (
        cli.output("jobs", "--job=7", "-O", "jobid:.4|,State,StateCompact:") == "JOBI|STATE               ST\n   7|RUNNING             R\n"
    )
    result = cli.run("jobs", "-O", "JobID,Colour")
    assert result.returncode == 2 and "no field 'Colour'" in result.stderr and "tres-alloc" in result.stderr


def test_a_line_for_each_task(replay):
    tasks = Cli(replay).output("jobs", "-rh", "-j", "14", "-o", "%i %K").splitlines()
    assert sorted(tasks) == [f"14_{task} {task}" for task in range(10)]


def test_iterate_prints_the_date_the_list_and_a_blank_line(replay):
    with Cli(replay).start("jobs", "-i", "0.1", "-j", "7", "-o", "%i") as jobs:
        text = "".join(next_line(jobs.stdout) for _ in range(8))
    assert re.fullmatch(r"(\w+ \w+ \d\d [\d:]{8} \d{4}\nJOBID\n7\n\n){2}", text)


@pytest.mark.native
def test_a_list_of_several_pages_is_one(slurm, start_daemon):
    slurm.add_jobs(*map(str, range(100, 10_200)), like="26")
    daemon = start_daemon("--replay", slurm.folder, "--interval", "1h", "--history", "0").wait_ready()
    cli = Cli(daemon)
    reply = json.loads(cli.output("jobs", "--json"))
    ids = cli.output("jobs", "-ho", "%A").split()
    assert len(ids) == reply["total_size"] > 10_100 and reply["next_page_token"] == ""
    assert ids == [job["raw_id"] for job in reply["jobs"]]
    lines = cli.output("jobs").splitlines()
    assert len(lines) == len(ids) + 1 and lines[-1].index("PENDING") == lines[0].index("STATE")
