"""The lab cluster without its partitions, on which a test makes just the rules that it needs."""

import contextlib
import re

import pytest

from harness.lab import DAEMON_USER, Lab
from harness.waiting import wait_until

SETTINGS = [
    "SchedulerParameters=bf_interval=1,sched_interval=1,batch_sched_delay=0,sched_min_interval=0",
    "PreemptType=preempt/qos",
    "PreemptMode=CANCEL",
]


class SmallSite(Lab):
    def __init__(self):
        super().__init__()
        self._undo = contextlib.ExitStack()

    def open(self):
        """Restarts the controller. reset() undoes it."""
        self.configure(*SETTINGS)
        for name in self.run("sinfo", "--all", "--noheader", "--format=%R").split():
            self.run("scontrol", "update", f"PartitionName={name}", "State=INACTIVE")

    def add_partition(self, name, nodes, *rules):
        self.run("scontrol", "create", f"PartitionName={name}", f"Nodes={nodes}", *rules)
        self._undo.callback(self.run, "scontrol", "delete", f"PartitionName={name}")

    def add_reservation(self, name, nodes, *terms):
        self.run("scontrol", "create", f"ReservationName={name}", f"Nodes={nodes}", *terms)
        self._undo.callback(self.run, "scontrol", "delete", f"ReservationName={name}")

    def set_limits(self, holder, *limits):
        """`holder` is such as "qos normal", and a limit such as "MaxTRESPerUser=gres/gpu=4"."""
        cleared = [re.sub(r"=[^=,]+(?=,|$)", "=-1", limit) for limit in limits]
        self._modify(holder, limits, cleared)

    def let_preempt(self, qos, other):
        self._modify(f"qos {qos}", [f"Preempt={other}"], ["Preempt="])

    def _modify(self, holder, settings, undoing):
        """The controller does not show every setting, so one that it shows goes with them."""

        def count():
            return self.run("scontrol", "show", "assoc_mgr").count("GrpJobsAccrue=9999(")

        def apply(*words):
            before = count()
            self.run("sacctmgr", "--immediate", "modify", *holder.split(), "set", *words)
            wait_until(lambda: count() != before, f"the controller to learn {words}")

        self._undo.callback(apply, *undoing, "GrpJobsAccrue=-1")
        apply(*settings, "GrpJobsAccrue=9999")

    def wait_reason(self, job, reason):
        """Waits until Slurm's reason starts with `reason`, or with one of several."""
        squeue = ["squeue", "--noheader", "--states=pending", "--format=%r", f"--jobs={job}"]
        wait_until(lambda: self.run(*squeue).startswith(reason), f"job {job} to wait for {reason}")

    def queue(self, user, reason, *flags):
        """Submits a job, and waits until it has that reason."""
        job = self.submit(user, *flags)
        self.wait_reason(job, reason)
        return job

    def clear(self):
        """Undoes all but open()."""
        unfinished = ["squeue", "--all", "--noheader", "--format=%F"]
        if jobs := set(self.run(*unfinished).split()):
            self.run("scancel", *jobs)
        wait_until(lambda: not self.run(*unfinished), "an empty queue")
        self._undo.close()


@pytest.fixture(scope="package")
def opened_site():
    site = SmallSite()
    try:
        site.open()
        yield site
    finally:
        site.reset()


@pytest.fixture
def site(opened_site):
    yield opened_site
    opened_site.clear()


@pytest.fixture
def observe(start_daemon):
    """Starts a daemon that reads the cluster once, and returns its API."""

    def start():
        return start_daemon("--interval", "1h", user=DAEMON_USER).wait_ready().wait_tried().http

    return start
