"""A folder for --slurm-bin whose commands print a fixture that the test can change."""

import contextlib
import os
import re
import shutil
import time
from pathlib import Path

from harness.paths import FIXTURES
from harness.waiting import wait_until

COMMANDS = ("sinfo", "squeue", "scontrol", "sacct", "sacctmgr", "sdiag", "sshare")
FIELD_END, RECORD_END = "\x1f", "\x1e\n"


class FakeSlurm:
    def __init__(self, folder, release="25.11"):
        self.folder = folder
        shutil.copytree(FIXTURES / release, folder, ignore=shutil.ignore_patterns("*.json"))
        self._commands = (*COMMANDS, "sprio") if (folder / "sprio.txt").exists() else COMMANDS
        for command in self._commands:
            (folder / command).symlink_to(Path(__file__).with_name("fake-slurm-command"))

    def open_to_all(self):
        """Lets any account run the commands, even one that cannot read the checkout."""
        self.folder.chmod(0o777)
        for command in self._commands:
            script = (self.folder / command).read_text()
            self.write(command, script)
            (self.folder / command).chmod(0o755)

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

        squeue has several JOBID columns. The second, which reads like `14_0`, is keyed `JOBID'`.
        """
        header, *lines = self.read(file).removesuffix(RECORD_END).split(RECORD_END)
        keys = []
        for title in header.split(FIELD_END):
            keys.append(title + "'" * sum(key.rstrip("'") == title for key in keys))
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

    def set_job(self, raw_id, **values):
        self.update("squeue.txt", {"JOBID": raw_id}, **values)

    def add_jobs(self, *raw_ids, like, **values):
        """Adds plain jobs to the queue, as copies of the job `like`."""
        with self.records("squeue.txt") as records:
            [model] = [record for record in records if record["JOBID"] == like]
            for raw_id in raw_ids:
                ids = dict.fromkeys(("JOBID", "JOBID'", "ARRAY_JOB_ID"), raw_id)
                records.append(model | ids | values)

    def forget(self, *raw_ids):
        """Takes jobs out of the queue, as the controller does after MinJobAge."""
        with self.records("squeue.txt") as records:
            records[:] = [record for record in records if record["JOBID"] not in raw_ids]

    def set_accounted(self, job_id, **values):
        """Sets columns of the line of sacct that has this JobID."""
        header, *lines = self.read("sacct.txt").removesuffix("\n").split("\n")
        rows = [dict(zip(header.split(FIELD_END), line.split(FIELD_END))) for line in lines]
        [row] = [row for row in rows if row["JobID"] == job_id]
        row.update(values)
        lines = [FIELD_END.join(row.values()) for row in rows]
        self.write("sacct.txt", "".join(f"{line}\n" for line in [header, *lines]))

    def add_accounted(self, job_id, like, **values):
        """Adds a line to sacct, as a copy of the first that has the JobID `like`."""
        header, *lines = self.read("sacct.txt").removesuffix("\n").split("\n")
        model = next(line for line in lines if line.startswith(like + FIELD_END))
        row = dict(zip(header.split(FIELD_END), model.split(FIELD_END))) | {"JobID": job_id, "JobIDRaw": job_id} | values
        self.write("sacct.txt", "".join(f"{line}\n" for line in [header, *lines, FIELD_END.join(row.values())]))

    def submit(self, *raw_ids, **values):
        """Adds jobs like job 5, which are submitted and start now."""
        now = int(time.time())
        times = {"SUBMIT_TIME": str(now), "ELIGIBLE_TIME": str(now), "START_TIME": str(now), "END_TIME": str(now + 2 * 86400)}
        self.add_jobs(*raw_ids, like="5", **times | values)

    def requeue(self, raw_id, state):
        """Ends a running job's run now with this state, of which only accounting tells."""
        now = str(int(time.time()))
        self.set_accounted(raw_id, State=state, End=now)
        self.set_job(raw_id, STATE="PENDING", REASON="BeginTime", RESTART_COUNT="1", SUBMIT_TIME=now, NODELIST="")

    def move_to_present(self):
        """Moves the jobs' times on, so that the last of them ended two minutes ago."""
        with self.records("squeue.txt") as records:
            last = max(int(record["SUBMIT_TIME"]) for record in records) + 90
        shift = int(time.time()) - 120 - last
        for file in ("squeue.txt", "sacct.txt"):
            self.write(file, re.sub(r"\b1\d{9}\b", lambda found: str(int(found[0]) + shift), self.read(file)))

    def end_job(self, raw_id, state="COMPLETED", exit_code="0:0", **values):
        """Ends it now, in the queue alone."""
        self.set_job(raw_id, STATE=state, EXIT_CODE=exit_code, END_TIME=str(int(time.time())), **values)

    def make_private(self, words, file="scontrol-config.txt"):
        """Sets PrivateData, and makes this account SlurmUser, from which Slurm hides nothing."""
        text = re.sub(r"(PrivateData +=).*", rf"\1 {words}", self.read(file))
        self.write(file, f"SlurmUser = slurm({os.geteuid()})\n{text}")

    def replace_id(self, script):
        """Returns the variables with which a daemon runs this shell script as `id`."""
        self.write("id", f'#!/bin/sh\ncd "{self.folder}"\n{script}\n')
        (self.folder / "id").chmod(0o755)
        return {"PATH": f"{self.folder}:{os.environ['PATH']}"}

    def drop_accounting(self):
        """Makes this a cluster without slurmdbd."""
        self.replace("scontrol-config.txt", "accounting_storage/slurmdbd", "accounting_storage/none")
        (self.folder / "sacct").unlink()
        (self.folder / "sacct").write_text(
            "#!/bin/sh\necho 'Slurm accounting storage is disabled' >&2\nexit 1\n"
        )
        (self.folder / "sacct").chmod(0o755)

    def lookups(self):
        """The commands run for particular jobs so far, such as ("sacct", ["7", "8"])."""
        runs = [line.split() for line in self.read("runs").splitlines()]
        return [(run[0], run[1].split(",")) for run in runs if len(run) == 2]

    def fail(self, *commands):
        """Makes the commands, or all of them, fail as they do when the controller is down.

        Here and in hang(), "lookups" stands for any command that is run for particular jobs, and
        a recording's name, such as "scontrol-reservations", for the one command that prints it.
        """
        for command in commands or COMMANDS:
            (self.folder / f"{command}.fail").touch()

    def hang(self, *commands):
        for command in commands or COMMANDS:
            (self.folder / f"{command}.hang").touch()

    def slow_down(self, command, seconds):
        self.write(f"{command}.slow", str(seconds))

    def runs(self, recording):
        """How often the command that prints a recording was run, lookups aside."""
        return self.read("runs").splitlines().count(f"{recording} ")

    def recover(self):
        for fault in [*self.folder.glob("*.fail"), *self.folder.glob("*.hang"), *self.folder.glob("*.slow")]:
            fault.unlink()

    def wait_hung(self, command):
        """Returns the process id of the first run of a command that hung."""
        pids = self.folder / f"{command}.hung"
        return int(wait_until(lambda: pids.exists() and pids.read_text().split(), command)[0])
