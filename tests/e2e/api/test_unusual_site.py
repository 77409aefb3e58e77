"""What each release printed for tests/lab/unusual-workload gives the right answers."""

import contextlib
import shutil

import pytest

from harness.api import pick
from harness.daemon import Daemon
from harness.fake_slurm import FakeSlurm
from harness.paths import FIXTURES
from harness.unusual_site import FINISHED, FLAGS, OutcomeChecks, QueueChecks, Site

RELEASES = sorted(path.name for path in (FIXTURES / "unusual").iterdir())


def serve(release, folder, forgot):
    """Yields a Site for each test. A daemon serves three: after its burst of lookups, each would wait a second."""
    slurm = FakeSlurm(folder / "slurm", f"unusual/{release}")
    if forgot:
        with slurm.records("squeue.txt") as records:
            records[:] = [record for record in records if record["JOBID'"] not in FINISHED]
    while True:
        with Daemon("--replay", slurm.folder, "--interval", "1h", *FLAGS) as daemon:
            yield from [Site(daemon.wait_ready(), release, set(slurm.read("logs.txt").splitlines()), forgot)] * 3


@pytest.fixture(scope="class", params=RELEASES)
def sites(request, tmp_path_factory):
    with contextlib.closing(serve(request.param, tmp_path_factory.mktemp("site"), request.cls.forgot)) as sites:
        yield sites


@pytest.fixture
def site(sites):
    return next(sites)


class TestInTheQueue(OutcomeChecks, QueueChecks):
    forgot = False


class TestInAccounting(OutcomeChecks):
    forgot = True


@pytest.mark.parametrize("release", RELEASES)
def test_the_cache_files_say_the_same(release, start_daemon, tmp_path):
    # A cache file is as old as its modification time, which a plain copy makes new.
    folder = shutil.copytree(FIXTURES / "unusual" / release, tmp_path / "cache", copy_function=shutil.copy)
    api = start_daemon("--replay", folder, "--read-cache", folder, *FLAGS).wait_ready().http
    running = {user["name"]: user["gpus"]["running"] for user in api.call("ListUsers")["users"]}
    assert pick(running, "7001", "7002") == (1, 2)
    assert pick(api.job("21"), "gpus", "gpu_models") == (3, ["dcu"])
    assert api.job("22")["gpu_models"] == ["H100"]
    assert pick(api.job("7"), "reason_class", "expected_start_time") == ("held", None)
    assert api.job("1_10")["stdout_path"] == "/lab/work/slurm-1_10.out"
    assert api.call("GetNode", name="spare")["node"]["gpus"]["unavailable"] == 2


def test_a_fit_may_name_the_gres(start_daemon):
    api = start_daemon("--replay", FIXTURES / "unusual" / "25.11", *FLAGS).wait_ready().http
    fit = api.call("FindCapacity", gpus=1, gpu_model="dcu")
    assert any(flag.startswith("--gres=dcu") for flag in fit["partitions"][0]["sbatch_flags"])
    assert not api.call("FindCapacity", gpus=1, gpu_model="dcu:H100")["fits"]
    amended = api.call("FindCapacity", script="#!/bin/sh\n#SBATCH --gres=dcu:3\n", gpus=1)
    assert [flag for flag in amended["partitions"][0]["sbatch_flags"] if flag.startswith("--gres")] == ["--gres=dcu:1"]


def test_a_gres_that_is_not_counted_is_named(slurm, start_daemon):
    slurm.update("sinfo.txt", {}, GRES="mlu370:4", GRES_USED="mlu370:0")
    reply = start_daemon("--replay", slurm.folder).wait_ready().http.call("ListNodes")
    [warning] = [one for one in reply["snapshot"]["warnings"] if one["code"] == "uncounted_gres"]
    assert warning["message"].endswith("--gpu-gres mlu370")
