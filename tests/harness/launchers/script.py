"""A user's script, in which only the name of the cluster or scheduler tells slurmlens from stock.

usage: script.py submitit|torchx NAME JOBS PATIENCE
"""

import json
import os
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


class Task:
    def __call__(self, kind, seconds):
        if kind == "timeout":  # submitit would end it with an error of its own, before Slurm does.
            signal.signal(signal.SIGUSR2, signal.SIG_IGN)
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
        while kind == "timeout" or (kind == "gated" and not Path("gate").exists()):
            time.sleep(0.2)
        time.sleep(seconds)
        if kind == "requeue" and "SLURM_RESTART_COUNT" not in os.environ:
            os.kill(os.getpid(), signal.SIGUSR2)
        if kind == "fail":
            raise ValueError("as planned")
        if kind in ("crash", "gated"):  # It leaves no result, so only its state tells of its end.
            os._exit(3)
        return f"{os.environ['SLURM_JOB_QOS']} run {os.environ.get('SLURM_RESTART_COUNT', 0)}"

    def checkpoint(self, *arguments):
        import submitit

        return submitit.helpers.DelayedSubmission(self, *arguments)


def through_submitit(name, plan):
    import submitit

    executor = submitit.AutoExecutor("logs", cluster=name, slurm_max_num_timeout=1)
    executor.update_parameters(timeout_min=10, slurm_partition="research", slurm_qos="short")
    # The second half is one array.
    alone, together = plan[: len(plan) // 2], plan[len(plan) // 2 :]
    jobs = []
    for kind, seconds in alone:
        executor.update_parameters(timeout_min=1 if kind == "timeout" else 10)
        jobs.append(executor.submit(Task(), kind, seconds))
    executor.update_parameters(timeout_min=10)
    jobs += executor.map_array(Task(), *zip(*together, strict=True))
    assert all(job.state for job in jobs)
    Path("submitted").touch()

    seen = {job.job_id: time.time() for job in submitit.helpers.as_completed(jobs, poll_frequency=0.5)}

    def outcome(job):
        while not job.watcher.is_done(job.job_id):  # A result is written before the job ends.
            time.sleep(0.5)
        job._results_timeout_s = 0  # It would wait 15 s for the result that a crashed job never writes.
        error = job.exception()
        return [job.state, type(error).__name__ if error else job.result()]

    return [{"id": job.job_id, "seen": seen[job.job_id], "outcome": outcome(job)} for job in jobs]


def through_torchx(name, plan):
    from torchx import specs
    from torchx.runner import get_runner

    endings = {
        "succeed": "true",
        "roles": "true",
        "fail": "exit 1",
        "crash": "kill -9 $$",
        "timeout": "exec sleep 600",
        "cancel": "exec sleep 600",
        "requeue": '[ -n "$SLURM_RESTART_COUNT" ]',
        "gated": "until [ -e gate ]; do sleep 0.2; done; exit 3",
    }

    def submit(kind, seconds):
        roles = [
            specs.Role(
                role,
                image="",
                entrypoint="sh",
                args=["-c", f"sleep {seconds}; {endings[kind]}"],
                num_replicas=replicas,
                max_retries=int(kind == "requeue"),
                resource=specs.Resource(cpu=1, gpu=0, memMB=100),
            )
            for role, replicas in ({"trainer": 2, "reader": 1} if kind == "roles" else {"worker": 1}).items()
        ]
        return runner.run(specs.AppDef(kind, roles), name, {"partition": "research", "time": "1" if kind == "timeout" else "10"})

    def wait(handle):
        status = runner.wait(handle)
        replicas = sorted(f"{role.role}-{replica.id} {replica.state}" for role in status.roles for replica in role.replicas)
        return {"id": specs.parse_app_handle(handle)[2], "seen": time.time(), "outcome": [str(status.state), status.msg, *replicas]}

    with get_runner() as runner, ThreadPoolExecutor(len(plan)) as pool:
        handles = [submit(*job) for job in plan]
        assert all(runner.status(handle) for handle in handles)
        for handle, (kind, _) in zip(handles, plan, strict=True):
            if kind == "cancel":
                runner.cancel(handle)
        Path("submitted").touch()
        return list(pool.map(wait, handles))


def main(tool, name, plan, patience):
    if seconds := json.loads(patience):
        from slurmlens.plugins import follower

        follower.PATIENCE_SECONDS = seconds
    jobs = {"submitit": through_submitit, "torchx": through_torchx}[tool](name, json.loads(plan))
    Path("jobs.json").write_text(json.dumps(jobs))


if __name__ == "__main__":
    main(*sys.argv[1:])
