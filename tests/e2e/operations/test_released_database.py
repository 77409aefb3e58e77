"""A database of each schema version opens whole."""

import contextlib
import json
import shutil
import sqlite3

import pytest

from harness.paths import FIXTURES
from harness.state_folder import problem_of
from released.database import CLUSTER, FOLDER, contents


@pytest.mark.parametrize("file", sorted(FOLDER.glob("*.db")), ids=lambda file: file.stem)
def test_its_jobs_runs_and_cursors_are_all_there(start_daemon, tmp_path, file):
    shutil.copyfile(file, tmp_path / "slurmlens.db")
    # Slurm has forgotten every job.
    cluster = shutil.copytree(FIXTURES / "unusual/25.11" if file.stem == "1" else CLUSTER, tmp_path / "cluster")
    for name, end in (("squeue.txt", b"\x1e\n"), ("sacct.txt", b"\n")):
        (cluster / name).write_bytes((cluster / name).read_bytes().partition(end)[0] + end)
    daemon = start_daemon("--replay", cluster, "--state-dir", tmp_path, "--gpu-gres", "gpu,dcu").wait_ready()
    read = contents(daemon.http)
    assert problem_of(daemon) == ""
    for kind, stored in json.loads(file.with_suffix(".json").read_text()).items():
        assert len(stored) > (1 if kind == "scores" else 10)
        assert [one for one in stored if not any(one.items() <= now.items() for now in read[kind])] == []
    daemon.stop()
    with contextlib.closing(sqlite3.connect(tmp_path / "slurmlens.db")) as database:
        ends = set(database.execute("SELECT time / 600 * 600 FROM runs WHERE start != 0 AND time < 4000000000"))
        assert ends and ends <= set(database.execute("SELECT start FROM ledger"))
        counted = "SELECT time / 3600 * 3600, stage, phase, start != 0, count(*) FROM runs WHERE time < 4000000000 GROUP BY 1, 2, 3, 4"
        assert set(database.execute("SELECT * FROM run_counts")) == set(database.execute(counted))


def test_there_is_one_for_each_version(start_daemon, tmp_path):
    start_daemon("--replay", CLUSTER, "--state-dir", tmp_path).wait_ready().stop()
    with contextlib.closing(sqlite3.connect(tmp_path / "slurmlens.db")) as database:
        [latest] = database.execute("PRAGMA user_version").fetchone()
    assert {int(file.stem) for file in FOLDER.glob("*.db")} == set(range(1, latest + 1))
