"""HTTP and gRPC give the same replies and the same errors, for every method of the schema.

The tests of what a reply means use one transport, and rely on these for the other.
"""

import contextlib
import itertools
import shutil

import pytest

from harness.api import ApiError
from harness.callers import ORDINARY_UID, as_ordinary_user
from harness.careless import client_of, daemon_on_both
from harness.daemon import Daemon
from harness.fake_slurm import FakeSlurm
from harness.grpc_client import SERVICE, schema
from harness.http_client import HTTP_STATUSES
from harness.limits_site import DAY, HOUR, LimitsSite
from harness.paths import FIXTURES
from harness.tokens import TOKEN, WRONG_TOKEN, write_secret
from harness.unused import wait_indices

METHODS = dict(schema().pool.FindServiceByName(SERVICE).methods_by_name)
STREAMS = ("WaitJobs", "WatchJobs", "WatchEvents")
TRANSPORTS = ("http", "grpc")
OF_THE_MOMENT = {"observed_at", "run_seconds", "wait_seconds", "covered_since", "next_page_token", "cursor"}
OF_THE_MOMENT |= {"likely_time", "latest_time", "last_task_end_time"}
ODD_TEXT = 'a|b "q" \\ <i>%2B+&=,\tcafé 日本\n'
BAD_PAGE = {"page_size": 2, "page_token": "!"}
BY_USER = [{}, {"user": "ben"}, {"user": "dev"}, {"user": "Ben"}, {"user": "--help"}, BAD_PAGE]
BY_PARTITION = [{}, {"partition": "research"}, {"partition": "reserch"}, BAD_PAGE]
JOB_FILTERS = [
    *BY_PARTITION,
    {"user": "ana,ben", "account": "NLP", "phase": ["running", "FAILED"]},
    {"users": ["dev", "6001", "bne"], "accounts": ["GUESTS", "vision"], "partitions": ["cpu", "research"], "qos": ["Normal"]},
    {"ids": ["17+1", "14_[1-3]", "2", "999"]},
    {"node": "a100-01", "nodes": "a100-[01-04]", "min_gpus": 1, "order": "-gpus,name"},
    {"name": "sweep", "names": ["done-ok", "TYPED"], "state": ["running", "COMPLETED"]},
    {"q": "CAFÉ"},
    {"skip": 1, "page_size": 2},
    {"skip": 0},
    {"skip": 4_000_000_000},
    {"phase": ["SLEEPING"]},
    {"order": "colour"},
    {"ids": ["seven"]},
]
EVENT_FILTERS = [
    {"since": "2001-01-01T00:00:00Z", "kinds": ["job_started", "JOB_ENDED"], "users": ["ben", "bne"], "ids": ["2", "7"]},
    {"accounts": ["NLP"], "nodes": "a100-[01-04]", "partitions": ["research"]},
    {"after": "0" * 32},
    {"after": "yesterday"},
]
BAD_WAITS = [{"until": "noon"}, {"timeout_seconds": -1}, {"timeout_seconds": float("nan")}]
REQUESTS = {
    "ListNodes": [
        *BY_USER,
        *BY_PARTITION,
        {"partition": "closed"},
        {"available": False},
        {"available": True, "gpu_model": "A100", "min_idle_gpus": 1, "order": "-idle_gpus"},
        {"names": "a100-[04-06]", "q": "drain", "skip": 1},
        {"order": "size"},
        {"status": ["down", "DRAINED"], "reason": "PSU failed, ticket #42", "gpu_state": "unavailable"},
        {"status": ["asleep"]},
    ],
    "GetNode": [{"name": "a100-05"}, {"name": "a100-01", "partition": "debug"}, {"name": ODD_TEXT}],
    "ListPartitions": BY_USER,
    "ListGpuModels": [*BY_PARTITION, {"gpu_model": "A100", "min_per_node": 4}],
    "ListUsers": BY_PARTITION,
    "ListAccounts": BY_PARTITION,
    "ListJobs": JOB_FILTERS,
    "ListFinishedJobs": [
        *JOB_FILTERS,
        {"quick_total": True, "partition": "research", "page_size": 1},
        {"since": "2001-01-01T00:00:00Z", "until": "2200-01-01T01:00:00.5+01:00"},
        {"until": "2001-01-01T00:00:00Z"},
        {"since": "2001-01-01T00:00:01Z", "until": "2001-01-01T00:00:00Z"},
    ],
    "ListRuns": [
        *JOB_FILTERS,
        {"since": "2001-01-01T00:00:00Z", "until": "2200-01-01T00:00:00Z"},
        {"at": "2200-01-01T00:00:00Z"},
    ],
    "ListEvents": [{}, {"page_size": 1}, {"newest_first": True, "page_size": 3}, *EVENT_FILTERS],
    "WatchEvents": [{"kinds": ["job_exploded"]}, {"partitions": ["reserch"]}, *({"since": "2001-01-01T00:00:00Z"} | one for one in EVENT_FILTERS)],
    "GetReport": [
        {},
        BAD_PAGE,
        {"group_by": "NODE", "since": "2001-01-01T00:00:00Z", "until": "2200-01-01T00:00:00Z"},
        {"users": ["ben", "bne"], "accounts": ["NLP"], "partitions": ["research"]},
        {"group_by": "team"},
        {"skip": 1},
    ],
    "ListFailingNodes": [{}, BAD_PAGE, {"since": "2001-01-01T00:00:00Z"}],
    "GetJob": [
        {"id": "2", "at": "2001-01-01T00:00:00Z"},
        *({"id": job} for job in ("2", "5", "12", "14", "14_5", "17", "17+1", "26", "999", "2147483648", "９", ODD_TEXT)),
        {"id": "7", "detail": True, "max_age_seconds": 0},
        {"id": "14", "member_phase": ["running"], "member_skip": 1, "member_page_size": 1},
        {"id": "5", "max_age_seconds": -1},
        {"id": "5", "max_age_seconds": float("nan")},
    ],
    "BatchGetJobs": [
        {"ids": [*map(str, range(1, 30)), "7", "17+1", "999", "seven", "7\n8"], "max_age_seconds": 3600},
        {"ids": ["7"] * 1001},
        {},
    ],
    "WaitJob": [
        {"id": "7", "until": "started"},
        {"id": "2", "timeout_seconds": 1.5},
        {"id": "14", "timeout_seconds": 1.5},
        {"id": "999"},
        *({"id": "7", **bad} for bad in BAD_WAITS),
    ],
    "WaitJobs": [
        {"ids": ["7", "2", "999", "seven", "2"], "until": "started"},
        {"ids": ["7", "2"], "timeout_seconds": 1.5},
        {"ids": ["7", "14"], "until": "started", "progress": True, "timeout_seconds": 1.5},
        *({"ids": ["7"], **bad} for bad in BAD_WAITS),
        {},
    ],
    "WatchJobs": [{"ids": ["7", "14", "999"]}, {"user": "ben"}, {"ids": ["seven"]}, {"ids": ["7"] * 1001}, {}],
    "FindCapacity": [
        {},
        {"user": "ana", "gpus": 8, "gpu_model": "A100", "cpus": 8, "memory": "200 G", "time_limit_seconds": HOUR},
        {"user": "ben", "gpus": 8, "qos": "scavenger", "account": "nlp"},
        {"user": "ben", "reservation": "course"},
        {"user": "dev", "partition": "burst", "time_limit_seconds": 3 * DAY},
        {"gres": "gpu:a100:1,scratch:1T", "tasks": 2, "cpus_per_task": 3, "constraint": "nvlink&(vram80gb|ib)", "exclude": "a100-[06-07]"},
        {"total_gpus": 4, "nodes": 1, "max_nodes": 2, "cpus_per_gpu": 2, "memory_per_gpu": "1G"},
        {"tasks_per_node": 2, "gpus_per_task": 1, "memory_per_cpu": "1G", "node_list": "plain-01"},
        {"exclusive": True, "all_memory": True},
        {"script": "#!/bin/sh\n#SBATCH -G 1\n", "script_name": "a.sh", "variables": "SBATCH_QOS=long", "options": "-t 9", "user": "ana"},
        {"array": "1-3", "licenses": "matlab", "hint": "nomultithread", "tmp": "1M", "gres_flags": "enforce-binding", "segment": 1},
        {"threads_per_core": 1, "oversubscribe": True, "tasks_per_core": 1, "tasks_per_socket": 1, "min_time_seconds": 60},
        {"tasks_per_gpu": 2, "gpus": 1},
        {"nodes": 2**32 - 1, "cpus": 2**32 - 1},
        {"memory": "lots"},
        {"time": "1-12"},
        {"constraint": "x" * 4097},
        {"partition": "nope"},
    ],
    "ListLimits": [*BY_USER, {"account": "NLP"}, {"account": "nope"}],
    "ListReservations": BY_USER,
    "ListUnusedGpus": [*BY_PARTITION, {"user": "ben", "account": "NLP"}, {"skip": 1}, {"unmeasured": True}],
    "ListNodeReasons": [*BY_PARTITION, {"skip": 1}],
    "GetFreedGpus": [*BY_PARTITION[:3], {"gpu_model": "A100,h100"}],
    "ListFairShares": [*BY_USER, {"account": "NLP"}, {"account": "nope"}],
    "GetStatus": [{}],
}
REQUESTS["ListJobs"] = [*JOB_FILTERS, {"user": "ana", "max_age_seconds": 3600}, {"max_age_seconds": 2}]
# What `fields` leaves out is absent over HTTP and zero over gRPC, so test_fields.py compares those.
for name, method in METHODS.items():
    if "fields" in method.input_type.fields_by_name:
        REQUESTS[name] = [*REQUESTS[name], {"fields": "colour"}]


def timeless(value):
    """Of the fields that differ between any two calls, it keeps only that they are there."""
    if isinstance(value, list):
        return [timeless(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {key: item != "" if key in OF_THE_MOMENT else timeless(item) for key, item in value.items()}


def without_snapshots(messages):
    """For calls between which a source may be read again."""
    return [{key: value for key, value in one.items() if key != "snapshot"} for one in timeless(list(messages))]


def until_error(messages):
    """Yields the messages, and last the error, if there is one."""
    try:
        yield from map(timeless, messages)
    except ApiError as error:
        yield {"status": error.status, "message": error.message}


def begin(streams, api, method, fields):
    """Sends a call. Returns an iterator of its outcome."""
    if method in STREAMS:
        return until_error(streams.enter_context(api.watch(method, **fields)))
    return until_error(outcome() for outcome in [api.begin(method, **fields)])


def ask_at_once(apis, identity, calls):
    """Returns each call's outcome on each transport. Calls that are open together share lookups and timeouts."""
    with contextlib.ExitStack() as streams:
        with identity():
            for api in apis:
                api.attempt("GetStatus")  # gRPC connects now, as that user.
            begun = [[begin(streams, api, *call) for api in apis] for call in calls]
        outcomes = []
        for (method, fields), both in zip(calls, begun):
            count = {"WatchJobs": len(fields.get("ids", [1, 2, 3])), "WatchEvents": 1}.get(method)  # A watch has no end.
            outcomes.append([sorted(itertools.islice(one, count), key=lambda told: told.get("id", "")) for one in both])
        return outcomes


def ask_everything(addresses, identity=contextlib.nullcontext, **credentials):
    """Returns rows of a method, its fields, and its outcomes over HTTP and gRPC."""
    http, grpc = (client_of(transport, addresses[transport], **credentials) for transport in TRANSPORTS)
    calls = [(method, fields) for method in METHODS for fields in REQUESTS[method]]
    with contextlib.closing(grpc):
        outcomes = ask_at_once([http, grpc], identity, calls)
        # A lookup may end between the two calls, or the second may pass from which a fit counts.
        for _ in range(2):
            unlike = [index for index, (first, second) in enumerate(outcomes) if first != second]
            for index, again in zip(unlike, ask_at_once([http, grpc], identity, [calls[index] for index in unlike])):
                outcomes[index] = again
    return [(*call, *both) for call, both in zip(calls, outcomes)]


@pytest.fixture(scope="module")
def public(tmp_path_factory):
    """The recorded cluster, with measured GPUs, two failing nodes, and text that is not UTF-8."""
    slurm = FakeSlurm(tmp_path_factory.mktemp("public") / "slurm")
    shutil.copy(FIXTURES / "made-up-gpu-use/gpu-usage.json", slurm.folder)
    slurm.set_job("5", NAME=f"{ODD_TEXT}BYTE", COMMENT="BYTE", STDOUT="/logs/%x")
    for first, node in ((100, "cpu-002"), (200, "cpu-003")):
        slurm.add_jobs(*map(str, range(first, first + 5)), like="2", STATE="NODE_FAIL", NODELIST=node)
    slurm.set_job("2", NAME=f"{ODD_TEXT}BYTE")
    slurm.update("sinfo.txt", {"NODELIST": "a100-05"}, REASON="café BYTE")
    for file in (slurm.folder / "squeue.txt", slurm.folder / "sinfo.txt"):
        file.write_bytes(file.read_bytes().replace(b"BYTE", b"\xff"))
    with daemon_on_both("--replay", slurm.folder, "--interval", "1h") as daemon:
        yield wait_indices(daemon).wait_tried()


@pytest.fixture(scope="module")
def outcomes(public, tmp_path_factory):
    """The rows of ask_everything(), by caller."""
    folder = tmp_path_factory.mktemp("private")
    slurm = LimitsSite(folder / "slurm")
    slurm.make_private("jobs,reservations,users")
    slurm.give_uid("ben", ORDINARY_UID)
    found = {"anyone, on a public cluster": ask_everything(public.tcp)}
    tokens = write_secret(folder / "tokens", TOKEN)
    with daemon_on_both("--replay", slurm.folder, "--interval", "1h", "--token-file", tokens) as private:
        # Each meets the replies that were kept for those before.
        found["an admin"] = ask_everything(private.wait_tried().tcp, token=TOKEN)
        found["a user"] = ask_everything(private.unix, as_ordinary_user)
        found["a stranger"] = ask_everything(private.tcp)
        found["a wrong token"] = ask_everything(private.tcp, token=WRONG_TOKEN)
    with Daemon("--slurm-bin", folder / "absent") as down:
        found["anyone, without Slurm"] = ask_everything({"http": down.wait_tried().http.address, "grpc": down.grpc.address})
    return found


@pytest.mark.parametrize("method", list(METHODS))
def test_replies_and_errors_are_the_same(outcomes, method):
    assert {name for fields in REQUESTS[method] for name in fields} == set(METHODS[method].input_type.fields_by_name)
    failed = set()
    for caller, rows in outcomes.items():
        for _, fields, over_http, over_grpc in (row for row in rows if row[0] == method):
            assert over_http == over_grpc != [], (caller, fields)
            failed.add("status" in over_http[0])
    assert failed == {True, False}


def test_the_requests_meet_every_error_but_that_of_a_quota(outcomes):
    statuses = {told.get("status") for rows in outcomes.values() for row in rows for told in row[-1]}
    assert statuses >= HTTP_STATUSES.keys() - {"RESOURCE_EXHAUSTED"}


@pytest.mark.parametrize("method", [name for name, one in METHODS.items() if "page_token" in one.input_type.fields_by_name])
def test_pages_are_the_same(public, method):
    orders = [{}, {"order": "-gpus"}] if "order" in METHODS[method].input_type.fields_by_name else [{}]
    for order in orders:
        over_http, over_grpc = (without_snapshots(api.pages(method, page_size=1, **order)) for api in (public.http, public.grpc))
        assert over_http == over_grpc and len(over_http) > 1


@pytest.mark.parametrize("end, told", [("FAILED", "'exit_code': 9"), ("REVOKED", "FAILED_PRECONDITION")])
def test_open_calls_tell_of_a_change_alike(slurm, monitor, end, told):
    daemon = monitor().wait_ready()
    calls = [("WaitJob", {"id": "26"}), ("WaitJobs", {"ids": ["26"], "progress": True}), ("WatchJobs", {"ids": ["26"]})]
    with contextlib.ExitStack() as streams:
        waits, progress, watches = ([begin(streams, api, *call) for api in (daemon.http, daemon.grpc)] for call in calls)

        def agreed(both, count=None):
            over_http, over_grpc = (without_snapshots(itertools.islice(outcome, count)) for outcome in both)
            assert over_http == over_grpc
            return str(over_http)

        assert "'PENDING'" in agreed(progress, 1) and "'PENDING'" in agreed(watches, 1)
        slurm.set_job("26", STATE="RUNNING", REASON="None", NODELIST="a100-01", START_TIME="1798188600")
        assert "'RUNNING'" in agreed(progress, 1) and "'RUNNING'" in agreed(watches, 1)
        slurm.set_job("26", STATE=end, EXIT_CODE="9:0", END_TIME="1798188700")
        assert told in agreed(waits) and told in agreed(progress)
        assert f"'{end}'" in agreed(watches, 1)
