"""From Slurm 26.05, `sacctmgr show config` does not tell slurmdbd's PrivateData."""

import os

import pytest

from harness.api import column, warning_codes
from harness.daemon import run_to_exit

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


def access(api):
    """Whether dev is offered misc, which denies dev's account, and the warnings."""
    reply = api.call("ListPartitions", user="dev")
    warnings = "".join(column(reply["snapshot"]["warnings"], "message"))
    return "misc" in column(reply["partitions"], "name"), warnings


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
    assert api.call("GetStatus")["private_data"] == ["jobs", "usage"]


def test_private_users_show_in_a_list_without_root(slurm, site):
    header = slurm.read("sacctmgr.txt").splitlines()[0]
    slurm.write("sacctmgr.txt", f"{header}\nguests|monitor||normal||\n")
    assert site().http.call("GetStatus")["private_data"] == ["users"]


def test_a_misspelt_word_ends_the_start():
    result = run_to_exit("--check-config", FLAG, "jobs,usres")
    assert result.returncode == 78 and "usres" in result.stdout
