"""These tests run inside a lab cluster, which tests/portable/run provides."""

import os

import pytest

from harness.lab import Lab
from harness.packages.portable import unpack


@pytest.fixture(scope="session")
def lab():
    if "LAB_DIR" not in os.environ:
        pytest.exit("run these tests with ./dev test --portable", returncode=2)
    return Lab()


@pytest.fixture(scope="session")
def top(lab):
    return unpack(lab.folder / "work/my programs")
