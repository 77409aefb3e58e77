"""Fixtures for the end-to-end and the lab tests alike."""

import contextlib
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")

from harness.daemon import Daemon  # noqa: E402


@pytest.fixture
def start_daemon():
    """Takes Daemon's arguments. Each daemon must stop cleanly when the test ends."""
    with contextlib.ExitStack() as daemons:
        yield lambda *flags, **options: daemons.enter_context(Daemon(*flags, **options))


@pytest.fixture
def public_folder():
    """One that every user may enter, as `tmp_path` is not."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)
