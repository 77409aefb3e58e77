"""The files of ./dev package --portable."""

import subprocess

from harness.paths import ROOT

ENVIRONMENT = ROOT / "build-portable/env"


def dist(suffix):
    [file] = (ROOT / "build/dist").glob(f"*{suffix}")
    return file


def unpack(folder):
    """Returns the tarball's one top folder."""
    folder.mkdir(parents=True)
    subprocess.run(["tar", "-xf", dist(".tar.gz"), "-C", folder], check=True)
    [top] = folder.iterdir()
    return top
