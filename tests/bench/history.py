"""The rows for a history of 100,000 finished jobs, which the daemon reads from a stand-in for `sacct`."""

import dataclasses
import time
from collections.abc import Iterator
from pathlib import Path

from bench.careless_slurm import write_slurm
from bench.generator import NOW, SEPARATOR, Cluster, Job, squeue_row
from bench.load import Row, peak_megabytes, uncached_seconds
from bench.refreshes import await_refresh
from harness.daemon import Daemon

JOBS = 100_000
# Each title of `sacct`, with the position of its value in a row of `squeue`.
COLUMNS = {"JobID": 0, "JobIDRaw": 0, "End": 29, "JobName": 6, "User": 7, "Account": 9, "QOS": 10, "Partition": 11, "State": 12,
           "NodeList": 14, "AllocTRES": 21, "Submit": 26, "Eligible": 27, "Start": 28, "Timelimit": 30, "ExitCode": 35,
           "WorkDir": 37, "StdOut": 38, "UID": 8}  # fmt: skip
SACCT = r"""#!/bin/sh
for argument; do
  case $argument in
    --starttime=*) from=$(date -d "${argument#*=}" +%s) ;;
    --endtime=*) to=$(date -d "${argument#*=}" +%s) ;;
  esac
done
exec awk -F '\037q7w2e9r4t1' -v from="$from" -v to="$to" 'NR == 1 || ($3 >= from && $3 <= to)' "${0%/*}/sacct.txt"
"""


def sacct_row(job: Job, cluster: Cluster) -> str:
    """It ended in the last 22 hours, and has a name and a log file of its own."""
    first = job.id * 7919 % (len(cluster.nodes) - 8)
    ended = dataclasses.replace(job, id=job.id - 500_000, tasks="", nodes=cluster.nodes[first : first + job.width], state="COMPLETED")
    fields = squeue_row(ended).split(SEPARATOR)
    return SEPARATOR.join(fields[i] for i in COLUMNS.values()) + "\n"


def settle(daemon: Daemon, jobs: int) -> float:
    """Returns the peak of its memory, once it has so many finished jobs and has refreshed twice more."""
    deadline = time.monotonic() + 600
    while daemon.http.call("ListFinishedJobs", page_size=1)["total_size"] < jobs:
        if time.monotonic() > deadline:
            raise TimeoutError("the history did not fill")
        time.sleep(0.5)
    for _ in range(2):
        await_refresh(daemon)
    return peak_megabytes(daemon)


def rows(folder: Path) -> Iterator[Row]:
    write_slurm(folder, 100_000)
    past = Cluster(10_000, JOBS, seed=2)
    (folder / "sacct.txt").write_text("".join([SEPARATOR.join(COLUMNS) + "\n", *(sacct_row(job, past) for job in past.jobs)]))
    (folder / "sacct").unlink()
    (folder / "sacct").write_text(SACCT)
    (folder / "sacct").chmod(0o755)
    assert time.time() - NOW < 3600, "the generated jobs are too old"
    flags = ("--slurm-bin", folder, "--interval", "10s")
    with Daemon(*flags, "--history", "0") as daemon:
        without = settle(daemon.wait_ready(), 0)
    with Daemon(*flags) as daemon:
        peak = settle(daemon.wait_ready(), JOBS)
        count = daemon.http.call("ListFinishedJobs", user="user0100")["total_size"]
        page, queued = (uncached_seconds(daemon, f"/v1/{path}?user=user0100") for path in ("history", "jobs"))
    yield Row("Peak memory that 100,000 finished jobs add, large", f"{peak - without:.0f} MB", f"`--history 0` {without:.0f} MB",
              f"{peak / without:.2f}×", "≤ 60 MB", peak - without <= 60)  # fmt: skip
    yield Row(f"One user's {count} of those jobs", f"{page * 1e3:.2f} ms", f"their queue {queued * 1e3:.2f} ms",
              f"{page / queued:.1f}×", "≤ 5 ms", page <= 0.005)  # fmt: skip
