"""The Python client of the programmer's guide works, with stubs made as that page says."""

import contextlib
import re
import subprocess

import pytest

from harness.daemon import environment
from harness.docs import page
from harness.paths import ROOT
from harness.waiting import PATIENCE_SECONDS

pytestmark = pytest.mark.native

EXAMPLE = ROOT / "docs/examples/follow_job.py"


@pytest.fixture(scope="module")
def stubs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    (folder / "proto").symlink_to(ROOT / "proto")
    [commands] = re.findall(r"^mkdir stubs\n(?:.*\\\n)*.*", page("guides/programmer"), re.MULTILINE)
    subprocess.run(["sh", "-ec", commands], cwd=folder, check=True)
    return folder / "stubs"


@contextlib.contextmanager
def example(stubs, daemon, job_id):
    with subprocess.Popen(
        ["timeout", str(PATIENCE_SECONDS), EXAMPLE, daemon.grpc.address, job_id],
        env=environment({"PYTHONPATH": str(stubs)}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        try:
            yield process
        finally:
            process.terminate()


def test_it_follows_a_job_from_the_queue_to_its_end(stubs, slurm, monitor):
    slurm.set_job("7", STATE="PENDING", REASON="Dependency", DEPENDENCY="afterok:5(unfulfilled)")
    with example(stubs, monitor().wait_ready(), "7") as process:
        assert re.match(r"7 waits: .*\b5\b", process.stdout.readline())
        slurm.set_job("7", STATE="RUNNING", REASON="None", DEPENDENCY="(null)")
        assert process.stdout.readline() == "uneven[0] on a100-02: 8 GPUs\n"
        assert process.stdout.readline() == "uneven[1] on a100-03: 3 GPUs\n"
        slurm.set_job("7", STATE="COMPLETED")
        assert process.stdout.read() == "7 ended: COMPLETED, exit code 0\n"
        assert process.wait() == 0


@pytest.mark.parametrize(
    "job_id, text, code", [("2", "2 ended: FAILED, exit code 3", 1), ("999", "NOT_FOUND: ", 2)]
)
def test_it_fails_for_a_failed_or_unknown_job(stubs, replay, job_id, text, code):
    with example(stubs, replay, job_id) as process:
        assert text in process.stdout.read()
        assert process.wait() == code
