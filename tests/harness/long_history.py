"""Gives a FakeSlurm a long history."""

import time

COLUMNS = ["JobID", "JobIDRaw", "State", "ExitCode", "Submit", "Start", "End", "NodeList", "Partition", "User", "UID", "JobName"]


def account_for_many(slurm, jobs):
    """Accounting then has only these, of which two in three failed. Returns their rows."""
    now = int(time.time())

    def row(job):
        outcome = ["FAILED" if job % 3 else "COMPLETED", f"{job % 3}:0"]
        times = [now - 20_000, now - 19_000 + job % 11, now - 4000 - job % 500 * 25]
        return [job, job, *outcome, *times, "a100-01", "research", "eve", 6009, "x"]

    rows = [row(job) for job in range(1000, 1000 + jobs)]
    slurm.write("sacct.txt", "".join("\x1f".join(map(str, one)) + "\n" for one in [COLUMNS, *rows]))
    return rows
