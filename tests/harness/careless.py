"""Six ways in which a tool with a bug treats the daemon, for the tests and the benchmark alike."""

import contextlib
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from harness.careless_calls import STREAMS_PER_CONNECTION, Calls
from harness.daemon import Daemon
from harness.grpc_client import GrpcClient
from harness.http_client import HttpClient


@dataclass(frozen=True)
class Subjects:
    """What a careless client asks about."""

    array: str  # A large one, which has not ended.
    user: str  # Who has megabytes of jobs.
    job: str  # A plain one, which is running.


@dataclass(frozen=True)
class Habit:
    what: str  # With a place for the count.
    count: int
    method: str
    fields: Callable[[Subjects, int], dict]  # Of the nth call.
    per_connection: int = STREAMS_PER_CONNECTION  # Of gRPC's calls.
    over_tcp: bool = False  # Otherwise it calls on a unix socket.
    then: str = "stays"  # Or it "reads" the replies, or "hangs up".

    def calls(self, transport: str, subjects: Subjects, count: int | None = None) -> Calls:
        requests = [self.fields(subjects, i) for i in range(count or self.count)]
        return Calls(transport, self.method, requests, self.per_connection)


HABITS = {
    "waits": Habit(
        "{:,} waits on a large array", 2000, "WaitJob",
        lambda on, _: {"id": on.array, "timeout_seconds": 300},
    ),
    # No two are alike, or they would share one reply.
    "unread replies": Habit(
        "{:,} large replies unread", 45, "ListJobs",
        lambda _, i: {"page_size": 10_000 - i},
    ),
    "unread watches": Habit(
        "{:,} watches unread", 2000, "WatchJobs",
        lambda on, _: {"user": on.user},
    ),
    "calls": Habit(
        "{:,} calls at once", 10_000, "ListJobs",
        lambda on, _: {"user": on.user, "page_size": 1}, then="reads",
    ),
    "batches": Habit(
        "{:,} batches that name a large array 1,000 times, then hang up", 8, "BatchGetJobs",
        lambda on, _: {"ids": [on.array] * 1000}, per_connection=1, then="hangs up",
    ),
    "connections": Habit(
        "{:,} watches over loopback TCP", 8192, "WatchJobs",
        lambda on, _: {"ids": [on.job]}, per_connection=1, over_tcp=True,
    ),
}  # fmt: skip


@contextlib.contextmanager
def daemon_on_both(*flags: object) -> Iterator[Daemon]:
    """A ready daemon whose `http` and `grpc` are on TCP. `tcp` and `unix` have each transport's address.

    One uid is one client on the unix sockets and another on TCP, so two clients need no root.
    """
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        unix = {transport: f"unix:{folder}/{transport}" for transport in ("http", "grpc")}
        with Daemon(*flags, "--http", unix["http"], "--grpc", unix["grpc"]) as daemon:
            daemon.unix = unix
            daemon.tcp = {t: next(a for a in daemon.addresses(t, 2) if a != unix[t]) for t in unix}
            daemon.http, daemon.grpc = (client_of(t, daemon.tcp[t]) for t in unix)
            yield daemon.wait_ready()


def client_of(transport: str, address: str, **credentials: str) -> HttpClient | GrpcClient:
    return (GrpcClient if transport == "grpc" else HttpClient)(address, **credentials)
