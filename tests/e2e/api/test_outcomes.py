"""Outcomes that one lab cluster cannot produce, and what waits and watches make of them."""

import pytest

from harness.api import pick, warning_codes
from harness.cli import Cli
from harness.waiting import wait_until


@pytest.mark.parametrize("known_to", ["controller", "accounting"])
def test_a_wait_ends_when_a_federation_starts_the_job_elsewhere(slurm, daemon, client, known_to):
    outcome = client.begin("WaitJob", id="26", until="started")
    daemon.wait_refreshed()
    slurm.set_accounted("26", State="REVOKED")
    slurm.set_job("26", STATE="REVOKED") if known_to == "controller" else slurm.forget("26")
    with pytest.raises(Exception, match="FAILED_PRECONDITION.*elsewhere"):
        outcome()
    reply = client.call("GetJob", id="26")
    assert pick(reply["job"], "state", "phase") == ("REVOKED", "UNKNOWN")
    assert "elsewhere" in reply["job"]["explanation"] and "job_elsewhere" in warning_codes(reply)


def test_a_wait_on_a_runaway_job_ends_without_a_new_snapshot(slurm, monitor):
    slurm.forget("5")
    daemon = monitor("--interval", "1h").wait_ready()
    result = Cli(daemon).run("wait", "5")
    assert (result.returncode, "runaway" in result.stderr) == (5, True)
    assert slurm.lookups().count(("sacct", ["5"])) == 2


def test_at_its_timeout_a_wait_on_a_runaway_job_is_an_error(slurm, monitor):
    slurm.forget("5")
    client = monitor("--interval", "1h").wait_ready().http
    error = client.error("WaitJob", id="5", timeout_seconds=4)
    assert (error.status, "runaway" in error.message) == ("FAILED_PRECONDITION", True)


def test_a_watch_says_when_a_job_becomes_a_runaway(slurm, client):
    with client.watch(ids=["5"]) as messages:
        assert next(messages)["job"]["phase"] == "RUNNING"
        slurm.forget("5")
        message = next(messages)
        assert message["job"]["phase"] == "UNKNOWN" and "runaway_job" in warning_codes(message)


def test_an_array_that_has_lost_a_task_has_no_outcome(slurm, daemon):
    slurm.forget("14", "15")
    slurm.set_accounted("14_1", State="COMPLETED")
    slurm.set_job("16", STATE="COMPLETED")
    reply = daemon.http.call("GetJob", id="14", max_age_seconds=0)
    assert reply["job"]["member_counts"] == {"SUCCEEDED": 1, "UNKNOWN": 1}
    assert (reply["job"]["phase"], warning_codes(reply)) == ("UNKNOWN", ["runaway_job"])


def test_a_requeued_task_in_the_arrays_row_counts_once(slurm, daemon):
    slurm.forget("15")
    slurm.set_job("14", ARRAY_TASK_ID="0,2-9")
    slurm.set_accounted("14_0", State="REQUEUED")
    job = daemon.http.job("14", detail=True, max_age_seconds=0)
    assert job["member_counts"] == {"PENDING": 9, "RUNNING": 1}


def test_out_of_memory_is_said_in_words(slurm, daemon, client):
    slurm.set_job("5", STATE="OUT_OF_MEMORY", EXIT_CODE="0:125")
    job = client.call("WaitJob", id="5")["job"]
    assert pick(job, "phase", "signal", "explanation") == ("FAILED", None, "It ran out of memory.")
    result = Cli(daemon).run("wait", "5")
    assert (result.returncode, result.stdout) == (1, "5 OUT_OF_MEMORY. It ran out of memory.\n")


def test_an_id_of_32_bits_reaches_no_command(slurm, client):
    for job_id in ("2147483648", "2147483648_1", "4294967279+0"):
        assert client.error("GetJob", id=job_id).status == "NOT_FOUND"
    assert client.error("WaitJob", id="2147483648").status == "NOT_FOUND"
    assert slurm.lookups() == []
    assert client.error("GetJob", id="2147483647").status == "NOT_FOUND"
    assert ("squeue", ["2147483647"]) in slurm.lookups()


def cancel_by_root(slurm, raw_id):
    slurm.end_job(raw_id, "CANCELLED", "0:15")
    with slurm.records("squeue.txt") as records:
        [end] = [record["END_TIME"] for record in records if record["JOBID"] == raw_id]
    slurm.set_accounted(raw_id, State="CANCELLED by 0", End=end)


@pytest.mark.parametrize("job", ["5", "26"])  # The second has never started.
def test_detail_says_who_cancelled_a_job(slurm, monitor, job):
    cancel_by_root(slurm, job)
    assert monitor("--history", "0").wait_ready().http.job(job, detail=True)["cancelled_by"] == "root"


@pytest.mark.parametrize("job", ["5", "26"])
def test_the_history_says_who_cancelled_a_job_that_is_still_in_the_queue(slurm, monitor, job):
    slurm.move_to_present()
    api = monitor().wait_ready().http
    cancel_by_root(slurm, job)
    wait_until(lambda: api.job(job).get("cancelled_by") == "root", "who cancelled it")
    assert "has_left_queue" not in api.job(job)
