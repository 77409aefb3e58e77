"""Paging and resuming. It is written once, as coroutines, and serves both clients."""

import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

from slurmlens import errors, schema
from slurmlens.connection import log
from slurmlens.transports import Transport

RETRY_SECONDS = 0.5
END_OF_TIME = 2**32 - 1


class Retries:
    """The pauses between the tries of one wait or watch, and what is left of a wait's `timeout_seconds`."""

    def __init__(self, transport: Transport, request: Any) -> None:
        self._transport = transport
        self._request = request
        seconds = getattr(request, "timeout_seconds", 0)
        self._end = time.monotonic() + seconds if seconds > 0 else None
        self._has_warned = False

    def deadline(self, margin: float) -> float | None:
        """Of the next try. The daemon ends a wait itself, and refuses one that is too long for gRPC's clock."""
        return None if self._end is None else min(self._request.timeout_seconds + margin, 1e8)

    async def pause(self, error: errors.Error) -> None:
        """Raises the error if the time is up."""
        if not self._has_warned:
            log.warning("%s; trying again", str(error).rstrip("."))
        self._has_warned = True
        await self._transport.sleep(RETRY_SECONDS)
        if self._end is not None:
            self._request.timeout_seconds = self._end - time.monotonic()
            if self._request.timeout_seconds <= 0:
                raise error

    def succeeded(self) -> None:
        self._has_warned = False


class Calls:
    """Takes and gives protobuf's messages. It changes a request as it goes on."""

    def __init__(self, transport: Transport, timeout: float) -> None:
        self._transport = transport
        self._timeout = timeout
        self._has_met_daemon = False

    async def one(self, method: str, request: Any) -> Any:
        if method != "WaitJob":
            return await self._call(method, request)
        await self._meet_daemon()
        retries = Retries(self._transport, request)
        while True:
            try:
                return await self._transport.call(method, request, retries.deadline(self._timeout))
            except errors.TRANSIENT as error:
                await retries.pause(error)

    async def pages(self, method: str, request: Any) -> AsyncGenerator[Any, None]:
        while True:
            page = await self._call(method, request)
            yield page
            if method == "ListEvents" and page.has_more:
                request.after = page.cursor
            elif method != "ListEvents" and page.next_page_token:
                request.page_token = page.next_page_token
            else:
                return

    async def stream(self, method: str, request: Any) -> AsyncGenerator[Any, None]:
        await self._meet_daemon()
        retries = Retries(self._transport, request)
        while True:
            try:
                if method == "WatchEvents" and not request.after and not request.HasField("since"):
                    request.after = await self._latest_cursor()
                async with aclosing(self._transport.stream(method, request, retries.deadline(self._timeout))) as replies:
                    async for reply in replies:
                        retries.succeeded()
                        is_last = _advance(method, request, reply)
                        yield reply
                        if is_last:
                            return
                return
            except errors.TRANSIENT as error:
                await retries.pause(error)

    async def _call(self, method: str, request: Any) -> Any:
        reply = await self._transport.call(method, request, self._timeout)
        self._has_met_daemon = True
        return reply

    async def _meet_daemon(self) -> None:
        """A wrong address must fail at once, and not pass for a restart."""
        if not self._has_met_daemon:
            await self._call("GetStatus", schema.make_request("GetStatus", {}))

    async def _latest_cursor(self) -> str:
        """Without it, a stream that broke before its first event would skip those of the outage."""
        request = schema.make_request("ListEvents", {})
        request.since.seconds = END_OF_TIME
        return str((await self._call("ListEvents", request)).cursor)


def _advance(method: str, request: Any, reply: Any) -> bool:
    """Makes the request ask for what follows this reply. Returns whether nothing does."""
    if method == "WatchEvents":
        request.after = reply.event.cursor
    elif method == "WaitJobs" and not reply.is_progress:
        request.ids[:] = [job_id for job_id in request.ids if job_id != reply.id]
        return not request.ids
    return False
