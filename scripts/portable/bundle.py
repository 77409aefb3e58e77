"""Copies the libraries that the programs need beside them, with their notices.

    bundle.py ENVIRONMENT TREE
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import TypedDict

# conda writes a library's own folders into it, such as OpenSSL's for openssl.cnf and its modules.
# Only root can make this one.
PREFIX = "/usr/lib/slurmlens"
GLIBC = re.compile(r"ld-linux|lib(c|m|dl|rt|pthread|resolv)\.so")
COMPILED_IN = ["asio", "cli11", "cpp-httplib", "nlohmann_json", "tomlplusplus", "utfcpp"]


class Package(TypedDict):
    """What conda-meta/ says of one."""

    name: str
    version: str
    build: str
    license: str
    files: list[str]
    extracted_package_dir: str


def run(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def soname(needed: str, environment: Path) -> str:
    """conda-forge's SQLiteCpp names SQLite by the whole path of a link."""
    if "/" not in needed:
        return needed
    return run("patchelf", "--print-soname", environment / "lib" / Path(needed).name).strip()


def needed_by(programs: list[Path], environment: Path) -> set[str]:
    """The libraries that they load, at any depth, but for glibc's."""
    names: set[str] = set()
    waiting = list(programs)
    while waiting:
        for needed in run("patchelf", "--print-needed", waiting.pop()).split():
            name = soname(needed, environment)
            if name not in names and not GLIBC.match(name):
                names.add(name)
                waiting.append(environment / "lib" / name)
    return names


def copy_libraries(names: set[str], packages: list[Package], folder: Path) -> None:
    """Takes them from a second installation, which does not name the build's folder."""
    folder.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch:
        exact = [f"{package['name']}={package['version']}={package['build']}" for package in packages]
        run("micromamba", "create", "--yes", "--quiet", "--no-rc", "--override-channels", "--channel", "conda-forge",
            "--no-deps", "--prefix", f"{scratch}/env", "--relocate-prefix", PREFIX, *exact)  # fmt: skip
        for name in names:
            shutil.copyfile(Path(scratch, "env/lib", name), folder / name)
            run(os.environ["STRIP"], "--strip-unneeded", folder / name)


def set_search_path(files: list[Path], path: str, environment: Path) -> None:
    """An RPATH, unlike a RUNPATH, goes before LD_LIBRARY_PATH, where users' modules put other releases."""
    for file in files:
        for needed in run("patchelf", "--print-needed", file).split():
            if (name := soname(needed, environment)) != needed:
                run("patchelf", "--replace-needed", needed, name, file)
        run("patchelf", "--force-rpath", "--set-rpath", path, file)


def notice_of(package: Package, environment: Path) -> str:
    files = sorted(path for path in Path(package["extracted_package_dir"], "info/licenses").rglob("*") if path.is_file())
    if files:
        return "\n".join(file.read_text(errors="replace") for file in files)
    if package["name"] in ("libgcc", "libstdcxx"):
        return (environment / "share/licenses/libstdc++/RUNTIME.LIBRARY.EXCEPTION").read_text()
    if package["name"] == "utfcpp":  # Its terms are at the top of its header.
        header = next(file for file in package["files"] if file.endswith("/utf8.h"))
        return (environment / header).read_text().split("#ifndef")[0]
    if package["name"] == "libsqlite":
        return "SQLite is in the public domain: https://sqlite.org/copyright.html\n"
    sys.exit(f"bundle.py: {package['name']} has no licence notice")


def write_notices(packages: list[Package], environment: Path, folder: Path) -> None:
    folder.mkdir(parents=True)
    lines = ["# The libraries that are bundled or compiled in: name, version, conda-forge's build, licence."]
    for package in sorted(packages, key=lambda package: package["name"]):
        lines.append("{name} {version} {build} {license}".format_map(package))
        (folder / f"{package['name']}.txt").write_text(notice_of(package, environment))
    (folder / "VERSIONS").write_text("\n".join(lines) + "\n")


def main(environment: Path, tree: Path) -> None:
    packages: list[Package] = [json.loads(path.read_text()) for path in environment.glob("conda-meta/*.json")]
    programs = sorted((tree / "bin").iterdir())
    names = needed_by(programs, environment)
    bundled = [package for package in packages if any(f"lib/{name}" in package["files"] for name in names)]
    libraries = tree / "lib/slurmlens"
    copy_libraries(names, bundled, libraries)
    set_search_path(list(libraries.iterdir()), "$ORIGIN", environment)
    set_search_path(programs, "$ORIGIN/../lib/slurmlens", environment)
    compiled_in = [package for package in packages if package["name"] in COMPILED_IN and package not in bundled]
    write_notices(bundled + compiled_in, environment, tree / "share/doc/slurmlens/third-party")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
