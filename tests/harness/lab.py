"""Drives the cluster of tests/lab/cluster, as root and from inside its namespaces."""

import collections
import contextlib
import os
import pwd
import re
import signal
import subprocess
import time
from pathlib import Path

from harness.programs import copy_program
from harness.waiting import is_running, wait_until

DAEMON_USER = "monitor"


class Lab:
    def __init__(self):
        self.folder = Path(os.environ["LAB_DIR"])
        self._conf = self.folder / "slurm.conf"
        self._original_conf = self._conf.read_text()
        self._drained = []

    def run(self, *command, user=None):
        """Returns the output of a command that must succeed."""
        prefix = ["runuser", "-u", user, "--"] if user else []
        result = subprocess.run(
            [*prefix, *command], cwd=self.folder / "work", stdout=subprocess.PIPE, check=True
        )
        return result.stdout.decode(errors="replace").strip()

    def account(self, user):
        """The arguments with which subprocess runs a command as that user, faster than runuser does."""
        entry = pwd.getpwnam(user)
        return {"user": entry.pw_uid, "group": entry.pw_gid, "extra_groups": os.getgrouplist(user, entry.pw_gid)}

    def release(self):
        """Such as "22.05"."""
        return re.search(r"\d+\.\d+", self.run("sinfo", "--version"))[0]

    def ask_as(self, user, socket, *words):
        """All that the client prints when that user runs it. The checkout may be closed to them."""
        client = copy_program("slurmlens", self.folder / "work")
        command = ["runuser", "-u", user, "--", client, "--server", f"unix:{socket}", *words]
        return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout

    def submit(self, user, *flags, script="exec sleep 600"):
        """Returns the job's id."""
        sbatch = ["sbatch", "--parsable", "--output=/dev/null", f"--wrap={script}"]
        return self.run(*sbatch, *flags, user=user)

    def start_job(self, user, *flags):
        """Submits a job and waits until it runs."""
        job = self.submit(user, *flags)
        self.wait_state(job, "RUNNING")
        return job

    def wait_state(self, job, state):
        squeue = ["squeue", "--noheader", "--states=all", "--format=%T", f"--jobs={job}"]
        wait_until(lambda: set(self.run(*squeue).split()) == {state}, f"job {job} to be {state}")

    def hurry_requeued(self, job):
        """Slurm holds a requeued job for two minutes. An update to now also makes the scheduler run."""
        self.wait_state(job, "PENDING")
        revoked = time.time()
        wait_until(lambda: time.time() > revoked + 2, "a second in which its node takes a new credential")
        self.run("scontrol", "update", f"job={job}", "StartTime=now")

    def wait_forgotten(self, *jobs):
        """Waits until the controller has purged these jobs or tasks. Needs a short MinJobAge."""
        squeue = ["squeue", "--all", "--noheader", "--states=all", "--format=%i"]
        wait_until(lambda: not set(jobs) & set(self.run(*squeue).split()), "the purge", timeout=90)

    def drain(self, node, reason):
        self.run("scontrol", "update", f"node={node}", "state=drain", f"reason={reason}")
        self._drained.append(node)

    def rpc_count(self, user):
        """How many RPCs slurmctld has had from a user."""
        found = re.search(rf"^\s*{user}\s+\(\s*\d+\) count:(\d+)", self.run("sdiag"), re.MULTILINE)
        return int(found[1]) if found else 0

    def rpc_counts(self):
        """How many RPCs slurmctld has had of each type, such as REQUEST_JOB_INFO."""
        found = re.findall(r"^\s*([A-Z_]+)\s+\(\s*\d+\) count:(\d+)", self.run("sdiag"), re.MULTILINE)
        return collections.Counter({kind: int(count) for kind, count in found})

    def pid(self, service):
        """Of slurmctld, slurmdbd or slurmd-NODE. None while it is stopped."""
        file = self.folder / f"{service}.pid"
        pid = file.read_text().strip() if file.exists() else ""
        return int(pid) if pid and is_running(pid) else None

    def stop(self, service):
        if pid := self.pid(service):
            os.kill(pid, signal.SIGTERM)
            wait_until(lambda: not is_running(pid), f"{service} to stop")

    @contextlib.contextmanager
    def hung_controller(self):
        pid = self.pid("slurmctld")
        os.kill(pid, signal.SIGSTOP)
        try:
            yield
        finally:
            os.kill(pid, signal.SIGCONT)

    @contextlib.contextmanager
    def without_munge(self):
        """Takes munged's socket away, as its end does."""
        socket = self.folder / "munge/socket"
        hidden = socket.rename(socket.with_name("hidden"))
        try:
            yield
        finally:
            hidden.rename(socket)

    def start(self, service):
        """Starts slurmctld or slurmdbd, and waits until it serves."""
        subprocess.run([service], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
        port, probe = {"slurmctld": (6817, ["sinfo"]), "slurmdbd": (6819, ["sacctmgr", "show", "qos"])}[service]
        # A command that finds the port closed sleeps for a second.
        wait_until(lambda: self.run("ss", "--no-header", "--listening", "--tcp", f"sport = {port}"), f"{service} to listen")
        wait_until(lambda: subprocess.run(probe, capture_output=True).returncode == 0, service)
        if service == "slurmctld":
            self._register_nodes()

    def _register_nodes(self):
        """A restarted controller would take minutes to ask the nodes for their state."""
        nodes = [path.name for path in (self.folder / "spool").iterdir()]
        for node in nodes:
            os.kill(self.pid(f"slurmd-{node}"), signal.SIGHUP)
        states = ["sinfo", "--all", "--noheader", "--format=%T %e", f"--nodes={','.join(nodes)}"]
        wait_until(lambda: not re.search("unknown|N/A", self.run(*states)), "the nodes to register")

    def configure(self, *lines):
        """Restarts slurmctld with these lines added to the lab's own slurm.conf."""
        self.stop("slurmctld")
        self._conf.write_text(self._original_conf + "".join(f"{line}\n" for line in lines))
        self.start("slurmctld")

    @contextlib.contextmanager
    def restarted_nodes(self, *lines):
        """As configure, for settings that the nodes read too. Afterwards they have the lab's own again."""

        def restart(*added):
            nodes = [path.name for path in (self.folder / "spool").iterdir()]
            for node in nodes:
                self.stop(f"slurmd-{node}")
            self._conf.write_text(self._original_conf + "".join(f"{line}\n" for line in added))
            for node in nodes:
                subprocess.run(["slurmd", "-N", node], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
                wait_until(lambda: self.pid(f"slurmd-{node}"), f"{node} to start")
            self.configure(*added)

        restart(*lines)
        try:
            yield
        finally:
            restart()

    def reconfigure(self, line):
        """Adds a line to slurm.conf, and has the running controller read it."""
        key, value = line.split("=")
        self._conf.write_text(f"{self._conf.read_text()}{line}\n")
        self.run("scontrol", "reconfigure")

        def in_force():
            shown = subprocess.run(["scontrol", "show", "config"], capture_output=True, text=True)
            return re.search(rf"^{key} += {value}", shown.stdout, re.MULTILINE)

        wait_until(in_force, line)

    def remove_all_nodes(self):
        """Restarts the controller with no state, no node and one partition. Nothing undoes this."""
        for node in (self.folder / "spool").iterdir():
            self.stop(f"slurmd-{node.name}")
        self.stop("slurmctld")
        kept = re.sub(r"^(NodeName|PartitionName)=.*\n", "", self._original_conf, flags=re.MULTILINE)
        self._conf.write_text(f"{kept}PartitionName=empty\n")
        (self.folder / "gres.conf").write_text("")
        subprocess.run(["slurmctld", "-c"], check=True)
        wait_until(lambda: subprocess.run(["sinfo"], capture_output=True).returncode == 0, "slurmctld")

    @contextlib.contextmanager
    def private_accounting(self, words):
        """Runs slurmdbd with this PrivateData."""
        conf = self.folder / "slurmdbd.conf"
        original = conf.read_text()

        def restart(text):
            self.stop("slurmdbd")
            conf.write_text(text)
            self.start("slurmdbd")

        restart(f"{original}PrivateData={words}\n")
        try:
            yield
        finally:
            restart(original)

    def reset(self):
        """Undoes all that the other methods did, and leaves the cluster idle."""
        if not self.pid("slurmdbd"):
            self.start("slurmdbd")
        if not self.pid("slurmctld") or self._conf.read_text() != self._original_conf:
            self.configure()
        unfinished = ["squeue", "--all", "--noheader", "--format=%i"]
        if jobs := set(re.findall(r"^\d+", self.run(*unfinished), re.MULTILINE)):
            self.run("scancel", *jobs)
        wait_until(lambda: not self.run(*unfinished), "an empty queue")
        while self._drained:
            self.run("scontrol", "update", f"node={self._drained.pop()}", "state=undrain")
        # A node that was undrained counts as not responding until it has registered again.
        silent = ["sinfo", "--all", "--noheader", "--Node", "--dead", "--format=%N"]
        pids = {node: pid for node in set(self.run(*silent).split()) if (pid := self.pid(f"slurmd-{node}"))}
        for pid in pids.values():
            os.kill(pid, signal.SIGHUP)
        wait_until(lambda: not pids.keys() & self.run(*silent).split(), "the nodes to respond")
