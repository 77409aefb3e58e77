"""slurmlensd --doctor names the cause of each real fault."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.capture import capture
from harness.doctor import NOT_READY, Report
from harness.lab import DAEMON_USER
from harness.programs import copy_program


@pytest.fixture
def doctor(lab):
    program = copy_program("slurmlensd", lab.folder / "work")
    return lambda user=DAEMON_USER, *flags, **options: Report(*flags, program=program, **lab.account(user), **options)


def test_a_healthy_cluster_beside_another_accounts_daemon(lab, doctor, start_daemon):
    # The doctor can only guess among an account's daemons, and those of the other clusters are DAEMON_USER's.
    daemon = start_daemon(user="cai").wait_ready()
    report = doctor("ana", "--slurmdbd-private-data", "none", http=daemon.http.address)
    assert (report.code, report.subjects("FAILED"), report.subjects("unknown")) == (0, [], ["http"])
    assert lab.release() in report.says("ok", "version")
    assert f"perhaps by the running slurmlensd, process {daemon.process.pid} of cai" in report.says("unknown", "http")
    assert f"is served by the running slurmlensd, process {daemon.process.pid} " in doctor("root", http=daemon.http.address).says("warning", "http")


def test_a_wrong_slurm_conf_and_a_stopped_controller(lab, doctor):
    (lab.folder / "work/junk.conf").write_text("junk\n")
    lab.stop("slurmctld")
    files = [lab.folder / name for name in ("work/absent.conf", "work/junk.conf", "slurm.conf")]
    with ThreadPoolExecutor() as pool:  # Two of them mostly wait.
        absent, junk, stopped = pool.map(lambda file: doctor(env={"SLURM_CONF": str(file)}), files)
    for report, name in ((absent, "absent.conf"), (junk, "junk.conf")):
        assert (report.code, report.subjects("FAILED")[0]) == (NOT_READY, "slurm.conf")
        assert name in report.says("FAILED", "slurm.conf")
    assert (stopped.code, stopped.subjects("FAILED")[0]) == (NOT_READY, "controller")
    assert "slurmctld is down" in stopped.says("FAILED", "controller")
    assert stopped.says("ok", "slurmdbd")


def test_munge_down(lab, doctor):
    with lab.without_munge():
        report = doctor()
    assert (report.code, report.subjects("FAILED")[0]) == (NOT_READY, "MUNGE")
    assert "munged does not answer" in report.says("FAILED", "MUNGE")
    assert {"controller", "slurmdbd"} <= set(report.subjects("unknown"))


def test_slurmdbd_down(lab, doctor):
    lab.stop("slurmdbd")
    report = doctor()
    assert (report.code, report.subjects("FAILED")[0]) == (0, "slurmdbd")
    assert report.says("ok", "controller")
    assert report.subjects("unknown") == ["history", "rights"]
    assert "ordinary callers see none of others' jobs" in report.says("warning", "rights")


def test_an_ordinary_account_under_private_data(lab, doctor):
    lab.configure("PrivateData=jobs")
    said = doctor().says("warning", "rights")
    assert re.match(rf"{DAEMON_USER} .*PrivateData=jobs", said)
    assert f"sacctmgr add user {DAEMON_USER} " in said
    assert "hides jobs from ordinary callers" in doctor("root", "--slurmdbd-private-data", "none").says("ok", "rights")
    work = lab.folder / "work"
    assert "PrivateData hides" in capture(work / "partial", program=work / "bin/slurmlensd", **lab.account(DAEMON_USER))
