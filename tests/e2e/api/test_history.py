"""ListFinishedJobs, its metrics, and what it spares."""

import os
import tempfile
import time
from datetime import datetime, timezone

import pytest

from harness.api import column, pick, warning_codes
from harness.callers import ORDINARY_UID, OrdinaryUser
from harness.cli import Cli
from harness.http_client import HttpClient
from harness.paths import FIXTURES, RELEASES
from harness.waiting import wait_until

FINISHED = "slurmlens_jobs_finished_total"


@pytest.fixture(autouse=True)
def recent(slurm):
    slurm.move_to_present()


@pytest.fixture
def open_folder():
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield folder


def ids(api, **fields):
    return column(api.call("ListFinishedJobs", **fields)["jobs"], "id")


def timestamp(seconds):
    return datetime.fromtimestamp(int(seconds), timezone.utc).isoformat()


def seconds_of(text):
    return datetime.fromisoformat(text).timestamp()


@pytest.mark.parametrize("release", RELEASES)
def test_a_recording_has_the_history_of_its_time(start_daemon, release):
    daemon = start_daemon("--replay", FIXTURES / release).wait_ready()
    jobs = daemon.http.call("ListFinishedJobs")["jobs"]
    # Accounting may add who cancelled a job between two calls.
    wait_until(lambda: daemon.http.call("ListFinishedJobs")["jobs"] == daemon.grpc.call("ListFinishedJobs")["jobs"], "the transports to agree")
    assert {job["id"]: pick(job, "state", "exit_code") for job in jobs} == {
        "1": ("COMPLETED", 0),
        "2": ("FAILED", 3),
        "3": ("CANCELLED", 0),
        "4": ("TIMEOUT", 0),
    }
    order = [(job["end_time"], int(job["id"])) for job in jobs]
    assert order == sorted(order, reverse=True)


def test_filters_times_and_pages(daemon, client):
    everything = daemon.wait_history().http.call("ListFinishedJobs")["jobs"]
    assert column(everything, "id") == ["4", "3", "2", "1"]
    end = seconds_of(everything[0]["end_time"])
    assert ids(client, since=timestamp(end)) == ["4"]
    assert ids(client, until=timestamp(end)) == ["3", "2", "1"]
    assert ids(client, users=["ana", "ben"]) == ["2", "1"]
    assert ids(client, user="ben") == ids(client, phase=["failed"], q="FAIL") == ["2"]
    assert ids(client, min_gpus=1) == ids(client, node="a100-01") == ["1"]
    for order, expected in (("", ["4", "3", "2", "1"]), ("state", ["3", "1", "2", "4"])):
        pages = client.pages("ListFinishedJobs", page_size=1, order=order)
        assert [job["id"] for page in pages for job in page["jobs"]] == expected
    error = client.error("ListFinishedJobs", since=timestamp(end), until=timestamp(end - 1))
    assert error.status == "INVALID_ARGUMENT" and "until" in error.message


def test_a_forgotten_job_keeps_its_exit_code_and_log_and_costs_no_sacct(slurm, daemon, client):
    slurm.end_job("7", "FAILED", "137:0", STDOUT="/logs/%x.out")
    slurm.set_accounted("7", State="FAILED", ExitCode="9:0")
    wait_until(lambda: "7" in ids(client), "job 7 in the history")
    slurm.forget("7")
    daemon.wait_refreshed()
    [listed] = client.call("ListFinishedJobs", ids=["7"])["jobs"]
    for job in (listed, client.job("7")):
        assert pick(job, "exit_code", "exit_code_uncertain", "stdout_path") == (137, None, "/logs/uneven.out")
    assert slurm.lookups() == []
    assert client.job("7", max_age_seconds=0)["exit_code"] == 137
    assert client.call("WaitJob", id="7")["job"]["exit_code"] == 137
    assert "sacct" not in dict(slurm.lookups())


def test_a_wait_asks_the_controller_since_a_finished_job_can_be_requeued(slurm, monitor):
    daemon = monitor("--interval", "1h").wait_ready()
    slurm.set_job("2", STATE="PENDING", RESTART_COUNT="1")
    assert "2" in ids(daemon.http)
    assert daemon.http.job("2", max_age_seconds=0)["phase"] == "PENDING"
    assert pick(daemon.grpc.call("WaitJob", id="2", timeout_seconds=0.3), "reached") == (False,)


def test_a_requeued_job_leaves_the_list_and_counts_once(slurm, daemon):
    slurm.end_job("5", "FAILED", "1:0")
    wait_until(lambda: daemon.metrics().sum(FINISHED) == 1, "the count")
    slurm.set_job("5", STATE="PENDING", RESTART_COUNT="1")
    wait_until(lambda: "5" not in ids(daemon.http), "job 5 to leave the history")
    slurm.end_job("5")
    wait_until(lambda: ids(daemon.http, state=["COMPLETED"]) == ["5", "1"], "its second end")
    metrics = daemon.wait_refreshed().metrics()
    assert metrics.sum(FINISHED) == metrics.sum(FINISHED, partition="research", state="failed") == 1
    assert metrics.sum_by("node", "slurmlens_node_job_failures_total", state="failed") == {"a100-01": 1}
    assert metrics.sum_by("gpus", "slurmlens_job_wait_seconds_count", partition="research") == {"0": 0, "1": 0, "2-4": 1, "5-8": 0, "9+": 0}
    assert metrics.promtool_complaints() == ""


def test_node_series_can_be_turned_off_and_history_too(slurm, monitor):
    daemon = monitor("--no-node-metrics", "--history", "0").wait_ready()
    slurm.end_job("5", "FAILED", "1:0")
    wait_until(lambda: daemon.metrics().sum(FINISHED) == 1, "the count")
    daemon.wait_refreshed()
    assert daemon.metrics().sum(FINISHED) == 1
    assert daemon.metrics().sum("slurmlens_node_job_failures_total") is None
    assert ids(daemon.http) == [] and slurm.runs("sacct") == 0


@pytest.mark.parametrize("version, uncertain", [("25.05.3", True), ("25.11.0", None)])
def test_jobs_from_before_the_start_come_from_accounting_and_are_not_counted(slurm, monitor, version, uncertain):
    slurm.write("version.txt", f"slurm {version}\n")
    slurm.forget("1", "2", "3")
    slurm.replace("scontrol-config.txt", "= 3600 sec", "= 10 sec")
    daemon = monitor().wait_ready().wait_history()
    jobs = {job["id"]: job for job in daemon.grpc.call("ListFinishedJobs")["jobs"]}
    assert sorted(jobs) == ["1", "2", "3", "4"]
    assert pick(jobs["2"], "exit_code", "exit_code_uncertain") == (3, uncertain)
    assert pick(jobs["3"], "cancelled_by") == ("6003",)
    assert daemon.metrics().sum(FINISHED) == 0
    assert ("exit code 3 or 131" in Cli(daemon).output("history")) == bool(uncertain)


def test_gpus_that_accounting_does_not_count_are_unknown(slurm, monitor):
    slurm.replace("scontrol-config.txt", ",gres/gpu,", ",")
    slurm.replace("scontrol-config.txt", "= 3600 sec", "= 10 sec")
    slurm.forget("2")
    daemon = monitor().wait_ready().wait_history()
    assert {job["id"]: job.get("gpus") for job in daemon.http.call("ListFinishedJobs")["jobs"]} == {"1": 2, "2": None, "3": 0, "4": 0}
    assert Cli(daemon).output("history", "-j", "2", "--noheader").endswith(" -  exit code 3\n")


def test_an_array_from_before_the_start_is_not_judged_by_its_ended_tasks_alone(slurm, monitor):
    slurm.replace("scontrol-config.txt", "= 3600 sec", "= 10 sec")
    slurm.forget("15")  # Accounting has no end for this task.
    slurm.end_job("16")
    slurm.end_job("14")
    assert monitor().wait_ready().wait_history().http.job("14")["phase"] == "UNKNOWN"


def test_a_failing_sacct_leaves_a_gap_that_is_said_and_then_filled(slurm, monitor):
    slurm.fail("sacct")
    daemon = monitor().wait_ready()
    wait_until(lambda: daemon.source("history")["failures"], "a failure")
    reply = daemon.http.call("ListFinishedJobs")
    assert warning_codes(reply) == ["source_down"] and reply["total_size"] == 4
    assert seconds_of(reply["covered_since"]) > time.time() - 3700
    assert "the history is whole only from" in Cli(daemon).run("history", "--since", "2h").stderr
    slurm.recover()
    assert "whole only" not in Cli(daemon.wait_history()).run("history", "--since", "2h").stderr


def test_without_accounting_it_has_what_the_daemon_saw(slurm, monitor):
    slurm.drop_accounting()
    daemon = monitor().wait_ready()
    slurm.forget("2")
    daemon.wait_refreshed()
    reply = daemon.http.call("ListFinishedJobs")
    assert column(reply["jobs"], "id") == ["4", "3", "2", "1"] and warning_codes(reply) == []
    slurm.forget("5")
    wait_until(lambda: seconds_of(daemon.http.call("ListFinishedJobs")["covered_since"]) > time.time() - 60, "a gap")
    assert daemon.http.job("2")["exit_code"] == 3
    assert daemon.http.error("GetJob", id="5").status == "NOT_FOUND"


def test_a_running_array_keeps_the_tasks_that_the_controller_forgot(slurm, daemon):
    slurm.end_job("15", "FAILED", "1:0")
    wait_until(lambda: "14_0" in ids(daemon.http), "the task in the history")
    slurm.forget("15")
    daemon.wait_refreshed()
    job = daemon.http.job("14")
    assert pick(job, "member_counts", "failed_task_ids") == ({"FAILED": 1, "RUNNING": 1, "PENDING": 8}, "0")
    assert daemon.http.job("15")["id"] == "14_0" and slurm.lookups() == []


def test_a_user_sees_only_their_own_private_history(slurm, monitor, transport, open_folder):
    slurm.make_private("jobs")
    slurm.set_job("2", UID=str(ORDINARY_UID))
    daemon = monitor(f"--{transport}", f"unix:{open_folder}/s")
    anyone = HttpClient(daemon.addresses("http", count=2 if transport == "http" else 1)[-1])
    wait_until(lambda: anyone.request("/readyz").status == 200, "/readyz")
    user = OrdinaryUser(daemon.client(transport))
    slurm.forget("1", "2", "3", "4")
    wait_until(lambda: user.call("ListJobs", state=["FAILED"])["total_size"] == 0, "the purge")
    assert ids(user) == ["2"] and ids(user, user="ana") == ids(user, ids=["1"]) == []
    assert user.error("GetJob", id="1").status == "NOT_FOUND"
    hidden, absent = (user.call("ListJobs", ids=[job])["snapshot"]["warnings"][-1]["message"] for job in ("5", "9999"))
    assert hidden.replace("5", "9999") == absent
