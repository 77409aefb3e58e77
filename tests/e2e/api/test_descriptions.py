"""GetJob and BatchGetJobs describe the jobs of tests/lab/workload alike on every release."""

import re

import pytest

from harness.api import column, pick, replicas, warning_codes
from harness.daemon import Daemon
from harness.paths import FIXTURES, RELEASES

GIB = 1 << 30
OUTCOMES = {
    "1": ("COMPLETED", "SUCCEEDED", 0, 0),
    "2": ("FAILED", "FAILED", 3, 0),
    "3": ("CANCELLED", "CANCELLED", 0, 15),
    "4": ("TIMEOUT", "FAILED", 0, 15),
}


@pytest.fixture(scope="module", params=RELEASES)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def daemon(release):
    with Daemon("--replay", FIXTURES / release, "--interval", "1h") as daemon:
        yield daemon.wait_ready()


def outcome(job):
    return pick(job, "state", "phase", "exit_code", "signal")


def test_outcomes(client):
    assert {job_id: outcome(client.job(job_id)) for job_id in OUTCOMES} == OUTCOMES
    assert outcome(client.job("5")) == ("RUNNING", "RUNNING", None, None)
    assert outcome(client.job("19")) == ("SUSPENDED", "SUSPENDED", None, None)


def test_accounting_agrees_with_the_controller(release, tmp_path, start_daemon, daemon):
    for file in (FIXTURES / release).glob("*.txt"):
        (tmp_path / file.name).write_bytes(file.read_bytes())
    header = (tmp_path / "squeue.txt").read_text().partition("\n")[0]
    (tmp_path / "squeue.txt").write_text(header + "\n")
    forgetful = start_daemon("--replay", tmp_path).wait_ready()

    results = forgetful.http.call("BatchGetJobs", ids=list(OUTCOMES))["results"]
    assert {result["id"]: outcome(result["job"]) for result in results} == OUTCOMES
    assert results[3]["job"]["time_limit_seconds"] == 60
    same = "name user account nodes cpus memory_bytes work_dir start_time end_time".split()
    for result in results:
        assert pick(result["job"], *same) == pick(daemon.http.job(result["id"]), *same)


def test_a_one_node_job_needs_no_detail(client):
    job = client.job("5")
    assert pick(job, "command", "work_dir") == ("/lab/work/sleep.sh", "/lab/work")
    assert pick(job, "stdout_path", "stderr_path") == ("/dev/null", "/dev/null")
    assert replicas(job, "id", "job_id", "phase", "node", "cpus", "memory_bytes", "gpus") == {
        "typed": [(0, "5", "RUNNING", "a100-01", 8, 64 * GIB, 3)]
    }
    assert job["steps"] == [] and "explanation" not in job


def test_an_uneven_job_is_not_divided_by_guess(client):
    assert replicas(client.job("7"), "id", "node", "gpus", "gpu_indices") == {
        "uneven": [(0, "a100-02", None, []), (1, "a100-03", None, [])]
    }


def test_detail_says_what_a_job_holds_on_each_node(client):
    reply = client.call("GetJob", id="7", detail=True)
    assert replicas(reply["job"], "node", "cpus", "memory_bytes", "gpus", "gpu_indices") == {
        "uneven": [
            ("a100-02", 16, 100 * GIB, 8, list(range(8))),
            ("a100-03", 6, 100 * GIB, 3, [0, 1, 2]),
        ]
    }
    assert reply["job"]["gpus"] == 11
    assert "detail_unknown" not in warning_codes(reply)


def test_detail_adds_up_two_models_on_one_node(client):
    job = client.job("10", detail=True)
    assert replicas(job, "gpus", "gpu_indices") == {"two-types": [(3, [0, 2, 3])]}


def test_a_heterogeneous_job_has_a_role_for_each_component(client):
    job = client.job("17")
    assert column(job["members"], "id") == ["17+0", "17+1"]
    assert pick(job, "cpus", "memory_bytes", "gpus") == (6, 18 * GIB, 1)
    assert replicas(job, "id", "job_id", "node", "cpus", "gpus") == {
        "trainer": [(0, "17+0", "h100-02", 4, 1)],
        "reader": [(0, "17+1", "cpu-002", 2, 0)],
    }


def test_steps_have_their_names(client, release):
    expected = {"13.batch": "batch", "13.0": "sky-1-setup", "13.1": "sky-1"}
    if release == "21.08":
        del expected["13.1"]
    steps = client.job("13", detail=True)["steps"]
    assert {step["id"]: step["name"] for step in steps} == expected
    for step in steps:
        assert pick(step, "state", "nodes") == ("RUNNING", ["plain-01"])
        assert step["start_time"].startswith("2026-")


def test_an_array_counts_its_tasks(client):
    job = client.job("14")
    assert pick(job, "array_tasks", "phase", "gpus") == (10, "RUNNING", 1)
    assert job["member_counts"] == {"RUNNING": 2, "PENDING": 8}
    assert sorted(column(job["members"], "id")) == ["14", "14_0", "14_1"]


def test_a_pending_job_has_its_roles(client):
    assert replicas(client.job("21"), "id", "phase", "node", "gpus") == {
        "wait-per-node": [(0, "PENDING", None, 8), (1, "PENDING", None, 8)]
    }


def test_every_pending_job_says_why_it_waits(client):
    clues = {
        "21": r"h[eo]ld",
        "22": r"\b5\b",
        "23": "2026-12-26",
        "25": "QOS.* limit .*jobs",
        "26": "2026-12-27",
        "14_5": "array.* limit",
    }
    for job_id, clue in clues.items():
        job = client.job(job_id)
        assert re.search(clue, job["explanation"], re.IGNORECASE), job
    assert client.job("26")["expected_start_time"].startswith("2026-12-27")
    assert "start_time" not in client.job("26")


@pytest.mark.parametrize(
    "asked, job_id, phase",
    [
        ("14_1", "14_1", "RUNNING"),
        ("16", "14_1", "RUNNING"),
        ("14_9", "14_9", "PENDING"),
        ("27_100", "27_100", "PENDING"),
        ("17+0", "17+0", "RUNNING"),
        ("17 1", "17+1", "RUNNING"),
        ("18", "17+1", "RUNNING"),
    ],
)
def test_every_form_of_id_names_one_member(api, asked, job_id, phase):
    assert pick(api.job(asked), "id", "phase", "members") == (job_id, phase, [])


@pytest.mark.parametrize(
    "job_id, steps",
    [
        ("14_1", ["14_1.batch"]),
        ("14", ["14_0.batch", "14_1.batch"]),
        ("2", ["2.batch"]),
        ("21", []),
    ],
)
def test_steps_are_the_jobs_own(api, job_id, steps):
    assert column(api.job(job_id, detail=True)["steps"], "id") == steps


def test_lists_and_members_have_no_roles(api):
    jobs = api.call("ListJobs")["jobs"] + api.job("17")["members"]
    assert len(jobs) == 31 and not any(column(jobs, "roles"))


def test_a_batch_answers_each_id_in_its_place(api):
    ids = ["7", "999", "17+1", "seven", "7", "14"]
    results = api.call("BatchGetJobs", ids=ids)["results"]
    assert column(results, "id") == ids
    for result in results:
        if result["id"] in ("999", "seven"):
            assert "job" not in result
        else:
            alone = {key: value for key, value in api.job(result["id"]).items() if key != "first_waiting"}  # It has advice.
            assert result == {"id": result["id"], "job": alone}
    assert pick(results[1]["error"], "code", "status") == (404, "NOT_FOUND")
    assert pick(results[3]["error"], "code", "status") == (400, "INVALID_ARGUMENT")


def test_a_plus_in_a_url_may_be_left_unescaped(replay):
    results = replay.http.request("/v1/jobs:batchGet?ids=17+1,2").json()["results"]
    assert [result["job"]["id"] for result in results] == ["17+1", "2"]


def test_a_batch_takes_a_thousand_ids(replay, transport):
    api = getattr(replay, transport)
    ids = [f"12345678_{task}" for task in range(1000)]
    assert column(api.call("BatchGetJobs", ids=ids)["results"], "id") == ids
    error = api.error("BatchGetJobs", ids=[*ids, "7"])
    assert error.status == "INVALID_ARGUMENT" and "ids" in error.message


def test_a_large_batch_still_fits_a_default_grpc_client(slurm, monitor):
    with slurm.records("squeue.txt") as records:
        [task] = [record for record in records if record["JOBID"] == "15"]
        for n in range(10, 300):
            ids = {"JOBID": str(1000 + n), "JOBID'": f"14_{n}", "ARRAY_TASK_ID": str(n)}
            records.append(task | ids)
    reply = monitor().wait_ready().grpc.call("BatchGetJobs", ids=["14"] * 200)
    jobs = column(reply["results"], "job")
    assert column(jobs, "array_tasks") == [300] * 200
    assert (len(jobs[0]["members"]), jobs[-1]["members"]) == (293, [])
    assert "reply_cut" in warning_codes(reply)


def test_an_eligible_job_counts_those_ahead_of_it(slurm, monitor):
    waiting = {"REASON": "Priority", "START_TIME": "N/A"}
    slurm.add_jobs("40", "41", like="26", PRIORITY="5000", **waiting)
    slurm.add_jobs("42", like="26", PRIORITY="500", **waiting)
    slurm.add_jobs("43", like="26", PRIORITY="100", **waiting)
    slurm.add_jobs("44", like="26", PRIORITY="9000", PARTITION="misc", **waiting)
    slurm.set_job("26", SCHEDNODES="a100-01")
    api = monitor().wait_ready().http
    assert re.search(r"\b3 .*ahead", api.job("42")["explanation"])  # 26, 40 and 41.
    assert "a100-01" in api.job("26")["explanation"]


def test_common_reasons_are_put_in_words_and_others_pass_through(slurm, monitor):
    reasons = """AssocGrpGRES AssocMaxJobsLimit AssocGrpCPUMinutesLimit BadConstraints Cleaning
        DependencyNeverSatisfied InvalidAccount InvalidQOS JobHeldAdmin Licenses NodeDown
        PartitionDown PartitionInactive PartitionNodeLimit PartitionTimeLimit QOSGrpGRES
        QOSMaxGRESPerUser QOSMaxWallDurationPerJobLimit Reservation ReqNodeNotAvail""".split()
    ids = [str(100 + n) for n in range(len(reasons))]
    for job_id, reason in zip(ids, reasons):
        slurm.add_jobs(job_id, like="25", REASON=reason)
    slurm.set_job("25", REASON="MoonPhase")
    api = monitor().wait_ready().http
    unknown = api.job("25")["explanation"]
    assert "MoonPhase" in unknown
    for job_id, reason in zip(ids, reasons):
        assert api.job(job_id)["explanation"] != unknown.replace("MoonPhase", reason)


def test_output_patterns_are_filled_in(slurm, monitor):
    slurm.set_job("5", STDOUT="logs/%x-%j.%u.out", STDERR="/err/%5j-100%%")
    slurm.set_job("16", STDOUT="/out/%A_%a-%j")
    api = monitor().wait_ready().http
    assert pick(api.job("5"), "stdout_path", "stderr_path") == (
        "/lab/work/logs/typed-5.ana.out",
        "/err/00005-100%",
    )
    assert api.job("14_1")["stdout_path"] == "/out/14_1-16"
