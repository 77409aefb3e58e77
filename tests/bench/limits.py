"""The generated cluster's accounts, QOS and limits, as the files that --replay reads."""

USERS = 2000
ACCOUNTS = 200

CONFIG = {
    "AccountingStorageEnforce": "associations,limits,qos",
    "AccountingStorageTRES": "cpu,mem,energy,node,billing,fs/disk,vmem,pages,gres/gpu",
    "AccountingStorageType": "accounting_storage/slurmdbd",
    "ClusterName": "lab",
    "MinJobAge": "3600 sec",
    "PreemptMode": "REQUEUE",
    "PreemptType": "preempt/qos",
    "PriorityType": "priority/multifactor",
    "PriorityWeightQOS": "100000",
    "PrivateData": "none",
    "SchedulerParameters": "bf_max_job_user=20",
    "SelectType": "select/cons_tres",
    "SelectTypeParameters": "CR_CORE_MEMORY",
    "SLURM_VERSION": "25.11.7",
}
QOS = [
    "Name|Priority|Preempt|PreemptMode|GrpTRES|MaxWall|MaxTRESPU|MaxJobsPU|MaxTRESPA",
    "normal|50|scavenger|cluster||2-00:00:00|gres/gpu=512|1000|gres/gpu=2048",
    "scavenger|0||cluster||1-00:00:00|||",
    "urgent|100|scavenger|cluster|gres/gpu=256|04:00:00|gres/gpu=8|2|",
]


def account_of(user: int) -> str:
    return f"group{user % ACCOUNTS:03}"


def accounting_files() -> dict[str, list[str]]:
    """Each user has two accounts and three QOS."""
    qos = "normal,scavenger,urgent"
    associations = ["Account|User|Partition|QOS|Def QOS|ParentName|Cluster|GrpTRES|MaxJobs", "root|||normal|||lab||"]
    associations += [f"{account_of(i)}|||{qos}|normal|root|lab|cpu=20000,gres/gpu=4096|" for i in range(ACCOUNTS)]
    associations += [f"{account_of(i + more)}|user{i:04}||{qos}|normal||lab|gres/gpu=1024|2000" for i in range(USERS) for more in (0, 1)]
    shares = ["Account|User|Partition|RawShares|NormShares|RawUsage|EffectvUsage|FairShare", "root||||0.000000|1000|1.000000|"]
    for account in range(ACCOUNTS):
        shares.append(f" {account_of(account)}|||1|0.005000|5|0.005000|")
        shares += [f"  {account_of(account)}|user{i:04}||1|0.100000|1|0.100000|0.500000" for i in range(account, USERS, ACCOUNTS)]
    files = {
        "sshare.txt": shares,
        "scontrol-config.txt": [f"{key} = {value}" for key, value in CONFIG.items()],
        "sacctmgr.txt": associations,
        "sacctmgr-qos.txt": QOS,
        "sacctmgr-users.txt": ["User|Def Acct|Admin", *(f"user{i:04}|{account_of(i)}|None" for i in range(USERS))],
    }
    return {name: [f"{line}\n" for line in lines] for name, lines in files.items()}
