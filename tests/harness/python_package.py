"""Builds and installs the Python package."""

import os
import subprocess

from harness.daemon import environment
from harness.paths import ROOT


def run(*command, **options):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, **options).stdout.strip()


def tools_python():
    """The checkout's Python from conda-forge, with the newest grpcio, TorchX and submitit."""
    return run(ROOT / "scripts/python-environment") + "/bin/python"


def pip_install(python, *words):
    run(python, "-IB", "-m", "pip", "install", "--quiet", "--no-index", "--no-build-isolation", "--root-user-action=ignore", *words,
        env=environment({"PATH": f"{python.rpartition('/')[0]}:/usr/bin:/bin"}), umask=0o022)  # fmt: skip


def clean_python(folder):
    """Returns the Python of a new environment that has the wheel, and that any user can run."""
    # A copy of the tools' environment, as a lab cluster has no network. Links are far quicker, where they can be made.
    tools = run(ROOT / "scripts/python-environment")
    links = ["--link"] if os.stat(tools).st_dev == os.stat(folder).st_dev else []
    run("cp", "--archive", *links, tools, f"{folder}/env")
    python = f"{folder}/env/bin/python"
    pip_install(python, run(ROOT / "scripts/wheel", folder))
    return python
