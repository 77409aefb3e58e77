"""A folder for --slurm-bin whose commands print a fixture that the test can change."""

import contextlib
import shutil
from pathlib import Path

from harness.paths import FIXTURES
from harness.waiting import wait_until

COMMANDS = ("sinfo", "squeue", "scontrol", "sacctmgr")
FIELD_END, RECORD_END = "\x1f", "\x1e\n"


class FakeSlurm:
    def __init__(self, folder, release="25.11"):
        self.folder = folder
        shutil.copytree(FIXTURES / release, folder, ignore=shutil.ignore_patterns("*.json"))
        for command in COMMANDS:
            (folder / command).symlink_to(Path(__file__).with_name("fake-slurm-command"))

    def read(self, file):
        return (self.folder / file).read_text()

    def write(self, file, text):
        """A command never sees half of the change."""
        draft = self.folder / "draft"
        draft.write_text(text)
        draft.replace(self.folder / file)

    def replace(self, file, old, new):
        text = self.read(file)
        assert old in text
        self.write(file, text.replace(old, new))

    @contextlib.contextmanager
    def records(self, file):
        """Yields a table as a list of dicts to change in place, keyed by Slurm's header.

        squeue has two JOBID columns. The second, which reads like `14_0`, is keyed `JOBID'`.
        """
        header, *lines = self.read(file).removesuffix(RECORD_END).split(RECORD_END)
        keys = []
        for title in header.split(FIELD_END):
            keys.append(f"{title}'" if title in keys else title)
        records = [dict(zip(keys, line.split(FIELD_END), strict=True)) for line in lines]
        yield records
        lines = [FIELD_END.join(record.values()) for record in records]
        self.write(file, "".join(line + RECORD_END for line in [header, *lines]))

    def update(self, file, where, **values):
        """Sets columns in the records that have the columns of `where`."""
        with self.records(file) as records:
            matches = [record for record in records if where.items() <= record.items()]
            assert matches
            for record in matches:
                record.update(values)

    def fail(self, *commands):
        """Makes the commands, or all of them, fail as they do when the controller is down."""
        for command in commands or COMMANDS:
            (self.folder / f"{command}.fail").touch()

    def hang(self, *commands):
        for command in commands or COMMANDS:
            (self.folder / f"{command}.hang").touch()

    def recover(self):
        for fault in [*self.folder.glob("*.fail"), *self.folder.glob("*.hang")]:
            fault.unlink()

    def wait_hung(self, command):
        """Returns the process id of the first run of a command that hung."""
        pids = self.folder / f"{command}.hung"
        return int(wait_until(lambda: pids.exists() and pids.read_text().split(), command)[0])
