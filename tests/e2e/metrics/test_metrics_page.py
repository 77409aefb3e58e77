"""docs/metrics.md lists exactly what /metrics has."""

import re

from harness.paths import FIXTURES, ROOT
from harness.waiting import wait_until

ROW = re.compile(r"^\| `(\w+)` \| (gauge|counter|histogram) \|([^|]*)\|", re.MULTILINE)


def documented():
    rows = ROW.findall((ROOT / "docs/metrics.md").read_text())
    return {name: (kind, set(re.findall(r"`(\w+)`", labels))) for name, kind, labels in rows}


def exported(metrics):
    families = {}
    for name, kind in metrics.types.items():
        samples = metrics.select(f"{name}_count" if kind == "histogram" else name)
        families[name] = (kind, {label for sample in samples for label in sample.labels})
    return families


def test_names_types_and_labels_match_the_page(start_daemon, slurm, made_up):
    sources = "scheduler,fairshare,licenses"
    daemon = start_daemon("--replay", slurm.folder, "--interval", "1s", "--sources", sources).wait_tried()
    slurm.add_jobs("100", like="2")
    wait_until(lambda: daemon.metrics().sum("slurmlens_jobs_finished_total"), "a counted failure")
    wait_until(lambda: daemon.metrics().sum("slurmlens_requests_total"), "a counted request")
    with_limits = start_daemon("--replay", FIXTURES / "limits").wait_tried()
    assert exported(with_limits.metrics()) | exported(made_up.metrics()) | exported(daemon.metrics()) == documented()


def test_the_classes_of_a_nodes_reason_match_the_page(replay):
    page = (ROOT / "docs/metrics.md").read_text()
    section = page.split("### Classes of reason")[1].split("##")[0]
    classes = re.findall(r"^\| `(\w+)` \|", section, re.MULTILINE)
    assert set(classes) == set(replay.metrics().sum_by("reason_class", "slurmlens_down_nodes"))
