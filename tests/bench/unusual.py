"""Clusters with shapes that the usual generator lacks."""

import hashlib
from pathlib import Path

from bench.generator import Cluster, Job
from bench.limits import account_of

ACCOUNTS, QOS, NODES_IN_A_RACK = 40, 15, 32
# One user's jobs wait for a limit that their running jobs already exceed.
FLOODER = 7
# Has 40 accounts, each with 15 QOS. Half of the accounts have no GPU left.
MEMBER = 0


def append(file: Path, lines: list[str]) -> None:
    file.write_text(file.read_text() + "".join(f"{line}\n" for line in lines))


class UnusualCluster(Cluster):
    """It has 300 more partitions, a feature for each rack, and nodes whose names form no ranges."""

    def __init__(self, nodes: int, jobs: int, flood: int = 0) -> None:
        super().__init__(nodes, jobs, partitions=300)
        for i, node in enumerate(self.nodes):
            node.name = f"n{hashlib.sha256(node.name.encode()).hexdigest()[:9]}x"
            node.features += f",r{i // NODES_IN_A_RACK}"
        if flood:
            for job in self.jobs:
                job.user = FLOODER if job.state == "RUNNING" else job.user
        first = self.next_id + 1
        self.jobs += [Job(first + i, FLOODER, "a100", "a100", 1, 4, 1, "QOSMaxGRESPerUser") for i in range(flood)]
        self.waiting = Job(first + flood, MEMBER, "h100", "h100", 8, 32, 8, "Priority")
        self.jobs.append(self.waiting)

    def write(self, folder: Path) -> None:
        super().write(folder)
        names = [f"q{i:02}" for i in range(QOS - 3)]
        append(folder / "sacctmgr-qos.txt", [f"{name}|{i + 1}||cluster||{i + 1}-00:00:00|gres/gpu={8 * i + 4}||" for i, name in enumerate(names)])
        qos, user = ",".join(["normal", "scavenger", "urgent", *names]), f"user{MEMBER:04}"
        rows = [row for row in (folder / "sacctmgr.txt").read_text().splitlines() if f"|{user}|" not in row]
        rows += [f"{account_of(i)}|{user}||{qos}|normal||lab|gres/gpu={1024 * (i % 2)}|2000" for i in range(ACCOUNTS)]
        (folder / "sacctmgr.txt").write_text("\n".join(rows) + "\n")
