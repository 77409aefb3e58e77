"""The `user` filter agrees with what Slurm accepts."""

import itertools
import subprocess

import pytest

from harness.api import column, warning_codes
from harness.lab import DAEMON_USER

ACCOUNTS = {"ana": ["vision"], "ben": ["nlp"], "cai": ["nlp", "vision-video"], "dev": ["guests"]}
RULES = {
    "parent": "AllowAccounts=vision",
    "not-parent": "DenyAccounts=vision",
    "both": "AllowAccounts=nlp DenyAccounts=nlp",
    "not-normal": "DenyQos=normal,capped",
    "primary": "AllowGroups=dev",
    "root": "RootOnly=YES",
    "booked": "ReqResv=YES",
    "draining": "State=DRAIN",
    "inactive": "State=INACTIVE",
}


def accepts(user, partition):
    sbatch = ["runuser", "-u", user, "--", "sbatch", "--test-only", "--wrap=true", "-p", partition]
    return any(
        subprocess.run([*sbatch, "-A", account, "-q", qos], capture_output=True, cwd="/").returncode
        == 0
        for account, qos in itertools.product(ACCOUNTS[user], ["normal", "short"])
    )


def test_access_equals_what_sbatch_allows(lab, monitor):
    lines = [f"PartitionName={name} Nodes=cpu-001 {rule}" for name, rule in RULES.items()]
    # Otherwise Slurm accepts a job that breaks the rules, and never starts it.
    lab.configure("EnforcePartLimits=ALL", *lines)
    api = monitor().http
    # Slurm queues a job for a partition that is DOWN, but --test-only finds it no start.
    partitions = set(column(api.call("ListPartitions")["partitions"], "name")) - {"closed"}
    assert partitions > RULES.keys()
    differences = {}
    for user in ACCOUNTS:
        reply = api.call("ListPartitions", user=user)
        assert warning_codes(reply) == []
        offered = set(column(reply["partitions"], "name"))
        allowed = {name for name in partitions if accepts(user, name)} | {"closed"}
        differences[user] = offered ^ allowed
        lab.submit(user, "--partition=closed")
    assert api.error("ListPartitions", user="nobody-here").status == "NOT_FOUND"
    assert differences == dict.fromkeys(ACCOUNTS, set())


def test_without_the_word_qos_a_user_may_name_any(lab, monitor):
    def offered():
        reply = monitor().http.call("FindCapacity", user="dev", partition="debug")
        return column(reply["partitions"], "sbatch_flags")

    assert offered() == []
    lab.configure("AccountingStorageEnforce=associations,limits")
    [flags] = offered()
    assert "--qos=short" in flags
    lab.start_job("dev", *flags)


def test_private_partitions_do_not_cost_an_ordinary_account_the_queue(lab, start_daemon):
    job = lab.submit("ana", "--hold")
    lab.configure("PrivateData=partitions")
    daemon = start_daemon("--privacy", "open", user=DAEMON_USER).wait_tried()
    assert daemon.source("jobs")["up"]
    assert job in column(daemon.http.call("ListJobs")["jobs"], "id")
    assert daemon.http.job(lab.submit("ben", "--hold"))["user"] == "ben"


@pytest.fixture
def private_users(lab):
    with lab.private_accounting("users"):
        yield
        subprocess.run(["sacctmgr", "-i", "delete", "user", "monitor"], capture_output=True)


def test_private_associations_are_unknown_until_the_daemon_is_an_operator(
    lab, private_users, monitor
):
    def offer():
        reply = monitor("--privacy", "open").http.call("ListPartitions", user="dev")
        return "misc" in column(reply["partitions"], "name"), warning_codes(reply)

    lab.run("sacctmgr", "-i", "add", "user", "monitor", "account=guests")
    assert offer() == (True, ["access_unknown"])
    lab.run("sacctmgr", "-i", "modify", "user", "monitor", "set", "adminlevel=operator")
    assert offer() == (False, [])
