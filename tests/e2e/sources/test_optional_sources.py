"""Scheduler statistics, fair-share, licences, reservations, and why nodes are down."""

import re

import pytest

from harness.api import warning_codes
from harness.daemon import run_to_exit
from harness.paths import FIXTURES, RELEASES
from harness.waiting import wait_until

ALL = ("--sources", "scheduler,fairshare,licenses")
OFTEN = ("--layout-interval", "100ms")
# For each source: its fixture, and the starts of its metrics' names.
SOURCES = {
    "scheduler": ("sdiag.txt", ("slurmlens_controller_", "slurmlens_scheduler_")),
    "fairshare": (
        "sshare.txt",
        ("slurmlens_fairshare_", "slurmlens_account_shares_", "slurmlens_account_usage_"),
    ),
    "licenses": ("scontrol-licenses.txt", ("slurmlens_licenses",)),
}
USER_RPCS = {"slurmlens_controller_user_rpcs_total", "slurmlens_controller_user_rpc_seconds_total"}
SHARES = {
    "slurmlens_fairshare_factor",
    "slurmlens_account_shares_ratio",
    "slurmlens_account_usage_ratio",
}
RESERVATIONS = {
    f"slurmlens_reservation_{name}"
    for name in ("active", "nodes", "start_timestamp_seconds", "end_timestamp_seconds")
}
DOWN_SINCE = "slurmlens_node_down_since_timestamp_seconds"


def exporting(daemon):
    names = daemon.metrics().types
    return {s for s, (_, starts) in SOURCES.items() if any(n.startswith(starts) for n in names)}


def figures(text, key):
    return [int(value) for value in re.findall(rf"^\s*{key}: *(\d+)$", text, re.MULTILINE)]


@pytest.mark.parametrize("release", RELEASES)
def test_the_values_of_every_release(start_daemon, release):
    daemon = start_daemon("--replay", FIXTURES / release, *ALL).wait_tried()
    metrics = daemon.metrics()
    assert metrics.promtool_complaints() == ""
    assert metrics.sum("slurmlens_source_skipped_records") == 0

    sdiag = (FIXTURES / release / "sdiag.txt").read_text()
    assert [metrics.sum("slurmlens_controller_threads")] == figures(sdiag, "Server thread count")
    jobs = metrics.sum_by("event", "slurmlens_controller_jobs_total")
    assert jobs == {"submitted": 108, "started": 19, "completed": 2, "cancelled": 1, "failed": 0}
    for name, key, scale in [
        ("last_cycle_seconds", "Last cycle", 1e-6),
        ("mean_cycle_seconds", "Mean cycle", 1e-6),
        ("max_cycle_seconds", "Max cycle", 1e-6),
        ("cycles_total", "Total cycles", 1),
        ("queue_length", "Last queue length", 1),
        ("mean_depth", "(?:Mean depth cycle|Depth Mean)", 1),
    ]:
        main, backfill = figures(sdiag, key)
        expected = pytest.approx({"main": main * scale, "backfill": backfill * scale})
        assert metrics.sum_by("scheduler", f"slurmlens_scheduler_{name}") == expected, name
    backfilled = figures(sdiag, r"Total backfilled jobs \(since last slurm start\)")
    assert [metrics.sum("slurmlens_scheduler_backfilled_jobs_total")] == backfilled
    for label, name, part in zip(("type", "user"), ("rpc", "user_rpc"), sdiag.split("by user")):
        rows = re.findall(r"(\w+) +\( *\d+\) count:(\d+) .*total_time:(\d+)", part)
        assert len(rows) >= 5
        counts = metrics.sum_by(label, f"slurmlens_controller_{name}s_total")
        assert counts == {row[0]: int(row[1]) for row in rows}
        seconds = metrics.sum_by(label, f"slurmlens_controller_{name}_seconds_total")
        assert seconds == pytest.approx({row[0]: int(row[2]) / 1e6 for row in rows})

    shares = metrics.sum_by("account", "slurmlens_account_shares_ratio")
    assert shares == {"root": 0, "guests": 0.25, "nlp": 0.25, "vision": 0.25, "vision-video": 0.5}
    assert metrics.sum("slurmlens_account_usage_ratio", account="root") == 1
    factors = metrics.sum_by("account", "slurmlens_fairshare_factor", user="cai")
    assert factors == {"nlp": 1, "vision-video": 1}
    assert metrics.select("slurmlens_fairshare_factor", user="") == []  # Fair Tree prints none.

    assert metrics.sum_by("license", "slurmlens_licenses_configured") == {"matlab": 10}
    assert metrics.sum_by("state", "slurmlens_licenses") == {"used": 2, "free": 8, "reserved": 0}

    for name, maintenance in (("patching", "true"), ("deadline", "false")):
        labels = {"reservation": name, "maintenance": maintenance}
        active, nodes, start, end = (
            metrics.sum(f"slurmlens_reservation_{figure}", **labels)
            for figure in ("active", "nodes", "start_timestamp_seconds", "end_timestamp_seconds")
        )
        assert (active, nodes, end - start) == (1, 1, 600 * 60)

    down = metrics.select(DOWN_SINCE)
    assert [(s.labels["node"], s.labels["state"], s.labels["reason_class"]) for s in down] == [
        ("a100-04", "draining", "maintenance"),
        ("a100-05", "drained", "gpu"),
        ("a100-06", "down", "hardware"),
    ]
    sinfo = (FIXTURES / release / "sinfo.txt").read_text()
    assert f"kernel update\x1f{down[0].value:.0f}\x1f" in sinfo
    classes = metrics.sum_by("reason_class", "slurmlens_down_nodes")
    assert classes == dict.fromkeys(classes, 0) | {"maintenance": 1, "gpu": 1, "hardware": 1}


def test_a_node_has_a_class_of_reason_only_while_it_is_in_trouble(api):
    assert api.call("GetNode", name="a100-05")["node"]["reason_class"] == "gpu"
    assert "reason_class" not in api.call("GetNode", name="a100-01")["node"]


def test_no_node_metrics_keeps_the_count_of_down_nodes(monitor):
    metrics = monitor("--no-node-metrics").wait_ready().metrics()
    assert (metrics.sum(DOWN_SINCE), metrics.sum("slurmlens_down_nodes")) == (None, 3)


@pytest.mark.parametrize("chosen", [[], *([name] for name in SOURCES)], ids=str)
def test_only_the_chosen_sources_run(slurm, monitor, chosen):
    daemon = monitor(*(f"--sources={name}" for name in chosen), "--history", "0").wait_tried()  # That runs `sdiag` too.
    assert exporting(daemon) == set(chosen)
    ran = {f"{run}.txt" for run in slurm.read("runs").split()}
    assert [name for name, (file, _) in SOURCES.items() if file in ran and name != "licenses"] == [
        name for name in chosen if name != "licenses"  # The fit reads them in any case.
    ]


def test_an_unknown_source_is_named():
    result = run_to_exit("--check-config", "--sources", "scheduler,licences")
    assert result.returncode == 78 and "licences" in result.stdout


@pytest.mark.parametrize("source", SOURCES)
def test_a_source_fails_alone_and_its_series_leave_until_it_returns(slurm, monitor, source):
    daemon = monitor(*ALL, *OFTEN, "--max-age", "1s")
    wait_until(lambda: exporting(daemon) == set(SOURCES), "every source")
    file = SOURCES[source][0]
    whole = slurm.read(file)
    slurm.write(file, whole[: len(whole) // 2].rstrip())
    wait_until(lambda: exporting(daemon) == set(SOURCES) - {source}, "the series to leave")
    wait_until(lambda: daemon.source(source)["withdrawn"], "the withdrawal")
    assert "cut off" in daemon.source(source)["error"]
    up = daemon.metrics().sum_by("source", "slurmlens_source_up")
    assert [name for name in up if not up[name]] == [source]
    assert daemon.wait_ready().metrics().sum("slurmlens_gpus") == 82

    slurm.write(file, whole)
    wait_until(lambda: exporting(daemon) == set(SOURCES), "the series to return")


def test_hanging_sources_do_not_delay_readiness(slurm, monitor):
    slurm.hang("sdiag", "sshare")
    daemon = monitor(*ALL).wait_ready()
    wait_until(lambda: exporting(daemon) == {"licenses"}, "licences")
    assert warning_codes(daemon.http.call("ListGpuModels")) == []


def test_a_figure_that_slurm_does_not_print_is_absent(slurm, monitor):
    slurm.replace("sdiag.txt", "\tMean cycle: 824\n", "")
    slurm.replace("sdiag.txt", "DBD Agent queue size: 0\n", "")
    slurm.replace("sdiag.txt", "Agent queue size:     0", "Agent queue size:     7")
    slurm.replace("scontrol-licenses.txt", " Reserved=0", "")
    metrics = monitor(*ALL).wait_tried().metrics()
    assert list(metrics.sum_by("scheduler", "slurmlens_scheduler_mean_cycle_seconds")) == ["main"]
    assert metrics.sum_by("queue", "slurmlens_controller_queue_size") == {"agent": 7}
    assert metrics.sum_by("state", "slurmlens_licenses") == {"used": 2, "free": 8}


def test_a_cluster_without_slurmdbd_has_no_fair_share_to_fail(slurm, monitor):
    slurm.drop_accounting()
    slurm.fail("sshare")
    daemon = monitor(*ALL, *OFTEN)
    expected = dict.fromkeys(("nodes", "jobs", "layout", "scheduler", "licenses"), 1)
    wait_until(
        lambda: daemon.metrics().sum_by("source", "slurmlens_source_up") == expected,
        "fair-share to be absent",
    )


@pytest.mark.parametrize(
    "word, hidden",
    [
        ("usage", SHARES | USER_RPCS),
        ("users", SHARES | USER_RPCS),
        ("accounts", SHARES | USER_RPCS),
        ("jobs", SHARES | USER_RPCS),
        ("reservations", RESERVATIONS),
        ("nodes", {DOWN_SINCE, "slurmlens_down_nodes"}),
        ("partitions", set()),
    ],
)
def test_what_private_data_hides(slurm, monitor, word, hidden):
    guarded = SHARES | USER_RPCS | RESERVATIONS | {DOWN_SINCE, "slurmlens_down_nodes"}
    slurm.make_private(word)
    daemon = monitor(*ALL).wait_tried()
    assert guarded - set(daemon.metrics().types) == hidden
    assert {"scheduler", "licenses"} <= exporting(daemon)
    assert guarded <= set(monitor(*ALL, "--privacy", "open").wait_tried().metrics().types)


def test_nobody_is_named_until_the_configuration_is_read(slurm, monitor):
    slurm.fail("scontrol")
    daemon = monitor(*ALL).wait_tried()
    assert daemon.source("fairshare")["up"]
    assert exporting(daemon) == {"scheduler"}
    assert not USER_RPCS & set(daemon.metrics().types)


def test_scrapes_run_no_command(slurm, start_daemon):
    rarely = ("--interval", "1h", "--layout-interval", "1h")
    daemon = start_daemon("--slurm-bin", slurm.folder, *rarely, *ALL, "--legacy-metrics", "--history", "0")
    daemon.wait_tried()
    for _ in range(50):
        assert exporting(daemon) == set(SOURCES)
    runs = slurm.read("runs").split()
    for command in ("sinfo", "squeue", "sdiag", "sshare", "scontrol-licenses"):
        assert runs.count(command) == 1, command
