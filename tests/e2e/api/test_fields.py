"""`fields` gives of each item what the whole list gives, and nothing else."""

import pytest

from harness.api import ApiError
from harness.cli import Cli
from harness.grpc_client import SERVICE, schema
from harness.paths import FIXTURES
from harness.starts_site import StartsSite

METHODS = schema().pool.FindServiceByName(SERVICE).methods_by_name
LISTS = [name for name, method in METHODS.items() if "fields" in method.input_type.fields_by_name]
REQUESTS = {"BatchGetJobs": {"ids": [*map(str, range(1, 27)), "14_5", "17+1"]}, "ListFairShares": {"user": "ana"}}
OF_THE_MOMENT = {"observed_at", "start_estimate", "last_task_end_time"}


def items(api, method, **more):
    listed = METHODS[method].output_type.fields_by_number[2].name
    reply = api.call(method, **REQUESTS.get(method, {}), **more)[listed]
    return [result.get("job", {}) for result in reply] if method == "BatchGetJobs" else reply


def names_of(method):
    item = METHODS[method].output_type.fields_by_number[2].message_type
    return set((item.fields_by_name["job"].message_type if method == "BatchGetJobs" else item).fields_by_name) - {"squeue"}


def assert_each_field_is_as_in_the_whole(api, method):
    def only(item, name):
        return {key: name in OF_THE_MOMENT or value for key, value in item.items() if name in (key, None)}

    items(api, method)  # A batch's lookups are then done.
    whole = items(api, method)
    for name in names_of(method):
        parts = items(api, method, fields=name)
        assert all(set(part) <= {name} for part in parts), name
        assert [only(part, name) for part in parts] == [only(item, name) for item in whole], name
    return whole


def test_every_list_takes_it():
    assert {name for name in METHODS if name.startswith("List")} < set(LISTS)


@pytest.mark.parametrize("method", sorted(set(LISTS) - {"ListFairShares", "ListFailingNodes", "ListLimits", "GetReport"}))
def test_each_field_alone_is_as_in_the_whole_list(made_up, method):
    assert_each_field_is_as_in_the_whole(made_up.wait_tried().wait_history().http, method)


def test_limits(limits_daemon):
    assert assert_each_field_is_as_in_the_whole(limits_daemon.http, "ListLimits")


@pytest.mark.parametrize("method", ["ListJobs", "ListFairShares"])
def test_waiting_jobs_and_shares(tmp_path, start_daemon, method):
    daemon = start_daemon(*StartsSite(tmp_path / "slurm").flags).wait_ready().wait_tried()
    assert assert_each_field_is_as_in_the_whole(daemon.http, method)


@pytest.mark.parametrize("method", ["GetReport", "ListFailingNodes"])
def test_gpu_hours_and_failing_nodes(measured, method):
    assert assert_each_field_is_as_in_the_whole(measured.http, method)


@pytest.mark.parametrize("method", ["ListJobs", "BatchGetJobs", "ListNodes"])
def test_grpc_is_sent_only_those(replay, method):
    name = "name"
    whole, parts = items(replay.grpc, method), items(replay.grpc, method, fields=name)
    assert [{key: value for key, value in part.items() if value} for part in parts] == [{name: item[name]} for item in whole]


def test_a_path_reaches_into_messages_and_lists(replay):
    node = replay.http.call("ListNodes", names="a100-01", fields="gpus.total, gpu_models.model,name")["nodes"]
    assert node == [{"name": "a100-01", "gpus": {"total": 8}, "gpu_models": [{"model": "a100"}]}]
    for fields in ("gpus.total,gpus", "gpus,gpus.total"):
        assert "idle" in replay.http.call("ListNodes", fields=fields)["nodes"][0]["gpus"]


@pytest.mark.parametrize(
    "fields, cause",
    [("id,colour", "Job has no field 'colour'"), ("usage.x", "has no field 'x'"), ("id.x", "id has no field 'x'"),
     ("end_time.seconds", "end_time has no field"), ("usage.", "has no field ''"), ("members." * 500 + "id", "has over 8 names")],
)  # fmt: skip
def test_an_unknown_name_is_an_error(replay, fields, cause):
    with pytest.raises(ApiError, match=cause) as error:
        replay.http.call("ListJobs", fields=fields)
    assert error.value.status == "INVALID_ARGUMENT"


def test_squeues_columns_come_only_by_name_and_those_that_a_recording_lacks_are_absent(replay):
    assert "squeue" not in replay.http.call("ListJobs", ids=["7"])["jobs"][0]
    [job] = replay.http.call("ListJobs", ids=["7"], fields="squeue,nodes")["jobs"]
    assert job["squeue"]["tres_alloc"].startswith("cpu=") and job["squeue"]["batch_host"] == job["nodes"][0]
    assert "wckey" not in job["squeue"]


def test_the_client_prints_them_from_a_recording_that_has_them(start_daemon):
    cli = Cli(start_daemon("--replay", FIXTURES / "priorities").wait_ready())
    assert cli.output("jobs", "-n", "polite", "-hO", "GroupID:|,Nice:|,WCKey:|,Cores:|,CoreSpec:|") == "6003|900|(null)|*|N/A|\n"
