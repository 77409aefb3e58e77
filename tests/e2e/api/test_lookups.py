"""A job that the snapshot lacks is looked up, at a cost to Slurm that has a ceiling."""

import contextlib
import time

import pytest

from harness.api import ApiError, column, pick, warning_codes
from harness.grpc_client import GrpcClient
from harness.waiting import wait_until

BURST = 10
LAST_TASK = {"JOBID'": "14_9", "ARRAY_TASK_ID": "9", "STATE": "COMPLETED", "REASON": "None"}


@pytest.fixture
def once(slurm, start_daemon):
    """Starts a daemon that takes one snapshot, so that only lookups bring news."""
    return lambda *flags: start_daemon("--slurm-bin", slurm.folder, "--interval", "1h", *flags).wait_ready()


def status_of(outcome):
    try:
        outcome()
    except ApiError as error:
        return error.status
    return "OK"


def end_array(slurm):
    """Leaves task 14_9 in the queue, completed. Accounting alone knows that 14_0 failed."""
    slurm.forget("15", "16")
    slurm.set_job("14", **LAST_TASK, NODELIST="plain-01", END_TIME="1798188700")
    for task, state, code in (("14_0", "FAILED", "7:0"), ("14_1", "COMPLETED", "0:0")):
        for line in (task, f"{task}.batch"):
            slurm.set_accounted(line, State=state, ExitCode=code, End="1798188599")


def test_jobs_in_the_snapshot_cost_nothing(slurm, once):
    api = once().http
    api.call("BatchGetJobs", ids=["2", "7", "14", "14_5", "17", "18", "21"], max_age_seconds=3600)
    assert slurm.lookups() == []


def test_a_new_job_is_found_in_the_controller_and_remembered(slurm, once):
    api = once().http
    slurm.add_jobs("40", like="26", NAME="new")
    job = api.job("40")
    assert pick(job, "name", "phase") == ("new", "PENDING")
    assert job["observed_at"] != api.job("26")["observed_at"]
    assert api.job("40") == job
    assert slurm.lookups() == [("squeue", ["40"])]


def test_a_forgotten_job_is_found_in_accounting_and_remembered(slurm, once):
    slurm.forget("2")
    api = once().http
    for _ in range(3):
        assert pick(api.job("2"), "name", "state", "exit_code") == ("done-failed", "FAILED", 3)
    assert slurm.lookups() == [("squeue", ["2"]), ("sacct", ["2"])]


def test_a_miss_is_not_remembered(slurm, once):
    api = once().http
    assert api.error("GetJob", id="40").status == "NOT_FOUND"
    slurm.add_jobs("40", like="5")
    assert api.job("40")["phase"] == "RUNNING"


def test_max_age_asks_again(slurm, once):
    api = once().http
    slurm.set_job("5", STATE="FAILED", EXIT_CODE="9:0")
    assert api.job("5")["phase"] == "RUNNING"
    assert pick(api.job("5", max_age_seconds=0), "phase", "exit_code") == ("FAILED", 9)
    assert api.job("5")["phase"] == "FAILED", "an older observation came back"
    assert slurm.lookups() == [("squeue", ["5"])]


@pytest.mark.parametrize("age", [-1, float("nan")])
def test_a_bad_max_age_is_named(api, age):
    error = api.error("GetJob", id="5", max_age_seconds=age)
    assert error.status == "INVALID_ARGUMENT" and "max_age_seconds" in error.message


def test_a_batch_is_one_command_for_each_source(slurm, once):
    slurm.forget("1", "2")
    api = once().http
    new = [str(n) for n in range(100, 200)]
    slurm.add_jobs(*new, like="5")
    results = api.call("BatchGetJobs", ids=[*new, "1", "2", "999"])["results"]
    assert [result["job"]["id"] for result in results[:-1]] == [*new, "1", "2"]
    assert results[-1]["error"]["status"] == "NOT_FOUND"
    # The first command of each kind may leave before the other ids have been asked for.
    assert len(slurm.lookups()) <= 4
    accounted = [n for command, ids in slurm.lookups() if command == "sacct" for n in ids]
    assert sorted(accounted) == ["1", "2", "999"]


def test_callers_share_a_lookup(slurm, once):
    daemon = once()
    slurm.add_jobs("40", like="5")
    slurm.hang("lookups")
    calls = [api.begin("GetJob", id="40") for api in [daemon.http, daemon.grpc] * 25]
    slurm.wait_hung("lookups")
    assert daemon.http.job("7")["name"] == "uneven", "a lookup holds up other calls"
    slurm.recover()
    assert {outcome()["job"]["id"] for outcome in calls} == {"40"}
    assert slurm.lookups() == [("squeue", ["40"])]


def test_random_ids_stay_within_the_budget_and_starve_no_one(slurm, once):
    began = time.monotonic()
    daemon = once()
    slurm.add_jobs("40", like="5")
    with contextlib.closing(GrpcClient(daemon.grpc.address, deadline=3)) as greedy:
        # Each of these calls is a command of its own, and they use up the burst.
        for job_id in range(900, 900 + BURST // 2):
            assert greedy.error("GetJob", id=str(job_id)).status == "NOT_FOUND"
        batches = [[str(10_000 * n + i) for i in range(1000)] for n in range(1, 11)]
        flood = [greedy.begin("BatchGetJobs", ids=ids) for ids in batches]
        assert daemon.http.job("40")["phase"] == "RUNNING"
        # Under a sanitizer, ten replies of this size can miss the caller's deadline.
        assert {status_of(outcome) for outcome in flood} <= {"OK", "RESOURCE_EXHAUSTED", "DEADLINE_EXCEEDED"}
    assert len(slurm.lookups()) <= BURST + (time.monotonic() - began)


def test_a_lookup_that_cannot_run_in_time_is_never_not_found(slurm, once):
    daemon = once()
    slurm.hang("lookups")
    with contextlib.closing(GrpcClient(daemon.grpc.address, deadline=2)) as hurried:
        batch = hurried.begin("BatchGetJobs", ids=["7", "41"])
        assert hurried.error("GetJob", id="40").status == "RESOURCE_EXHAUSTED"
        known, unknown = batch()["results"]
    assert known["job"]["name"] == "uneven"
    assert pick(unknown["error"], "code", "status") == (429, "RESOURCE_EXHAUSTED")


@pytest.mark.parametrize("command", ["squeue", "sacct"])
def test_a_failed_lookup_is_never_not_found(slurm, once, command):
    slurm.forget("2")
    api = once().http
    slurm.fail(command)
    assert api.error("GetJob", id="999").status == "UNAVAILABLE"
    slurm.recover()
    assert wait_until(lambda: api.attempt("GetJob", id="2"), "job 2")["job"]["exit_code"] == 3


def test_without_accounting_the_error_says_that_slurm_has_forgotten(slurm, once):
    slurm.drop_accounting()
    slurm.forget("2")
    error = once().http.error("GetJob", id="2")
    assert error.status == "NOT_FOUND" and "no longer remembers" in error.message


def test_a_bad_id_reaches_no_command(slurm, once):
    api = once().http
    ids = ["-1", "--me", "7;true", "$(true)", "7\n8", "7_", "7_[1-2]", "7.0", "0x7", "９", "9" * 30]
    for job_id in [*ids, "7,8"]:
        for method in ("GetJob", "WaitJob"):
            assert api.error(method, id=job_id).status == "INVALID_ARGUMENT", job_id
    results = api.call("BatchGetJobs", ids=ids)["results"]
    assert column(column(results, "error"), "status") == ["INVALID_ARGUMENT"] * len(ids)
    assert slurm.lookups() == []


def test_an_ended_array_accounts_for_tasks_that_left_the_queue(slurm, once):
    end_array(slurm)
    api = once().http
    job = api.job("14")
    assert pick(job, "phase", "exit_code", "array_tasks") == ("FAILED", 7, 3)
    assert job["member_counts"] == {"FAILED": 1, "SUCCEEDED": 2}
    assert api.call("WaitJob", id="14")["job"]["phase"] == "FAILED"
    assert pick(api.job("14_0"), "phase", "exit_code") == ("FAILED", 7)


@pytest.mark.parametrize("forgotten", [[], ["14"]], ids=["listed", "forgotten"])
def test_an_early_look_at_an_array_does_not_decide_its_outcome(slurm, monitor, forgotten):
    slurm.forget("15", "16")
    for task in ("14_0", "14_1"):
        slurm.set_accounted(task, State="COMPLETED", End="1798188599")
    daemon = monitor().wait_ready()
    assert daemon.http.job("14_0")["phase"] == "SUCCEEDED"  # sacct has no row for the rest yet.

    now = str(int(time.time()) + 1)
    own = {"User": "ben", "Submit": "1798188553", "End": now}
    slurm.set_accounted("1", JobID="14_2", JobIDRaw="50", State="FAILED", ExitCode="7:0", **own)
    slurm.set_accounted("2", JobID="14_9", JobIDRaw="14", State="COMPLETED", ExitCode="0:0", **own)
    slurm.set_job("14", **LAST_TASK, END_TIME=now)
    slurm.forget(*forgotten)
    daemon.wait_refreshed()
    assert daemon.http.job("14")["member_counts"] == {"SUCCEEDED": 3, "FAILED": 1}


def end_task_of_departed_array(slurm):
    """Returns the present time. Task 14_0 ended a minute before it."""
    now = int(time.time())
    slurm.forget("14", "15", "16")
    slurm.set_accounted("14_0", State="COMPLETED", End=str(now - 60))
    return now


def test_a_task_that_has_just_ended_is_looked_up_without_its_departed_array(slurm, once):
    end_task_of_departed_array(slurm)
    assert once("--history", "0").http.job("14_0")["phase"] == "SUCCEEDED"
    assert slurm.lookups() == [("squeue", ["14_0"]), ("sacct", ["14_0"])]


@pytest.mark.parametrize("has_history", [False, True])
def test_a_task_from_before_the_controller_lost_its_state_is_not_of_the_latest_job(slurm, once, has_history):
    now = end_task_of_departed_array(slurm)
    slurm.update("squeue.txt", {}, SUBMIT_TIME=str(now - 30))
    slurm.set_accounted("2", JobID="14_9", JobIDRaw="14", User="ben", Submit=str(now - 30), End=str(now - 20))
    daemon = once().wait_history(hours=0.1) if has_history else once("--history", "0")
    assert daemon.http.error("GetJob", id="14_0").status == "NOT_FOUND"


def test_detail_counts_the_departed_tasks_of_a_running_array(slurm, once):
    slurm.forget("15")
    slurm.set_accounted("14_0", State="FAILED", ExitCode="7:0", End="1798188599")
    job = once().http.job("14", detail=True)
    assert job["member_counts"] == {"FAILED": 1, "RUNNING": 1, "PENDING": 8}
    assert pick(job, "phase", "array_tasks") == ("RUNNING", 10)


def test_without_accounting_an_ended_array_has_a_warning(slurm, once):
    end_array(slurm)
    slurm.drop_accounting()
    assert "tasks_unknown" in warning_codes(once().http.call("GetJob", id="14"))


def test_an_array_does_not_succeed_because_accounting_is_down(slurm, once):
    end_array(slurm)
    slurm.fail("sacct")
    assert once().http.error("GetJob", id="14").status == "UNAVAILABLE"


def test_detail_that_cannot_be_read_is_a_warning(slurm, once):
    api = once().http
    slurm.fail("lookups")
    reply = api.call("GetJob", id="7", detail=True)
    assert "detail_unknown" in warning_codes(reply)
    assert pick(reply["job"], "gpus", "steps") == (11, [])
    assert not any("gpus" in replica for replica in reply["job"]["roles"][0]["replicas"])


def test_a_hung_lookup_does_not_hold_up_the_stop(slurm, once):
    daemon = once()
    slurm.hang("lookups")
    with contextlib.closing(daemon.http.connect()) as connection:
        connection.request("GET", "/v1/jobs/40")
        slurm.wait_hung("lookups")
        daemon.stop()
