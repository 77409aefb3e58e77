"""fixtures/priorities as if it had just been recorded, with jobs that wait and start."""

import contextlib
import sqlite3
import time
from datetime import datetime

from harness.daemon import Daemon
from harness.limits_site import LimitsSite
from harness.waiting import wait_until

# It waits in the partition cpu, and Slurm plans it for two hours after the recording.
BEHIND = "10"


class StartsSite(LimitsSite):
    def __init__(self, folder):
        super().__init__(folder, "priorities")
        self.state = folder.with_name("state")
        self.state.mkdir()
        self.flags = ("--slurm-bin", folder, "--interval", "100ms", "--state-dir", self.state)

    def forecasts(self):
        """The jobs that have one in the database, and have not been seen to start."""
        with contextlib.closing(sqlite3.connect(f"file:{self.state}/slurmlens.db?mode=ro", uri=True)) as database:
            return {job for [job] in database.execute("SELECT job FROM starts WHERE started = 0")}

    def queue(self, *jobs, **values):
        """Adds jobs like BEHIND, and returns once the daemon has a forecast for them."""
        self.add_jobs(*jobs, like=BEHIND, **values)
        wait_until(lambda: set(jobs) <= self.forecasts(), "the forecasts")

    def start(self, *jobs, after=0):
        """They start so many seconds from now, as far as the queue tells."""
        for job in jobs:
            self.set_job(job, STATE="RUNNING", REASON="None", NODELIST="cpu-001", START_TIME=str(int(time.time()) + after))

    def teach(self, api, first, count, wait, **values):
        """So many jobs are seen waiting, and then start after `wait` seconds."""
        jobs = [str(first + i) for i in range(count)]
        before = score(api).get("starts", 0)
        self.queue(*jobs, **values)
        self.start(*jobs, after=wait)
        wait_until(lambda: score(api).get("starts") == before + count, "the starts to be scored")


def score(api, partition="cpu"):
    return next((one for one in api.call("GetStatus")["start_scores"] if one["partition"] == partition), {})


def minutes_until(timestamp):
    return (datetime.fromisoformat(timestamp).timestamp() - time.time()) / 60


def store_scores(state, cluster):
    """Leaves a database in `state` with one start in the partition research, and one misjudged job."""
    with Daemon("--replay", cluster, "--state-dir", state) as daemon:
        daemon.wait_ready()
    now = int(time.time())
    with contextlib.closing(sqlite3.connect(state / "slurmlens.db")) as database, database:
        database.execute(
            "INSERT INTO starts VALUES ('900', 0, 'research', 0, 0, 1, 1, 3600, ?, 3600, 600, 900, 5, 1, 3600, ?)", (now - 500, now)
        )
        database.execute("INSERT INTO misjudgements VALUES (0, 'Licenses', 1, '901', ?)", (now,))
