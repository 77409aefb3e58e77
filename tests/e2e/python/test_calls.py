"""Each method of the schema, and what its reply looks like in Python."""

import inspect
import pickle
import re
from datetime import datetime, timedelta, timezone

import pytest

from harness.paths import ROOT
from harness.waiting import wait_until

pytestmark = pytest.mark.native

SCHEMA = re.sub("//.*", "", (ROOT / "proto/slurmlens/v1/slurmlens.proto").read_text())
METHODS = re.findall(r"rpc (\w+)", SCHEMA)
ARGUMENTS = {
    "GetNode": {"name": "a100-01"},
    "GetJob": {"id": "2"},
    "BatchGetJobs": {"ids": ["2", "999"]},
    "WaitJob": {"id": "2"},
    "FindCapacity": {"gpus": 1, "user": "ana"},
}


def snake(method):
    return re.sub("(?<=.)([A-Z])", r"_\1", method).lower()


@pytest.fixture
def client(slurmlens, recorded):
    with slurmlens.Client(recorded.addresses("grpc")[0]) as client:
        yield client


def as_json(value):
    """As HTTP writes it, without what depends on the moment of the call."""
    if isinstance(value, dict):
        return {name: as_json(item) for name, item in value.items() if name not in ("snapshot", "cursor", "next_page_token")}
    if isinstance(value, list):
        return [as_json(item) for item in value]
    if isinstance(value, datetime) or (isinstance(value, str) and re.fullmatch(r"\d{4}-\S+Z", value)):
        return "a time"
    return value


@pytest.mark.parametrize("kind", ["Client", "AsyncClient"])
def test_each_method_and_request_field_of_the_schema_is_there(slurmlens, kind):
    assert len(METHODS) > 20
    for method in METHODS:
        [body] = re.findall(rf"message {method}Request {{(.*?)}}", SCHEMA, re.DOTALL)
        function = getattr(getattr(slurmlens, kind), snake(method))
        assert list(inspect.signature(function).parameters) == ["self", *re.findall(r"(\w+) = \d+", body)]


@pytest.mark.parametrize("method", [name for name in METHODS if not re.match("Watch|WaitJobs|GetStatus", name)])
def test_a_reply_has_what_http_gives_and_lacks_what_it_lacks(slurmlens, client, recorded, method):
    arguments = ARGUMENTS.get(method, {})

    def over_http():
        reply = recorded.http.call(method, **arguments)
        return as_json(reply[method[3:].lower()] if method in ("GetJob", "GetNode") else reply)

    def between_equal_replies():
        """Some replies go by the clock."""
        expected, reply = over_http(), getattr(client, snake(method))(**arguments)
        [reply] = reply.pages() if isinstance(reply, slurmlens.Listing) else [reply]
        return expected == over_http() and (reply, expected)

    reply, expected = wait_until(between_equal_replies, "a steady reply")
    assert as_json(reply.to_dict()) == expected


def test_an_unknown_value_is_none_and_a_zero_is_zero(client):
    assert [client.get_job(job_id).exit_code for job_id in ("1", "2", "7")] == [0, 3, None]
    assert client.get_job("7").end_time is None
    found, missing = client.batch_get_jobs(["2", "999"]).results
    assert (found.error, missing.job, missing.error.status) == (None, None, "NOT_FOUND")


def test_every_part_of_a_reply_has_its_snapshot(client):
    snapshot = client.get_job("7").roles[0].snapshot
    assert snapshot.stale is False and snapshot.age_seconds > 0 and snapshot.collected_at.tzinfo == timezone.utc
    nothing = client.list_jobs(user="no-such-user")
    assert list(nothing) == [] and "unknown_name" in [warning.code for warning in nothing.snapshot.warnings]


def test_a_field_that_was_not_asked_for_is_not_read_as_empty(client):
    listed = next(iter(client.list_jobs(ids="2", fields="id,exit_code")))
    [result] = client.batch_get_jobs("2", fields="id,exit_code").results
    for job in (listed, result.job, pickle.loads(pickle.dumps(listed))):
        assert job.to_dict() == {"id": "2", "exit_code": 3} and repr(job) == "Job(id='2', exit_code=3)"
        with pytest.raises(AttributeError, match="nodes was left out by `fields`"):
            _ = job.nodes


def test_a_reply_pickles_and_cannot_be_changed(client):
    job = client.get_job("14")
    copy = pickle.loads(pickle.dumps(job))
    assert copy == job != client.get_job("2") and copy.snapshot == job.snapshot and copy.member_counts["RUNNING"] > 0
    with pytest.raises(AttributeError, match="read-only"):
        job.state = "FAILED"
    with pytest.raises(AttributeError, match="no attribute 'status'"):
        _ = job.status


def test_lists_go_through_all_pages_each_time(client):
    for method, key in ((client.list_jobs, "id"), (client.list_nodes, "name"), (client.list_events, "message")):
        whole, paged = [getattr(item, key) for item in method()], method(page_size=3)
        assert len(whole) > 6 and len(list(paged.pages())) >= len(whole) / 3
        assert [getattr(item, key) for item in paged] == [getattr(item, key) for item in paged] == whole


def test_one_text_in_place_of_a_list_is_one_item(client):
    assert [result.id for result in client.batch_get_jobs("12").results] == ["12"]


def test_a_time_keeps_its_zone(client):
    end = client.get_job("2").end_time.astimezone(timezone(timedelta(hours=9)))
    assert "2" in [job.id for job in client.list_finished_jobs(since=end, until=end + timedelta(seconds=1))]
    assert "2" not in [job.id for job in client.list_finished_jobs(until=end)]


@pytest.mark.parametrize(
    ("method", "arguments", "error", "text"),
    [
        ("get_job", {"id": "999"}, "NotFound", "999"),
        ("get_job", {"id": "x"}, "InvalidArgument", "x"),
        ("get_job", {"id": 2}, "InvalidArgument", "id: cannot be 2"),
        ("get_job", {"id": "2", "at": "today"}, "InvalidArgument", "at: .* a time is a datetime"),
        ("find_capacity", {"gpus": -1}, "InvalidArgument", "gpus: cannot be -1"),
        ("wait_job", {"id": "2", "until": "never"}, "InvalidArgument", "until"),
        ("wait_job", {"id": "2", "timeout_seconds": -1}, "InvalidArgument", "timeout_seconds"),
        ("watch_jobs", {}, "InvalidArgument", "ids or user"),
    ],
)
def test_errors_have_a_type_and_name_their_cause(slurmlens, client, method, arguments, error, text):
    with pytest.raises(getattr(slurmlens, error), match=text):
        next(getattr(client, method)(**arguments))


def test_a_closed_client_says_so(slurmlens, client):
    client.close()
    with pytest.raises(slurmlens.FailedPrecondition, match="closed"):
        client.get_status()
