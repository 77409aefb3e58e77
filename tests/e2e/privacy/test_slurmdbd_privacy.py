"""From Slurm 26.05, `sacctmgr show config` does not tell slurmdbd's PrivateData."""

import os
import pwd
import tempfile
from pathlib import Path

import pytest

from harness.api import column, warning_codes, warnings
from harness.daemon import run_to_exit
from harness.fake_slurm import FakeSlurm
from harness.limits_site import LimitsSite

FLAG = "--slurmdbd-private-data"


@pytest.fixture
def site(slurm, monitor):
    """Starts a daemon that is SlurmUser. Only accounting knows job 2."""

    def start(*flags, version="26.05.3", **addresses):
        slurm.forget("2")
        slurm.make_private("none")
        slurm.write("sacctmgr-config.txt", f"PrivateData = none\nSLURMDBD_VERSION = {version}\n")
        return monitor(*flags, env=slurm.replace_id("echo staff"), **addresses).wait_tried()

    return start


@pytest.fixture
def public_slurm():
    """Fake commands that any account can run."""
    with tempfile.TemporaryDirectory() as parent:
        os.chmod(parent, 0o755)
        slurm = FakeSlurm(Path(parent) / "slurm")
        slurm.open_to_all()
        yield slurm


def access(api):
    """Whether dev is offered misc, which denies dev's account, and the warnings."""
    reply = api.call("ListPartitions", user="dev")
    return "misc" in column(reply["partitions"], "name"), "".join(column(warnings(reply), "message"))


def test_a_privileged_daemon_keeps_accounting_to_admins(site, tmp_path):
    daemon = site("--admins", str(os.geteuid()), grpc=f"unix:{tmp_path}/s")
    error = daemon.http.error("GetJob", id="2")
    assert error.status == "UNAVAILABLE" and FLAG in error.message
    offered, warning = access(daemon.http)
    assert offered and FLAG in warning
    assert daemon.http.job("7")["user"] == "ben"
    assert warning_codes(daemon.http.call("ListJobs")) == []
    assert daemon.grpc.job("2")["exit_code"] == 3
    assert access(daemon.grpc) == (False, "")


@pytest.mark.parametrize(
    "flags, version", [([FLAG, "none"], "26.05.3"), (["--privacy", "open"], "26.05.3"), ([], "25.11.7")]
)
def test_accounting_is_open_once_that_is_known(site, flags, version):
    api = site(*flags, version=version).http
    assert api.job("2")["exit_code"] == 3
    assert access(api) == (False, "")


def test_stated_words_add_to_slurms(slurm, site):
    api = site(FLAG, "Jobs,events", FLAG, "usage").http
    assert api.error("GetJob", id="2").status == "UNAUTHENTICATED"
    assert api.call("GetStatus")["private_data"] == ["events", "jobs", "usage"]


def test_private_users_show_in_a_list_without_root(slurm, site):
    header = slurm.read("sacctmgr.txt").splitlines()[0]
    slurm.write("sacctmgr.txt", f"{header}\nguests|monitor||normal||\n")
    assert site().http.call("GetStatus")["private_data"] == ["users"]


def test_the_flag_takes_slurms_own_spellings(site):
    assert site(FLAG, "job,User").http.call("GetStatus")["private_data"] == ["jobs", "users"]
    assert run_to_exit("--check-config", FLAG, "all").returncode == 0


@pytest.mark.parametrize(
    "level, fails, status", [("None", False, 200), ("Operator", False, 503), ("Operator", True, 503)]
)
def test_accounting_stays_closed_unless_the_account_is_known_to_be_ordinary(
    public_slurm, start_daemon, level, fails, status
):
    slurm = public_slurm
    user = "nobody" if os.geteuid() == 0 else None
    name = user or pwd.getpwuid(os.geteuid()).pw_name
    slurm.forget("2")
    slurm.write("sacctmgr-config.txt", "PrivateData = none\nSLURMDBD_VERSION = 26.05.3\n")
    slurm.write("sacctmgr-users.txt", slurm.read("sacctmgr-users.txt") + f"{name}|guests|{level}\n")
    if fails:
        slurm.fail("sacctmgr-users")
    daemon = start_daemon("--slurm-bin", slurm.folder, user=user).wait_ready()
    assert daemon.http.request("/v1/jobs/2").status == status
    assert daemon.source("associations")["up"]


def test_a_misspelt_word_ends_the_start():
    result = run_to_exit("--check-config", FLAG, "jobs,usres")
    assert result.returncode == 78 and "usres" in result.stdout


@pytest.mark.parametrize("flags, shown", [([], False), ([FLAG, "none"], True)])
def test_the_limits_of_associations_wait_for_the_stated_words(tmp_path, start_daemon, flags, shown):
    slurm = LimitsSite(tmp_path / "slurm")
    slurm.make_private("none")
    slurm.write("sacctmgr-config.txt", "PrivateData = none\nSLURMDBD_VERSION = 26.05.3\n")
    daemon = start_daemon("--replay", slurm.folder, *flags).wait_tried()
    for fields in ({}, {"user": "dev"}):
        reply = daemon.http.call("ListLimits", **fields)
        assert ("association" in column(reply["limits"], "scope")) == shown
        assert ("limits_unknown" in warning_codes(reply)) != shown
    assert ("limit" in daemon.http.job("13")["blocker"]) == shown
    assert ("_gpu_limit" in daemon.metrics().text) == shown
    fit = daemon.http.call("FindCapacity", user="dev", gpus=4, partition="secret", time_limit_seconds=60)
    assert (fit["fits"], bool(fit["unchecked"])) == (not shown, not shown)
