"""The daemon follows the controller's state and settings."""

from harness.waiting import wait_until


def test_a_stopped_controller_leaves_stale_data_until_it_returns(lab, monitor):
    daemon = monitor("--command-timeout", "2s")
    total = daemon.http.call("ListGpuModels")["gpus"]["total"]

    lab.stop("slurmctld")
    wait_until(lambda: not daemon.source("nodes")["up"], "a failed refresh")
    wait_until(lambda: daemon.http.call("ListGpuModels")["snapshot"]["stale"], "stale data")
    assert daemon.http.call("ListGpuModels")["gpus"]["total"] == total

    lab.start("slurmctld")
    wait_until(lambda: not daemon.http.call("ListGpuModels")["snapshot"]["stale"], "fresh data")


def test_private_jobs_are_hidden_and_their_gpus_still_count(lab, monitor):
    lab.start_job("ana", "--gres=gpu:2")
    lab.configure("PrivateData=jobs")
    daemon = monitor()

    assert daemon.http.error("ListJobs").status == "UNAUTHENTICATED"
    metrics = daemon.metrics()
    assert metrics.sum("slurmlens_user_gpus") is None
    assert metrics.sum("slurmlens_gpus", state="allocated") == 2
