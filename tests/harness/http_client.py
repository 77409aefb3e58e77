"""The API over HTTP, on TCP or a unix socket."""

import contextlib
import http.client
import json
import socket
import time
from dataclasses import dataclass
from urllib.parse import quote, urlencode

from harness.api import Api, ApiError
from harness.waiting import PATIENCE_SECONDS

ROUTES = {
    "ListNodes": "/v1/nodes",
    "GetNode": "/v1/nodes/{name}",
    "ListPartitions": "/v1/partitions",
    "ListGpuModels": "/v1/gpus",
    "ListUsers": "/v1/users",
    "ListAccounts": "/v1/accounts",
    "ListJobs": "/v1/jobs",
    "ListFinishedJobs": "/v1/history",
    "ListRuns": "/v1/runs",
    "ListEvents": "/v1/events",
    "WatchEvents": "/v1/events:watch",
    "GetJob": "/v1/jobs/{id}",
    "BatchGetJobs": "/v1/jobs:batchGet",
    "WaitJob": "/v1/jobs/{id}:wait",
    "WaitJobs": "/v1/jobs:wait",
    "WatchJobs": "/v1/jobs:watch",
    "FindCapacity": "/v1/fit",
    "ListLimits": "/v1/limits",
    "ListReservations": "/v1/reservations",
    "ListUnusedGpus": "/v1/unused",
    "GetReport": "/v1/report",
    "ListFailingNodes": "/v1/failing-nodes",
    "ListNodeReasons": "/v1/node-reasons",
    "GetFreedGpus": "/v1/freed-gpus",
    "ListFairShares": "/v1/fairshare",
    "GetStatus": "/v1/status",
}

HTTP_STATUSES = {
    "INVALID_ARGUMENT": 400,
    "FAILED_PRECONDITION": 400,
    "UNAUTHENTICATED": 401,
    "PERMISSION_DENIED": 403,
    "NOT_FOUND": 404,
    "RESOURCE_EXHAUSTED": 429,
    "UNAVAILABLE": 503,
}


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self):
        return json.loads(self.body.decode())


class UnixConnection(http.client.HTTPConnection):
    def __init__(self, path):
        super().__init__("localhost")
        self.socket_path = path

    def connect(self):
        self.sock = socket.socket(socket.AF_UNIX)
        self.sock.settimeout(PATIENCE_SECONDS)
        self.sock.connect(self.socket_path)


class HttpClient(Api):
    """Opens a connection for each request. `address` is HOST:PORT or unix:PATH.

    `tls` is a harness.certificates.Identity.
    """

    def __init__(self, address, token=None, tls=None):
        self.address = address
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.tls = tls

    def connect(self):
        if self.address.startswith("unix:"):
            return UnixConnection(self.address.removeprefix("unix:"))
        if self.tls:
            context = self.tls.context()
            return http.client.HTTPSConnection(self.address, timeout=PATIENCE_SECONDS, context=context)
        return http.client.HTTPConnection(self.address, timeout=PATIENCE_SECONDS)

    def request(self, target, headers=None, method="GET"):
        connection = self.connect()
        try:
            connection.request(method, target, headers=self.headers | (headers or {}))
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()

    def begin(self, method, **fields):
        connection = self.connect()
        connection.request("GET", target_of(method, fields), headers=self.headers)

        def outcome():
            with contextlib.closing(connection):
                return json.loads(checked(connection.getresponse()).read().decode())

        return outcome

    @contextlib.contextmanager
    def watch(self, method="WatchJobs", /, **fields):
        with contextlib.closing(self.connect()) as connection:
            connection.request("GET", target_of(method, fields), headers=self.headers)
            with connection.getresponse() as response:
                yield events(response)


def target_of(method, fields):
    path = ROUTES[method]
    query = {}
    for name, value in fields.items():
        if f"{{{name}}}" in path:
            path = path.replace(f"{{{name}}}", quote(value, safe=""))
        else:
            query[name] = str(value).lower() if isinstance(value, bool) else value
    return f"{path}?{urlencode(query, doseq=True)}" if query else path


def checked(response):
    if response.status == 200:
        return response
    error = json.loads(response.read().decode())["error"]
    assert response.status == error["code"] == HTTP_STATUSES[error["status"]]
    raise ApiError(error["status"], error["message"])


def events(response):
    """Yields the data of each server-sent event, and raises an `error` event as ApiError."""
    assert checked(response).headers.get_content_type() == "text/event-stream"
    event, last = {}, time.monotonic()
    for line in response:
        name, _, value = line.decode().removesuffix("\n").partition(": ")
        if name:
            assert name not in event
            event[name] = value
        elif line == b"\n" and event:
            data = json.loads(event["data"])
            if event.get("event") == "error":
                raise ApiError(data["error"]["status"], data["error"]["message"])
            if event.get("event") == "end":
                return
            yield data
            event, last = {}, time.monotonic()
        else:  # A heartbeat, which would keep the socket's timeout from ever passing.
            assert time.monotonic() - last < PATIENCE_SECONDS, "gave up waiting for an event"
