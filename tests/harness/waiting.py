"""Tests wait for conditions, never for time to pass."""

import time
from pathlib import Path

# Only a failing test waits this long.
PATIENCE_SECONDS = 30


def wait_until(condition, what, timeout=PATIENCE_SECONDS, pause=0.005):
    """Returns the first true value of condition(). `what` completes "waiting for ...". A costly one needs a longer `pause`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up after {timeout} s of waiting for {what}")
        time.sleep(pause)
        pause = max(pause, min(pause * 1.5, 0.1))
    return value


def is_running(pid):
    """False also for a process that has ended and that its parent has yet to reap."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False
