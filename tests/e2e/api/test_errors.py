"""A bad request gets the right code, and a message that says what to change."""

import pytest


@pytest.mark.parametrize(
    "method, fields, status, mention",
    [
        ("GetNode", {"name": "nowhere"}, "NOT_FOUND", "nowhere"),
        ("GetJob", {"id": "999"}, "NOT_FOUND", "999"),
        ("GetJob", {"id": "14_99"}, "NOT_FOUND", "14_99"),
        ("GetJob", {"id": "seven"}, "INVALID_ARGUMENT", "id"),
        ("ListJobs", {"phase": ["SLEEPING"]}, "INVALID_ARGUMENT", "phase"),
        ("ListNodes", {"page_token": "!"}, "INVALID_ARGUMENT", "page_token"),
    ],
)
def test_bad_requests(api, method, fields, status, mention):
    error = api.error(method, **fields)
    assert error.status == status
    assert mention in error.message


@pytest.mark.parametrize(
    "method", ["ListNodes", "ListGpuModels", "ListUsers", "ListAccounts", "ListJobs"]
)
def test_an_unknown_partition_is_answered_with_the_known_ones(api, method):
    error = api.error(method, partition="reserch")
    assert error.status == "NOT_FOUND"
    assert "research" in error.message and "debug" in error.message


@pytest.mark.parametrize(
    "name, value",
    [("colour", "red"), ("available", "perhaps"), ("page_size", "-1"), ("page_size", 2**32)],
)
def test_a_bad_query_parameter_is_named(replay, name, value):
    error = replay.http.error("ListNodes", **{name: value})
    assert error.status == "INVALID_ARGUMENT"
    assert name in error.message


@pytest.mark.parametrize("target", ["/v1/nodes/%FF", "/v1/jobs/%FF", "/v1/nodes?%FF=1"])
def test_an_error_about_invalid_utf8_is_valid_json(replay, target):
    reply = replay.http.request(target)
    assert reply.status in (400, 404)
    assert reply.json()["error"]["code"] == reply.status


def test_an_unknown_route(replay):
    reply = replay.http.request("/v1/nothing")
    assert (reply.status, reply.json()["error"]["status"]) == (404, "NOT_FOUND")


def test_only_reading_is_allowed(replay):
    assert replay.http.request("/v1/jobs/7", method="DELETE").status == 405
