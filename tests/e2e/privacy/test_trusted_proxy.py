"""--trusted-proxy: whose X-Forwarded-User counts, and for what."""

import contextlib
import json
import os
import pwd
import socket
import tempfile

import pytest

from harness.callers import ORDINARY_UID, as_ordinary_user
from harness.grpc_client import SERVICE, GrpcClient, api_errors, schema
from harness.http_client import HttpClient
from harness.servers.proxy import PROXY_USER, sign_on_proxy, signed_in
from harness.waiting import wait_until

# `id` knows these users, and as the real one, takes a number for a uid.
ID = """for user; do :; done
while [ -e id.hang ]; do sleep 0.05; done
case "$1 $user" in
  '-u ana') echo 6001 ;; '-u ben') echo 6002 ;; '-u root' | '-u 0') echo 0 ;; '-un 0') echo root ;;
  *) echo "id: '$user': no such user" >&2; exit 1 ;;
esac"""


@pytest.fixture
def start(slurm, monitor):
    """Starts a daemon with private jobs, whose `proxy` is a client of its unix socket."""
    slurm.make_private("jobs")
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)

        def start(proxy=str(os.geteuid()), *flags):
            daemon = monitor("--trusted-proxy", proxy, "--http", f"unix:{folder}/http", *flags, grpc=f"unix:{folder}/grpc", env=slurm.replace_id(ID))
            daemon.proxy, daemon.http = map(HttpClient, daemon.addresses("http", 2))
            daemon.socket = f"{folder}/http"
            return daemon.wait_ready()

        yield start


def as_user(client, user, target="/v1/jobs"):
    return client.request(target, {} if user is None else {"X-Forwarded-User": user})


def owners(reply):
    assert reply.status == 200, reply.body
    return {job["user"] for job in reply.json()["jobs"]}


def test_the_header_names_the_caller_of_each_request(start):
    daemon = start()
    with contextlib.closing(daemon.proxy.connect()) as connection:
        for user, seen in (("ana", {"ana"}), ("ben", {"ben"}), ("root", {"ana", "ben", "cai", "dev"}), ("ana", {"ana"})):
            connection.request("GET", "/v1/jobs", headers={"x-forwarded-user": user})
            assert {job["user"] for job in json.load(connection.getresponse())["jobs"]} == seen
    assert as_user(daemon.proxy, "ana", "/v1/jobs/7").status == 404
    assert as_user(daemon.proxy, "ana", "/v1/status").json()["caller"] == {"uid": 6001, "user": "ana", "admin": False, "may_send_token": False}
    assert b"user=" not in as_user(daemon.proxy, "ana", "/metrics").body


@pytest.mark.parametrize("user", [None, "", "mallory", "0", "+0", "ana, root", "-u"])
def test_without_a_users_name_the_proxy_sees_no_job(start, user):
    reply = as_user(start().proxy, user)
    assert reply.status == 401 and ("anonymous" if not user else "no such user") in reply.json()["error"]["message"]


def test_two_headers_name_nobody(start):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(start().socket)
        connection.sendall(b"GET /v1/jobs HTTP/1.1\r\nHost: localhost\r\nX-Forwarded-User: ana\r\nX-Forwarded-User: root\r\n\r\n")
        assert connection.recv(12) == b"HTTP/1.1 401"


def test_from_anyone_else_and_over_tcp_the_header_is_ignored(start):
    daemon = start(str(ORDINARY_UID + 1))
    with as_ordinary_user():
        assert owners(as_user(daemon.proxy, "root")) == set()
        assert "user" not in as_user(daemon.proxy, "root", "/v1/status").json()["caller"]
    daemon.stop()
    assert as_user(start().http, "root").status == 401


def test_grpc_takes_the_name_as_metadata(start):
    with contextlib.closing(GrpcClient(start().addresses("grpc")[0])) as client, api_errors():
        assert client.error("ListJobs").status == "UNAUTHENTICATED"
        reply = client.channel.unary_unary(f"/{SERVICE}/ListJobs")(b"", metadata=[("x-forwarded-user", "ben")])
    jobs = schema().GetPrototype(schema().pool.FindMessageTypeByName("slurmlens.v1.ListJobsResponse")).FromString(reply).jobs
    assert {job.user for job in jobs} == {"ben"}


def test_a_slow_directory_holds_up_only_that_user(slurm, start):
    daemon = start()
    assert owners(as_user(daemon.proxy, "ben")) == {"ben"}
    slurm.hang("id")
    with contextlib.closing(daemon.proxy.connect()) as waiting:
        waiting.request("GET", "/v1/jobs", headers={"X-Forwarded-User": "ana"})
        assert as_user(daemon.proxy, "ana", "/metrics").status == 503
        assert owners(as_user(daemon.proxy, "ben")) == {"ben"}
        slurm.recover()
        assert {job["user"] for job in json.load(waiting.getresponse())["jobs"]} == {"ana"}


def test_shares_follow_the_named_user(slurm, start):
    slurm.add_jobs(*map(str, range(1000, 4000)), like="5")
    daemon = start(str(ORDINARY_UID), "--max-connections-per-user", "2")
    with contextlib.ExitStack() as stack, as_ordinary_user():

        def is_refused():
            """Leaves one more large reply unread."""
            connection = stack.enter_context(contextlib.closing(daemon.proxy.connect()))
            connection.request("GET", "/v1/jobs?page_size=3000", headers={"X-Forwarded-User": "ana"})
            return stack.enter_context(connection.getresponse()).status == 429

        wait_until(is_refused, "ana's share to be used up")
        assert owners(as_user(daemon.proxy, "ben")) == {"ben"}


def test_the_documented_nginx_names_the_user_and_drops_a_forged_header(start):
    daemon = start(str(pwd.getpwnam(PROXY_USER).pw_uid))
    with sign_on_proxy(daemon.socket, ["ana"]) as address:
        nginx = HttpClient(address)
        assert owners(nginx.request("/slurm/v1/jobs", signed_in("ana") | {"X-Forwarded-User": "root"})) == {"ana"}
        assert nginx.request("/slurm/v1/jobs", {"X-Forwarded-User": "root"}).status == 401
