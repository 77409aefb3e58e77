"""Tells a plug-in who is calling it, where a tool's interface for plug-ins does not."""

import inspect
from types import FrameType


def find_caller(module: str, function: str) -> FrameType | None:
    """The innermost call of that function that is under way in this thread."""
    frame = inspect.currentframe()
    while frame and (frame.f_globals.get("__name__"), frame.f_code.co_name) != (module, function):
        frame = frame.f_back
    return frame
