"""Careless clients, however many, do not keep careful ones from being served."""

import contextlib
import re
import resource
import struct

import pytest

from harness.grpc_client import SERVICE, GrpcClient
from harness.paths import FIXTURES
from harness.process import MIB, Process, is_sanitized
from harness.sockets import get, read_all
from harness.waiting import wait_until

CROWD = 5000  # On each port.


def frame(kind, flags, stream, payload=b""):
    return len(payload).to_bytes(3, "big") + struct.pack(">BBI", kind, flags, stream) + payload


def grpc_call(method):
    """All that an HTTP/2 client sends for a call, from one that has no room for the reply."""
    headers = {":method": "POST", ":scheme": "http", ":path": f"/{SERVICE}/{method}"}
    headers |= {":authority": "localhost", "content-type": "application/grpc", "te": "trailers"}
    block = "".join(f"\0{len(name):c}{name}{len(text):c}{text}" for name, text in headers.items())
    no_window = frame(4, 0, 0, struct.pack(">HI", 4, 0)) + frame(4, 1, 0)
    call = frame(1, 4, 1, block.encode()) + frame(0, 1, 1, bytes(5))
    return b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + no_window + call


# What each connection sends, to the HTTP port and to the gRPC port, before it falls silent.
HABITS = {
    "idle": (b"", b""),
    "slow": (get("/metrics")[:-10], grpc_call("ListJobs")[:-30]),
    "not reading": (get("/v1/jobs") * 8, grpc_call("ListJobs")),
}


@pytest.fixture
def daemon(start_daemon):
    """The whole crowd is one user, who may have that many connections."""
    flags = ("--interval", "1h", "--max-connections-per-user", str(2 * CROWD))
    return start_daemon("--replay", FIXTURES / "25.11", *flags).wait_ready()


def serves_newcomers(daemon):
    with contextlib.closing(GrpcClient(daemon.grpc.address)) as client:
        reply = client.attempt("ListGpuModels")
    scrape = daemon.http.request("/metrics")
    return reply and reply["gpus"]["total"] == 82 and b"\nslurmlens_gpus{" in scrape.body


@pytest.mark.alone  # A daemon that is short of CPU drops the first of the crowd before the last is in.
@pytest.mark.parametrize("habit", HABITS)
def test_a_crowd_on_both_ports(daemon, sockets, habit):
    process = Process(daemon.process.pid)
    descriptors = process.descriptors()
    # gRPC's crowd is slow to enter under a sanitizer, and must be in before HTTP's comes: HTTP
    # drops a silent connection after ten seconds.
    to_http, to_grpc = HABITS[habit]
    for api, sent, total in ((daemon.grpc, to_grpc, CROWD), (daemon.http, to_http, 2 * CROWD)):
        for _ in range(CROWD):
            sockets.open(api.address, sent, receive_buffer=2048)
        wait_until(lambda: process.descriptors() >= total, "the crowd to be let in")

    assert serves_newcomers(daemon)
    assert process.descriptors() >= 2 * CROWD
    assert process.threads() < 100
    if not is_sanitized():
        assert process.resident_bytes() < 500 * MIB

    sockets.close()
    # Under TSan, gRPC takes over a minute to end this many calls.
    wait_until(lambda: process.descriptors() <= descriptors + 5, "the crowd to be closed", timeout=180)
    if habit == "not reading":
        calls = {"method": "ListJobs", "transport": "grpc"}
        count = "slurmlens_requests_total"
        wait_until(lambda: daemon.metrics().sum(count, **calls) == CROWD, "each call to be counted")


def test_a_crowd_cannot_take_the_descriptors_that_commands_need(monitor, sockets):
    daemon = monitor("--metrics", "127.0.0.1:0").wait_ready()
    resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, (256, 256))
    assert daemon.grpc.call("GetStatus")
    for _ in range(300):
        sockets.open(daemon.http.address)
    assert b"file descriptors" in read_all(sockets.open(daemon.http.address))
    with contextlib.closing(GrpcClient(daemon.grpc.address)) as newcomer:  # Its listener has room of its own.
        assert newcomer.call("GetStatus")

    def jobs():
        return next(s for s in daemon.grpc.call("GetStatus")["sources"] if s["name"] == "jobs")

    runs = jobs()["runs"]
    wait_until(lambda: jobs()["runs"] >= runs + 2, "two more readings of the queue")
    assert jobs()["failures"] == 0
    scraper = sockets.open(daemon.addresses("metrics")[0], get("/metrics", "Connection: close"))
    assert b"\nslurmlens_gpus{" in read_all(scraper)

    sockets.close()
    wait_until(lambda: serves_newcomers(daemon), "both listeners")


def test_both_listeners_and_the_refresh_recover_after_descriptors_run_out(monitor, sockets):
    if is_sanitized():
        pytest.skip("UBSan opens a pipe to check an object's type, and reports a fault if it cannot")
    daemon = monitor().wait_ready()
    address = daemon.grpc.address
    limits = resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, (3, limits[1]))
    for _ in range(20):
        sockets.open(address)
        sockets.open(daemon.http.address)
    wait_until(lambda: "Too many open files" in daemon.log(), "a failed refresh")

    resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, limits)
    wait_until(lambda: serves_newcomers(daemon), "both listeners")
    wait_until(lambda: daemon.source("nodes")["up"] and daemon.source("jobs")["up"], "a refresh")


CLOSE = "Connection: close"
ODD_REQUESTS = {
    "a long header": (get("/metrics", "Cookie: " + "x" * MIB), 431),
    "many headers": (get("/metrics", *["A: b"] * 100_000), 431),
    "a header without end": (get("/metrics")[:-2] + b"x" * MIB, 431),
    "a long path": (get("/" + "x" * MIB), 414),
    "a long query": (get("/v1/jobs?name=" + "x" * MIB), 414),
    "a body": (get("/metrics", f"Content-Length: {MIB}") + bytes(MIB), 413),
    "a promised body": (get("/metrics", f"Content-Length: {2**63}"), 413),
    "a chunked body": (get("/metrics", "Transfer-Encoding: chunked") + b"1\r\nx\r\n" * 9999, 413),
    "a brotli body": (get("/metrics", "Content-Encoding: br", "Content-Length: 1") + b";", 413),
    "ranges": (get("/v1/nodes", CLOSE, "Range: bytes=" + ",".join(["0-"] * 2000)), 200),
    "a range beyond the end": (get("/v1/nodes", CLOSE, f"Range: bytes={2**70}-"), 200),
    "brotli": (get("/v1/nodes", CLOSE, "Accept-Encoding: br"), 200),
}


@pytest.mark.parametrize("name", ODD_REQUESTS)
def test_an_odd_request_gets_a_refusal_or_the_plain_reply(replay, sockets, name):
    request, status = ODD_REQUESTS[name]
    head, _, body = read_all(sockets.open(replay.http.address, request)).partition(b"\r\n\r\n")
    assert head.startswith(b"HTTP/1.1 %d " % status)
    if status == 200:
        assert body == replay.http.request("/v1/nodes").body
    assert serves_newcomers(replay)


def test_pipelined_requests_are_answered_in_order(replay, sockets):
    requests = (get("/v1/nodes/a100-01") + get("/v1/nodes/none")) * 200 + get("/healthz", CLOSE)
    replies = read_all(sockets.open(replay.http.address, requests))
    assert re.findall(rb"HTTP/1\.1 (\d+) ", replies) == [b"200", b"404"] * 200 + [b"200"]


def test_odd_requests_and_endless_pipelines_cause_no_growth(daemon, sockets):
    process = Process(daemon.process.pid)
    if is_sanitized():
        pytest.skip("a sanitizer keeps freed memory")
    before = process.peak_resident_bytes()
    for request, _ in list(ODD_REQUESTS.values()) * 20:
        read_all(sockets.open(daemon.http.address, request))
    pipeline = sockets.open(daemon.http.address)
    requests = get("/v1/jobs?phase=RUNNING") * 1000
    pipeline.settimeout(0.5)
    with pytest.raises(TimeoutError):  # The daemon stops reading from a client that does not read.
        for _ in range(2000):
            pipeline.sendall(requests)
    assert serves_newcomers(daemon)
    assert process.peak_resident_bytes() - before < 8 * MIB
