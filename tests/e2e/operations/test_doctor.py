"""slurmlensd --doctor, on fake commands. tests/lab/operations/test_doctor.py has Slurm's real errors."""

import os
import socket

import pytest

from harness.certificates import Authority
from harness.doctor import NOT_READY, Report
from harness.fake_slurm import FakeSlurm
from harness.paths import FIXTURES
from harness.servers.fake_prometheus import FakePrometheus


@pytest.fixture
def slurm(tmp_path):
    """It has every command."""
    slurm = FakeSlurm(tmp_path / "slurm", "limits")
    yield slurm
    slurm.recover()


@pytest.fixture
def doctor(slurm):
    return lambda *flags, **options: Report("--slurm-bin", slurm.folder, *flags, **options)


def test_a_healthy_cluster_is_asked_each_thing_once(slurm, doctor):
    report = doctor("--sources", "scheduler")
    assert (report.code, report.verdict) == (0, "The daemon would be ready.")
    assert report.subjects("FAILED") == report.subjects("unknown") == []
    assert f"(uid {os.geteuid()}" in "".join(one.text for one in report.findings if one.subject == "account")
    assert f"{slurm.folder}/sinfo, {slurm.folder}/squeue" in report.says("ok", "commands")
    assert report.says("ok", "version") == "Slurm 22.05.8"
    assert report.says("ok", "GPUs").startswith("80 GPUs")
    assert report.says("ok", "scheduler").startswith("sdiag in ")
    assert [slurm.runs(name) for name in ("sinfo", "squeue", "scontrol-config", "sacctmgr")] == [1] * 4
    assert slurm.runs("sdiag") == 2  # The history asks too, for what has yet to reach accounting.


@pytest.mark.parametrize("where", ["PATH", "slurm-bin"])
def test_without_slurm(tmp_path, where):
    report = Report(env={"PATH": str(tmp_path)}) if where == "PATH" else Report("--slurm-bin", tmp_path / "absent")
    assert (report.code, report.verdict) == (NOT_READY, "The daemon would not be ready.")
    assert "Slurm is not found" in report.says("FAILED", "commands")
    assert not {"MUNGE", "controller", "slurmdbd", "rights", "GPUs"} & set(report.subjects("ok"))


@pytest.mark.parametrize(
    "error, subject, cure",
    [
        ("fatal: Could not establish a configuration source", "slurm.conf", "Set SLURM_CONF"),
        ("slurm_load_partitions: Protocol authentication error", "MUNGE", "munge.key"),
        ("slurm_load_partitions: Zero Bytes were transmitted or received", "MUNGE", "clocks"),
        ("slurm_load_partitions: Incompatible versions of client and server code", "controller", "slurm-bin"),
    ],
)
def test_an_error_is_traced_to_its_cause(slurm, doctor, error, subject, cure):
    for command in ("sinfo", "squeue", "scontrol"):
        slurm.write(command, f"#!/bin/sh\necho '{error}' >&2\nexit 1\n")
        (slurm.folder / command).chmod(0o755)
    report = doctor()
    assert report.code == NOT_READY
    assert report.subjects("FAILED")[0] == subject
    assert error in report.says("FAILED", subject) and cure in report.says("FAILED", subject)


def test_commands_that_hang_are_ended_long_before_their_timeout(slurm, doctor):
    slurm.hang()
    report = doctor("--command-timeout", "1h")
    assert report.code == NOT_READY
    assert "hung" in report.says("FAILED", "controller")
    assert report.says("FAILED", "slurmdbd") and not report.says("FAILED", "time")


def test_an_error_with_no_known_cause_is_quoted_as_text(slurm, doctor):
    slurm.write("squeue.txt", "\x1b[2Jnonsense\n")
    report = doctor()
    assert (report.code, report.subjects("FAILED")) == (NOT_READY, ["jobs"])
    assert r"\x1b[2Jnonsense" in report.says("FAILED", "jobs")


def test_a_slurm_that_is_too_old(slurm, doctor):
    slurm.write("version.txt", "slurm 20.11.9\n")
    report = doctor()
    assert report.code == NOT_READY and "21.08" in report.says("FAILED", "version")


def test_a_cluster_without_slurmdbd_is_healthy(slurm, doctor):
    slurm.drop_accounting()
    report = doctor()
    assert (report.code, report.subjects("FAILED")) == (0, [])
    assert "has none" in report.says("ok", "slurmdbd")


def test_gpus_that_slurm_does_not_track_and_a_gres_that_is_not_there():
    untracked = Report("--replay", FIXTURES / "25.11-untracked")
    assert untracked.code == 0 and "Add gres/gpu to AccountingStorageTRES" in untracked.says("warning", "GPUs")
    assert Report("--replay", FIXTURES / "25.11", "--gpu-gres", "npu").says("warning", "GPUs").startswith("0 GPUs")


def test_a_prometheus_that_is_down_fails_its_source_alone(doctor):
    with FakePrometheus() as prometheus:
        url = prometheus.url
        assert doctor("--gpu-usage-url", url).says("ok", "gpu_usage")
    report = doctor("--gpu-usage-url", url)
    assert (report.code, report.subjects("FAILED")) == (0, ["gpu_usage"])


def test_a_bad_configuration_is_named(tmp_path):
    (tmp_path / "bad.toml").write_text('intervall = "30s"')
    report = Report("--config", tmp_path / "bad.toml")
    assert report.code == 78 and "intervall" in report.says("FAILED", "configuration")


@pytest.mark.parametrize("kind", ["http", "grpc"])
@pytest.mark.parametrize("family", [socket.AF_INET, socket.AF_UNIX])
def test_an_address_in_use_is_named_with_its_process(doctor, tmp_path, kind, family):
    with socket.socket(family) as other:
        other.bind(("127.0.0.1", 0) if family == socket.AF_INET else str(tmp_path / "s"))
        other.listen()
        address = f"127.0.0.1:{other.getsockname()[1]}" if family == socket.AF_INET else f"unix:{tmp_path}/s"
        report = doctor(**{kind: address})
    assert (report.code, report.verdict) == (NOT_READY, "The daemon would not start.")
    assert f"{address} is in use" in report.says("FAILED", kind)
    assert f"process {os.getpid()} " in report.says("FAILED", kind)


def test_a_running_daemons_own_addresses_are_no_fault(doctor, monitor, tmp_path):
    daemon = monitor(grpc=f"unix:{tmp_path}/grpc")
    report = doctor(http=daemon.http.address, grpc=daemon.grpc.address)
    assert report.code == 0
    for kind in ("http", "grpc"):
        assert f"running slurmlensd, process {daemon.process.pid} " in report.says("ok", kind)


def test_addresses_that_cannot_be_had(doctor, tmp_path):
    assert "No such file" in doctor(http=f"unix:{tmp_path}/absent/http").says("FAILED", "http")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    for one in (address, f"unix:{tmp_path}/twice"):
        assert "an earlier address" in doctor(http=one, grpc=one).says("FAILED", "grpc")


def test_a_running_daemon_excuses_no_address_that_would_fail_after_a_restart(doctor, monitor):
    address = monitor().http.address
    assert doctor("--metrics", address, http=address).code == NOT_READY
    absent = address.replace("127.0.0.1", "192.0.2.7")  # Reserved for documentation. It is only bound.
    assert "Cannot assign" in doctor("--metrics", absent).says("FAILED", "metrics")


def test_it_leaves_no_file_behind(doctor, tmp_path):
    folder = tmp_path / "run"
    folder.mkdir()
    report = doctor("--write-cache", folder, http=f"unix:{folder}/http")
    assert report.code == 0 and report.says("ok", "cache")
    assert list(folder.iterdir()) == []


def test_certificates_are_judged_by_their_dates(doctor, tmp_path):
    authority = Authority(tmp_path / "authority")
    report = doctor(*authority.issue("good").flags(), "--tls-client-ca", authority.cert)
    assert report.subjects("ok").count("certificates") == 2
    report = doctor(*authority.issue_expired("old").flags())
    assert "/CN=old in " in report.says("FAILED", "certificates") and "FAILED" in report.verdict


def test_it_lists_what_the_fit_cannot_judge(slurm, doctor):
    assert "judges each setting" in doctor().says("ok", "fit")
    slurm.write("scontrol-config.txt", "NewKey = 7\n" + slurm.read("scontrol-config.txt"))
    assert doctor().says("warning", "fit") == "it cannot judge an unknown setting (NewKey)"
