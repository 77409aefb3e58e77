"""What /proc says about a running process."""

import contextlib
import functools
import os
import re
from pathlib import Path

from harness.daemon import PROGRAM

MIB = 1 << 20


@functools.cache
def is_sanitized():
    """If the daemon is, its resident memory tells nothing: a sanitizer keeps what was freed."""
    return bool(re.search(rb"__[at]san_init", PROGRAM.read_bytes()))


class Process:
    def __init__(self, pid):
        self._folder = Path(f"/proc/{pid}")

    def _status(self, key):
        return int(re.search(rf"^{key}:\s*(\d+)", (self._folder / "status").read_text(), re.M)[1])

    def resident_bytes(self):
        return self._status("VmRSS") * 1024

    def peak_resident_bytes(self):
        return self._status("VmHWM") * 1024

    def name(self):
        """None if it has ended."""
        with contextlib.suppress(OSError):
            return (self._folder / "comm").read_text().strip()

    def threads(self):
        return self._status("Threads")

    def descriptors(self):
        return len(os.listdir(self._folder / "fd"))

    def cpu_seconds(self):
        fields = (self._folder / "stat").read_text().rpartition(") ")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def children(self):
        """Their process ids, zombies included."""
        found = []
        for stat in Path("/proc").glob("[0-9]*/stat"):
            with contextlib.suppress(OSError):  # It has ended since the listing.
                name, _, rest = stat.read_text().rpartition(") ")
                # TSan keeps a symbolizer running, to match its suppressions.
                if rest.split()[1] == self._folder.name and "llvm-symbolizer" not in name:
                    found.append(int(stat.parent.name))
        return found
