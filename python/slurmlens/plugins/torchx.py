"""TorchX's scheduler `slurmlens`: its Slurm scheduler, with states, roles and replicas from the daemon."""

import os
from typing import Any

from torchx.runner import config
from torchx.schedulers.api import DescribeAppResponse, ListAppResponse
from torchx.schedulers.slurm_scheduler import SLURM_STATES, SlurmScheduler
from torchx.specs import AppState, ReplicaStatus, Role, RoleStatus

from slurmlens import errors, messages
from slurmlens.client import Client
from slurmlens.connection import log
from slurmlens.plugins.callers import find_caller
from slurmlens.plugins.follower import Follower

STATE_OF_PHASE = {
    "PENDING": AppState.PENDING,
    "RUNNING": AppState.RUNNING,
    "SUSPENDED": AppState.PENDING,
    "SUCCEEDED": AppState.SUCCEEDED,
    "FAILED": AppState.FAILED,
    "CANCELLED": AppState.CANCELLED,
}


def _state_of(phase: str, state: str = "") -> Any:
    """The phase says whether a job has ended. What kind of end it was is TorchX's to say."""
    if phase in ("FAILED", "CANCELLED") and state in SLURM_STATES and SLURM_STATES[state] == AppState.FAILED:
        return AppState.FAILED
    return STATE_OF_PHASE.get(phase, AppState.UNKNOWN)


def _status_of(role: messages.Role) -> Any:
    replicas = [ReplicaStatus(id=one.id, role=role.name, state=_state_of(one.phase), hostname=one.node or "") for one in role.replicas]
    return RoleStatus(role.name, replicas)


class SlurmlensScheduler(SlurmScheduler):
    """What the daemon cannot tell is left to the base class, which runs sacct."""

    def __init__(self, session_name: str) -> None:
        super().__init__(session_name)
        self._follower = Follower()

    def _run_opts(self) -> Any:
        options = super()._run_opts()
        # `torchx run` reads only the section of .torchxconfig that has the scheduler's name.
        if find_caller("torchx.cli.cmd_run", "_run"):
            section: dict[str, Any] = {}
            config.apply("slurm", section)
            for name, option in options:
                option.default = section.get(name, option.default)
        return options

    def schedule(self, dryrun_info: Any) -> str:
        app_id: str = super().schedule(dryrun_info)
        self._follower.add(app_id)
        return app_id

    def describe(self, app_id: str) -> Any:
        # Runner.wait sleeps for 10 s after each answer but the last, so it is given only that one.
        job = self._follower.get(app_id, until_final=find_caller("torchx.runner.api", "wait") is not None)
        if job is None:
            return super().describe(app_id)
        return DescribeAppResponse(
            app_id=app_id,
            state=_state_of(job.phase, job.state),
            num_restarts=-1 if job.restart_count is None else job.restart_count,
            msg=job.state,
            roles=[Role(name=role.name, num_replicas=len(role.replicas), image="") for role in job.roles],
            roles_statuses=[_status_of(role) for role in job.roles],
        )

    def list(self) -> Any:
        users, fields = [str(os.getuid())], "raw_id,phase,state"
        try:
            with Client() as client:
                # In this order, a job that ends in between is in the second list.
                queued = [*client.list_jobs(users=users, fields=fields)]
                finished = [*client.list_finished_jobs(users=users, fields=fields)]
        except errors.Error as error:
            log.warning("asking Slurm itself: %s", error)
            return super().list()
        jobs = {job.raw_id: job for job in (*reversed(finished), *queued)}
        return [ListAppResponse(app_id=app_id, state=_state_of(job.phase, job.state)) for app_id, job in jobs.items()]

    def close(self) -> None:
        follower, self._follower = self._follower, Follower()
        follower.close()
        super().close()


def create_scheduler(session_name: str, **_: Any) -> SlurmlensScheduler:
    return SlurmlensScheduler(session_name)
