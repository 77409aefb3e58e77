"""Limits, turns and reservations are told as the controller has them."""

import re
from datetime import datetime, timezone

from harness.api import pick


def utc(seconds):
    return datetime.fromtimestamp(int(seconds), timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def end_of(site, job):
    return utc(site.run("env", "SLURM_TIME_FORMAT=%s", "squeue", "--noheader", "--format=%e", f"--jobs={job}"))


def test_a_limit_is_explained_with_its_numbers_and_the_job_that_frees_it(site, observe):
    site.add_partition("main", "a100-[01-02]")
    site.set_limits("qos normal", "MaxTRESPerUser=gres/gpu=12")
    site.start_job("dev", "-p", "main", "--gres=gpu:8", "-t", "120")
    first = site.start_job("dev", "-p", "main", "--gres=gpu:4", "-t", "60")
    job = site.queue("dev", "QOSMaxGRESPerUser", "-p", "main", "--gres=gpu:2")
    described = observe().job(job)
    numbers = f"User dev holds 12 of the 12 GPUs that QOS normal allows one user. Job {first} ends by {end_of(site, first)}."
    assert numbers in described["explanation"]
    assert pick(described["blocker"], "rule", "needed", "permanent") == ("MaxTRESPerUser", 2, False)
    assert "advice" not in described
    site.run("scancel", first)
    site.wait_state(job, "RUNNING")


def test_jobs_ahead_count_tasks_and_other_partitions_on_the_same_nodes(site, observe):
    site.add_partition("main", "h100-01")
    site.add_partition("urgent", "h100-01", "PriorityTier=2")
    site.add_partition("apart", "h100-02", "PriorityTier=2")
    for partition in ("main", "apart"):
        site.start_job("dev", "-p", partition, "--gres=gpu:4", "-t", "60")
    site.submit("dev", "-p", "apart", "--gres=gpu:1")
    array = site.submit("dev", "-p", "main", "--gres=gpu:2", "--array=1-50")
    last = site.submit("dev", "-p", "main", "--gres=gpu:1", "--nice=100")
    urgent = site.queue("dev", "Resources", "-p", "urgent", "--gres=gpu:3")
    api = observe()
    ahead = [pick(api.job(job), "jobs_ahead", "gpus_ahead") for job in (urgent, array, last)]
    assert ahead == [(0, 0), (1, 3), (51, 103)]
    assert "51 eligible jobs are ahead of it in main, asking for 103 GPUs" in api.job(last)["explanation"]


def test_a_running_job_has_its_latest_end_and_says_if_it_can_be_preempted(site, observe):
    site.add_partition("main", "cpu-[001-002]")
    site.let_preempt("short", "normal")
    safe = site.start_job("ana", "-p", "main", "-c", "32", "-q", "short")
    exposed = site.start_job("ben", "-p", "main", "-c", "32", "-t", "90")
    api = observe()
    assert pick(api.job(safe), "expected_end_time", "preemptible") == (None, False)
    assert pick(api.job(exposed), "expected_end_time", "preemptible") == (end_of(site, exposed), True)
    site.start_job("ana", "-p", "main", "-c", "32", "-q", "short")
    site.wait_state(exposed, "PREEMPTED")
    site.wait_state(safe, "RUNNING")


def shown_by_controller(site, record, rule):
    """The limits and their use, by resource, under `rule` after the text `record` in assoc_mgr."""
    text = site.run("scontrol", "--oneliner", "show", "assoc_mgr")
    values = re.search(rf"{record}.*?\b{rule}=(\S+)", text)[1]
    pairs = re.findall(r"(?:([\w/:]+)=)?(?<![\w])(\d+)\((\d+)\)", values)
    scale = {"mem": 2**20}
    return {name or "jobs": (int(most) * scale.get(name, 1), int(used) * scale.get(name, 1)) for name, most, used in pairs}


def test_limits_and_their_use_equal_the_controllers(site, observe):
    site.add_partition("main", "a100-01,h100-01")
    site.set_limits("qos normal", "MaxTRESPerUser=gres/gpu=12,gres/gpu:h100=3", "GrpTRES=cpu=500", "MaxSubmitJobsPerUser=9")
    site.set_limits("account vision", "GrpTRES=gres/gpu=20,mem=100G,node=4", "GrpJobs=7")
    site.set_limits("user ana", "MaxJobs=5")
    jobs = [
        site.submit("ana", "-p", "main", "--gres=gpu:h100:2", "-c", "4", "--mem=10G"),
        site.submit("ana", "-p", "main", "--gres=gpu:a100:3", "-c", "3", "-q", "short"),
        site.submit("cai", "-p", "main", "--gres=gpu:a100:1", "-A", "vision-video"),
        site.submit("ben", "-p", "main", "--gres=gpu:h100:1"),
    ]
    site.wait_state(",".join(jobs), "RUNNING")
    site.submit("ana", "-p", "main", "--hold")

    in_qos = r"QOS=normal\("
    of_user = rf"{in_qos}.*User Limits.*?\b{site.account('ana')['user']}\b"
    of_account = r"Account=vision UserName= "
    records = {
        ("qos", "normal", "MaxTRESPerUser"): (of_user, "MaxTRESPU"),
        ("qos", "normal", "MaxSubmitJobsPerUser"): (of_user, "MaxSubmitJobsPU"),
        ("qos", "normal", "GrpTRES"): (in_qos, "GrpTRES"),
        ("association", "vision", "GrpTRES"): (of_account, "GrpTRES"),
        ("association", "vision", "GrpJobs"): (of_account, "GrpJobs"),
        ("association", "vision", "MaxJobs"): (r"Account=vision UserName=ana\(", "MaxJobs"),
    }
    listed = {}
    for limit in observe().call("ListLimits", user="ana")["limits"]:
        if limit["scope"] != "partition":
            listed.setdefault(pick(limit, "scope", "name", "rule"), {})[limit["resource"]] = pick(limit, "limit", "used")
    assert listed == {key: shown_by_controller(site, *record) for key, record in records.items()}
    assert listed["association", "vision", "GrpTRES"]["gres/gpu"] == (20, 6)


def test_a_reservation_is_usable_for_those_whose_jobs_slurm_takes(site, observe):
    def takes(user, name):
        sbatch = f"sbatch --hold -p main -t 1 -o /dev/null --wrap=true --reservation={name} 2>&1 || true"
        said = site.run("sh", "-c", sbatch, user=user)
        assert re.search("Submitted|Access denied", said), said
        return "Submitted" in said

    site.add_partition("main", "a100-[01-02],h100-01,cpu-001")
    site.add_reservation("paper", "a100-[01-02]", "StartTime=now", "Duration=60", "Users=ana")
    site.add_reservation("course", "h100-01", "StartTime=now+1day", "Duration=120", "Accounts=nlp")
    site.add_reservation("repair", "cpu-001", "StartTime=now+2days", "Duration=30", "Groups=lab-vision", "Flags=MAINT")
    api = observe()
    listed = {one["name"]: one for one in api.call("ListReservations")["reservations"]}
    assert {name: pick(one, "active", "nodes", "gpus", "gpu_models") for name, one in listed.items()} == {
        "paper": (True, ["a100-01", "a100-02"], 16, ["a100"]),
        "course": (False, ["h100-01"], 4, ["h100"]),
        "repair": (False, ["cpu-001"], 0, []),
    }
    assert "MAINT" in listed["repair"]["flags"]
    shown = site.run("env", "SLURM_TIME_FORMAT=%s", "scontrol", "show", "reservations")
    times = re.findall(r"ReservationName=(\w+) StartTime=(\d+) EndTime=(\d+)", shown)
    assert {name: pick(one, "start_time", "end_time") for name, one in listed.items()} == {
        name: (utc(start), utc(end)) for name, start, end in times
    }
    for user in ("ana", "ben", "dev"):
        usable = {one["name"]: one["usable"] for one in api.call("ListReservations", user=user)["reservations"]}
        assert usable == {name: takes(user, name) for name in listed}
