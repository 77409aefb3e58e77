"""/openapi.json describes what the daemon really takes and sends."""

import jsonschema
import pytest

from harness.http_client import ROUTES

CALLS = [
    *[(method, {}) for method in ROUTES if method.startswith("List")],
    ("GetStatus", {}),
    ("GetNode", {"name": "a100-05"}),
    *[("GetJob", {"id": job, "detail": True}) for job in ("2", "7", "14", "17", "26")],
    ("BatchGetJobs", {"ids": ["7", "999"]}),
    ("WaitJob", {"id": "2"}),
    ("FindCapacity", {"gpus": 4, "user": "ana"}),
    ("FindCapacity", {"gpus": 8}),
]


@pytest.fixture(scope="module")
def document(replay):
    return replay.http.request("/openapi.json").json()


def operation(document, method):
    return document["paths"][ROUTES[method]]["get"]


def validate(document, schema, value):
    """Also refuses fields that the document lacks. It leaves room for them, for later releases."""
    schemas = document["components"]["schemas"]
    closed = {name: message | {"additionalProperties": False} for name, message in schemas.items()}
    jsonschema.Draft202012Validator(schema | {"components": {"schemas": closed}}).validate(value)


def json_schema(document, method, status):
    return operation(document, method)["responses"][status]["content"]["application/json"]["schema"]


def test_it_has_every_route_and_well_formed_schemas(document):
    assert {item["get"]["operationId"]: path for path, item in document["paths"].items()} == ROUTES
    for schema in document["components"]["schemas"].values():
        jsonschema.Draft202012Validator.check_schema(schema)


def test_comments_become_descriptions_and_unknowns_are_optional(document):
    assert operation(document, "GetNode")["description"] == "Describes one node."
    job = document["components"]["schemas"]["Job"]
    assert "or `UNKNOWN`. Only `SUCCEEDED`" in job["properties"]["phase"]["description"]
    assert {"phase", "nodes", "exit_code", "end_time"} & set(job["required"]) == {"phase", "nodes"}


@pytest.mark.parametrize("method, fields", CALLS)
def test_replies_match(document, made_up, method, fields):
    validate(document, json_schema(document, method, "200"), made_up.http.call(method, **fields))


def test_errors_match(document, replay):
    error = replay.http.request("/v1/nodes/none").json()
    validate(document, json_schema(document, "GetNode", "default"), error)
    with pytest.raises(jsonschema.ValidationError):
        validate(document, json_schema(document, "GetNode", "200"), error)


def test_events_match(document, replay):
    stream = operation(document, "WatchJobs")["responses"]["200"]["content"]["text/event-stream"]
    with replay.http.watch(ids=["7"]) as events:
        validate(document, stream["x-event-data"], next(events))


def test_parameters_are_in_the_path_or_the_query(document):
    parameters = operation(document, "GetJob")["parameters"]
    assert [(p["name"], p["in"], p["required"], p["schema"]["type"]) for p in parameters] == [
        ("id", "path", True, "string"),
        ("detail", "query", False, "boolean"),
        ("max_age_seconds", "query", False, "number"),
        ("at", "query", False, "string"),
        ("member_phase", "query", False, "array"),
        ("member_skip", "query", False, "integer"),
        ("member_page_size", "query", False, "integer"),
    ]
