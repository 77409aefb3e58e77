"""The rpm, through Debian's rpm, which knows of no other package."""

import pwd
import shutil

from harness.packages.portable import dist
from harness.packages.sandbox import CONFIG, assert_serves, run, sandbox
from harness.paths import ROOT

RPM = "rpm", "--dbpath", "/var/lib/rpm-test"


def later_rpm():
    """Version 99, whose configuration has one more line."""
    tree = sandbox() / "later-rpm"
    tree.mkdir()
    run("sh", "-c", 'rpm2archive -n - <"$0" | tar -xC "$1"', dist(".rpm"), tree)
    with open(tree / CONFIG.relative_to("/"), "a") as config:
        config.write("# A new key.\n")
    values = {"_topdir": sandbox() / "rpmbuild", "_rpmdir": sandbox() / "debs", "tree": tree, "project_version": 99}
    run("rpmbuild", "-bb", *(f"--define={key} {value}" for key, value in values.items()), ROOT / "deploy/rpm/slurmlens.spec")
    return sandbox() / "debs/slurmlens-99-1.x86_64.rpm"


def test_from_installation_through_an_upgrade_to_removal(job, booted):
    def show(name):
        return booted("systemctl", "show", "--value", f"--property={name}", "slurmlensd")

    said = booted(*RPM, "--install", "--nodeps", shutil.copy(dist(".rpm"), sandbox() / "debs"))
    assert (show("ActiveState"), show("UnitFileState")) == ("active", "enabled"), said
    assert booted(*RPM, "--verify", "--nodeps", "slurmlens") == ""
    assert_serves(booted, job)
    doctor = booted("runuser", "-u", "slurmlens", "--", "env", f"SLURM_CONF={sandbox()}/lab/slurm.conf", "slurmlensd", "--doctor")
    assert str(CONFIG) in doctor and doctor.count("is served by the running slurmlensd") == 4

    edited, pid = CONFIG.read_text() + 'interval = "10s"\n', show("MainPID")
    CONFIG.write_text(edited)
    booted(*RPM, "--upgrade", "--nodeps", later_rpm())
    assert CONFIG.read_text() == edited
    assert CONFIG.with_suffix(".toml.rpmnew").read_text().endswith("# A new key.\n")
    assert show("MainPID") not in (pid, "0") and show("UnitFileState") == "enabled"
    assert_serves(booted, job)

    booted(*RPM, "--erase", "slurmlens")
    assert show("ActiveState") == "inactive"
    assert booted("find", "/usr", "/etc/systemd", "-xdev", "-name", "*slurmlens*") == ""
    assert CONFIG.with_suffix(".toml.rpmsave").read_text() == edited
    assert pwd.getpwnam("slurmlens")
    shutil.rmtree(CONFIG.parent)
