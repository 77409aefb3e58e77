"""A real Prometheus scrapes a made-up exporter of each kind, beside jobs on the real cluster."""

import contextlib
import re

from harness.api import warning_codes
from harness.paths import ROOT
from harness.servers.gpu_exporter import KINDS, GpuExporter
from harness.servers.prometheus import Prometheus
from harness.unused import unused_by_job, verdict, wait_verdict
from harness.waiting import wait_until

WINDOW_SECONDS = 5


def indices_of(lab, job):
    [listed] = re.findall(r" Nodes=.*IDX:([\d,-]+)", lab.run("scontrol", "--details", "show", "job", job))
    ranges = [list(map(int, part.split("-"))) for part in listed.split(",")]
    return [index for ends in ranges for index in range(ends[0], ends[-1] + 1)]


def test_a_busy_and_an_idle_job_on_one_node_are_told_apart(lab, monitor, tmp_path):
    on = lambda node, user, gpus, *more: lab.submit(user, f"--nodelist={node}", f"--gres=gpu:{gpus}", *more)  # noqa: E731
    jobs = on("a100-01", "ana", 3), on("a100-01", "ben", 2), on("a100-02", "cai", 1), on("a100-03", "cai", 1)
    for job in jobs:
        lab.wait_state(job, "RUNNING")
    busy, idle, without_samples, repeated = jobs

    with contextlib.ExitStack() as stack:
        exporters = [stack.enter_context(GpuExporter(kind)) for kind in KINDS]

        def export(node, busy_indices, **labels):
            for exporter in exporters:
                exporter.set(f"{node}.lab.example.org", [0.8 * (index in busy_indices) for index in range(8)], **labels)

        export("a100-01", indices_of(lab, busy))
        export("a100-03", indices_of(lab, repeated), hpc_job=repeated)
        export("a100-03", [], hpc_job="1")
        export("a100-04", [])
        scraped = monitor("--job-metrics").addresses("http")[0]
        prometheus = stack.enter_context(Prometheus(tmp_path, scraped, exporters=[one.address for one in exporters], rules=False))
        flags = ("--gpu-usage-url", prometheus.url, "--gpu-usage-window", f"{WINDOW_SECONDS}s")
        daemons = [monitor(*flags, "--gpu-usage-exporter", kind) for kind in KINDS]

        for api in (daemon.http for daemon in daemons):
            wait_verdict(api, busy, 3, 0, None)
            wait_verdict(api, idle, 2, 2, None)
            wait_verdict(api, repeated, 1, 0, None)
            assert verdict(api, without_samples) == (0, 0, "no_samples")
            assert unused_by_job(api) == {idle: 2}
            assert api.job(idle)["gpu_usage"]["unused_by_node"] == [{"node": "a100-01", "gpu_indices": indices_of(lab, idle)}]

        [documented] = re.findall(r"```promql\n(.*?)```", (ROOT / "docs/unused-gpus.md").read_text(), re.DOTALL)
        joined = {one["metric"]["job_id"]: float(one["value"][1]) for one in prometheus.get("query", query=documented)["result"]}
        assert joined == {busy: 80, idle: 0, repeated: 80}

        # Its GPU has been idle for a whole window, but it is accused only once it has run for one.
        newcomer, api = on("a100-04", "ana", 1), daemons[0].http
        seen = []  # On a busy machine, no snapshot may fall within its first window.
        wait_until(lambda: seen.append(verdict(api, newcomer)) or seen[-1] == (1, 1, None), "its verdict")
        assert api.job(newcomer, max_age_seconds=0)["run_seconds"] >= WINDOW_SECONDS
        assert not any(measured or unused for measured, unused, _ in seen[:-1])

        # The GPUs of a job that has just ended are free and were busy, which is no sign of a fault.
        lab.run("scancel", busy)
        export("a100-01", [])
        export("a100-04", [7])
        wait_verdict(api, newcomer, 0, 0, "mismatch")
        wait_until(lambda: "gpu_mismatch" in warning_codes(api.call("GetStatus")), "the warning")
        assert unused_by_job(api) == {idle: 2}
        assert daemons[0].metrics().sum("slurmlens_mismatched_gpu_nodes") == 1


def test_the_indices_of_many_jobs_cost_one_rpc_and_are_slurms(lab, monitor):
    array = lab.start_job("ana", "--array=1-12", "--exclude=a100-[03-07],h100-[01-02]", "--gres=gpu:1")
    wide = lab.start_job("ben", "--nodelist=a100-[02-03]", "--gres=gpu:2")
    # The last task has the array's own id, for which scontrol shows them all.
    wanted = {task: set(map(str, indices_of(lab, task))) for task in (f"{array}_{number}" for number in range(1, 12))}
    before = lab.rpc_counts()

    daemon = monitor("--job-metrics")
    wait_until(lambda: daemon.metrics().sum("slurmlens_job_gpu_info") == 16, "every GPU")
    daemon.wait_refreshed()
    metrics = daemon.metrics()
    assert {task: set(metrics.sum_by("gpu", "slurmlens_job_gpu_info", job_id=task)) for task in wanted} == wanted
    assert metrics.sum_by("node", "slurmlens_job_gpu_info", job_id=wide) == {"a100-02": 2, "a100-03": 2}
    # The last job may have started too late for the listing.
    assert (lab.rpc_counts() - before)["REQUEST_JOB_INFO_SINGLE"] <= 1
