"""docs/metrics.md lists exactly what /metrics has."""

import re

from harness.paths import ROOT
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


def test_names_types_and_labels_match_the_page(replay):
    replay.http.call("ListNodes")
    wait_until(lambda: replay.metrics().sum("slurmlens_requests_total"), "a counted request")
    assert exported(replay.metrics()) == documented()
