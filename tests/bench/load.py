"""Bounded load on loopback, and the processes that it is measured on."""

import contextlib
import os
import re
import socket
import statistics
import struct
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from harness.daemon import Daemon
from harness.waiting import wait_until

UNITS = {"us": 1e-6, "ms": 1e-3, "s": 1.0}
# Each request takes the next of its arguments, so that no reply is asked for twice running.
ROTATE = """
function init(args) paths, i = args, 0 end
function request() i = i % #paths + 1 return wrk.format("GET", paths[i]) end
"""


@dataclass
class Row:
    what: str
    ours: str
    yardstick: str
    figure: str
    target: str
    met: bool

    def line(self) -> str:
        cells = (self.what, self.ours, self.yardstick, self.figure, self.target, "yes" if self.met else "**no**")
        return f"| {' | '.join(cells)} |"


@dataclass
class Load:
    rate: float
    median_seconds: float
    p99_seconds: float


def wrk(address: str, *paths: str, connections: int = 16, seconds: int = 3, gzip: bool = False) -> Load:
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
        script.write(ROTATE)
        script.flush()
        command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}", "--latency", "--timeout=10s"]
        command += ["-H", "Accept-Encoding: gzip"] * gzip
        url = f"http://{address}{paths[0]}"
        command += [url] if len(paths) == 1 else ["-s", script.name, url, "--", *paths]
        report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    if "Non-2xx" in report or "Socket errors" in report:
        raise RuntimeError(f"requests failed:\n{report}")
    rate = re.findall(r"Requests/sec:\s+([\d.]+)", report)[0]
    spread = {at: float(value) * UNITS[unit] for at, value, unit in re.findall(r"(\d+)%\s+([\d.]+)(us|ms|s)\b", report)}
    return Load(float(rate), spread["50"], spread["99"])


def uncached_seconds(daemon: Daemon, path: str, page_size: int = 1000) -> float:
    """The median of 200 requests on one connection. Each has its own page size, so that no cache has its reply."""
    times = []
    with contextlib.closing(daemon.http.connect()) as client:
        for size in range(page_size, page_size + 200):
            start = time.perf_counter()
            client.request("GET", f"{path}&page_size={size}")
            reply = client.getresponse()
            reply.read()
            times.append(time.perf_counter() - start)
            if reply.status != 200:
                raise RuntimeError(f"{path} failed with {reply.status}")
    return statistics.median(times)


def grpc_get_job_rate(daemon: Daemon, job: str, seconds: int = 3) -> float:
    """h2load cannot see gRPC's status, so the daemon's own count of successes must agree."""

    def successes() -> float:
        return daemon.metrics().sum("slurmlens_requests_total", transport="grpc", code="OK") or 0

    before, message = successes(), b"\x0a" + bytes([len(job)]) + job.encode()
    address = daemon.grpc.address
    is_unix = address.startswith("unix:")
    with tempfile.NamedTemporaryFile() as body:
        body.write(struct.pack(">bI", 0, len(message)) + message)
        body.flush()
        report = subprocess.run(
            ["h2load", f"-D{seconds}", "-c4", "-m16", "-d", body.name, "-H", "content-type: application/grpc",
             "-H", "te: trailers", *["--base-uri", address] * is_unix,
             f"http://{'localhost' if is_unix else address}/slurmlens.v1.Slurmlens/GetJob"],
            capture_output=True, text=True, check=True,
        ).stdout  # fmt: skip
    done = int(re.findall(r"(\d+) succeeded", report)[0])
    wait_until(lambda: successes() - before >= done, "the daemon to count as many successes")
    return done / seconds


@contextlib.contextmanager
def nginx(files: dict[str, bytes]) -> Iterator[str]:
    """Serves the files by sendfile, and under /copy/ without. Yields the address."""
    with tempfile.TemporaryDirectory() as name, socket.socket() as probe:
        folder = Path(name)
        folder.chmod(0o755)
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        for file, content in files.items():
            (folder / file).write_bytes(content)
        temporary = "".join(f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        (folder / "conf").write_text(
            f"daemon off; worker_processes auto; pid {folder}/pid; events {{}}"
            f"http {{ access_log off; sendfile on; open_file_cache max=9; output_buffers 2 256k; keepalive_requests 100000000; {temporary}"
            f"server {{ listen 127.0.0.1:{port}; root {folder};"
            f"location /copy/ {{ alias {folder}/; sendfile off; }} }} }}"
        )
        with subprocess.Popen(["/usr/sbin/nginx", "-e", "stderr", "-c", folder / "conf"]) as server:
            try:
                wait_until((folder / "pid").exists, "nginx")
                yield f"127.0.0.1:{port}"
            finally:
                server.terminate()


@contextlib.contextmanager
def meanwhile(step: Callable[[], object]) -> Iterator[None]:
    """Repeats `step` on another thread until the block ends, and passes on its failure."""
    done, failures = threading.Event(), []

    def repeat() -> None:
        try:
            while not done.is_set():
                step()
        except Exception as error:
            failures.append(error)

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
    if failures:
        raise failures[0]


def cpu_seconds(daemon: Daemon) -> tuple[float, float]:
    """Of the daemon itself, and of the commands that it has waited for."""
    fields = Path(f"/proc/{daemon.process.pid}/stat").read_text().rsplit(")", 1)[1].split()
    user, system, child_user, child_system = (int(value) / os.sysconf("SC_CLK_TCK") for value in fields[11:15])
    return user + system, child_user + child_system


def run_seconds(daemon: Daemon) -> float:
    """The time that its threads have run. /proc's `stat` counts in ticks, of which a small refresh has only four."""
    return sum(int(file.read_text().split()[0]) for file in Path(f"/proc/{daemon.process.pid}/task").glob("*/schedstat")) / 1e9


def peak_megabytes(daemon: Daemon) -> float:
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    return int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) * 1024 / 1e6


def reset_peak(daemon: Daemon) -> float:
    """Returns the megabytes that it has now."""
    Path(f"/proc/{daemon.process.pid}/clear_refs").write_text("5")
    return peak_megabytes(daemon)


def served_seconds(daemon: Daemon, method: str) -> float:
    """How long all its replies took to be ready, by its own count. A Python client would take longer to read them."""
    time.sleep(1)  # It renews these metrics once a second.
    return daemon.metrics().sum("slurmlens_request_duration_seconds_sum", method=method) or 0
