"""The client's views in a pipe. UPDATE_GOLDEN=1 rewrites the files in golden/."""

import json
import os
import re
import socket
from pathlib import Path

import pytest

from harness.api import column
from harness.cli import Cli, next_line
from harness.limits_site import LimitsSite
from harness.waiting import PATIENCE_SECONDS, wait_until

GOLDEN = Path(__file__).with_name("golden")
COMMANDS = {
    "nodes": [
        "-u ana",
        "nodes -u dev",
        "nodes -u dev --all",
        "nodes -u ana -p research --sort gpus",
        "nodes -u ben --gpu-model H100",
        "nodes -u ana -p research --sort cpus",
        "nodes -u ana -p research --sort memory",
        "nodes -u ana -p nowhere",
        "nodes --sort colour",
        "nodes -R",
        "nodes --reasons -p misc",
        "nodes -R --all",
    ],
    "gpus": [
        "gpus",
        "gpus -vp research",
        "gpus --verbose --gpu-model h100",
        "gpus --partition burst",
        "gpus -u ana -rp research",
        "gpus -u dev --resources",
        "gpus --freed -p research",
        "gpus --freed --gpu-model t4",
    ],
    "jobs": ["jobs", "jobs -u ana", "jobs -p cpu -t all", "jobs -t pd,suspended", "jobs --me -u ana"],
    "job": ["job 7", "job 2", "job 14", "job 14_5", "job 17", "job 26", "job 999", "job seven"],
    "cluster": ["partitions", "partitions --demand", "status"],
    "node": ["nodes a100-04", "nodes a100-[05-06] mixed-01", "nodes a100-[07-09]", "nodes a100-[1"],
    "history": ["history", "history -u ben,cai -t F,CA --noheader", "history --since 2026-01-01 -A nlp", "history -S soon"],
    "squeue": [
        "jobs -u ana,dev -t R,S -o %.6i|%10j|%.3t|%u|%a|%q|%P|%D|%C|%m|%b|%.11l|%R",
        "jobs -h -j 14_5,17+1,13.1,27_[1-9] -o %i,%A,%F,%K,%T",
        "jobs -A NLP -q capped,short --sort=-i -o %i:%q:%r:%Q",
        "jobs -n TYPED,uneven --nodelist a100-[02-07] -o %i:%N:%V:%S:%e",
        "jobs -p cpu,misc -S P,-gpus,-i --noheader -o %i:%P",
        "jobs --start -u ana",
        "jobs -u ana,bne -A nlpp -j 5,999 -o %i",
        "jobs -o %i%.5?",
        "jobs --sort x",
        "jobs --sort=colour",
        "jobs -w a100-01",
    ],
}
# On fixtures/limits, since these answers depend on the time.
COMMANDS_WITH_LIMITS = {
    "fit": [
        "fit -u ana --gpus a100:4 --cpus 8 --mem 100G --time 2h",
        "fit -u ben --gpus a100:4 --time 2h",
        "fit -u dev --cpus 8 --time 60",
        "fit -u ana --gpus t4 --nodes 2",
        "fit -u dev --gpus a100:4 --time 2h",
        "fit -u ana --gpus 16 -p research,vision --time 2h",
        "fit -u ana --gpus a100 -p research --licenses matlab:2",
        "fit -u ana --gpus a100:many",
        "fit -u ana --mem lots",
    ],
    "limits": ["limits -u ben", "limits -u ana -A vision", "limits --all", "limits -u ana --all"],
    "reservations": ["reservations -u ana", "reservations -u ben"],
    "advice": ["job 6", "job 12", "job 14", "job 17"],
}
MOVING = {
    "jobs": r" +(TIME|(?:\d+[dhms] ?)+|-)  (?=\S+$)",
    "node": r" +(TIME|(?:\d+[dhms] ?)+|-)  (?=\S+$)|\((?:\d+[dhms] )+ago\)",
    "job": r" +(TIME|(?:\d+[dhms] ?)+|-)  (?=\S+$)|(?<=^Should start    by) .* UTC, ",
    "cluster": r" +(LAST_READ|(?:\d+[dhms] ?)+ ago)",
}


@pytest.fixture
def cli(replay):
    return Cli(replay.wait_tried())


def transcript(cli, command):
    result = cli.run(*command.split())
    errors = "".join(f"[stderr] {line}\n" for line in result.stderr.splitlines())
    code = f"[exit {result.returncode}]\n" if result.returncode else ""
    return f"$ slurmlens {command}\n{result.stdout}{errors}{code}"


def check_golden(name, text):
    if os.environ.get("UPDATE_GOLDEN"):
        (GOLDEN / f"{name}.txt").write_text(text)
    assert text == (GOLDEN / f"{name}.txt").read_text()


@pytest.mark.parametrize("name", COMMANDS)
def test_golden(cli, name):
    text = "\n".join(transcript(cli, command) for command in COMMANDS[name])
    text = re.sub(rf"\S+ at {re.escape(cli.address)}", "<version> at <address>", text)
    text = re.sub(r"^(history .* )\d( +0)$", r"\1N\2", text, flags=re.MULTILINE)  # It runs after two other sources.
    if name in MOVING:
        text = re.sub(MOVING[name], " <time> ", text, flags=re.MULTILINE).replace(" \n", "\n")
    check_golden(name, text)


@pytest.mark.parametrize("name", COMMANDS_WITH_LIMITS)
def test_golden_with_limits(start_daemon, tmp_path, name):
    site = LimitsSite(tmp_path / "site")
    cli = Cli(start_daemon("--replay", site.folder, "--interval", "1h").wait_ready().wait_tried())

    def hours_ahead(time):
        hours = site.hours_until(f"{time[1]}T{time[2]}:00Z")
        return f"<now + {round(hours)}h>".ljust(0 if time[3] else len(time[0]))

    text = "\n".join(transcript(cli, command) for command in COMMANDS_WITH_LIMITS[name])
    check_golden(name, re.sub(r"(\d{4}-\d\d-\d\d) (\d\d:\d\d)(:\d\d UTC)?", hours_ahead, text))


@pytest.mark.parametrize(
    "command, method, fields, key",
    [
        ("nodes -u ana", "ListNodes", {"user": "ana", "available": True}, "nodes"),
        ("gpus -ru dev", "ListNodes", {"user": "dev", "available": True}, "nodes"),
        ("gpus -p research", "ListGpuModels", {"partition": "research"}, "models"),
        ("gpus -v", "ListUsers", {}, "users"),
        ("jobs -t all", "ListJobs", {}, "jobs"),
        ("history", "ListFinishedJobs", {}, "jobs"),
        ("nodes a100-05", "ListNodes", {"names": "a100-05"}, "nodes"),
        ("job 2", "GetJob", {"id": "2", "detail": True}, "job"),
        ("fit -u ana --gpus 2", "FindCapacity", {"user": "ana", "gpus": 2}, "partitions"),
        ("partitions", "ListPartitions", {}, "partitions"),
        ("status", "GetStatus", {}, "slurm_version"),
    ],
)
def test_json_is_what_the_api_says(cli, replay, command, method, fields, key):
    printed = json.loads(cli.output(*command.split(), "--json"))
    assert printed[key] and printed[key] == replay.http.call(method, **fields)[key]


@pytest.mark.parametrize("words", [["jobs", "-h", "-u", "", "-o", "%i"], ["history", "-t", "R"]])
def test_a_filter_that_lacks_its_value_selects_nothing(cli, words):
    result = cli.run(*words)
    assert (result.returncode, result.stdout) == (2, "")
    assert len(cli.output("jobs", "-u", "").splitlines()) == 26


def test_me_is_the_account_that_runs_it(slurm, monitor):
    slurm.set_job("7", USER=Path("/proc/self").owner())
    jobs = json.loads(Cli(monitor().wait_ready()).output("jobs", "--me", "--json"))["jobs"]
    assert column(jobs, "id") == ["7"]


def test_without_accounting_the_caller_still_sees_nodes(slurm, monitor):
    slurm.drop_accounting()
    config = slurm.read("scontrol-config.txt")
    slurm.write("scontrol-config.txt", re.sub(r"(AccountingStorageEnforce +=).*", r"\1 none", config))
    assert "a100-03" in Cli(monitor().wait_ready().wait_tried()).output()


def test_node_names_sort_naturally(slurm, monitor):
    for old, new in {"a100-01": "a100-10", "a100-02": "a100-9"}.items():
        for file in ("sinfo.txt", "scontrol-nodes.txt"):
            slurm.replace(file, old, new)
    table = Cli(monitor().wait_ready().wait_tried()).output("-u", "ana", "--all")
    assert re.findall(r"^a100-(\d+)", table, re.MULTILINE) == "03 04 05 06 07 9 10".split()


def test_a_queue_of_several_pages_is_whole(slurm, start_daemon):
    ids = [str(n) for n in range(1000, 11500)]
    slurm.add_jobs(*ids, like="26", USER="eve")
    daemon = start_daemon("--slurm-bin", slurm.folder, "--interval", "1h").wait_ready()
    rows = Cli(daemon).output("jobs", "-u", "eve").splitlines()[1:]
    assert [row.split()[0] for row in rows] == ids


@pytest.mark.parametrize("words", [["jobs"], ["gpus", "--json"], ["gpus", "--watch"], ["--help"]])
def test_a_closed_pipe_is_no_error(cli, words):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer) as pipe:
        result = cli.run(*words, stdout=pipe)
    assert (result.returncode, result.stderr) == (0, "")


def test_a_full_disk_is_an_error(cli):
    with open("/dev/full", "w") as full:
        result = cli.run("gpus", stdout=full)
    assert result.returncode == 5 and "No space left" in result.stderr


def test_a_watch_in_a_pipe_prints_a_line_of_json_each_time(cli):
    with cli.start("gpus", "--json", "--watch", "0.1") as process:
        assert [json.loads(next_line(process.stdout))["gpus"]["total"] for _ in "12"] == [82, 82]
        process.stdout.close()
        assert process.wait(PATIENCE_SECONDS) == 0


def test_stale_data_is_flagged_on_stderr(slurm, monitor):
    daemon = monitor().wait_ready()
    fresh = Cli(daemon).output("gpus")
    slurm.fail()
    wait_until(lambda: daemon.source("nodes")["stale"], "stale data")
    result = Cli(daemon).run("gpus")
    assert (result.returncode, result.stdout) == (0, fresh)
    assert "warning: the data is stale" in result.stderr


def test_status_says_stale_in_place_of_ready_and_still_succeeds(slurm, monitor):
    daemon = monitor().wait_ready()
    slurm.fail()
    wait_until(lambda: daemon.source("nodes")["stale"], "stale data")
    result = Cli(daemon).run("status")
    assert result.stdout.splitlines()[0].endswith(f"{daemon.grpc.address}, stale")
    assert result.returncode == 0


def test_missing_data_is_not_an_idle_cluster(slurm, monitor):
    slurm.fail()
    cli = Cli(monitor().wait_tried())
    for command in ("nodes", "gpus", "jobs", "partitions"):
        result = cli.run(command)
        assert (result.returncode, result.stdout) == (5, "")
    status = cli.run("status")
    assert status.returncode == 1 and "not ready" in status.stdout


@pytest.mark.parametrize("words", [[], ["gpus", "--watch"], ["wait", "7", "--reconnect", "0.1"]])
def test_with_no_daemon_it_says_where_it_looked(tmp_path, words):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))  # Ours, and not listening.
        for address in (f"unix:{tmp_path}/none", f"127.0.0.1:{held.getsockname()[1]}"):
            result = Cli(address).run(*words)
            assert (result.returncode, result.stdout) == (4, "")
            assert f"no daemon answers at {address}" in result.stderr
            assert "systemctl start slurmlensd" in result.stderr


def test_the_flag_overrides_the_variable(cli, tmp_path):
    assert Cli(f"unix:{tmp_path}/none").output("gpus", "--server", cli.address) == cli.output("gpus")
