"""These tests run inside a lab cluster, which tests/lab/run provides."""

import os
import shutil

import pytest

from harness.lab import DAEMON_USER, Lab


def pytest_collection_modifyitems(items):
    """A group is the longest piece of work for one cluster, so it starts first."""
    items.sort(key=lambda item: item.get_closest_marker("xdist_group") is None)


@pytest.fixture
def lab():
    if "LAB_DIR" not in os.environ:
        pytest.exit("run these tests with ./dev test --lab or tests/lab/run", returncode=2)
    lab = Lab()
    yield lab
    lab.reset()


@pytest.fixture
def monitor(lab, start_daemon):
    """Starts a daemon on the cluster as an ordinary user, and waits until it is ready."""

    def start(*flags, interval="200ms", **options):
        daemon = start_daemon("--interval", interval, *flags, user=DAEMON_USER, **options)
        return daemon.wait_ready()

    return start


@pytest.fixture
def state(lab):
    folder = lab.folder / "history"
    folder.mkdir()
    shutil.chown(folder, DAEMON_USER)
    yield folder
    shutil.rmtree(folder)
