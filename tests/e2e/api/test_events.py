"""ListEvents and WatchEvents."""

import contextlib
import itertools
import os
import shutil
import tempfile
import time

import pytest

from harness.api import ApiError, column, pick, warning_codes
from harness.callers import ORDINARY_UID, OrdinaryUser
from harness.daemon import Daemon
from harness.events import brief, read_all, wait_for
from harness.http_client import HttpClient
from harness.paths import FIXTURES
from harness.unused import wait_indices
from harness.waiting import wait_until



@pytest.fixture(autouse=True)
def recent(slurm):
    slurm.move_to_present()


def of_jobs(events):
    """The fixture has a job whose dependency has failed."""
    return [one for one in events if one["kind"] != "job_never_starts"]


def test_a_recording_has_the_events_of_its_time(api):
    events = wait_for(api, "node_down a100-06")
    assert brief(one for one in events if one.get("job", {}).get("id") == "2") == ["job_submitted 2", "job_started 2", "job_ended 2"]
    [array] = (one for one in events if one["kind"] == "job_submitted" and one["job"]["id"].startswith("14"))
    assert pick(array["job"], "array_tasks", "array_task_ids", "state") == (10, "0-9", "PENDING")


def test_each_event_has_its_job_as_it_was_then(slurm, daemon, client):
    slurm.submit("100", NAME="a\x1b[2Jb", STATE="FAILED", EXIT_CODE="137:0", END_TIME=str(int(time.time()) + 1), STDOUT="/logs/%j.out")
    submitted, started, ended = wait_for(client, "job_ended 100", ids=["100"])
    assert pick(submitted["job"], "phase", "nodes", "start_time", "exit_code") == ("PENDING", [], None, None) and "run" not in submitted
    assert pick(started["job"], "phase", "nodes", "end_time", "exit_code") == ("RUNNING", ["a100-01"], None, None)
    assert pick(ended["job"], "phase", "exit_code", "stdout_path") == ("FAILED", 137, "/logs/100.out")
    assert pick(ended["run"], "number", "state", "gpus") == (0, "FAILED", 3)
    assert ended["message"] == r"Job 100 (a\x1b[2Jb) ended as FAILED: exit code 137."


def test_a_preemption_has_its_cause(slurm, daemon, client):
    slurm.requeue("5", "PREEMPTED")
    [event] = wait_for(client, "job_requeued 5", ids=["5"])
    assert pick(event["run"], "state", "requeued") == ("PREEMPTED", True)
    assert pick(event["job"], "state", "restart_count") == ("PENDING", 1)
    assert event["message"] == "Job 5 (typed) was preempted and requeued."


def test_nodes_tell_when_they_leave_and_return(slurm, daemon, client):
    for state, reason, kind in (("mixed+drain", "fan", "node_drained"), ("down", "dead", "node_down"), ("mixed", "none", "node_resumed")):
        slurm.update("sinfo.txt", {"NODELIST": "a100-01"}, STATECOMPLETE=state, REASON=reason)
        events = wait_for(client, f"{kind} a100-01", kinds=["node_down", "node_drained", "node_resumed"], nodes="a100-01")
    assert [one["node"].get("reason") for one in events] == ["fan", "dead", None]
    assert len(read_all(client, partitions=["debug"], kinds=["node_down"])[0]) == 1
    assert read_all(client, partitions=["cpu"], kinds=["node_down"])[0] == read_all(client, users=["ana"], kinds=["node_down"])[0] == []


def test_a_job_is_told_once_that_it_nears_its_limit_or_will_never_start(slurm, monitor, tmp_path):
    slurm.set_job("5", END_TIME=str(int(time.time()) + 3000))
    slurm.set_job("7", END_TIME=str(int(time.time()) + 4000))
    slurm.submit("100", STATE="PENDING", REASON="DependencyNeverSatisfied", NODELIST="")
    for _ in range(2):
        with monitor("--state-dir", tmp_path) as daemon:
            daemon.wait_ready().wait_refreshed()
            events = wait_for(daemon.http, "job_never_starts 100", kinds=["job_near_limit", "job_never_starts"], ids=["5", "7", "100"])
            daemon.kill()
        assert brief(events) == ["job_near_limit 5", "job_never_starts 100"]
    assert events[0]["message"].endswith(" of its 2d left.")


def test_unused_gpus_are_an_event():
    with Daemon("--replay", FIXTURES / "made-up-gpu-use", "--interval", "1h") as daemon:
        unused = column(wait_indices(daemon).http.call("ListUnusedGpus")["jobs"], "id")
        for job in unused:
            events = wait_for(daemon.http, f"job_gpus_unused {job}", kinds=["job_gpus_unused"])
        assert sorted(one["job"]["id"] for one in events) == sorted(unused) and " for 30m" in events[0]["message"]


def test_pages_filters_and_cursors(api):
    everything = wait_for(api, "node_down a100-06")
    assert read_all(api, page_size=7)[0] == everything
    middle = everything[10]
    assert read_all(api, middle["cursor"])[0] == everything[11:]
    assert read_all(api, since=middle["time"])[0] == [one for one in everything if one["time"] >= middle["time"]]
    bens = [one for one in everything if one.get("job", {}).get("user") == "ben"]
    assert read_all(api, users=["ben"], page_size=2)[0] == read_all(api, users=["6002"])[0] == bens
    assert warning_codes(api.call("ListEvents", users=["bne"])) == ["unknown_name"]
    assert "job_ended" in api.error("ListEvents", kinds=["ended"]).message
    assert api.error("ListEvents", after="7").status == "INVALID_ARGUMENT"


def test_a_stream_begins_now_or_at_a_cursor(slurm, daemon, transport):
    api = daemon.client(transport)
    slurm.end_job("5")
    cursor = wait_for(api, "job_ended 5")[-1]["cursor"]
    slurm.end_job("6")
    wait_for(api, "job_ended 6")
    with api.watch("WatchEvents", after=cursor) as resumed, daemon.http.watch("WatchEvents") as fresh:
        slurm.end_job("7")
        assert brief(one["event"] for one in itertools.islice(resumed, 2)) == ["job_ended 6", "job_ended 7"]
        assert brief([next(fresh)["event"]]) == ["job_ended 7"]


def test_a_browser_resumes_by_the_id_of_the_last_event(api):
    first, second, third = read_all(api)[0][:3]
    with contextlib.closing(api.connect()) as connection:
        connection.request("GET", f"/v1/events:watch?after={first['cursor']}", headers={"Last-Event-ID": second["cursor"]})
        assert connection.getresponse().readline().decode() == f"id: {third['cursor']}\n"


def test_a_followed_users_jobs_do_not_wait_for_a_snapshot(slurm, monitor):
    daemon = monitor("--interval", "1h").wait_ready()
    with daemon.http.watch("WatchEvents", users=["ana"], kinds=["job_started", "job_requeued"]) as stream:
        slurm.submit("100")
        slurm.submit("101", USER="ben", UID="6002")
        assert brief([next(stream)["event"]]) == ["job_started 100"]
        slurm.requeue("5", "NODE_FAIL")
        assert next(stream)["event"]["run"]["failed_node"] == "a100-01"
    assert slurm.runs("squeue") == 1 and read_all(daemon.http, ids=["101"])[0] == []


def test_a_cursor_that_cannot_be_served_says_why(slurm, monitor, tmp_path):
    flags = ("--state-dir", tmp_path / "state", "--history-max-jobs", "2")
    (tmp_path / "state").mkdir()
    with monitor(*flags) as daemon:
        start = read_all(daemon.wait_ready().http)[1]
        assert "of another database" in monitor().wait_ready().http.error("ListEvents", after=start).message
    shutil.copytree(tmp_path / "state", tmp_path / "backup")
    with monitor(*flags) as daemon:
        daemon.wait_ready()
        for job in ("5", "6", "7"):
            slurm.end_job(job)
            last = wait_for(daemon.http, f"job_ended {job}")[-1]["cursor"]
        error = daemon.grpc.error("ListEvents", after=start)
        assert error.status == "FAILED_PRECONDITION" and "too old" in error.message
        with pytest.raises(ApiError, match="too old"), daemon.http.watch("WatchEvents", after=start) as stream:
            next(stream)
    slurm.fail("squeue")
    restored = monitor("--state-dir", tmp_path / "backup").wait_tried()
    assert "restored" in restored.http.error("ListEvents", after=last).message


def test_without_a_history_there_are_no_events(monitor):
    assert "--history 0" in monitor("--history", "0").wait_ready().http.error("ListEvents").message


def test_an_end_while_the_daemon_is_away_comes_from_accounting_or_is_a_gap(slurm, monitor, tmp_path):
    with monitor("--state-dir", tmp_path) as daemon:
        cursor = read_all(daemon.wait_ready().http, ids=["5"])[1]
        daemon.kill()
    slurm.set_accounted("5", State="FAILED", ExitCode="3:0", End=str(int(time.time())))
    slurm.forget("5")
    with monitor("--state-dir", tmp_path) as daemon:
        [ended] = of_jobs(wait_for(daemon.wait_ready().http, "job_ended 5", cursor))
        assert pick(ended["job"], "exit_code", "stdout_path") == (3, "/dev/null")
    slurm.drop_accounting()
    slurm.forget("6")
    events = wait_for(monitor("--state-dir", tmp_path).wait_ready().http, "gap 6", ended["cursor"], kinds=["job_ended"])
    assert set(column(events, "kind")) == {"gap"}


@pytest.fixture
def private(slurm, monitor):
    """A daemon, and a user of it who owns job 5 alone."""
    slurm.make_private("jobs")
    slurm.set_job("5", UID=str(ORDINARY_UID))
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        daemon = monitor("--http", f"unix:{folder}/s")
        anyone = HttpClient(daemon.addresses("http", count=2)[-1])
        wait_until(lambda: anyone.request("/readyz").status == 200, "/readyz")
        yield anyone, OrdinaryUser(daemon.client("http"))


def test_a_user_learns_nothing_of_private_jobs(slurm, private):
    anyone, user = private
    cursor = read_all(user)[1]
    # The cursor of an empty page moves whether or not anything has happened.
    assert len({read_all(user, cursor)[1] for _ in range(3)}) == 3
    for job in ("6", "7", "5"):
        slurm.end_job(job)
    assert brief(wait_for(user, "job_ended 5", cursor)) == ["job_ended 5"]
    assert pick(user.call("ListEvents", after=cursor, page_size=1), "has_more") == (False,)
    assert brief(read_all(user, newest_first=True, kinds=["job_ended"], ids=["5", "6", "7"])[0]) == ["job_ended 5"]
    assert read_all(user, ids=["6"])[0] == read_all(user, users=["ben"])[0] == []
    assert column(user.call("ListRuns")["runs"], "job_id") == ["5"] and user.call("ListRuns", users=["ben"])["total_size"] == 0
    assert anyone.error("ListEvents").status == anyone.error("ListRuns").status == "UNAUTHENTICATED"
    assert anyone.call("ListEvents", kinds=["node_down"])["events"] == []


def test_a_reader_passes_no_event_that_it_may_see_once_the_rules_are_known(slurm, monitor, tmp_path):
    with monitor("--state-dir", tmp_path) as daemon:
        daemon.wait_ready()
        slurm.requeue("5", "PREEMPTED")  # So its run is accounting's.
        wait_for(daemon.http, "job_requeued 5")
    slurm.fail("sacctmgr")
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        daemon = monitor("--state-dir", tmp_path, "--http", f"unix:{folder}/s")
        user = OrdinaryUser(daemon.client("http"))
        page = wait_until(lambda: user.attempt("ListEvents", ids=["5"]), "the controller's rules")
        assert page["events"] == [] and "partial_history" in warning_codes(page)
        slurm.recover()
        assert brief(wait_for(user, "job_requeued 5", page["cursor"], ids=["5"])) == ["job_requeued 5"]


@pytest.mark.parametrize("filters", [{}, {"users": ["ben"]}, {"kinds": ["job_ended", "node_down"]}, {"nodes": "a100-0[1-6]"}])
def test_newest_first_is_the_same_list_backwards(api, filters):
    wait_for(api, "node_down a100-06")
    oldest_first = read_all(api, **filters)[0]
    assert len(oldest_first) > 3 and read_all(api, newest_first=True, page_size=3, **filters)[0] == oldest_first[::-1]
    assert read_all(api, oldest_first[2]["cursor"], newest_first=True, **filters)[0] == oldest_first[1::-1]
    assert read_all(api, newest_first=True, since="2200-01-01T00:00:00Z", **filters)[0] == []


def test_newest_first_goes_back_through_many_batches(slurm, monitor):
    daemon = monitor("--interval", "1s").wait_ready()
    slurm.submit(*map(str, range(1000, 12000)))
    wait_until(lambda: len(daemon.http.call("ListEvents", newest_first=True, ids=["11999"])["events"]) == 2, "the last start", pause=0.2)
    events = read_all(daemon.http, page_size=10000, fields="cursor,kind,job.id")[0]
    assert read_all(daemon.http, newest_first=True, page_size=10000, fields="cursor,kind,job.id")[0][-len(events) :] == events[::-1]
    assert brief(daemon.http.call("ListEvents", newest_first=True, ids=["1000"], kinds=["job_submitted"])["events"]) == ["job_submitted 1000"]
