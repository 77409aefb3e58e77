"""Fixtures for the end-to-end and the lab tests alike."""

import contextlib

import pytest

pytest.register_assert_rewrite("harness")

from harness.daemon import Daemon  # noqa: E402


@pytest.fixture
def start_daemon():
    """Takes Daemon's arguments. Each daemon must stop cleanly when the test ends."""
    with contextlib.ExitStack() as daemons:
        yield lambda *flags, **options: daemons.enter_context(Daemon(*flags, **options))
