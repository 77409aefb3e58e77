"""What the rpm, the deb, the tarball and the wheel hold."""

import re
import shutil
import subprocess
import zipfile

import pytest

from harness.packages.portable import ENVIRONMENT, dist
from harness.packages.sandbox import run
from harness.paths import ROOT

GLIBC = {"libc.so.6", "libm.so.6", "libdl.so.2", "librt.so.1", "libpthread.so.0", "libresolv.so.2", "ld-linux-x86-64.so.2"}


@pytest.fixture(scope="module")
def binaries(top):
    return [*(top / "bin").iterdir(), *(top / "lib/slurmlens").iterdir()]


def rpm(*flags):
    return run(ENVIRONMENT / "bin/rpm", "--query", "--package", *flags, dist(".rpm")).splitlines()


def test_no_symbol_is_newer_than_glibc_2_28(binaries):
    versions = set(re.findall(r"Name: GLIBC_(\S+)", run("readelf", "--version-info", *binaries)))
    assert "2.2.5" in versions
    assert [name for name in versions if not re.fullmatch(r"2\.(1?\d|2[0-8])(\.\d+)?", name)] == []


def test_every_library_is_glibcs_or_is_bundled_and_found_beside_the_programs(top, binaries):
    dynamic = run("readelf", "--dynamic", *binaries)
    needed = set(re.findall(r"Shared library: \[(.*)\]", dynamic))
    assert needed - GLIBC == {file.name for file in (top / "lib/slurmlens").iterdir()}
    paths = re.findall(r"Library (r\w*path): \[(.*)\]", dynamic)
    assert len(paths) == len(binaries)
    assert set(paths) == {("rpath", "$ORIGIN"), ("rpath", "$ORIGIN/../lib/slurmlens")}


def test_no_file_names_the_builds_folder_and_openssl_reads_only_roots(top, binaries):
    assert [file for file in binaries if bytes(ENVIRONMENT.parent) in file.read_bytes()] == []
    folders = re.findall(rb'(?:OPENSSL|ENGINES|MODULES)DIR: "([^"]*)"', (top / "lib/slurmlens/libcrypto.so.3").read_bytes())
    assert len(folders) == 3 and all(folder.startswith(b"/usr/lib/slurmlens/") for folder in folders)


def test_each_bundled_library_has_its_version_and_its_notice(top):
    folder = top / "share/doc/slurmlens/third-party"
    listed = dict(line.split()[:2] for line in (folder / "VERSIONS").read_text().splitlines()[1:])
    assert {"libgrpc", "openssl", "libstdcxx", "libabseil", "c-ares", "asio", "utfcpp"} <= set(listed)
    pins = dict(re.findall(r"^([\w-]+)=([^=\s]+)", (ROOT / "scripts/portable/environment.txt").read_text(), re.MULTILINE))
    pins |= {"libzlib": pins["zlib"], "libre2-11": pins["re2"]}
    for name, version in listed.items():
        assert pins[name] == version
        assert re.search("copyright|permission|license", (folder / f"{name}.txt").read_text(), re.IGNORECASE)


def test_no_library_is_bundled_twice(top):
    names = [path.name.split(".so")[0] for path in (top / "lib/slurmlens").iterdir()]
    assert "libsqlite3" in names and len(names) == len(set(names))


def test_the_packages_have_the_tarballs_files_and_a_configuration(top):
    files = {f"/usr/{path.relative_to(top)}" for path in top.rglob("*") if path.is_file()}
    for wanted in ("slurmlensd.service", "sysusers.d/", "man8/", "bash-completion/", "prometheus/alerts.yml", "dashboards/overview.json"):
        assert any(wanted in file for file in files)
    files = {f"{file}.gz" if "/man/" in file else file for file in files} | {"/etc/slurmlens/slurmlensd.toml"}
    assert files <= set(rpm("--list"))
    in_deb = {line.split()[5][1:] for line in run("dpkg-deb", "--contents", dist(".deb")).splitlines()}
    assert {file.replace("/usr/lib/systemd", "/lib/systemd") for file in files} <= in_deb
    assert rpm("--configfiles") == [run("dpkg-deb", "--info", dist(".deb"), "conffiles")] == ["/etc/slurmlens/slurmlensd.toml"]


def test_the_packages_neither_need_nor_offer_a_library():
    assert [line for line in rpm("--requires") + rpm("--provides") if ".so" in line] == []
    assert "glibc >= 2.28" in rpm("--requires")
    assert re.findall(r"\blib[^,]*", run("dpkg-deb", "--field", dist(".deb"), "Depends")) == ["libc6 (>= 2.28)"]


def test_the_wheel_has_the_programs_version_and_the_generated_files(top):
    version = run(top / "bin/slurmlensd", "--version").split()[1]
    assert dist(".whl").name == f"slurmlens-{version}-py3-none-any.whl"
    names = zipfile.ZipFile(dist(".whl")).namelist()
    assert {f"slurmlens/{name}" for name in ("schema.binpb", "messages.py", "methods.py", "py.typed")} <= set(names)


def test_a_missing_micromamba_is_named(tmp_path):
    for program in ("dirname", "realpath"):
        (tmp_path / program).symlink_to(shutil.which(program))
    result = subprocess.run([ROOT / "dev", "package", "--portable"], env={"PATH": tmp_path}, capture_output=True, text=True)
    assert result.returncode == 1 and "needs micromamba" in result.stderr
