"""The source gpu_usage against a Prometheus that is guarded, down, slow or wrong."""

import base64
import itertools
import json
import socket
import ssl
import time

import pytest

from harness.api import warning_codes
from harness.certificates import Authority
from harness.cli import Cli
from harness.daemon import run_to_exit
from harness.paths import FIXTURES
from harness.servers.fake_prometheus import FakePrometheus, answer, response
from harness.tokens import TOKEN, write_secret
from harness.unused import unused_by_job, wait_indices
from harness.waiting import wait_until

HOSTS = {"h100-01": [0, 0, 0, 0]}


@pytest.fixture
def prometheus():
    with FakePrometheus(HOSTS) as fake:
        yield fake


@pytest.fixture
def ask(start_daemon):
    def start(url, *flags, interval="1h"):
        return start_daemon("--replay", FIXTURES / "25.11", "--interval", interval, "--gpu-usage-url", url, *flags).wait_tried()

    return start


def drip(fake, start):
    yield start
    while not fake.stopping.wait(0.05):
        yield b" "


def silence(fake):
    fake.stopping.wait()
    return []


OK = b"HTTP/1.1 200 OK\r\n"
FAULTS = {
    "silence": (silence, "timed out after 1 s"),
    "slow headers": (lambda fake: drip(fake, OK + b"X:"), "timed out after 1 s"),
    "slow body": (lambda fake: drip(fake, OK + b"\r\n"), "timed out after 1 s"),
    "endless body": (lambda _: itertools.chain([OK + b"\r\n"], itertools.repeat(b" " * 65536)), "sent more than 1M"),
    "endless headers": (lambda _: itertools.chain([OK + b"X: "], itertools.repeat(b"x" * 65536)), "headers"),
    "long status line": (lambda _: [b"HTTP/1.1 200 " + b"x" * 200_000 + b"\r\n\r\n"], "status line is too long"),
    "long second status line": (lambda _: [b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 " + b"x" * 60_000 + b"\r\n\r\n"], "status line is too long"),
    # Newer releases of cpp-httplib give up on the line first.
    "endless chunk size": (lambda _: itertools.chain([OK + b"Transfer-Encoding: chunked\r\n\r\n"], itertools.repeat(b"0" * 65536)), "sent more than 1M|is not HTTP"),
    "nothing": (lambda _: [], "cut off"),
    "not HTTP": (lambda _: [b"SSH-2.0-OpenSSH\r\n"], "not HTTP"),
    "cut off": (lambda _: [response(answer(HOSTS))[:-20]], "cut off"),
    "a web page": (lambda _: [response(b"<html>\xff\x1b[2J")], r"not JSON, or is cut off: '<html>�\x1b[2J'"),
    "other JSON": (lambda _: [response(b"[" * 100_000 + b"]" * 100_000)], "not the answer to a query"),
    "overloaded": (lambda _: [response(b'{"status":"error","error":"too many samples"}', 422)], "status 422: too many samples"),
    "unauthorized": (lambda _: [response(b"", 401)], "status 401; see --gpu-usage-token-file"),
    "redirect": (lambda fake: [b"HTTP/1.1 307 Moved\r\nContent-Length: 0\r\nLocation: %s/x\r\n\r\n" % fake.url.encode()], "status 307"),
}  # fmt: skip


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_costs_only_this_source_and_status_says_why(prometheus, ask, fault):
    reply, cause = FAULTS[fault]
    prometheus.reply = lambda: reply(prometheus)
    daemon = ask(prometheus.url, "--gpu-usage-max-size", "1M", "--gpu-usage-timeout", "1s" if "timed out" in cause else "25s")
    sources = {source["name"]: source for source in daemon.wait_ready().http.call("GetStatus")["sources"]}
    assert [name for name, source in sources.items() if not source["up"]] == ["gpu_usage"]
    assert any(words in sources["gpu_usage"]["error"] for words in cause.split("|"))
    assert len(prometheus.requests) == 1

    error = daemon.http.error("ListUnusedGpus")
    assert error.status == "UNAVAILABLE" and sources["gpu_usage"]["error"] in error.message
    job = daemon.http.call("GetJob", id="9")
    assert "gpu_usage" not in job["job"] and warning_codes(job) == []
    assert not [name for name in daemon.metrics().types if "unused" in name or "measured" in name]


def test_a_closed_port_is_named_by_the_client(ask):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        port = closed.getsockname()[1]
        status = Cli(ask(f"http://127.0.0.1:{port}").wait_ready()).output("status")
    assert f"gpu_usage: cannot ask Prometheus at 127.0.0.1:{port}: Connection refused" in status


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_the_daemon_serves_and_stops_while_a_request_hangs(start_daemon, scheme):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"{scheme}://127.0.0.1:{server.getsockname()[1]}"
        daemon = start_daemon("--replay", FIXTURES / "25.11", "--gpu-usage-url", url, "--gpu-usage-timeout", "1h")
        with server.accept()[0]:
            daemon.wait_ready().stop()


def test_old_measurements_are_stale_then_withdrawn_and_come_back(prometheus, ask):
    daemon = wait_indices(ask(prometheus.url, "--max-age", "3s", interval="200ms"), "9")
    works, prometheus.reply = prometheus.reply, lambda: [response(b"", 503)]

    def stale():
        reply = daemon.http.call("ListUnusedGpus")
        return reply if reply["snapshot"]["stale"] and "source_down" in warning_codes(reply) else None

    assert wait_until(stale, "stale measurements")["jobs"][0]["gpu_usage"]["stale"]
    wait_until(lambda: not daemon.http.attempt("ListUnusedGpus"), "their withdrawal")
    assert daemon.metrics().sum("slurmlens_user_unused_gpus") is None
    prometheus.reply = works
    wait_until(lambda: daemon.http.attempt("ListUnusedGpus"), "their return")
    assert unused_by_job(daemon.http) == {"9": 4}


def test_callers_cause_no_request(prometheus, ask):
    daemon = wait_indices(ask(f"{prometheus.url}/prom/"), "9")
    for _ in range(3):
        assert unused_by_job(daemon.grpc) == {"9": 4} and daemon.metrics().sum("slurmlens_user_unused_gpus") == 4
    assert [path for path, *_ in prometheus.requests] == ["/prom/api/v1/query"]


def test_hosts_that_are_no_nodes_are_pointed_out(prometheus, ask):
    prometheus.hosts = {"3f9c2a": [0]}
    [warning] = ask(prometheus.url).wait_ready().http.call("ListUnusedGpus")["snapshot"]["warnings"]
    assert warning["code"] == "no_gpu_samples" and "3f9c2a" in warning["message"]


def test_a_token_is_read_anew_for_each_request(prometheus, ask, tmp_path):
    file = write_secret(tmp_path / "token", f"\ufeff# For Prometheus\r\n{TOKEN}\r\n")
    daemon = ask(prometheus.url, "--gpu-usage-token-file", file, interval="100ms")
    assert prometheus.requests[0][1]["Authorization"] == f"Bearer {TOKEN}"
    write_secret(file, "second\n")
    wait_until(lambda: prometheus.requests[-1][1]["Authorization"] == "Bearer second", "the new token")
    assert TOKEN not in daemon.log()


def test_a_tenants_header_is_sent_and_a_refusal_shows_its_text(prometheus, ask, tmp_path):
    ask(prometheus.url, "--gpu-usage-header", "X-Scope-OrgID: hpc|gpus,2", "--gpu-usage-header", "X-Other:a:b")
    assert [prometheus.requests[0][1][name] for name in ("X-Scope-OrgID", "X-Other")] == ["hpc|gpus,2", "a:b"]
    prometheus.reply = lambda: [response(f"no org id for {TOKEN}\n".encode(), 401)]
    error = ask(prometheus.url, "--gpu-usage-token-file", write_secret(tmp_path / "token", TOKEN)).source("gpu_usage")["error"]
    assert "no org id" in error and "--gpu-usage-header" in error and TOKEN not in error


@pytest.mark.parametrize("header", ["X-Scope-OrgID", "A:b\r\nC:d", "A B:c", "authorization:Bearer secret"])
def test_a_bad_header_is_refused(header):
    result = run_to_exit("--check-config", "--gpu-usage-url", "http://prometheus", "--gpu-usage-header", header)
    assert result.returncode != 0 and "gpu-usage-header" in result.stdout and "secret" not in result.stdout


def test_a_password_goes_by_tls_only_to_a_trusted_server(ask, tmp_path):
    ours, other = Authority(tmp_path / "ours"), Authority(tmp_path / "other")
    secret = ("--gpu-usage-user", "lens", "--gpu-usage-password-file", write_secret(tmp_path / "password", "pa ss:é\r\n"))

    def server(identity):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(identity.cert, identity.key)
        return FakePrometheus(HOSTS, context)

    with server(ours.issue("right")) as right, server(ours.issue("misnamed", "127.0.0.9")) as misnamed:
        for fake, trust in ((right, ()), (right, ("--gpu-usage-ca", other.cert)), (misnamed, ("--gpu-usage-ca", ours.cert))):
            assert "its certificate" in ask(fake.url, *secret, *trust).source("gpu_usage")["error"]
            assert fake.requests == []
        assert ask(right.url, *secret, "--gpu-usage-ca", ours.cert).source("gpu_usage")["up"]
        assert right.requests[0][1]["Authorization"] == "Basic " + base64.b64encode("lens:pa ss:é".encode()).decode()


@pytest.mark.parametrize(
    "flags, cause",
    [
        (["--gpu-usage-url", "prometheus:9090"], "is not a URL such as"),
        (["--gpu-usage-url", "http://prometheus:99999"], "is not a URL such as"),
        (["--gpu-usage-url", "http://lens:hunter2@prometheus"], "no user or password"),
        (["--gpu-usage-url", "http://prometheus/?token=hunter2"], "no ? and no #"),
        (["--gpu-usage-exporter", "intel"], "none of dcgm, amd, nvidia-smi"),
        (["--gpu-unused-below", "5"], "such as 0.05 for 5%"),
        (["--gpu-unused-below", "nan"], "such as 0.05 for 5%"),
        (["--gpu-usage-user", "lens"], "needs both"),
        (["--gpu-usage-token-file", "/no/such/file"], "gpu-usage-token-file: "),
        (["--gpu-usage-url", "http://prometheus", "--gpu-usage-ca", "/no/such/file"], "needs a gpu-usage-url with https://"),
    ],
)
def test_a_bad_setting_is_named_without_its_secret(flags, cause):
    result = run_to_exit("--check-config", *flags)
    assert result.returncode == 78 and cause in result.stdout and "hunter2" not in result.stdout


@pytest.mark.parametrize("age", [3600, -3600])
def test_an_answer_of_another_time_is_not_fresh(prometheus, slurm, start_daemon, age):
    reply = json.loads(answer(HOSTS))
    for series in reply["data"]["result"]:
        series["value"][0] = time.time() - age
    prometheus.reply = lambda: [response(json.dumps(reply).encode())]
    daemon = wait_indices(start_daemon("--slurm-bin", slurm.folder, "--gpu-usage-url", prometheus.url, "--max-age", "2h").wait_tried(), "9")
    assert daemon.http.job("9")["gpu_usage"]["stale"]


def test_an_answer_with_too_many_gpus_is_refused(prometheus, ask):
    result = [{"metric": {"at": f"h{i}", "gpu": "63"}, "value": [time.time(), "0"]} for i in range(17_000)]
    body = json.dumps({"status": "success", "data": {"resultType": "vector", "result": result}})
    prometheus.reply = lambda: [response(body.encode())]
    assert "1048576 GPUs" in ask(prometheus.url).source("gpu_usage")["error"]
