"""submitit and TorchX, from the wheel in a clean environment, follow real jobs through the daemon.

tests/bench/launchers.py does the same with 200 jobs and a timeout, beside the stock tools.
"""

import shutil
import tempfile
from pathlib import Path

import pytest

from harness.launchers import RestartedDaemon, launch
from harness.python_package import clean_python

pytestmark = [
    pytest.mark.xdist_group("launchers"),
    pytest.mark.skipif(not shutil.which("micromamba"), reason="the tools come from conda-forge, which needs micromamba"),
]

OUTCOMES = {
    "submitit": [
        ("succeed", ["COMPLETED", "short run 0"]),
        ("requeue", ["COMPLETED", "short run 1"]),
        ("gated", ["FAILED", "UncompletedJobError"]),
        ("succeed", ["COMPLETED", "short run 0"]),
        ("fail", ["FAILED", "FailedJobError"]),
        ("gated", ["FAILED", "UncompletedJobError"]),
    ],
    "torchx": [
        ("roles", ["SUCCEEDED", "COMPLETED", "reader-0 SUCCEEDED", "trainer-0 SUCCEEDED", "trainer-1 SUCCEEDED"]),
        ("requeue", ["SUCCEEDED", "COMPLETED", "worker-0 SUCCEEDED"]),
        ("gated", ["FAILED", "FAILED", "worker-0 FAILED"]),
        ("cancel", ["CANCELLED", "CANCELLED", "worker-0 CANCELLED"]),
    ],
}


@pytest.fixture(scope="module")
def python():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        Path(folder).chmod(0o755)
        yield clean_python(folder)


@pytest.mark.parametrize("tool", OUTCOMES)
def test_the_tool_learns_each_outcome_across_a_restart_without_squeue_or_sacct(lab, python, tool):
    with RestartedDaemon(lab) as daemon:
        # On a loaded machine, a restart may take longer than the plug-ins' own patience.
        jobs = [(kind, 0) for kind, _ in OUTCOMES[tool]]
        result = launch(lab, python, tool, "slurmlens", jobs, daemon.address, meanwhile=daemon.restart, patience=240)
    assert result.outcomes == [outcome for _, outcome in OUTCOMES[tool]]
    assert result.commands == []
