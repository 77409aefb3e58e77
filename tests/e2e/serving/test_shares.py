"""A careless client uses up its own share, and nobody else's."""

import contextlib
import json
import os
import re
import resource

import pytest

from harness.api import ApiError, column
from harness.callers import ORDINARY_UID, OrdinaryUser, as_ordinary_user
from harness.careless import HABITS, Subjects, client_of, daemon_on_both
from harness.careless_calls import Calls
from harness.process import MIB
from harness.tokens import TOKEN, write_secret
from harness.waiting import wait_until

SUBJECTS = Subjects(array="5000", user="eve", job="7")
TASKS = 600
LONG_TEXT = "/" + 'x"\\é' * 400  # JSON escapes half of it.
UNREAD = "too many replies are waiting to be read: the limit for one client is 24 MiB"
PER_USER = f"too many connections from uid {ORDINARY_UID}: --max-connections-per-user is 200"

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="two uids need root")


@pytest.fixture
def start(slurm, tmp_path):
    """Starts a daemon that takes one snapshot, so that a job added later needs a lookup."""
    common = ("--slurm-bin", slurm.folder, "--interval", "1h", "--token-file", write_secret(tmp_path / "tokens", TOKEN))
    with contextlib.ExitStack() as daemons:
        yield lambda *flags: daemons.enter_context(daemon_on_both(*common, *flags))


@pytest.fixture
def connect(transport):
    """Makes a new client of this transport's entry in a daemon's `tcp` or `unix`."""
    with contextlib.ExitStack() as clients:

        def connect(addresses, **credentials):
            client = client_of(transport, addresses[transport], **credentials)
            return clients.enter_context(contextlib.closing(client)) if transport == "grpc" else client

        yield connect


@pytest.fixture
def large_array(slurm):
    """Adds an array of running tasks that comes to more than 4 MiB on either transport."""
    text = dict.fromkeys(("COMMAND", "WORK_DIR", "STDOUT", "STDERR"), LONG_TEXT)
    with slurm.records("squeue.txt") as records:
        [model] = [record for record in records if record["JOBID"] == "5"]
        for task in range(TASKS):
            ids = {"JOBID": str(5000 + TASKS - 1 - task), "JOBID'": f"5000_{task}", "ARRAY_JOB_ID": "5000"}
            records.append(model | ids | text | {"ARRAY_TASK_ID": str(task), "USER": SUBJECTS.user, "UID": "6005"})


def send(calls, address):
    with as_ordinary_user():
        return calls.send(address)


def assert_refused(calls, pattern):
    """Waits for a refusal with this message."""
    try:
        wait_until(lambda: any(re.match(pattern, message) for message in calls.refusals()), "a refusal")
    except AssertionError:
        pytest.fail(f"no refusal is {pattern!r}: {calls.refusals()}")


def answered(daemon, method, **labels):
    return daemon.metrics().sum("slurmlens_requests_total", method=method, **labels) or 0


def assert_served(api, daemon, slurm):
    assert api.call("GetStatus")["ready"]
    assert len(api.call("ListJobs", user=SUBJECTS.user, page_size=100)["jobs"]) == 100
    slurm.add_jobs("40", like="5", NAME="new")
    assert api.job("40")["name"] == "new"
    assert daemon.metrics().sum("slurmlens_gpus") == 82


# How many calls it makes over HTTP and gRPC, and how it is refused.
CASES = {
    "waits": {"http": (150, None), "grpc": (2000, None)},
    "unread replies": {"http": (20, UNREAD), "grpc": (20, UNREAD)},
    "unread watches": {"http": (150, None), "grpc": (150, None)},
    "calls": {"http": (300, PER_USER), "grpc": (10_000, r"too many .*: the limit for one client is \d")},
    "batches": {"http": (2, None), "grpc": (2, None)},
    "connections": {"http": (300, PER_USER), "grpc": (300, PER_USER)},
}


@pytest.mark.parametrize("name", HABITS)
def test_another_client_is_served_beside_a_careless_one(slurm, large_array, start, connect, transport, name):
    habit, (count, refusal) = HABITS[name], CASES[name][transport]
    daemon = start("--max-connections-per-user", "200")
    own, other = (daemon.tcp, daemon.unix) if habit.over_tcp else (daemon.unix, daemon.tcp)
    with habit.calls(transport, SUBJECTS, count) as calls:
        send(calls, own[transport])
        if refusal:
            assert_refused(calls, refusal)
        if name == "unread watches":
            # A watch that has begun is held back, so a further call shows the limit.
            with pytest.raises(ApiError, match=UNREAD):
                probe = OrdinaryUser(connect(own))
                wait_until(lambda: not probe.call("ListJobs", page_size=50), "its share to fill")
        if habit.then == "hangs up":
            wait_until(lambda: answered(daemon, habit.method), "the work to begin")
            calls.hang_up()
        assert_served(OrdinaryUser(connect(other)), daemon, slurm)
        if name == "waits":
            assert calls.refusals() == set()
    wait_until(lambda: OrdinaryUser(connect(own)).attempt("ListJobs", page_size=100), "its share to come back")


def watches(transport, count):
    return HABITS["connections"].calls(transport, SUBJECTS, count)


def test_a_scrape_and_an_admin_get_in_on_a_full_listener(start):
    daemon = start("--max-connections", "20")
    with watches("http", 40) as calls:
        assert_refused(send(calls, daemon.tcp["http"]), "too many connections: --max-connections is 20")
        with as_ordinary_user():
            assert "--max-connections is 20" in daemon.http.error("GetStatus").message
            assert daemon.metrics().sum("slurmlens_gpus") == 82
            assert client_of("http", daemon.tcp["http"], token=TOKEN).job("7")["name"] == "uneven"


@needs_root
def test_an_admin_gets_in_on_a_full_unix_socket(start, connect, transport):
    daemon = start("--max-connections", "20")
    with watches(transport, 40) as calls:
        assert_refused(send(calls, daemon.unix[transport]), "too many connections: --max-connections is 20")
        admins = [connect(daemon.unix) for _ in range(5)]
        with contextlib.ExitStack() as streams:
            for admin in admins:
                assert next(streams.enter_context(admin.watch(ids=["7"])))["job"]["name"] == "uneven"


@pytest.mark.parametrize("limit", ["--max-connections", "file descriptors"])
def test_tcp_cannot_lock_out_a_unix_socket(slurm, start, connect, limit):
    daemon = start("--max-connections", "20") if limit == "--max-connections" else start()
    if limit == "file descriptors":
        resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, (256, 256))
    with watches("http", 300) as to_http, watches("grpc", 300) as to_grpc:
        assert_refused(send(to_http, daemon.tcp["http"]), f".*{limit}")
        assert_refused(send(to_grpc, daemon.tcp["grpc"]), f".*{limit}")
        slurm.add_jobs("40", like="5", NAME="new")
        assert OrdinaryUser(connect(daemon.unix)).job("40")["name"] == "new"
        assert daemon.metrics().sum("slurmlens_gpus") == 82


@needs_root
def test_two_uids_on_loopback_have_a_share_each(large_array, start, connect, transport):
    daemon = start()
    with HABITS["unread replies"].calls(transport, SUBJECTS, 20) as calls:
        assert_refused(send(calls, daemon.tcp[transport]), UNREAD)
        assert OrdinaryUser(connect(daemon.tcp)).error("ListJobs", page_size=100).message.startswith(UNREAD)
        assert len(connect(daemon.tcp).call("ListJobs", page_size=100)["jobs"]) == 100


def test_a_token_has_a_share_apart_from_its_uid(large_array, start, connect, transport):
    daemon = start()
    with HABITS["unread replies"].calls(transport, SUBJECTS, 20) as calls:
        assert_refused(send(calls, daemon.unix[transport]), UNREAD)
        admin = OrdinaryUser(connect(daemon.unix, token=TOKEN))
        assert len(admin.call("ListJobs", page_size=100)["jobs"]) == 100


def test_a_uid_on_loopback_gains_no_visibility(slurm, start, connect):
    slurm.make_private("jobs")
    slurm.set_job("7", UID=str(ORDINARY_UID))
    daemon = start()
    assert OrdinaryUser(connect(daemon.unix)).job("7")["name"] == "uneven"
    for api in (OrdinaryUser(connect(daemon.tcp)), connect(daemon.tcp)):
        assert api.error("GetJob", id="7").status == api.error("ListJobs").status == "UNAUTHENTICATED"


def test_work_stops_when_its_caller_has_gone(slurm, start, transport):
    daemon = start()
    slurm.hang("lookups")
    with Calls(transport, "BatchGetJobs", [{"ids": ["998"] + ["14"] * 999}]) as calls:
        calls.send(daemon.tcp[transport])
        slurm.wait_hung("lookups")
    wait_until(lambda: answered(daemon, "BatchGetJobs"), "the call to end")
    assert answered(daemon, "BatchGetJobs", code="CANCELLED") == 1
    slurm.recover()
    assert daemon.http.error("GetJob", id="999").status == "NOT_FOUND"
    assert slurm.lookups() == [("squeue", ["998"]), ("squeue", ["999"]), ("sacct", ["999"])]


def job_ids(api):
    return {job for node in api.call("ListNodes")["nodes"] for job in node["job_ids"]}


@pytest.mark.parametrize("own", [set(), {"7"}], ids=["without jobs", "with a job"])
def test_private_nodes_show_each_caller_their_own_jobs(slurm, start, connect, own):
    slurm.make_private("jobs")
    for job in own:
        slurm.set_job(job, UID=str(ORDINARY_UID))
    daemon = start()
    admin, user, anonymous = connect(daemon.tcp, token=TOKEN), OrdinaryUser(connect(daemon.unix)), connect(daemon.tcp)
    for _ in range(2):  # Each also comes after the others' replies have been kept.
        assert job_ids(admin) > {"5", "7"}
        assert job_ids(user) == own
        assert job_ids(anonymous) == set()


def test_private_nodes_are_rendered_once(slurm, start, transport):
    """So many copies of the reply would be far beyond the client's share of unread bytes."""
    slurm.make_private("jobs")
    slurm.set_job("7", UID=str(ORDINARY_UID))
    with slurm.records("sinfo.txt") as records:
        records += [records[0] | {"NODELIST": f"more-{i}", "REASON": "x" * 1000} for i in range(1000)]
    daemon = start()
    with Calls(transport, "ListNodes", [{}] * 100) as calls:
        send(calls, daemon.unix[transport])
        wait_until(lambda: answered(daemon, "ListNodes") == 100, "each call to be answered")
        assert answered(daemon, "ListNodes", code="OK") == 100
    assert len(json.dumps(daemon.grpc.call("ListNodes"))) > MIB


def test_a_page_of_jobs_is_bounded_as_it_is_sent(large_array, start):
    daemon = start()
    sizes, ids, token = [], [], ""
    while token or not sizes:
        reply = daemon.http.request(f"/v1/jobs?user={SUBJECTS.user}&page_size=10000&page_token={token}")
        page = reply.json()
        sizes.append(len(reply.body))
        ids += column(page["jobs"], "id")
        token = page["next_page_token"]
        assert set(column(page["jobs"], "command")) == {LONG_TEXT}
    assert 4.9 * MIB < max(sizes) < 5.1 * MIB
    assert ids == [f"5000_{task}" for task in range(TASKS)]


def test_no_grpc_reply_passes_a_default_clients_limit(large_array, start):
    api = start().grpc
    tasks = [f"5000_{task}" for task in range(TASKS)]
    pages = list(api.pages("ListJobs", user=SUBJECTS.user, page_size=10_000))
    assert len(pages) > 1 and [job["id"] for page in pages for job in page["jobs"]] == tasks

    with api.watch(ids=["5000"]) as stream:
        watched = next(stream)["job"]
    for array in (api.job("5000"), api.call("WaitJob", id="5000", until="started")["job"], watched):
        assert array["member_counts"] == {"RUNNING": TASKS}
        assert 0 < len(array["members"]) < TASKS

    for ids in (tasks, ["5000"] * 1000):
        reply = api.call("BatchGetJobs", ids=ids)
        assert column(reply["results"], "id") == ids
        assert reply["results"][0]["job"]["command"] == LONG_TEXT
        assert reply["results"][-1]["error"]["status"] == "RESOURCE_EXHAUSTED"
        assert "reply_cut" in column(reply["snapshot"]["warnings"], "code")
