"""Output that cannot be read is skipped or refused, and never guessed at."""

import pytest

from harness.api import column, warning_codes
from harness.waiting import wait_until


@pytest.mark.parametrize(
    "source, method, file, where, damage, left",
    [
        ("nodes", "ListNodes", "sinfo.txt", {"NODELIST": "a100-02"}, {"GRES": "gpu:a100:8("}, 17),
        ("jobs", "ListJobs", "squeue.txt", {"JOBID": "7"}, {"JOBID": "?", "JOBID'": "?"}, 28),
    ],
)
def test_one_unreadable_record_is_skipped(slurm, monitor, source, method, file, where, damage, left):
    slurm.update(file, where, **damage)
    daemon = monitor().wait_ready()
    reply = daemon.http.call(method)
    assert reply["total_size"] == left
    assert "skipped_records" in warning_codes(reply)
    assert daemon.metrics().sum("slurmlens_source_skipped_records", source=source) == 1


@pytest.mark.parametrize(
    "spoil",
    [lambda text: text[:-40], lambda text: "", lambda text: "sinfo: error: try again\n"],
    ids=["cut off", "empty", "not a table"],
)
def test_unreadable_output_keeps_the_last_good_data(slurm, monitor, spoil):
    daemon = monitor().wait_ready()
    slurm.write("sinfo.txt", spoil(slurm.read("sinfo.txt")))
    wait_until(lambda: not daemon.source("nodes")["up"], "a failed refresh")
    assert daemon.http.call("ListGpuModels")["gpus"]["total"] == 82


def test_an_empty_queue_is_no_failure(slurm, monitor):
    with slurm.records("squeue.txt") as jobs:
        jobs.clear()
    assert monitor().wait_ready().http.call("ListJobs")["jobs"] == []


def test_a_state_never_seen_before_passes_through(slurm, monitor):
    slurm.update("squeue.txt", {"JOBID": "7"}, STATE="LEVITATING")
    jobs = monitor().wait_ready().http.call("ListJobs", phase=["UNKNOWN"])["jobs"]
    assert column(jobs, "state") == ["LEVITATING"]


@pytest.mark.parametrize("flag", ["--slurm-bin", "--replay"])
def test_a_release_before_21_08_gets_a_message_and_no_numbers(slurm, start_daemon, flag):
    slurm.write("version.txt", "slurm 20.11.9\n")
    slurm.replace("scontrol-config.txt", "25.11.7", "20.11.9")
    daemon = start_daemon(flag, slurm.folder).wait_tried()
    for method in ("ListGpuModels", "ListJobs"):
        error = daemon.http.error(method)
        assert error.status == "UNAVAILABLE"
        assert "21.08" in error.message
    assert daemon.metrics().sum("slurmlens_gpus") is None
