"""Runs slurmlensd --doctor."""

import re
from collections import namedtuple

from harness.daemon import FREE_PORT, run_to_exit

NOT_READY = 69
Finding = namedtuple("Finding", "outcome subject text")


class Report:
    """`text` of a finding includes its cure."""

    def __init__(self, *flags, http=FREE_PORT, grpc=FREE_PORT, **options):
        result = run_to_exit("--doctor", "--http", http, "--grpc", grpc, *flags, **options)
        print(result.stdout)  # pytest shows it beside a failure.
        self.code = result.returncode
        self.verdict = result.stdout.splitlines()[-1]
        found = re.findall(r"^(ok|warning|FAILED|unknown) +(\S+) +(.*(?:\n +Cure: .*)?)", result.stdout, re.MULTILINE)
        self.findings = [Finding(*one) for one in found]

    def subjects(self, outcome):
        return [one.subject for one in self.findings if one.outcome == outcome]

    def says(self, outcome, subject):
        return "\n".join(one.text for one in self.findings if (one.outcome, one.subject) == (outcome, subject))
