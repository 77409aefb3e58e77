"""Missing data never passes for an idle cluster."""

from harness.api import warning_codes
from harness.waiting import is_running, wait_until


def is_stale(daemon, method):
    return daemon.http.call(method)["snapshot"]["stale"]


def test_the_last_good_data_is_served_as_stale_until_slurm_returns(slurm, monitor):
    daemon = monitor().wait_ready()
    slurm.fail()
    wait_until(lambda: not daemon.source("nodes")["up"], "a failed refresh")
    wait_until(lambda: is_stale(daemon, "ListGpuModels"), "stale data")

    source = daemon.source("nodes")
    assert "Unable to contact slurm controller" in source["error"]
    for api in (daemon.http, daemon.grpc):
        reply = api.call("ListGpuModels")
        assert reply["gpus"]["allocated"] == 35
        assert reply["snapshot"]["collected_at"] == source["last_success_time"]
    metrics = daemon.metrics()
    assert metrics.sum("slurmlens_gpus", state="allocated") == 35
    assert metrics.sum("slurmlens_source_up", source="nodes") == 0

    slurm.recover()
    wait_until(lambda: not is_stale(daemon, "ListGpuModels"), "fresh data")


def test_data_older_than_max_age_is_withdrawn_until_slurm_returns(slurm, monitor):
    daemon = monitor("--max-age", "1s").wait_ready()
    slurm.fail()
    for source in ("nodes", "jobs"):
        wait_until(lambda: daemon.source(source)["withdrawn"], f"the withdrawal of {source}")

    for api in (daemon.http, daemon.grpc):
        for method in ("ListNodes", "ListGpuModels", "ListPartitions", "ListUsers", "ListJobs"):
            assert api.error(method).status == "UNAVAILABLE"
        assert api.error("GetJob", id="999").status == "UNAVAILABLE"
    assert daemon.http.request("/readyz").status == 503
    assert daemon.http.request("/healthz").status == 200
    assert [name for name in daemon.metrics().types if "gpus" in name or "partition" in name] == []

    slurm.recover()
    daemon.wait_ready()
    assert daemon.metrics().sum("slurmlens_gpus") == 82


def test_nodes_are_served_without_jobs(slurm, monitor):
    slurm.fail("squeue")
    daemon = monitor().wait_tried()
    assert daemon.http.call("ListNodes")["total_size"] == 18
    assert daemon.http.error("ListUsers").status == "UNAVAILABLE"
    assert "pending_gpus" not in daemon.http.call("ListPartitions")["partitions"][0]
    assert daemon.metrics().sum("slurmlens_pending_gpus") is None


def test_without_the_layout_gpus_are_served_with_a_warning(slurm, monitor):
    slurm.fail("scontrol")
    reply = monitor("--privacy", "open").wait_ready().http.call("ListGpuModels")
    assert reply["gpus"]["allocated"] == 35
    assert warning_codes(reply) != []


def test_a_hanging_source_does_not_hold_up_another(slurm, monitor):
    slurm.hang("sinfo")
    daemon = monitor()
    pid = slurm.wait_hung("sinfo")
    wait_until(lambda: daemon.http.attempt("ListJobs"), "jobs")
    assert is_running(pid)


def test_a_hanging_command_is_ended_at_its_timeout(slurm, monitor):
    slurm.hang("squeue")
    daemon = monitor("--command-timeout", "300ms")
    pid = slurm.wait_hung("squeue")
    wait_until(lambda: daemon.source("jobs")["failures"], "a failed refresh")
    assert not is_running(pid)


def test_slurm_may_be_absent_at_the_start(slurm, monitor):
    (slurm.folder / "sinfo").rename(slurm.folder / "absent")
    daemon = monitor().wait_tried()
    assert "sinfo" in daemon.source("nodes")["error"]
    assert daemon.http.error("ListGpuModels").status == "UNAVAILABLE"

    (slurm.folder / "absent").rename(slurm.folder / "sinfo")
    assert daemon.wait_ready().http.call("ListGpuModels")["gpus"]["total"] == 82


def test_a_file_missing_from_a_replay_is_a_source_that_is_down(slurm, start_daemon):
    (slurm.folder / "squeue.txt").unlink()
    daemon = start_daemon("--replay", slurm.folder).wait_tried()
    assert (daemon.source("nodes")["up"], daemon.source("jobs")["up"]) == (True, False)
    assert daemon.http.error("ListJobs").status == "UNAVAILABLE"
