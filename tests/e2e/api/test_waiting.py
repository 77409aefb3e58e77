"""WaitJob, WaitJobs and WatchJobs."""

import contextlib
import os

import pytest

from harness.api import ApiError, pick
from harness.grpc_client import GrpcClient
from harness.waiting import wait_until

STARTED = {"STATE": "RUNNING", "REASON": "None", "NODELIST": "a100-01", "START_TIME": "1798188600"}
FAILED = {"STATE": "FAILED", "EXIT_CODE": "9:0", "END_TIME": "1798188700"}


def ending(reply):
    return (reply["reached"], *pick(reply["job"], "state", "exit_code"))


def change(message):
    return message["id"], message["job"]["state"]


@pytest.mark.parametrize(
    "job_id, until, expected",
    [
        ("2", "finished", (True, "FAILED", 3)),
        ("2", "started", (True, "FAILED", 3)),
        ("7", "started", (True, "RUNNING", None)),
        ("19", "started", (True, "SUSPENDED", None)),
    ],
)
def test_a_wait_for_the_past_ends_at_once(api, job_id, until, expected):
    assert ending(api.call("WaitJob", id=job_id, until=until)) == expected


def test_a_timeout_is_an_answer(client):
    reply = client.call("WaitJob", id="14_5", until="started", timeout_seconds=0.3)
    assert ending(reply) == (False, "PENDING", None)


@pytest.mark.parametrize(
    "fields, status, mention",
    [
        ({"id": "999"}, "NOT_FOUND", "999"),
        ({"id": "7", "until": "noon"}, "INVALID_ARGUMENT", "until"),
        ({"id": "7", "timeout_seconds": -1}, "INVALID_ARGUMENT", "timeout_seconds"),
        ({"id": "7", "timeout_seconds": float("nan")}, "INVALID_ARGUMENT", "timeout_seconds"),
    ],
)
def test_bad_waits(client, fields, status, mention):
    error = client.error("WaitJob", **fields)
    assert error.status == status and mention in error.message


def test_a_stream_of_waits_has_one_message_for_each_id_and_ends(client):
    with client.watch("WaitJobs", ids=["7", "2", "999", "seven", "2"], timeout_seconds=2) as stream:
        told = [(one["id"], one["error"]["status"] if "error" in one else ending(one)) for one in stream]
    failed = ("2", (True, "FAILED", 3))
    assert sorted(told) == [failed, failed, ("7", (False, "RUNNING", None)), ("999", "NOT_FOUND"), ("seven", "INVALID_ARGUMENT")]


def test_waits_end_as_the_job_starts_and_finishes(slurm, daemon, client):
    started = client.begin("WaitJob", id="26", until="started")
    finished = client.begin("WaitJob", id="26")
    daemon.wait_refreshed()
    slurm.set_job("26", **STARTED)
    assert ending(started()) == (True, "RUNNING", None)
    slurm.set_job("26", **FAILED)
    assert ending(finished()) == (True, "FAILED", 9)


def test_a_requeue_ends_no_wait(slurm, daemon, client):
    outcome = client.begin("WaitJob", id="5")
    for state in ("COMPLETING", "REQUEUED", "PENDING", "SPECIAL_EXIT", "RUNNING", "NEW_STATE"):
        slurm.set_job("5", STATE=state, EXIT_CODE="1:0", RESTART_COUNT="1")
        daemon.wait_refreshed()
    slurm.set_job("5", STATE="COMPLETED", EXIT_CODE="0:0")
    assert ending(outcome()) == (True, "COMPLETED", 0)


def test_an_observation_from_before_the_wait_does_not_end_it(slurm, start_daemon):
    api = start_daemon("--slurm-bin", slurm.folder, "--interval", "1h").wait_ready().http
    slurm.set_job("2", STATE="PENDING", RESTART_COUNT="1")
    assert ending(api.call("WaitJob", id="2", timeout_seconds=2)) == (False, "PENDING", None)


@pytest.mark.parametrize("until", ["started", "finished"])
def test_a_job_that_came_and_went_between_snapshots(slurm, daemon, client, until):
    outcome = client.begin("WaitJob", id="26", until=until)
    daemon.wait_refreshed()
    times = {"Start": "1798188600", "End": "1798188601"}
    slurm.set_accounted("26", State="FAILED", ExitCode="4:0", NodeList="a100-01", **times)
    slurm.forget("26")
    assert ending(outcome()) == (True, "FAILED", 4)


def test_a_wait_outlasts_accounting_that_lags(slurm, daemon):
    outcome = daemon.http.begin("WaitJob", id="5")
    daemon.wait_refreshed()
    slurm.forget("5")
    wait_until(lambda: ("sacct", ["5"]) in slurm.lookups(), "a question to accounting")
    daemon.wait_refreshed()
    slurm.set_accounted("5", State="FAILED", ExitCode="4:0", End="1798188601")
    assert ending(outcome()) == (True, "FAILED", 4)


def test_a_heterogeneous_job_finishes_with_its_last_component(slurm, daemon):
    outcome = daemon.http.begin("WaitJob", id="17")
    slurm.set_job("17", **FAILED)
    daemon.wait_refreshed()
    slurm.set_job("18", STATE="COMPLETED")
    assert outcome()["job"]["member_counts"] == {"FAILED": 1, "SUCCEEDED": 1}


def test_a_wait_rides_out_an_outage(slurm, daemon, client):
    slurm.fail()
    outcome = client.begin("WaitJob", id="5")
    wait_until(lambda: daemon.source("jobs")["stale"], "stale jobs")
    slurm.set_job("5", **FAILED)
    slurm.recover()
    assert ending(outcome()) == (True, "FAILED", 9)


def test_waits_and_watches_fail_once_jobs_are_withdrawn(slurm, monitor, transport):
    api = getattr(monitor("--max-age", "2s").wait_ready(), transport)
    outcome = api.begin("WaitJob", id="5")
    with api.watch(ids=["5"]) as stream:
        assert change(next(stream)) == ("5", "RUNNING")
        slurm.fail()
        with pytest.raises(ApiError, match="UNAVAILABLE"):
            list(stream)
    with pytest.raises(ApiError, match="UNAVAILABLE"):
        outcome()


def test_waiters_hold_no_thread_and_do_not_poll(slurm, daemon, transport):
    client = getattr(daemon, transport)
    outcomes = [client.begin("WaitJob", id="5") for _ in range(300)]
    client.call("WaitJob", id="2")
    daemon.wait_refreshed()
    # Only a lookup can answer this. It takes every job that is asked for, so none is left after it.
    assert client.error("GetJob", id="9999").status == "NOT_FOUND"
    lookups = slurm.lookups()
    runs = daemon.source("jobs")["runs"]
    wait_until(lambda: daemon.source("jobs")["runs"] >= runs + 15, "more snapshots", timeout=90)
    assert slurm.lookups() == lookups
    assert len(os.listdir(f"/proc/{daemon.process.pid}/task")) < 100
    slurm.set_job("5", **FAILED)
    assert {ending(outcome()) for outcome in outcomes} == {(True, "FAILED", 9)}


def test_a_waiter_that_hangs_up_is_let_go(daemon):
    def sockets():
        return len(os.listdir(f"/proc/{daemon.process.pid}/fd"))

    before = sockets()
    with contextlib.ExitStack() as stack:
        for target in ["/v1/jobs/5:wait", "/v1/jobs:watch?ids=5"] * 50:
            stack.enter_context(contextlib.closing(daemon.http.connect())).request("GET", target)
        wait_until(lambda: sockets() > before + 80, "the connections")
    wait_until(lambda: sockets() < before + 20, "the connections to close")


def test_open_calls_do_not_hold_up_the_stop(daemon):
    with contextlib.closing(GrpcClient(daemon.grpc.address)) as grpc:
        outcome = grpc.begin("WaitJob", id="5")
        with grpc.watch(ids=["5"]) as first, daemon.http.watch(ids=["5"]) as second:
            assert change(next(first)) == change(next(second)) == ("5", "RUNNING")
            daemon.stop()
        with pytest.raises(ApiError, match="UNAVAILABLE"):
            outcome()


def test_the_stop_answers_open_http_calls(daemon):
    outcome = daemon.http.begin("WaitJob", id="5")
    with daemon.http.watch(ids=["5"]) as stream:
        assert change(next(stream)) == ("5", "RUNNING")
        daemon.stop()
        for end in (outcome, lambda: next(stream)):
            with pytest.raises(ApiError, match="UNAVAILABLE: the daemon is stopping"):
                end()


def test_a_watch_sends_the_present_state_and_then_only_changes(slurm, daemon, client):
    with client.watch(ids=["26", "5"]) as stream:
        assert {change(next(stream)), change(next(stream))} == {("26", "PENDING"), ("5", "RUNNING")}
        slurm.set_job("6", **FAILED)
        daemon.wait_refreshed()
        for job_id, values in (("26", STARTED), ("26", FAILED), ("5", FAILED), ("5", STARTED)):
            slurm.set_job(job_id, **values)
            assert change(next(stream)) == (job_id, values["STATE"])


def test_a_watch_reports_an_unknown_id_and_goes_on(slurm, client):
    with client.watch(ids=["999", "5"]) as stream:
        first = {message["id"]: message for message in (next(stream), next(stream))}
        assert first["999"]["error"]["status"] == "NOT_FOUND" and "job" not in first["999"]
        slurm.set_job("5", **FAILED)
        assert change(next(stream)) == ("5", "FAILED")


def test_a_watch_follows_a_users_jobs_into_and_out_of_the_queue(slurm, client):
    with client.watch(user="dev") as stream:
        present = {change(next(stream)) for _ in range(3)}
        assert present == {("4", "TIMEOUT"), ("20", "RUNNING"), ("29", "PENDING")}
        slurm.add_jobs("40", like="5")
        slurm.add_jobs("41", like="29")
        assert change(next(stream)) == ("41", "PENDING")
        slurm.set_accounted("20", State="FAILED", ExitCode="4:0", End="1798188601")
        slurm.forget("4", "20")
        assert change(next(stream)) == ("20", "FAILED")


@pytest.mark.parametrize("fields", [{}, {"ids": ["seven"]}, {"ids": [str(n) for n in range(1, 1002)]}])
def test_bad_watches(api, fields):
    with api.watch(**fields) as stream, pytest.raises(ApiError, match="INVALID_ARGUMENT: id"):
        next(stream)


def test_a_slow_reader_is_dropped_and_can_resume(slurm, monitor):
    ids = [str(n) for n in range(1000, 4000)]
    slurm.add_jobs(*ids, like="29", USER="eve", COMMAND="/" + "x" * 4000)
    daemon = monitor().wait_ready()

    def dropped():
        labels = {"method": "WatchJobs", "code": "RESOURCE_EXHAUSTED"}
        return daemon.metrics().sum("slurmlens_requests_total", **labels)

    small_window = [("grpc.http2.bdp_probe", 0)]
    with contextlib.closing(GrpcClient(daemon.grpc.address, 120, small_window)) as grpc:
        with daemon.http.watch(user="eve") as first, grpc.watch(user="eve") as second:
            wait_until(lambda: dropped() == 2, "both readers to be dropped", timeout=60)
            assert daemon.http.job("1000")["user"] == "eve"
            for stream in (first, second):
                with pytest.raises(ApiError, match="RESOURCE_EXHAUSTED"):
                    list(stream)
        for api in (daemon.http, grpc):
            with api.watch(user="eve") as stream:
                assert sorted(next(stream)["id"] for _ in ids) == ids
