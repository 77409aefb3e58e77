"""Every alert, raised by a real cluster through a real daemon and Prometheus.

The tests share that daemon and Prometheus. The rules have their shipped thresholds, with shorter times.
Only tests/rules tries two daemons, several clusters, GPUs that vanish, and the rules that need many nodes.
"""

import contextlib
import os
import re
import signal
import time

import pytest

from harness.daemon import Daemon
from harness.lab import DAEMON_USER, Lab
from harness.paths import ROOT
from harness.servers.gpu_exporter import GpuExporter
from harness.servers.prometheus import Prometheus
from harness.waiting import wait_until

pytestmark = pytest.mark.xdist_group("alerts")

# The daemon and Prometheus each need the other's address. The lab has a network of its own.
TARGET = "127.0.0.1:16840"
# Long enough for SlurmControllerDown to fire first, as in the shipped rules.
DAEMON_ALERT_SECONDS = 4
LIVE_A100_NODES = "a100-[01-05,07]"


def shortened_alerts():
    def shorten(found):
        return f"{found[1]}for: {DAEMON_ALERT_SECONDS if found[2].startswith('Slurmlens') else 1}s"

    text = (ROOT / "deploy/prometheus/alerts.yml").read_text()
    text = re.sub(r"(- alert: (\w+)\n.*?)for: \w+", shorten, text, flags=re.DOTALL)
    return text.replace("offset 10m", "offset 2s")


class Site:
    """A daemon, the GPU exporter and the Prometheus that watches both."""

    def __init__(self, start_daemon, exporter, prometheus, folder):
        self.start_daemon, self.daemon, self.exporter, self.prometheus = start_daemon, start_daemon(), exporter, prometheus
        self.config, self.commands = folder / "alerts.toml", folder / "alerts-bin"

    def alerts(self, name, state, **labels):
        """The summary and description of each alert that has this name, state and labels."""
        wanted = {"alertname": name, "slurm_cluster": "lab"} | labels
        return [
            "{summary} {description}".format(**alert["annotations"])
            for alert in self.prometheus.get("alerts")["alerts"]
            if alert["state"] == state and wanted.items() <= alert["labels"].items()
        ]

    def wait_firing(self, name, summary, **labels):
        wait_until(lambda: any(summary in one for one in self.alerts(name, "firing", **labels)), f"{name}: {summary}")

    def wait_true(self, promql):
        wait_until(lambda: self.prometheus.query(promql), promql)

    def assert_quiet(self, name, once, **labels):
        """The alert is not even pending when its rule has seen the PromQL condition `once` hold."""
        self.wait_true(once)

        def evaluated():
            rules = (rule for group in self.prometheus.get("rules", type="alert")["groups"] for rule in group["rules"])
            return next(rule["lastEvaluation"] for rule in rules if rule["name"] == name)

        for _ in range(2):  # The first may have begun before the condition held.
            before = evaluated()
            wait_until(lambda: evaluated() != before, "an evaluation")
        assert self.prometheus.query(once)
        assert self.alerts(name, "pending", **labels) + self.alerts(name, "firing", **labels) == []

    def fired_since(self, start):
        """The names of the alerts that have fired at any time since then."""
        promql = f'last_over_time(ALERTS{{alertstate="firing"}}[{int(1000 * (time.time() - start))}ms])'
        return {series["metric"]["alertname"] for series in self.prometheus.get("query", query=promql)["result"]}


@pytest.fixture(scope="module")
def shared_site(tmp_path_factory):
    lab = Lab()
    config, commands = lab.folder / "alerts.toml", lab.folder / "alerts-bin"
    config.write_text("")
    config.chmod(0o644)
    commands.symlink_to(os.path.dirname(lab.run("which", "sinfo")))
    flags = ("--config", config, "--slurm-bin", commands, "--metrics", TARGET, "--sources", "scheduler")
    flags += ("--interval", "500ms", "--layout-interval", "1s", "--command-timeout", "2s", "--gpu-usage-window", "3s")
    folder = tmp_path_factory.mktemp("prometheus")
    with (
        GpuExporter("dcgm") as exporter,
        Prometheus(folder, TARGET, exporters=[exporter.address], alerts=shortened_alerts()) as prometheus,
        contextlib.ExitStack() as daemons,
    ):
        flags += ("--gpu-usage-url", prometheus.url)
        yield Site(lambda: daemons.enter_context(Daemon(*flags, user=DAEMON_USER)), exporter, prometheus, lab.folder)
    config.unlink()
    commands.unlink()
    # The controller takes some seconds to find a restarted slurmdbd.
    wait_until(lambda: re.search(r"DBD Agent queue size: +0", lab.run("sdiag")), "slurmdbd to catch up")


@pytest.fixture
def site(shared_site):
    shared_site.wait_true('slurmlens:daemon_run and on () max(slurmlens_source_stale{source=~"nodes|jobs"}) == 0')
    return shared_site


def test_every_alert_is_raised_here():
    with open(__file__) as source:
        raised = set(re.findall(r'wait_firing\("(\w+)"', source.read()))
    assert raised == set(re.findall(r"- alert: (\w+)", shortened_alerts()))


def test_a_partition_is_closed_and_nodes_are_drained(lab, site):
    """a100-06 has no slurmd, so 8 GPUs are unavailable from the start."""
    lab.drain("a100-[01-02]", "repair")
    lab.drain("cpu-[002-003]", "repair")
    drained = 'slurmlens:lost_gpus == 24 and on () slurmlens:nodes{kind="cpu", state="unavailable"} == 2'
    site.assert_quiet("SlurmGpusLost", once=drained)
    assert site.alerts("SlurmCpuNodesUnavailable", "pending") + site.alerts("SlurmCpuNodesUnavailable", "firing") == []

    lab.drain("h100-[01-02]", "repair")
    lab.drain("cpu-001", "repair")
    lab.run("scontrol", "update", "partitionname=misc", "state=down")
    try:
        site.wait_firing("SlurmGpusLost", "32 GPUs")
        site.wait_firing("SlurmGpusUnavailable", "100% of the h100 GPUs")
        site.wait_firing("SlurmCpuNodesUnavailable", "3 CPU nodes")
        site.wait_firing("SlurmPartitionUnavailable", "all its nodes", partition="cpu")
        site.wait_firing("SlurmPartitionDown", "state down", partition="misc")
        for partition in ("misc", "research"):
            assert site.alerts("SlurmPartitionUnavailable", "firing", partition=partition) == []
    finally:
        lab.run("scontrol", "update", "partitionname=misc", "state=up")


def test_a_job_without_gpus_takes_the_cpus_of_gpu_nodes(lab, site):
    lab.start_job("ben", "--nodelist=h100-[01-02]", "--nodes=2", "--cpus-per-task=32")
    lab.submit("cai", "--gres=gpu:h100:1")
    site.wait_firing("SlurmGpusStranded", "8 h100 GPUs in research")


def enough_idle(model, wanted):
    """By their count alone, the idle GPUs would serve the waiting jobs."""
    where = f'partition="research", gpu_model="{model}"'
    return f'slurmlens:partition_gpus{{{where}, state="idle"}} >= 8 and on () slurmlens:partition_wanted_gpus{{{where}}} == {wanted}'


def test_idle_gpus_without_the_feature_that_a_job_needs_raise_nothing(lab, site):
    lab.start_job("ben", f"--nodelist={LIVE_A100_NODES}", "--nodes=6", "--gres=gpu:a100:8")
    lab.submit("cai", "--gres=gpu:2", "--constraint=nvlink")
    site.assert_quiet("SlurmGpusIdleWhileJobsWait", once=enough_idle("h100", wanted=2))


def test_scraps_raise_nothing_until_a_job_that_fits_them_is_held_back(lab, site):
    lab.configure("SchedulerType=sched/builtin")
    lab.start_job("ben", f"--nodelist={LIVE_A100_NODES}", "--nodes=6", "--gres=gpu:a100:1")
    lab.submit("cai", "--gres=gpu:a100:8")
    site.assert_quiet("SlurmGpusIdleWhileJobsWait", once=enough_idle("a100", wanted=8))

    lab.submit("cai", "--gres=gpu:a100:1", "--nice=10000")
    site.wait_firing("SlurmGpusIdleWhileJobsWait", "42 a100 GPUs in research")


def test_unused_gpus_raise_an_alert_once_a_job_waits_for_them_and_it_outlasts_a_restart(lab, site):
    site.exporter.set("h100-01", [0, 0, 0, 0.9])
    site.exporter.set("h100-02", [0.9] * 4)
    lab.start_job("ben", "--nodelist=h100-[01-02]", "--nodes=2", "--gres=gpu:h100:4")
    site.assert_quiet("SlurmGpusUnusedWhileJobsWait", once="slurmlens:partition_unused_gpus == 3")

    lab.submit("cai", "--gres=gpu:h100:1")
    site.wait_firing("SlurmGpusUnusedWhileJobsWait", "3 h100 GPUs in research")
    site.wait_firing("SlurmGpusUnusedWhileJobsWait", "ben (3). Run `slurmlens unused -p research`")

    def active_since():
        alerts = site.prometheus.get("alerts")["alerts"]
        return [one["activeAt"] for one in alerts if one["labels"]["alertname"] == "SlurmGpusUnusedWhileJobsWait"]

    before = active_since()
    site.daemon.stop()
    try:
        site.assert_quiet("SlurmlensAbsent", once="absent(slurmlens:partition_unused_gpus)")
    finally:
        site.daemon = site.start_daemon()
    site.assert_quiet("SlurmlensDown", once="slurmlens:partition_unused_gpus == 3")
    assert active_since() == before != []


def test_a_node_that_fails_jobs_fires_until_it_is_drained_and_a_broken_array_does_not(lab, site):
    # Accounting remembers the failures of earlier tests. This many good runs clear any node.
    gpu_nodes = ("--nodelist=a100-[01-04]", "--nodes=4")
    for where in (gpu_nodes, ("--partition=cpu", "--nodelist=cpu-002")):
        lab.wait_state(lab.submit("ana", "--array=1-13", *where, script="true"), "COMPLETED")
    lab.submit("ben", "--array=1-10", *gpu_nodes, script="exit 1")
    failed = "count(slurmlens:node_job_failures:increase1h == 10) == 4"
    site.assert_quiet("SlurmNodeFailingJobs", once=f"{failed} and on () slurmlens:failing_nodes", node="a100-01")

    script = '[ "$SLURMD_NODENAME" != cpu-002 ]'
    for user in ("ana", "cai", "dev"):
        for node, tasks in (("cpu-003", 8), ("cpu-002", 4)):
            lab.submit(user, f"--array=1-{tasks}", "--job-name=probe", "--partition=cpu", f"--nodelist={node}", script=script)
    site.wait_firing("SlurmNodeFailingJobs", "12 runs have failed on cpu-002")
    assert site.alerts("SlurmNodeFailingJobs", "firing", node="a100-01") == []

    lab.drain("cpu-002", "kills jobs")
    listed = 'slurmlens:failing_node_failed_runs{node="cpu-002"} == 12'
    drained = "on (node) slurmlens:node_down_since_timestamp_seconds"
    site.assert_quiet("SlurmNodeFailingJobs", once=f"{listed} and {drained}", node="cpu-002")
    lab.run("scontrol", "update", "nodename=cpu-002", "state=resume")
    site.assert_quiet("SlurmNodeFailingJobs", once=f"{listed} unless {drained}", node="cpu-002")


def test_a_stopped_controller_raises_one_alert(lab, site):
    site.wait_true('absent(ALERTS{alertname=~"Slurmlens.*"})')
    before = {alert["labels"]["alertname"] for alert in site.prometheus.get("alerts")["alerts"]}
    start = time.time()
    lab.stop("slurmctld")
    site.wait_firing("SlurmControllerDown", "No daemon of lab can reach slurmctld")
    long_enough = f'{{source="nodes"}}[{DAEMON_ALERT_SECONDS + 2}s]'
    site.wait_true(f"min_over_time(slurmlens_source_stale{long_enough}) > max_over_time(slurmlens_source_up{long_enough})")
    assert site.fired_since(start) - before == {"SlurmControllerDown"}


def test_missing_commands_and_a_bad_reload_are_not_put_down_to_the_controller(site):
    site.wait_true('absent(ALERTS{alertname="SlurmControllerDown"})')
    start = time.time()
    moved = site.commands.rename(site.commands.with_suffix(".moved"))
    site.config.write_text("no-such-key = 1")
    try:
        assert not site.daemon.reload()
        site.wait_firing("SlurmlensReloadRefused", "refused its new configuration")
        site.wait_firing("SlurmlensDataStale", "source nodes")
        site.wait_firing("SlurmlensSourceFailing", "source jobs")
        assert "SlurmControllerDown" not in site.fired_since(start)
    finally:
        moved.rename(site.commands)
        site.config.write_text("")
        site.daemon.reload()


def test_messages_pile_up_for_a_stopped_slurmdbd(lab, site):
    lab.stop("slurmdbd")
    for turn in range(12):  # Each node's change is a message.
        lab.run("scontrol", "update", f"node={LIVE_A100_NODES}", "state=drain", f"reason=turn {turn}")
        lab.run("scontrol", "update", f"node={LIVE_A100_NODES}", "state=undrain")
    site.wait_firing("SlurmControllerQueueGrowing", "The dbd queue")


def test_a_daemon_that_does_not_answer_is_down_and_one_that_is_no_target_is_absent(site):
    site.daemon.process.send_signal(signal.SIGSTOP)
    try:
        site.wait_firing("SlurmlensDown", TARGET)
    finally:
        site.daemon.process.send_signal(signal.SIGCONT)
    assert site.alerts("SlurmlensAbsent", "firing") == []

    with site.prometheus.without_daemons():
        site.wait_firing("SlurmlensAbsent", "a daemon of lab")
        assert site.alerts("SlurmlensDown", "firing") == []
