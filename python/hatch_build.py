"""Adds to the wheel what generate.py makes of the schema."""

import runpy
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class SchemaHook(BuildHookInterface):
    def initialize(self, version, build_data):
        self._scratch = tempfile.TemporaryDirectory()
        folder, root = Path(self._scratch.name), Path(self.root)
        runpy.run_path(str(root / "generate.py"))["generate"](root.parent / "proto", folder)
        build_data["force_include"].update({str(file): f"slurmlens/{file.name}" for file in sorted(folder.iterdir())})
        self._restore_scheduler_order()

    def _restore_scheduler_order(self):
        """Hatchling sorts entry points, and TorchX takes the first for its default scheduler."""
        groups, name = self.metadata.core.entry_points, "torchx.schedulers"
        groups[name] = dict(self.metadata.config["project"]["entry-points"][name])

    def finalize(self, version, build_data, artifact_path):
        self._scratch.cleanup()
