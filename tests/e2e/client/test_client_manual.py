"""The man page, the completion and the README agree with the client."""

import re
import subprocess

import pytest

from harness.cli import CLIENT, Cli
from harness.paths import ROOT
from harness.programs import flags_in_help, install

MAN_PAGE = ROOT / "cli/slurmlens.1"
COMPLETION = ROOT / "cli/slurmlens.bash"


@pytest.fixture
def cli(replay):
    return Cli(replay.wait_tried())


def complete(cli, words):
    """What Tab offers after `slurmlens WORDS`."""
    script = 'source "$1"; COMP_LINE=$2; COMP_POINT=${#2}; _slurmlens; echo "${COMPREPLY[*]}"'
    command = ["bash", "-c", script, "bash", COMPLETION, f"{CLIENT} {words}"]
    result = subprocess.run(command, env=cli.env, capture_output=True, text=True, check=True)
    assert result.stderr == ""
    return set(result.stdout.split())


def flags_in_manual(heading):
    source = MAN_PAGE.read_text().replace("\\-", "-")
    section = re.search(rf"^\.S[HS] {heading}\s(.*?)^\.S[HS]", source, re.MULTILINE | re.DOTALL)[1]
    return set(re.findall(r" (-[-\w]+)", "".join(re.findall(r"\.TP\n(.*\n)", section))))


def test_every_command_and_flag_is_in_the_man_page_and_the_completion(cli):
    overview = cli.output("--help")
    commands = re.findall(r"^  ([-\w]+)  ", re.split("(?i)\nsubcommands:", overview)[1], re.MULTILINE)
    assert complete(cli, "") == set(commands) and "fit" in commands
    shared = flags_in_help(overview)
    assert flags_in_manual("OPTIONS") == shared <= complete(cli, "-")
    for command in commands:
        own = flags_in_help(cli.output(command, "--help")) - shared
        assert flags_in_manual(command) == own
        assert complete(cli, f"{command} -") - shared == own


def test_the_man_page_has_no_faults():
    result = subprocess.run(["groff", "-man", "-ww", "-z", "-Tutf8", MAN_PAGE], capture_output=True)
    assert (result.returncode, result.stderr) == (0, b"")


@pytest.mark.parametrize(
    "words, offers",
    [
        ("jo", "job jobs job-status"),
        ("-p re", "research"),
        ("gpus -vp re", "research"),
        ("jobs --partition=c", "closed cpu"),
        ("nodes --gpu-model h", "h100"),
        ("fit --gpus a1", "a100:"),
        ("--sort m", "memory"),
        ("jobs -t pd,ru", "pd,RUNNING"),
        ("jobs -p cpu,re", "cpu,research"),
        ("history --since y", "yesterday"),
        ("nodes mi", "mig-01 mixed-01"),
        ("fit -t ", ""),
        ("wait --until s", "started"),
    ],
)
def test_completion(cli, words, offers):
    assert complete(cli, words) == set(offers.split())


def test_completion_asks_the_named_daemon_and_is_quiet_without_one(cli, tmp_path):
    lost = Cli(f"unix:{tmp_path}/none")
    assert complete(lost, "-p re") == set()
    assert complete(lost, f"--server {cli.address} -p re") == {"research"}


def test_the_readme_shows_real_output(cli):
    [block] = re.findall(r"```console\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    examples = [example.split("\n", 1) for example in block.split("$ slurmlens ")[1:]]
    assert len(examples) == block.count("$ ") > 0
    for command, shown in examples:
        assert cli.screen(*command.split(), columns=120, NO_COLOR="1").strip() == shown.strip()


def test_install(tmp_path):
    install(tmp_path)
    assert subprocess.check_output([tmp_path / "bin/slurmlens", "--version"]).startswith(b"slurmlens ")
    assert (tmp_path / "share/man/man1/slurmlens.1").read_text() == MAN_PAGE.read_text()
    completion = tmp_path / "share/bash-completion/completions/slurmlens"
    assert completion.read_text() == COMPLETION.read_text()
