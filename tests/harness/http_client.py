"""The API over HTTP, on TCP or a unix socket."""

import http.client
import json
import socket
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
    "GetJob": "/v1/jobs/{id}",
    "GetStatus": "/v1/status",
}

HTTP_STATUSES = {
    "INVALID_ARGUMENT": 400,
    "UNAUTHENTICATED": 401,
    "PERMISSION_DENIED": 403,
    "NOT_FOUND": 404,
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
    """Opens a connection for each request. `address` is HOST:PORT or unix:PATH."""

    def __init__(self, address):
        self.address = address

    def connect(self):
        if self.address.startswith("unix:"):
            return UnixConnection(self.address.removeprefix("unix:"))
        return http.client.HTTPConnection(self.address, timeout=PATIENCE_SECONDS)

    def request(self, target, headers=None, method="GET"):
        connection = self.connect()
        try:
            connection.request(method, target, headers=headers or {})
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()

    def call(self, method, **fields):
        path = ROUTES[method]
        query = {}
        for name, value in fields.items():
            if f"{{{name}}}" in path:
                path = path.replace(f"{{{name}}}", quote(value, safe=""))
            else:
                query[name] = str(value).lower() if isinstance(value, bool) else value
        reply = self.request(f"{path}?{urlencode(query, doseq=True)}" if query else path)
        if reply.status == 200:
            return reply.json()
        error = reply.json()["error"]
        assert reply.status == error["code"] == HTTP_STATUSES[error["status"]]
        raise ApiError(error["status"], error["message"])
