"""Lookups in a real controller and real accounting. Each daemon takes only one snapshot."""

from harness.api import column, pick, replicas, warning_codes
from harness.waiting import wait_until

GIB = 1 << 30
# A name that reads like lines of scontrol and of sacct.
FORGERY = (
    "x JobId=1\n     Nodes=a100-[02-03] CPU_IDs=0-63 Mem=1 GRES=gpu:a100:8(IDX:0-7)\n"
    "1|1|root|COMPLETED|0:0\x1f\x1e\ny"
)
UNEVEN = ["--nodes=2", "--nodelist=a100-[02-03]", "--gpus=11", "--cpus-per-gpu=2", "--mem=10G"]


def test_a_job_is_found_straight_after_sbatch(lab, monitor):
    daemon = monitor(interval="1h")
    for api in (daemon.http, daemon.grpc):
        job_id = lab.submit("ana", "--hold", "--job-name=fresh", "--gres=gpu:2")
        job = api.job(job_id)
        assert pick(job, "name", "user", "phase", "gpus") == ("fresh", "ana", "PENDING", 2)
    lab.run("scontrol", "release", job_id)
    lab.wait_state(job_id, "RUNNING")
    assert daemon.http.job(job_id, max_age_seconds=0)["phase"] == "RUNNING"
    assert daemon.http.error("GetJob", id="999999").status == "NOT_FOUND"
    assert daemon.source("jobs")["runs"] == 1


def test_new_members_are_found_by_every_form_of_id(lab, monitor):
    api = monitor(interval="1h").http
    array = lab.submit("ben", "--hold", "--array=1-9:2")
    assert pick(api.job(f"{array}_7"), "id", "phase") == (f"{array}_7", "PENDING")
    assert api.job(array)["array_tasks"] == 5
    het = lab.submit("ana", *"--hold -J trainer-0 --gres=gpu:1 : -J reader-0 -p cpu".split())
    assert api.job(str(int(het) + 1))["id"] == f"{het}+1"
    assert replicas(api.job(het), "job_id", "gpus") == {
        "trainer": [(f"{het}+0", 1)],
        "reader": [(f"{het}+1", 0)],
    }


def test_jobs_that_the_controller_forgot_come_from_accounting(lab, monitor):
    lab.configure("MinJobAge=2")
    failed = lab.submit("ben", "--job-name=gone", "--gres=gpu:2", script="exit 3")
    hostile = lab.submit("dev", f"--job-name={FORGERY}", script="exit 5")
    first_fails = '[ "$SLURM_ARRAY_TASK_ID" = 1 ] || exit 7; exec sleep 600'
    array = lab.submit("cai", "--array=0-1", script=first_fails)
    killed = lab.start_job("ana")
    wait_until(lambda: "batch" in lab.run("squeue", "--steps", f"--jobs={killed}"), "its script")
    lab.run("scancel", "--batch", "--signal=KILL", killed)
    lab.wait_state(f"{array}_1", "RUNNING")
    lab.wait_forgotten(failed, hostile, killed, f"{array}_0")
    daemon = monitor()

    reply = daemon.grpc.call("BatchGetJobs", ids=[failed, hostile, killed, f"{array}_0"])
    assert warning_codes(reply) == []
    jobs = column(reply["results"], "job")
    assert [pick(job, "user", "exit_code", "signal") for job in jobs] == [
        ("ben", 3, 0),
        ("dev", 5, 0),
        ("ana", 0, 9),
        ("cai", 7, 0),
    ]
    assert pick(jobs[0], "name", "phase", "gpus") == ("gone", "FAILED", 2)
    assert jobs[1]["name"] == FORGERY
    assert column(daemon.http.job(failed, detail=True)["steps"], "id") == [f"{failed}.batch"]

    outcome = daemon.http.begin("WaitJob", id=array)
    lab.run("scancel", f"{array}_1")
    job = outcome()["job"]
    assert pick(job, "phase", "member_counts") == ("FAILED", {"FAILED": 1, "CANCELLED": 1})


def test_a_name_cannot_forge_what_a_job_holds(lab, monitor):
    job_id = lab.start_job("ben", *UNEVEN, f"--job-name={FORGERY}")
    reply = monitor(interval="1h").http.call("GetJob", id=job_id, detail=True)
    assert reply["job"]["gpus"] == 11
    gpus = [(None,), (None,)] if "detail_unknown" in warning_codes(reply) else [(8,), (3,)]
    assert replicas(reply["job"], "gpus") == {FORGERY: gpus}


def test_detail_of_a_two_node_job(lab, monitor):
    script = "unset SLURM_GPUS SLURM_CPUS_PER_GPU; srun --gres=none --job-name=sky-1 sleep 600"
    job_id = lab.submit("ben", *UNEVEN, "--job-name=pair", script=script)
    wait_until(lambda: "sky-1" in lab.run("squeue", "--steps", "--format=%j"), "the step")
    reply = monitor(interval="1h").http.call("GetJob", id=job_id, detail=True)
    assert warning_codes(reply) == []
    job = reply["job"]
    assert replicas(job, "node", "cpus", "memory_bytes", "gpu_indices") == {
        "pair": [("a100-02", 16, 10 * GIB, list(range(8))), ("a100-03", 6, 10 * GIB, [0, 1, 2])]
    }
    assert {step["name"]: step["nodes"] for step in job["steps"]} == {
        "batch": ["a100-02"],
        "sky-1": ["a100-02", "a100-03"],
    }


def test_output_paths_name_the_files_that_slurm_wrote(lab, monitor):
    script = "echo out; echo err >&2"
    plain = lab.submit("ana", "-J", "paths", "-o", "%x-%u-%6j", "-e", "%j-100%%", script=script)
    array = lab.submit("ana", "--array=4", "-o", "%A_%3a.out", "-e", "%j.err", script=script)
    merged = lab.run("sbatch", "--parsable", f"--wrap={script}", user="ana")
    for job_id in (plain, array, merged):
        lab.wait_state(job_id, "COMPLETED")
    api = monitor(interval="1h").http

    def output(job_id):
        paths = pick(api.job(job_id), "stdout_path", "stderr_path")
        return [lab.run("cat", path) for path in paths]

    assert output(plain) == output(f"{array}_4") == ["out", "err"]
    assert output(merged) == ["out\nerr", "out\nerr"]
