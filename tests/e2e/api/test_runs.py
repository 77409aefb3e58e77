"""A job's runs, ListRuns, and jobs whose ids were reused."""

import functools
import re
import shutil
import time
from datetime import datetime, timezone

import pytest

from harness.api import column, pick, warning_codes
from harness.cli import Cli
from harness.long_history import account_for_many
from harness.paths import FIXTURES
from harness.waiting import wait_until


@pytest.fixture(autouse=True)
def recent(slurm):
    slurm.move_to_present()


def timestamp(seconds):
    return datetime.fromtimestamp(int(seconds), timezone.utc).isoformat()


def states(api, job):
    return column(api.job(job)["runs"], "state")


@pytest.mark.parametrize("state, words", [("PREEMPTED", "was preempted and requeued"), ("NODE_FAIL", "was requeued when its node a100-01 failed")])
def test_a_requeued_job_keeps_its_first_run_and_says_why(slurm, daemon, client, state, words):
    before = client.job("5")
    assert [pick(run, "number", "state", "end_time") for run in before["runs"]] == [(0, "RUNNING", None)]
    slurm.requeue("5", state)
    wait_until(lambda: states(client, "5") == [state], "the cause")
    job = client.job("5")
    assert job["explanation"].startswith(f"It {words}. ") and job["submit_time"] == before["submit_time"]
    assert pick(job["runs"][0], "nodes", "gpus", "requeued") == (["a100-01"], 3, True)

    slurm.end_job("5", NODELIST="a100-02", START_TIME=str(int(time.time())))
    wait_until(lambda: states(client, "5") == [state, "COMPLETED"], "the second run")
    [listed] = client.call("ListFinishedJobs", ids=["5"])["jobs"]
    assert pick(listed, "state", "submit_time") == ("COMPLETED", before["submit_time"])
    assert [pick(run, "number", "nodes") for run in client.call("ListRuns", ids=["5"])["runs"]] == [(1, ["a100-02"]), (0, ["a100-01"])]
    metrics = daemon.wait_refreshed().metrics()  # The counters come with a snapshot, after the database has the run.
    assert metrics.sum("slurmlens_jobs_finished_total") == 1
    assert metrics.sum_by("state", "slurmlens_node_job_failures_total", node="a100-01") == {state.lower(): 1}
    assert metrics.sum("slurmlens_preemptions_total", partition="research") == (state == "PREEMPTED")
    assert state in Cli(daemon).output("job", "5")


def test_without_accounting_an_earlier_run_has_no_outcome(slurm, monitor):
    slurm.drop_accounting()
    client = monitor().wait_ready().http
    slurm.requeue("5", "PREEMPTED")
    wait_until(lambda: states(client, "5") == ["UNKNOWN"], "the requeue")
    reply = client.call("GetJob", id="5")
    assert warning_codes(reply) == ["runs_unknown"] and "end_time" not in reply["job"]["runs"][0]


def test_what_ran_on_a_node_at_a_time(slurm, monitor):
    night = int(time.time()) - 40000
    for job, start, end, node in (("900", -9000, 1, "a100-01"), ("901", -9000, 0, "a100-01"), ("902", 0, 60, "a100-01"), ("903", 1, 60, "a100-01"), ("904", -5, 5, "a100-02")):
        slurm.add_accounted(job, like="1", Submit=str(night - 9001), Start=str(night + start), End=str(night + end), NodeList=node)
    slurm.set_job("5", SUBMIT_TIME=str(night - 2), START_TIME=str(night - 1))
    daemon = monitor().wait_ready().wait_history()
    reply = daemon.grpc.call("ListRuns", at=timestamp(night), node="a100-01")
    assert column(reply["runs"], "job_id") == ["5", "902", "900"] and reply["total_size"] == 3
    assert column(daemon.http.call("ListRuns", until=timestamp(night + 2))["runs"], "job_id") == ["900", "901"]
    lines = Cli(daemon).output("history", "--runs", "--at", timestamp(night), "--nodelist", "a100-01", "--noheader").splitlines()
    assert [line.split()[0] for line in lines] == ["5", "902", "900"]


def test_pages_of_a_long_history_agree_in_any_order(slurm, start_daemon):
    rows = account_for_many(slurm, 9000)
    api = start_daemon("--replay", slurm.folder, "--interval", "100ms").wait_ready().wait_history().grpc
    by_end = sorted(rows, key=lambda row: (-row[6], -row[0]))
    failed = [row for row in by_end if row[2] == "FAILED"]
    for fields, expected in (({}, by_end), ({"state": ["FAILED"]}, failed), ({"order": "start_time"}, sorted(by_end, key=lambda row: row[5]))):
        ids = [str(row[0]) for row in expected]
        pages = list(api.pages("ListRuns", user="eve", page_size=2500, **fields))
        assert [run["job_id"] for page in pages for run in page["runs"]] == ids
        assert set(column(pages, "total_size")) == {len(ids)}
        assert column(api.call("ListFinishedJobs", user="eve", skip=5000, page_size=3, **fields)["jobs"], "id") == ids[5000:5003]


def test_a_quick_total_says_when_it_is_partial_and_leaves_the_pages_whole(slurm, start_daemon):
    rows = account_for_many(slurm, 30_000)
    daemon = start_daemon("--replay", slurm.folder, "--interval", "100ms").wait_ready().wait_history()
    ids = [str(row[0]) for row in sorted(rows, key=lambda row: (-row[6], -row[0]))]
    for api in (daemon.http, daemon.grpc):
        ask = functools.partial(api.call, "ListFinishedJobs", user="eve", page_size=5, quick_total=True)
        first = ask(partition="research")
        second = ask(partition="research", page_token=first["next_page_token"])
        assert column(first["jobs"] + second["jobs"], "id") == ids[:10]
        assert 20_000 < first["total_size"] == second["total_size"] < len(ids) and first["total_is_partial"] and second["total_is_partial"]
        for whole in (ask(), ask(partition="research", skip=20_000), ask(partition="research", order="id"), ask(name="x", quick_total=False)):
            assert pick(whole, "total_size", "total_is_partial") == (len(ids), False)
        others = ask(user="")["total_size"] - len(ids)
        assert column(ask(user="", skip=len(ids) + others - 5)["jobs"], "id") == ids[-5:]


def test_an_older_job_whose_id_was_reused_can_be_opened(slurm, monitor):
    then = int(time.time()) - 40000
    times = {"Submit": str(then), "Start": str(then + 1), "End": str(then + 60)}
    slurm.add_accounted("5_3", like="2", JobIDRaw="905", JobName="older", **times)
    slurm.add_accounted("7", like="2", JobName="older", **times)
    daemon = monitor().wait_ready().wait_history()
    older = daemon.http.call("ListFinishedJobs", name="older")["jobs"]
    assert column(older, "id") == ["7", "5_3"]
    for job in older:
        assert pick(daemon.http.job(job["id"], at=job["submit_time"], detail=True), "name", "exit_code") == ("older", 3)
    assert daemon.grpc.job("5", at=timestamp(then + 5))["member_counts"] == {"FAILED": 1}
    assert daemon.http.job("7")["name"] == daemon.http.job("7", at=timestamp(time.time()))["name"] == "uneven"
    assert daemon.http.error("GetJob", id="7", at=timestamp(then - 1)).status == "NOT_FOUND"
    assert "older" in Cli(daemon).output("job", "7", "--at", "5h")


def test_the_history_learns_the_causes_that_only_a_lookup_tells(slurm, monitor):
    end = str(int(time.time()) - 5000)
    slurm.add_accounted("900", like="2", ExitCode="0:0", End=end)
    slurm.add_accounted("900.batch", like="2.batch", State="CANCELLED", ExitCode="0:9", End=end)
    daemon = monitor().wait_ready().wait_history()
    slurm.set_accounted("5", State="CANCELLED by 0", End=str(int(time.time())))
    slurm.end_job("5", "CANCELLED")
    causes = {"5": "by root", "900": "signal 9"}
    wait_until(lambda: {job["id"]: job.get("end_cause") for job in daemon.http.call("ListFinishedJobs", ids=list(causes))["jobs"]} == causes, "both causes")


@pytest.mark.parametrize("release", ["21.08", "22.05", "25.11"])
@pytest.mark.parametrize("is_forgotten", [False, True])
def test_the_history_gives_a_cause_wherever_a_job_does(start_daemon, tmp_path, release, is_forgotten):
    cluster = shutil.copytree(FIXTURES / "unusual" / release, tmp_path / "cluster")
    if is_forgotten:
        records = (cluster / "squeue.txt").read_bytes().split(b"\x1e\n")
        ended = re.compile(rb"\x1f(COMPLETED|FAILED|CANCELLED|NODE_FAIL)\x1f")
        (cluster / "squeue.txt").write_bytes(b"\x1e\n".join(record for record in records if not ended.search(record)))
    daemon = start_daemon("--replay", cluster, "--interval", "100ms").wait_ready().wait_history()
    daemon.wait_refreshed()
    jobs = [job for job in daemon.http.call("ListFinishedJobs")["jobs"] if "array_task_ids" not in job]
    causes = [daemon.http.job(job["id"], detail=True, at=job["submit_time"]).get("end_cause") for job in jobs]
    assert [job.get("end_cause") for job in jobs] == causes and len(set(causes)) > 2


def test_steps_have_their_exit_codes(client):
    [batch] = client.job("2", detail=True)["steps"]
    assert pick(batch, "id", "exit_code", "signal", "exit_text") == ("2.batch", 3, 0, "exit code 3")
