"""`slurmlens fit SCRIPT` reads #SBATCH lines as sbatch does. On fixtures/limits."""

import json

import pytest

from harness.cli import Cli
from harness.daemon import Daemon
from harness.limits_site import LimitsSite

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


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = LimitsSite(tmp_path_factory.mktemp("limits") / "site").folder
    with Daemon("--replay", folder, "--interval", "1h") as daemon:
        yield daemon.wait_ready().wait_tried()


@pytest.fixture
def fit(site, tmp_path):
    """Asks for ana about train.sh. The result also has the `reply`, and its first offer's `command`."""

    def run(script, *words, **variables):
        (tmp_path / "train.sh").write_bytes(script if isinstance(script, bytes) else script.encode())
        cli = Cli(site)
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


SAME = {
    "clean": CLEAN,
    "letters": changed("--partition=", "-p ").replace("--cpus-per-task=", "-c").replace("--time=", "-t "),
    "spaces for =": changed("=", " "),
    "tabs": changed("#SBATCH ", "#SBATCH\t"),
    "one line": changed("\n#SBATCH --", " --").replace("model. --", "model.\n#SBATCH --"),
    "short names": changed("--partition", "--part").replace("--cpus-per-task", "--cpus-per-t"),
    "quotes": changed("=gpu:a100:4", "='gpu:a100:4'").replace("=200G", '="200G"'),
    "comments": changed("200G", "200G  # it's for each node").replace("=8", "=8#cores"),
    "trailing spaces": changed("\n", "  \n"),
    "blank lines": changed("\n#SBATCH", "\n\n  # Next:\n#SBATCH"),
    "commented out": changed("\nsrun", "##SBATCH --mem=9T\n# SBATCH --mem=9T\nsrun"),
    "the last wins": changed("#SBATCH --mem", "#SBATCH --mem=9T\n#SBATCH --mem"),
    "no command or last newline": CLEAN.partition("\n\n")[0],
    "latin-1": CLEAN.encode("latin-1"),
}


@pytest.mark.parametrize("name", SAME)
def test_spellings_that_sbatch_takes_read_alike(fit, name):
    result = fit(SAME[name])
    assert (result.command, result.stderr, result.reply["unchecked"]) == (f"sbatch {FLAGS} train.sh", "", [])


REFUSED_OR_PASSED_OVER = {
    "Windows line breaks": changed("\n", "\r\n"),
    "first bytes must be #!": "\ufeff" + CLEAN,
    "its very first bytes": "\n" + CLEAN,
    "line 8: sbatch will refuse --mem=200GiB": changed("200G", "200GiB"),
    "line 9: sbatch will refuse --time=36h": changed("1-12:00:00", "36h"),
    "line 10: sbatch passes over this line, as it is indented": changed("\nsrun", " #SBATCH --mem=9T\nsrun"),
    "line 10: sbatch passes over this line, as it is not in capitals": changed("\nsrun", "#sbatch --mem=9T\nsrun"),
    "line 12: sbatch passes over #SBATCH lines from here on, as line 11 is a command": CLEAN + "#SBATCH --mem=9T\n" * 9,
}


@pytest.mark.parametrize("warning", REFUSED_OR_PASSED_OVER)
def test_what_sbatch_would_refuse_or_pass_over_has_a_warning(fit, warning):
    result = fit(REFUSED_OR_PASSED_OVER[warning])
    assert result.command == f"sbatch {FLAGS} train.sh"
    [line] = result.stderr.splitlines()
    assert warning in line


ERRORS = {
    "train.sh, line 8: --mem: 'lots' is not a size": changed("200G", "lots"),
    "train.sh, line 8: 'G' is not an option": changed("200G", "200 G"),
    "train.sh, line 7: --cpus-per-task: '$CPUS' is not": changed("=8", "=$CPUS"),
    "train.sh, line 9: --time: '1:2:3:4' is not": changed("1-12:00:00", "1:2:3:4"),
    "train.sh, line 9: --time needs a value": changed("=1-12:00:00", ""),
    "train.sh, line 5: --gres: 'gpu:a100:x:4' is not": changed("a100:4", "a100:x:4"),
    "train.sh, line 2: --constraint: ": header("-C ib&"),
    "train.sh, line 3: a quote is not closed": changed('tune"', "tune"),
    "train.sh, line 8: --me could be --mem or": changed("--mem", "--me"),
    "train.sh, line 8: '–mem=200G' is not an option; retype it": changed("--mem", "–mem"),
    "is not an option; retype it with plain dashes and spaces": changed(" --mem", "\u00a0--mem"),
    "only one of --mem=1G (train.sh, line 2) and --mem-per-cpu=1G (train.sh, line 3)": header("--mem=1G", "--mem-per-cpu=1G"),
    "UTF-16": CLEAN.encode("utf-16"),
    "does not start with #!": "",
    "larger than 4 MiB": CLEAN + "#" * 2**22,
}


@pytest.mark.parametrize("message", ERRORS)
def test_a_bad_script_is_an_error_that_says_where(fit, message):
    result = fit(ERRORS[message])
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_script_that_cannot_be_read_is_named(site, tmp_path):
    for path, why in ((tmp_path / "none.sh", "No such file"), (tmp_path, "Is a directory")):
        result = Cli(site).run("fit", path)
        assert result.returncode == 2 and f"cannot read {path}: {why}" in result.stderr


def test_a_dash_is_standard_input(site):
    result = Cli(site).run("fit", "-u", "ana", "-", input=CLEAN)
    assert (result.returncode, result.stdout.splitlines()[-1]) == (0, f"  sbatch {FLAGS}")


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


def test_variables_override_the_script_and_flags_override_both(fit):
    assert "--time=1:00:00" in fit(CLEAN, SBATCH_TIMELIMIT="60").command
    assert "--time=2:00:00" in fit(CLEAN, "-t", "2h", SBATCH_TIMELIMIT="60").command
    assert fit(CLEAN, SBATCH_MEM_PER_CPU="9T").command == f"sbatch {FLAGS} train.sh"
    assert "SBATCH_QOS: --qos: unknown QOS 'nope'" in fit(CLEAN, SBATCH_QOS="nope").stderr


def test_the_nearest_fit_overrides_what_the_script_may_not_have(fit):
    reply = fit(header("-p research", "--gres=gpu:a100:1", "-t 60", "-A nlp")).reply
    assert not reply["fits"]
    assert "--account=vision" in reply["nearest"]["partition"]["command"].split()


@pytest.mark.parametrize(
    "line, named",
    [
        ("#SBATCH --licenses=matlab:2", "--licenses=matlab:2 (train.sh, line 10)"),
        ("#SBATCH -a 1-50", "--array=1-50 (train.sh, line 10)"),
        ("#SBATCH --site-option on", "the unknown option '--site-option' (train.sh, line 10)"),
        ("#SBATCH hetjob\n#SBATCH --mem=9T", "the further components of a heterogeneous job (train.sh, line 10)"),
        ("#PBS -l mem=9tb", "another scheduler's directive (train.sh, line 10)"),
    ],
)
def test_what_cannot_be_judged_is_named_with_its_line(fit, line, named):
    result = fit(changed("\nsrun", f"{line}\nsrun"))
    assert (result.command, result.reply["unchecked"]) == (f"sbatch {FLAGS} train.sh", [named])


def test_the_script_is_never_run(fit, tmp_path):
    assert fit(header("-J $(touch${IFS}ran)").replace("hostname", "touch ran")).returncode == 0
    assert not (tmp_path / "ran").exists()
