"""Runs one site's requests past the daemon and then past Slurm. It runs inside a lab cluster."""

import itertools
import json
import random
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from datetime import datetime

from harness.daemon import Daemon
from harness.api import ApiError
from harness.lab import DAEMON_USER, Lab
from harness.waiting import wait_until
from judge.requests import make_request, own_flags
from judge.sites import ACCOUNTS, Job, Site, make_site
from judge.slurm import HAS_NODES, Slurm

# Reasons that another copy of the same request can have caused.
IN_EACH_OTHERS_WAY = ("Priority", "Resources", "None", "ReqNodeNotAvail", "Nodes required", "Reservation")
# Refusals of where a job is sent, whatever it asks for.
NO_ACCESS = re.compile("Access denied to requested reservation|Invalid qos specification|Invalid account or|group not permitted")
IS_PLACE = re.compile("--(partition|account|qos|reservation)=")


def seconds(text: str) -> float:
    return datetime.fromisoformat(text.replace("Z", "+00:00")).timestamp()


class Trial:
    def __init__(self, lab: Lab, site: Site) -> None:
        self.lab, self.site = lab, site
        self.background: dict[str, Job] = {}
        self.closed: set[tuple[str, ...]] = set()  # A user and the flags of a place.
        self.evidence = ""  # Slurm's state when a job last failed to start.
        commands = [shlex.split(command) for command in site.commands]
        # A newer controller does not start with a partition whose QOS is yet to be made.
        for command in (command for command in commands if command[0] == "sacctmgr"):
            lab.run(*command)
        (lab.folder / "topology.conf").write_text(site.topology)
        lab.configure(*site.conf)
        for command in (command for command in commands if command[0] != "sacctmgr"):
            lab.run(*command)
        for reservation in site.reservations:
            # Slurm refuses some flags with some settings, and the site is then without that one.
            subprocess.run(["scontrol", "create", "reservation", *reservation.split()], capture_output=True, check=False)
        self.reservations = re.findall(r"ReservationName=(\S+)", lab.run("scontrol", "show", "reservations"))
        self.slurm = Slurm(lab)
        self.start(site.running)
        for job in site.waiting:
            self.slurm.submit(job.user, job.flags)
        self.nodes = {
            name: set(lab.run("sinfo", "--noheader", "--Node", "--format=%N", f"--partition={name}").split())
            for name in lab.run("sinfo", "--all", "--noheader", "--format=%R").split()
        }

    def start(self, jobs: list[Job]) -> None:
        """Keeps those that start."""
        submitted = {self.slurm.submit(job.user, job.flags)[0]: job for job in jobs}
        submitted.pop(None, None)
        self.slurm.settle()
        queue = self.slurm.queue()
        self.background |= {id: job for id, job in submitted.items() if id in queue and queue[id].state in HAS_NODES}
        self.slurm.cancel(*submitted.keys() - self.background.keys())

    def restore(self) -> None:
        """Starts anew the jobs that were preempted."""
        queue = self.slurm.queue()
        gone = [id for id in self.background if id not in queue or queue[id].state not in HAS_NODES]
        if gone:
            self.slurm.cancel(*gone)
            self.start([self.background.pop(id) for id in gone])

    def await_snapshot(self, daemon: Daemon, *names: str) -> None:
        since = self.slurm.settle()
        wait_until(lambda: all(seconds(daemon.source(name)["last_success_time"]) > since for name in names), "a new snapshot", pause=0.1)

    def ask(self, daemon: Daemon, request: dict) -> dict:
        self.await_snapshot(daemon, "nodes", "jobs")
        fields = {name: request[name] for name in ("user", "script")} if "script" in request else request
        try:
            return daemon.http.call("FindCapacity", **fields)
        except ApiError as error:  # It must then never start.
            return {"fits": False, "never": True, "unchecked": [], "later": [], "blockers": [{"rule": "error"}], "explanation": str(error)}

    def submit(self, request: dict, flags: list[str]) -> tuple[str | None, str]:
        return self.slurm.submit(request["user"], flags, request.get("script", "#!/bin/sh\n"))

    def follow(self, request: dict, flags: list[str]) -> str | None:
        """Submits an offer. Returns what went wrong, if anything did."""
        job, error = self.submit(request, flags)
        if job is None:
            return error
        failure = self.await_start(job)
        self.slurm.cancel(job)
        return failure

    def await_start(self, job: str) -> str | None:
        """Returns the job's record if it does not start."""
        record = self.slurm.await_pass(job).get(job)
        if record and record.state in HAS_NODES:
            return None
        self.evidence = self.slurm.describe()
        return f"{record}"

    def copies(self, request: dict, reservations: list[str]) -> Iterator[tuple[str, list[str]]]:
        """The request in every partition, account, QOS and reservation that the user has and it allows."""
        user = request["user"]
        qos = self.lab.run("sacctmgr", "-nP", "show", "associations", f"user={user}", "format=qos").split()[0].split(",")
        choices = [("partition", sorted(self.nodes.keys() - {"pacer", "empty"})), ("account", ACCOUNTS[user]), ("qos", qos)]
        named = ([request[name]] if request.get(name) else values for name, values in choices)
        reservations = [""] if "reservation" in request else ["", *reservations]
        for partition, account, one, reservation, flags in itertools.product(*named, reservations, own_flags(request)):
            place = [f"--partition={partition}", f"--account={account}", f"--qos={one}"]
            place += [f"--reservation={reservation}"] * bool(reservation)
            if (user, *place) not in self.closed:
                yield partition, place + flags

    def try_together(self, request: dict, copies: list, starts: dict) -> tuple[list[str] | None, list]:
        """Returns the flags of a copy that started, and the copies that another may have held back."""
        jobs, unsure = {}, []
        for copy in copies:
            job, error = self.submit(request, copy[1])
            if job:
                jobs[job] = copy
            elif NO_ACCESS.search(error) and "reservation" not in request:
                self.closed.add((request["user"], *filter(IS_PLACE.match, copy[1])))
            elif "Submit" in error and jobs:
                unsure.append(copy)
        queue = self.slurm.await_pass(*jobs) if jobs else {}
        self.slurm.cancel(*jobs)
        for job, copy in jobs.items():
            record = queue.get(job)
            if record and record.state in HAS_NODES:
                return copy[1], []
            if record and record.reason.startswith(IN_EACH_OTHERS_WAY):
                if any(other != job and self.nodes[copy[0]] & self.nodes[jobs[other][0]] for other in jobs):
                    unsure.append(copy)
                elif record.start:
                    starts[copy[0]] = min(starts.get(copy[0], record.start), record.start)
        return None, unsure

    def try_everywhere(self, request: dict, reservations: list[str]) -> tuple[list[str] | None, dict]:
        """Returns the flags of a copy that started, and else Slurm's earliest estimate for each partition."""
        starts: dict = {}
        started, unsure = self.try_together(request, list(self.copies(request, reservations)), starts)
        while unsure and not started:
            apart = []
            for copy in unsure:
                if not any(self.nodes[copy[0]] & self.nodes[other[0]] or copy[0] == other[0] for other in apart):
                    apart.append(copy)
            started, again = self.try_together(request, apart, starts)
            unsure = again + [copy for copy in unsure if copy not in apart]
        return started, starts

    def follow_advice(self, daemon: Daemon, request: dict) -> dict:
        """Submits a request that must wait, and does as its owner is advised."""
        job, _ = self.submit(request, [f"--{name}={request[name]}" for name in ("partition", "account", "qos") if name in request]
                             + own_flags(request)[0])  # fmt: skip
        if job is None:
            return {}
        self.await_snapshot(daemon, "nodes", "jobs")
        told = daemon.http.call("GetJob", id=job)["job"]
        result = {}
        if told.get("advice_is_command"):
            done = subprocess.run(shlex.split(told["advice"]), capture_output=True, text=True, **self.lab.account(request["user"]))
            result["advice"] = told["advice"]
            if failure := self.await_start(job):
                result["failed_advice"] = f"{told['advice']}: {failure} {done.stderr.strip()}"
                result["told"] = told["explanation"]
        self.slurm.cancel(job)
        return result

    def judge(self, daemon: Daemon, request: dict, pick: random.Random) -> dict:
        reply = self.ask(daemon, request)
        result = {"site": self.site.seed, "drawn": self.site.drawn, "request": request, "reply": reply}
        if reply["fits"]:
            # Every offer must hold, not only the first, and so must the script as it is written.
            offer = pick.choice(reply["partitions"])
            flags = [] if reply.get("as_written") and pick.random() < 0.5 else offer["sbatch_flags"]
            result |= {"offer": offer, "flags": flags}
            result["unsure_yes" if reply["unchecked"] else "false_yes"] = self.follow(request, flags)
        else:
            result["false_no"], result["slurm_starts"] = self.try_everywhere(request, [name for name in self.reservations if name != "repair"])
            if not result["false_no"]:
                result |= self.follow_advice(daemon, request)
        result["evidence"], self.evidence = self.evidence, ""
        self.restore()
        return result

    def empty(self) -> None:
        self.slurm.cancel(*self.slurm.queue().keys() - set(self.slurm.pacers))
        self.background.clear()
        for reservation in self.reservations:
            self.lab.run("scontrol", "delete", f"reservationname={reservation}")
        for qos in self.site.qos:
            self.lab.run("sacctmgr", "-i", "modify", "qos", qos, "set", "RawUsage=0")

    def judge_never(self, daemon: Daemon, result: dict) -> None:
        """On an empty cluster, a job starts somewhere unless waiting could never have helped."""
        request = result["request"]
        if result["reply"]["never"]:
            result["false_never"] = result["false_no"] or self.try_everywhere(request, [])[0]
        elif "reservation" not in request and not result["reply"]["unchecked"]:
            reply = self.ask(daemon, request)
            if any(blocker["rule"] == "ReservationRequired" for blocker in reply["blockers"]):
                return  # It waited for a reservation that was deleted with the rest.
            result["missed_never"] = self.follow(request, reply["partitions"][0]["sbatch_flags"]) if reply["fits"] else reply["explanation"]


def run_site(lab: Lab, seed: int, count: int) -> list[dict]:
    site = make_site(seed, lab.release())
    trial, r = Trial(lab, site), random.Random(seed)
    requests = [make_request(r, site) for _ in range(count)]
    with Daemon("--interval", "400ms", "--layout-interval", "3s", user=DAEMON_USER) as daemon:
        daemon.wait_ready()
        results = [trial.judge(daemon, request, r) for request in requests]
        trial.empty()
        trial.await_snapshot(daemon, "layout")
        for result in results:
            if not result["reply"]["fits"]:
                trial.judge_never(daemon, result)
    return results


if __name__ == "__main__":
    json.dump(run_site(Lab(), *map(int, sys.argv[1:])), sys.stdout)
