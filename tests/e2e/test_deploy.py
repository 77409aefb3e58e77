"""The rules, alerts and dashboards of deploy/, on a real Prometheus that scrapes two daemons."""

import json
import math
import re
import subprocess

import pytest

from harness.daemon import Daemon
from harness.fake_slurm import FakeSlurm
from harness.paths import ROOT
from harness.prometheus import Prometheus
from harness.waiting import wait_until

CONFIG = ROOT / "deploy/prometheus"
RULE_TESTS = sorted((ROOT / "tests/rules").glob("*.yml"))
DASHBOARDS = ("overview", "partitions", "users", "nodes", "daemon")
BUILT_IN = {"__range": "1h", "__range_s": "3600", "__rate_interval": "1m"}


def promtool(*arguments):
    result = subprocess.run(["promtool", *arguments], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def dashboard(name):
    return json.loads((ROOT / f"deploy/grafana/dashboards/{name}.json").read_text())


def fill(text, variables):
    return re.sub(r"\$(\w+)", lambda found: variables[found[1]], text)


def queries(prometheus, name, **chosen):
    """Each panel's query by its title, with the menus as Grafana first sets them."""
    board, variables = dashboard(name), BUILT_IN | chosen
    for menu in board["templating"]["list"]:
        if menu["type"] == "query" and menu["name"] not in chosen:
            series, label = re.fullmatch(r"label_values\((.*), (\w+)\)", menu["query"]).groups()
            values = prometheus.get(f"label/{label}/values", **{"match[]": fill(series, variables)})
            assert values, menu["name"]
            variables[menu["name"]] = menu.get("allValue", values[-1])
    found = {p["title"]: fill(t["expr"], variables) for p in board["panels"] for t in p["targets"]}
    assert len(found) == len(board["panels"]) > 0
    return found


@pytest.fixture(scope="module")
def prometheus(tmp_path_factory):
    slurm = FakeSlurm(tmp_path_factory.mktemp("replay") / "slurm")
    flags = ("--replay", slurm.folder, "--interval", "1s")
    flags += ("--sources", "scheduler,fairshare,licenses")
    with Daemon(*flags) as first, Daemon(*flags) as second:
        targets = [d.wait_ready().wait_tried().addresses("http")[0] for d in (first, second)]
        with Prometheus(tmp_path_factory.mktemp("prometheus"), *targets) as server:

            def has_history():
                first.http.call("GetStatus")  # For the panels about requests.
                return server.query("count(count_over_time(up[1m]) >= 4)") == [2]

            wait_until(lambda: server.query("count(slurmlens_build_info)") == [2], "a scrape of each daemon")
            slurm.add_jobs("100", "101", like="2")
            wait_until(has_history, "four scrapes of each daemon")
            wait_until(lambda: server.query("slurmlens:controller_rpcs:rate5m"), "a recorded rate")
            wait_until(lambda: server.query("slurmlens:job_wait_seconds_bucket:rate1h > 0"), "a recorded wait")
            wait_until(lambda: server.query("count(slurmlens_node_job_failures_total)") == [2], "the failures")
            yield server


def test_the_configuration_and_its_rules_are_valid():
    promtool("check", "config", "--lint-fatal", CONFIG / "prometheus.yml")


@pytest.mark.parametrize("file", RULE_TESTS, ids=lambda file: file.stem)
def test_rules(file):
    promtool("test", "rules", file)


def test_each_alert_is_tested_firing_and_not():
    alerts = set(re.findall(r"- alert: (\w+)", (CONFIG / "alerts.yml").read_text()))
    tests = "".join(file.read_text() for file in RULE_TESTS)
    assert set(re.findall(r"- alertname: (\w+)\n", tests)) == alerts
    assert set(re.findall(r"alertname: (\w+),.*exp_alerts: \[\]", tests)) == alerts


def test_every_rule_runs_and_every_record_has_data(prometheus):
    rules = [rule for group in prometheus.get("rules")["groups"] for rule in group["rules"]]
    assert {rule["health"] for rule in rules} == {"ok"}
    records = [rule["name"] for rule in rules if rule["type"] == "recording"]
    assert [name for name in records if not prometheus.query(name)] == []


@pytest.mark.parametrize("name", DASHBOARDS)
def test_every_query_returns_data(prometheus, name):
    for title, query in queries(prometheus, name).items():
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
    expected["Failed jobs by node"] = 2
    for title, value in expected.items():
        assert prometheus.query(shown[title]) == [value], title


def test_the_documented_report_gives_gpus_times_hours(prometheus):
    page = (ROOT / "docs/dashboards.md").read_text()
    report, covered = re.findall(r"'(sum_over_time.*)'", page)
    mean = f"{report} / on (slurm_cluster) group_left {covered}"
    one = f'{mean} and slurmlens:account_gpu_hours{{account="nlp", gpu_model="a100"}}'
    # Within an evaluation one sum is a sample ahead of the other.
    wait_until(lambda: prometheus.query(one) == [pytest.approx(15)], "15 GPU-hours an hour")
