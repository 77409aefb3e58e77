"""Each limit admits what is within it, and meets the rest with a refusal that says why."""

import contextlib
import os
import select
import tempfile
from pathlib import Path

import pytest

from harness.api import warning_codes
from harness.callers import as_ordinary_user
from harness.daemon import FREE_PORT, Daemon, run_to_exit
from harness.grpc_client import GrpcClient
from harness.http_client import HttpClient
from harness.paths import FIXTURES
from harness.sockets import get, read_all
from harness.waiting import wait_until

REPLAY = ("--replay", FIXTURES / "25.11", "--interval", "1h")
CLIENTS = {"http": HttpClient, "grpc": GrpcClient}
RUNNING_JOB, WAITING_ARRAY = "7", "14"


@pytest.fixture
def unix():
    """The address of a socket in a folder that every user can reach."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield f"unix:{folder}/socket"


def is_served(transport, address):
    with contextlib.suppress(ConnectionError):  # A refusal may come before the request is sent.
        return CLIENTS[transport](address).attempt("GetStatus")


def test_max_connections_counts_each_transport_apart(start_daemon, sockets, transport):
    daemon = start_daemon(*REPLAY, "--max-connections", "5")
    address = daemon.addresses(transport)[0]
    seated = [sockets.open(address) for _ in range(5)]
    refusal = read_all(sockets.open(address))
    assert b"--max-connections is 5" in refusal
    if transport == "http":
        assert daemon.http.error("GetStatus").status == "RESOURCE_EXHAUSTED"
    else:  # Not DEADLINE_EXCEEDED, from a client that reconnects without end.
        with contextlib.closing(GrpcClient(address, deadline=10)) as client:
            assert client.error("GetStatus").status in ("UNAVAILABLE", "RESOURCE_EXHAUSTED")
    other = "grpc" if transport == "http" else "http"
    assert is_served(other, daemon.addresses(other)[0])

    for connection in seated:
        connection.close()
    wait_until(lambda: is_served(transport, address), "a free seat")
    refused = "slurmlens_connections_refused_total"
    wait_until(lambda: daemon.metrics().sum(refused, transport=transport) >= 2, "their count")


def test_one_user_cannot_take_every_connection(unix, start_daemon, sockets, transport):
    daemon = start_daemon(*REPLAY, "--max-connections-per-user", "3", f"--{transport}", unix)
    [tcp] = set(daemon.addresses(transport, 2)) - {unix}
    with as_ordinary_user() as uid:
        *seated, extra = [sockets.open(unix) for _ in range(4)]
    assert b"uid %d: --max-connections-per-user is 3" % uid in read_all(extra)
    assert is_served(transport, tcp)

    def admitted():
        with as_ordinary_user():
            connection = sockets.open(unix)
        with contextlib.suppress(ConnectionError):
            connection.sendall(get("/healthz", "Connection: close"))  # gRPC hangs up on this.
        with contextlib.suppress(ConnectionError):
            return b"too many" not in read_all(connection)

    seated[0].close()
    wait_until(admitted, "the user's seat to be free")


def test_root_and_admins_have_no_cap_of_their_own(unix, start_daemon, sockets):
    with as_ordinary_user() as uid:
        flags = ("--max-connections-per-user", "1", "--admins", str(uid))
    start_daemon(*REPLAY, *flags, http=unix).wait_ready()
    with as_ordinary_user():
        connections = [sockets.open(unix, get("/healthz")) for _ in range(3)]
    connections += [sockets.open(unix, get("/healthz")) for _ in range(3)]
    assert {connection.recv(12) for connection in connections} == {b"HTTP/1.1 200"}


def test_one_user_cannot_take_every_wait(unix, start_daemon):
    daemon = start_daemon(*REPLAY, grpc=unix).wait_ready()
    with contextlib.ExitStack() as stack:
        clients = [stack.enter_context(contextlib.closing(GrpcClient(unix))) for _ in range(4)]
        waits = [clients[i % 4].begin("WaitJob", id=RUNNING_JOB) for i in range(4096 + 1)]
        refused = {"method": "WaitJob", "code": "RESOURCE_EXHAUSTED"}
        count = wait_until(
            lambda: daemon.metrics().sum("slurmlens_requests_total", **refused), "a refusal"
        )
        assert count == len(waits) - 4096
        assert "too many waits" in clients[0].error("WaitJob", id=RUNNING_JOB).message
        assert not daemon.http.call("WaitJob", id=RUNNING_JOB, timeout_seconds=1)["reached"]


def test_a_batch_or_a_watch_takes_at_most_a_thousand_ids(replay, transport):
    api = getattr(replay, transport)
    ids = [RUNNING_JOB] * 1001
    assert len(api.call("BatchGetJobs", ids=ids[1:])["results"]) == 1000
    error = api.error("BatchGetJobs", ids=ids)
    assert (error.status, "1000" in error.message.replace(",", "")) == ("INVALID_ARGUMENT", True)
    with pytest.raises(type(error), match="INVALID_ARGUMENT"), api.watch(ids=ids) as messages:
        next(messages)


def test_a_grpc_request_is_at_most_64_kib(replay):
    assert replay.grpc.call("ListJobs", name="x" * 60_000)["jobs"] == []
    assert replay.grpc.error("ListJobs", name="x" * 70_000).status == "RESOURCE_EXHAUSTED"


@pytest.mark.parametrize("hosts", ["n[0-131072]", "n[0-99999999999]", "r[0-9999]n[0-9999]"])
def test_a_job_on_too_many_hosts_is_skipped_with_a_warning(slurm, start_daemon, hosts):
    slurm.add_jobs("900", like=RUNNING_JOB, NODELIST="n[1-131072]")
    slurm.add_jobs("901", like=RUNNING_JOB, NODELIST=hosts)
    daemon = start_daemon("--replay", slurm.folder, "--interval", "1h").wait_ready()
    reply = daemon.http.call("ListJobs")
    nodes = {job["id"]: len(job["nodes"]) for job in reply["jobs"]}
    assert (nodes["900"], nodes.get("901")) == (131072, None)
    assert "skipped_records" in warning_codes(reply)
    assert any("more than 131072" in w["message"] for w in reply["snapshot"]["warnings"])


def test_a_huge_array_is_counted_and_not_expanded(slurm, start_daemon):
    slurm.set_job(WAITING_ARRAY, ARRAY_TASK_ID="2-4000000", **{"JOBID'": "14_[2-4000000]"})
    daemon = start_daemon("--replay", slurm.folder, "--interval", "1h").wait_ready()
    array = daemon.grpc.job(WAITING_ARRAY)
    assert array["member_counts"]["PENDING"] == 3_999_999
    assert len(array["members"]) <= 1000
    assert daemon.grpc.job("14_3999999")["phase"] == "PENDING"


def test_users_beyond_five_thousand_share_one_series(slurm, start_daemon):
    with slurm.records("squeue.txt") as records:
        [model] = [record for record in records if record["JOBID"] == WAITING_ARRAY]
        records[:] = [
            model
            | dict.fromkeys(("JOBID", "JOBID'", "ARRAY_JOB_ID", "UID"), str(n))
            | {"ARRAY_TASK_ID": "N/A", "USER": f"user{n}"}
            for n in range(10_000, 15_200)
        ]
    daemon = start_daemon("--replay", slurm.folder, "--interval", "1h").wait_ready()
    pending = daemon.metrics().sum_by("user", "slurmlens_user_gpus", state="pending")
    assert pending.pop("(other)") == 200
    assert list(pending.values()) == [1] * 5000


def test_a_scrape_overtakes_costly_requests(slurm, start_daemon, sockets):
    slurm.add_jobs(*map(str, range(1000, 6000)), like=RUNNING_JOB)
    daemon = start_daemon("--replay", slurm.folder, "--interval", "1h").wait_ready()
    answered = select.poll()
    for size in range(4600, 5000):  # Each is another request, so that none comes from the cache.
        costly = get(f"/v1/jobs?phase=RUNNING&page_size={size}", "Accept-Encoding: gzip")
        answered.register(sockets.open(daemon.http.address, costly), select.POLLIN)
    wait_until(lambda: answered.poll(0), "the first costly reply")

    assert daemon.http.request("/metrics").status == 200  # The first, so it must be rendered.
    assert len(answered.poll(0)) < 200, "the scrape waited its turn"


def test_a_second_daemon_cannot_take_the_address(unix, start_daemon, transport):
    first = start_daemon(*REPLAY, f"--{transport}", unix)
    for address in first.addresses(transport, 2):
        addresses = {"http": FREE_PORT, "grpc": FREE_PORT, transport: address}
        result = run_to_exit(*REPLAY, *(f"--{kind}={value}" for kind, value in addresses.items()))
        assert result.returncode > 0
        assert f"cannot listen on {address}" in result.stdout
        assert is_served(transport, address)


def test_the_socket_of_a_dead_daemon_is_replaced(unix, start_daemon, transport):
    with pytest.raises(AssertionError), Daemon(*REPLAY, **{transport: unix}) as dead:
        dead.addresses(transport)
        dead.process.kill()  # The block fails, as this is no clean stop.
        dead.process.wait()
    assert Path(unix.removeprefix("unix:")).is_socket()
    start_daemon(*REPLAY, **{transport: unix}).addresses(transport)
    assert is_served(transport, unix)
