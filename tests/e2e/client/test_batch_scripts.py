"""`slurmlens fit SCRIPT` with a daemon, on fixtures/limits. tests/unit/cli has how scripts are read."""

import json

import pytest

from harness.cli import Cli

CLEAN = """\
#!/bin/bash
# Fine-tunes the café model.
#SBATCH --job-name="fine tune"
#SBATCH --partition=research
#SBATCH --gres=gpu:a100:4
#SBATCH --ntasks-per-node=4
#SBATCH --cpus-per-task=8
#SBATCH --mem=200G
#SBATCH --time=1-12:00:00

srun python train.py
"""
PLACE = "--partition=research --reservation=paper"
FLAGS = f"{PLACE} --ntasks-per-node=4 --gres=gpu:a100:4 --cpus-per-task=8 --mem=200G --time=36:00:00"


@pytest.fixture
def fit(limits_daemon, tmp_path):
    """Asks for ana about train.sh. The result also has the `reply`, and its first offer's `command`."""

    def run(script, *words, **variables):
        (tmp_path / "train.sh").write_bytes(script if isinstance(script, bytes) else script.encode())
        cli = Cli(limits_daemon)
        cli.env |= variables
        result = cli.run("fit", "-u", "ana", "--json", *words, "train.sh", cwd=tmp_path)
        result.reply = json.loads(result.stdout or "{}")
        result.command = result.reply["partitions"][0]["command"] if result.reply.get("fits") else None
        return result

    return run


def header(*lines):
    return "#!/bin/sh\n" + "".join(f"#SBATCH {line}\n" for line in lines) + "hostname\n"


def changed(old, new):
    assert old in CLEAN
    return CLEAN.replace(old, new)


def test_the_offer_has_what_the_script_asks_for(fit):
    result = fit(CLEAN)
    assert (result.command, result.stderr, result.reply["unchecked"]) == (f"sbatch {FLAGS} train.sh", "", [])


ERRORS = {
    "train.sh, line 8: --mem: '200GiB' is not": changed("200G", "200GiB"),
    "train.sh, line 2: --mail-type: 'DONE' is not": header("--mail-type=DONE"),
    "(train.sh, line 2) is for another cluster": header("-M elsewhere"),
    "train.sh, line 8: --mem: 'lots' is not a size": changed("200G", "lots"),
    "train.sh, line 5: --gres: 'gpu:a100:x:4' is not": changed("a100:4", "a100:x:4"),
    "train.sh, line 2: --constraint: ": header("-C ib&"),
}


@pytest.mark.parametrize("message", ERRORS)
def test_a_bad_script_is_an_error_that_says_where(fit, message):
    result = fit(ERRORS[message])
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_dash_is_standard_input(limits_daemon):
    result = Cli(limits_daemon).run("fit", "-u", "ana", "-", input=CLEAN)
    assert result.returncode == 0 and f"  sbatch {FLAGS}" in result.stdout.splitlines()


@pytest.mark.parametrize("option", ["--gpus=2", "-G 2"])
def test_gpus_is_the_total_in_a_script_and_for_each_node_outside(fit, option):
    two_nodes = ["-p burst", "-N 2"]  # With one GPU each.
    assert fit(header(*two_nodes, option)).command == "sbatch --partition=burst --nodes=2 --gpus=2 train.sh"
    assert fit(header(*two_nodes), *option.split()).reply["never"]


def test_gpus_on_each_node_do_not_override_a_total_in_silence(fit):
    script = header("-p research", "--gpus=a100:4")
    warning = fit(script, "--gpus", "a100:2").stderr
    assert "--gpus=a100:4 (train.sh, line 3) is the total" in warning and "--total-gpus" in warning
    result = fit(script, "--total-gpus", "a100:2")
    assert (result.command, result.stderr) == (f"sbatch {PLACE} --gpus=a100:2 train.sh", "")


@pytest.mark.parametrize(
    "line, words, flag",
    [
        ("--gres=gpu:a100:9", "--gpus a100:2", "--gres=gpu:a100:2"),
        # Slurm would add --gres to the script's --gpus-per-node.
        ("--gpus-per-node=a100:9", "--gpus a100:2", "--gpus-per-node=a100:2"),
        ("--gpus-per-node=a100:9", "--gres gpu:a100:2", "--gpus-per-node=a100:2"),
        ("--gres=gpu:a100:1 --mincpus=99", "--cpus 4", "--gres=gpu:a100:1 --mincpus=4"),
    ],
)
def test_the_offered_flag_is_one_that_overrides_the_script(fit, line, words, flag):
    assert fit(header("-p research", line), *words.split()).command == f"sbatch {PLACE} {flag} train.sh"


def test_a_variable_overrides_the_script_and_is_named_in_an_error(fit):
    assert "--time=1:00:00" in fit(CLEAN, SBATCH_TIMELIMIT="60").command
    assert "SBATCH_QOS: --qos: unknown QOS 'nope'" in fit(CLEAN, SBATCH_QOS="nope").stderr


def test_the_nearest_fit_overrides_what_the_script_may_not_have(fit):
    reply = fit(header("-p research", "--gres=gpu:a100:1", "-t 60", "-A nlp")).reply
    assert not reply["fits"]
    assert "--account=vision" in reply["nearest"]["partition"]["command"].split()


def test_what_cannot_be_judged_is_named_with_its_line(fit):
    result = fit(changed("\nsrun", "#SBATCH --cores-per-socket=2\nsrun"))
    assert (result.command, result.reply["unchecked"]) == (f"sbatch {FLAGS} train.sh", ["--cores-per-socket=2 (train.sh, line 10)"])


def test_the_script_is_never_run(fit, tmp_path):
    assert fit(header("-J $(touch${IFS}ran)").replace("hostname", "touch ran")).returncode == 0
    assert not (tmp_path / "ran").exists()
