"""Slow commands, a log that nobody reads, and limits of the system."""

import contextlib
import fcntl
import os
import re
import resource
import signal
import subprocess

from harness.api import column
from harness.daemon import FREE_PORT, PROGRAM, environment
from harness.http_client import HttpClient
from harness.metrics import Metrics
from harness.paths import FIXTURES
from harness.waiting import PATIENCE_SECONDS, wait_until


def is_stretched(daemon):
    warnings = daemon.http.call("ListUsers")["snapshot"]["warnings"]
    return "period_stretched" in column(warnings, "code")


def test_one_slow_run_does_not_stretch_the_period(slurm, monitor):
    slurm.slow_down("squeue", 1)
    source = monitor("--interval", "8s").wait_ready().source("jobs")
    assert source["duration_seconds"] >= 1 and source["period_seconds"] == 8


def test_a_slurm_that_is_always_slow_is_spared_and_replies_say_so(slurm, monitor):
    slurm.slow_down("squeue", 0.5)
    daemon = monitor().wait_ready()
    wait_until(lambda: is_stretched(daemon), "the warning")
    assert daemon.source("jobs")["period_seconds"] >= 5
    slurm.recover()
    wait_until(lambda: not is_stretched(daemon), "a quick run")


@contextlib.contextmanager
def daemon_with_unread_log(*flags):
    """Yields its process and a client. Nothing reads its log once it has started."""
    command = [PROGRAM, *flags, "--http", FREE_PORT, "--grpc", FREE_PORT]
    with subprocess.Popen(command, env=environment(), stderr=subprocess.PIPE, text=True) as process:
        try:
            lines = (re.search(r"listening for http on (\S+)", line) for line in process.stderr)
            api = HttpClient(next(filter(None, lines))[1])
            fcntl.fcntl(process.stderr, fcntl.F_SETPIPE_SZ, 4096)
            yield process, api
        finally:
            process.kill()


def test_a_log_that_nobody_reads_stops_nothing_and_its_losses_are_counted(slurm, tmp_path):
    def dropped_after_a_reload():
        process.send_signal(signal.SIGHUP)
        page = Metrics(api.request("/metrics").body.decode())
        return page.sum("slurmlens_log_dropped_lines_total")

    # Each reload logs a warning for each of these.
    tokens = tmp_path / "tokens"
    tokens.write_text("short\n" * 500)
    flags = ("--slurm-bin", slurm.folder, "--interval", "100ms", "--token-file", tokens)
    with daemon_with_unread_log(*flags) as (process, api):
        wait_until(lambda: api.attempt("ListGpuModels"), "GPUs")
        wait_until(dropped_after_a_reload, "dropped lines")
        slurm.fail()
        wait_until(lambda: api.call("ListGpuModels")["snapshot"]["stale"], "stale data")
        assert api.request("/healthz").status == 200
        process.terminate()
        assert process.wait(PATIENCE_SECONDS) == 0


def test_a_limit_on_file_size_fails_the_cache_source_alone(start_daemon, tmp_path):
    flags = ("--replay", FIXTURES / "25.11", "--write-cache", tmp_path, "--cache-period", "100ms")
    daemon = start_daemon(*flags).wait_ready()
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (16384, 16384))
    wait_until(lambda: "File too large" in daemon.source("cache").get("error", ""), "the failure")
    assert daemon.http.call("ListGpuModels")["gpus"]["total"] == 82
    daemon.stop()
    assert sorted(os.listdir(tmp_path)) == ["sinfo-N.json", "sinfo.json"]
