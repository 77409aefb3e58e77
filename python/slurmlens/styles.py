"""The two ways to run the coroutines of calls.py: blocking, and in asyncio."""

from __future__ import annotations

from collections.abc import AsyncGenerator, Awaitable, Callable, Generator
from contextlib import aclosing
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from slurmlens.calls import Calls
from slurmlens.message import wrap_reply
from slurmlens.schema import make_request

if TYPE_CHECKING:
    from slurmlens.messages import Snapshot

Item = TypeVar("Item")
Page = TypeVar("Page")


def run(awaitable: Awaitable[Item]) -> Item:
    """For what never suspends."""
    try:
        awaitable.__await__().send(None)
    except StopIteration as stop:
        result: Item = stop.value
        return result
    raise RuntimeError("a blocking call was suspended")


def iterate(items: AsyncGenerator[Item, None]) -> Generator[Item, None, None]:
    try:
        while True:
            yield run(anext(items))
    except StopAsyncIteration:
        return
    finally:
        run(items.aclose())


def _part(reply: Any, request: Any, name: str | None) -> Any:
    wrapped = wrap_reply(reply, request)
    return getattr(wrapped, name) if name else wrapped


class AsyncListing(Generic[Item, Page]):
    """As Listing, for `async for`."""

    def __init__(self, read: Callable[[], AsyncGenerator[Any, None]], items: str) -> None:
        self._read = read
        self._items = items
        self.snapshot: Snapshot | None = None

    async def pages(self) -> AsyncGenerator[Page, None]:
        async with aclosing(self._read()) as pages:
            async for page in pages:
                self.snapshot = page.snapshot
                yield page

    async def __aiter__(self) -> AsyncGenerator[Item, None]:
        async with aclosing(self.pages()) as pages:
            async for page in pages:
                for item in getattr(page, self._items):
                    yield item


class Listing(Generic[Item, Page]):
    """The items of all pages. Each loop over it asks the daemon anew, for one page at a time."""

    def __init__(self, listing: AsyncListing[Item, Page]) -> None:
        self._listing = listing

    @property
    def snapshot(self) -> Snapshot | None:
        """Of the last page that was read, also if it was empty."""
        return self._listing.snapshot

    def pages(self) -> Generator[Page, None, None]:
        """The replies themselves, with their totals."""
        return iterate(self._listing.pages())

    def __iter__(self) -> Generator[Item, None, None]:
        return iterate(self._listing.__aiter__())


class AsyncStyle:
    """What the generated methods call. `part` names the field of the reply that a method gives."""

    def __init__(self, calls: Calls) -> None:
        self._calls = calls

    async def _one(self, method: str, arguments: dict[str, Any], part: str | None) -> Any:
        request = make_request(method, arguments)
        return _part(await self._calls.one(method, request), request, part)

    def _list(self, method: str, arguments: dict[str, Any], part: str) -> AsyncListing[Any, Any]:
        first = make_request(method, arguments)

        def read() -> AsyncGenerator[Any, None]:
            request = type(first).FromString(first.SerializeToString())
            return self._parts(self._calls.pages(method, request), request, None)

        return AsyncListing(read, part)

    def _stream(self, method: str, arguments: dict[str, Any], part: str | None) -> AsyncGenerator[Any, None]:
        request = make_request(method, arguments)
        return self._parts(self._calls.stream(method, request), request, part)

    @staticmethod
    async def _parts(replies: AsyncGenerator[Any, None], request: Any, part: str | None) -> AsyncGenerator[Any, None]:
        async with aclosing(replies):
            async for reply in replies:
                yield _part(reply, request, part)


class BlockingStyle:
    def __init__(self, calls: Calls) -> None:
        self._twin = AsyncStyle(calls)

    def _one(self, method: str, arguments: dict[str, Any], part: str | None) -> Any:
        return run(self._twin._one(method, arguments, part))

    def _list(self, method: str, arguments: dict[str, Any], part: str) -> Listing[Any, Any]:
        return Listing(self._twin._list(method, arguments, part))

    def _stream(self, method: str, arguments: dict[str, Any], part: str | None) -> Generator[Any, None, None]:
        return iterate(self._twin._stream(method, arguments, part))
