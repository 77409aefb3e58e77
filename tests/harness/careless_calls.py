"""Thousands of calls at once, as bare bytes: a proper client would cost more than the daemon."""

import contextlib
import os
import re
import selectors
import socket
import struct

from harness.grpc_client import SERVICE, schema
from harness.http_client import target_of
from harness.sockets import Sockets, get
from harness.waiting import PATIENCE_SECONDS

DATA, HEADERS, SETTINGS, WINDOW_UPDATE = 0, 1, 4, 8
END_STREAM, ACK, END_HEADERS = 1, 1, 4
INITIAL_WINDOW = 4
STREAMS_PER_CONNECTION = 2000
# gRPC does not compress the text of a status. What follows it is not printable, or is a quote.
REFUSAL = re.compile(rb"too many [ !#-~]+")


def frame(kind, flags, stream, payload=b""):
    return len(payload).to_bytes(3, "big") + struct.pack(">BBI", kind, flags, stream) + payload


def window(size):
    return frame(SETTINGS, 0, 0, struct.pack(">HI", INITIAL_WINDOW, size))


def grpc_calls(method, requests):
    """All that an HTTP/2 client sends for these calls, from one that has no room for a reply."""
    headers = {":method": "POST", ":scheme": "http", ":path": f"/{SERVICE}/{method}"}
    headers |= {":authority": "localhost", "content-type": "application/grpc", "te": "trailers"}
    block = "".join(f"\0{len(name):c}{name}{len(text):c}{text}" for name, text in headers.items()).encode()
    request_type = schema().GetPrototype(schema().pool.FindMessageTypeByName(f"slurmlens.v1.{method}Request"))
    frames = [b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", window(0), frame(SETTINGS, ACK, 0)]
    for i, fields in enumerate(requests):
        message = request_type(**fields).SerializeToString()
        frames.append(frame(HEADERS, END_HEADERS, 2 * i + 1, block))
        frames.append(frame(DATA, END_STREAM, 2 * i + 1, struct.pack(">BI", 0, len(message)) + message))
    return b"".join(frames)


class Calls:
    """Calls of one method. `requests` has the fields of each, and gRPC's may share connections."""

    def __init__(self, transport, method, requests, per_connection=STREAMS_PER_CONNECTION):
        self._is_grpc = transport == "grpc"
        if self._is_grpc:
            groups = [requests[i : i + per_connection] for i in range(0, len(requests), per_connection)]
            self._sent = [(grpc_calls(method, group), len(group)) for group in groups]
        else:
            self._sent = [(get(target_of(method, fields), "Connection: close"), 1) for fields in requests]
        self._sockets = Sockets()
        self._open = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.hang_up()

    def send(self, address):
        """Makes all the calls, and reads nothing."""
        for request, count in self._sent:
            # The kernel would otherwise take megabytes of an HTTP reply for the caller.
            connection = self._connect(address, receive_buffer=None if self._is_grpc else 2048)
            with contextlib.suppress(ConnectionError):  # It has been refused already.
                connection.sendall(request)
            self._open.append((connection, count, bytearray()))
        return self

    def _connect(self, address, receive_buffer):
        while True:
            with contextlib.suppress(BlockingIOError):  # A unix socket's backlog is full.
                return self._sockets.open(address, receive_buffer=receive_buffer)
            os.sched_yield()

    def hang_up(self):
        self._sockets.close()
        self._open = []

    def refusals(self):
        """The messages of those that have been refused so far. It makes no room for a reply."""
        found = set()
        for connection, _, received in self._open:
            timeout = connection.gettimeout()
            connection.setblocking(False)
            with contextlib.suppress(BlockingIOError, ConnectionError):
                if not self._is_grpc:
                    received[:] = connection.recv(1024, socket.MSG_PEEK)
                while self._is_grpc and (more := connection.recv(1 << 16)):
                    received += more
            connection.settimeout(timeout)
            found.update(message.decode() for message in REFUSAL.findall(received))
        return found

    def read(self):
        """Reads until each call has ended."""
        room = window(1 << 30) + frame(WINDOW_UPDATE, 0, 0, struct.pack(">I", 1 << 30))
        left = {connection: count for connection, count, _ in self._open}
        with selectors.DefaultSelector() as selector:
            for connection, _, received in self._open:
                selector.register(connection, selectors.EVENT_READ, received)
                if self._is_grpc:
                    with contextlib.suppress(ConnectionError):
                        connection.sendall(room)
            while selector.get_map():
                events = selector.select(PATIENCE_SECONDS)
                assert events, "gave up waiting for a reply"
                for key, _ in events:
                    more = b""
                    with contextlib.suppress(ConnectionError):
                        more = key.fileobj.recv(1 << 16)
                    if self._is_grpc:
                        key.data.extend(more)
                        left[key.fileobj] -= take_ended_streams(key.data)
                    if not more or left[key.fileobj] == 0:
                        selector.unregister(key.fileobj)


def take_ended_streams(received):
    """Removes the whole frames, and returns how many streams they end."""
    ended = 0
    while len(received) >= 9 and len(received) >= (size := 9 + int.from_bytes(received[:3], "big")):
        ended += received[3] == HEADERS and received[4] & END_STREAM
        del received[:size]
    return ended
