"""Unused GPUs in the API, the client and /metrics, and how the daemon learns who holds which GPU."""

import collections
import json
import os
import re
import shutil
import tempfile
import time
from datetime import datetime, timedelta

import pytest

from harness.api import column, pick, warning_codes
from harness.callers import ORDINARY_UID, OrdinaryUser
from harness.cli import Cli
from harness.http_client import HttpClient
from harness.paths import FIXTURES
from harness.servers.fake_prometheus import FakePrometheus
from harness.tokens import TOKEN, write_secret
from harness.unused import unused_by_job, verdict, wait_indices, wait_verdict
from harness.waiting import wait_until

MADE_UP = FIXTURES / "made-up-gpu-use"
UNUSED = {"9": 4, "7": 3, "5": 1, "6": 1, "10": 1, "14_1": 1}


@pytest.fixture
def prometheus():
    with FakePrometheus({"a100-01": [0.9, 0.9, 0, 0, 0, 0, 0, 0], "a100-03": [0] * 8, "plain-01": [0] * 4}) as fake:
        yield fake


@pytest.fixture
def measure(monitor, prometheus):
    return lambda *flags: monitor("--gpu-usage-url", prometheus.url, *flags).wait_ready()


def placement_lookups(slurm):
    return sorted(ids[0] for command, ids in slurm.lookups() if command == "scontrol-jobs")


def test_jobs_and_users_come_with_the_most_unused_first(made_up):
    reply = made_up.http.call("ListUnusedGpus")
    assert [(job["id"], job["gpu_usage"]["unused_gpus"]) for job in reply["jobs"]] == list(UNUSED.items())
    assert [pick(user, "name", "unused_gpus", "measured_gpus", "jobs") for user in reply["users"]] == [("ana", 6, 9, 3), ("ben", 5, 16, 3)]
    assert pick(reply, "unused_gpus", "measured_gpus", "unmeasured_gpus", "window_seconds", "unused_below") == (11, 26, 9, 1800, 0.05)
    [warning] = reply["snapshot"]["warnings"]
    assert "made up" in warning["message"]


def test_filters_and_pages(made_up):
    api = made_up.http
    assert unused_by_job(api, user="ben") == unused_by_job(api, account="NLP") == {"7": 3, "10": 1, "14_1": 1}
    assert unused_by_job(api, user="ana", partition="debug") == {"6": 1}
    assert pick(api.call("ListUnusedGpus", user="cai"), "jobs", "measured_gpus", "unmeasured_gpus") == ([], 1, 6)
    assert api.error("ListUnusedGpus", partition="reserch").status == "NOT_FOUND"
    pages = list(api.pages("ListUnusedGpus", page_size=4))
    assert [column(page["jobs"], "id") for page in pages] == [list(UNUSED)[:4], list(UNUSED)[4:]]
    assert [len(page["users"]) for page in pages] == [2, 0]
    assert api.error("ListUnusedGpus", page_token=api.call("ListJobs", page_size=1)["next_page_token"]).status == "INVALID_ARGUMENT"


def test_a_job_has_its_figures_in_lists_and_an_array_their_sum(made_up):
    api = made_up.http
    listed = {job["id"]: job.get("gpu_usage") for job in api.call("ListJobs")["jobs"]}
    assert listed["7"] == api.job("7")["gpu_usage"] == api.job("7", detail=True)["gpu_usage"]
    assert [listed[job] for job in ("1", "20", "21")] == [None] * 3  # Finished, without GPUs, waiting.
    assert pick(api.job("14")["gpu_usage"], "measured_gpus", "unused_gpus", "busy_ratio", "memory_bytes") == (2, 1, 0.38, 20 << 30)
    assert pick(listed["8"], "busy_ratio", "memory_bytes", "unmeasured_gpus") == (None, None, 4)


def test_the_metrics_add_up(made_up):
    metrics = made_up.metrics()
    assert metrics.sum_by("user", "slurmlens_user_unused_gpus") == {"ana": 6, "ben": 5, "cai": 0}
    assert metrics.sum_by("account", "slurmlens_account_unused_gpus") == {"vision": 6, "nlp": 5, "vision-video": 0}
    assert metrics.sum_by("gpu_model", "slurmlens_partition_unused_gpus", partition="misc") == {"2080ti": 1, "v100": 0, "untyped": 1}
    assert metrics.sum("slurmlens_partition_unused_gpus") == 11
    assert metrics.sum("slurmlens_measured_gpus") + metrics.sum("slurmlens_unmeasured_gpus") == metrics.sum("slurmlens_gpus", state="allocated")
    assert metrics.sum_by("gpu", "slurmlens_job_gpu_info", job_id="10", node="mixed-01", user="ben") == dict.fromkeys("023", 1)
    assert metrics.promtool_complaints() == ""


def test_the_client(made_up):
    cli = Cli(made_up)
    result = cli.run("unused", "-u", "ana", "-p", "research")
    rows = [line.split() for line in result.stdout.splitlines()]
    assert rows[1][:7] + rows[1][-1:] == ["5", "ana", "research", "typed", "1", "3", "60%", "a100-01:2"]
    assert "Unused: 1 of 4 measured GPUs, below 5% for 30m" in result.stdout and "made up" in result.stderr
    assert json.loads(cli.output("unused", "--json")) == made_up.http.call("ListUnusedGpus")
    assert cli.output("unused", "--me") == "No held GPU was measured.\n"
    assert re.search(r"GPU use +69% busy over 30m, 592G of GPU memory\nUnused GPUs +3 of 11 since [-\d :]+ UTC: a100-03:0-2\n", cli.output("job", "7"))
    assert "Unmeasured      2 GPUs: the node has MIG slices\n" in cli.output("job", "11")


def test_without_the_source_nothing_passes_for_zero(replay, api):
    error = api.error("ListUnusedGpus")
    assert error.status == "FAILED_PRECONDITION" and "--gpu-usage-url" in error.message
    assert "gpu_usage" not in api.job("9")
    assert not [name for name in replay.metrics().types if "unused" in name or "measured" in name or "job_gpu" in name]
    assert Cli(replay).run("unused").returncode == 5


def test_private_jobs_stay_private(slurm, start_daemon, tmp_path):
    shutil.copy(MADE_UP / "gpu-usage.json", slurm.folder)
    slurm.make_private("jobs")
    daemon = start_daemon("--replay", slurm.folder, "--job-metrics", "--token-file", write_secret(tmp_path / "tokens", TOKEN)).wait_ready()
    admin = daemon.client("http", token=TOKEN)
    wait_until(lambda: admin.attempt("ListUnusedGpus") and unused_by_job(admin) == UNUSED, "every job")
    assert daemon.http.error("ListUnusedGpus").status == daemon.grpc.error("ListUnusedGpus").status == "UNAUTHENTICATED"
    metrics = daemon.metrics()
    assert metrics.sum("slurmlens_partition_unused_gpus") == 11
    assert not {"slurmlens_user_unused_gpus", "slurmlens_account_unused_gpus", "slurmlens_job_gpu_info"} & set(metrics.types)
    assert "made up" not in json.dumps(daemon.http.call("GetStatus"))


def test_a_user_sees_only_their_own_private_jobs(slurm, start_daemon):
    shutil.copy(MADE_UP / "gpu-usage.json", slurm.folder)
    slurm.make_private("jobs")
    slurm.set_job("7", UID=str(ORDINARY_UID))
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        daemon = start_daemon("--replay", slurm.folder, "--http", f"unix:{folder}/http")
        api = OrdinaryUser(HttpClient(daemon.addresses("http", 2)[0]))
        wait_until(lambda: (api.attempt("ListUnusedGpus") or {}).get("jobs"), "the job")
        reply = api.call("ListUnusedGpus")
        assert (column(reply["jobs"], "id"), column(reply["users"], "unused_gpus")) == (["7"], [3])
        assert pick(reply, "unused_gpus", "measured_gpus", "unmeasured_gpus") == (3, 11, 0)
        assert "own_jobs_only" in warning_codes(reply) and unused_by_job(api, user="ana") == {}
        daemon.stop()


def test_only_jobs_that_share_a_node_are_looked_up_and_only_once(slurm, monitor, prometheus):
    slurm.hang("squeue")  # Until the nodes are read, no job is known to be alone on its node.
    daemon = monitor("--gpu-usage-url", prometheus.url)
    wait_until(lambda: daemon.source("nodes")["up"], "the nodes")
    slurm.recover()
    wait_indices(daemon)
    wait_until(lambda: "19" in placement_lookups(slurm), "the last lookup")
    daemon.wait_refreshed()
    assert placement_lookups(slurm) == sorted("5 6 13 15 16 17 19".split())
    assert slurm.runs("scontrol-jobs") == 0


def test_job_metrics_need_no_prometheus(monitor):
    daemon = monitor("--job-metrics").wait_ready()
    wait_until(lambda: daemon.metrics().sum("slurmlens_job_gpu_info") == 34, "each GPU that is held whole")
    assert "gpu_usage" not in column(daemon.http.call("GetStatus")["sources"], "name")


def fill_a_node(slurm):
    """Gives each of the five free GPUs of a100-03 a job, so that twelve jobs have unknown indices."""
    slurm.add_jobs(*(str(100 + index) for index in range(3, 8)), like="6", NODELIST="a100-03")
    slurm.update("sinfo.txt", {"NODELIST": "a100-03"}, GRES_USED="gpu:a100:8(IDX:0-7)")
    return "".join(
        f"JobId={100 + index} JobName=x\n   Comment=x\n     Nodes=a100-03 CPU_IDs=9 Mem=1 GRES=gpu:a100:1(IDX:{index})\n\n" for index in range(3, 8)
    )


def test_many_unknown_jobs_cost_one_listing(slurm, measure):
    slurm.write("scontrol-jobs.txt", slurm.read("scontrol-jobs.txt") + fill_a_node(slurm))
    daemon = wait_indices(measure(), "107")
    daemon.wait_refreshed()
    assert (slurm.runs("scontrol-jobs"), placement_lookups(slurm)) == (1, [])
    assert daemon.http.job("104")["gpu_usage"]["unused_by_node"] == [{"node": "a100-03", "gpu_indices": [4]}]


def test_a_jobs_text_cannot_move_another_onto_an_idle_gpu(slurm, measure, prometheus):
    prometheus.hosts = {"a100-03": [0, 0, 0, 0.9, 0, 0, 0, 0]}
    forged = "JobId=103 JobName=x\n     Nodes=a100-03 CPU_IDs=9 Mem=1 GRES=gpu:a100:1(IDX:4)\n"
    slurm.write("scontrol-jobs.txt", slurm.read("scontrol-jobs.txt") + fill_a_node(slurm) + forged)
    daemon = wait_indices(measure(), "107")
    wait_until(lambda: placement_lookups(slurm) == ["103"], "a lookup of that job alone")
    daemon.wait_refreshed()
    assert (verdict(daemon.http, "103"), verdict(daemon.http, "104")) == ((0, 0, "no_indices"), (1, 1, None))
    assert placement_lookups(slurm) == ["103"]


def test_failed_lookups_leave_jobs_unmeasured_and_are_tried_again(slurm, measure):
    slurm.fail("scontrol-jobs")
    daemon = wait_indices(measure(), "7")
    wait_until(lambda: "source_down" in warning_codes(daemon.http.call("ListUnusedGpus")), "the failure")
    assert verdict(daemon.http, "6") == (0, 0, "no_indices")
    slurm.recover()
    wait_verdict(daemon.http, "6", 1, 1, None)


def test_a_requeued_job_begins_anew(slurm, measure):
    daemon = wait_indices(measure(), "6")
    slurm.set_job("6", START_TIME=str(int(time.time()) - 60))
    wait_verdict(daemon.http, "6", 0, 0, "young")
    slurm.replace("scontrol-jobs.txt", "gpu:a100:1(IDX:4)", "gpu:a100:1(IDX:5)")
    slurm.update("sinfo.txt", {"NODELIST": "a100-01"}, GRES_USED="gpu:a100:4(IDX:0-2,5)")
    slurm.set_job("6", START_TIME=str(int(time.time()) - 1900))
    wait_verdict(daemon.http, "6", 1, 1, None)
    assert daemon.http.job("6")["gpu_usage"]["unused_by_node"][0]["gpu_indices"] == [5]


def test_cache_files_give_the_indices(slurm, prometheus, monitor, tmp_path):
    cache = shutil.copytree(FIXTURES / "25.11", tmp_path / "cache", copy_function=shutil.copy)
    daemon = wait_indices(monitor("--read-cache", cache, "--gpu-usage-url", prometheus.url))
    assert verdict(daemon.http, "5") == (3, 1, None) and placement_lookups(slurm) == []


def test_the_threshold_is_reloaded(start_daemon, tmp_path):
    config = tmp_path / "slurmlensd.toml"
    config.write_text("")
    daemon = wait_indices(start_daemon("--replay", MADE_UP, "--config", config))
    config.write_text('gpu-unused-below = 0.01\ngpu-usage-window = "1h"\n')
    assert daemon.reload() and "needs a restart" in daemon.log()
    assert verdict(daemon.http, "10") == (3, 0, None)
    assert daemon.http.call("ListUnusedGpus")["window_seconds"] == 1800


def test_it_says_since_when_and_which_jobs_are_unmeasured(made_up):
    api = made_up.http
    usage = api.call("ListUnusedGpus")["jobs"][0]["gpu_usage"]
    assert datetime.fromisoformat(usage["measured_at"]) - datetime.fromisoformat(usage["unused_since"]) >= timedelta(minutes=30)
    reply = api.call("ListUnusedGpus", unmeasured=True)
    reasons = {job["id"]: job["gpu_usage"]["unmeasured_reason"] for job in reply["jobs"]}
    assert pick(reasons, "8", "11", "12", "19", "9") == ("no_samples", "mig", "shared", "suspended", None)
    assert reply["unmeasured_jobs"] == collections.Counter(reasons.values())
    assert re.search(r"^8 .* Prometheus lacks samples", Cli(made_up).output("unused", "--unmeasured"), re.MULTILINE)
