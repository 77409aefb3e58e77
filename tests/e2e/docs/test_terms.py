"""The table of what the fit judges, against what Slurm's releases print."""

import re

import pytest

from harness.paths import ROOT
from judge.draws import is_accounted_for
from judge.table import read_terms

TERMS = read_terms()
FIXTURES = ROOT / "fixtures"


def lacking(place, names):
    return {name for name in names if name.lower() not in {term.name.lower() for term in TERMS if term.place == place}}


def recordings(pattern):
    files = sorted(FIXTURES.glob(pattern))
    assert files
    return pytest.mark.parametrize("file", files, ids=lambda file: str(file.relative_to(FIXTURES)))


@recordings("**/*scontrol-config.txt")
def test_it_has_each_setting(file):
    own = re.split(r"(?m)^[A-Z][\w ]*:$", file.read_text())[0]
    assert not lacking("Setting", re.findall(r"(?m)^(\w+)(?:\[\d+\])? += ", own))
    assert not lacking("Section of the settings", re.findall(r"(?m)^([A-Z][\w ]*):$", file.read_text()))


@recordings("*/scontrol-partitions.txt")
def test_it_has_each_field_of_a_partition(file):
    assert not lacking("Partition", re.findall(r"(?:^|\s)(\w+)=", file.read_text()))


@recordings("*/scontrol-reservations.txt")
def test_it_has_each_field_and_flag_of_a_reservation(file):
    text = file.read_text()
    assert not lacking("Reservation", re.findall(r"(?:^|\s)(\w+)=", text))
    assert not lacking("Flags", re.findall(r"\w+", " ".join(re.findall(r"Flags=(\S*)", text))))


@recordings("*/sacctmgr-qos.txt")
def test_it_has_each_column_of_a_qos(file):
    assert not lacking("QOS", file.read_text().splitlines()[0].split("|"))


@recordings("terms/*sbatch-help.txt")
def test_it_has_each_option_of_sbatch(file):
    options = re.findall(r"(?m)^ +(?:-\w, )?--([a-z-]+)", file.read_text())
    assert len(options) > 80 and not lacking("Option", options)


def test_the_judge_draws_each_term_or_says_why_not():
    assert [term.name for term in TERMS if not is_accounted_for(term)] == []
