"""A caller is shown nothing that Slurm would hide."""

import os
import re

import pytest

from harness.api import ApiError, column
from harness.waiting import wait_until

JOB_QUERIES = [
    ("ListJobs", {}),
    ("ListJobs", {"ids": ["7", "999"], "users": ["ana"]}),
    ("ListFinishedJobs", {}),
    ("ListUsers", {}),
    ("ListAccounts", {}),
    ("GetJob", {"id": "7"}),
    ("GetJob", {"id": "999"}),
    ("GetJob", {"id": "7", "detail": True, "max_age_seconds": 0}),
    ("BatchGetJobs", {"ids": ["7", "999"]}),
    ("WaitJob", {"id": "2"}),
]
NODE_QUERIES = [
    ("ListNodes", {}),
    ("GetNode", {"name": "a100-01"}),
    ("ListPartitions", {}),
    ("ListGpuModels", {}),
    ("FindCapacity", {}),
    ("ListReservations", {}),
]
PEOPLE = re.compile(r'"(ana|ben|cai|dev|nlp|guests)"')


def make_jobs_private(slurm):
    slurm.make_private("jobs")


def assert_only_totals_are_public(daemon):
    assert daemon.http.call("ListGpuModels")["gpus"]["allocated"] == 35
    assert daemon.metrics().sum("slurmlens_gpus", state="allocated") == 35
    for api in (daemon.http, daemon.grpc):
        assert [node for node in api.call("ListNodes")["nodes"] if node["job_ids"]] == []
        assert api.call("GetNode", name="a100-01")["node"]["job_ids"] == []
    for target in ("/metrics", "/v1/nodes", "/v1/partitions", "/v1/status"):
        assert not PEOPLE.search(daemon.http.request(target).body.decode())


def test_private_jobs_need_a_known_caller(slurm, monitor):
    make_jobs_private(slurm)
    daemon = monitor().wait_ready()
    for api in (daemon.http, daemon.grpc):
        for method, fields in JOB_QUERIES:
            assert api.error(method, **fields).status == "UNAUTHENTICATED"
        for fields in ({"ids": ["7"]}, {"user": "ben"}):
            with api.watch(**fields) as stream, pytest.raises(ApiError, match="UNAUTHENTICATED"):
                next(stream)
    assert slurm.lookups() == []
    assert "jobs" in daemon.http.call("GetStatus")["private_data"]
    assert_only_totals_are_public(daemon)


def test_everything_is_withheld_until_the_configuration_is_read(slurm, monitor):
    slurm.fail("scontrol")
    daemon = monitor().wait_tried()
    for api in (daemon.http, daemon.grpc):
        for method, fields in JOB_QUERIES + NODE_QUERIES:
            error = api.error(method, **fields)
            assert error.status == "UNAVAILABLE"
            assert "--privacy open" in error.message
        assert api.error("ListLimits").status == "UNAVAILABLE"
    assert [name for name in daemon.metrics().types if "gpus" in name or "node" in name] == []
    slurm.recover()
    assert daemon.wait_ready().http.call("ListNodes")["total_size"] == 18


def test_a_replay_without_the_configuration_serves_its_nodes(slurm, start_daemon):
    (slurm.folder / "scontrol-config.txt").unlink()
    daemon = start_daemon("--replay", slurm.folder).wait_tried()
    assert daemon.http.error("ListJobs").status == "UNAVAILABLE"
    assert_only_totals_are_public(daemon)


def test_jobs_are_withheld_until_slurmdbds_rules_are_read_or_stated(slurm, monitor):
    slurm.fail("sacctmgr")
    daemon = monitor().wait_ready()
    error = daemon.http.error("ListJobs")
    assert error.status == "UNAVAILABLE" and "--slurmdbd-private-data" in error.message
    assert_only_totals_are_public(daemon)
    assert monitor("--slurmdbd-private-data", "none").wait_ready().http.job("7")
    slurm.recover()
    wait_until(lambda: daemon.http.attempt("ListJobs"), "jobs to be public")


@pytest.mark.parametrize(
    "prepare", [make_jobs_private, lambda slurm: slurm.fail("scontrol")], ids=["private", "unread"]
)
def test_privacy_open_publishes_everything(slurm, monitor, prepare):
    prepare(slurm)
    daemon = monitor("--privacy", "open").wait_ready()
    assert daemon.http.call("GetJob", id="7")["job"]["user"] == "ben"
    assert daemon.metrics().sum("slurmlens_user_gpus", user="ben", state="running") == 16


def test_a_change_of_private_data_is_followed_and_ends_a_watch(slurm, monitor, transport):
    daemon = monitor("--layout-interval", "100ms").wait_ready()
    api = daemon.client(transport)
    assert api.call("ListJobs")["jobs"] and daemon.metrics().sum("slurmlens_user_gpus")
    with api.watch(ids=["7"]) as stream:
        assert next(stream)["job"]["user"] == "ben"
        make_jobs_private(slurm)
        with pytest.raises(ApiError, match="UNAUTHENTICATED"):
            next(stream)
    assert api.error("ListJobs").status == "UNAUTHENTICATED"
    assert_only_totals_are_public(daemon)
    slurm.make_private("none")
    wait_until(lambda: api.attempt("ListJobs"), "jobs to be public again")


def test_the_stricter_of_controller_and_slurmdbd_holds(slurm, monitor):
    slurm.make_private("jobs", "sacctmgr-config.txt")
    daemon = monitor().wait_ready()
    assert daemon.http.error("ListJobs").status == "UNAUTHENTICATED"
    assert_only_totals_are_public(daemon)


def test_an_admin_is_known_only_on_a_unix_socket(slurm, monitor, transport, tmp_path):
    make_jobs_private(slurm)
    daemon = monitor("--admins", str(os.geteuid()), **{transport: f"unix:{tmp_path}/s"}).wait_ready()
    assert {"ana", "ben"} <= set(column(daemon.client(transport).call("ListUsers")["users"], "name"))
    over_tcp = daemon.grpc if transport == "http" else daemon.http
    assert over_tcp.error("ListUsers").status == "UNAUTHENTICATED"
