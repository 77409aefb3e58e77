"""Reads Prometheus's text format."""

import re
import subprocess
from collections import defaultdict, namedtuple

Sample = namedtuple("Sample", "name labels value")

SAMPLE = re.compile(r"(\w+)(?:\{(.*)\})? (\S+)")
LABEL = re.compile(r'(\w+)="((?:[^"\\]|\\.)*)"')


class Metrics:
    def __init__(self, text):
        self.text = text
        self.types = dict(re.findall(r"^# TYPE (\w+) (\w+)$", text, re.MULTILINE))
        self.samples = []
        for line in text.split("\n"):
            if line and not line.startswith("#"):
                name, labels, value = SAMPLE.fullmatch(line).groups("")
                self.samples.append(Sample(name, dict(LABEL.findall(labels)), float(value)))

    def select(self, name, **labels):
        """The samples of a metric that have these labels, among others."""
        return [s for s in self.samples if s.name == name and labels.items() <= s.labels.items()]

    def sum(self, name, **labels):
        """None when no series matches: missing is not zero."""
        samples = self.select(name, **labels)
        return sum(sample.value for sample in samples) if samples else None

    def sum_by(self, label, name, **labels):
        sums = defaultdict(float)
        for sample in self.select(name, **labels):
            sums[sample.labels[label]] += sample.value
        return dict(sums)

    def labels(self, name):
        return {label for sample in self.select(name) for label in sample.labels}

    def promtool_complaints(self):
        result = subprocess.run(
            ["promtool", "check", "metrics"], input=self.text, capture_output=True, encoding="utf-8"
        )
        return result.stdout + result.stderr or ("promtool failed" if result.returncode else "")
