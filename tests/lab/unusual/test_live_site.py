"""tests/lab/unusual-workload on a real cluster. Each class changes the cluster for those after it."""

import re
import subprocess
from pathlib import Path

import pytest

from harness.api import column, pick, warning_codes
from harness.daemon import Daemon
from harness.lab import DAEMON_USER, Lab
from harness.unusual_site import AGAIN, FINISHED, FLAGS, REUSED, RUNAWAY
from harness.unusual_site import OutcomeChecks, QueueChecks, Site
from harness.waiting import wait_until


@pytest.fixture(scope="module")
def lab():
    subprocess.run([Path(__file__).parents[1] / "unusual-workload"], check=True)
    return Lab()


def serve(lab, forgot):
    logs = {str(path) for path in (lab.folder / "work").rglob("*.out")}
    with Daemon("--interval", "1s", *FLAGS, user=DAEMON_USER) as daemon:
        yield Site(daemon.wait_ready(), lab.release(), logs, forgot)


class TestInTheQueue(OutcomeChecks, QueueChecks):
    @pytest.fixture(scope="class")
    def site(self, lab):
        yield from serve(lab, forgot=False)

    def test_a_wait_on_a_runaway_job_ends_by_itself(self, site):
        assert site.daemon.grpc.error("WaitJob", id=RUNAWAY).status == "FAILED_PRECONDITION"

    def test_slurm_confirms_the_stranded_gpus_and_the_offers(self, lab, site):
        waits = lab.submit("ana", "--nodelist=a100-01", "--gres=gpu:1", "--time=1")
        reason = ["squeue", "--noheader", "--format=%r", f"--jobs={waits}"]
        wait_until(lambda: lab.run(*reason) in ("Resources", "Priority"), "Slurm to leave it waiting")
        lab.run("scancel", waits)
        site.daemon.wait_refreshed()  # While that job waits, the node is kept for it.
        for request in ({"gpus": 5, "memory": "1G", "partition": "debug"}, {"gpu_model": "dcu"}):
            [fit] = site.daemon.http.call("FindCapacity", user="ana", **request)["partitions"]
            lab.run("scancel", lab.start_job("ana", *fit["sbatch_flags"]))

    def test_slurm_confirms_the_groups(self, lab):
        def runs(user, partition):
            def state():
                return lab.run("squeue", "--noheader", "--states=all", "--format=%T %r", f"--jobs={job_id}")

            sbatch = ["sbatch", "--parsable", "--wrap=true", "--output=/dev/null", f"--partition={partition}"]
            done = subprocess.run(["runuser", "-u", user, "--", *sbatch], cwd="/", capture_output=True, text=True)
            # Older releases refuse the job. Newer ones take it, and leave it waiting.
            if done.returncode != 0:
                assert "group not permitted" in done.stderr
                return False
            job_id = done.stdout.strip()
            wait_until(lambda: re.search("COMPLETED|not in group", state()), "Slurm to decide")
            if "COMPLETED" in state():
                return True
            lab.run("scancel", job_id)
            return False

        partitions = ("spaced", "aliased", "unrelated")
        assert [runs("ben", name) for name in partitions] == [True, True, False]
        assert not any(runs("ana", name) for name in partitions)

    def test_sdiag_counts_a_job_that_exits_1_as_completed(self, lab, monitor):
        def count(event):
            return daemon.metrics().sum("slurmlens_controller_jobs_total", event=event)

        daemon = monitor("--sources", "scheduler")
        wait_until(lambda: daemon.source("scheduler")["up"], "sdiag")
        completed, failed = count("completed"), count("failed")
        lab.wait_state(lab.submit("ana", "--partition=cpu", script="exit 1"), "FAILED")
        wait_until(lambda: count("completed") == completed + 1, "the count to rise")
        assert count("failed") == failed

    def test_an_external_node_is_unavailable(self, lab, monitor):
        if lab.release() < "25.05":
            pytest.skip("there are no external nodes")
        lab.run("scontrol", "create", "nodename=outside", "cpus=4", "state=external")
        lab.run("scontrol", "update", "partition=empty", "nodes=outside")
        node = monitor().http.call("GetNode", name="outside")["node"]
        assert (node["partitions"], node["available"]) == (["empty"], False)
        lab.run("scontrol", "delete", "nodename=outside")


class TestInAccounting(OutcomeChecks):
    @pytest.fixture(scope="class")
    def site(self, lab):
        lab.reconfigure("MinJobAge=2")
        # Newer releases forget at a reconfigure the host name that the workload set.
        lab.run("scontrol", "update", "node=cpu-001", "nodehostname=localhost")
        lab.wait_forgotten(*FINISHED)
        yield from serve(lab, forgot=True)

    def test_an_older_job_with_the_same_id_stays_private(self, lab, site, start_daemon):
        lab.reconfigure("PrivateData=jobs")
        socket = lab.folder / "work" / "grpc.sock"
        start_daemon("--slurmdbd-private-data", "jobs", grpc=f"unix:{socket}").wait_ready()
        said = {user: lab.ask_as(user, socket, "job", REUSED, "--json") for user in ("ana", "ben")}
        assert '"1_10"' in said["ana"] and "ben" not in said["ana"]
        assert "no job 1 that you may see" in said["ben"] or "PrivateData" in said["ben"]
        assert '"5_2"' in lab.ask_as("ana", socket, "job", AGAIN, "--json")


def test_a_cluster_without_nodes_is_empty(lab, monitor):
    if lab.release() < "22.05":
        pytest.skip("a controller needs nodes")
    lab.remove_all_nodes()
    daemon = monitor()
    reply = daemon.http.call("ListNodes")
    assert (reply["nodes"], warning_codes(reply)) == ([], [])
    assert pick(daemon.grpc.call("ListGpuModels")["gpus"], "total") == (0,)
    assert column(daemon.http.call("ListPartitions")["partitions"], "name") == ["empty"]
    assert not daemon.http.call("FindCapacity", gpus=1)["fits"]
