"""A value for each row of the fit's table, so that sites and requests can be drawn from it.

A term is drawn, or every site or request has it anyway, or it is left out for a reason. test_terms.py fails on any other.
"""

import random

from judge.table import Term, read_terms

# Each word is NAME, or NAME=VALUE;VALUE to choose from. @ and a release may follow, which is the first that takes it.
VALUES = {
    "Setting": "DefMemPerCPU=500;4000 MaxMemPerCPU=4000;8000 MaxMemPerNode=250000 EnforcePartLimits=ALL;ANY MaxArraySize=6;1001 "
    "MaxTasksPerNode=8;48 MaxJobCount=10000 SuspendTimeout=900 PreemptExemptTime=60 PriorityCalcPeriod=1 "
    "PriorityWeightPartition=500 PriorityWeightAssoc=100 PriorityWeightJobSize=100 PriorityWeightTRES=gres/gpu=50 "
    "PriorityWeightAge=1000 PriorityFavorSmall=YES CompleteWait=2 DisableRootJobs=NO SchedulerTimeSlice=600",
    "SchedulerParameters": "bf_max_job_array_resv=1 bf_max_job_assoc=1;2 bf_max_job_part=1;3 bf_max_job_test=3;50 bf_max_job_user=1;2 "
    "bf_max_job_user_part=1;2 bf_resolution=30;300 bf_window=120;4320 max_array_tasks=4 bf_job_part_count_reserve=1 "
    "bf_min_age_reserve=3000 bf_min_prio_reserve=100000 bf_one_resv_per_job assoc_limit_stop bf_licenses allow_zero_lic bf_continue "
    "bf_max_job_start=5 bf_node_space_size=2;4 bf_running_job_reserve default_queue_depth=2 defer partition_job_depth=1 bf_busy_nodes pack_serial_at_end "
    "Ignore_NUMA kill_invalid_depend",
    "SelectTypeParameters": "CR_CPU CR_CPU_MEMORY CR_CORE CR_SOCKET CR_SOCKET_MEMORY CR_ONE_TASK_PER_CORE ENFORCE_BINDING_GRES@23.11 "
    "MULTIPLE_SHARING_GRES_PJ@23.11 LL_SHARED_GRES@23.11 CR_CORE_DEFAULT_DIST_BLOCK CR_LLN CR_PACK_NODES",
    "PriorityFlags": "NO_NORMAL_ALL NO_NORMAL_PART NO_NORMAL_QOS MAX_TRES MAX_TRES_GRES@25.05 ACCRUE_ALWAYS NO_FAIR_TREE",
    "PreemptParameters": "min_exempt_priority=1;100000@23.02 youngest_first@23.02 strict_order@23.02 reclaim_licenses@23.02",
    "PreemptMode": "PRIORITY@25.05",
    "TopologyPlugin": "topology/tree topology/block@24.11",
    "TopologyParam": "TopoOptional Dragonfly",
    "Partition": "MaxCPUsPerNode=24 MaxCPUsPerSocket=12@23.02 MaxMemPerCPU=4000 MaxMemPerNode=100000 MaxNodes=1 MinNodes=2 "
    "DefMemPerNode=60000 ExclusiveUser=YES GraceTime=600 PriorityJobFactor=5 SelectTypeParameters=CR_Socket_Memory LLN=YES "
    "TRESBillingWeights=CPU=1,GRES/gpu=8 AllocNodes=localhost OverSubscribe=EXCLUSIVE DisableRootJobs=YES",
    "QOS flags": "NoReserve PartitionMaxNodes PartitionMinNodes PartitionTimeLimit RequiresReservation UsageFactorSafe NoDecay",
    "Reservation flags": "DAILY HOURLY WEEKLY WEEKDAY WEEKEND FLEX MAGNETIC OVERLAP TIME_FLOAT ANY_NODES",
    "Option": "array=0-2;1-7%2;0-11 gres-flags=enforce-binding;disable-binding hint=nomultithread;compute_bound;memory_bound;multithread "
    "licenses=matlab:1;matlab:4;matlab:11 mincpus=6;40 nodelist=a100-02;h100-01;a100-06 ntasks-per-core=1;2 ntasks-per-gpu=1;2 "
    "ntasks-per-tres=2 ntasks-per-socket=1;2 oversubscribe threads-per-core=1;2 time-min=10;100 tmp=1M;9T segment=1;2@24.05 "
    "reservation=paper clusters=lab;other tasks-per-node=2 gres=shard:1;shard:3;shard:5;scratch:1T mem=0 "
    "begin=now contiguous spread-job nice=5 overcommit sockets-per-node=1 cores-per-socket=2 switches=1 prefer=ib deadline=now+9days "
    "distribution=cyclic;block:block use-min-nodes comment=x job-name=x mail-type=END;DONE no-requeue requeue open-mode=append "
    "signal=USR1@60@22.05 export=NONE gpu-bind=closest wait-all-nodes=1 kill-on-invalid-dep=yes no-kill",
}
ALWAYS = """AccountingStorageEnforce AccountingStorageTRES AccountingStorageType ClusterName PrivateData SLURM_VERSION SlurmUser MinJobAge
    ResumeProgram PriorityWeightFairShare PriorityWeightQOS associations qos limits safe DefCpuPerGPU DefMemPerGPU preempt/qos
    preempt/partition_prio OFF CANCEL REQUEUE SUSPEND GANG cluster priority/multifactor sched/backfill bf_interval select/cons_tres
    CR_CORE_MEMORY topology/default topology/flat AllowAccounts AllowGroups AllowQos Default DenyAccounts DenyQos Hidden PartitionName
    RootOnly DefaultTime MaxTime QoS DefMemPerCPU Nodes TotalNodes PriorityTier State NO NODE USER DenyOnLimit OverPartQOS MAINT
    account partition cpus-per-gpu cpus-per-task exclude exclusive gpus gpus-per-node gpus-per-task mem-per-cpu mem-per-gpu nodes ntasks
    ntasks-per-node time constraint disable-binding enforce-binding compute_bound memory_bound multithread nomultithread""".split()
LEFT_OUT = {
    "Without backfill there are no passes to wait for": "sched/builtin",
    "The lab's nodes or limits need another": "select/cons_res select/linear CR_MEMORY priority/basic DefMemPerNode Topology Relative WITHIN",
    "The lab has no such plugin, hardware or key": "JobSubmitPlugins CliFilterPlugins SlurmctldPlugstack MCSPlugin NodeFeaturesPlugins "
    "PrioritySiteFactorPlugin LicenseParameters wckeys bf_topopt_enable ONE_TASK_PER_SHARING_GRES max_powered_nodes topology/3d_torus "
    "topology/ring topology/torus3d ExclusiveTopo TOPO multiple-tasks-per-sharing one-task-per-sharing batch bb bbf cluster-constraint "
    "context network power resources resv-ports extra mcs-label consolidate-segments spread-segments external",
    "It keeps every job from starting, or is for admins": "ReqResv Alternate SuspendTimeout EnforceUsageThreshold hold dependency reboot "
    "delay-boot priority uid gid core-spec thread-spec",
    "It spells what another option does": "extra-node-info gpus-per-socket nodefile tres-per-task",
}
# sites.py draws the limits and the reservations' fields by itself. Of variables, the unit tests show that each is its option.
OTHER_PLACES = ("QOS", "Reservation", "Variable")


def _values() -> dict[tuple[str, str], tuple[list[str], str]]:
    found = {}
    for place, words in VALUES.items():
        for word in words.split():
            rest, _, release = word.rpartition("@") if word[-3:-2] == "." and "@" in word else (word, "", "")
            name, _, values = rest.partition("=")
            found[place, name] = (values.split(";"), release)
    return found


DRAWN = _values()


def places_of(term: Term) -> list[str]:
    return ["QOS flags", "Reservation flags"] if term.place == "Flags" else [term.place]


def is_accounted_for(term: Term) -> bool:
    left_out = " ".join(LEFT_OUT.values()).split()
    return (term.treatment in ("Harmless", "By its words") or term.place in OTHER_PLACES or term.name in ALWAYS + left_out
            or any((place, term.name) in DRAWN for place in places_of(term)))  # fmt: skip


def draw(r: random.Random, release: str, places: list[str], count: int) -> list[tuple[str, str]]:
    """Pairs of a place and NAME or NAME=VALUE. What is unchecked comes a quarter as often, as real sites have little of it."""
    terms = [(place, term) for term in read_terms() for place in places_of(term)
             if place in places and DRAWN.get((place, term.name), ([], "99"))[1] <= release]  # fmt: skip
    weights = [{"Judged": 4, "Harmless": 2}.get(term.treatment, 1) for _, term in terms]
    chosen = dict.fromkeys(r.choices(terms, weights, k=count))
    return [(place, "=".join(filter(None, [term.name, r.choice(DRAWN[place, term.name][0])]))) for place, term in chosen]
