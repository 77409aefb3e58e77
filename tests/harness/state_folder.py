"""For tests of the state folder's faults."""

from harness.api import warnings
from harness.cli import Cli
from harness.events import wait_for
from harness.waiting import wait_until


def problem_of(daemon):
    """What GetStatus says of the database. Empty if all is well."""
    return "".join(one["message"] for one in warnings(daemon.http.call("GetStatus")) if one["code"] == "history_not_saved")


def assert_serves_the_present(slurm, daemon):
    """And that it says what is wrong. It ends job 7 of a FakeSlurm."""
    slurm.end_job("7")
    wait_for(daemon.http, "job_ended 7")
    # An event is saved before the snapshot that shows it is published.
    wait_until(lambda: daemon.http.job("7")["state"] == "COMPLETED", "the snapshot")
    assert daemon.metrics().sum("slurmlens_jobs_finished_total") == 1
    status = Cli(daemon).run("status")
    assert status.returncode == 0 and problem_of(daemon) in " ".join(status.stderr.split())
