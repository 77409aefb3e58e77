"""The load and the verdict of tests/soak/run."""

import collections
import contextlib
import itertools
import random
import signal
import statistics
import sys
import threading
import time
import traceback

from harness.api import ApiError
from harness.daemon import Daemon
from harness.grpc_client import GrpcClient, schema
from harness.lab import DAEMON_USER, Lab
from harness.process import MIB, Process

USERS = ("ana", "ben", "cai")
PERIODS = 10  # Rows of the table.
WARM_UP_PERIODS = 3
# Each row holds medians. This much is the play of the allocator, and of calls in flight.
ALLOWED_GROWTH = {"resident MiB": 3, "threads": 2, "descriptors": 6}


class Load:
    """Each activity takes a client, and repeats on a thread of its own, on each transport in turn."""

    def __init__(self, lab, daemon):
        self.lab, self.daemon = lab, daemon
        self.jobs = collections.deque([lab.start_job("ana", "--gres=gpu:1")], maxlen=60)
        self.rounds = collections.Counter()
        self.failures = []
        self.stopping = threading.Event()

    def churn(self, _):
        shape = random.choice(["--gres=gpu:1", "--gres=gpu:a100:4", "--nodes=2", "--array=0-2"])
        script = f"sleep {random.randint(1, 8)}; exit {random.choice([0, 0, 1])}"
        name = f"--job-name=soak-{random.getrandbits(32):x}"
        self.jobs.append(self.lab.submit(random.choice(USERS), shape, name, script=script))

    def scrape(self, _):
        assert self.daemon.metrics().sum("slurmlens_gpus") > 0
        assert self.daemon.http.request("/metrics", {"Accept-Encoding": "gzip"}).status == 200

    def filter(self, api):
        assert api.call("ListNodes", gpu_model="h100", user=random.choice(USERS))["total_size"] == 2
        api.call("ListJobs", user=random.choice(USERS), page_size=random.randint(1, 20))
        api.call("FindCapacity", gpus=random.randint(1, 8))
        api.call("ListUsers")
        assert api.error("ListJobs", partition=f"p{random.getrandbits(32)}").status == "NOT_FOUND"

    def look_up(self, api):
        job = self.jobs[random.randrange(len(self.jobs))]
        assert api.job(job, detail=True)["user"] in USERS
        assert api.error("GetJob", id=str(random.randint(10**6, 10**7))).status == "NOT_FOUND"

    def wait(self, api):
        try:
            assert api.call("WaitJob", id=self.jobs[-1], timeout_seconds=2)["job"]["user"] in USERS
        except ApiError as error:  # A new job, while the other rounds have spent the lookups' budget.
            assert error.status == "RESOURCE_EXHAUSTED", error

    def watch(self, api):
        with api.watch(ids=[self.jobs[-1]]) as one, api.watch(user=random.choice(USERS)):
            next(one)
            self.stopping.wait(3)

    def reconnect(self, _):
        for address in self.daemon.addresses("grpc", 2):
            with contextlib.closing(GrpcClient(address)) as api:
                assert api.call("ListGpuModels")["gpus"]["total"] > 0
        with contextlib.closing(self.daemon.http.connect()) as hasty:
            hasty.request("GET", f"/v1/jobs/{self.jobs[-1]}:wait")

    def reload(self, _):
        self.daemon.process.send_signal(signal.SIGHUP)

    def _repeat(self, activity, pause):
        for api in itertools.cycle((self.daemon.http, self.daemon.grpc)):
            if self.stopping.wait(pause):
                return
            try:
                activity(api)
                self.rounds[activity.__name__] += 1
            except ApiError as error:
                self.failures.append(f"{activity.__name__}: {error}")
            except Exception:
                self.failures.append(traceback.format_exc())

    @contextlib.contextmanager
    def running(self):
        pauses = {self.churn: 3, self.scrape: 1, self.filter: 0.5, self.look_up: 4}
        pauses |= {self.wait: 1, self.watch: 0.5, self.reconnect: 1, self.reload: 10}
        threads = [threading.Thread(target=self._repeat, args=item) for item in pauses.items()]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            self.stopping.set()
            for thread in threads:
                thread.join()


def measure(process, seconds):
    """Medians over that long, in the order of ALLOWED_GROWTH."""
    samples, end = [], time.monotonic() + seconds
    while time.monotonic() < end:
        samples.append((process.resident_bytes() / MIB, process.threads(), process.descriptors()))
        time.sleep(0.23)  # Out of step with the refreshes.
    return [statistics.median(column) for column in zip(*samples)]


def soak(lab, daemon, seconds):
    """Prints the table, and returns what went wrong."""
    process, load, rows = Process(daemon.process.pid), Load(lab, daemon), []
    print("".join(f"{title:>14}" for title in ("seconds", *ALLOWED_GROWTH)))
    with load.running():
        for period in range(1, PERIODS + 1):
            rows.append(measure(process, seconds / PERIODS))
            print("".join(f"{value:14.1f}" for value in (period * seconds / PERIODS, *rows[-1])))
    refreshes = daemon.source("jobs")["runs"]
    print(f"{refreshes} refreshes; the daemon used {process.cpu_seconds():.1f} s of CPU")
    print("rounds:", ", ".join(f"{name} {count}" for name, count in sorted(load.rounds.items())))

    faults = [f"{n} times: {text}" for text, n in collections.Counter(load.failures).most_common(5)]
    if refreshes < seconds / 2:
        faults.append(f"only {refreshes} refreshes")
    for (name, allowed), warm, last in zip(ALLOWED_GROWTH.items(), rows[WARM_UP_PERIODS], rows[-1]):
        if last - warm > allowed:
            faults.append(f"{name} grew from {warm:.1f} to {last:.1f} after the warm-up")
    return faults


def main():
    lab = Lab()
    schema()
    flags = ["--interval", "1s", "--layout-interval", "10s"]
    flags += ["--grpc", f"unix:{lab.folder}/work/grpc.sock"]
    with Daemon(*flags, user=DAEMON_USER) as daemon:
        daemon.grpc = GrpcClient(next(a for a in daemon.addresses("grpc", 2) if "unix:" not in a))
        faults = soak(lab, daemon.wait_ready(), int(sys.argv[1]))
    print("\n".join(["FAILED", *faults]) if faults else "PASSED: flat after the warm-up")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
