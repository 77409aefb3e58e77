"""`slurmlens fit`, `limits`, `reservations` and a job's advice, on fixtures/limits."""

import json
import subprocess

import pytest

from harness.cli import Cli, cells

# ana's reservation holds the only idle node of research: 8 a100, 64 CPUs and 500G.
IN_PAPER = ["-u", "ana", "-p", "research"]
PLACE = ["--partition=research", "--reservation=paper"]


@pytest.fixture
def cli(limits_daemon):
    return Cli(limits_daemon)


def fit(cli, *words):
    result = cli.run("fit", "--json", *words)
    assert result.stdout, result.stderr
    reply = json.loads(result.stdout)
    assert result.returncode == (0 if reply["fits"] else 1)
    return reply


@pytest.mark.parametrize(
    "words, flags",
    [
        ("--gres gpu:a100:4", "--gres=gpu:a100:4"),
        ("--gres=gpu:a100", "--gres=gpu:a100:1"),
        ("--gpus-per-node a100:4", "--gres=gpu:a100:4"),
        ("--gpus a100:4", "--gres=gpu:a100:4"),
        ("-G gpu:A100:4", "--gres=gpu:a100:4"),
        ("--gpus v100,a100:4", "--gres=gpu:a100:4"),
        ("--total-gpus a100:4", "--gpus=a100:4"),
        ("--gpus-per-task a100:2 --ntasks 3", "--ntasks=3 --gpus-per-task=a100:2"),
        ("-G a100 -C vram80gb", "--gres=gpu:a100:1 --constraint=vram80gb"),
        ("-G a100 --constraint [ib|nvlink]", "--gres=gpu:a100:1 --constraint=[ib|nvlink]"),
        ("-G a100 -N 1", "--nodes=1 --gres=gpu:a100:1"),
        ("-G a100 --nodes=1-2", "--nodes=1-2 --gres=gpu:a100:1"),
        ("-G a100 -c 8", "--gres=gpu:a100:1 --cpus-per-task=8"),
        ("-G a100 --cpus 8", "--gres=gpu:a100:1 --cpus-per-task=8"),
        ("-G a100 -c2 -c4", "--gres=gpu:a100:1 --cpus-per-task=4"),
        ("-G a100 -N 1 -n 4 -c 2", "--nodes=1 --ntasks=4 --gres=gpu:a100:1 --cpus-per-task=2"),
        ("-G a100 --ntasks-per-node 4", "--ntasks-per-node=4 --gres=gpu:a100:1"),
        ("-G a100 --ntasks-per-node 4 --cpus 16", "--ntasks-per-node=4 --gres=gpu:a100:1 --mincpus=16"),
        ("-G a100:2 --cpus-per-gpu 6", "--gres=gpu:a100:2 --cpus-per-gpu=6"),
        ("-G a100 --mem-per-cpu 4G", "--gres=gpu:a100:1 --mem-per-cpu=4G"),
        ("-G a100 --mem-per-gpu 40G", "--gres=gpu:a100:1 --mem-per-gpu=40G"),
        ("-G a100 --mem 0", "--gres=gpu:a100:1 --mem=0"),
        ("-G a100 --exclusive", "--gres=gpu:a100:1 --exclusive"),
        ("-G a100 -t 90", "--gres=gpu:a100:1 --time=1:30:00"),
        ("-G a100 --time 1-12", "--gres=gpu:a100:1 --time=36:00:00"),
        ("-G a100 --time 2h", "--gres=gpu:a100:1 --time=2:00:00"),
        ("-G a100 -x a100-[01-02]", "--gres=gpu:a100:1 --exclude=a100-[01-02]"),
        ("-G a100 --nodelist a100-07", "--gres=gpu:a100:1 --nodelist=a100-07"),
        ("-G a100 --reservation paper", "--gres=gpu:a100:1"),
    ],
)
def test_an_offer_has_what_was_asked_and_no_more(cli, words, flags):
    reply = fit(cli, *IN_PAPER, *words.split())
    assert reply["partitions"][0]["sbatch_flags"] == PLACE + flags.split()
    assert reply["unchecked"] == []


@pytest.mark.parametrize("words", ["-q long -A vision", "--qos=long --account=vision"])
def test_a_named_qos_and_account_are_kept(cli, words):
    [offer] = fit(cli, *IN_PAPER, "-G", "a100", "-t", "1h", *words.split())["partitions"]
    assert {"--qos=long", "--account=vision"} <= set(offer["sbatch_flags"])


@pytest.mark.parametrize(
    "words, rule",
    [
        ("--gres gpu:9", "Hardware"),
        ("--gpus-per-task 5 --ntasks-per-node 2", "Hardware"),
        ("-G 1 -N 1 --ntasks 9 -c 8", "Hardware"),
        ("-G 8 --cpus-per-gpu 9", "Hardware"),
        ("-G 8 --mem-per-gpu 64G", "Hardware"),
        ("-G 1 -c 8 --mem-per-cpu 64G", "Hardware"),
        ("-G 1 -C quantum", "Constraint"),
        ("-G 1 -A nlp", "Access"),
        ("-G 1 -q normal -t 3-0", "MaxWall"),
        ("-G 5 -q long", "MaxTRESPerUser"),
        ("--total-gpus 13 -q normal", "MaxTRESPerUser"),
        ("--gpus a100:0", "MinTRESPerJob"),
    ],
)
def test_each_option_is_judged(cli, words, rule):
    reply = fit(cli, *IN_PAPER, *words.split())
    assert (reply["never"], reply["blockers"][0]["rule"]) == (True, rule)


def test_gpus_are_on_each_node_and_total_gpus_on_all(cli):
    def says(*words):
        return fit(cli, "-u", "ana", "-p", "burst", "-N", "2", *words)

    assert says("--gpus", "2")["never"]  # Its nodes have one GPU each.
    assert says("--total-gpus", "2")["partitions"][0]["nodes"] == ["cloud-1", "cloud-2"]


@pytest.mark.parametrize(
    "words, size",
    [
        (["--mem", "200G"], "--mem=200G"),
        (["--mem", "200 G"], "--mem=200G"),
        (["--mem=200", "GB"], "--mem=200G"),
        (["--mem", "200GiB"], "--mem=200G"),
        (["--mem", "200gb"], "--mem=200G"),
        (["--mem", "0.25T"], "--mem=256G"),
        (["--mem", "1500"], "--mem=1500M"),
        (["--mem-per-gpu", "1.5", "GiB"], "--mem-per-gpu=1536M"),
    ],
)
def test_sizes_are_offered_as_sbatch_spells_them(cli, words, size):
    assert fit(cli, *IN_PAPER, "-G", "a100", *words)["partitions"][0]["sbatch_flags"][-1] == size


def test_a_size_in_terabytes_is_too_much_and_not_an_error(cli):
    reply = fit(cli, *IN_PAPER, "-G", "a100", "--mem", "1.5T")
    assert reply["never"] and "no node has more than 500G of memory" in reply["explanation"]


@pytest.mark.parametrize(
    "words, named",
    [
        ("-d afterok:3", "--dependency=afterok:3"),
        ("--nice", "--nice"),
        ("--exclusive=user", "--exclusive=user"),
        ("--total-gpus a100:1,h100:1", "--gpus=a100:1,h100:1"),
    ],
)
def test_an_option_that_cannot_be_judged_is_named_and_passed_on(cli, words, named):
    words = [*IN_PAPER, "-G", "a100", *words.split()]
    reply = fit(cli, *words)
    assert reply["unchecked"] == [named]
    assert reply["partitions"][0]["command"].endswith(f" {named}")
    assert cli.output("fit", *words).endswith(f"Not checked:\n- {named}\n")


@pytest.mark.parametrize("flag", ["--licenses=matlab:2", "--array=1-50", "--switches=1", "--contiguous"])
def test_an_option_that_is_judged_or_has_no_bearing_is_only_passed_on(cli, flag):
    reply = fit(cli, *IN_PAPER, "-G", "a100", flag)
    assert reply["unchecked"] == [] and flag in reply["partitions"][0]["command"].split()


def test_an_option_of_a_later_release_is_an_error(cli):
    result = cli.run("fit", "--tres-per-task=gres/gpu:1")
    assert result.returncode == 2 and "Slurm 22.05 has no such option" in result.stderr


def test_a_gres_that_is_no_gpu_is_judged(cli):
    assert fit(cli, *IN_PAPER, "--gres", "gpu:a100:1,scratch:1T")["blockers"][0]["rule"] == "Gres"


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_the_command_pastes_into_a_shell(cli, tmp_path, shell):
    odd = ["--constraint=[ib|nvlink]&(ib|vram80gb)", "--exclude=a100-[01-02]"]
    passed_on = ["--job-name=ana's \"best\" run; $HOME `id` *", "--output=~/logs/%x #1!.out"]
    script = tmp_path / "my job (1).sh"
    script.write_text("#!/bin/sh\n")
    (tmp_path / "--exclude=a100-0").touch()  # The hostlist would match this, as a pattern.
    text = cli.screen("fit", *IN_PAPER, "-G", "a100", *odd, *passed_on, script, columns=60, NO_COLOR="1")
    [line] = [line for line in text.splitlines() if line.startswith("  sbatch ")]
    pasted = subprocess.check_output([shell, "-c", f'sbatch() {{ printf "%s\\n" "$@"; }}\n{line}'], cwd=tmp_path, text=True)
    assert sorted(pasted.splitlines()) == sorted([*PLACE, "--gres=gpu:a100:1", *odd, *passed_on, str(script)])


@pytest.mark.parametrize(
    "words, code, message",
    [
        ("--mem lots", 2, "--mem: 'lots' is not"),
        ("-G 1 --mem-per-gpu 4X", 2, "--mem-per-gpu: '4X' is not"),
        ("--mem-per-gpu 4G", 2, "--mem-per-gpu: the job has no GPUs"),
        ("-G 1 -n 1 -c 2 --cpus-per-gpu 2", 2, "--cpus-per-gpu: "),
        ("--gres gpu:a100:x:4", 2, "--gres: 'gpu:a100:x:4' is not"),
        ("--total-gpus 1 -N 2", 2, "--total-gpus: 1 is too few"),
        ("-N 3-1", 2, "--nodes: 1 is below"),
        ("-C ib&(nvlink", 2, "--constraint: "),
        ("-x a100-[01", 2, "--exclude: "),
        ("--nodelist nope", 5, "--nodelist: unknown node 'nope'"),
        ("-q nope", 5, "--qos: unknown QOS 'nope'"),
        ("--reservation nope", 5, "--reservation: unknown reservation 'nope'"),
        ("-p nope", 5, "unknown partition 'nope'"),
    ],
)
def test_a_bad_request_names_its_option(cli, words, code, message):
    result = cli.run("fit", "-u", "ana", *words.split())
    assert (result.returncode, result.stdout) == (code, "")
    assert message in result.stderr


@pytest.mark.parametrize("words", ["fit -u dev --gpus a100:4 -t 2h", "job 13"])
def test_times_in_sentences_are_local(cli, words):
    cli.env["TZ"] = "IST-5:30"
    [end] = [line for line in cli.output("job", "5").splitlines() if line.startswith("Ends by")]
    end = end.removeprefix("Ends by").strip()
    assert end.endswith(" IST") and f"Job 5 ends by {end}." in cli.run(*words.split()).stdout


@pytest.mark.parametrize(
    "words",
    ["fit -u cai --gpus h100:4", "fit -u ana -G a100", "fit -u dev -G 16", "limits -u ben", "reservations -u ana", "job 14"],
)
def test_only_commands_are_wider_than_the_terminal(cli, words):
    with cli.terminal(*words.split(), columns=60, NO_COLOR="1") as terminal:
        assert terminal.finish() in (0, 1)
        lines = terminal.text.splitlines()
    prose = [line for line in lines if "sbatch --" not in line and "scontrol update" not in line]
    assert len(prose) > 3 and max(map(cells, prose)) <= 60


def test_a_narrow_terminal_keeps_the_terms_of_an_offer(cli):
    text = cli.screen("fit", "-u", "ana", "-p", "scavenge", "-G", "a100", columns=50, NO_COLOR="1")
    assert "\n  in reservation paper, can be preempted\n" in text


@pytest.mark.parametrize(
    "words, method, fields, key",
    [
        ("limits -u ben", "ListLimits", {"user": "ben"}, "limits"),
        ("limits -a -A nlp", "ListLimits", {"account": "nlp"}, "limits"),
        ("reservations -u ana", "ListReservations", {"user": "ana"}, "reservations"),
        ("fit -u dev -G a100:4 -t 60", "FindCapacity", {"user": "dev", "gres": "gpu:a100:4", "time_limit_seconds": 3600}, "later"),
    ],
)
def test_json_is_what_the_api_says(cli, limits_daemon, words, method, fields, key):
    printed = json.loads(cli.run(*words.split(), "--json").stdout)
    assert printed[key] and printed[key] == limits_daemon.http.call(method, **fields)[key]


def test_srun_gives_the_command_for_a_shell(cli):
    assert f"  srun {' '.join(PLACE)} --gres=gpu:a100:1 --pty bash\n" in cli.output("fit", *IN_PAPER, "-G", "a100", "--srun")


@pytest.mark.parametrize(
    "status, code, said", [(0, 0, "Slurm does not refuse the first offer."), (1, 1, "Slurm refuses the first offer: no grant")]
)
def test_confirm_asks_sbatch_to_test_the_first_offer(cli, tmp_path, status, code, said):
    (tmp_path / "sbatch").write_text(f'#!/bin/sh\nprintf "%s\\n" "$@" >"$0.words"\necho no grant >&2\nexit {status}\n')
    (tmp_path / "sbatch").chmod(0o755)
    cli.env["PATH"] = str(tmp_path)
    result = cli.run("fit", *IN_PAPER, "-G", "a100", "--job-name=$(id); x", "--confirm")
    assert result.returncode == code and said in result.stdout
    words = (tmp_path / "sbatch.words").read_text().splitlines()
    assert words == ["--test-only", "--job-name=$(id); x", *PLACE, "--gres=gpu:a100:1", "--wrap=true"]


def test_confirm_without_sbatch_is_an_error(cli, tmp_path):
    cli.env["PATH"] = str(tmp_path)
    result = cli.run("fit", *IN_PAPER, "-G", "a100", "--confirm")
    assert result.returncode == 2 and "--confirm needs sbatch on PATH" in result.stderr
