"""These tests install software, so they run only in the sandbox of tests/package/run."""

import os

import pytest

from harness.package import CLUSTER, in_lab, run, sandbox
from harness.waiting import wait_until


@pytest.fixture(scope="session", autouse=True)
def deb():
    if "PACKAGE_SANDBOX" not in os.environ:
        pytest.exit("run these tests with ./dev test --package", returncode=2)
    run("dpkg", "--purge", "slurmlens")  # The machine may have it.
    return sandbox() / "debs/slurmlens.deb"


@pytest.fixture
def installed(deb):
    run("dpkg", "--install", deb)
    yield
    run("dpkg", "--purge", "slurmlens")


@pytest.fixture(scope="session")
def job(deb):
    """Starts a lab cluster that knows the package's account. Returns the id of ana's running job."""
    run("dpkg", "--install", deb)
    run("dpkg", "--purge", "slurmlens")
    run(CLUSTER, "up")
    flags = ["--parsable", "--output=/dev/null", "--gres=gpu:h100:3", "--wrap=exec sleep 600"]
    job = in_lab("sbatch", *flags, user="ana")
    wait_until(lambda: in_lab("squeue", "--noheader", "--format=%T") == "RUNNING", "the job")
    return job
