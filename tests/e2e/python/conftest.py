"""The Python package, from a wheel. test_environments.py runs this folder again with conda-forge's Python.

That one lacks what the fixtures of the folders above import, so these tests use none of them.
"""

import contextlib
import importlib
import importlib.util
import os
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

from harness.daemon import Daemon
from harness.fake_slurm import FakeSlurm
from harness.paths import FIXTURES, ROOT
from harness.python_package import run

collect_ignore = [] if all(map(importlib.util.find_spec, ("submitit", "torchx"))) else ["tools"]


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The folder with the wheel's contents."""
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-B", "-m", "hatchling", "build", "--target", "wheel", "--directory", folder, cwd=ROOT / "python")
    [wheel] = folder.iterdir()
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
    return folder


@pytest.fixture(scope="session")
def slurmlens(installed):
    sys.path.insert(0, str(installed))
    return importlib.import_module("slurmlens")


@pytest.fixture(autouse=True)
def no_settings(monkeypatch):
    for name in [name for name in os.environ if name.startswith("SLURMLENS_")]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="module")
def recorded():
    with Daemon("--replay", FIXTURES / "made-up-gpu-use", "--interval", "1h") as daemon:
        yield daemon.wait_ready().wait_tried().wait_history()


class Site:
    """A fake Slurm, and a daemon that comes back at the same address with the same database."""

    def __init__(self, folder, interval):
        self.slurm = FakeSlurm(folder / "slurm")
        self.slurm.move_to_present()
        self._interval = interval
        self._folder = folder
        self.address = f"unix:{folder}/grpc"
        self._running = contextlib.ExitStack()
        (folder / "state").mkdir()

    def start(self):
        settings = ("--slurm-bin", self.slurm.folder, "--interval", self._interval, "--state-dir", self._folder / "state")
        self.daemon = self._running.enter_context(Daemon(*settings, grpc=self.address))
        self.daemon.addresses("grpc")
        return self.daemon

    def stop(self):
        self._running.close()

    def kill(self):
        if self.daemon.process.poll() is None:
            self.daemon.kill()
        self._running.close()


@pytest.fixture
def interval():
    return "100ms"


@pytest.fixture
def site(interval):
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # Short, for the socket in it.
        site = Site(Path(folder), interval)
        daemon = site.start()
        try:
            daemon.wait_ready().wait_tried()
            yield site
        finally:
            site.kill()
