"""The rows for a state folder with 5,000,000 runs, beside a large cluster that ends a million jobs a day."""

import contextlib
import dataclasses
import selectors
import socket
import sqlite3
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from datetime import datetime, timezone
from pathlib import Path
from urllib.parse import urlencode

from bench import estimates, page
from bench.generator import MORE_TITLES, SEPARATOR, Cluster, header, squeue_row
from bench.load import Row, cpu_seconds, meanwhile, peak_megabytes, uncached_seconds
from bench.refreshes import await_refresh, refresh_window
from harness import fake_slurm
from harness.cli import CLIENT
from harness.daemon import Daemon
from harness.paths import BIN_DIR

RUNS = 5_000_000
JOBS_IN_REFRESH = 1_000_000 * 30 // 86_400
FOLLOWERS = 1000


class BusySlurm:
    """A folder for --slurm-bin. In each step so many jobs are submitted, so many start and so many end."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        cluster = Cluster(10_000, 100_000, first_id=2 * RUNS)
        cluster.write(folder)
        for command in fake_slurm.COMMANDS:
            (folder / command).symlink_to(Path(fake_slurm.__file__).with_name("fake-slurm-command"))
        self._model = next(job for job in cluster.jobs if job.state == "RUNNING" and job.width == 1)
        self._standing = "".join([header("squeue.txt", *MORE_TITLES), *map(squeue_row, cluster.jobs)])
        self._waves: list[tuple[int, range]] = []

    def _row(self, job: int, submitted: int, age: int) -> str:
        state = ("PENDING", "RUNNING", "COMPLETED")[min(age, 2)]
        fields = squeue_row(dataclasses.replace(self._model, id=job, user=job % FOLLOWERS, state=state, nodes=self._model.nodes if age else [])).split(SEPARATOR)
        fields[26:30] = map(str, (submitted, submitted, submitted + 1, submitted + (86_400 if age < 2 else 2)))
        return SEPARATOR.join(fields)

    def step(self, jobs: int = JOBS_IN_REFRESH) -> None:
        first = self._waves[0][1].stop if self._waves else 3 * RUNS
        self._waves = [(int(time.time()), range(first, first + jobs)), *self._waves[:11]]
        rows = [self._row(job, submitted, age) for age, (submitted, ids) in reversed(list(enumerate(self._waves))) for job in ids]
        (self.folder / "draft").write_text(self._standing + "".join(rows))
        (self.folder / "draft").replace(self.folder / "squeue.txt")

    def daemon(self, *flags: object) -> Daemon:
        return Daemon("--slurm-bin", self.folder, "--interval", "10s", "--layout-interval", "1h", "--no-wait-polling", *flags)


def seconds_until_ready(slurm: BusySlurm, *flags: object) -> float:
    start = time.perf_counter()
    with slurm.daemon(*flags) as daemon:
        daemon.wait_ready()
        return time.perf_counter() - start


def seconds_of(daemon: Daemon, *paths: str) -> float:
    """The median, on one connection."""
    times = []
    with contextlib.closing(daemon.http.connect()) as client:
        for path in paths:
            start = time.perf_counter()
            client.request("GET", path)
            reply = client.getresponse()
            if (body := reply.read()) and reply.status != 200:
                raise RuntimeError(f"{path} failed: {body!r}")
            times.append(time.perf_counter() - start)
    return statistics.median(times)


def days_ago(days: float) -> str:
    return datetime.fromtimestamp(time.time() - 86_400 * days, timezone.utc).strftime("%FT%TZ")


def size(path: Path) -> Iterator[Row]:
    with contextlib.closing(sqlite3.connect(path)) as database:
        events = database.execute("SELECT pgsize FROM dbstat('main', 1) WHERE name = 'events'").fetchone()[0] / RUNS
    whole = path.stat().st_size / RUNS
    yield Row("A run on disk, of 5,000,000", f"{whole - events:.0f} B", f"with its three events {whole:.0f} B", "", "≤ 400 B", whole - events <= 400)


def queries(daemon: Daemon, bare: Daemon) -> Iterator[Row]:
    # Both are asked, as the first list of waiting jobs takes memory.
    queue = min(uncached_seconds(one, "/v1/jobs?user=user0100", page_size=100) for one in (daemon, bare))
    for name, paths, limit in (
        ("A user's page of 100 finished jobs", [f"/v1/history?user=user{user:04}&page_size=100" for user in range(1, 2000, 10)], 0.005),
        ("A finished job by id", [f"/v1/jobs/{job}" for job in range(RUNS // 50, RUNS, RUNS // 200)], 0.005),
        ("The page of the user with the most, 111,000", [f"/v1/history?user=user0001&page_size={100 + i}" for i in range(1, 10)], None),
        ("A user's events of a day", [f"/v1/events?users=user{user:04}&since={days_ago(1)}" for user in range(100, 120)], None),
        ("All events of nodes", [f"/v1/events?kinds=node_down,node_resumed&page_size={100 + i}" for i in range(3)], None),
        ("What ran on a node at a time", [f"/v1/runs?node=a100-00007&at={days_ago(days)}" for days in range(1, 60, 3)], None),
        ("The first page of all finished jobs", [f"/v1/history?page_size={100 + i}" for i in range(3)], None),
        ("A search in all their names", ["/v1/history?q=seed1008&page_size=100"], None),
    ):
        took = seconds_of(daemon, *paths)
        yield Row(name, f"{took * 1e3:.1f} ms", f"a user's queue {queue * 1e3:.1f} ms", f"{took / queue:.1f}×",
                  f"≤ {limit * 1e3:.0f} ms" if limit else "none", not limit or took <= limit)  # fmt: skip


def reports(daemon: Daemon) -> Iterator[Row]:
    """Each asks for a period of its own, so that no cache can answer."""

    def month(key: str, turn: int) -> dict[str, str]:
        return {"group_by": key, "since": days_ago(31 + turn / 1000)}

    def seconds(call: Callable[[int], object]) -> float:
        times = []
        for turn in range(5):
            start = time.perf_counter()
            call(turn)
            times.append(time.perf_counter() - start)
        return statistics.median(times)

    for key in ("account", "user", "partition", "gpu_model", "day", "node"):
        took, limit = seconds_of(daemon, *(f"/v1/report?{urlencode(month(key, turn))}" for turn in range(9))), 0.5 if key == "node" else 0.1
        command = [CLIENT, "--server", daemon.addresses("grpc")[0], "report", "--csv", "--by", key, "--since"]
        whole = seconds(lambda turn: subprocess.run([*command, month(key, turn)["since"]], capture_output=True, check=True))
        yield Row(f"A month's report by `{key}`", f"{took * 1e3:.0f} ms", f"`slurmlens report` {whole * 1e3:.0f} ms", f"{took / whole:.1f}×",
                  f"≤ {limit * 1e3:.0f} ms", took <= limit)  # fmt: skip
    for name, path in (("A report of all 62 days by `user`", "/v1/report?group_by=user&"), ("A week's failing nodes", "/v1/failing-nodes?")):
        days = 62 if "report" in path else 7
        yield Row(name, f"{seconds_of(daemon, *(f'{path}since={days_ago(days + turn / 1000)}' for turn in range(5))) * 1e3:.0f} ms", "", "", "none", True)


def clients(daemon: Daemon) -> Iterator[Row]:
    command = [CLIENT, "--server", daemon.addresses("grpc")[0], "history", "--user", "user0100", "--since", "7d"]
    start = time.perf_counter()
    lines = subprocess.run(command, capture_output=True, check=True).stdout.count(b"\n")
    yield Row(f"`slurmlens history` of a user's week, {lines - 1} jobs", f"{(time.perf_counter() - start) * 1e3:.0f} ms", "", "", "none", True)
    paths = [f"/v1/history?user=user{user:04}&page_size=99" for user in range(200, 400)]
    idle = seconds_of(daemon, *paths)
    with meanwhile(lambda: daemon.grpc.call("ListFinishedJobs", q="lr96", since=days_ago(7), page_size=1)):
        busy = seconds_of(daemon, *(path + "&skip=1" for path in paths))
    yield Row("A user's page beside a search by the same client", f"{busy * 1e3:.1f} ms", f"idle {idle * 1e3:.1f} ms", f"{busy / idle:.1f}×", "none", True)


def refresh_cpu(slurm: BusySlurm, daemons: list[Daemon], count: int = 8) -> list[float]:
    """Of each, for one refresh. They run side by side, so that they meet the same noise."""

    def refresh() -> None:
        slurm.step()
        for daemon in daemons:
            await_refresh(daemon)

    def used() -> list[tuple[float, int]]:
        return [(cpu_seconds(daemon)[0], daemon.source("jobs")["runs"]) for daemon in daemons]

    for _ in range(3):
        refresh()
    before = used()
    for _ in range(count):
        refresh()
    return [(after[0] - first[0]) / (after[1] - first[1]) for first, after in zip(before, used())]


def seconds_to_followers(slurm: BusySlurm, daemon: Daemon) -> float:
    """From when the queue had been read until the last follower had the event of their user's new job."""
    host, port = daemon.http.address.rsplit(":", 1)
    await_refresh(daemon)
    with contextlib.ExitStack() as stack, selectors.DefaultSelector() as waiting:
        for user in range(FOLLOWERS):
            follower = stack.enter_context(socket.create_connection((host, int(port))))
            follower.sendall(f"GET /v1/events:watch?users=user{user:04}&kinds=job_submitted HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
            if b" 200 " not in follower.recv(4096):
                raise RuntimeError("a follower was refused")
            waiting.register(follower, selectors.EVENT_READ)
        slurm.step(FOLLOWERS)
        while waiting.get_map():
            if not (ready := waiting.select(60)):
                raise TimeoutError("a follower got no event")
            for key, _ in ready:
                if b"job_submitted" in key.fileobj.recv(65536):  # type: ignore[union-attr]
                    waiting.unregister(key.fileobj)
        last = time.time()
    while not (window := refresh_window(daemon)):
        time.sleep(0.1)
    return last - window[1]


def rows(folder: Path) -> Iterator[Row]:
    slurm, state = BusySlurm(folder / "slurm"), folder / "state"
    if not state.exists():
        state.mkdir()
        subprocess.run([BIN_DIR / "fill_history", state / "slurmlens.db", str(RUNS)], check=True)
    yield from size(state / "slurmlens.db")
    estimates.fill_starts(state / "slurmlens.db")
    ours, without = ("--state-dir", state), ("--history", "0")
    turns = [[seconds_until_ready(slurm, *flags) for flags in (ours, without)] for _ in range(3)]
    ready, bare_ready = map(statistics.median, zip(*turns))
    yield Row("Ready, with those runs", f"{ready:.2f} s", f"`--history 0` {bare_ready:.2f} s", f"{ready / bare_ready:.2f}×", "≤ 1 s more", ready - bare_ready <= 1)

    with slurm.daemon(*ours) as daemon, slurm.daemon(*without) as bare:
        cpu, bare_cpu = refresh_cpu(slurm, [daemon.wait_ready(), bare.wait_ready()])
        yield Row("CPU for a refresh, at a million jobs a day", f"{cpu * 1e3:.0f} ms", f"`--history 0` {bare_cpu * 1e3:.0f} ms",
                  f"{cpu / bare_cpu:.2f}×", "≤ 1.1×", cpu <= 1.1 * bare_cpu)  # fmt: skip
        yield from queries(daemon, bare)
        yield from estimates.of_calls(daemon, bare)
        yield from reports(daemon)
        yield from clients(daemon)
        peak, bare_peak = peak_megabytes(daemon), peak_megabytes(bare)
        yield Row("Peak memory that all of this adds", f"{peak - bare_peak:.0f} MB", f"`--history 0` {bare_peak:.0f} MB",
                  f"{peak / bare_peak:.2f}×", "≤ 50 MB", peak - bare_peak <= 50)  # fmt: skip
        bare.stop()
        yield from page.rows_of_history(daemon)
        late = seconds_to_followers(slurm, daemon)
        yield Row("An event at the last of 1,000 followers", f"{late * 1e3:.0f} ms", "", "", "≤ 1 s", late <= 1)
    yield from estimates.of_refreshes(folder)
