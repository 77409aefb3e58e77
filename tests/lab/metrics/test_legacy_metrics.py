"""The legacy names have the values that the old exporter's own commands print."""

import re
from collections import Counter

from harness.lab import DAEMON_USER
from harness.waiting import wait_until

FLAGS = ("--legacy-metrics", "--sources", "licenses")
CPU_KINDS = ("alloc", "idle", "other", "total")
# The old exporter drops "planned" and "unknown".
STATES_OF = {"resv": "res", "idle": ("idle", "planned"), "down": ("down", "unknown")}


def rows(lab, *command):
    return [line.split("|") for line in lab.run(*command).splitlines()]


def cpus(text):
    return [int(count) for count in text.split("/")]


def nonzero(metrics, label, name):
    return {key: value for key, value in metrics.sum_by(label, name).items() if value}


def printed_nodes(lab):
    columns = "NodeList:|,AllocMem:|,Memory:|,CPUsState:|,StateLong:"
    formats = (("-o", "%C"), ("-o", "%D|%T"), ("-N", "-O", columns), ("-o", "%R|%C"))
    return [rows(lab, "sinfo", "-h", *flags) for flags in formats]


def check_nodes(printed, metrics):
    [[total]], by_state, nodes, partitions = printed
    assert [metrics.sum(f"slurm_cpus_{kind}") for kind in CPU_KINDS] == cpus(total)

    states = Counter()
    for count, state in by_state:
        states[state] += int(count)
    for bucket in "alloc comp down drain err fail idle maint mix resv".split():
        starts = STATES_OF.get(bucket, bucket)
        expected = sum(count for state, count in states.items() if state.startswith(starts))
        assert metrics.sum(f"slurm_nodes_{bucket}") == expected, bucket

    assert {row[0] for row in nodes} == set(metrics.sum_by("node", "slurm_node_cpu_total"))
    names = ["mem_alloc", "mem_total", *(f"cpu_{kind}" for kind in CPU_KINDS)]
    for node, allocated, memory, counts, status in nodes:
        got = [metrics.sum(f"slurm_node_{name}", node=node, status=status) for name in names]
        assert got == [int(allocated), int(memory), *cpus(counts)], (node, status)

    names = [f"slurm_partition_cpus_{kind}" for kind in ("allocated", *CPU_KINDS[1:])]
    for partition, counts in partitions:
        assert [metrics.sum(name, partition=partition) for name in names] == cpus(counts), partition


def check_queue(lab, metrics):
    jobs = rows(lab, "squeue", "-a", "-r", "-h", "--states=all", "-o", "%T|%r|%P|%u|%a|%C")
    states = Counter(job[0].lower() for job in jobs)
    assert (states["pending"], states["running"], states["suspended"]) == (7, 3, 1)
    for state in "pending running suspended cancelled completing completed failed timeout".split():
        assert metrics.sum(f"slurm_queue_{state}") == states[state], state
    pending = [job for job in jobs if job[0] == "PENDING"]
    reasons = Counter(job[1] for job in pending)
    assert metrics.sum("slurm_queue_pending_dependency") == reasons["Dependency"] == 1
    partitions = Counter(name for job in pending for name in job[2].split(","))
    assert nonzero(metrics, "partition", "slurm_partition_jobs_pending") == partitions

    for label, column in (("user", 3), ("account", 4)):
        for state in ("pending", "running", "suspended"):
            counts = Counter(job[column] for job in jobs if job[0].lower() == state)
            assert nonzero(metrics, label, f"slurm_{label}_jobs_{state}") == counts
        held = Counter()
        for job in jobs:
            held[job[column]] += int(job[5]) if job[0] == "RUNNING" else 0
        assert nonzero(metrics, label, f"slurm_{label}_cpus_running") == +held


def test_values_equal_what_the_commands_print(lab, monitor):
    first = lab.submit("ana", "-w", "a100-01", "--gres=gpu:a100:3", "-c", "8", "-L", "matlab:2")
    whole = lab.submit("ben", "-p", "cpu", "-w", "cpu-001", "--exclusive")
    drained = lab.submit("cai", "-w", "a100-02", "-c", "4")
    suspended = lab.submit("ben", "-w", "a100-03")
    lab.submit("cai", "--hold", "--array=1-5")
    lab.submit("cai", "--hold", "-p", "research,misc")
    dependent = lab.submit("ben", f"--dependency=afterok:{first}")
    lab.wait_state(f"{first},{whole},{drained},{suspended}", "RUNNING")
    wait_until(lambda: lab.run("squeue", "-ho%r", "-j", dependent) == "Dependency", "the reason")
    lab.run("scontrol", "suspend", suspended)
    lab.drain("a100-02", "kernel update")
    lab.drain("a100-05", "Xid 79")

    def read_between_equal_outputs():
        """The controller finds at a moment of its own that a100-06, which has no slurmd, does not respond."""
        before = printed_nodes(lab)
        metrics = monitor(*FLAGS, interval="1h").wait_tried().metrics()
        return printed_nodes(lab) == before and (before, metrics)

    printed, metrics = wait_until(read_between_equal_outputs, "the nodes to stay as they are")
    check_nodes(printed, metrics)
    check_queue(lab, metrics)
    assert (metrics.sum("slurm_gpus_alloc"), metrics.sum("slurm_nodes_drain")) == (3, 2)
    assert metrics.sum("slurm_scheduler_threads") >= 1
    assert metrics.sum("slurmlens_licenses", license="matlab", state="used") == 2
    assert metrics.sum("slurmlens_account_shares_ratio", account="nlp") == 0.25
    assert nonzero(metrics, "reason_class", "slurmlens_down_nodes") == {"maintenance": 1, "gpu": 1}


def test_each_source_costs_one_rpc_a_period_and_a_scrape_none(lab, monitor):
    def served():
        counts = dict(re.findall(r"(\w+) +\( *\d+\) count:(\d+)", lab.run("sdiag")))
        names = ("REQUEST_SHARE_INFO", "REQUEST_LICENSE_INFO", DAEMON_USER)
        return [int(counts.get(name, 0)) for name in names]

    def cost(*flags):
        before = served()
        daemon = monitor(*flags, "--history", "0", interval="1h").wait_tried()  # The history would ask `sdiag` once, at a moment of its own.
        after = served()
        for _ in range(100):
            assert daemon.http.request("/metrics").status == 200
        assert served() == after
        return [new - old for old, new in zip(before, after)]

    shares, licenses, usual = cost()
    assert (shares, licenses) == (0, 1)  # The fit reads the licences, and shares that reading with their source.
    assert cost(*FLAGS) == [1, 1, usual + 2]


def test_a_part_of_the_fair_share_tree_does_not_pass_for_the_whole(lab, monitor):
    lab.configure("PrivateData=usage")
    assert "ben" not in lab.run("sshare", "--all", user=DAEMON_USER)
    metrics = monitor(*FLAGS, "--privacy", "open").wait_tried().metrics()
    assert metrics.sum("slurmlens_source_runs_total", source="fairshare") >= 1
    assert [name for name in metrics.types if "share" in name] == []
    assert metrics.sum("slurm_scheduler_threads") >= 1
