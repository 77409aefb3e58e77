"""Keeps the states of a tool's jobs, so that the tool can ask as often as it likes.

A question about a job that no watch covers opens one, with a thread, for all such jobs. All watches end together every
RENEW_SECONDS. So many small ones become one, a daemon that hangs is noticed, and nothing is polled once the tool stops asking.
"""

import os
import re
import threading
import time

from slurmlens import errors
from slurmlens.calls import RETRY_SECONDS
from slurmlens.connection import find_connection, log
from slurmlens.message import wrap_reply
from slurmlens.messages import Job
from slurmlens.schema import make_request
from slurmlens.styles import iterate
from slurmlens.transports import BlockingTransport

RENEW_SECONDS = 30.0
# How long a question waits for the daemon, as through a restart, before Slurm is asked.
PATIENCE_SECONDS = 15.0
MAX_IDS = 1000
# One id that the daemon refuses would fail the watch of all others.
JOB_ID = re.compile("[1-9][0-9]{0,8}([_+](0|[1-9][0-9]{0,8}))?")
FINAL_PHASES = ("SUCCEEDED", "FAILED", "CANCELLED")


class Follower:
    """Threads may share it."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._transport: BlockingTransport | None = None
        self._pid: int | None = None  # Of the process that has the threads.
        self._wanted: set[str] = set()
        self._watched: set[str] = set()
        self._answers: dict[str, Job | None] = {}  # Final ones, and those that a watch keeps true.
        self._ended_at: dict[str, float] = {}
        self._renew_at = 0.0
        self._has_met_daemon = False
        self._is_away = False

    def add(self, job_id: str) -> None:
        """Has the next watch cover this job too. It calls nothing."""
        if JOB_ID.fullmatch(job_id) and not self._is_forked():
            with self._changed:
                self._forget_end(job_id, 0)
                if job_id not in self._answers:
                    self._wanted.add(job_id)

    def get(self, job_id: str, until_final: bool = False) -> Job | None:
        """The job as it is now, or once it has ended. None means that the daemon cannot tell, so that Slurm must be asked."""
        if not JOB_ID.fullmatch(job_id) or self._is_forked():
            return None
        with self._changed:
            self._forget_end(job_id, RENEW_SECONDS)
            give_up_at = time.monotonic() + PATIENCE_SECONDS
            while True:
                if job_id in self._answers:
                    job = self._answers[job_id]
                    if not until_final or job is None or job.phase in FINAL_PHASES:
                        return job
                    self._changed.wait()
                    give_up_at = time.monotonic() + PATIENCE_SECONDS
                    continue
                self._cover(job_id)
                if time.monotonic() >= give_up_at:
                    self._set_away(f"the daemon has not answered for {PATIENCE_SECONDS:g} s")
                if self._is_away:
                    return None
                self._changed.wait(give_up_at - time.monotonic())

    def close(self) -> None:
        if self._transport and not self._is_forked():
            with self._changed:
                self._is_away = True
            self._transport.close()

    def _is_forked(self) -> bool:
        """Neither threads nor gRPC's connections survive a fork."""
        return self._pid not in (None, os.getpid())

    def _cover(self, job_id: str) -> None:
        self._wanted.add(job_id)
        if job_id in self._watched:
            return
        self._pid = os.getpid()
        ids = sorted(self._wanted - self._watched)
        self._watched.update(ids)
        if self._renew_at < time.monotonic() + RENEW_SECONDS / 10:
            self._renew_at = time.monotonic() + RENEW_SECONDS
        for start in range(0, len(ids), MAX_IDS):
            threading.Thread(target=self._watch, args=(ids[start : start + MAX_IDS],), name="slurmlens", daemon=True).start()

    def _watch(self, ids: list[str]) -> None:
        try:
            with self._changed:
                transport = self._transport = self._transport or BlockingTransport(find_connection())
            request, left = make_request("WatchJobs", {"ids": ids}), set(ids)
            for raw in iterate(transport.stream("WatchJobs", request, self._renew_at - time.monotonic())):
                reply = wrap_reply(raw, request)
                if self._note(reply.id, reply.job):
                    left.discard(reply.id)
                if not left:
                    break
        except errors.TimedOut:
            pass
        except errors.Error as error:
            with self._changed:
                self._forget_unfinished(ids)
                if not isinstance(error, errors.TRANSIENT) or (isinstance(error, errors.Unreachable) and not self._has_met_daemon):
                    self._set_away(str(error))
            time.sleep(RETRY_SECONDS)
        finally:
            with self._changed:
                self._forget_unfinished(ids)
                self._watched.difference_update(ids)

    def _note(self, job_id: str, job: Job | None) -> bool:
        """Returns whether the job has ended."""
        has_ended = job is not None and job.phase in FINAL_PHASES
        with self._changed:
            self._has_met_daemon, self._is_away = True, False
            # An unknown or stale state may be one that Slurm's own commands can tell.
            is_sure = job is not None and job.phase != "UNKNOWN" and (has_ended or not job.snapshot.stale)
            self._answers[job_id] = job if is_sure else None
            if has_ended:
                self._wanted.discard(job_id)
                self._ended_at[job_id] = time.monotonic()
            else:
                self._wanted.add(job_id)
                self._ended_at.pop(job_id, None)
            self._changed.notify_all()
        return has_ended

    def _forget_end(self, job_id: str, after_seconds: float) -> None:
        """A finished job can be requeued, and Slurm reuses ids."""
        if job_id in self._ended_at and job_id not in self._watched and time.monotonic() - self._ended_at[job_id] >= after_seconds:
            del self._ended_at[job_id], self._answers[job_id]

    def _forget_unfinished(self, ids: list[str]) -> None:
        for job_id in self._wanted.intersection(ids):
            self._answers.pop(job_id, None)
        self._changed.notify_all()

    def _set_away(self, cause: str) -> None:
        if not self._is_away:
            log.warning("asking Slurm itself until slurmlens answers: %s", cause)
        self._is_away = True
        self._changed.notify_all()
