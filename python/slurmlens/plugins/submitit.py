"""submitit's cluster `slurmlens`: its Slurm executor, with states from the daemon."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from submitit.slurm.slurm import SlurmExecutor, SlurmInfoWatcher, SlurmJob

from slurmlens.plugins.callers import find_caller
from slurmlens.plugins.follower import FINAL_PHASES, Follower


class Watcher(SlurmInfoWatcher):
    """What the daemon cannot tell is left to the base class, which runs sacct."""

    def __init__(self) -> None:
        super().__init__(delay_s=SlurmJob.watcher._delay_s)
        self._follower = Follower()

    def register_job(self, job_id: str) -> None:
        if job_id not in self._finished:
            self._follower.add(job_id)
        super().register_job(job_id)

    def clear(self) -> None:
        super().clear()
        for job_id in self._registered:
            self._follower.add(job_id)

    def get_info(self, job_id: str, mode: str = "standard") -> dict[str, str]:
        if job_id not in self._registered:
            self.register_job(job_id)
        is_known = mode == "cache" or job_id in self._finished or self._ask_daemon(job_id)
        info: dict[str, str] = super().get_info(job_id, "cache" if is_known else mode)
        return info

    def is_done(self, job_id: str, mode: str = "standard") -> bool:
        # The base class goes by the state alone: it takes SUSPENDED for an end, and PREEMPTED never.
        state = self.get_state(job_id, mode)
        return job_id in self._finished or (state != "SUSPENDED" and bool(super().is_done(job_id, "cache")))

    def _ask_daemon(self, job_id: str) -> bool:
        job = self._follower.get(job_id)
        if job is None:
            return False
        # sacct has none of the controller's passing states, such as CONFIGURING, and submitit would take some for an end.
        state = job.state if job.phase in FINAL_PHASES else job.phase
        self._info_dict[job_id] = {"JobID": job_id, "State": state, "NodeList": ",".join(job.nodes) or "None assigned"}
        if job.phase in FINAL_PHASES:
            self._finished.add(job_id)
        return True


class SlurmlensJob(SlurmJob):
    watcher = Watcher()


class ClusterName(str):
    """AutoExecutor passes on the parameters whose prefix equals its `cluster`, and drops the others."""

    def __eq__(self, other: object) -> bool:
        return other in ("slurm", "slurmlens")

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__


class UnlistedParameters(set[str]):
    """AutoExecutor gives a parameter without a prefix, such as `partition`, to the last executor that lists it.

    If that were this one, installing the package would take it from scripts that use the cluster `slurm`.
    """

    def __iter__(self) -> Iterator[str]:
        return iter(())


class SlurmlensExecutor(SlurmExecutor):
    """Takes SlurmExecutor's arguments. Under AutoExecutor, their prefix is `slurm_` or `slurmlens_`."""

    job_class = SlurmlensJob

    def __init__(self, folder: str | Path, *args: Any, **kwargs: Any) -> None:
        if frame := find_caller("submitit.auto.auto", "__init__"):
            frame.f_locals["self"].cluster = ClusterName("slurmlens")
            given = frame.f_locals["kwargs"]
            kwargs = {name.removeprefix("slurm_"): value for name, value in given.items() if name.startswith("slurm_")} | kwargs
        super().__init__(folder, *args, **kwargs)

    @classmethod
    def _valid_parameters(cls) -> set[str]:
        return UnlistedParameters(super()._valid_parameters())

    def _internal_process_submissions(self, delayed_submissions: list[Any]) -> list[Any]:
        # The base class makes an array's tasks SlurmJobs, whatever `job_class` is.
        jobs = super()._internal_process_submissions(delayed_submissions)
        return [job if isinstance(job, SlurmlensJob) else SlurmlensJob(self.folder, job.job_id, range(job.num_tasks)) for job in jobs]
