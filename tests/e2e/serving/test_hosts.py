"""A web page whose name is made to point at 127.0.0.1 cannot read the daemon."""

import contextlib
import socket

import pytest

from harness.daemon import FREE_PORT, run_to_exit
from harness.http_client import HttpClient
from harness.paths import FIXTURES
from harness.tokens import TOKEN, WRONG_TOKEN, write_secret
from harness.waiting import wait_until

REPLAY = ("--replay", FIXTURES / "25.11")
PAGE = "page.example:6840"


def get(api, host, target="/v1/gpus"):
    with contextlib.closing(api.connect()) as connection:
        connection.request("GET", target, headers=api.headers | {"Host": host})
        reply = connection.getresponse()
        return reply.status, reply.read().decode()


@pytest.mark.parametrize("target", ["/v1/jobs", "/v1/jobs:watch?ids=7", "/metrics", "/readyz", "/"])
def test_a_foreign_name_is_refused_with_the_cure(replay, target):
    status, body = get(replay.http, PAGE, target)
    assert status == 403 and "--allowed-hosts" in body and "page.example" in body


@pytest.mark.parametrize(
    "host", ["localhost:9000", "[::1]:6840", "192.0.2.7:6840", "proxy.example", "proxy.example:443"]
)
def test_tunnels_and_proxies_work(replay, host):
    assert get(replay.http, host)[0] == 200


def test_this_machines_name_works(replay):
    assert get(replay.http, f"{socket.gethostname().upper()}:6840")[0] == 200


def test_names_can_be_allowed_by_a_reload(start_daemon, tmp_path):
    config = write_secret(tmp_path / "slurmlensd.toml", "")
    daemon = start_daemon(*REPLAY, "--config", config, "--metrics", FREE_PORT).wait_ready()
    metrics = HttpClient(daemon.addresses("metrics")[0])
    assert get(metrics, PAGE, "/metrics")[0] == 403
    config.write_text('allowed-hosts = ["lens.example", "Page.Example"]')
    assert daemon.reload()
    assert get(daemon.http, PAGE)[0] == get(metrics, PAGE, "/metrics")[0] == 200
    assert get(daemon.http, "other.example:6840")[0] == 403


def test_only_a_valid_token_excuses_the_name(start_daemon, replay, tmp_path):
    tokens = write_secret(tmp_path / "tokens", TOKEN)
    daemon = start_daemon(*REPLAY, "--token-file", tokens).wait_ready()
    statuses = [get(daemon.client("http", token=token), PAGE)[0] for token in (TOKEN, WRONG_TOKEN)]
    assert statuses == [200, 401]
    assert get(replay.client("http", token=TOKEN), PAGE)[0] == 403


def test_a_wildcard_listener_is_guarded_over_loopback(start_daemon):
    api = start_daemon(*REPLAY, "--allow-unauthenticated", http="0.0.0.0:0").client("http")
    wait_until(lambda: api.attempt("ListGpuModels"), "GPUs")
    assert get(api, PAGE)[0] == 403


def test_a_unix_socket_takes_any_name(start_daemon, tmp_path):
    daemon = start_daemon(*REPLAY, http=f"unix:{tmp_path}/s").wait_ready()
    assert get(daemon.http, PAGE)[0] == 200


@pytest.mark.parametrize("name", ["lens.example:6840", "https://lens.example", "*.example"])
def test_what_is_not_a_name_ends_the_start(name):
    result = run_to_exit("--check-config", "--allowed-hosts", name)
    assert result.returncode == 78 and name in result.stdout
