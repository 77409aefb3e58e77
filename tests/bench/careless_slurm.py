"""Slurm's commands for a generated cluster. Like the real `squeue`, this one finds one job at once."""

import dataclasses
from pathlib import Path

from bench.generator import MORE_TITLES, SEPARATOR, Cluster, Job, header, squeue_row
from harness import fake_slurm
from harness.careless import Subjects

ARRAY = 2_000_000
NEW_JOBS = [str(3_000_000 + i) for i in range(3)]  # Only a lookup finds these.

SQUEUE = r"""#!/bin/sh
cd "${0%/*}"
ids=
for argument; do
  case $argument in --jobs=*) ids=${argument#--jobs=} ;; esac
done
select='BEGIN { split(ids, list, ","); for (i in list) wanted[list[i]] } NR <= headers || $1 in wanted'
case $* in
  *--only-job-state*) [ -e "$ids.states" ] && exec cat "$ids.states"
    exec awk -F '|' -v ids="$ids" -v headers=0 "$select" states.txt ;;
  *--jobs=*) [ -e "$ids.jobs" ] && exec cat "$ids.jobs"
    exec awk -F '\037' -v ids="$ids" -v headers=1 "$select" squeue.txt ;;
esac
exec cat squeue.txt
"""


def task_row(model: Job, task: int, tasks: int) -> str:
    """The last task has the array's id."""
    fields = squeue_row(model).split(SEPARATOR)
    fields[:4] = str(ARRAY + (task + 1) % tasks), f"{ARRAY}_{task}", str(ARRAY), str(task)
    return SEPARATOR.join(fields)


def state_row(row: str) -> str:
    fields = row.split(SEPARATOR)
    return f"{fields[0]}|{fields[1]}|{fields[12]}\n"


def write_slurm(folder: Path, jobs: int, tasks: int = 0) -> Subjects:
    """Writes a folder for --slurm-bin, with 10,000 nodes, and an array of so many task records."""
    cluster = Cluster(10_000, jobs)
    cluster.write(folder)
    running = next(job for job in cluster.jobs if job.state == "RUNNING" and job.width == 1)
    waiting = dataclasses.replace(running, state="PENDING", reason="Priority", nodes=[])
    ended = dataclasses.replace(running, state="COMPLETED")
    array = [task_row(ended if task < tasks // 2 else waiting, task, tasks) for task in range(tasks)]
    titles, rows = header("squeue.txt", *MORE_TITLES), [*map(squeue_row, cluster.jobs), *array]
    (folder / "squeue.txt").write_text("".join([titles, *rows]))
    (folder / "states.txt").write_text("".join(map(state_row, rows)))
    by_id = {str(ARRAY): array, str(running.id): [squeue_row(running)]}
    by_id |= {new: [squeue_row(dataclasses.replace(running, id=int(new)))] for new in NEW_JOBS}
    for job_id, own in by_id.items():
        (folder / f"{job_id}.jobs").write_text("".join([titles, *own]))
        (folder / f"{job_id}.states").write_text("".join(map(state_row, own)))
    (folder / "squeue").write_text(SQUEUE)
    (folder / "squeue").chmod(0o755)
    for command in set(fake_slurm.COMMANDS) - {"squeue"}:
        (folder / command).symlink_to(Path(fake_slurm.__file__).with_name("fake-slurm-command"))
    return Subjects(array=str(ARRAY), user="user0001", job=str(running.id))
