"""Cache files that this release of Slurm writes read like its commands."""

import json
import pwd
import shutil

import pytest

from harness.lab import DAEMON_USER
from harness.waiting import wait_until


@pytest.fixture
def cache(lab):
    folder = lab.folder / "cache"
    folder.mkdir()
    folder.chmod(0o755)
    shutil.chown(folder, pwd.getpwnam(DAEMON_USER).pw_uid)
    yield folder
    shutil.rmtree(folder)


def test_one_daemon_serves_what_another_wrote(lab, monitor, cache):
    job = lab.start_job("ana", "--gres=gpu:2")
    writer = monitor("--write-cache", cache)
    assert writer.source("cache")["up"]
    for file in ("sinfo-N.json", "sinfo.json"):
        assert json.loads(lab.run("cat", cache / file, user="ben"))["errors"] == []
    (cache / "squeue.json").write_text(lab.run("squeue", "--all", "--json"))
    (cache / "squeue.json").chmod(0o644)

    reader = monitor("--read-cache", cache, "--slurm-bin", cache)
    models = reader.http.call("ListGpuModels")
    assert models["gpus"]["allocated"] == 2
    assert models["models"] == writer.http.call("ListGpuModels")["models"]
    (replica,) = reader.http.call("GetJob", id=job)["job"]["roles"][0]["replicas"]
    assert len(replica["gpu_indices"]) == 2


def test_the_files_outlast_the_controller(lab, monitor, cache):
    writer = monitor("--write-cache", cache, "--cache-period", "200ms")
    lab.stop("slurmctld")
    wait_until(lambda: not writer.source("cache")["up"], "the writer to fail", timeout=120)
    reader = monitor("--read-cache", cache, "--slurm-bin", cache)
    assert reader.http.call("ListGpuModels")["gpus"]["total"] >= 80
