"""Runs slurmlensd."""

import functools
import os
import pwd
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path

from harness.grpc_client import GrpcClient
from harness.http_client import HttpClient
from harness.metrics import Metrics
from harness.paths import BIN_DIR
from harness.programs import copy_program
from harness.waiting import PATIENCE_SECONDS, wait_until

PROGRAM = BIN_DIR / "slurmlensd"
FREE_PORT = "127.0.0.1:0"
SANITIZER_REPORT = re.compile(r"\w+Sanitizer|runtime error:")


def environment(extra=None):
    names = ("PATH", "SLURM_CONF", "ASAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS")
    return {name: os.environ[name] for name in names if name in os.environ} | (extra or {})


def run_to_exit(*flags, program=PROGRAM, env=None, **identity):
    """Runs the daemon with flags that make it exit. `stdout` holds both of its streams."""
    result = subprocess.run(
        [program, *flags],
        env=environment(env),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=PATIENCE_SECONDS,
        **identity,
    )
    assert not SANITIZER_REPORT.search(result.stdout), result.stdout
    return result


class Daemon:
    """A running daemon, for a `with` block that fails unless it stops cleanly.

    `http` and `grpc` are its addresses; None leaves them to the configuration file. `env` adds
    variables. `user` names an account to run it as, which needs root.
    """

    def __init__(self, *flags, http=FREE_PORT, grpc=FREE_PORT, env=None, user=None, program=None):
        self._folder = Path(tempfile.mkdtemp(prefix="slurmlensd-"))
        self._was_killed = False
        command, identity = [program or PROGRAM, *flags], {}
        for flag, address in (("--http", http), ("--grpc", grpc)):
            command += [flag, address] if address else []
        if user:
            # The checkout may be closed to that account.
            self._folder.chmod(0o755)
            command[0] = program or copy_program(PROGRAM.name, self._folder)
            account = pwd.getpwnam(user)
            identity = {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
        with open(self._folder / "log", "wb") as log:
            self.process = subprocess.Popen(
                command, env=environment(env), cwd=self._folder, stderr=log, **identity
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if not self._folder.exists():  # An inner block has ended it.
            return
        try:
            if not self._was_killed:
                self.stop()
        finally:
            print(self.log(), file=sys.stderr)  # pytest shows it beside a failure.
            shutil.rmtree(self._folder)

    def stop(self, timeout=PATIENCE_SECONDS):
        """Sends SIGTERM, and requires exit code 0, no forced exit and no sanitizer report."""
        if "grpc" in vars(self):
            self.grpc.close()
        self.process.terminate()
        try:
            self.process.wait(timeout)
        finally:
            self.process.kill()
            self.process.wait()
        assert not SANITIZER_REPORT.search(self.log()), self.log()
        assert "forced exit" not in self.log(), self.log()
        assert self.process.returncode == 0, self.log()

    def kill(self):
        """Sends SIGKILL."""
        self._was_killed = True
        assert self.process.poll() is None, self.log()
        self.process.kill()
        self.process.wait()
        if "grpc" in vars(self):
            self.grpc.close()
        assert not SANITIZER_REPORT.search(self.log()), self.log()

    def log(self):
        return (self._folder / "log").read_text(errors="replace")

    def addresses(self, kind, count=1):
        """Waits until it listens on `count` addresses for `kind`: http, grpc or metrics."""

        def listening():
            assert self.process.poll() is None, self.log()
            found = re.findall(rf"listening for {kind} on (\S+)\s", self.log())
            return found if len(found) >= count else None

        return wait_until(listening, f"the {kind} listener")

    @functools.cached_property
    def http(self):
        return HttpClient(self.addresses("http")[0])

    @functools.cached_property
    def grpc(self):
        return GrpcClient(self.addresses("grpc")[0])

    def client(self, transport, **credentials):
        """A new client, which reaches a listener on 0.0.0.0 through loopback."""
        address = self.addresses(transport)[0].replace("0.0.0.0", "127.0.0.1")
        return (GrpcClient if transport == "grpc" else HttpClient)(address, **credentials)

    def reload(self):
        """Sends SIGHUP. Returns whether the daemon took the new configuration."""
        self.addresses("http")
        start = len(self.log())
        self.process.send_signal(signal.SIGHUP)
        outcome = wait_until(lambda: re.search("(not )?reloaded", self.log()[start:]), "a reload")
        return not outcome[1]

    def metrics(self):
        reply = self.http.request("/metrics")
        assert reply.status == 200
        return Metrics(reply.body.decode())

    def source(self, name):
        """One source's entry in GetStatus."""
        return next(s for s in self.http.call("GetStatus")["sources"] if s["name"] == name)

    def wait_refreshed(self):
        """Waits until the jobs being served were read after this call began."""
        runs = self.source("jobs")["runs"]
        wait_until(lambda: self.source("jobs")["runs"] >= runs + 2, "two more readings of the queue")
        return self

    def wait_ready(self):
        wait_until(lambda: self.http.request("/readyz").status == 200, "/readyz")
        return self

    def wait_history(self, hours=23):
        """Waits until the history is whole for so long back."""

        def is_whole():
            since = datetime.fromisoformat(self.http.call("ListFinishedJobs", page_size=1)["covered_since"])
            return since.timestamp() < time.time() - 3600 * hours

        wait_until(is_whole, "a whole history")
        return self

    def wait_tried(self):
        """Waits for a first attempt of every source, whatever its outcome."""
        wait_until(
            lambda: all("last_attempt_time" in s for s in self.http.call("GetStatus")["sources"]),
            "an attempt of every source",
        )
        return self
