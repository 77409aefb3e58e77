"""The database outlasts the daemon, and no fault of it costs the present or a file.

A full and a read-only disk need root, and are among the lab's tests.
"""

import contextlib
import random
import sqlite3
import stat
import subprocess
import threading
import time

import pytest

from harness.api import column, pick
from harness.doctor import Report
from harness.events import brief, read_all, wait_for
from harness.state_folder import assert_serves_the_present, problem_of
from harness.waiting import wait_until

NFS = """
#include <string.h>
#include <sys/vfs.h>
int statfs(const char* path, struct statfs* out) { memset(out, 0, sizeof *out); out->f_type = 0x6969; return 0; }
"""
# While the file $SLOW_DISK exists, each sync takes a second.
SLOW_DISK = """
#include <stdlib.h>
#include <unistd.h>
int fsync(int file) { return access(getenv("SLOW_DISK"), F_OK) == 0 ? sleep(1) : 0; }
int fdatasync(int file) { return fsync(file); }
"""


def preloading(source, folder):
    """The environment in which the C functions of `source` replace the system's."""
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-o", folder / "preloaded.so", "-"], input=source, text=True, check=True)
    return {"LD_PRELOAD": str(folder / "preloaded.so")}


@pytest.fixture
def folder(slurm, tmp_path):
    slurm.move_to_present()
    (tmp_path / "state").mkdir()
    return tmp_path / "state"


@pytest.fixture
def database(slurm, monitor, folder):
    """The file of a daemon that saw job 5 end. Slurm has since forgotten that job."""
    with monitor("--state-dir", folder) as daemon:
        daemon.wait_ready()
        slurm.end_job("5", "FAILED", "137:0", STDOUT="/logs/%x.out")
        wait_for(daemon.http, "job_ended 5")
    slurm.forget("5")
    return folder / "slurmlens.db"


def doctor(slurm, folder, **options):
    report = Report("--slurm-bin", slurm.folder, "--state-dir", folder, **options)
    assert report.code == 0
    return report.says("warning", "state")


def test_a_restart_keeps_the_exit_code_and_the_log_for_the_daemons_account_alone(slurm, monitor, folder, database):
    database.chmod(0o644)
    daemon = monitor(env={"STATE_DIRECTORY": f"{folder}:/another"}).wait_ready()
    for job in (daemon.http.job("5"), *daemon.http.call("ListFinishedJobs", ids=["5"])["jobs"]):
        assert pick(job, "exit_code", "exit_code_uncertain", "stdout_path") == (137, None, "/logs/typed.out")
    assert {stat.S_IMODE(file.stat().st_mode) for file in folder.iterdir()} == {0o600}
    assert problem_of(daemon) == doctor(slurm, folder, http=daemon.http.address) == ""
    daemon.wait_history(hours=61 * 24)


def test_what_was_public_is_private_once_the_rules_say_so(slurm, monitor, folder, database):
    slurm.make_private("jobs")
    daemon = monitor("--state-dir", folder).wait_ready()
    assert {daemon.http.error(method).status for method in ("ListFinishedJobs", "ListRuns", "ListEvents")} == {"UNAUTHENTICATED"}


@pytest.mark.parametrize("seed", range(2))
def test_all_that_was_served_outlasts_a_kill_at_any_moment(slurm, monitor, folder, seed):
    chance = random.Random(seed)
    jobs, is_over = [], threading.Event()

    def end_jobs():
        while not is_over.wait(0.02) and len(jobs) < 3000:
            batch = [str(1000 + len(jobs) + i) for i in range(10)]
            slurm.submit(*batch, STATE="COMPLETED", END_TIME=str(int(time.time())))
            jobs.extend(batch)

    served, cursor = [], ""
    with contextlib.ExitStack() as stack:
        for kill in range(6):
            daemon = monitor("--state-dir", folder, "--interval", "10ms").wait_ready()
            if kill == 0:
                writer = threading.Thread(target=end_jobs)
                writer.start()
                stack.callback(writer.join)
                stack.callback(is_over.set)
            assert problem_of(daemon) == ""
            for _ in range(chance.randrange(1, 30)):
                events, cursor = read_all(daemon.http, cursor, kinds=["job_ended"])
                served += events
            daemon.kill()
    daemon = monitor("--state-dir", folder).wait_ready()
    served += read_all(daemon.http, cursor, kinds=["job_ended"])[0]
    assert sorted(brief(served)) == [f"job_ended {job}" for job in jobs]
    assert column(read_all(daemon.http, kinds=["job_ended"])[0], "cursor") == column(served, "cursor")
    assert daemon.http.call("ListFinishedJobs", name="typed")["total_size"] == len(jobs)


def overwrite(path, offset, size):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(random.Random(1).randbytes(size))


def change(path, sql):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.executescript(sql)


def page_of_runs(path):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        return 4096 * (connection.execute("SELECT rootpage FROM sqlite_master WHERE name = 'runs'").fetchone()[0] - 1)


DAMAGES = {
    "header": lambda path: overwrite(path, 0, 100),
    "runs": lambda path: overwrite(path, page_of_runs(path), 4096),
    "cut": lambda path: path.write_bytes(path.read_bytes()[:10000]),
    "foreign": lambda path: (path.unlink(), change(path, "CREATE TABLE recipes (name)")),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_file_is_set_aside_as_it_is(slurm, monitor, folder, database, damage):
    DAMAGES[damage](database)
    damaged = database.read_bytes()
    assert "is damaged" in doctor(slurm, folder)
    with monitor("--state-dir", folder) as daemon:
        wait_until(lambda: "set aside as" in problem_of(daemon.wait_ready()), "the warning")
        assert_serves_the_present(slurm, daemon)
    assert (folder / "slurmlens.db.damaged-1").read_bytes() == damaged
    assert "was set aside" in doctor(slurm, folder)
    daemon = monitor("--state-dir", folder).wait_ready()
    assert problem_of(daemon) == "" and "job_ended 7" in brief(read_all(daemon.http)[0])


def test_a_newer_releases_file_is_left_alone(slurm, monitor, folder, database):
    change(database, "PRAGMA user_version = 99")
    newer = database.read_bytes()
    with monitor("--state-dir", folder) as daemon:
        assert "a newer release" in problem_of(daemon.wait_ready())
        assert_serves_the_present(slurm, daemon)
    assert "a newer release" in doctor(slurm, folder) and database.read_bytes() == newer


def test_another_clusters_file_is_neither_served_nor_changed(slurm, monitor, folder, database):
    slurm.replace("scontrol-config.txt", "ClusterName             = lab", "ClusterName = other")
    theirs = database.read_bytes()
    with monitor("--state-dir", folder) as daemon:
        assert "another cluster, 'lab', and this is 'other'" in problem_of(daemon.wait_ready())
        assert daemon.http.call("ListFinishedJobs", ids=["5"])["jobs"] == []
        assert_serves_the_present(slurm, daemon)
    assert "another cluster" in doctor(slurm, folder) and database.read_bytes() == theirs


def test_a_second_daemon_keeps_off_the_folder(slurm, monitor, folder):
    first = monitor("--state-dir", folder).wait_ready()
    second = monitor("--state-dir", folder).wait_ready()
    assert f"another daemon (process {first.process.pid})" in problem_of(second) and problem_of(first) == ""
    assert "another daemon" in doctor(slurm, folder, http=second.http.address)
    assert_serves_the_present(slurm, second)


def test_a_file_that_cannot_be_written_for_a_while_loses_nothing(slurm, monitor, folder, database):
    daemon = monitor("--state-dir", folder).wait_ready()
    with contextlib.closing(sqlite3.connect(database, timeout=30)) as other:
        other.execute("BEGIN IMMEDIATE")
        wait_until(lambda: "database is locked" in problem_of(daemon), "the warning")
        slurm.end_job("7")
        wait_until(lambda: daemon.http.job("7")["state"] == "COMPLETED", "the present")
        assert column(daemon.http.call("ListFinishedJobs", ids=["5", "7"])["jobs"], "id") == ["5"]
    assert brief(wait_for(daemon.http, "job_ended 7", ids=["7"])) == ["job_ended 7"]
    wait_until(lambda: not problem_of(daemon), "the warning to go")


def test_a_folder_that_is_missing(slurm, monitor, folder):
    daemon = monitor("--state-dir", folder / "absent").wait_ready()
    assert "No such file" in problem_of(daemon) and "No such file" in doctor(slurm, folder / "absent")
    assert_serves_the_present(slurm, daemon)


@pytest.mark.native
def test_a_network_file_system_is_not_used(slurm, monitor, folder, tmp_path):
    env = preloading(NFS, tmp_path)
    daemon = monitor("--state-dir", folder, env=env).wait_ready()
    assert "network file system (NFS)" in problem_of(daemon) and "(NFS)" in doctor(slurm, folder, env=env)
    assert_serves_the_present(slurm, daemon)
    assert list(folder.iterdir()) == []


@pytest.mark.native
def test_a_stop_waits_for_a_slow_disk_and_leaves_all_in_one_file(slurm, monitor, folder, tmp_path):
    daemon = monitor("--state-dir", folder, env=preloading(SLOW_DISK, tmp_path) | {"SLOW_DISK": str(tmp_path / "slow")}).wait_ready()
    slurm.end_job("5", "FAILED", "137:0")
    wait_for(daemon.http, "job_ended 5")
    (tmp_path / "slow").touch()
    daemon.stop()
    assert sorted(file.name for file in folder.iterdir()) == ["slurmlens.db", "slurmlens.lock"]
    assert daemon.log().splitlines()[-1].endswith("stopping")
