"""python3 -m judge [--sites N] [--requests N] [--first-seed N] [--parallel N] [--save FILE]. Needs root."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from judge.trial import seconds

CLUSTER = Path(__file__).parent.parent / "lab" / "cluster"
HOWS = ["idle", "backfill", "reservation", "boot", "oversubscription", "preemption"]
LIMIT_KINDS = ["per job", "per node", "per user", "per account", "group", "inherited", "minimum", "wall time",
               "running jobs", "submitted jobs", "minutes", "partition"]  # fmt: skip
# The largest part of the requests that may have each. An unsure yes is a false one that named something as unchecked.
FAULTS = {"false_yes": 0, "unsure_yes": 0.01, "false_never": 0, "missed_never": 0, "false_no": 0.02, "failed_advice": 0}
MOST_UNCHECKED = 0.1
LEAST_DECIDED = 5


def run_in_cluster(*arguments: object) -> list[dict]:
    with tempfile.TemporaryDirectory(prefix="slurmlens-lab.", dir="/tmp") as scratch:  # Short, for its unix sockets.
        os.chmod(scratch, 0o755)
        env = os.environ | {"LAB_DIR": f"{scratch}/lab"}
        try:
            subprocess.run([CLUSTER, "up"], env=env, check=True)
            command = [CLUSTER, "exec", sys.executable, "-B", "-m", *map(str, arguments)]
            done = subprocess.run(command, env=env, capture_output=True, text=True)
            if done.returncode != 0:
                raise RuntimeError(f"{arguments} failed:\n{done.stderr}")
            return json.loads(done.stdout)
        finally:
            subprocess.run([CLUSTER, "down"], env=env)


def kind_of(limit: dict) -> str:
    rule = limit["rule"]
    if limit["scope"] == "partition":
        return "partition"
    if limit["scope"] == "association" and (rule.startswith("Max") or "user" not in limit):
        return "inherited"
    parts = [("Mins", "minutes"), ("Submit", "submitted jobs"), ("Jobs", "running jobs"), ("Wall", "wall time"),
             ("Min", "minimum"), ("PerJob", "per job"), ("PerNode", "per node"), ("PerUser", "per user"),
             ("PerAccount", "per account"), ("Grp", "group")]  # fmt: skip
    return next(kind for part, kind in parts if part in rule)


def decider(result: dict) -> str:
    if result["reply"]["fits"]:
        return result["offer"]["how"]
    blocker = result["reply"]["blockers"][0]
    return kind_of(blocker["limit"]) if "limit" in blocker else blocker["rule"]


def describe_estimates(results: list[dict]) -> str:
    errors = sorted(
        abs(seconds(later["expected_start_time"]) - result["slurm_starts"][later["name"]])
        for result in results
        for later in result["reply"]["later"]
        if later["name"] in result["slurm_starts"]
    )
    if not errors:
        return "no estimate to compare"
    near = sum(error <= 120 for error in errors)
    return (f"{len(errors)} estimates against Slurm's own: {near} within 2 minutes, "
            f"median {statistics.median(errors):.0f} s, worst {errors[-1] / 60:.0f} minutes")  # fmt: skip


def report(results: list[dict], is_whole: bool) -> bool:
    for result in results:
        for fault in filter(result.get, FAULTS):
            said = ("flags" in result and f"sbatch {' '.join(result['flags'])}") or result["reply"]["explanation"]
            print(f"{fault}, site {result['site']}: {result['request']}\n  daemon: {said}\n  Slurm: {result[fault]}")
    faults = {fault: sum(bool(result.get(fault)) for result in results) for fault in FAULTS}
    decided = Counter(map(decider, results))
    yes, never = (sum(result["reply"][key] for result in results) for key in ("fits", "never"))
    print(f"{len(results)} requests: {yes} yes, {len(results) - yes - never} not now, {never} never; {faults}")
    unchecked = sum(bool(result["reply"]["unchecked"]) for result in results)
    print(f"{unchecked} with something unchecked, {sum('advice' in result for result in results)} with advice")
    print("decided by:", ", ".join(f"{kind} {decided[kind]}" for kind in dict.fromkeys([*HOWS, *LIMIT_KINDS, *decided])))
    print(describe_estimates(results))
    rare = [kind for kind in HOWS + LIMIT_KINDS if is_whole and decided[kind] < LEAST_DECIDED]
    if rare:
        print("decided too few:", ", ".join(rare))
    too_unsure = is_whole and unchecked > MOST_UNCHECKED * len(results)
    return not (rare or too_unsure or any(faults[fault] > most * len(results) for fault, most in FAULTS.items()))


def main() -> int:
    parser = argparse.ArgumentParser()
    for flag, default in (("--sites", 10), ("--requests", 60), ("--first-seed", 0), ("--parallel", 5)):
        parser.add_argument(flag, type=int, default=default)
    parser.add_argument("--save", type=Path, help="write every request and reply here, as JSON")
    options = parser.parse_args()
    with ThreadPoolExecutor(options.parallel) as pool:
        seeds = range(options.first_seed, options.first_seed + options.sites)
        results = sum(pool.map(lambda seed: run_in_cluster("judge.trial", seed, options.requests), seeds), [])
    if options.save:
        options.save.write_text(json.dumps(results))
    return 0 if report(results, is_whole=len(results) >= 200) else 1


sys.exit(main())
