"""--legacy-metrics exports the names of vpenso/prometheus-slurm-exporter."""

import re

import pytest

from harness.metrics import Metrics
from harness.paths import FIXTURES, RELEASES, ROOT
from harness.waiting import wait_until

OWNED = "jobs_pending jobs_running jobs_suspended cpus_running"
# The start of a name, its ends, and the labels.
GROUPS = [
    ("cpus", "alloc idle other total", ""),
    ("nodes", "alloc comp down drain err fail idle maint mix resv", ""),
    ("node", "cpu_alloc cpu_idle cpu_other cpu_total mem_alloc mem_total", "node status"),
    ("partition", "cpus_allocated cpus_idle cpus_other cpus_total jobs_pending", "partition"),
    ("queue", "pending pending_dependency running suspended cancelled completing completed", ""),
    ("queue", "configuring failed timeout preempted node_fail", ""),
    ("account", f"{OWNED} fairshare", "account"),
    ("user", OWNED, "user"),
    ("gpus", "alloc idle total utilization", ""),
    ("scheduler", "threads queue_size dbd_queue_size last_cycle mean_cycle cycle_per_minute", ""),
    ("scheduler_backfill", "last_cycle mean_cycle depth_mean", ""),
    ("scheduler_backfilled", "jobs_since_start_total jobs_since_cycle_total", ""),
    ("scheduler_backfilled", "heterogeneous_total", ""),
]
LEGACY = {
    f"slurm_{start}_{end}": set(labels.split())
    for start, ends, labels in GROUPS
    for end in ends.split()
}


def named(*starts):
    return {name for name in LEGACY if name.removeprefix("slurm_").startswith(starts)}


def legacy_names(metrics):
    return {name for name in metrics.types if name.startswith("slurm_")}


def nonzero(metrics, start, **labels):
    """The values of a group that are not 0, by the ends of their names."""
    values = {name: metrics.sum(name, **labels) for name in named(f"{start}_")}
    return {name.removeprefix(f"slurm_{start}_"): value for name, value in values.items() if value}


@pytest.fixture
def scrape(slurm, monitor):
    """Starts a daemon where accounts have fair-share factors, as they do without Fair Tree."""
    slurm.replace("sshare.txt", " nlp||1|0.250000|0|0.000000|", " nlp||1|0.250000|0|0.000000|0.75")
    slurm.replace("sshare.txt", "video||1|0.500000|0|0.000000|", "video||1|0.500000|0|0.000000|0.5")
    return lambda *flags: monitor("--legacy-metrics", *flags).wait_tried().metrics()


def test_there_are_none_without_the_flag(replay):
    assert legacy_names(replay.metrics()) == set()


def test_all_62_names_are_gauges_with_their_labels(scrape):
    metrics = scrape()
    assert len(LEGACY) == 62
    assert {name: metrics.labels(name) for name in legacy_names(metrics)} == LEGACY
    assert {metrics.types[name] for name in LEGACY} == {"gauge"}
    # The old names break Prometheus's conventions in this one way.
    for complaint in metrics.promtool_complaints().splitlines():
        assert re.fullmatch(r'slurm_\w+_total non-counter .* "_total" suffix', complaint)


@pytest.mark.native
def test_the_migration_page_maps_each_name_to_metrics_that_exist(scrape):
    page = (ROOT / "docs/migration.md").read_text()
    rows = re.findall(r"^\| (`slurm_.*?) \|", page.partition("## The names")[2], re.MULTILINE)
    assert sorted(re.findall(r"`(\w+)`", " ".join(rows))) == sorted(LEGACY)
    metrics = scrape()
    for name, selectors in re.findall(r"\b(slurmlens_\w+)(\{.*?\})?", page):
        assert metrics.select(name, **Metrics(f"{name}{selectors} 0").samples[0].labels), name


@pytest.mark.parametrize("release", RELEASES)
def test_the_values_of_every_release(start_daemon, release):
    daemon = start_daemon("--replay", FIXTURES / release, "--legacy-metrics")
    metrics = daemon.wait_tried().metrics()
    cloud = 0 if release in ("21.08", "22.05") else 2
    assert legacy_names(metrics) == set(LEGACY)
    nodes = {"alloc": 2, "down": 1, "drain": 2, "maint": 1, "mix": 9, "resv": 1}
    assert nonzero(metrics, "nodes") == nodes | ({"idle": cloud} if cloud else {})
    cpus = {"alloc": 115, "idle": 433 + 32 * cloud, "other": 188, "total": 736 + 32 * cloud}
    assert nonzero(metrics, "cpus") == cpus
    gpus = {"alloc": 35, "idle": 13, "total": 80 + cloud, "utilization": 35 / (80 + cloud)}
    assert nonzero(metrics, "gpus") == pytest.approx(gpus)
    assert nonzero(metrics, "node", node="a100-04", status="draining") == dict(
        cpu_alloc=4, cpu_other=60, cpu_total=64, mem_alloc=8192, mem_total=512000
    )
    assert nonzero(metrics, "partition", partition="research") == dict(
        cpus_allocated=72, cpus_idle=252, cpus_other=188, cpus_total=512, jobs_pending=80
    )
    assert metrics.sum("slurm_partition_jobs_pending", partition="misc") == 9
    assert metrics.sum("slurm_partition_jobs_pending", partition="debug") == 0
    ended = dict.fromkeys(("cancelled", "completed", "failed", "timeout"), 1)
    assert nonzero(metrics, "queue") == dict(
        pending=89, pending_dependency=1, running=14, suspended=1, **ended
    )
    assert nonzero(metrics, "user", user="ben") == dict(
        jobs_pending=10, jobs_running=5, jobs_suspended=1, cpus_running=29
    )
    assert nonzero(metrics, "account", account="nlp") == dict(
        jobs_pending=86, jobs_running=7, jobs_suspended=1, cpus_running=65, fairshare=1
    )


def test_each_scheduler_figure_comes_from_its_own_line(slurm, scrape):
    slurm.replace("sdiag.txt", "Agent queue size:     0", "Agent queue size:     7")
    slurm.replace("sdiag.txt", "DBD Agent queue size: 0", "DBD Agent queue size: 8")
    slurm.replace("sdiag.txt", "Cycles per minute: 18", "Cycles per minute: 9")
    slurm.replace("sdiag.txt", "Depth Mean: 1", "Depth Mean: 6")
    slurm.replace("sdiag.txt", "cycle start): 4", "cycle start): 3")
    assert nonzero(scrape(), "scheduler") == {
        "threads": 1,
        "queue_size": 7,
        "dbd_queue_size": 8,
        "last_cycle": 321,
        "mean_cycle": 1048,
        "cycle_per_minute": 9,
        "backfill_last_cycle": 507,
        "backfill_mean_cycle": 824,
        "backfill_depth_mean": 6,
        "backfilled_jobs_since_start_total": 4,
        "backfilled_jobs_since_cycle_total": 3,
        "backfilled_heterogeneous_total": 2,
    }


def test_fairshare_is_a_top_level_accounts_own_or_else_the_mean_of_its_users(slurm, scrape):
    slurm.replace("sshare.txt", "vision|ana|1|0.500000|0|0.000000|1.000000", "vision|ana|1|0.5|0|0|0.5")
    factors = scrape().sum_by("account", "slurm_account_fairshare")
    assert factors == pytest.approx({"root": 5.5 / 6, "guests": 1, "nlp": 0.75, "vision": 0.75})


def test_each_node_is_in_one_bucket_and_has_the_status_that_sinfo_prints(slurm, monitor):
    def show(state):
        slurm.update("sinfo.txt", {"NODELIST": "cpu-002"}, STATECOMPLETE=state)

    def metrics_with(status):
        metrics = daemon.metrics()
        return metrics.select("slurm_node_cpu_total", node="cpu-002", status=status) and metrics

    daemon = monitor("--legacy-metrics").wait_ready()
    others = {"alloc": 2, "down": 1, "drain": 2, "idle": 2, "maint": 1, "mix": 8, "resv": 1}
    for state, status, bucket in [
        ("allocated+completing", "allocated+", "alloc"),
        ("mixed+completing", "completing", "comp"),
        ("mixed+planned", "mixed-", "mix"),
        ("mixed+maintenance", "mixed$", "mix"),
        ("mixed+fail", "failing", "fail"),
        ("down+drain+not_responding", "drained*", "drain"),
        ("down+maintenance", "down$", "down"),
        ("down+reboot_issued", "reboot^", "maint"),
        ("down+drain+invalid_reg+not_responding", "inval", "drain"),
        ("unknown+not_responding", "unknown*", "down"),
    ]:
        show(state)
        metrics = wait_until(lambda: metrics_with(status), f"{state} to read {status}")
        assert nonzero(metrics, "nodes") == others | {bucket: others.get(bucket, 0) + 1}, state
        assert len(metrics.select("slurm_node_cpu_total")) == 18


def test_the_marks_of_idle_nodes(slurm, scrape):
    states = {
        "cloud-1": ("idle+planned", "planned"),
        "cloud-2": ("idle+cloud+powered_down", "idle~"),
        "a100-07": ("idle+reserved+not_responding", "idle*"),
        "cpu-003": ("idle+blocked", "blocked"),
    }
    for node, (state, _) in states.items():
        slurm.update("sinfo.txt", {"NODELIST": node}, STATECOMPLETE=state)
    metrics = scrape()
    for node, (_, status) in states.items():
        assert list(metrics.sum_by("status", "slurm_node_cpu_total", node=node)) == [status]
    assert metrics.sum("slurm_nodes_idle") == 4


FROM_NODES = named("cpus", "node", "gpus", "partition_cpus")
OWNERS = named("user", "account")


@pytest.mark.parametrize(
    "command, absent",
    [
        ("sinfo", FROM_NODES),
        ("squeue", named("queue", "partition_jobs", "user", "account_jobs", "account_cpus")),
        ("sdiag", named("scheduler")),
        ("sshare", {"slurm_account_fairshare"}),
    ],
)
def test_what_is_unread_is_absent(slurm, scrape, command, absent):
    slurm.fail(command)
    assert set(LEGACY) - legacy_names(scrape()) == absent


def test_withdrawn_series_leave(slurm, monitor):
    daemon = monitor("--legacy-metrics", "--layout-interval", "100ms", "--max-age", "1s")
    wait_until(lambda: len(legacy_names(daemon.metrics())) == 62, "the series")
    slurm.fail()
    wait_until(lambda: not legacy_names(daemon.metrics()), "the series to leave")


def test_a_missing_backfill_figure_is_absent(slurm, scrape):
    slurm.replace("sdiag.txt", "\tMean cycle: 824\n", "")
    assert set(LEGACY) - legacy_names(scrape()) == {"slurm_scheduler_backfill_mean_cycle"}


@pytest.mark.parametrize(
    "word, hidden",
    [
        ("jobs", OWNERS),
        ("nodes", FROM_NODES),
        ("partitions", named("partition")),
        ("usage", {"slurm_account_fairshare"}),
    ],
)
def test_what_private_data_hides(slurm, scrape, word, hidden):
    slurm.make_private(word)
    assert set(LEGACY) - legacy_names(scrape()) == hidden
    assert legacy_names(scrape("--privacy", "open")) == set(LEGACY)


def test_no_node_metrics_leaves_out_single_nodes(scrape):
    assert set(LEGACY) - legacy_names(scrape("--no-node-metrics")) == named("node_")
