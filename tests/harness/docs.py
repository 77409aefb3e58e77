"""Reads the pages under docs/."""

import re

from harness.paths import ROOT


def page(name):
    return (ROOT / f"docs/{name}.md").read_text()


def shell_blocks(name):
    blocks = re.findall(r"^```sh\n(.*?)^```", page(name), re.MULTILINE | re.DOTALL)
    assert blocks, name
    return blocks


def metric_families():
    """The type and labels of each family in the table of lib/metrics/families.h."""
    rows = re.findall(r"^\| `(\w+)` \| (\w+) \|([^|]*)\|", page("reference/metrics"), re.MULTILINE)
    return {name: (kind, set(re.findall(r"`(\w+)`", labels))) for name, kind, labels in rows}
