"""Seeded sites for the lab's cluster: limits, preemption, reservations, and running and waiting jobs."""

import random
from collections import defaultdict
from dataclasses import dataclass, field

from judge.draws import VALUES, draw

ACCOUNTS = {"ana": ["vision"], "ben": ["nlp"], "cai": ["nlp", "vision-video"], "dev": ["guests"]}
GPU_NODES = "a100-[01-07],h100-[01-02]"
A100 = [f"a100-0{i}" for i in (1, 2, 3, 4, 5, 7)]
H100 = ["h100-01", "h100-02"]

# Each makes one limit of a QOS.
QOS_LIMITS = [
    lambda r: f"MaxTRESPerJob={r.choice(['gres/gpu=1', 'gres/gpu=2', 'cpu=5', 'mem=30G', 'gres/gpu:a100=1'])}",
    lambda r: f"MaxTRESPerNode={r.choice(['gres/gpu=1', 'cpu=4'])}",
    lambda r: f"MaxTRESPerUser={r.choice(['gres/gpu=2', 'gres/gpu=3', 'cpu=7', 'node=1'])}",
    lambda r: f"MaxTRESPerAccount={r.choice(['gres/gpu=2', 'gres/gpu=3', 'mem=40G'])}",
    lambda r: f"GrpTRES={r.choice(['gres/gpu=2', 'gres/gpu=3', 'cpu=9', 'node=1'])}",
    lambda r: f"MinTRESPerJob={r.choice(['gres/gpu=2', 'gres/gpu=4', 'cpu=8'])}",
    lambda r: f"MaxWall={r.choice([45, 100])}",
    lambda r: r.choice(["MaxJobsPerUser=1", "MaxJobsPerAccount=1", "GrpJobs=1"]),
    lambda r: r.choice(["MaxSubmitJobsPerUser=1", "MaxSubmitJobsPerAccount=1", "GrpSubmitJobs=1"]),
    lambda r: r.choice(["MaxTRESMinsPerJob=gres/gpu=200", "GrpTRESRunMins=gres/gpu=1000", "GrpTRESMins=gres/gpu=200"]),
]
ACCOUNT_LIMITS = ["GrpTRES=gres/gpu=14", "GrpTRES=cpu=70", "MaxTRES=gres/gpu=3", "MaxWall=300", "MaxTRESPerNode=gres/gpu=3"]
USER_LIMITS = ["GrpTRES=gres/gpu=9", "MaxJobs=3", "MaxTRES=cpu=12", "GrpTRES=gres/gpu:a100=8", "MaxSubmitJobs=4"]

# Lines of slurm.conf, by the site's way of preempting.
PREEMPTION = {
    "qos": ["PreemptType=preempt/qos", "PreemptMode=REQUEUE"],
    "partition": ["PreemptType=preempt/partition_prio", "PreemptMode=CANCEL"],
    "none": [],
    "suspend": ["PreemptType=preempt/partition_prio", "PreemptMode=SUSPEND,GANG"],
}
PARTS = ["a100-[01-02]", "a100-[03-04]", "a100-[05,07]", "h100-[01-02]", "mixed-01,mig-01", "shard-01,plain-01", "cpu-[001-002]",
         "cpu-003,a100-06", "cloud-[1-2]"]  # fmt: skip
TOPOLOGIES = {
    "topology/tree": "".join(f"SwitchName=s{i} Nodes={nodes}\n" for i, nodes in enumerate(PARTS))
    + "SwitchName=left Switches=s[0-1]\nSwitchName=right Switches=s[2-8]\n",
    "topology/block": "".join(f"BlockName=b{i} Nodes={nodes}\n" for i, nodes in enumerate(PARTS)) + "BlockSizes=2,4\n",
}
DEFAULT_MEMORY = ["", "", "DefMemPerCPU=4000", "DefMemPerGPU=20000", "DefCpuPerGPU=2", "MaxMemPerCPU=8000"]


@dataclass
class Job:
    user: str
    flags: list[str]


@dataclass
class Site:
    seed: int
    release: str
    drawn: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # From the table, by place.
    topology: str = ""  # Of topology.conf.
    conf: list[str] = field(default_factory=list)
    commands: list[str] = field(default_factory=list)  # For root to run.
    qos: list[str] = field(default_factory=list)  # Those with a limit. Every user has them.
    running: list[Job] = field(default_factory=list)
    waiting: list[Job] = field(default_factory=list)
    reservations: list[str] = field(default_factory=list)


def make_site(seed: int, release: str) -> Site:
    r, site = random.Random(seed), Site(seed, release)
    for place, word in draw(r, release, [place for place in VALUES if place != "Option"], 12):
        site.drawn[place].append(word)
    preemption = ["qos", "partition", "none", "qos", "suspend"][seed % 5]
    configure(r, site, preemption)
    add_limits(r, site, preemption)
    add_jobs(r, site, preemption)
    add_drawn_reservations(r, site)
    return site


def drawn_settings(site: Site, preemption: str) -> list[str]:
    drawn, lines = site.drawn, list(PREEMPTION[preemption])
    if lines and drawn["PreemptMode"] and preemption != "suspend":  # The controller does not start with GANG too.
        lines[1] = ",".join([lines[1], *drawn["PreemptMode"]])
    units = [word for word in drawn["SelectTypeParameters"] if word.startswith(("CR_CPU", "CR_SOCKET")) or word == "CR_CORE"]
    others = [word for word in drawn["SelectTypeParameters"] if word not in units]
    if site.release > "22.05" and units and units[0].startswith("CR_CPU"):  # The controller would not start.
        others = [word for word in others if word != "CR_ONE_TASK_PER_CORE"]
    lines.append("SelectTypeParameters=" + ",".join([*(units or ["CR_CORE_MEMORY"])[:1], *others]))
    lines += [f"{key}={','.join(drawn[key])}" for key in ("PriorityFlags", "PreemptParameters", "TopologyParam") if drawn[key]]
    if drawn["TopologyPlugin"]:
        lines.append("TopologyPlugin=" + drawn["TopologyPlugin"][0])
        site.topology = TOPOLOGIES[drawn["TopologyPlugin"][0]]
    caps = [line for line in drawn["Setting"] if line.startswith("MaxMemPer")]  # Slurm takes only one.
    return lines + [line for line in drawn["Setting"] if line not in caps[1:]]


def add_drawn_reservations(r: random.Random, site: Site) -> None:
    for flag, node in zip(site.drawn["Reservation flags"], r.sample(["mixed-01", "plain-01", "mig-01"], 3)):
        start = r.choice(["now+40minutes"] if flag == "TIME_FLOAT" else ["now", "now+40minutes"])
        site.reservations.append(f"reservationname={flag.lower()} starttime={start} duration=30 users=ana,ben flags={flag},ignore_jobs nodes={node}")
    if r.random() < 0.3:
        part = "tres=gres/gpu=1,cpu=8" if site.release >= "23.11" else "corecnt=8"
        site.reservations.append(f"reservationname=part starttime=now duration=1-0 users=cai,dev nodes=shard-01 {part}")


def configure(r: random.Random, site: Site, preemption: str) -> None:
    by_partition = preemption in ("partition", "suspend")
    low = "PriorityTier=0" + (" OverSubscribe=FORCE:1" if preemption == "suspend" else "")
    site.conf = [
        *drawn_settings(site, preemption),
        # bf_max_time defaults to the interval. At 1 s, a pass ends unfinished whenever the clock's second turns.
        ",".join(["SchedulerParameters=bf_interval=1,bf_max_time=30,sched_interval=1,batch_sched_delay=0,sched_min_interval=0", *site.drawn["SchedulerParameters"]]),
        f"AccountingStorageEnforce=associations,limits,qos{r.choice(['', ',safe'])}",
        "PriorityWeightQOS=10000",
        "KillWait=2",
        f"PartitionName=scavenge Nodes={GPU_NODES} MaxTime=1-0 AllowQos=scavenger {low if by_partition else ''}",
        "PartitionName=work Nodes=a100-[03-05],h100-02 MaxTime=12:00:00 DefaultTime=60 DenyQos=scavenger "
        + " ".join([r.choice(DEFAULT_MEMORY), *site.drawn["Partition"]]),
        f"PartitionName=shared Nodes=cpu-002 OverSubscribe={r.choice(['FORCE:2', 'FORCE:3', 'YES:2'])} DenyQos=scavenger",
        # Its waiting job keeps the backfill scheduler's passes counted.
        "PartitionName=pacer Nodes=cpu-003 RootOnly=YES",
    ]
    site.commands = [
        "scontrol update partition=research denyqos=scavenger",
        "scontrol update partition=cpu nodes=cpu-001 denyqos=scavenger",
        "scontrol update partition=misc denyqos=scavenger",
        f"scontrol update partition=burst allowaccounts={r.choice(['vision,nlp', 'nlp,guests'])} allowqos=normal",
        "scontrol delete partition=secret",
        "scontrol delete partition=closed",
        "scontrol update node=a100-[01-03] availablefeatures=ib,nvlink,small activefeatures=ib,nvlink,small",
        "scontrol update node=a100-[04-07] availablefeatures=ib,nvlink,large activefeatures=ib,nvlink,large",
        # No slurmd runs for it, so it could not come back.
        "scontrol update node=a100-06 state=drain reason=absent",
        "scontrol update partition=research nodes=a100-[01-05,07],h100-[01-02]",
        "scontrol update partition=scavenge nodes=a100-[01-05,07],h100-[01-02]",
    ]


def add_limits(r: random.Random, site: Site, preemption: str) -> None:
    commands = ["add qos scavenger Priority=0", "add qos urgent Priority=200", "modify qos normal set Priority=100 MaxWall=2-0"]
    if preemption == "qos":
        commands += [f"modify qos {qos} set Preempt=scavenger" for qos in ("normal", "urgent")]
    commands.append(f"modify qos urgent set MaxTRESPerUser=gres/gpu=4 MaxWall=240{r.choice(['', ' LimitFactor=2'])}")
    for i in range(3):
        limit = QOS_LIMITS[(3 * site.seed + i) % len(QOS_LIMITS)](r)
        flags = r.choice(["", "", " Flags=DenyOnLimit", " Flags=OverPartQOS"])
        site.qos.append(f"q{i}")
        commands.append(f"add qos q{i} Priority=50 {limit}{flags}")
    commands.append(f"add qos ofwork {r.choice(QOS_LIMITS[:7])(r).replace('=1', '=4').replace('=2', '=6')}")
    for user in ACCOUNTS:
        commands.append(f"modify user {user} set qos+=scavenger,{','.join(site.qos)}{r.choice(['', ',urgent'])}")
    for account in r.sample(["vision", "nlp", "guests"], 2):
        commands.append(f"modify account {account} set {r.choice(ACCOUNT_LIMITS)}")
    commands.append(f"modify user {r.choice(list(ACCOUNTS))} set {r.choice(USER_LIMITS)}")
    commands += [f"modify qos {r.choice(site.qos)} set Flags+={flag}" for flag in site.drawn["QOS flags"]]
    site.commands += [f"sacctmgr -i {command}" for command in commands]
    site.commands.append("scontrol update partition=work qos=ofwork")


def add_jobs(r: random.Random, site: Site, preemption: str) -> None:
    """Root fills the cluster, as its jobs count towards no user's limits."""
    site.commands.append("sacctmgr -i modify user root set qos+=scavenger,urgent")
    reserved, soon, half_used, *others = r.sample(A100, len(A100))
    owner = r.choice(["users=ana,cai", "accounts=nlp", "users=ben,dev", "accounts=vision,guests", "groups=lab-vision"])
    site.reservations = [
        f"reservationname=paper starttime=now duration=1-0 {owner} nodes={reserved}",
        f"reservationname=repair starttime=now+{r.choice([90, 200])}minutes duration=120 users=root flags=maint,ignore_jobs nodes={soon}",
    ]

    def run(user: str, node: str, gpus: int, *flags: str, cpus: int = 8) -> None:
        time = f"--time={r.choice([150, 280, 500, 700])}"
        site.running.append(Job(user, [f"--nodelist={node}", f"--gres=gpu:{gpus}", f"-c{cpus}", "--mem=20G", time, *flags]))

    for qos in site.qos:
        for user in r.sample(list(ACCOUNTS), 2):
            site.running.append(Job(user, [f"--qos={qos}", "--partition=misc", "--gres=gpu:1", "--mem=10G", "--time=40"]))
    run("root", half_used, r.choice([2, 4]), "--qos=urgent", "--time=230")
    run("root", soon, 4, "--time=80")
    for node in [*others, *H100]:
        gpus = 8 if node in A100 else 4
        if r.random() < 0.6 and preemption == "suspend":
            run("root", node, gpus // 2, "--partition=scavenge", "--qos=scavenger", cpus=8 * gpus)
        elif r.random() < 0.5:
            run("root", node, gpus // 2, "--partition=scavenge", "--qos=scavenger")
            run("root", node, gpus // 2, *r.choice([(), ("--partition=scavenge", "--qos=scavenger")]))
        else:
            run(r.choice(list(ACCOUNTS)), node, 2)
            run("root", node, gpus - r.choice([2, 2, 3]))
    site.running += [
        Job("root", ["--partition=shared", "--oversubscribe", "-c32", "--mem=10G", "--time=400"]),
        Job("root", ["--partition=cpu", f"-c{r.choice([24, 32])}", "--mem=10G", "--time=400"]),
        Job("root", ["--partition=misc", f"--gres=shard:{r.choice([1, 3])}", "--licenses=matlab:7", "--mem=1G", "--time=400"]),
    ]
    whole = ["--gres=gpu:a100:8", "--mem=20G", "--time=120"]
    site.waiting = [Job("root", [*whole, "--qos=urgent", f"--nodelist={half_used}"])]
    if r.random() < 0.5:
        site.waiting.append(Job("root", [*whole, r.choice(["--array=0-3", "--nodes=2", "--partition=research,work"]), "--exclusive"]))
    site.waiting += [Job("ben", [*whole, "--time=500"])] * r.choice([0, 2])
    site.waiting.append(Job(r.choice(list(ACCOUNTS)), ["--gres=gpu:h100:4", "--mem=20G", "--time=60", f"--qos={r.choice(site.qos)}"]))
