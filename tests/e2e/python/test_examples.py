"""The Python of the docs works."""

import contextlib
import re
import subprocess
import sys

import pytest

from harness.daemon import environment
from harness.docs import page
from harness.waiting import PATIENCE_SECONDS

pytestmark = pytest.mark.native


def python_blocks(name):
    return re.findall(r"^```python\n(.*?)^```", page(name), re.MULTILINE | re.DOTALL)


@contextlib.contextmanager
def running(installed, site, program, *words):
    command = ["timeout", str(2 * PATIENCE_SECONDS), sys.executable, "-c", program, *words]
    env = environment({"PYTHONPATH": str(installed), "SLURMLENS_SERVER": site.address})
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def test_the_guides_program_follows_a_job_from_the_queue_to_its_end(installed, site):
    site.slurm.set_job("7", STATE="PENDING", REASON="Dependency", DEPENDENCY="afterok:5(unfulfilled)")
    site.daemon.wait_refreshed()
    [program] = python_blocks("guides/programmer")
    with running(installed, site, program, "7") as process:
        assert re.match(r"7 waits: .*\b5\b", process.stdout.readline())
        site.slurm.set_job("7", STATE="RUNNING", REASON="None", DEPENDENCY="(null)")
        assert process.stdout.readline() == "uneven[0] on a100-02: 8 GPUs\n"
        assert process.stdout.readline() == "uneven[1] on a100-03: 3 GPUs\n"
        site.slurm.end_job("7", "FAILED", "3:0")
        assert process.stdout.read() == "7 is FAILED, exit code 3\n"
        assert process.wait() == 1


def test_the_programs_of_the_packages_page_run(installed, site):
    programs = [block for block in python_blocks("python") if "import slurmlens" in block]
    assert len(programs) == 2
    for program in programs:
        with running(installed, site, program) as process:
            assert "2 FAILED" in process.stdout.read().splitlines()
            assert process.wait() == 0
