"""`slurmlens jobs` prints what the real `squeue` does, for each flag and field that it takes."""

import difflib
import re
import shlex
import time

import pytest

from harness.cli import Cli
from harness.waiting import PATIENCE_SECONDS, wait_until

SORTS = "i -i j,i -u,i U,-i P,i t,i -T,i p,i -Q,i C,i -D,i m,i l,i -L,i V,i +P,-t,i"
# `squeue` has no order for jobs that lack these.
SORTS_OF_RUNNING = "S,i -e,i N,i -v,i -M,i"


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


def test_it_prints_what_squeue_prints(lab, monitor):
    try:
        ids = fill_queue(lab)
        cli = Cli(monitor())
        ours = ["-j", ",".join(ids.values())]  # Other tests have left finished jobs.
        fields = re.findall(r"%\w", cli.run("jobs", "-o", "%y").stderr.partition("the fields are")[2])
        assert len(fields) == 34
        lines = [f"-t all -S i -o '%i|{field}|%.3{field[1]}|%3{field[1]}|%.24{field[1]}|%24{field[1]}|'" for field in fields]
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
        commands.append(["--me", "-o", "%i"])

        def differences(words):
            theirs = lab.run("sh", "-c", 'echo .; squeue "$@"; echo .', "sh", *words)
            mine = f".\n{cli.output('jobs', *words)}."
            lines = difflib.unified_diff(theirs.split("\n"), mine.split("\n"), "squeue", shlex.join(words), n=0, lineterm="")
            return "\n".join(lines)

        # Times and priorities move, so the two must be asked in one second, and after a refresh.
        deadline = time.monotonic() + PATIENCE_SECONDS
        while commands and time.monotonic() < deadline:
            commands = [words for words in commands if differences(words)]
        if commands:
            pytest.fail("\n".join(map(differences, commands)))
    finally:
        lab.reset()
        lab.run("scontrol", "delete", "reservationname=talk")
