"""Installs the package, inside the sandbox of tests/package/run."""

import os
import re
import subprocess
from pathlib import Path

from harness.paths import ROOT

CONFIG = Path("/etc/slurmlens/slurmlensd.toml")
UNIT = Path("/lib/systemd/system/slurmlensd.service")
CLUSTER = ROOT / "tests/lab/cluster"


def sandbox():
    return Path(os.environ["PACKAGE_SANDBOX"])


def run(*command):
    """Returns the output of a command that must succeed."""
    result = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=300
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout.strip()


def in_lab(*command, user="root"):
    return run(CLUSTER, "exec", "runuser", "-u", user, "--", *command)


def repack(deb, name, more_config=""):
    """A later version of the package, with these lines added to its configuration."""
    tree = sandbox() / name
    run("dpkg-deb", "--raw-extract", deb, tree)
    control = tree / "DEBIAN/control"
    control.write_text(re.sub(r"^Version: .*", rf"\g<0>+{name}", control.read_text(), flags=re.M))
    with open(tree / CONFIG.relative_to("/"), "a") as config:
        config.write(more_config)
    later = sandbox() / f"debs/{name}.deb"
    run("dpkg-deb", "-Znone", "--build", tree, later)
    return later
