"""The two clients. Their methods are generated from the schema."""

from __future__ import annotations

from slurmlens.calls import Calls
from slurmlens.connection import File, find_connection
from slurmlens.methods import AsyncMethods, BlockingMethods
from slurmlens.transports import AsyncTransport, BlockingTransport

TIMEOUT_SECONDS = 30.0


class Client(BlockingMethods):
    """A connection to the daemon, which threads may share. It is opened by the first call.

    The arguments are the terminal client's flags, and have the same variables and defaults. `timeout_seconds` is for each
    call that is not a wait or a watch.
    """

    def __init__(
        self,
        server: str | None = None,
        *,
        token_file: File | None = None,
        tls: bool | None = None,
        tls_ca: File | None = None,
        tls_cert: File | None = None,
        tls_key: File | None = None,
        timeout_seconds: float = TIMEOUT_SECONDS,
    ) -> None:
        self._transport = BlockingTransport(find_connection(server, token_file, tls, tls_ca, tls_cert, tls_key))
        super().__init__(Calls(self._transport, timeout_seconds))

    def close(self) -> None:
        """Also ends the calls of other threads, with FailedPrecondition."""
        self._transport.close()

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(AsyncMethods):
    """As Client, for one event loop of asyncio."""

    def __init__(
        self,
        server: str | None = None,
        *,
        token_file: File | None = None,
        tls: bool | None = None,
        tls_ca: File | None = None,
        tls_cert: File | None = None,
        tls_key: File | None = None,
        timeout_seconds: float = TIMEOUT_SECONDS,
    ) -> None:
        self._transport = AsyncTransport(find_connection(server, token_file, tls, tls_ca, tls_cert, tls_key))
        super().__init__(Calls(self._transport, timeout_seconds))

    async def close(self) -> None:
        await self._transport.close()

    async def __aenter__(self) -> AsyncClient:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
