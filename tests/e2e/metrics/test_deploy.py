"""The rules, alerts and dashboards of deploy/, on a real Prometheus that scrapes two daemons of one cluster.

A third daemon serves a cluster that has limits and measures no GPU, and one more target never answers.
"""

import collections
import fnmatch
import json
import math
import re
import shutil
import socket
import subprocess
import time

import pytest

from harness.cli import Cli
from harness.daemon import Daemon
from harness.docs import metric_families, page
from harness.fake_slurm import FakeSlurm
from harness.limits_site import LimitsSite
from harness.paths import FIXTURES, ROOT
from harness.servers.prometheus import Prometheus
from harness.starts_site import store_scores
from harness.waiting import wait_until

pytestmark = pytest.mark.native

CONFIG = ROOT / "deploy/prometheus"
RULE_TESTS = sorted((ROOT / "tests/rules").glob("*.yml"))
DASHBOARDS = sorted(file.stem for file in (ROOT / "deploy/grafana/dashboards").glob("*.json"))
ALERTS = (CONFIG / "alerts.yml").read_text()
BUILT_IN = {"__range": "1h", "__range_s": "3600", "__rate_interval": "1m"}
# What the families are for that no panel shows.
ON_NO_PANEL = {
    "Joining a GPU exporter's series to jobs": "slurmlens_job_gpu_info",
    "Telling whether the figures by user and account are too low": "slurmlens_unaccounted_gpus",
    "Keeping a site's own alerts quiet during maintenance": "slurmlens_reservation_active slurmlens_reservation_end_timestamp_seconds",
    "Seeing that slurmctld is short of threads for its RPCs": "slurmlens_controller_threads",
    "Finding bursts of submissions": "slurmlens_controller_jobs_total",
    "Finding the kind of RPC that takes the controller's time": "slurmlens_controller_rpc_seconds_total",
    "Finding the user whose script floods the controller": "slurmlens_controller_user_rpcs_total slurmlens_controller_user_rpc_seconds_total",
    "Tuning the schedulers' intervals and time limits": "slurmlens_scheduler_cycles_total slurmlens_scheduler_mean_cycle_seconds slurmlens_scheduler_max_cycle_seconds",
    "Telling whether backfill reaches the end of the queue, and starts jobs": "slurmlens_scheduler_queue_length slurmlens_scheduler_mean_depth slurmlens_scheduler_backfilled_jobs_total",
    "Explaining a fair-share factor: an account's share against its use": "slurmlens_account_shares_ratio slurmlens_account_usage_ratio",
    "The total for a ratio of licences in use": "slurmlens_licenses_configured",
    "The total for a ratio of failed readings": "slurmlens_source_runs_total",
    "The alert SlurmlensReloadRefused": "slurmlens_config_last_reload_successful",
    "Seeing that clients run into the limits on connections": "slurmlens_connections_refused_total",
    "Telling whether the journal lacks lines": "slurmlens_log_dropped_lines_total",
    "Seeing that the daemon is short of file descriptors": "process_open_fds process_max_fds",
}


def promtool(*arguments):
    result = subprocess.run(["promtool", *arguments], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def table_rows(name, heading):
    """For each row of a section's tables, the names in its first cell and the text of its second."""
    section = page(name).split(f"# {heading}\n")[1].split("\n#")[0]
    rows = re.findall(r"^\| (`[^|]*) \| ([^|]*) \|", section, re.MULTILINE)
    return [(re.findall(r"`(\S+)`", names), text) for names, text in rows]


def matches(family, patterns):
    return any(fnmatch.fnmatchcase(family, pattern) for pattern in patterns)


def dashboard(name):
    return json.loads((ROOT / f"deploy/grafana/dashboards/{name}.json").read_text())


def fill(text, variables):
    return re.sub(r"\$(\w+)", lambda found: variables[found[1]], text)


def offered(prometheus, menu, variables):
    series, label = re.fullmatch(r"label_values\((.*), (\w+)\)", menu["query"]).groups()
    return prometheus.get(f"label/{label}/values", **{"match[]": fill(series, variables)})


def by_label(prometheus, query, label):
    result = prometheus.get("query", query=query)["result"]
    values = {series["metric"][label]: float(series["value"][1]) for series in result}
    assert len(values) == len(result)
    return values


def queries(prometheus, name, **chosen):
    """Each panel's query by its title, with the menus as Grafana first sets them."""
    board, variables = dashboard(name), BUILT_IN | chosen
    for menu in board["templating"]["list"]:
        if menu["type"] == "query" and menu["name"] not in chosen:
            values = offered(prometheus, menu, variables)
            assert values, menu["name"]
            variables[menu["name"]] = menu.get("allValue", values[-1])
    found = {p["title"]: fill(t["expr"], variables) for p in board["panels"] for t in p["targets"]}
    assert len(found) == len(board["panels"]) > 0
    return found


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    slurm = FakeSlurm(tmp_path_factory.mktemp("replay") / "slurm")
    shutil.copy(FIXTURES / "made-up-gpu-use/gpu-usage.json", slurm.folder)
    return slurm


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    capped = LimitsSite(tmp_path_factory.mktemp("replay") / "slurm")
    for file in ("scontrol-config.txt", "scontrol-assoc-mgr.txt", "sacctmgr.txt"):
        capped.write(file, re.sub(r"(?<=[=| ])lab(?=[|\s])", "capped", capped.read(file)))
    return capped


@pytest.fixture(scope="module")
def daemons(slurm, capped, tmp_path_factory):
    """Two of the cluster "lab", and one of "capped"."""
    flags = ("--replay", slurm.folder, "--interval", "1s", "--sources", "scheduler,fairshare,licenses")
    flags += ("--job-metrics", "--legacy-metrics")
    states = [tmp_path_factory.mktemp("state") for _ in range(2)]
    for state in states:
        store_scores(state, slurm.folder)
    one, other = ((*flags, "--state-dir", state, "--history", "24h") for state in states)
    with Daemon(*one) as first, Daemon(*other) as second, Daemon("--replay", capped.folder, "--interval", "1s") as third:
        yield [daemon.wait_ready().wait_tried() for daemon in (first, second, third)]


def add_ended(slurm, *raw_ids, state, hours, node="a100-04", like="1"):
    """Adds runs that end now. Those like job 1 hold 2 GPUs in research."""
    end = int(time.time())
    times = dict.fromkeys(("SUBMIT_TIME", "ELIGIBLE_TIME", "START_TIME"), str(end - 3600 * hours))
    slurm.add_jobs(*raw_ids, like=like, STATE=state, NODELIST=node, END_TIME=str(end), **times)


def end_runs(slurm):
    slurm.add_jobs("100", "101", like="2")
    add_ended(slurm, "102", "103", "104", state="NODE_FAIL", hours=1, node="a100-06")
    for job, state, hours in (("105", "FAILED", 2), ("106", "TIMEOUT", 4), ("107", "PREEMPTED", 5), ("108", "CANCELLED", 7)):
        add_ended(slurm, job, state=state, hours=hours)
    # Each has one GPU, and ends after the half hour that was measured. That of 13 is little used, and that of 15 busy.
    with slurm.records("squeue.txt") as records:
        for job in records:
            if job["JOBID"] in ("13", "15"):
                job.update(STATE="COMPLETED", END_TIME=str(int(job["START_TIME"]) + 1800))


@pytest.fixture(scope="module")
def dead_target():
    """An address that is ours and refuses connections."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{bound.getsockname()[1]}"


@pytest.fixture(scope="module")
def prometheus(slurm, daemons, dead_target, tmp_path_factory):
    targets = [daemon.addresses("http")[0] for daemon in daemons]
    with Prometheus(tmp_path_factory.mktemp("prometheus"), *targets, dead_target) as server:

        def has_history():
            daemons[0].http.call("GetStatus")  # For the panels about requests.
            return server.query("count(count_over_time(up[1m]) >= 4)") == [4]

        wait_until(lambda: server.query("count(slurmlens:daemon_run)") == [3], "a record of each daemon")
        wait_until(lambda: server.query("count(count by (instance) (slurmlens:preemptions:new))") == [3], "the counters' zeros")
        end_runs(slurm)
        wait_until(has_history, "four scrapes of each daemon")
        wait_until(lambda: server.query("slurmlens:controller_rpcs:rate5m"), "a recorded rate")
        wait_until(lambda: server.query("slurmlens:job_wait_seconds_bucket:rate1h > 0"), "a recorded wait")
        wait_until(lambda: server.query("sum(slurmlens:node_job_failures:increase1h)") == [6], "the failures")
        wait_until(lambda: server.query('sum(sum_over_time(slurmlens:ended_gpu_use_hours:new{slurm_cluster="lab"}[1h]))') == [2 * 43], "each daemon's GPU-hours")
        wait_until(lambda: server.query("slurmlens:failing_node_failed_runs:handled") == [3], "the failing node")
        yield server


def test_the_configuration_and_its_rules_are_valid():
    promtool("check", "config", "--lint-fatal", CONFIG / "prometheus.yml")


@pytest.mark.parametrize("file", RULE_TESTS, ids=lambda file: file.stem)
def test_rules(file):
    promtool("test", "rules", file)


def test_each_alert_is_tested_firing_and_not():
    alerts = set(re.findall(r"- alert: (\w+)", ALERTS))
    tests = "".join(file.read_text() for file in RULE_TESTS)
    assert set(re.findall(r"- alertname: (\w+)\n", tests)) == alerts
    assert set(re.findall(r"alertname: (\w+),.*exp_alerts: \[\]", tests)) == alerts


def test_each_alert_says_what_to_do_and_links_to_its_heading():
    rules = dict(re.findall(r"- alert: (\w+)\n(.*?)(?:\n\n|\Z)", ALERTS, re.DOTALL))
    assert set(re.findall(r"^### (.*)", page("alerts"), re.MULTILINE)) == set(rules) != set()
    for name, rule in rules.items():
        assert re.search(r'description: "[^"]+\."', rule), name
        assert re.findall(r"runbook_url: (.*)", rule) == [f"file:///usr/share/doc/slurmlens/alerts.md#{name.lower()}"]


def test_the_documented_command_points_the_links_at_another_copy(tmp_path):
    shutil.copy(CONFIG / "alerts.yml", tmp_path)
    [command] = re.findall(r"^sed .*", page("alerts"), re.MULTILINE)
    subprocess.run(command, shell=True, cwd=tmp_path, check=True)
    links = re.findall(r"runbook_url: (.*)#", (tmp_path / "alerts.yml").read_text())
    assert set(links) == {"https://wiki.example.org/slurmlens/alerts"}


def test_every_family_is_on_a_panel_or_has_another_purpose():
    rules = re.sub(r"#.*", "", (CONFIG / "rules.yml").read_text())
    records = dict(rule.split("\n", 1) for rule in rules.split("- record: ")[1:])
    unread = [target["expr"] for name in DASHBOARDS for p in dashboard(name)["panels"] for target in p["targets"]]
    shown = set()
    while unread:
        for name in re.findall(r"[\w:]+", unread.pop()):
            shown.add(name.removesuffix("_bucket"))
            if name in records:
                unread.append(records.pop(name))
    assert set(metric_families()) - shown == set(" ".join(ON_NO_PANEL.values()).split())


@pytest.mark.usefixtures("prometheus")  # It has jobs fail and requests made.
def test_the_sizing_table_has_the_counts_that_are_exported(daemons):
    pages = [daemon.metrics() for daemon in daemons]
    rows = table_rows("operations", "Series")
    assert rows
    for patterns, text in rows:
        at_most, count, each = re.match(r"(Up to )?(\d+)(?: for each ((?:`\w+`(?:, (?!`any)| and )?)+))?", text).groups("")
        labels = re.findall(r"`(\w+)`", each)
        sizes = collections.Counter(
            (metrics, *(sample.labels[label] for label in labels))
            for metrics in pages
            for sample in metrics.samples
            if matches(sample.name if sample.name in metrics.types else sample.name.rpartition("_")[0], patterns)
        )
        assert max(sizes.values()) == int(count), patterns
        assert at_most or min(sizes.values()) == int(count), patterns


def test_every_rule_runs_and_every_record_has_data(prometheus):
    rules = [rule for group in prometheus.get("rules")["groups"] for rule in group["rules"]]
    assert {rule["health"] for rule in rules} == {"ok"}
    records = [rule["name"] for rule in rules if rule["type"] == "recording"]
    assert [name for name in records if not prometheus.query(f"last_over_time({name}[1h])")] == []


@pytest.mark.parametrize("name", DASHBOARDS)
def test_every_query_returns_data(prometheus, name):
    chosen = {"slurm_cluster": "capped"} if name == "limits" else {}
    for title, query in queries(prometheus, name, **chosen).items():
        values = prometheus.query(query)
        assert values and all(map(math.isfinite, values)), title


@pytest.mark.parametrize("name", DASHBOARDS)
def test_no_query_makes_up_a_value_for_a_cluster_without_data(prometheus, name):
    menus = dict.fromkeys(("partition", "gpu_model", "account", "node"), ".*")
    for title, query in queries(prometheus, name, slurm_cluster="gone", **menus).items():
        assert prometheus.query(query) == [], title


def test_two_daemons_show_the_cluster_once(prometheus):
    shown = queries(prometheus, "overview") | queries(prometheus, "daemon") | queries(prometheus, "nodes")
    expected = {"Daemons up": 2, "GPUs": 82, "Idle": 13, "Unavailable": 20, "Wanted by eligible jobs": 8}
    for title, value in expected.items():
        assert prometheus.query(shown[title]) == [value], title
    assert prometheus.query(queries(prometheus, "nodes", node="cpu-002")["Failed runs by node"]) == [2]


@pytest.mark.parametrize("name", DASHBOARDS)
def test_only_the_daemons_board_offers_the_unknown_cluster(prometheus, name):
    [menu] = [menu for menu in dashboard(name)["templating"]["list"] if menu["name"] == "slurm_cluster"]
    assert offered(prometheus, menu, {}) == ["(unknown)"] * (name == "daemon") + ["capped", "lab"]


def test_lost_gpu_hours_and_preemptions_count_once_and_leave_out_cancelled_runs(prometheus):
    shown = queries(prometheus, "overview") | queries(prometheus, "partitions", partition="research")
    lost = {"failed": 4, "timed_out": 8, "preempted": 10, "node_failed": 6}
    assert prometheus.query(shown["Lost GPU-hours"]) == [28]
    for title in ("Lost GPU-hours in the time range", "Lost GPU-hours, by outcome"):
        assert by_label(prometheus, shown[title], "outcome") == lost, title
    assert prometheus.query(shown["Preempted runs"]) == prometheus.query(shown["Preemptions"]) == [1]


def test_wasted_gpu_hours_are_shown_only_where_runs_were_measured(prometheus):
    shown = queries(prometheus, "overview") | queries(prometheus, "unused")
    assert prometheus.query(shown["Wasted GPU-hours"]) == [0.5]
    assert by_label(prometheus, shown["Wasted GPU-hours by partition"], "partition") == {"misc": 0, "secret": 0.5}
    assert by_label(prometheus, shown["GPU-hours of ended runs, by use"], "use") == {"busy": 0.5, "low": 0.5, "unmeasured": 42}


def test_a_cluster_that_measures_no_gpu_loses_hours_and_shows_no_waste(prometheus, capped):
    with capped.records("squeue.txt") as records:
        model = next(job for job in records if job["STATE"] == "RUNNING" and "gres/gpu=" in job["TRES_ALLOC"])
    gpus = int(re.search(r"gres/gpu=(\d+)", model["TRES_ALLOC"])[1])
    add_ended(capped, "9000", state="TIMEOUT", hours=1, node=model["NODELIST"], like=model["JOBID"])
    shown = queries(prometheus, "overview", slurm_cluster="capped") | queries(prometheus, "unused", slurm_cluster="capped")
    wait_until(lambda: by_label(prometheus, shown["GPU-hours of ended runs, by use"], "use") == {"unmeasured": gpus}, "the run")
    assert prometheus.query(shown["Lost GPU-hours"]) == [gpus]
    assert prometheus.query(shown["Wasted GPU-hours"]) == prometheus.query(shown["Wasted GPU-hours by partition"]) == []


def test_the_boards_name_a_failing_node_also_while_it_is_down(prometheus):
    assert prometheus.query(queries(prometheus, "overview")["Failing nodes"]) == [1]
    assert by_label(prometheus, queries(prometheus, "nodes")["Nodes that kill jobs"], "node") == {"a100-06": 3}


def test_the_board_says_which_estimate_to_trust(prometheus):
    found = queries(prometheus, "partitions")
    assert by_label(prometheus, found["Start estimates within a factor of two"], "estimate") == {"likely": 1, "plan": 0, "slurm": 0}
    assert by_label(prometheus, found["Jobs that the fit misjudged"], "reason") == {"Licenses": 1}


def test_utilization_is_the_figure_that_the_client_prints(prometheus, daemons):
    def printed(*flags):
        return re.search(r"Total utilization: (.*)", Cli(daemons[0]).output("gpus", *flags))[1]

    def shown(board, title, **menus):
        [ratio] = prometheus.query(queries(prometheus, board, **menus)[title])
        return f"{ratio:.2%}"

    assert shown("overview", "Utilization") == printed() == "67.31%"
    assert shown("partitions", "Utilization by partition", partition="research") == printed("-p", "research")
    by_model = "Utilization by model, in the whole cluster"
    assert shown("partitions", by_model, gpu_model="a100") == printed("--gpu-model", "a100")


@pytest.mark.parametrize("cluster, partition, expected", [("lab", "research", [0, 10]), ("capped", "misc", [12, 2])])
def test_idle_gpus_are_on_whole_nodes_or_in_scraps(prometheus, cluster, partition, expected):
    shown = queries(prometheus, "partitions", slurm_cluster=cluster, partition=partition)
    assert [sum(prometheus.query(shown[f"Idle GPUs {kind}"])) for kind in ("on whole nodes", "in scraps")] == expected


def test_the_board_names_who_is_at_a_limit(prometheus):
    shown = queries(prometheus, "limits", slurm_cluster="capped")
    full = prometheus.get("query", query=f"{shown['Share of their limit that users hold']} == 1")["result"]
    names = {(series["metric"]["user"], series["metric"]["qos"]) for series in full}
    assert names == {("ben", "normal"), ("cai", "normal"), ("cai", "long")}
    assert prometheus.query(shown["Share of their limit that accounts hold"]) == [36 / 40]


def test_the_unused_gpus_of_users_accounts_and_partitions_are_those_of_one_daemon(prometheus, daemons):
    unused = daemons[0].metrics().sum("slurmlens_user_unused_gpus")
    shown = queries(prometheus, "unused")
    assert prometheus.query(shown["Unused GPUs"]) == [unused] != [0]
    for holder in ("user", "account", "partition"):
        mean = f"sum({shown[f'Unused GPU-hours by {holder}']}) / sum({shown['Hours that they cover']})"
        wait_until(lambda: prometheus.query(mean) == [pytest.approx(unused)], f"the GPU-hours by {holder}")


def test_the_documented_report_gives_gpus_times_hours(prometheus):
    report, covered = re.findall(r"'(sum_over_time.*)'", page("dashboards"))
    mean = f"{report} / on (slurm_cluster) group_left {covered}"
    one = f'{mean} and slurmlens:account_gpu_hours{{slurm_cluster="lab", account="nlp", gpu_model="a100"}}'
    # Within an evaluation one sum is a sample ahead of the other.
    wait_until(lambda: prometheus.query(one) == [pytest.approx(15)], "15 GPU-hours an hour")
