"""Bare connections to a daemon under test, for what a proper client would not send."""

import contextlib
import resource
import socket

from harness.waiting import PATIENCE_SECONDS


def get(target, *headers):
    return "\r\n".join([f"GET {target} HTTP/1.1", "Host: localhost", *headers, "", ""]).encode()


def read_all(connection):
    """Until the daemon closes it."""
    with connection.makefile("rb") as stream:
        return stream.read()


class Sockets(contextlib.ExitStack):
    """For a `with` block, which closes all that it opened, as close() does."""

    def __init__(self):
        super().__init__()
        _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))

    def open(self, address, send=b"", receive_buffer=None):
        """`address` is HOST:PORT or unix:PATH."""
        host, _, rest = address.partition(":")
        family, where = (socket.AF_UNIX, rest) if host == "unix" else (socket.AF_INET, (host, int(rest)))
        connection = socket.socket(family)
        connection.settimeout(PATIENCE_SECONDS)
        if receive_buffer:
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer)
        try:
            connection.connect(where)
        except OSError:
            connection.close()
            raise
        self.enter_context(connection)
        if send:
            connection.sendall(send)
        return connection
