"""The rows for 80,000 measured GPUs. Scripts stand in for Slurm, and a fixed answer for Prometheus."""

import itertools
import json
import random
import time
from collections.abc import Iterator
from pathlib import Path

from bench.generator import TEMPLATE, Cluster, Job
from bench.load import Row, peak_megabytes
from bench.refreshes import refresh_cpu
from harness import fake_slurm
from harness.daemon import Daemon
from harness.servers.fake_prometheus import FakePrometheus, response

NODES, GPUS, JOBS = 12_500, 80_000, 100_000
# All jobs are listed once in half a window: every tenth refresh, as with the defaults.
REFRESHES, INTERVAL, WINDOW = 10, "10s", "200s"
SCONTROL = r"""#!/bin/sh
cd "${0%/*}"
for last; do :; done
case $* in
  *'show job '*) exec awk -v RS= -v id="JobId=$last" '$1 == id { print; found = 1 } END { if (!found) print id }' running.txt ;;
esac
exec ./fake/scontrol "$@"
"""


def placements(job: Job) -> str:
    return "".join(
        f"     Nodes={node.name} CPU_IDs=0-{job.cpus - 1} Mem={4096 * job.cpus} GRES="
        + (f"gpu:{job.model}:{job.gpus}(IDX:{','.join(map(str, indices))})\n" if indices else "\n")
        for node, indices in zip(job.nodes, job.indices)
    )


def write_state(cluster: Cluster, folder: Path) -> None:
    cluster.write(folder / "fake")
    # A job's record is as long as a real one.
    before, after = (TEMPLATE / "scontrol-jobs.txt").read_text().split("\n\n")[0].split("\n", 1)[1].split("     Nodes=")
    after = after.split("\n", 1)[1]
    with (folder / "fake/scontrol-jobs.txt").open("w") as listing:
        listing.writelines(f"JobId={job.id} JobName=train\n{before}{placements(job)}{after}\n\n" for job in cluster.jobs)
    (folder / "running.txt").write_text("".join(f"JobId={job.id}\n{placements(job)}\n" for job in cluster.jobs if job.indices))
    for command in fake_slurm.COMMANDS:
        (folder / "fake" / command).symlink_to(Path(fake_slurm.__file__).with_name("fake-slurm-command"))
        (folder / command).write_text(SCONTROL if command == "scontrol" else f'#!/bin/sh\nexec "${{0%/*}}/fake/{command}" "$@"\n')
        (folder / command).chmod(0o755)


def answer(cluster: Cluster) -> bytes:
    """With the labels and digits of a real one. A fifth of the held GPUs do nothing."""
    pick, now, result = random.Random(1), round(time.time(), 3), []
    for node in cluster.nodes:
        for index in range(node.gpus):
            busy = index in node.held and pick.random() < 0.8
            labels = {"at": f"{node.name}.example.org", "gpu": str(index), "latest": "0.93" if busy else "0",
                      "memory": str(busy * pick.randrange(80_000)), "peak": str(int(busy))}  # fmt: skip
            result.append({"metric": labels, "value": [now, str(round(pick.random(), 4) if busy else 0)]})
    return response(json.dumps({"status": "success", "data": {"resultType": "vector", "result": result}}, separators=(",", ":")).encode())


def rows(folder: Path) -> Iterator[Row]:
    cluster, states = Cluster(NODES, JOBS), []
    assert sum(node.gpus for node in cluster.nodes) == GPUS
    for i in range(3):
        write_state(cluster, folder / str(i))
        states.append((folder / str(i), answer(cluster)))
        cluster.churn()
    turns, cpu, peak = itertools.cycle(states), [], []
    with FakePrometheus() as prometheus:

        def change() -> None:
            state, reply = next(turns)
            prometheus.reply = lambda: [reply]
            (folder / "draft").symlink_to(state)
            (folder / "draft").replace(folder / "now")

        for flags in ((), ("--gpu-usage-url", prometheus.url, "--gpu-usage-window", WINDOW)):
            change()
            with Daemon("--slurm-bin", folder / "now", "--interval", INTERVAL, "--layout-interval", "1h", *flags) as daemon:
                cpu.append(refresh_cpu(daemon.wait_ready(), REFRESHES + 1, change)[0])
                peak.append(peak_megabytes(daemon))
                measured = daemon.metrics().sum("slurmlens_measured_gpus")
    listings = sum((state / "fake/runs").read_text().splitlines().count("scontrol-jobs ") for state, _ in states)
    if listings < 2 or measured < GPUS / 2:
        raise RuntimeError(f"only {listings} listings, and {measured} GPUs measured")
    yield Row("CPU for a refresh with 80,000 measured GPUs", f"{cpu[1] * 1e3:.0f} ms", f"source off {cpu[0] * 1e3:.0f} ms",
              f"{cpu[1] / cpu[0]:.2f}×", "≤ 1.5 s", cpu[1] <= 1.5)  # fmt: skip
    yield Row("Peak memory that they add", f"{peak[1] - peak[0]:.0f} MB", f"source off {peak[0]:.0f} MB",
              f"{peak[1] / peak[0]:.2f}×", "≤ 30 MB", peak[1] - peak[0] <= 30)  # fmt: skip
