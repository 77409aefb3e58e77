"""Adds the database of the build's schema version to database/, with what a daemon reads from it."""

import json
import shutil
import sqlite3
import tempfile
from pathlib import Path

from harness.daemon import Daemon
from harness.events import read_all
from harness.paths import FIXTURES
from harness.starts_site import store_scores
from harness.usage_site import wait_measured

FOLDER = Path(__file__).with_name("database")
CLUSTER = FIXTURES / "usage"  # Version 1 was made of unusual/25.11.


def contents(api):
    """Without what depends on the time, or is worked out anew."""
    jobs = [job | {"findings": []} for job in api.call("ListFinishedJobs")["jobs"]]
    items = {"jobs": jobs, "runs": api.call("ListRuns", until="2100-01-01T00:00:00Z")["runs"]}
    items["scores"] = [one for key in ("start_scores", "misjudgements") for one in api.call("GetStatus")[key]]
    return items | {"events": [{key: one[key] for key in ("cursor", "time", "kind")} for one in read_all(api)[0]]}


def main():
    with tempfile.TemporaryDirectory() as state:
        store_scores(Path(state), CLUSTER)
        with Daemon("--replay", CLUSTER, "--state-dir", state, "--interval", "100ms") as daemon:
            wait_measured(daemon).wait_refreshed()
            read = contents(daemon.http)
        database = sqlite3.connect(f"{state}/slurmlens.db")
        [version] = database.execute("PRAGMA user_version").fetchone()
        database.close()
        FOLDER.mkdir(exist_ok=True)
        with open(FOLDER / f"{version}.json", "x") as file:
            json.dump(read, file, indent=0)
        shutil.copyfile(f"{state}/slurmlens.db", FOLDER / f"{version}.db")


if __name__ == "__main__":
    main()
