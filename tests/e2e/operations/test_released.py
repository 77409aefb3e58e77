"""The build still has all that tests/released lists, and still reads the files kept there."""

import re
import shutil
import string

import pytest

from harness.api import column, pick, replicas, warning_codes
from harness.certificates import Authority
from harness.daemon import Daemon, run_to_exit
from harness.http_client import HttpClient
from harness.metrics import Metrics
from harness.paths import FIXTURES
from harness.tokens import TOKEN, WRONG_TOKEN, write_secret
from released import lists

CONFIG = (lists.FOLDER / "slurmlensd.toml").read_text()
LATER_KEYS = "".join(path.read_text() for path in sorted(lists.FOLDER.glob("slurmlensd-*.toml")))
GPUS = {
    "total": 82,
    "allocated": 35,
    "idle": 13,
    "planned": 0,
    "stranded": 4,
    "reserved": 8,
    "powered_down": 2,
    "unavailable": 20,
}


@pytest.fixture(scope="module")
def daemon():
    with Daemon("--replay", lists.REPLAY, *lists.EVERY_SOURCE) as daemon:
        yield daemon.wait_tried()


def gpu_counts(api):
    gpus = api.call("ListGpuModels")["gpus"]
    return {state: gpus[state] for state in GPUS}


@pytest.mark.native
@pytest.mark.parametrize("kind", lists.BUILT)
def test_no_released_name_is_gone(kind):
    released = lists.released(kind)
    assert released
    assert lists.missing(released, lists.BUILT[kind]()) == []


def test_a_lost_name_type_or_label_is_missing_and_an_addition_is_not():
    released = {"gone": [], "jobs": ["gauge", "user"], "gpus": ["gauge"]}
    built = {"new": [], "jobs": ["counter"], "gpus": ["gauge", "model"]}
    assert lists.missing(released, built) == ["gone", "jobs gauge", "jobs user"]


def test_the_configuration_sets_every_released_key():
    assert set(re.findall(r"^([-\w]+) =", CONFIG + LATER_KEYS, re.MULTILINE)) == set(lists.released("config-keys"))


@pytest.mark.parametrize("unset", [["token-file"], ["user", "password-file"]])  # They exclude each other.
def test_the_later_keys_take_their_values(tmp_path, unset):
    Authority(tmp_path / "site")
    write_secret(tmp_path / "secret", TOKEN)
    config = tmp_path / "slurmlensd.toml"
    config.write_text(string.Template(LATER_KEYS).substitute(folder=tmp_path))
    result = run_to_exit("--check-config", "--config", config, *(word for key in unset for word in (f"--gpu-usage-{key}", "")))
    assert result.returncode == 0, result.stdout


def test_the_configuration_takes_effect(start_daemon, tmp_path):
    site = Authority(tmp_path / "site")
    site.issue("server")
    write_secret(tmp_path / "tokens", TOKEN)
    shutil.copytree(lists.REPLAY, tmp_path / "replay")
    for name in ("sinfo-N.json", "sinfo.json"):  # What write-cache saves.
        shutil.copy(FIXTURES / "25.11" / name, tmp_path / "replay")
    for name in ("read-cache", "write-cache"):
        (tmp_path / name).mkdir()
    config = tmp_path / "slurmlensd.toml"
    config.write_text(string.Template(CONFIG).substitute(folder=tmp_path))

    daemon = start_daemon("--config", config, http=None, grpc=None).wait_tried()

    sources = {source["name"]: source for source in daemon.http.call("GetStatus")["sources"]}
    assert [name for name, source in sources.items() if not source["up"]] == []
    hours = {name: sources[name]["period_seconds"] / 3600 for name in ("nodes", "layout", "cache")}
    assert hours == {"nodes": 2, "layout": 3, "cache": 4}
    saved = (tmp_path / "write-cache/sinfo.json").read_bytes()
    assert saved == (tmp_path / "replay/sinfo.json").read_bytes()

    tcp = daemon.addresses("http", count=2)[1]
    by_token = HttpClient(tcp, tls=site.anonymous, token=TOKEN)
    by_certificate = HttpClient(tcp, tls=site.issue("dashboard"))
    for api in (daemon.http, daemon.grpc, by_token, by_certificate):
        assert gpu_counts(api) == GPUS
    wrong = HttpClient(tcp, tls=site.anonymous, token=WRONG_TOKEN)
    assert wrong.error("ListGpuModels").status == "UNAUTHENTICATED"

    metrics = Metrics(HttpClient(daemon.addresses("metrics")[0]).request("/metrics").body.decode())
    assert metrics.sum("slurm_gpus_total") == 82
    assert metrics.sum("slurmlens_licenses_configured") == 10
    assert metrics.sum("slurmlens_node_gpus") is None


def test_every_source_reads_the_replay_without_a_loss(daemon):
    status = daemon.http.call("GetStatus")
    assert pick(status, "slurm_version", "cluster_name", "ready") == ("25.11.7", "lab", True)
    assert warning_codes(status) == []
    health = {source["name"]: pick(source, "up", "skipped_records") for source in status["sources"]}
    for name in ("nodes", "jobs", "layout", "associations", "scheduler", "fairshare", "licenses"):
        assert health[name] == (True, 0), name


def test_the_replay_gives_its_nodes_and_partitions(daemon):
    api = daemon.http
    assert gpu_counts(api) == GPUS
    partitions = api.call("ListPartitions")["partitions"]
    assert {partition["name"]: partition["gpus"]["total"] for partition in partitions} == {
        "research": 64,
        "debug": 8,
        "vision": 8,
        "misc": 16,
        "secret": 4,
        "closed": 4,
        "burst": 2,
        "cpu": 0,
        "empty": 0,
    }


def test_the_replay_gives_its_accounts_and_groups(daemon):
    def usable(user):
        return set(column(daemon.http.call("ListPartitions", user=user)["partitions"], "name"))

    assert usable("ben") - usable("dev") == {"misc"}
    assert usable("ana") - usable("ben") == {"debug", "vision"}


def test_the_replay_gives_its_jobs(daemon):
    api = daemon.http
    users = api.call("ListUsers")["users"]
    gpus = {user["name"]: pick(user["gpus"], "running", "pending") for user in users}
    assert gpus == {"ana": (9, 24), "ben": (16, 18), "cai": (7, 114), "dev": (0, 0)}
    uneven = api.job("7", detail=True)
    assert replicas(uneven, "node", "gpu_indices") == {
        "uneven": [("a100-02", list(range(8))), ("a100-03", [0, 1, 2])]
    }
    assert column(uneven["steps"], "name") == ["batch"]
    assert pick(api.job("2"), "state", "exit_code") == ("FAILED", 3)


def test_the_replay_gives_its_reservations_and_statistics(daemon):
    metrics = daemon.metrics()
    reserved = metrics.sum_by("reservation", "slurmlens_reservation_nodes")
    assert reserved == {"patching": 1, "deadline": 1}
    assert metrics.sum("slurmlens_controller_jobs_total", event="submitted") == 108
    assert metrics.sum("slurmlens_account_shares_ratio", account="nlp") == 0.25
    assert metrics.sum("slurmlens_licenses", license="matlab", state="used") == 2
