"""FindCapacity and waiting jobs on the site with limits, which fixtures/README.md describes."""

import shlex

import pytest

from harness.api import column, pick, warning_codes
from harness.limits_site import DAY, HOUR


@pytest.fixture
def api(limits_daemon):
    return limits_daemon.http


def a100s(user, gpus, **fields):
    return {"user": user, "gpus": gpus, "gpu_model": "a100", **fields}


@pytest.mark.parametrize(
    "fields, how, node, flags",
    [
        (
            {"user": "ana", "gpu_model": "l40s", "time_limit_seconds": HOUR, "partition": "misc"},
            "idle",
            "shard-01",
            "--partition=misc --gres=gpu:l40s:1 --time=1:00:00",
        ),
        (
            {"user": "dev", "cpus": 4, "time_limit_seconds": HOUR},
            "backfill",
            "cpu-002",
            "--partition=cpu --cpus-per-task=4 --time=1:00:00",
        ),
        (a100s("ana", 8), "reservation", "a100-07", "--partition=research --reservation=paper --gres=gpu:a100:8"),
        ({"user": "dev", "gpu_model": "t4"}, "boot", "cloud-1", "--partition=burst --gres=gpu:t4:1"),
        (
            {"user": "dev", "partition": "shared", "time_limit_seconds": HOUR},
            "oversubscription",
            "cpu-003",
            "--partition=shared --time=1:00:00",
        ),
        (a100s("dev", 2), "preemption", "a100-05", "--partition=research --gres=gpu:a100:2"),
        # ben holds all that his default QOS allows.
        (a100s("ben", 2), "preemption", "a100-05", "--partition=research --qos=long --gres=gpu:a100:2"),
    ],
)
def test_each_way_to_start_now(api, fields, how, node, flags):
    reply = api.call("FindCapacity", **fields)
    assert pick(reply, "fits", "never", "blockers", "later", "unchecked") == (True, False, [], [], [])
    assert pick(reply["partitions"][0], "how", "nodes", "sbatch_flags") == (how, [node], flags.split())
    assert warning_codes(reply) == []


def test_an_offer_that_could_be_preempted_says_so_and_comes_later(api):
    offers = api.call("FindCapacity", **a100s("ana", 8))["partitions"]
    assert [pick(offer, "name", "qos", "reservation", "preemptible") for offer in offers] == [
        ("research", "normal", "paper", False),
        ("scavenge", "scavenger", "paper", True),
    ]


def test_a_job_without_gpus_keeps_off_gpu_nodes_if_it_can(api):
    offers = api.call("FindCapacity", user="ana", cpus=4, time_limit_seconds=HOUR)["partitions"]
    assert column(offers, "nodes") == [["cpu-002"], ["cpu-003"]]


def test_the_whole_request_is_in_the_flags_and_quoted_in_the_command(api):
    reply = api.call(
        "FindCapacity",
        user="ana",
        gres="gpu:a100:1,scratch:0",
        tasks=2,
        cpus_per_task=3,
        memory="1.5 GiB",
        constraint="nvlink&(vram80gb|ib)",
        exclude="a100-[06-07]",
    )
    offer = reply["partitions"][0]
    assert offer["nodes"] == ["a100-05"]
    assert {
        "--gres=gpu:a100:1,scratch:0",
        "--ntasks=2",
        "--cpus-per-task=3",
        "--mem=1536M",
        "--constraint=nvlink&(vram80gb|ib)",
    } <= set(offer["sbatch_flags"])
    assert "'--constraint=nvlink&(vram80gb|ib)'" in offer["command"]
    assert shlex.split(offer["command"]) == ["sbatch", *offer["sbatch_flags"]]
    assert reply["unchecked"] == []


@pytest.mark.parametrize(
    "size, flag", [("200G", "200G"), ("200 G", "200G"), ("200GiB", "200G"), ("0.25T", "256G"), ("500", "500M")]
)
def test_spellings_of_a_size(api, size, flag):
    offer = api.call("FindCapacity", **a100s("ana", 1, memory=size))["partitions"][0]
    assert f"--mem={flag}" in offer["sbatch_flags"]


@pytest.mark.parametrize(
    "fields, rule, words, hours",
    [
        (a100s("ben", 1, qos="normal"), "MaxTRESPerUser", "User ben holds 12 of the 12 GPUs", 3),
        (a100s("dev", 4), "GrpTRES", "User dev holds 8 of the 10 GPUs", 10),
        # Job 11 takes both nodes in 4 hours, for 2.
        ({"user": "dev", "partition": "cpu", "time_limit_seconds": 5 * HOUR}, "Priority", "at most 3h", 6),
        ({"user": "ana", "gpu_model": "l40s", "time_limit_seconds": DAY}, "Reservation", "for firmware", 16),
        ({"user": "ben", "reservation": "course"}, "ReservationNotBegun", "course begins", 48),
        # All 50 tasks of array 15 come first, for 2 hours each.
        ({"user": "ana", "gpu_model": "v100"}, "Resources", "has an idle v100 GPU", 100),
        (a100s("ana", 8, nodes=2, qos="scavenger"), "Resources", "No node of partition scavenge", 10),
    ],
)
def test_a_job_that_must_wait_learns_why_and_until_when(api, limits_site, fields, rule, words, hours):
    reply = api.call("FindCapacity", **fields)
    assert pick(reply, "fits", "never", "partitions") == (False, False, [])
    blocker = reply["blockers"][0]
    assert pick(blocker, "rule", "permanent") == (rule, False)
    assert words in blocker["message"] and blocker["message"] in reply["explanation"]
    assert limits_site.hours_until(reply["later"][0]["expected_start_time"]) == hours
    assert "estimate" in reply["explanation"]
    again = api.call("FindCapacity", **reply["nearest"]["request"])
    offer = reply["nearest"]["partition"]
    assert again["partitions"][0] | {"costs": offer["costs"], "unchecked": again["unchecked"]} == offer


def test_a_blocker_has_the_numbers_of_an_accounts_limit(api):
    blockers = api.call("FindCapacity", **a100s("ben", 8, qos="scavenger"))["blockers"]
    assert pick(blockers[0], "rule", "partition", "account", "needed") == ("GrpTRES", "scavenge", "nlp", 8)
    assert pick(blockers[0]["limit"], "scope", "name", "resource", "limit", "used") == (
        ("association", "nlp", "gres/gpu", 40, 36)
    )


@pytest.mark.parametrize(
    "fields, rule",
    [
        ({"user": "ana", "gpus": 9}, "Hardware"),
        ({"user": "ana", "gpu_model": "b200"}, "Hardware"),
        ({"user": "ana", "constraint": "nvlink&tpu"}, "Constraint"),
        ({"user": "ana", "account": "nlp"}, "Access"),
        ({"user": "ben", "reservation": "paper"}, "Access"),
        ({"user": "dev", "qos": "long"}, "Access"),
        ({"user": "dev", "total_gpus": 11}, "GrpTRES"),
        ({"user": "dev", "partition": "burst", "time_limit_seconds": 3 * DAY}, "MaxWall"),
        ({"user": "ana", "gpus": 3, "gpu_model": "h100", "qos": "normal"}, "MaxTRESPerUser"),
        ({"user": "ana", "partition": "research"}, "MinTRESPerJob"),
        ({"user": "ana", "partition": "interactive", "cpus": 9}, "MaxTRESPerJob"),
        ({"user": "ana", "partition": "interactive", "nodes": 2}, "MaxNodes"),
    ],
)
def test_a_job_that_waiting_will_not_help(api, fields, rule):
    reply = api.call("FindCapacity", **fields)
    assert pick(reply, "fits", "never", "later") == (False, True, [])
    assert reply["blockers"][0]["rule"] == rule
    assert all(column(reply["blockers"], "permanent"))


@pytest.mark.parametrize(
    "field, fields",
    [
        ("user", {"user": "--help"}),
        ("memory", {"memory": "200 X"}),
        ("memory", {"memory": "1G", "all_memory": True}),
        ("memory_per_cpu", {"memory_per_cpu": "0"}),
        ("memory_per_gpu", {"gpus": 1, "memory_per_gpu": "-1G"}),
        ("memory_per_gpu", {"memory_per_gpu": "1G"}),
        ("cpus_per_gpu", {"cpus_per_gpu": 2}),
        ("cpus_per_gpu", {"gpus": 1, "cpus_per_gpu": 2, "cpus_per_task": 2}),
        ("max_nodes", {"nodes": 3, "max_nodes": 2}),
        ("total_gpus", {"nodes": 3, "total_gpus": 2}),
        ("total_gpus", {"nodes": 1, "gpus": 2, "total_gpus": 4}),
        ("total_gpus", {"gpus": 4, "total_gpus": 6}),
        ("total_gpus", {"tasks": 3, "gpus_per_task": 2, "total_gpus": 4}),
        ("gpus", {"gpus": 3, "gpus_per_task": 2}),
        ("gpus", {"gpus": 4, "gpus_per_task": 1, "tasks_per_node": 2}),
        ("tasks", {"nodes": 2, "tasks_per_node": 2, "tasks": 5}),
        ("gres", {"gres": "gpu:a100:x"}),
        ("gres", {"gres": "gpu:-1"}),
        ("gres", {"gres": "gpu:4294967296"}),
        ("constraint", {"constraint": "ib&("}),
        ("constraint", {"constraint": "(" * 9 + "ib" + ")" * 9}),
        ("constraint", {"constraint": "x" * 4097}),
        ("exclude", {"exclude": "a100-[01"}),
        ("exclude", {"exclude": "a100-[01-02]", "node_list": "a100-02"}),
        ("node_list", {"node_list": "a100-[01-02]", "nodes": 1}),
    ],
    ids=lambda value: str(value)[:60],
)
def test_a_bad_request_names_its_field(api, field, fields):
    error = api.error("FindCapacity", **fields)
    assert (error.status, error.message.split(":")[0]) == ("INVALID_ARGUMENT", field)


@pytest.mark.parametrize("field", ["user", "partition", "qos", "reservation", "exclude", "node_list"])
def test_an_unknown_name_is_not_found(api, field):
    error = api.error("FindCapacity", **{field: "nope"})
    assert error.status == "NOT_FOUND"
    assert field in error.message and "'nope'" in error.message


@pytest.mark.parametrize(
    "job_id, rule, numbers, words, change",
    [
        ("12", "MaxTRESPerUser", (12, 12, 2), "allows one user. Job 2 ends by", "QOS=long"),
        ("13", "GrpTRES", (10, 8, 4), "this job needs 4. Job 5 ends by", "Gres=gpu:2"),
        ("14", "MaxWall", (2 * DAY, None, 3 * DAY), "it will never start", "TimeLimit=48:00:00"),
    ],
)
def test_a_job_that_waits_on_a_limit_has_its_numbers_and_advice(api, job_id, rule, numbers, words, change):
    job = api.job(job_id)
    blocker = job["blocker"]
    assert pick(blocker, "rule", "permanent") == (rule, job_id == "14")
    assert (*pick(blocker["limit"], "limit", "used"), blocker["needed"]) == numbers
    assert words in job["explanation"]
    assert job["advice"] == f"scontrol update JobId={job_id} {change}"


def test_jobs_ahead_count_each_task_of_an_array(api):
    job = api.job("17")
    assert pick(job, "jobs_ahead", "gpus_ahead") == (49, 98)
    assert job["blocker"]["rule"] == "Resources"
    assert "advice" not in job  # Other GPUs are idle, but Slurm 22.05 cannot change a job's model.


def test_a_list_has_only_the_blockers_that_are_limits_and_no_advice(api):
    jobs = api.call("ListJobs")["jobs"]
    blockers = {job["id"]: job["blocker"]["rule"] for job in jobs if "blocker" in job}
    assert blockers == {"12": "MaxTRESPerUser", "13": "GrpTRES", "14": "MaxWall"}
    assert [job["id"] for job in jobs if "advice" in job] == []


@pytest.mark.parametrize("job_id, hours, preemptible", [("2", 3, False), ("6", 20, True)])
def test_a_running_job_has_its_latest_end(api, limits_site, job_id, hours, preemptible):
    job = api.job(job_id)
    assert limits_site.hours_until(job["expected_end_time"]) == hours
    assert pick(job, "preemptible", "blocker", "advice") == (preemptible, None, None)
