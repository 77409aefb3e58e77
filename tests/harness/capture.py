"""Compares a cluster with the replay of its capture."""

import re
from collections import defaultdict

from harness.daemon import run_to_exit

# Each of these must have one replacement, and no other the same.
REPLACED = {"user": "user", "users": "user", "denied_users": "user", "owner": "user", "reason_user": "user",
            "account": "account",
            "accounts": "account", "denied_accounts": "account", "uid": "id", "reservation": "reservation",
            "work_dir": "path",
            "comment": "comment", "admin_comment": "comment"}  # fmt: skip
# These may quote a name or the present time.
FREE_TEXT = set("name reason command stdout_path stderr_path explanation summary message cancelled_by groups "
                "allow_groups sbatch_flags srun_command advice_description flags end_cause text start length".split())  # fmt: skip
OF_THE_MOMENT = {"snapshot", "observed_at", "covered_since", "rules_read_at", "run_seconds", "wait_seconds"}
OF_THE_MOMENT |= {"likely_time", "latest_time", "last_task_end_time"}
OF_THE_DAEMON = re.compile(r"process_|slurmlens_(source|request|connection|config|log|build)")
LISTS = "ListNodes ListPartitions ListGpuModels ListUsers ListAccounts ListJobs ListLimits ListReservations".split()


def capture(folder, *flags, **options):
    """Returns what it printed."""
    result = run_to_exit("--capture", folder, *flags, **options)
    assert result.returncode == 0, result.stdout
    return result.stdout


def words_in(folder):
    return set(re.findall(r"[\w-]+", "\n".join(file.read_text() for file in folder.iterdir())))


class Comparison:
    def __init__(self, original, replayed, pseudonyms=None):
        self._daemons = original, replayed
        self.pseudonyms = pseudonyms or defaultdict(dict)

    def same(self, ours, theirs, key, where):
        if isinstance(ours, dict):
            assert set(ours) == set(theirs), where
            for name in set(ours) - OF_THE_MOMENT:
                self.same(ours[name], theirs[name], name, f"{where}.{name}")
        elif isinstance(ours, list):
            assert len(ours) == len(theirs), where
            for index, pair in enumerate(zip(ours, theirs)):
                self.same(*pair, key, f"{where}[{index}]")
        elif key in REPLACED:
            known = self.pseudonyms[REPLACED[key]]
            assert known.setdefault(ours, theirs) == theirs and list(known.values()).count(theirs) == 1, where
        elif key not in FREE_TEXT:
            assert ours == theirs, where

    def call(self, method, **fields):
        """Returns the original's reply."""
        renamed = {key: self.pseudonyms[REPLACED.get(key)].get(value, value) for key, value in fields.items()}
        ours, theirs = (daemon.http.call(method, **asked) for daemon, asked in zip(self._daemons, (fields, renamed)))
        self.same(ours, theirs, "", f"{method}({fields})")
        return ours

    def lists(self):
        for method in LISTS:
            ours, theirs = (daemon.http.attempt(method) for daemon in self._daemons)
            self.same(ours, theirs, "", method)

    def fits(self, *users):
        for user in users:
            self.call("ListPartitions", user=user)
            for gpus in (1, 4, 8):
                self.call("FindCapacity", user=user, gpus=gpus, time_limit_seconds=3600)

    def metrics(self):
        def figures(daemon):
            return sorted(
                (name, sorted(item for item in labels.items() if item[0] not in REPLACED), value)
                for name, labels, value in daemon.metrics().samples
                if not OF_THE_DAEMON.match(name)
            )

        ours, theirs = map(figures, self._daemons)
        assert ours == theirs
