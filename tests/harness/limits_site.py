"""fixtures/limits as if it had just been recorded.

What fits depends on the time: jobs end, and reservations begin. So the tests move every time in the
recording to the present, and count from `recorded_at`.
"""

import re
import time
from datetime import datetime, timezone

from harness.fake_slurm import FakeSlurm

MINUTE, HOUR, DAY = 60, 3600, 86400
UNIX_TIME = re.compile(r"(?<![\d.])\d{10}(?![\d.])")


class LimitsSite(FakeSlurm):
    """`folder` serves for --replay and for --slurm-bin. `release` names another fixture to move."""

    def __init__(self, folder, release="limits"):
        super().__init__(folder, release)
        self.recorded_at = int(time.time())
        shift = self.recorded_at - int(UNIX_TIME.search(self.read("sdiag.txt"))[0])
        for file in folder.glob("*.txt"):
            if file.name != "scontrol-assoc-mgr.txt":  # It has no times, but other large numbers.
                self.write(file.name, UNIX_TIME.sub(lambda old: str(int(old[0]) + shift), file.read_text()))

    def give_uid(self, user, uid):
        """Makes a caller with this uid that user, under --replay."""
        self.update("squeue.txt", {"USER": user}, UID=str(uid))
        self.write("groups.txt", f"{self.read('groups.txt')}+{uid}: {user}\n")

    def hours_until(self, timestamp):
        """From the recording to a time in a reply. The workload took under a minute, so it rounds."""
        moment = datetime.strptime(timestamp, "%Y-%m-%dT%H:%M:%SZ").replace(tzinfo=timezone.utc)
        return round((moment.timestamp() - self.recorded_at) / HOUR, 1)
