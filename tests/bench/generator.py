"""A seeded cluster, written as the folder that --replay reads."""

import random
import shutil
import time
from dataclasses import dataclass, field
from pathlib import Path

from bench.limits import USERS, account_of, accounting_files
from harness.paths import FIXTURES

TEMPLATE = FIXTURES / "25.11"
SEPARATOR = "\x1fq7w2e9r4t1"  # As long as the daemon's own.
NOW = int(time.time())  # The fit looks at the clock.
CPUS, MEMORY_MIB = 128, 1_024_000
# Model, GPUs on a node, and share of the nodes.
KINDS = [("a100", 8, 4), ("h100", 8, 3), ("l40s", 4, 1), ("v100", 4, 1), ("", 0, 1)]
REASONS = ["Priority"] * 6 + ["Resources", "Dependency", "JobHeldUser", "QOSMaxGRESPerUser"]
# The titles of the columns that the template's `squeue` was not asked for.
MORE_TITLES = ("OVER_SUBSCRIBE", "ADMIN_COMMENT", "BATCH_FLAG", "EXEC_HOST", "SLUID", "OVER_SUBSCRIBE", "OVER_SUBSCRIBE",
               "REQ_NODES", "EXC_NODES", "CPUS_PER_TASK", "LICENSES", "TIME", "MIN_CPUS", "THREADS_PER_CORE", "MIN_TMP_DISK",
               "CONTIGUOUS", "CPUS_PER_TRES")  # fmt: skip


@dataclass
class Node:
    name: str
    model: str
    gpus: int
    partitions: list[str]
    drained: bool
    held: set[int] = field(default_factory=set)  # The indices of its used GPUs.
    used_cpus: int = 0
    features: str = "ib,nvlink"


@dataclass
class Job:
    id: int
    user: int
    partition: str
    model: str
    gpus: int  # On each node.
    cpus: int
    width: int
    reason: str
    tasks: str = ""
    nodes: list[Node] = field(default_factory=list)
    state: str = "PENDING"
    indices: list[list[int]] = field(default_factory=list)  # Of its GPUs on each node, once it runs.


def record(*fields: object) -> str:
    return "".join(f"{value}{SEPARATOR}" for value in fields) + "\x1e\n"


def header(file: str, *more: str) -> str:
    return record(*(TEMPLATE / file).read_text().split("\n")[0].split("\x1f")[:-1], *more)


class Cluster:
    """`user0000` has 50 jobs at any size, so that one reply can be compared across sizes."""

    def __init__(self, nodes: int, jobs: int, seed: int = 1, reservations: int = 0, partitions: int = 0, blocks: bool = False,
                 first_id: int = 1_000_001) -> None:  # fmt: skip
        """Each of `partitions` further partitions has a twentieth of the nodes, so each node is in many."""
        self.random, self.reservations, self.has_blocks = random.Random(seed), reservations, blocks
        self.nodes = [self._node(i, nodes) for i in range(nodes)]
        for i in range(partitions):
            for j in range(nodes // 20):
                self.nodes[(i * nodes // partitions + j) % nodes].partitions.append(f"project{i:03}")
        self.next_id = first_id - 1
        self.jobs = [self._job(0 if i < 50 else None) for i in range(jobs)]

    def _node(self, i: int, count: int) -> Node:
        model, gpus, _ = [kind for kind in KINDS for _ in range(kind[2])][i * 10 // count]
        partitions = [model or "cpu", "scavenge"] + ([f"lab{i % 7}"] if i % 5 == 0 else [])
        return Node(f"{model or 'cpu'}-{i:05}", model, gpus, partitions, self.random.random() < 0.02)

    def _job(self, user: int | None = None) -> Job:
        pick = self.random
        self.next_id += 1
        first = pick.randrange(len(self.nodes) - 8)
        model, width = self.nodes[first].model, pick.choices([1, 2, 4, 8], [90, 5, 3, 2])[0]
        gpus = pick.choice([1, 1, 1, 2, 4]) if model else 0
        user = 1 + int((USERS - 1) * pick.random() ** 2) if user is None else user
        job = Job(self.next_id, user, model or "cpu", model, gpus, 4 * max(gpus, 1), width, pick.choice(REASONS))
        nodes = self.nodes[first : first + width]
        has_room = all(n.model == model and len(n.held) + gpus <= n.gpus and n.used_cpus < 100 for n in nodes)
        if (draw := pick.random()) < 0.05:
            job.nodes, job.state = nodes, pick.choice(["COMPLETED", "FAILED"])
        elif has_room and draw < 0.45:
            job.nodes, job.state = nodes, "RUNNING"
            job.indices = [sorted(set(range(node.gpus)) - node.held)[:gpus] for node in nodes]
            self._take(job, 1)
        elif draw > 0.97:
            job.tasks = f"0-{pick.randrange(10, 1000)}%20"
        return job

    @staticmethod
    def _take(job: Job, sign: int) -> None:
        for node, indices in zip(job.nodes, job.indices):
            node.held ^= set(indices)
            node.used_cpus += sign * job.cpus

    def churn(self) -> None:
        """Replaces a twentieth of the jobs, but none of the first thousand."""
        gone = set(self.random.sample(range(1000, len(self.jobs)), len(self.jobs) // 20))
        for job in (self.jobs[i] for i in gone if self.jobs[i].state == "RUNNING"):
            self._take(job, -1)
        self.jobs = [job for i, job in enumerate(self.jobs) if i not in gone] + [self._job() for _ in gone]

    def _reservation(self, i: int) -> str:
        """Of twenty nodes, for one user or account. A tenth have begun."""
        first = i * 7919 % (len(self.nodes) - 20)
        start = NOW - 3600 if i % 10 == 0 else NOW + 3600 * (i % 200)
        users, accounts = (f"user{i % 100:04}", "(null)") if i % 4 else ("(null)", account_of(i // 4))
        return (
            f"ReservationName=r{i:04} StartTime={start} EndTime={start + 86_400} Duration=1-00:00:00\n"
            f"   Nodes={','.join(node.name for node in self.nodes[first : first + 20])} NodeCnt=20 Flags=SPEC_NODES\n"
            f"   Users={users} Groups=(null) Accounts={accounts} Licenses=(null)\n\n"
        )

    def _topology(self) -> list[str]:
        """Blocks of sixteen nodes, and of four and sixteen such blocks."""
        names = [node.name for node in self.nodes]
        return [
            f"{'BlockName' if size == 16 else 'AggregatedBlock'}=b{size}-{first} BlockIndex={first // size} "
            f"Nodes={','.join(names[first : first + size])} BlockSize={size}\n"
            for size in (16, 64, 256)
            for first in range(0, len(names) - size + 1, size)
        ]

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        (folder / "sacctmgr-events.txt").write_text("NodeName|TimeStart|TimeEnd|State|Reason\n")
        for file in ("version", "sacctmgr-config"):
            shutil.copy(TEMPLATE / f"{file}.txt", folder)
        partitions = sorted({name for node in self.nodes for name in node.partitions})
        partition = (TEMPLATE / "scontrol-partitions.txt").read_text().split("\n\n")[0]
        node = (TEMPLATE / "scontrol-nodes.txt").read_text().split("\n\n")[0].replace("CPUEfctv=64", f"CPUEfctv={CPUS}")
        files = accounting_files() | {
            "scontrol-reservations.txt": [*map(self._reservation, range(self.reservations))] or ["No reservations in the system\n"],
            "sacct.txt": [(TEMPLATE / "sacct.txt").read_text().split("\n")[0] + "\n"],
            "sinfo.txt": [header("sinfo.txt"), *(sinfo_row(n, p) for n in self.nodes for p in n.partitions)],
            "squeue.txt": [header("squeue.txt", *MORE_TITLES), *map(squeue_row, self.jobs)],
            "scontrol-partitions.txt": [partition.replace("research", p) + "\n\n" for p in partitions],
            "scontrol-nodes.txt": [node.replace("a100-01", n.name) + "\n\n" for n in self.nodes],
        }
        if self.has_blocks:
            files["scontrol-config.txt"].append("TopologyPlugin = topology/block\n")
            files["scontrol-topology-1.txt"] = self._topology()
        for name, lines in files.items():
            (folder / name).write_text("".join(lines))


def sinfo_row(node: Node, partition: str) -> str:
    used = f"gpu:{node.model}:{len(node.held)}(IDX:{','.join(map(str, sorted(node.held))) or 'N/A'})"
    return record(
        node.name, partition, "up", ("mixed" if node.used_cpus else "idle") + "+drain" * node.drained,
        f"{node.used_cpus}/{CPUS - node.used_cpus}/0/{CPUS}", "12.50", MEMORY_MIB, node.used_cpus * 4096, 500_000,
        *((f"gpu:{node.model}:{node.gpus}(S:0-1)", used) if node.model else ("(null)", "(null)")),
        node.features, node.features, *(("Xid 79", NOW, "root(0)") if node.drained else ("none", "Unknown", "Unknown")),
    )  # fmt: skip


def squeue_row(job: Job) -> str:
    user, started, cpus = f"user{job.user:04}", job.state != "PENDING", job.cpus * job.width
    hosts = job.nodes[0].name if job.nodes else ""
    if len(job.nodes) > 1:
        hosts = ",".join(node.name for node in job.nodes)
    tres = f"cpu={cpus},mem={4 * cpus}G,node={job.width},billing={cpus}"
    if job.gpus:
        tres += f",gres/gpu={job.gpus * job.width},gres/gpu:{job.model}={job.gpus * job.width}"
    home, submitted = f"/home/{user}/project{job.id % 3}", NOW - 80_000 + job.id * 7 % 79_000
    end = submitted + 60 + (86_400 if job.state == "RUNNING" else 600)
    return record(
        job.id, f"{job.id}_[{job.tasks}]" if job.tasks else job.id, job.id, job.tasks or "N/A", "N/A", "N/A",
        f"train-lr{job.id % 97}-seed{job.id % 1009}", user, 10_000 + job.user, account_of(job.user),
        "scavenger" if job.id % 5 == 1 else "normal",
        job.partition + (",scavenge" if not started and job.id % 10 == 0 else ""), job.state,
        "None" if started else job.reason, hosts, "(null)", job.width, cpus, job.width, "*", f"{4 * job.cpus}G", tres,
        "N/A", f"gres/gpu:{job.model}:{job.gpus}" if job.gpus else "N/A", "N/A", "N/A", submitted, submitted,
        *((submitted + 60, end) if started else ("N/A", "N/A")), "1-00:00:00", job.id * 7919 % 100_000,
        f"afterok:{job.id - 1}(unfulfilled)" if job.reason == "Dependency" and not started else "(null)", "(null)", 0,
        "0:0", f"{home}/train.sh", home, f"{home}/slurm-{job.id}.out", "(null)", "(null)", "(null)",
        "OK", "(null)", 1, job.nodes[0].name if job.nodes else "n/a", f"s{job.id:013}", "OK", "OK", "", "", job.cpus, "(null)",
        "10:00" if started else "0:00", job.cpus, "*", 0, 0, "N/A",
    )  # fmt: skip
