"""What the package holds, and what installing, upgrading and removing it do."""

import pwd
import subprocess
import tomllib
from pathlib import Path

from harness.packages.sandbox import CONFIG, UNIT, repack, run, sandbox
from harness.paths import ROOT

ENABLED = Path("/etc/systemd/system/multi-user.target.wants/slurmlensd.service")


def test_lintian_finds_no_error(deb):
    run("lintian", "--allow-root", "--fail-on", "error", deb)


def test_it_depends_on_its_libraries_and_not_on_slurm(deb):
    depends = run("dpkg-deb", "--field", deb, "Depends")
    assert "libgrpc++" in depends and "libcpp-httplib" in depends and "libc6 (>=" in depends
    assert "slurm" not in depends and "-dev" not in depends


def test_it_installs_the_programs_and_all_that_goes_with_them(deb, installed):
    version = run("dpkg-deb", "--field", deb, "Version")
    for program in ("slurmlens", "slurmlensd"):
        assert run(f"/usr/bin/{program}", "--version").startswith(f"{program} {version} (commit ")
        assert ".symtab" not in run("readelf", "--sections", f"/usr/bin/{program}")
    for path in ("man/man1/slurmlens.1.gz", "man/man8/slurmlensd.8.gz", "doc/slurmlens/operations.md"):
        assert Path("/usr/share", path).is_file()
    assert Path("/usr/share/bash-completion/completions/slurmlens").is_file()
    run("diff", "-r", ROOT / "proto/slurmlens", "/usr/share/slurmlens/proto/slurmlens")
    for folder in ("grafana", "prometheus"):
        run("diff", "-r", "--exclude=source", ROOT / "deploy" / folder, f"/usr/share/slurmlens/{folder}")
    assert run("dpkg", "--verify", "slurmlens") == ""
    run("systemd-analyze", "verify", "--man=no", UNIT)
    assert ENABLED.resolve() == UNIT.resolve()
    account = pwd.getpwnam("slurmlens")
    assert 0 < account.pw_uid < 1000 and account.pw_shell.endswith("nologin")


def test_the_packaged_settings(installed):
    assert tomllib.loads(CONFIG.read_text()) == {
        "http": ["127.0.0.1:6840", "unix:/run/slurmlens/http.sock"],
        "grpc": ["127.0.0.1:6841", "unix:/run/slurmlens/grpc.sock"],
        "sources": ["scheduler", "fairshare", "licenses"],
    }


def test_an_upgrade_keeps_an_edited_configuration_and_a_disabled_unit(deb, installed):
    edited = CONFIG.read_text() + 'interval = "10s"\n'
    CONFIG.write_text(edited)
    ENABLED.unlink()
    run("dpkg", "--install", repack(deb, "same"))
    assert CONFIG.read_text() == edited
    # Where the package's file has changed too, dpkg asks. This is its default answer.
    run("dpkg", "--install", "--force-confdef", repack(deb, "unlike", "# A new key.\n"))
    assert run("dpkg-query", "--show", "slurmlens").endswith("+unlike")
    assert CONFIG.read_text() == edited
    assert Path(f"{CONFIG}.dpkg-dist").read_text().endswith("# A new key.\n")
    assert not ENABLED.is_symlink()


def test_removal_keeps_the_configuration_and_a_purge_leaves_only_the_account_and_the_database(installed):
    def written():
        """The files of that name among all that the sandbox has changed."""
        found = run("find", sandbox() / "layers", "-ipath", "*/layers/*slurmlens*", "!", "-type", "c")
        return {line.partition("/layers")[2] for line in found.splitlines()}

    stored = ["/var/lib/slurmlens/slurmlens.db", "/var/lib/slurmlens/slurmlens.lock"]
    run("mkdir", "-p", "/var/lib/slurmlens")
    run("touch", *stored)
    assert "/usr/bin/slurmlensd" in written()
    run("dpkg", "--remove", "slurmlens")
    assert str(CONFIG) in written()
    assert [path for path in written() if path.startswith("/usr")] == []
    run("dpkg", "--purge", "slurmlens")
    assert written() == {"/var/lib/slurmlens", *stored}
    assert subprocess.run(["dpkg", "--status", "slurmlens"], capture_output=True).returncode == 1
    assert pwd.getpwnam("slurmlens")
