"""Runs jobs on the lab through submitit or TorchX, as a user's script would. script.py is that script."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from harness.daemon import Daemon, environment
from harness.lab import DAEMON_USER
from harness.waiting import wait_until

USER = "ana"
COUNTED = ("squeue", "sacct")


@dataclass
class Launch:
    jobs: list  # Of each, its `id`, its `outcome`, and when the tool had `seen` its end.
    commands: list  # Each run of squeue or sacct by the tool.
    seconds: float

    @property
    def outcomes(self):
        return [job["outcome"] for job in self.jobs]


class RestartedDaemon:
    """A daemon with default settings, whose address and database outlast it."""

    def __init__(self, lab):
        self._folder = Path(tempfile.mkdtemp(dir=lab.folder))
        self._folder.chmod(0o755)
        (self._folder / "state").mkdir()
        for folder in (self._folder, self._folder / "state"):
            shutil.chown(folder, DAEMON_USER)
        self.address = f"unix:{self._folder}/grpc"

    def __enter__(self):
        self._daemon = Daemon("--state-dir", self._folder / "state", grpc=self.address, user=DAEMON_USER).wait_ready()
        return self

    def __exit__(self, *_):
        self._daemon.__exit__()

    def wait_history(self):
        """Waits until it has read the 62 days before its first start, which costs slurmdbd some 600 RPCs once."""

        def is_whole():
            since = self._daemon.http.call("ListFinishedJobs", page_size=1)["covered_since"]
            return datetime.fromisoformat(since).timestamp() < time.time() - 61.5 * 86400

        wait_until(is_whole, "a whole history", timeout=300, pause=1)

    def restart(self):
        self.__exit__()
        self.__enter__()


def _count_commands(lab, folder):
    """Returns a PATH on which squeue and sacct note each run in the file `commands`."""
    (folder / "bin").mkdir()
    for name in COUNTED:
        (folder / "bin" / name).write_text(f'#!/bin/sh\necho {name} >>"{folder}/commands"\nexec "{shutil.which(name)}" "$@"\n')
        (folder / "bin" / name).chmod(0o755)
    lab.run("touch", folder / "commands", user=USER)
    return f"{folder}/bin:{os.environ['PATH']}"


def _hurry_requeued(lab, hurried):
    """Slurm holds a requeued job back for two minutes. It kills one that starts again within the same second."""
    for job, reason in re.findall(r"(\S+) (.*)", lab.run("squeue", "--noheader", "--states=PENDING", "--format=%i %r")):
        if reason == "BeginTime" and job not in hurried:
            update = subprocess.run(["scontrol", "update", f"job={job}", "StartTime=now+3"], capture_output=True, check=False)
            if update.returncode == 0:
                hurried.add(job)


def launch(lab, python, tool, name, jobs, server, meanwhile=lambda: None, patience=None, timeout=240):
    """Runs `jobs`, each a kind of script.py and its seconds, through the tool's scheduler or cluster `name`.

    `meanwhile` is called once the tool has had a state of every job. Those of the kind `gated` run until it returns.
    """
    folder = Path(tempfile.mkdtemp(dir=lab.folder / "work"))
    folder.chmod(0o777)
    shutil.copy(Path(__file__).with_name("script.py"), folder)
    (folder / "script.py").chmod(0o644)
    variables = {"PATH": _count_commands(lab, folder), "SLURMLENS_SERVER": server, "HOME": str(folder)}
    command = [python, "script.py", tool, name, json.dumps(jobs), json.dumps(patience)]
    start, hurried = time.monotonic(), set()
    with subprocess.Popen(command, cwd=folder, env=environment(variables), **lab.account(USER)) as script:
        try:
            wait_until(lambda: (folder / "submitted").exists() or script.poll() is not None, "the submissions", timeout)
            meanwhile()
            (folder / "gate").touch()
            wait_until(lambda: _hurry_requeued(lab, hurried) or script.poll() is not None, f"{tool} to end", timeout, pause=0.5)
        finally:
            script.kill()
    assert script.returncode == 0
    return Launch(json.loads((folder / "jobs.json").read_text()), (folder / "commands").read_text().split(), time.monotonic() - start)
