"""One gRPC call at a time, through asyncio or blocking.

grpc is imported at the first call, because submitit loads its plug-ins in every job's process.
"""

import abc
import asyncio
import contextlib
import threading
import time
from collections.abc import AsyncGenerator, Iterator
from typing import Any

from slurmlens import errors, schema
from slurmlens.connection import Connection

CHANNEL_OPTIONS = [
    ("grpc.enable_http_proxy", 0),  # Login nodes often have one, for the internet.
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.max_receive_message_length", 64 << 20),
    ("grpc.use_local_subchannel_pool", 1),
    # Without pings, a wait would never notice that the daemon's host has gone.
    ("grpc.keepalive_time_ms", 60_000),
    ("grpc.http2.max_pings_without_data", 0),
]


class Transport(abc.ABC):
    """Takes and gives protobuf's messages, and raises errors.Error."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._channel: Any = None
        self._lock = threading.Lock()
        self._is_closed = False

    @abc.abstractmethod
    async def call(self, method: str, request: Any, timeout: float | None) -> Any: ...

    @abc.abstractmethod
    def stream(self, method: str, request: Any, timeout: float | None) -> AsyncGenerator[Any, None]: ...

    @abc.abstractmethod
    async def sleep(self, seconds: float) -> None: ...

    def _check_open(self) -> None:
        if self._is_closed:
            raise errors.FailedPrecondition("the client is closed")

    def _open(self, is_async: bool) -> Any:
        import grpc

        channels = grpc.aio if is_async else grpc
        address, tls = self._connection.address, self._connection.tls
        target = address if address.startswith("unix:") else f"dns:///{address}"
        if tls is None:
            return channels.insecure_channel(target, CHANNEL_OPTIONS)
        return channels.secure_channel(target, grpc.ssl_channel_credentials(tls.authorities, tls.key, tls.certificate), CHANNEL_OPTIONS)

    def _begin(self, kind: str, method: str, request: Any, timeout: float | None) -> Any:
        with self._lock:
            self._check_open()
            self._channel = self._channel or self._open(isinstance(self, AsyncTransport))
        path = f"/{schema.PACKAGE}.Slurmlens/{method}"
        rpc = getattr(self._channel, kind)(path, response_deserializer=schema.class_of(f"{method}Response").FromString)
        token = self._connection.token
        return rpc(request.SerializeToString(), timeout=timeout, metadata=(("authorization", f"Bearer {token}"),) if token else None)

    @contextlib.contextmanager
    def _typed_errors(self, method: str) -> Iterator[None]:
        import grpc

        try:
            yield
        except grpc.RpcError as error:
            self._check_open()
            raise self._error_of(method, error) from None

    def _error_of(self, method: str, error: Any) -> errors.Error:
        status, text, address = error.code().name, error.details() or "", self._connection.address
        if status == "DEADLINE_EXCEEDED":
            return errors.TimedOut(f"no daemon at {address} answered {method} in time")
        if status != "CANCELLED" and any(key == "slurmlens-version" for key, _ in error.trailing_metadata() or ()):
            return errors.BY_STATUS.get(status, errors.Error)(text)
        if status in ("UNIMPLEMENTED", "RESOURCE_EXHAUSTED"):  # gRPC's own, which come again at each try.
            kind = errors.Unimplemented if status == "UNIMPLEMENTED" else errors.FailedPrecondition
            return kind(f"the server at {address} refused {method}: {text}")
        return errors.Unreachable(
            f"no daemon answers at {address} ({text.rpartition(': ')[2].strip()}). Name its gRPC address with `server` or "
            "SLURMLENS_SERVER. One that uses TLS needs `tls` or `tls_ca`."
        )

    def _take_channel(self) -> Any:
        with self._lock:
            self._is_closed = True
            return self._channel


class AsyncTransport(Transport):
    async def call(self, method: str, request: Any, timeout: float | None) -> Any:
        with self._typed_errors(method):
            return await self._begin("unary_unary", method, request, timeout)

    async def stream(self, method: str, request: Any, timeout: float | None) -> AsyncGenerator[Any, None]:
        call = self._begin("unary_stream", method, request, timeout)
        try:
            with self._typed_errors(method):
                async for reply in call:
                    yield reply
        finally:
            call.cancel()

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def close(self) -> None:
        if channel := self._take_channel():
            await channel.close()


class BlockingTransport(Transport):
    """Its coroutines block and never suspend, so they run without an event loop."""

    async def call(self, method: str, request: Any, timeout: float | None) -> Any:
        with self._typed_errors(method):
            return self._begin("unary_unary", method, request, timeout)

    async def stream(self, method: str, request: Any, timeout: float | None) -> AsyncGenerator[Any, None]:
        call = self._begin("unary_stream", method, request, timeout)
        try:
            with self._typed_errors(method):
                for reply in call:
                    yield reply
        finally:
            call.cancel()

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def close(self) -> None:
        if channel := self._take_channel():
            channel.close()
