"""The commands of the researcher's guide work as they are written."""

import os

from harness.docs import shell_blocks
from harness.programs import copy_program


def test_every_command_succeeds(lab, monitor):
    server = monitor().wait_tried().grpc.address
    programs = copy_program("slurmlens", lab.folder / "work").parent
    variables = [f"PATH={programs}:{os.environ['PATH']}", f"SLURMLENS_SERVER={server}"]
    # The shell's -e lets the left side of && fail.
    script = "".join(shell_blocks("guides/researcher")).replace(" && ", "\n")
    output = lab.run("env", *variables, "timeout", "120", "bash", "-eo", "pipefail", "-c", script, user="ana")
    assert "It fits now" in output and "training with seed 0" in output
