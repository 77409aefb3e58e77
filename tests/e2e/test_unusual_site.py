"""What each release printed for tests/lab/unusual-workload gives the right answers."""

import pytest

from harness.api import pick
from harness.daemon import Daemon
from harness.fake_slurm import FakeSlurm
from harness.paths import FIXTURES
from harness.unusual_site import FINISHED, FLAGS, OutcomeChecks, QueueChecks, Site

RELEASES = sorted(path.name for path in (FIXTURES / "unusual").iterdir())


def serve(release, folder, forgot):
    slurm = FakeSlurm(folder / "slurm", f"unusual/{release}")
    if forgot:
        with slurm.records("squeue.txt") as records:
            records[:] = [record for record in records if record["JOBID'"] not in FINISHED]
    with Daemon("--replay", slurm.folder, "--interval", "1h", *FLAGS) as daemon:
        yield Site(daemon.wait_ready(), release, set(slurm.read("logs.txt").splitlines()), forgot)


class TestInTheQueue(OutcomeChecks, QueueChecks):
    @pytest.fixture(scope="class", params=RELEASES)
    def site(self, request, tmp_path_factory):
        yield from serve(request.param, tmp_path_factory.mktemp("site"), forgot=False)


class TestInAccounting(OutcomeChecks):
    @pytest.fixture(scope="class", params=RELEASES)
    def site(self, request, tmp_path_factory):
        yield from serve(request.param, tmp_path_factory.mktemp("site"), forgot=True)


@pytest.mark.parametrize("release", RELEASES)
def test_the_cache_files_say_the_same(release, start_daemon):
    folder = FIXTURES / "unusual" / release
    api = start_daemon("--replay", folder, "--read-cache", folder, *FLAGS).wait_ready().http
    running = {user["name"]: user["gpus"]["running"] for user in api.call("ListUsers")["users"]}
    assert pick(running, "7001", "7002") == (1, 2)
    assert pick(api.job("21"), "gpus", "gpu_models") == (3, ["dcu"])
    assert api.job("22")["gpu_models"] == ["H100"]
    assert pick(api.job("7"), "reason_class", "expected_start_time") == ("held", None)
    assert api.job("1_10")["stdout_path"] == "/lab/work/slurm-1_10.out"
    assert api.call("GetNode", name="spare")["node"]["gpus"]["unavailable"] == 2
