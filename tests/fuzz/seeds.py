"""Writes a folder of seeds for each fuzz target into the working folder.

Short inputs run faster, so each seed has a header and a few records.
"""

import json
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FOLDERS = [
    ROOT / "fixtures" / name
    for release in ("21.08", "23.02", "23.11", "26.05")
    for name in (release, f"unusual/{release}")
] + [ROOT / "fixtures" / "limits"]


def files(*names):
    paths = [folder / name for folder in FOLDERS for name in names]
    return [path.read_text(errors="replace") for path in paths if path.exists()]


def in_groups(records, size):
    return [records[start : start + size] for start in range(0, len(records), size)]


def table(name, end, size):
    for text in files(name):
        header, *records = text.removesuffix(end).split(end)
        for group in in_groups(records, size):
            yield "".join(record + end for record in [header, *group])


def accounting():
    """All the rows of one id stay together."""
    for text in files("sacct.txt"):
        header, *rows = text.splitlines(keepends=True)
        by_number = {}
        for row in rows:
            number = row.replace("_", ".").replace("+", ".").replace("\x1f", ".").split(".")[0]
            by_number.setdefault(number, []).append(row)
        yield from (header + "".join(rows[:12]) for rows in by_number.values())


def past_uses():
    for text in files("scontrol-assoc-mgr.txt"):
        header, *lines = text.splitlines(keepends=True)
        qos = next(line for line in lines if line.startswith("QOS="))
        yield from (header + line + "QOS Records\n" + qos for line in lines if "Account=vision " in line)


def blocks(name):
    return [block + "\n\n" for text in files(name) for block in text.split("\n\n") if block]


def documents(*names):
    for text in files(*names):
        whole = json.loads(text)
        [key] = whole.keys() & {"jobs", "nodes", "sinfo"}
        for record in whole[key]:
            yield json.dumps(whole | {key: [record]}, separators=(",", ":"))


ROUTES = """/ /metrics /readyz /openapi.json /v1/nodes?user=ana&available=true&page_size=2
    /v1/nodes/a100-01 /v1/gpus?partition=research&min_per_node=4
    /v1/users?page_size=1&page_token=dTEuMQ /v1/jobs?state=RUNNING,TIMEOUT&name=a%20b
    /v1/jobs/14?detail=true&max_age_seconds=60 /v1/jobs:batchGet?ids=7,17+1,14_5
    /v1/jobs/2:wait?until=started&timeout_seconds=0.01 /v1/jobs:watch?user=ben
    /v1/fit?gpus=4&gpu_model=a100&cpus=8&memory=200G&nodes=2&time_limit_seconds=60&user=ana
    /v1/fit?total_gpus=6&tasks=3&constraint=%5Bib%7Cnvlink%5D&exclude=a100-01&gres=gpu:2,tmp:1G&qos=normal
    /v1/limits?user=ana&account=vision /v1/reservations?user=ana /v1/unused?user=ana&partition=research
    /v1/report?group_by=day&since=2026-12-01T00:00:00Z&users=ana /v1/failing-nodes /v1/fairshare?user=ana&account=vision"""
HEADERS = 'Host: localhost\r\nAccept-Encoding: br, gzip;q=0.5\r\nIf-None-Match: "x"\r\nAuthorization: Bearer x\r\n\r\n'

SEEDS = {
    "sinfo": table("sinfo.txt", "\x1e\n", 2),
    "squeue": table("squeue.txt", "\x1e\n", 2),
    "sinfo_json": documents("sinfo-N.json", "sinfo.json"),
    "squeue_json": documents("squeue.json"),
    "sacct": accounting(),
    "job_states": ["7|7|RUNNING\n16|14_1|FAILED\n14|14_[2-9,12]|PENDING\n18|17+1|COMPLETING\n"],
    "steps": table("squeue-steps.txt", "\x1e\n", 3),
    "associations": files("sacctmgr.txt"),
    "node_events": files("sacctmgr-events.txt"),
    "qos": files("sacctmgr-qos.txt"),
    "assoc_mgr": past_uses(),
    "accounting_config": [text + "SLURMDBD_VERSION = 25.11.7\n" for text in files("sacctmgr-config.txt")],
    "accounting_users": files("sacctmgr-users.txt"),
    "config": files("scontrol-config.txt"),
    "placements": blocks("scontrol-jobs.txt"),
    "gpu_usage": [
        '{"status":"success","warnings":["w"],"data":{"resultType":"vector","result":[{"metric":{"at":"a.b:1",'
        '"gpu":"1","peak":"1","latest":"0","memory":"9"},"value":[1.5,"0.5"]},{"metric":{"at":"[::1]:1","uuid":"u",'
        '"GPU_I_ID":"1"},"value":[2,"NaN"]}]}}',
        '{"status":"error","error":"e"}',
    ],
    "nodes": blocks("scontrol-nodes.txt"),
    "partitions": blocks("scontrol-partitions.txt"),
    "reservations": blocks("scontrol-reservations.txt"),
    "licenses": files("scontrol-licenses.txt"),
    "topology": [path.read_text() for path in ROOT.glob("fixtures/terms/*topology*")],
    "sdiag": files("sdiag.txt"),
    "capture": [f"{path.name}\n{''.join(path.read_text().splitlines(True)[:40])}" for path in FOLDERS[-1].glob("*.txt")],
    "sshare": files("sshare.txt"),
    "sprio": [(ROOT / "fixtures/priorities/sprio.txt").read_text()],
    "version": ["Ubuntu 20.04.6\n" + text for text in files("version.txt")],
    "gres": ["gpu:a100:4(S:0,2),shard:a100:1K,dcu:2\ngpu:a100:1(IDX:0),shard:a100:3(3/4,-/4)"],
    "tres": ["cpu=2,mem=1.50T,gres/gpu:a100=4\nN/A\ngres/gpu:2\ngres:gpu:A100:1\ngres/shard=1"],
    "hostlist": ["rack[0-1]_blade[08-10],b", "0-3,7"],
    "constraint": ["ib", "nvlink|ib&vram80gb", "(nvlink|x)&ib", "[nvlink|ib]", "[vram80gb*1&(nvlink,ib)*1]", "ib*2"],
    "ids": ["1-100:3,200%4", "1000+2.3", "14_5", "ajEuMQ"],
    "values": ["7-00:00:00", "1.5h", "0:15", "1.50TiB"],
    "groups": files("groups.txt", "getent-group.txt") + ["6001 6100\n"],
    "tokens": ["# Grafana\r\n0123456789abcdef0123456789abcdef\n"],
    "config_file": ['interval = "30s"\nhttp = ["unix:a", "[::1]:1"]\nlegacy_metrics = true\nmax-connections = 9\n'],
    "client_script": [
        '#!/bin/sh\n#SBATCH -J "a b" --part=gpu # c\n#SBATCH -Qc4 -N 1-2 --gpus=h100:4 --exclusive --nice=5\nsrun x\n#SBATCH -H\n',
        "#!/bin/sh\r\n#SBATCH --mem 1.5T -t 1-12 --site on\r\n #SBATCH -a 1-9\r\n#PBS -l x\r\n#SBATCH hetjob\r\n",
    ],
    "client_format": ["%.18i %.9P %8j %.2t %.10M %R\n学習\x1b[2J", "<%a|%k|%K|%N|%m|%S|%e|%L>\n14_[2-9]", "P,-p,+i,gpus\n"],
    "client_time": ["1h30m", "now-2days", "3 weeks ago", "yesterday", "18:00:05", "2027-03-28 02:30", "2027-01-05T18:00:00.5+05:30",
                    "9999-12-31T23:00:00-05:00"],
    "client_ids": ['7,14_[1,3-9:2%4],13.batch "17+1"\u00a028_[1,...]', "7;lab\r\nSubmitted batch job 8 on cluster other\n"],
    "client_table": ["14_[2-9]|学習 cafe\u0301\x1b[2J|8|(ReqNodeNotAvail, Reserved for maintenance)", "7|a|0|🚀\u202e"],
    "http_front": [
        *(f"GET {route} HTTP/1.1\r\n{HEADERS}" for route in ROUTES.split()),
        "HEAD /healthz HTTP/1.1\r\nHost: a\r\nRange: bytes=0-1\r\n\r\nPOST / HTTP/1.0\r\nContent-Length: 1\r\n\r\nx",
    ],
}

for target, seeds in SEEDS.items():
    Path(target).mkdir()
    for number, seed in enumerate(dict.fromkeys(seeds)):
        Path(target, f"seed-{number}").write_text(seed)
