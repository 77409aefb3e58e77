"""A command that misbehaves costs one refresh, and leaves nothing behind."""

import glob
import time
from datetime import datetime
from pathlib import Path

import pytest

from harness.paths import FIXTURES
from harness.process import Process, is_sanitized
from harness.waiting import is_running, wait_until

# Each run notes the processes of earlier runs that it finds alive or unreaped.
SQUEUE = """#!/bin/sh
cd "${0%/*}"
for pid in $(cat runs.pids); do [ ! -e /proc/$pid ] || echo $pid >>overlaps; done
echo $$ >>runs.pids
[ -e misbehave ] || exec cat squeue.txt
"""
GRANDCHILD = "sleep 600 & echo $! >>grandchildren"
HALF = "head -c $(($(wc -c <squeue.txt) / 2)) squeue.txt"
FAULTS = {
    "hangs": ("exec sleep 600", "timed out"),
    "ignores SIGTERM": (f"trap '' TERM INT HUP; {GRANDCHILD}; wait", "timed out"),
    "closes its output and hangs": ("exec sleep 600 >&- 2>&-", "timed out"),
    "prints without end": ("head -n 1 squeue.txt; exec yes", "printed more than 1"),
    "complains without end": ("exec yes >&2", "printed more than 1"),
    "stops half-way": (HALF, "cut"),
    "hangs half-way": (f"{HALF}; exec sleep 600", "timed out"),
    "dies between records": ("head -n 5 squeue.txt; kill -KILL $$", "signal 9"),
}


class Squeue:
    """Runs `script` in the place of squeue, between misbehave() and check_recovery()."""

    def __init__(self, slurm, monitor, script):
        self.slurm = slurm
        for file in ("runs.pids", "overlaps", "grandchildren"):
            slurm.write(file, "")
        slurm.write("squeue", f"{SQUEUE}{script}\n")
        (slurm.folder / "squeue").chmod(0o755)
        flags = ("--interval", "10ms", "--command-timeout", "500ms", "--max-command-output", "1M")
        self.daemon = monitor(*flags).wait_ready()
        self.process = Process(self.daemon.process.pid)
        self.jobs = self.daemon.http.call("ListJobs")["total_size"]
        self.descriptors = self._fewest_descriptors()

    def _fewest_descriptors(self):
        """Commands and connections come and go."""
        counts, runs = [], len(self.pids("runs.pids"))

        def sample():
            counts.append(self.process.descriptors())
            return len(self.pids("runs.pids")) >= runs + 3

        wait_until(sample, "three runs")
        return min(counts)

    def pids(self, file):
        return self.slurm.read(file).split()

    def misbehave(self):
        self.slurm.write("misbehave", "")

    def check_recovery(self):
        assert self.daemon.http.call("ListJobs")["total_size"] == self.jobs > 10
        (self.slurm.folder / "misbehave").unlink()
        wait_until(lambda: self.daemon.source("jobs")["up"], "a good refresh")
        wait_until(lambda: not any(map(is_running, self.pids("grandchildren"))), "no grandchild")
        wait_until(lambda: not self.process.children(), "no child, not even a zombie")
        wait_until(lambda: self.process.descriptors() <= self.descriptors, "descriptors to close")
        assert self.pids("overlaps") == []


@pytest.mark.parametrize("fault", FAULTS)
def test_a_failed_run_keeps_the_last_good_data(slurm, monitor, fault):
    script, mention = FAULTS[fault]
    squeue = Squeue(slurm, monitor, script)
    failures = squeue.daemon.source("jobs")["failures"]
    squeue.misbehave()
    wait_until(lambda: squeue.daemon.source("jobs")["failures"] >= failures + 2, "two failures")
    assert mention in squeue.daemon.source("jobs")["error"]
    squeue.check_recovery()


def test_a_grandchild_that_holds_the_pipe_does_not_fail_the_run(slurm, monitor):
    squeue = Squeue(slurm, monitor, f"cat squeue.txt; {GRANDCHILD}")
    squeue.misbehave()
    wait_until(lambda: len(squeue.pids("grandchildren")) >= 3, "three runs")
    assert squeue.daemon.source("jobs")["up"]
    squeue.check_recovery()


@pytest.mark.parametrize("days", [400, -400])
def test_a_jump_of_the_wall_clock_does_not_disturb_the_schedule(slurm, monitor, days):
    if is_sanitized():
        pytest.skip("libfaketime can deadlock a sanitizer's start; refresh_test.cc has this case too")
    libraries = glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")
    assert libraries, "this test needs Debian's libfaketime"
    slurm.write("offset", "+0d")
    # Without it that command fails, and each retry counts as a run.
    slurm.write("scontrol-assoc-mgr.txt", (FIXTURES / "limits/scontrol-assoc-mgr.txt").read_text())
    env = {
        "LD_PRELOAD": libraries[0],
        "FAKETIME_TIMESTAMP_FILE": str(slurm.folder / "offset"),
        "FAKETIME_NO_CACHE": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        "FAKETIME_FORCE_MONOTONIC_FIX": "0",
    }
    daemon = monitor("--layout-interval", "1h", env=env).wait_ready()
    assert "libfaketime" in Path(f"/proc/{daemon.process.pid}/maps").read_text()

    def days_ahead():
        stamp = daemon.http.call("ListGpuModels")["snapshot"]["collected_at"]
        return round((datetime.fromisoformat(stamp).timestamp() - time.time()) / 86400)

    for offset in (days, 0):
        slurm.write("offset", f"{offset:+}d")
        wait_until(lambda: days_ahead() == offset, "a refresh by the new clock")
        daemon.wait_refreshed()
    assert (slurm.runs("scontrol-nodes"), daemon.source("jobs")["failures"]) == (1, 0)
    assert "withdrawn" not in daemon.log()
