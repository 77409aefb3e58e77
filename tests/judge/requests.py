"""Seeded requests for FindCapacity, and each as the flags that a user would give sbatch."""

import random

from judge.draws import draw
from judge.sites import ACCOUNTS, Site

CONSTRAINTS = ["small", "large", "ib&nvlink", "small|large", "[small|large]", "(small|large)&ib", "nothing"]


def make_request(r: random.Random, site: Site) -> dict:
    """Two in three are scripts, which also have options from the table. `user` and where it is sent stay fields of the dict."""
    fields = make_fields(r, site)
    if r.random() < 1 / 3:
        return fields
    place = {name: fields[name] for name in ("partition", "account", "qos") if name in fields}
    drawn = [f"--{word}" for _, word in draw(r, site.release, ["Option"], r.choice([0, 1, 1, 2]))]
    flags = [*(f"--{name}={value}" for name, value in place.items()), *r.choice(own_flags(fields)), *drawn]
    if r.random() < 0.5:
        flags = [flag.replace("--gres=gpu:", "--gpus-per-node=") for flag in flags]
    if "--reservation=paper" in drawn:
        place["reservation"] = "paper"
    return {"user": fields["user"], "script": "#!/bin/sh\n" + "".join(f"#SBATCH {flag}\n" for flag in flags)} | place


def make_fields(r: random.Random, site: Site) -> dict:
    user = r.choice(list(ACCOUNTS))
    request = {"user": user, "time_limit_seconds": 60 * r.choice([0, 20, 20, 60, 60, 120, 400, 1000, 4000])}
    aim = r.random()
    if aim < 0.33:
        return request | near_a_limit(r, site)
    if aim < 0.41:
        request |= {"qos": r.choice(site.qos), "partition": r.choice(["misc", "research", "work"])}
    elif aim < 0.48:
        return request | {"partition": "shared", "cpus": r.choice([4, 16, 32, 40]), "memory": r.choice(["", "8G", "250G"])}
    elif aim < 0.52:
        return request | {"gpu_model": "t4", "gpus": r.choice([1, 1, 1, 2])}
    elif aim < 0.70:
        request |= {"partition": r.choice(["research", "research", "work", "scavenge", "debug"])}
    if r.random() < 0.1:
        request["account"] = r.choice(ACCOUNTS[user])
    request |= r.choices([gpus_on_each_node, gpus_in_all, tasks_with_gpus, no_gpus], [12, 2, 2, 2])[0](r)
    has_gpus = {"gpus", "total_gpus", "gpus_per_task"} & request.keys()
    request |= r.choice([{}, {}, {"memory": r.choice(["16G", "50G", "240G", "600G"])}, {"memory_per_cpu": "4G"},
                         {"memory_per_gpu": "20G"} if has_gpus else {}])  # fmt: skip
    if request.get("partition") != "misc":
        if has_gpus and r.random() < 0.6:
            request["gpu_model"] = r.choice(["a100", "a100", "h100", "a100,h100"])
        request |= r.choices([{}, {"constraint": r.choice(CONSTRAINTS)}, {"exclude": "a100-[01-03]"}, {"exclusive": True}], [15, 3, 1, 1])[0]
    return request


def near_a_limit(r: random.Random, site: Site) -> dict:
    """A job that the hardware holds, so that its QOS decides."""
    return {"qos": r.choice(site.qos), "partition": r.choice(["misc", "misc", "research"]), "gpus": r.choice([1, 2, 2, 3]),
            "cpus": r.choice([0, 3, 5, 8]), "memory": r.choice(["", "16G", "35G"]),
            "time_limit_seconds": 60 * r.choice([0, 20, 90, 120, 280])}  # fmt: skip


def gpus_on_each_node(r: random.Random) -> dict:
    cpus = r.choice([{}, {"cpus": r.choice([1, 3, 4, 8, 30])}, {"cpus_per_gpu": r.choice([2, 3])}])
    return {"gpus": r.choice([1, 1, 1, 2, 2, 3, 4, 4, 8, 9]), "nodes": r.choice([0, 0, 0, 0, 1, 2])} | cpus


def gpus_in_all(r: random.Random) -> dict:
    return {"total_gpus": r.choice([2, 4, 6, 10]), "nodes": r.choice([0, 0, 2])}


def tasks_with_gpus(r: random.Random) -> dict:
    return r.choice([
        {"tasks": r.choice([2, 3, 6]), "gpus_per_task": 1, "cpus_per_task": r.choice([0, 2, 5])},
        {"nodes": r.choice([1, 2]), "tasks_per_node": r.choice([2, 4]), "gpus": 2, "cpus_per_task": r.choice([0, 3])},
    ])  # fmt: skip


def no_gpus(r: random.Random) -> dict:
    return r.choice([{"cpus": r.choice([2, 16, 48, 80])}, {"tasks": r.choice([3, 40, 100])}])


def own_flags(request: dict) -> list[list[str]]:
    """One list for each model that the request names. They leave out where the job is sent."""
    if "script" in request:
        return [[]]
    names = {
        "nodes": "nodes", "tasks": "ntasks", "tasks_per_node": "ntasks-per-node", "cpus": "cpus-per-task",
        "cpus_per_task": "cpus-per-task", "cpus_per_gpu": "cpus-per-gpu", "memory": "mem", "memory_per_cpu": "mem-per-cpu",
        "memory_per_gpu": "mem-per-gpu", "constraint": "constraint", "exclude": "exclude",
    }  # fmt: skip
    flags = [f"--{flag}={request[name]}" for name, flag in names.items() if request.get(name)]
    flags += ["--exclusive"] * request.get("exclusive", False)
    if request["time_limit_seconds"]:
        flags.append(f"--time={request['time_limit_seconds'] // 60}")
    gpus = {"gpus": "--gres=gpu:", "total_gpus": "--gpus=", "gpus_per_task": "--gpus-per-task="}
    return [
        flags + [f"{flag}{model}{':' * bool(model)}{request[name]}" for name, flag in gpus.items() if request.get(name)]
        for model in request.get("gpu_model", "").split(",")
    ]
