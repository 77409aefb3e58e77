"""A server that answers any query as the test says, however wrongly."""

import contextlib
import http.server
import json
import threading
import time
from urllib.parse import parse_qs


def answer(hosts):
    """Prometheus's answer now, where each host's GPUs have kept these ratios for the whole window."""
    result = [
        {"metric": {"at": host, "gpu": str(index), "peak": str(ratio), "latest": str(ratio)}, "value": [time.time(), str(ratio)]}
        for host, ratios in hosts.items()
        for index, ratio in enumerate(ratios)
    ]
    return json.dumps({"status": "success", "data": {"resultType": "vector", "result": result}}).encode()


def response(body, status=200):
    return b"HTTP/1.1 %d Status\r\nContent-Length: %d\r\n\r\n%s" % (status, len(body), body)


class FakePrometheus:
    """Serves within a `with` block, by TLS if it is given an ssl context.

    `reply` yields the bytes to send, and by default answers with `hosts`. `requests` has the path,
    headers and form of each request.
    """

    def __init__(self, hosts=None, tls=None):
        self.hosts, self.requests, self.stopping = hosts or {}, [], threading.Event()
        self.reply = lambda: [response(answer(self.hosts))]
        fake = self

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
                fake.requests.append((self.path, self.headers, form))
                with contextlib.suppress(OSError):  # The daemon may hang up.
                    for piece in fake.reply():
                        self.wfile.write(piece)

        self._server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,)).start()
        return self

    def __exit__(self, *_):
        self.stopping.set()
        self._server.shutdown()
        self._server.server_close()
