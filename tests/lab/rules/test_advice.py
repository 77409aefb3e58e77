"""A job waits, its owner runs the advised line in a shell, and the job starts."""

import pytest

from harness.api import pick

NEVER = "This job will never start. Cancel it, and submit it anew with other options."
RESERVED = ("ReqNodeNotAvail", "Resources")


@pytest.fixture
def follow(site, observe):
    """Checks the line and runs it. Returns the job as it was described while it waited."""

    def run(job, change, api=None):
        described = (api or observe()).job(job)
        assert described.get("advice") == f"scontrol update JobId={job} {change}", described
        site.run("sh", "-c", described["advice"], user=described["user"])
        site.wait_state(job, "RUNNING")
        return described

    return run


def held(site, job):
    return set(site.run("squeue", "--noheader", "--Format=tres-alloc:200", f"--jobs={job}").split(","))


def test_another_partition_without_needless_gpus(site, follow):
    site.add_partition("busy", "cpu-001")
    site.add_partition("accelerated", "plain-01", "Default=YES")
    site.add_partition("spare", "cpu-002")
    site.start_job("ben", "-p", "busy", "-c", "32")
    job = site.queue("ana", "Resources", "-p", "busy", "-t", "60")
    assert pick(follow(job, "Partition=spare")["blocker"], "rule", "permanent") == ("Resources", False)


def test_a_move_keeps_the_time_that_the_old_partition_gave(site, follow):
    site.add_partition("brief", "cpu-001", "MaxTime=30", "State=DOWN")
    site.add_partition("long", "cpu-002")
    site.add_reservation("soon", "cpu-002", "StartTime=now+1hour", "Duration=60", "Users=root")
    follow(site.queue("ana", "PartitionDown", "-p", "brief"), "Partition=long TimeLimit=0:30:00")


def test_a_move_does_not_turn_a_gpu_into_a_slice(site, follow):
    site.add_partition("stopped", "h100-01", "State=DOWN")
    site.add_partition("various", "mig-01,plain-01")
    job = site.queue("ana", "PartitionDown", "-p", "stopped", "--gres=gpu:1")
    follow(job, "Partition=various ReqNodeList=plain-01")


def test_another_qos(site, follow):
    site.add_partition("main", "cpu-001")
    follow(site.queue("ben", "QOSMaxJobsPerUser", "-p", "main", "-q", "capped"), "QOS=normal")


def test_a_qos_that_preempts(site, follow):
    site.add_partition("main", "cpu-001")
    site.let_preempt("short", "normal")
    other = site.start_job("ben", "-p", "main", "-c", "32")
    follow(site.queue("ana", "Resources", "-p", "main", "-t", "60"), "QOS=short")
    site.wait_state(other, "PREEMPTED")


def test_another_account(site, follow):
    site.add_partition("main", "h100-01")
    site.set_limits("account nlp", "GrpTRES=gres/gpu=1")
    follow(site.queue("cai", "AssocGrpGRES", "-p", "main", "--gres=gpu:2"), "Account=vision-video")


def test_into_a_reservation_and_out_of_one(site, observe, follow):
    site.add_partition("main", "cpu-001")
    site.add_partition("other", "cpu-002", "AllowAccounts=guests")
    site.add_reservation("own", "cpu-001", "StartTime=now", "EndTime=now+3650seconds", "Users=ana")
    site.add_reservation("later", "cpu-002", "StartTime=now+2hours", "Duration=120", "Users=dev")
    brief, long = (site.queue("ana", RESERVED, "-p", "main", "-t", time) for time in ("30", "90"))
    early = site.queue("dev", "Reservation", "-p", "other", "-t", "60", "--reservation=later")
    api = observe()
    follow(brief, "ReservationName=own", api)
    follow(long, "ReservationName=own TimeLimit=1:00:00", api)
    assert follow(early, "ReservationName=", api)["blocker"]["rule"] == "ReservationNotBegun"


def test_a_time_that_the_partition_allows(site, observe, follow):
    site.add_partition("main", "cpu-001", "MaxTime=30")
    jobs = [site.queue("dev", "PartitionTimeLimit", "-p", "main", "-t", time) for time in ("60", "UNLIMITED")]
    api = observe()
    for job in jobs:
        described = follow(job, "TimeLimit=0:30:00", api)
        assert pick(described["blocker"], "rule", "permanent") == ("MaxTime", True)
        assert "As it is, it will never start." in described["explanation"]


def test_a_time_that_ends_before_a_reservation(site, follow):
    site.add_partition("main", "cpu-001")
    site.add_reservation("soon", "cpu-001", "StartTime=now+1hour", "Duration=60", "Users=root")
    follow(site.queue("dev", RESERVED, "-p", "main", "-t", "120"), "TimeLimit=0:55:00")


def test_the_memory_is_named_where_slurm_would_miscount_parts_of_cores(site, follow):
    site.add_partition("main", "a100-01")
    site.add_reservation("soon", "a100-01", "StartTime=now+1hour", "Duration=60", "Users=root")
    job = site.queue("dev", RESERVED, "-p", "main", "-t", "120", "-N1", "-n2", "-c5", "--gres=gpu:2", "--mem-per-cpu=1000")
    follow(job, "TimeLimit=0:55:00" + " MinMemoryNode=10000" * (site.release() < "23.02"))


def test_what_is_left_of_a_node(site, observe, follow):
    cases = [
        ("--gres=gpu:8", "Gres=gpu:7", "gres/gpu=7"),
        ("--gpus-per-node=a100:8", "Gres=gpu:a100:7", "gres/gpu:a100=7"),
        ("--mem=450G", "MinMemoryNode=412000", "mem=412000M"),
        ("--cpus-per-task=60", "NumCPUs=56 CPUsPerTask=56 MinCPUsNode=56", "cpu=56"),
    ]
    site.add_partition("main", "a100-[01-04]")
    site.start_job("ben", "-p", "main", "-N", "4", "--gres=gpu:1", "-c", "8", "--mem=100000M")
    jobs = [site.submit("dev", "-p", "main", "-w", f"a100-0{n}", case[0]) for n, case in enumerate(cases, 1)]
    for job in jobs:
        site.wait_reason(job, ("Resources", "Priority"))
    api = observe()
    for job, (_, change, given) in zip(jobs, cases):
        follow(job, change, api)
        assert given in held(site, job)


def test_another_gpu_model_where_slurm_can_change_it(site, observe, follow):
    site.add_partition("main", "a100-01,h100-01")
    site.start_job("ben", "-p", "main", "--gres=gpu:h100:4")
    job = site.queue("dev", "Resources", "-p", "main", "--gres=gpu:h100:2")
    if site.release() < "23.11":
        assert "advice" not in observe().job(job)
    else:
        follow(job, "Gres=gpu:a100:2")
        assert {"gres/gpu=2", "gres/gpu:a100=2"} <= held(site, job)


def test_no_gres_is_advised_that_would_drop_the_jobs_other_gres(site, observe):
    site.add_partition("main", "h100-01")
    site.start_job("ben", "-p", "main", "--gres=gpu:1")
    assert "advice" not in observe().job(site.queue("dev", "Resources", "-p", "main", "--gres=gpu:4,scratch:1G"))


def test_fewer_nodes(site, follow):
    site.add_partition("main", "a100-[01-03]")
    site.set_limits("qos normal", "MaxTRESPerJob=gres/gpu=4")
    job = site.queue("dev", "QOSMaxGRESPerJob", "-p", "main", "-N", "3", "-c", "4", "--gres=gpu:2")
    follow(job, "NumNodes=2-2 NumTasks=2 NumCPUs=8")
    assert {"node=2", "cpu=8", "gres/gpu=4"} <= held(site, job)


def test_any_nodes(site, follow):
    site.add_partition("main", "cpu-[001-002]")
    site.start_job("ben", "-p", "main", "-w", "cpu-001", "-c", "32")
    follow(site.queue("dev", "Resources", "-p", "main", "-w", "cpu-001"), "ReqNodeList=")


def test_the_nodes_on_which_it_stays_within_a_limit(site, follow):
    """With LLN, Slurm chooses the larger node, where an exclusive job would have 64 CPUs."""
    site.add_partition("main", "a100-01,cpu-001", "LLN=YES")
    site.set_limits("qos normal", "MaxTRESPerUser=cpu=40")
    follow(site.queue("dev", "QOSMaxCpuPerUser", "-p", "main", "--exclusive"), "ReqNodeList=cpu-001")


def test_cpus_are_shared_only_where_the_partition_forces_it(site, observe, follow):
    """Slurm lets no owner set OverSubscribe."""
    site.add_partition("willing", "cpu-001", "OverSubscribe=YES:2")
    site.start_job("ben", "-p", "willing", "-c", "32", "--oversubscribe")
    job = site.queue("dev", "Resources", "-p", "willing", "-c", "32")
    assert "advice" not in observe().job(job)

    site.add_partition("forced", "cpu-002", "OverSubscribe=FORCE:2")
    site.start_job("ben", "-p", "forced", "-c", "32")
    follow(job, "Partition=forced")


@pytest.mark.parametrize("tasks, target", [("1-4%2", "'JobId={}_[1-4]'"), ("1-40:3", "JobId={}")])
def test_an_array_and_then_one_of_its_tasks(site, observe, follow, tasks, target):
    site.add_partition("stopped", "cpu-001", "State=DOWN")
    site.add_partition("first", "cpu-002")
    job = site.queue("dev", "PartitionDown", "-p", "stopped", "-c", "32", f"--array={tasks}")
    advice = observe().job(job)["advice"]
    assert advice == f"scontrol update {target.format(job)} Partition=first"
    site.run("sh", "-c", advice, user="dev")
    site.wait_state(f"{job}_1", "RUNNING")

    site.add_partition("second", "cpu-003")
    follow(f"{job}_4", "Partition=second")


def test_never(site, observe):
    site.add_partition("main", "cpu-001")
    site.set_limits("qos normal", "MaxTRESPerJob=cpu=4")
    failed = site.submit("dev", "-p", "main", script="exit 1")
    too_large = site.queue("dev", "QOSMaxCpuPerJob", "-p", "main", "-n", "8")
    dependent = site.queue("dev", "DependencyNever", "-p", "main", f"--dependency=afterok:{failed}")
    too_large, dependent = map(observe().job, (too_large, dependent))
    assert too_large["advice"] == dependent["advice"] == NEVER
    assert too_large["blocker"]["message"] == "QOS normal allows one job 4 CPUs, and this job needs 8."
    assert pick(dependent["blocker"], "rule", "permanent") == ("Dependency", True)


def test_a_job_that_slurm_will_spread_is_not_told_never(site, observe):
    site.add_partition("main", "h100-[01-02]")
    other = site.start_job("ben", "-p", "main", "--gres=gpu:1", "-c", "8")
    jobs = [site.queue("dev", ("Resources", "Priority"), "-p", "main", size) for size in ("--gpus=8", "-n60")]
    for described in map(observe().job, jobs):
        assert "advice" not in described
        assert pick(described["blocker"], "rule", "permanent") == ("Resources", False)
    site.run("scancel", other)
    for job in jobs:
        site.wait_state(job, "RUNNING")
