"""The plug-ins, in submitit and TorchX themselves. The commands that those run are scripts."""

import importlib
import os

import pytest


class Commands:
    """sbatch always gives job 5, and sacct prints what the test has set."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        scripts = {
            "sbatch": 'for last; do :; done; cp "$last" script; [ "$1" = --parsable ] && echo 5 || echo Submitted batch job 5',
            "sacct": "cat accounting",
            **dict.fromkeys(("srun", "scancel", "sinfo", "squeue"), ""),
        }
        for name, script in scripts.items():
            (folder / name).write_text(f'#!/bin/sh\ncd "{folder}"\necho {name} "$@" >>runs\n{script}\n')
            (folder / name).chmod(0o755)
        (folder / "runs").touch()
        self.set_accounted("RUNNING")

    def set_accounted(self, state):
        (self.folder / "accounting").write_text(f"JobID|JobName|State|NodeList\n5|from-0|{state}|accounting\n")

    def runs(self, *names):
        return [line for line in (self.folder / "runs").read_text().splitlines() if line.split()[0] in names]

    def submitted(self):
        return (self.folder / "script").read_text()


@pytest.fixture
def follower(slurmlens, monkeypatch):
    """The module, with patience enough for a loaded machine."""
    module = importlib.import_module("slurmlens.plugins.follower")
    monkeypatch.setattr(module, "PATIENCE_SECONDS", 120)
    return module


@pytest.fixture
def interval():
    """The default. With a short one, a stall of the machine would make the data stale, and the plug-ins would run sacct."""
    return "30s"


@pytest.fixture
def commands(follower, site, tmp_path, monkeypatch):
    commands = Commands(tmp_path / "bin")
    monkeypatch.setenv("PATH", f"{commands.folder}:{os.environ['PATH']}")
    monkeypatch.setenv("SLURMLENS_SERVER", site.address)
    monkeypatch.chdir(tmp_path)
    return commands
