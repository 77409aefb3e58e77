"""The right answers for the jobs of tests/lab/unusual-workload, recorded or live.

A subclass provides the fixture `site`.
"""

import dataclasses

import pytest

from harness.api import column, pick, replicas, warning_codes
from harness.cli import Cli
from harness.daemon import Daemon
from harness.waiting import wait_until

FLAGS = ("--gpu-gres", "gpu,dcu")
REUSED, NO_LOG, EXIT_137, AGAIN, NO_RESERVATION, REQUEUED = "1", "3", "4", "5", "7", "8"
RESIZED, NODE_FAILED, NO_SCRIPT, RUNAWAY = "10", "11", "20", "1000"
WITH_PATTERNS = [*map(str, range(12, 19)), "19_13"]
FINISHED = ["1_10", "1_11", NO_LOG, EXIT_137, "5_2", "5_3", "8_0", "8_1", RESIZED, NODE_FAILED]
FINISHED += [*WITH_PATTERNS, NO_SCRIPT]


@dataclasses.dataclass
class Site:
    daemon: Daemon
    release: str
    logs: set  # The files that the jobs wrote.
    forgot: bool = False  # The controller no longer knows the finished jobs.

    def named(self, name, **fields):
        [job] = self.daemon.http.call("ListJobs", name=name)["jobs"]
        return self.daemon.http.job(job["id"], **fields)


class OutcomeChecks:
    @pytest.fixture
    def client(self, site):
        return site.daemon.http

    def test_an_older_array_of_another_user_is_left_out(self, client):
        job = client.job(REUSED, detail=True)
        assert pick(job, "user", "phase") == ("ana", "SUCCEEDED")
        assert column(job["members"], "id") == ["1_10", "1_11"]
        assert column(job["steps"], "id") == ["1_10.batch", "1_11.batch"]
        assert client.error("GetJob", id="1_0").status == "NOT_FOUND"

    def test_an_older_array_of_the_same_user_and_name_is_left_out(self, client):
        job = client.job(AGAIN, detail=True)
        assert job["member_counts"] == {"SUCCEEDED": 2}
        assert column(job["steps"], "state") == ["COMPLETED"] * 2
        assert client.job("5_2")["phase"] == "SUCCEEDED"

    def test_a_requeue_does_not_part_an_array_from_its_failed_task(self, client):
        job = client.job(REQUEUED)
        assert (job["phase"], job["member_counts"]) == ("FAILED", {"FAILED": 1, "SUCCEEDED": 1})
        assert client.job("8_1")["restart_count"] == 1

    def test_a_resized_job_ends(self, client):
        reply = client.call("WaitJob", id=RESIZED)
        job = reply["job"]
        assert (reply["reached"], job["state"], job["nodes"]) == (True, "CANCELLED", ["cpu-001"])
        assert job["submit_time"] <= job["start_time"] < job["end_time"]

    def test_a_runaway_job_is_unknown(self, client):
        reply = client.call("GetJob", id=RUNAWAY)
        assert pick(reply["job"], "state", "phase") == ("RUNNING", "UNKNOWN")
        assert "runaway_job" in warning_codes(reply)

    @pytest.mark.parametrize("job_id, words", [(NO_LOG, "could not open"), (NODE_FAILED, "node cpu-003 failed")])
    def test_a_code_of_slurms_is_a_cause_and_no_signal(self, site, job_id, words):
        if (job_id, site.release) == (NO_LOG, "21.08"):
            pytest.skip("this release records exit code 1")
        job = site.daemon.http.job(job_id)
        assert pick(job, "phase", "signal") == ("FAILED", None)
        assert words in job["explanation"]
        for command in ("job", "wait"):
            said = Cli(site.daemon).run(command, job_id).stdout
            assert words in said and "ignal" not in said

    def test_the_exit_code_is_the_controllers_while_it_knows_the_job(self, site):
        api = site.daemon.http
        api.job(EXIT_137, detail=True)  # This asks accounting.
        cut = site.forgot and site.release <= "25.05"
        assert api.job(EXIT_137)["exit_code"] == (9 if cut else 137)

    def test_log_paths_name_the_files_that_slurm_wrote(self, site):
        ids = ["1_10", "1_11", *WITH_PATTERNS]
        if site.forgot:
            # Accounting has no SLUID, and before 24.05 no path.
            ids.remove("16")
        *jobs, without_script = column(site.daemon.http.call("BatchGetJobs", ids=[*ids, NO_SCRIPT])["results"], "job")
        paths = {job.get("stdout_path") for job in jobs}
        if site.forgot and site.release < "24.05":
            assert paths == {None}
        else:
            assert len(paths) == len(ids) and paths <= site.logs
        assert "stdout_path" not in without_script

    def test_an_id_that_squeue_refuses_costs_no_other_its_answer(self, client):
        ids = ["2147483648", RUNAWAY, "4000000000_1", "999"]

        def outcomes():
            """On a busy machine, slow commands use up the budget for lookups. The daemon then says to try again."""
            results = client.call("BatchGetJobs", ids=ids)["results"]
            found = [one["job"]["name"] if "job" in one else one["error"]["status"] for one in results]
            return "RESOURCE_EXHAUSTED" not in found and found

        assert wait_until(outcomes, "the lookups", timeout=90) == ["NOT_FOUND", "runaway", "NOT_FOUND", "NOT_FOUND"]


class QueueChecks:
    @pytest.mark.parametrize("name", ["held", "no-reservation", "requeued-held", "folded"])
    def test_a_held_job_has_no_expected_start(self, site, name):
        job = site.named(name)
        assert pick(job, "phase", "reason_class", "expected_start_time") == ("PENDING", "held", None)
        assert job["scheduled_nodes"] == [] and "expects" not in job["explanation"]

    def test_a_deleted_reservation_is_explained(self, site):
        assert "reservation was deleted" in site.daemon.http.job(NO_RESERVATION)["explanation"]

    def test_held_tasks_in_an_arrays_row_are_not_eligible(self, site):
        reply = site.daemon.http.call("ListUsers")
        [cai] = [user for user in reply["users"] if user["name"] == "cai"]
        assert pick(cai["gpus"], "pending", "pending_eligible") == (10, 0)
        assert "mixed_reasons" in warning_codes(reply)

    def test_users_without_names_are_their_uids(self, site):
        users = site.daemon.grpc.call("ListUsers")["users"]
        running = {user["name"]: user["gpus"]["running"] for user in users}
        assert pick(running, "7001", "7002", "nobody") == (1, 2, None)

    def test_another_gres_counts_as_gpus(self, site):
        api = site.daemon.http
        reply = api.call("ListGpuModels", gpu_model="dcu")
        assert pick(reply["gpus"], "total", "allocated", "idle") == (4, 3, 1)
        assert "unaccounted_gpus" not in warning_codes(reply)
        job = site.named("dcu", detail=True)
        assert pick(job, "gpus", "gpu_models") == (3, ["dcu"])
        assert replicas(job, "gpus") == {"dcu": [(3,)]}
        [fit] = api.call("FindCapacity", gpu_model="dcu")["partitions"]
        assert "--gres=dcu:1" in fit["sbatch_flags"]

    def test_models_that_differ_by_case_stay_apart(self, site):
        api = site.daemon.http
        assert site.named("upper")["gpu_models"] == ["H100"]
        assert site.named("blocker")["gpu_models"] == ["h100"]
        assert column(api.call("ListNodes", gpu_model="H100")["nodes"], "name") == ["upper-01"]
        assert column(api.call("FindCapacity", gpu_model="H100")["partitions"], "name") == ["other"]

    def test_gpus_without_their_default_memory_are_stranded(self, site):
        api = site.daemon.http
        # 1,500 MiB are left, and one core has two CPUs of 1,000 MiB.
        gpus = api.call("GetNode", name="a100-01")["node"]["gpus"]
        assert pick(gpus, "allocated", "idle", "stranded") == (3, 0, 5)
        assert not api.call("FindCapacity", gpus=1, partition="debug")["fits"]
        assert api.call("FindCapacity", gpus=5, memory="1G", partition="debug")["fits"]

    def test_a_node_in_no_partition_is_unavailable(self, site):
        node = site.daemon.grpc.call("GetNode", name="spare")["node"]
        assert pick(node, "partitions", "available") == ([], False)
        assert pick(node["gpus"], "total", "unavailable") == (2, 2)

    def test_details_follow_their_node_whatever_slurms_order(self, site):
        if site.release < "22.05":
            pytest.skip("there are no dynamic nodes")
        job = site.named("out-of-order", detail=True)
        assert replicas(job, "node", "gpus") == {"out-of-order": [("a-late", 1), ("a100-02", 3)]}
        assert job["stdout_path"] in site.logs

    def test_groups_are_compared_by_gid(self, site):
        def usable(user):
            reply = site.daemon.http.call("ListPartitions", user=user)
            assert "access_unknown" not in warning_codes(reply)
            return set(column(reply["partitions"], "name")) & {"spaced", "aliased", "unrelated"}

        assert (usable("ben"), usable("ana")) == ({"spaced", "aliased"}, set())
