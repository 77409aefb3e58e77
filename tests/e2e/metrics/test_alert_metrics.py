"""The series that tell an alert its cause."""

import pytest

from harness.waiting import wait_until

UNREACHABLE = "slurmlens_slurmctld_unreachable"


def test_idle_gpus_are_whole_nodes_or_scraps(slurm, monitor):
    slurm.update("sinfo.txt", {"NODELIST": "a100-05"}, STATECOMPLETE="idle")
    metrics = monitor().wait_ready().metrics()
    names = ("whole_idle_nodes", "whole_node_idle_gpus", "max_idle_gpus_on_node")
    figures = lambda **labels: [metrics.sum(f"slurmlens_partition_{name}", **labels) for name in names]  # noqa: E731
    assert figures(partition="research", gpu_model="a100") == [1, 8, 8]  # Not the reserved node.
    assert figures(partition="debug", gpu_model="a100") == [0, 0, 4]
    assert figures(partition="closed", gpu_model="v100") == [0, 0, 0]


def test_each_node_counts_once_and_a_partition_has_its_state(replay):
    metrics = replay.metrics()
    assert metrics.sum_by("kind", "slurmlens_nodes") == {"gpu": 15, "cpu": 3}
    assert metrics.sum_by("kind", "slurmlens_nodes", state="unavailable") == {"gpu": 3, "cpu": 1}
    assert metrics.sum_by("partition", "slurmlens_partition_state", state="down") == {"closed": 1}


def test_the_use_of_a_limit_is_that_of_the_api(limits_daemon):
    metrics = limits_daemon.metrics()
    assert metrics.sum_by("account", "slurmlens_account_gpu_limit_used") == {"nlp": 36}
    assert metrics.sum("slurmlens_user_gpu_limit_used", user="dev", qos="") == 8
    for user in ("ana", "ben", "cai", "dev"):
        limits = limits_daemon.http.call("ListLimits", user=user)["limits"]
        [normal] = [one for one in limits if (one["name"], one["rule"], one["resource"]) == ("normal", "MaxTRESPerUser", "gres/gpu")]
        assert metrics.sum("slurmlens_user_gpu_limit_used", user=user, qos="normal") == (normal["used"] or None)


@pytest.mark.parametrize("fault", ["fail", "hang"])
def test_a_controller_that_is_stopped_or_hung_is_unreachable(slurm, monitor, fault):
    daemon = monitor("--command-timeout", "2s").wait_ready()
    assert daemon.metrics().sum(UNREACHABLE) == 0
    getattr(slurm, fault)("sinfo", "squeue")
    wait_until(lambda: daemon.metrics().sum(UNREACHABLE) == 1, "the cause")
    slurm.recover()
    wait_until(lambda: daemon.metrics().sum(UNREACHABLE) == 0, "the recovery")


def test_a_controller_that_answers_squeue_is_not_unreachable(slurm, daemon):
    slurm.fail("sinfo")
    wait_until(lambda: not daemon.source("nodes")["up"], "the failure")
    daemon.wait_refreshed()
    assert daemon.metrics().sum(UNREACHABLE) == 0


def test_a_fault_of_munge_is_not_the_controllers(slurm, monitor):
    for command in ("sinfo", "squeue"):
        slurm.write(command, "#!/bin/sh\necho 'error: Munge encode failed\nslurm_load_node: Protocol authentication error' >&2\nexit 1\n")
        (slurm.folder / command).chmod(0o755)
    metrics = monitor().wait_tried().metrics()
    assert (metrics.sum("slurmlens_source_up", source="nodes"), metrics.sum(UNREACHABLE)) == (0, 0)


def test_on_a_large_queue_the_fit_is_not_asked_at_each_refresh(slurm, start_daemon):
    slurm.add_jobs(*map(str, range(1000, 21_000)), like="21")
    daemon = start_daemon("--replay", slurm.folder, "--interval", "1h").wait_ready()
    fits = daemon.metrics().select("slurmlens_partition_waiting_job_fits", partition="burst")
    slurm.update("sinfo.txt", {"PARTITION": "burst"}, GRES="gpu:l4:1", GRES_USED="gpu:l4:0")
    assert daemon.reload()
    wait_until(lambda: daemon.metrics().select("slurmlens_gpus", gpu_model="l4"), "the new nodes")
    assert daemon.metrics().select("slurmlens_partition_waiting_job_fits", partition="burst") == fits != []
