"""Runs a workflow of 20 jobs, one of which fails, with Debian's Snakemake on the lab cluster."""

import os
import subprocess
import tempfile
from pathlib import Path

from harness.programs import copy_program

SNAKEFILE = """
rule all:
    input: expand("out/{n}", n=range(20))

rule sample:
    output: "out/{n}"
    shell: "sleep SECONDS; test {wildcards.n} != 13 && echo $SLURM_JOB_ID > {output}"
"""


def run_workflow(lab, status_command, seconds=0, **env):
    """Returns Snakemake's result, and the job that wrote each output. Each job takes so many seconds."""
    folder = Path(tempfile.mkdtemp(dir=lab.folder / "work"))
    folder.chmod(0o777)
    (folder / "Snakefile").write_text(SNAKEFILE.replace("SECONDS", str(seconds)))
    client = copy_program("slurmlens", folder)
    command = ["snakemake", "--jobs", "20", "--keep-going", "--cluster", "sbatch --parsable -p cpu"]
    command += ["--cluster-status", status_command, "--cluster-cancel", "scancel"]
    variables = {"PATH": f"{client.parent}:{os.environ['PATH']}", "SLURM_CONF": os.environ["SLURM_CONF"], "HOME": str(folder)}
    result = subprocess.run(command, cwd=folder, env=variables | env, capture_output=True, text=True, timeout=600, **lab.account("ana"))
    return result, {int(path.name): path.read_text().strip() for path in folder.glob("out/*")}
