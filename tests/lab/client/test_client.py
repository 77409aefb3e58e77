"""The client, with real jobs."""

import pytest

from harness.cli import Cli


@pytest.mark.parametrize("status, code, outcome", [(0, 0, "COMPLETED"), (7, 1, "FAILED, exit code 7")])
def test_wait_follows_a_job_straight_from_sbatch(lab, monitor, status, code, outcome):
    cli = Cli(monitor())
    job = lab.submit("ana", "--gres=gpu:1", script=f"sleep 1; exit {status}")
    result = cli.run("wait", job)
    assert (result.returncode, result.stdout) == (code, f"{job} {outcome}\n")


@pytest.mark.parametrize(
    "size, held",
    [
        ("--gpus h100:4 --cpus 32 --mem 200G", {"cpu=32", "mem=200G", "gres/gpu:h100=4"}),
        ("--gpus 2 --nodes 2 --time 10", {"node=2", "gres/gpu=4"}),
        ("--gpus 1 -p debug --time 5", {"gres/gpu=1"}),
    ],
)
def test_the_line_from_fit_works_in_a_shell(lab, monitor, size, held):
    lines = Cli(monitor().wait_tried()).output("fit", "-u", "ana", *size.split()).splitlines()
    pasted = next(line for line in lines if line.startswith("  sbatch "))
    job = lab.run("bash", "-c", f"{pasted} --parsable -o /dev/null --wrap 'sleep 600'", user="ana")
    lab.wait_state(job, "RUNNING")
    assert held <= set(lab.run("squeue", "-h", "-O", "tres-alloc:200", "-j", job).split(","))
