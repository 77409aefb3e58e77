"""Flags and the configuration file."""

import re
import subprocess

import pytest

from harness.api import column
from harness.cli import CLIENT
from harness.daemon import FREE_PORT, PROGRAM, run_to_exit
from harness.http_client import HttpClient
from harness.paths import FIXTURES, ROOT
from harness.waiting import wait_until

BAD_CONFIGURATION = 78
REPLAY = ("--replay", FIXTURES / "25.11")


@pytest.fixture
def config(tmp_path):
    """Writes a configuration file, and returns the flags that name it."""

    def write(text):
        (tmp_path / "slurmlensd.toml").write_text(text)
        return "--config", tmp_path / "slurmlensd.toml"

    return write


def assert_refused(flags, mention):
    result = run_to_exit("--check-config", *flags)
    assert result.returncode == BAD_CONFIGURATION, result.stdout
    assert mention in result.stdout


@pytest.mark.parametrize(
    "flag, value",
    [
        ("--colour", "red"),
        ("--interval", "soon"),
        ("--interval", "0s"),
        ("--max-age", "-1m"),
        ("--privacy", "some"),
        ("--gpu-gres", "gres/dcu"),
        ("--gpu-gres", "gpu,shard"),
        ("--gpu-gres", ","),
        ("--http", "127.0.0.1"),
        ("--grpc", "127.0.0.1:70000"),
        ("--admins", "root,no-such-user"),
        ("--token-file", "/no/such/file"),
        ("--token-file", "/"),
        ("--tls-cert", "/no/such/file"),
        ("--max-connections", "0"),
        ("--max-connections-per-user", "-1"),
        ("--max-command-output", "plenty"),
        ("--log-level", "loud"),
    ],
)
def test_a_bad_flag_is_named(flag, value):
    assert_refused([f"{flag}={value}"], flag.removeprefix("--"))


@pytest.mark.parametrize(
    "text, mention",
    [
        ('intervall = "30s"', "intervall"),
        ('interval = "soon"', "interval"),
        ('no-node-metrics = "perhaps"', "no-node-metrics"),
        ("interval = ", "slurmlensd.toml"),
    ],
)
def test_a_bad_key_is_named(config, text, mention):
    assert_refused(config(text), mention)


def test_a_missing_configuration_file_is_named(tmp_path):
    assert_refused(["--config", tmp_path / "absent.toml"], "absent.toml")


def test_a_bad_key_also_ends_a_real_start(config):
    result = run_to_exit(*REPLAY, "--http", FREE_PORT, "--grpc", FREE_PORT, *config("colour = 1"))
    assert result.returncode == BAD_CONFIGURATION


@pytest.mark.parametrize("flag", ["--http", "--grpc"])
@pytest.mark.parametrize("address", ["0.0.0.0:0", "[::]:0"])
def test_the_api_is_refused_beyond_loopback_unless_the_admin_opts_out(flag, address):
    assert_refused([flag, address], "loopback")
    assert_refused([flag, address, "--admins", "0"], "--allow-unauthenticated")
    assert run_to_exit("--check-config", flag, address, "--allow-unauthenticated").returncode == 0


def test_the_defaults_in_the_example_file_are_valid(config):
    example = (ROOT / "deploy/slurmlensd.toml").read_text()
    uncommented = re.sub(r"^#(?=\w)", "", example, flags=re.MULTILINE)
    assert '\ninterval = "30s"\n' in uncommented
    assert run_to_exit("--check-config", *config(uncommented)).returncode == 0


def test_metrics_are_allowed_beyond_loopback():
    assert run_to_exit("--check-config", "--metrics", "0.0.0.0:0").returncode == 0


def test_check_config_binds_nothing(replay):
    taken = ("--http", replay.http.address, "--grpc", replay.grpc.address)
    assert run_to_exit("--check-config", *taken).returncode == 0


@pytest.mark.parametrize(
    "flags, env, mention",
    [
        (["--slurm-bin", "/no/such/folder"], {}, "slurm-bin: cannot run /no/such/folder/sinfo"),
        (["--slurm-bin", ROOT], {}, "slurm-bin: cannot run"),
        (["--interval", "1ms"], {}, "interval is only 0.001 s"),
        (["--layout-interval", "500ms"], {}, "layout-interval is only 0.5 s"),
        (["--command-timeout", "60ms"], {}, "command-timeout is only 0.06 s"),
        ([], {"SLURM_CONF": "/no/such/slurm.conf"}, "SLURM_CONF: "),
    ],
)
def test_an_unlikely_setting_is_allowed_with_a_warning(flags, env, mention):
    result = run_to_exit("--check-config", *flags, env=env)
    assert result.returncode == 0
    assert f"warning: {mention}" in result.stdout


def test_likely_settings_get_no_warning(slurm):
    result = run_to_exit("--check-config", "--slurm-bin", slurm.folder, "--interval", "5s")
    assert result.stdout == "the configuration is valid\n"


def test_the_log_names_sinfo_and_after_a_reload_at_debug_each_command_with_its_time(config, slurm, monitor):
    daemon = monitor(*config("")).wait_ready()
    assert f"runs {slurm.folder}/sinfo\n" in daemon.log()
    assert "debug" not in daemon.log()
    slurm.fail("sacctmgr")
    config('log-level = "debug"')
    assert daemon.reload()
    for outcome, command in (("ran", "squeue --all --local"), ("failed", "sacctmgr --parsable2 show config")):
        wait_until(lambda: re.search(rf"debug: {outcome} in \d+\.\d+ s: {slurm.folder}/{command}", daemon.log()), command)
    assert "\x1f" not in daemon.log()


@pytest.mark.parametrize("program", [PROGRAM, CLIENT])
def test_the_version_has_a_commit_of_this_history(program):
    found = re.fullmatch(rf"{program.name} [\d.]+ \(commit (\w+)(-modified)?\)\n", run_to_exit("--version", program=program).stdout)
    if (ROOT / ".git").exists():
        subprocess.run(["git", "-C", ROOT, "cat-file", "-e", f"{found[1]}^{{commit}}"], check=True)
    assert found


def test_version(replay):
    result = run_to_exit("--version")
    assert result.returncode == 0
    assert re.findall(r"\d+\.\d+\.\d+", result.stdout) == [replay.http.call("GetStatus")["version"]]


def test_every_setting_can_come_from_the_file(config, slurm, start_daemon):
    slurm.update("sinfo.txt", {"NODELIST": "plain-01"}, AVAIL_FEATURES="p40", ACTIVE_FEATURES="p40")
    flags = config(
        f"""
        http = ["{FREE_PORT}"]
        grpc = "{FREE_PORT}"
        slurm-bin = "{slurm.folder}"
        interval = "2h"
        gpu-model-features = ["k80", "p40"]
        no-node-metrics = true
        """
    )
    daemon = start_daemon(*flags, http=None, grpc=None).wait_ready()
    assert daemon.source("nodes")["period_seconds"] == 7200
    node = daemon.grpc.call("GetNode", name="plain-01")["node"]
    assert column(node["gpu_models"], "model") == ["p40"]
    metrics = daemon.metrics()
    assert metrics.sum("slurmlens_gpus", gpu_model="p40") == 4
    assert metrics.sum("slurmlens_node_gpus") is None


def test_a_flag_overrides_the_file(config, start_daemon):
    daemon = start_daemon(*REPLAY, "--interval", "1h", *config('interval = "2h"')).wait_ready()
    assert daemon.source("nodes")["period_seconds"] == 3600


def test_addresses_can_be_unix_sockets_and_can_repeat(start_daemon, tmp_path):
    daemon = start_daemon(
        *REPLAY, "--http", FREE_PORT, http=f"unix:{tmp_path}/http", grpc=f"unix:{tmp_path}/grpc"
    ).wait_ready()
    addresses = daemon.addresses("http", count=2)
    assert f"unix:{tmp_path}/http" in addresses
    for api in (daemon.grpc, *map(HttpClient, addresses)):
        assert api.call("ListGpuModels")["gpus"]["total"] == 82
