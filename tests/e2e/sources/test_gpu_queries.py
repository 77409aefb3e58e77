"""The daemon's PromQL, on a real Prometheus that holds made-up samples of each kind of exporter."""

import math
import re
import subprocess
import time

import pytest

from harness.api import warning_codes, warnings
from harness.servers.gpu_exporter import KINDS, MEMORY_MIB
from harness.servers.prometheus import Prometheus
from harness.unused import unused_by_job, verdict, wait_indices, wait_verdict
from harness.waiting import wait_until

pytestmark = pytest.mark.native

MINUTE = 60


def always(ratio):
    return lambda _: ratio


def once(when, ratio, otherwise=0):
    return lambda t: ratio if t == when else otherwise


# Each GPU's use by the seconds from the start of the tests, or None for no sample.
IDLE, BUSY = always(0), always(0.9)
HOSTS = [
    ("A100-01.example.org", "", [BUSY, BUSY, IDLE, IDLE, IDLE]),
    ("a100-02", ',hpc_job="7"', [BUSY] * 8),
    ("a100-02", ',hpc_job="3"', [IDLE] * 8),
    ("a100-03", "", [lambda t: 0.5 * (t == -10 * MINUTE), lambda t: 0 if t > -5 * MINUTE else None,
                     lambda t: None if -14 * MINUTE < t < -2 * MINUTE else 0]),
    ("h100-01", "", [always(0.04)] * 4),
    ("h100-02", "", [IDLE, IDLE, IDLE, BUSY]),
    ("mixed-01", "", [always(math.nan), IDLE, IDLE, lambda t: 0.9 * (t < -31 * MINUTE)]),
    ("gpu77.example.org", "", [IDLE, BUSY, IDLE]),
    ("mig-01", "", [IDLE] * 6),
    ("shard-01", "", [IDLE] * 2),
    ("glitched", "", [once(-10 * MINUTE, 21474836), once(-MINUTE, 2.5), once(-20, 655.35, 0.6), lambda t: 9 * (t > -10 * MINUTE)]),
]  # fmt: skip
# Hosts that are no node until a test makes them one.
ODD_SERIES = {
    **{f'DCGM_FI_DEV_GPU_UTIL{{hostname="{host}",gpu="{i}"}}': 0 for host in ("bare", "sliced") for i in range(4)},
    'DCGM_FI_DEV_FB_USED{hostname="sliced",gpu="3",GPU_I_ID="1"}': 5,
    **{f'DCGM_FI_DEV_GPU_UTIL{{instance="unnamed:9400",gpu="{i}"}}': 0 for i in range(4)},
    **{f'DCGM_FI_DEV_GPU_UTIL{{node="relabelled",Hostname="3f9c2a",instance="{port}",gpu="{i}"}}': 90 * (port == i)
       for port in (0, 1) for i in range(4)},
    **{f'DCGM_FI_DEV_GPU_UTIL{{Hostname="exporter",instance="{host}:9400",gpu="{i}"}}': 90 * (host == "other" or i == 0)
       for host in ("boxed", "other", "bare") for i in range(4)},
    **{f'gpu_gfx_activity{{hostname="bare",gpu_id="{i}"}}': 0 for i in range(4)},
    **{f'gpu_gfx_activity{{hostname="sliced",gpu_id="{i}",gpu_compute_partition_type="cpx"}}': 0 for i in range(4)},
    **{f'nvidia_smi_utilization_gpu_ratio{{instance="{host}:9835",uuid="{i}"}}': 0 for host in ("bare", "older") for i in range(4)},
    **{f'nvidia_smi_index{{instance="older:9835",uuid="{i}"}}': 3 - i for i in range(4)},
}


def samples(now):
    """In the OpenMetrics format. They go on into the future, for as long as the tests may take."""
    series = {}
    for offset in range(-35 * MINUTE, 15 * MINUTE, 20):
        values = dict(ODD_SERIES)
        for kind in KINDS.values():
            for host, extra, gpus in HOSTS:
                for index, use in enumerate(gpus):
                    values |= {} if use(offset) is None else kind(host, index, use(offset), extra)
        for name, value in values.items():
            series.setdefault(name, []).append(f"{name} {'NaN' if math.isnan(value) else value} {now + offset}\n")
    return "".join(line for lines in series.values() for line in lines) + "# EOF\n"


@pytest.fixture(scope="module")
def prometheus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prometheus")
    (folder / "samples").write_text(samples(int(time.time())))
    subprocess.run(["promtool", "tsdb", "create-blocks-from", "openmetrics", "-q", folder / "samples", folder / "tsdb"], check=True)
    with Prometheus(folder, rules=False) as server:
        yield server


@pytest.fixture
def measure(prometheus, slurm, start_daemon):
    """Starts a daemon that replays the recorded cluster, where nodes have these NodeHostnames."""

    def start(*flags, host_names=None):
        for node, host in (host_names or {"plain-01": "gpu77"}).items():
            record = re.search(rf"NodeName={node} .*?NodeHostName=", slurm.read("scontrol-nodes.txt"), re.DOTALL)[0]
            slurm.replace("scontrol-nodes.txt", f"{record}localhost", f"{record}{host}")
        return start_daemon("--replay", slurm.folder, "--interval", "1h", "--gpu-usage-url", prometheus.url, *flags).wait_tried()

    return start


OWN_QUERY = ("--gpu-usage-query", "DCGM_FI_DEV_GPU_UTIL / 100 # ours")
GLITCHED = ("--gpu-usage-query", 'DCGM_FI_DEV_GPU_UTIL{Hostname="glitched",gpu!="3"} / 100')


@pytest.mark.parametrize("flags", [*(("--gpu-usage-exporter", kind) for kind in KINDS), OWN_QUERY], ids=[*KINDS, "own"])
def test_each_kind_of_series_gives_the_same_verdicts(measure, flags):
    api = wait_indices(measure(*flags)).http
    assert {job: verdict(api, job) for job in "5 6 7 8 9 10 11 12 13 14_0 14_1 17+0 19".split()} == {
        "5": (3, 1, None),
        "6": (1, 1, None),
        "7": (9, 0, "no_samples"),  # A repeated series, one busy sample, a late start and a gap.
        "8": (0, 0, "no_samples"),
        "9": (4, 4, None),
        "10": (2, 2, "bad_samples"),  # NaN, and a GPU that was busy before the window.
        "11": (0, 0, "mig"),
        "12": (0, 0, "shared"),
        "13": (1, 1, None),
        "14_0": (1, 0, None),
        "14_1": (1, 1, None),
        "17+0": (0, 0, "mismatch"),
        "19": (0, 0, "suspended"),
    }
    usage = api.job("5")["gpu_usage"]
    assert usage["busy_ratio"] == pytest.approx(0.6)
    assert usage.get("memory_bytes") == (None if flags == OWN_QUERY else 3 * MEMORY_MIB << 20)
    assert usage["unused_by_node"] == [{"node": "a100-01", "gpu_indices": [2]}]
    reply = api.call("ListUnusedGpus")
    assert (reply["unused_gpus"], reply["measured_gpus"], reply["unmeasured_gpus"]) == (10, 22, 35 - 22)
    [mismatch] = [warning["message"] for warning in warnings(reply) if warning["code"] == "gpu_mismatch"]
    assert "1 node (h100-02)" in mismatch


def test_the_threshold_and_the_window_are_the_sites(measure):
    api = wait_indices(measure("--gpu-unused-below", "0.04", "--gpu-usage-window", "90s")).http
    assert verdict(api, "9") == (4, 0, None)
    assert verdict(api, "7") == (11, 3, None)


@pytest.mark.parametrize("kind", KINDS)
def test_the_utilization_series_alone_is_enough(measure, kind):
    api = measure("--gpu-usage-exporter", kind, host_names={"a100-04": "bare"}).http
    if kind == "nvidia-smi":  # Without indices, only a job that holds the whole node can be judged.
        wait_verdict(api, "8", 0, 0, "no_indices")
    else:
        wait_verdict(api, "8", 4, 4, None)
        assert "memory_bytes" not in api.job("8")["gpu_usage"]


def test_a_job_on_a_whole_node_needs_no_indices(measure, slurm):
    slurm.update("sinfo.txt", {"NODELIST": "a100-04"}, GRES="gpu:a100:4")
    api = measure("--gpu-usage-exporter", "nvidia-smi", host_names={"a100-04": "bare"}).http
    wait_verdict(api, "8", 4, 4, None)
    assert api.job("8")["gpu_usage"]["unused_by_node"] == []


@pytest.mark.parametrize(
    "kind, host, wanted",
    [
        ("nvidia-smi", "older", (4, 4, None)),
        ("dcgm", "unnamed", (4, 4, None)),
        ("dcgm", "relabelled", (4, 2, None)),  # Scraped twice.
        ("dcgm", "boxed", (4, 3, None)),  # Each container has the same name.
        ("dcgm", "sliced", (0, 0, "mig")),
        ("amd", "sliced", (0, 0, "no_samples")),
    ],
)
def test_other_labels_and_divided_gpus(measure, kind, host, wanted):
    api = wait_indices(measure("--gpu-usage-exporter", kind, host_names={"a100-04": host}), "6").http
    wait_verdict(api, "8", *wanted)


@pytest.mark.parametrize("flags", [*(("--gpu-usage-exporter", kind) for kind in KINDS), GLITCHED], ids=[*KINDS, "own"])
def test_one_impossible_sample_is_dropped_and_many_are_told(measure, flags):
    api = measure(*flags, host_names={"a100-04": "glitched"}).http
    wait_verdict(api, "8", 3, 2, "no_samples" if flags == GLITCHED else "bad_samples")
    assert api.job("8")["gpu_usage"]["busy_ratio"] == pytest.approx(0.2)


def test_hosts_that_match_no_node_are_reported(measure):
    reply = wait_indices(measure()).http.call("ListUnusedGpus")
    assert reply["unmatched_hosts"] == ["bare", "exporter", "glitched", "relabelled", "sliced", "unnamed"]
    [message] = [warning["message"] for warning in warnings(reply) if warning["code"] == "unmatched_hosts"]
    assert "6 hosts" in message and "bare" in message


def test_a_query_in_percent_is_said_to_be_one_and_accuses_only_the_idle(measure):
    api = wait_indices(measure("--gpu-usage-query", "DCGM_FI_DEV_GPU_UTIL")).http
    assert verdict(api, "5") == (1, 1, "bad_samples")
    assert "7" not in unused_by_job(api)
    assert any("is not a ratio from 0 to 1" in warning["message"] for warning in warnings(api.call("GetStatus")))


def test_a_query_without_series_and_one_that_is_wrong_are_told_apart(measure, start_daemon, slurm, prometheus):
    api = measure("--gpu-usage-query", "no_such_series").http
    reply = wait_until(lambda: api.attempt("ListUnusedGpus"), "an answer")
    assert (reply["jobs"], reply["unmeasured_gpus"], warning_codes(reply)) == ([], 35, ["no_gpu_samples"])

    wrong = start_daemon("--replay", slurm.folder, "--gpu-usage-url", prometheus.url, "--gpu-usage-query", "sum(").wait_tried()
    assert "status 400" in wrong.source("gpu_usage")["error"] and "parse error" in wrong.source("gpu_usage")["error"]
