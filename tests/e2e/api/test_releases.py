"""Every release gives the figures of fixtures/expected.json, in the API and in /metrics."""

import json

import pytest

from harness.api import warning_codes
from harness.daemon import Daemon
from harness.paths import FIXTURES, RELEASES


@pytest.fixture(scope="module", params=RELEASES)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def daemon(release):
    with Daemon("--replay", FIXTURES / release) as daemon:
        yield daemon.wait_ready()


@pytest.fixture
def expected(release):
    """With the exceptions that fixtures/README.md lists."""
    figures = json.loads((FIXTURES / "expected.json").read_text())
    if release in ("21.08", "22.05"):
        del figures["models"]["t4"]
        figures["cluster"].update(total=80, powered_down=0)
        figures["partitions"]["burst"].update(total=0, powered_down=0)
    if release == "21.08":
        figures["users"]["ben"]["running"] = 17
        figures["shards"] = {}
    if release == "25.11-untracked":
        figures["users"]["ana"]["running"] -= 4  # Job 9's GPUs, which a warning reports.
    return figures


def gpus_by(key, items):
    return {item[key]: item["gpus"] for item in items}


def gpu_counts(metrics, name, **labels):
    states = metrics.sum_by("state", name, **labels)
    return {"total": sum(states.values()), **states}


def test_cluster_and_models(daemon, expected):
    reply = daemon.http.call("ListGpuModels")
    assert reply["gpus"] == expected["cluster"]
    assert gpus_by("model", reply["models"]) == expected["models"]


def test_partitions(daemon, expected):
    partitions = daemon.http.call("ListPartitions")["partitions"]
    assert gpus_by("name", partitions) == expected["partitions"]


def test_users(daemon, expected):
    api = daemon.http
    users = api.call("ListUsers")["users"]
    assert gpus_by("name", users) == expected["users"]
    assert {user["name"]: user["shards"] for user in users if user["shards"]} == expected["shards"]
    in_research = api.call("ListUsers", partition="research")["users"]
    assert gpus_by("name", in_research) == expected["users_in_research"]


def test_gpu_metrics(daemon, expected):
    metrics = daemon.metrics()
    assert gpu_counts(metrics, "slurmlens_gpus") == expected["cluster"]
    assert gpu_counts(metrics, "slurmlens_node_gpus") == expected["cluster"]
    for model, counts in expected["models"].items():
        assert gpu_counts(metrics, "slurmlens_gpus", gpu_model=model) == counts
    for partition, counts in expected["partitions"].items():
        found = gpu_counts(metrics, "slurmlens_partition_gpus", partition=partition)
        assert found == (counts if counts["total"] else {"total": 0})


def test_job_metrics(daemon, expected):
    metrics = daemon.metrics()
    users = expected["users"]
    for state in ("running", "suspended", "pending"):
        by_user = {user: gpus[state] for user, gpus in users.items()}
        assert metrics.sum_by("user", "slurmlens_user_gpus", state=state) == by_user
        assert metrics.sum("slurmlens_account_gpus", state=state) == sum(by_user.values())
    pending = metrics.sum_by("reason_class", "slurmlens_pending_gpus")
    assert sum(pending.values()) == sum(gpus["pending"] for gpus in users.values())
    assert pending["eligible"] == sum(gpus["pending_eligible"] for gpus in users.values())


def test_promtool_has_no_complaint(daemon):
    assert daemon.metrics().promtool_complaints() == ""


def test_the_only_warning_is_for_gpus_that_no_job_accounts_for(daemon, release):
    warnings = ["unaccounted_gpus"] if release == "25.11-untracked" else []
    assert warning_codes(daemon.http.call("ListUsers")) == warnings


def test_status_names_the_release(daemon, release):
    status = daemon.http.call("GetStatus")
    assert status["slurm_version"].startswith(release.removesuffix("-untracked"))
    assert status["cluster_name"] == "lab"
