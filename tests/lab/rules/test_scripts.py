"""What the client offers for a script, as its user runs it."""

import pytest

from harness.lab import DAEMON_USER

SCRIPT = "#!/bin/sh\n#SBATCH -p first --gres=gpu:1\n#SBATCH --mem-per-cpu=1G -c 2 -t 10\nexec sleep 600\n"


@pytest.fixture
def fit(site, start_daemon):
    """Partition `first` is down, and `second` is idle."""
    site.add_partition("first", "h100-01", "State=DOWN")
    site.add_partition("second", "plain-01")
    (site.folder / "work/job.sh").write_text(SCRIPT)
    socket = site.folder / "work/fit.socket"
    start_daemon("--interval", "1h", grpc=f"unix:{socket}", user=DAEMON_USER).wait_ready().wait_tried()
    return lambda *words: site.ask_as("ana", socket, "fit", *words, str(site.folder / "work/job.sh"))


def offered(text, program):
    return next(line.strip() for line in text.splitlines() if line.startswith(f"  {program} "))


def test_the_offered_command_overrides_the_script(site, fit):
    site.wait_state(site.run("sh", "-c", offered(fit(), "sbatch"), user="ana").split()[-1], "RUNNING")


def test_the_interactive_command_gives_a_shell_on_the_node(site, fit):
    typed = f"echo 'echo $SLURM_JOB_NODELIST; exit' | script -qec '{offered(fit('--srun'), 'srun')}' /dev/null"
    assert "plain-01" in site.run("sh", "-c", typed, user="ana")


def test_confirm_shows_a_refusal_that_the_snapshot_does_not(site, fit):
    assert "Slurm does not refuse the first offer." in fit("-p", "second", "--confirm")
    site.run("scontrol", "update", "PartitionName=second", "State=INACTIVE")
    assert "Slurm refuses the first offer" in fit("-p", "second", "--confirm")
    assert not site.run("squeue", "--noheader")
