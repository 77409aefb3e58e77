"""The programs under test, which may be a build folder's or an unpacked portable build's."""

import re
import shutil
import subprocess

from harness.paths import BIN_DIR

BUNDLED_LIBRARIES = BIN_DIR.parent / "lib/slurmlens"


def copy_program(name, folder):
    """For an account to which the checkout is closed. Returns the copy, in `folder`/bin."""
    (folder / "bin").mkdir(exist_ok=True)
    copy = folder / "bin" / name
    shutil.copy(BIN_DIR / name, copy)
    for path in (copy.parent, copy):
        path.chmod(0o755)
    if BUNDLED_LIBRARIES.exists() and not (folder / "lib").exists():
        shutil.copytree(BUNDLED_LIBRARIES, folder / "lib/slurmlens")
    return copy


def install(folder):
    """Fills a folder as `cmake --install` does. Returns the prefix that the unit is for."""
    if BUNDLED_LIBRARIES.exists():
        shutil.copytree(BIN_DIR.parent, folder, dirs_exist_ok=True)
        return "/usr"
    subprocess.run(["cmake", "--install", BIN_DIR.parent, "--prefix", folder], check=True)
    return folder


def flags_in_help(text):
    """Newer releases of CLI11 indent a flag that has no short form."""
    lists = re.findall(r"^ {2,10}(-[-\w]+(?:, *-[-\w]+)*)", text, re.MULTILINE)
    return set(re.findall(r"-[-\w]+", " ".join(lists)))
