"""`slurmlens jobs` prints what the real `squeue` does, for each flag and field that it takes."""

import difflib
import shlex
import string
import time

import pytest

from harness.cli import Cli, next_line
from harness.waiting import PATIENCE_SECONDS, wait_until

SORTS = "i -i j,i -u,i U,-i P,i t,i -T,i p,i -Q,i C,i -D,i m,i l,i -L,i V,i +P,-t,i"
# `squeue` has no order for jobs that lack these.
SORTS_OF_RUNNING = "S,i -e,i N,i -v,i -M,i"
# docs/client.md says how these differ.
UNLIKE_LETTERS = "sx"
UNLIKE_NAMES = {"ExcNodes", "StdErr", "StdOut"}
HABITS = "-l|-lh|--long -t R|-r -o '%i %A %K %F %t'|-a -o %i|--all --local -l|--nohead --form=%i --part=cpu --stat=R|-O jobid,name:8,username:.9"


def fill_queue(lab):
    """Returns the ids by name."""
    lab.run("scontrol", "create", "reservation", "reservationname=talk", "starttime=now", "duration=60", "user=ana", "nodes=a100-07")
    ids = {
        "done": lab.submit("ana", "-J", "done", "-t", "5", script="true"),
        "failed": lab.submit("ben", "-J", "Failed", "-p", "cpu", "-t", "5", script="exit 3"),
        "typed": lab.start_job("ana", "-J", "typed", "-w", "a100-01", "--gres=gpu:a100:8", "--mem=1536M", "-t", "20:00:00", "-C", "ib&nvlink"),
        "wide": lab.start_job("ben", "-J", "a long name, with spaces", "-w", "a100-[02-03]", "-N2", "-c4", "--mem=64G", "-t", "2-01:30", "--comment=x y"),
        "endless": lab.start_job("dev", "-J", "endless", "-p", "cpu", "-t", "UNLIMITED"),
        "reserved": lab.start_job("ana", "-J", "talk", "--reservation=talk", "-q", "short", "-t", "30"),
        "paused": lab.start_job("cai", "-J", "paused", "-A", "vision-video", "-p", "cpu", "-t", "20"),
        "sweep": lab.submit("cai", "-J", "sweep", "-p", "misc", "--array=0-9%2", "--mem-per-cpu=500", "-t", "10"),
        "het": lab.submit("ana", *"--hold -J left --gres=gpu:1 : -J right -p cpu".split()),
        "cancelled": lab.submit("dev", "-J", "gone", "--hold", "-p", "cpu"),
        "later": lab.submit("ben", "-J", "later", "--begin=now+1day", "-p", "research,misc", "-t", "45"),
    }
    ids["behind"] = lab.submit("ana", "-J", "behind", "-w", "a100-01", "--gres=gpu:8", "-t", "60")
    ids["after"] = lab.submit("ben", "-J", "after", f"--dependency=afterok:{ids['typed']}", "-N2", "-n6")
    lab.run("scontrol", "suspend", ids["paused"])
    lab.run("scancel", ids["cancelled"])
    for job, state in ((ids["done"], "COMPLETED"), (ids["failed"], "FAILED"), (f"{ids['sweep']}_1", "RUNNING")):
        lab.wait_state(job, state)
    wait_until(lambda: lab.run("squeue", "-h", "-j", ids["behind"], "-o", "%Y") == "a100-01", "backfill's plan")
    return ids


def without_unlike_columns(text):
    rows = (zip(string.ascii_letters, line.split("|")) for line in text.split("\n"))
    return "\n".join("|".join(value for letter, value in row if letter not in UNLIKE_LETTERS) for row in rows)


def test_it_prints_what_squeue_prints(lab, monitor):
    try:
        ids = fill_queue(lab)
        cli = Cli(monitor())
        ours = ["-j", ",".join(ids.values())]  # Other tests have left finished jobs.
        fields = [f"%{letter}" for letter in string.ascii_letters if letter not in UNLIKE_LETTERS]
        names = set(cli.run("jobs", "-O", "colour").stderr.partition("the fields are")[2].split()) - UNLIKE_NAMES
        assert len(names) > 55
        lines = [f"-t all -S i -o '%i|{field}|%.3{field[1]}|%3{field[1]}|%.24{field[1]}|%24{field[1]}|'" for field in fields]
        lines += [f"-t all -S i -O 'JobArrayID:|,{name},{name}:.3|,{name}:.24|,{name}:|'" for name in sorted(names)]
        lines += [f"-S i {habit}" for habit in HABITS.split("|")]
        lines += [f"-t all --sort={keys} -o %i" for keys in SORTS.split()]
        lines += [f"-t R --sort={keys} -o %i" for keys in SORTS_OF_RUNNING.split()]
        lines += [
            f"-S i -o '%i %t' {flags}"
            for flags in (
                "", "-u ana,ben", "--user=6003", "-A nlp,Vision-Video", "-p cpu,misc", "-q short", "-n TYPED,sweep", "-t all -n failed",
                "--nodelist=a100-[01-02]", "-t PD", "-t r,s", "--states=CD,F,cancelled", "--noheader", "-h", "-u ana -t PD -p research",
            )
        ]  # fmt: skip
        lines += ["-S i -o 'id:\t%i %%j  '", "--start -S i", "--start -n behind,later", "--start --noheader -n later -o %S"]
        commands = [[*shlex.split(line), *ours] for line in lines]
        sweep, het = ids["sweep"], ids["het"]
        for named in (f"{sweep}_1", f"{sweep}_5", f"{sweep}_3,{sweep}_4,{sweep}_8", het, f"{ids['wide']},{ids['typed']}"):
            commands.append(["-S", "i", "-o", "%i %t", "-j", named])
        commands += [["--me", "-o", "%i"], ["-o", "%i", f"--job={ids['wide']}"], ["-S", "i", "-o", "%all", *ours]]

        def differences(words):
            theirs = lab.run("sh", "-c", 'echo .; squeue "$@"; echo .', "sh", *words)
            mine = f".\n{cli.output('jobs', *words)}."
            if "%all" in words:
                theirs, mine = map(without_unlike_columns, (theirs, mine))
            lines = difflib.unified_diff(theirs.split("\n"), mine.split("\n"), "squeue", shlex.join(words), n=0, lineterm="")
            return "\n".join(lines)

        # Times and priorities move, so the two must be asked in one second, and after a refresh.
        commands = [words for words in commands if differences(words)]
        deadline = time.monotonic() + PATIENCE_SECONDS
        while commands and time.monotonic() < deadline:
            commands = [words for words in commands if differences(words)]
        if commands:
            pytest.fail("\n".join(map(differences, commands)))

        again = ["-i", "1", "-o", "%i %j", "-j", ids["wide"]]
        with cli.start("jobs", *again) as jobs:
            mine = [next_line(jobs.stdout).rstrip("\n") for _ in range(7)]
        theirs = lab.run("sh", "-c", 'stdbuf -oL squeue "$@" | head -7', "sh", *again).split("\n")
        assert [line for line in mine if ":" not in line] == [line for line in theirs if ":" not in line]
        assert [len(line) for line in mine] == [len(line) for line in theirs]
    finally:
        lab.reset()
        lab.run("scontrol", "delete", "reservationname=talk")


def test_your_jobs_are_there_straight_after_sbatch(lab, monitor):
    cli = Cli(monitor("--interval", "1h"))
    try:
        job = lab.submit("root", "-p", "cpu", "--array=0-1", "-t", "1", script="sleep 5")
        with cli.start("wait", "--me") as wait:
            wait_until(lambda: job in cli.output("jobs", "--me", "-t", "all", "-ho", "%F").split(), "the new job")
            assert next_line(wait.stdout) == f"{job} COMPLETED\n"
            assert wait.wait(PATIENCE_SECONDS) == 0
    finally:
        lab.reset()
