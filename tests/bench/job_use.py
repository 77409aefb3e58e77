"""The row for what jobs used. It runs inside an idle lab cluster."""

import statistics
from collections.abc import Iterator

from bench.load import Row
from bench.real import seconds_of
from harness.daemon import Daemon
from harness.lab import DAEMON_USER, Lab
from harness.paths import BIN_DIR
from harness.waiting import wait_until


def of_array(lab: Lab) -> Iterator[Row]:
    """Runs 1,000 short jobs."""
    array = lab.submit("ana", "-p", "cpu", "--mem=10M", "--array=1-1000", script="sleep 2")
    with Daemon("--interval", "10s", user=DAEMON_USER) as daemon:
        api = daemon.wait_ready().http

        def measured() -> int:
            return sum("cpu_seconds" in job.get("usage", {}) for job in api.call("ListFinishedJobs", ids=[array])["jobs"])

        wait_until(lambda: lab.run("squeue", "--noheader") == "", "the jobs to end", timeout=900)
        wait_until(lambda: measured() == 1000, "the jobs' use", timeout=120)
        sacct = "sacct --parsable2 --format=JobID,TotalCPU,Elapsed,AllocTRES,TRESUsageInTot"
        theirs = seconds_of("sh", "-c", f"for task in $(seq 1000); do {sacct} --jobs={array}_$task || exit; done")
        command = [BIN_DIR / "slurmlens", "--server", daemon.grpc.address, "history", "--jobs", array, "--json", "--since"]
        ours = statistics.median(seconds_of(*command, f"{hours}h") for hours in range(1, 10))
        yield Row("The use of 1,000 jobs by `slurmlens history --json`, real", f"{ours * 1e3:.0f} ms",
                  f"one `sacct` for each {theirs:.1f} s", f"{theirs / ours:.0f}×", "≥ 20×", theirs >= 20 * ours)  # fmt: skip


def rows(lab: Lab) -> Iterator[Row]:
    with lab.restarted_nodes("JobAcctGatherType=jobacct_gather/linux"):
        yield from of_array(lab)
