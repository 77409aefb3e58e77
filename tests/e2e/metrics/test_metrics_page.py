"""/metrics has exactly the families of their table."""

import re

import pytest

from harness.docs import metric_families, page
from harness.paths import FIXTURES
from harness.starts_site import store_scores
from harness.waiting import wait_until

pytestmark = pytest.mark.native


def exported(metrics):
    families = {}
    for name, kind in metrics.types.items():
        samples = metrics.select(f"{name}_count" if kind == "histogram" else name)
        families[name] = (kind, {label for sample in samples for label in sample.labels})
    return families


def test_names_types_and_labels_match_the_table(start_daemon, slurm, made_up, tmp_path):
    sources = "scheduler,fairshare,licenses"
    daemon = start_daemon("--replay", slurm.folder, "--interval", "1s", "--sources", sources).wait_tried()
    slurm.add_jobs("100", like="2")
    wait_until(lambda: daemon.metrics().sum("slurmlens_jobs_finished_total"), "a counted failure")
    wait_until(lambda: daemon.metrics().sum("slurmlens_requests_total"), "a counted request")
    with_limits = start_daemon("--replay", FIXTURES / "limits").wait_tried()
    with_failing_node = start_daemon("--replay", FIXTURES / "usage", "--interval", "200ms").wait_tried()
    (state := tmp_path / "state").mkdir()
    store_scores(state, FIXTURES / "25.11")
    with_scores = start_daemon("--replay", FIXTURES / "25.11", "--state-dir", state, "--interval", "200ms")
    wait_until(lambda: with_scores.wait_ready().metrics().sum("slurmlens_fit_misjudged_jobs_total"), "the stored scores")
    found = exported(with_scores.metrics()) | exported(with_limits.metrics()) | exported(made_up.metrics()) | exported(daemon.metrics())
    assert exported(with_failing_node.metrics()) | found == metric_families()


def test_the_classes_of_a_nodes_reason_match_the_page(replay):
    classes = re.findall(r"`(\w+)`", re.search(r"of its reason\. It is (.*?)\.", page("metrics"), re.DOTALL)[1])
    assert set(classes) == set(replay.metrics().sum_by("reason_class", "slurmlens_down_nodes"))
