"""What FindCapacity offers, Slurm starts."""

import pytest

from harness.waiting import wait_until


def offer(api, **fields):
    return api.call("FindCapacity", **fields)["partitions"][0]


def assert_starts(lab, user, fit):
    """Submits the flags as they are, and then pinned to the nodes."""
    for pin in ([], [f"--nodelist={','.join(fit['nodes'])}"]):
        job = lab.start_job(user, *fit["sbatch_flags"], *pin)
        hosts = lab.run("squeue", "--noheader", "--format=%N", f"--jobs={job}")
        lab.run("scancel", job)
        wait_until(lambda: not lab.run("squeue", "--noheader", f"--jobs={job}"), "the job to end")
    assert set(lab.run("scontrol", "show", "hostnames", hosts).split()) == set(fit["nodes"])


def test_all_that_is_left_of_a_node_can_be_had(lab, monitor):
    lab.start_job("ben", "--nodelist=h100-02", "--gres=gpu:1", "--cpus-per-task=4", "--mem=50000M")
    api = monitor().grpc
    size = {"gpus": 3, "gpu_model": "h100", "cpus": 28, "user": "cai"}
    assert offer(api, memory="200001M", **size)["nodes"] == ["h100-01"]
    fit = offer(api, memory="200000M", **size)
    assert fit["nodes"] == ["h100-02"]
    assert_starts(lab, "cai", fit)


@pytest.mark.parametrize(
    "user, fields, named",
    [
        ("ana", {"gpus": 2, "partition": "debug", "time_limit_seconds": 90}, ["--qos=short"]),
        ("cai", {"gpus": 4, "nodes": 2, "cpus": 6, "memory": "200G"}, []),
        ("ben", {"gpus": 2, "gpu_model": "1g.10gb"}, []),
    ],
)
def test_the_flags_work_when_pasted(lab, monitor, user, fields, named):
    fit = offer(monitor().http, user=user, **fields)
    assert [flag for flag in fit["sbatch_flags"] if flag.startswith(("--acc", "--qos"))] == named
    assert_starts(lab, user, fit)


def test_an_account_and_a_feature_are_named_where_needed(lab, monitor):
    lab.configure("PartitionName=others Nodes=plain-01 DenyAccounts=nlp")
    features = ["AvailableFeatures=k80", "ActiveFeatures=k80"]
    lab.run("scontrol", "update", "NodeName=plain-01", *features)
    api = monitor("--gpu-model-features", "k80").http
    fit = offer(api, user="cai", partition="others", gpus=4, gpu_model="k80")
    assert {"--account=vision-video", "--constraint=k80"} <= set(fit["sbatch_flags"])
    assert_starts(lab, "cai", fit)


@pytest.mark.parametrize(
    "settings, size, node",
    [
        ("DefMemPerCPU=2000", {"cpus": 5}, "h100-02"),
        ("DefMemPerCPU=2000", {"cpus": 6}, "h100-01"),
        ("DefMemPerCPU=1 DefMemPerGPU=6000", {"gpus": 2}, "h100-01"),
        ("MaxMemPerCPU=1000", {"memory": "8000M"}, "h100-02"),
        ("MaxMemPerCPU=1000", {"memory": "8001M"}, "h100-01"),
    ],
)
def test_default_and_maximum_memory_hold(lab, monitor, settings, size, node):
    """h100-02 has 8 CPUs and 10,000M idle."""
    lab.configure(f"PartitionName=lean Nodes=h100-[01-02] {settings}")
    lab.start_job("ben", "--nodelist=h100-02", "--gres=gpu:1", "--cpus-per-task=24", "--mem=240000M")
    fit = offer(monitor().http, partition="lean", **{"gpus": 1, **size})
    assert fit["nodes"] == [node]
    assert_starts(lab, "cai", fit)
    if node == "h100-01":
        refused = lab.submit("cai", *fit["sbatch_flags"], "--nodelist=h100-02")
        reason = ["squeue", "--noheader", "--format=%r", f"--jobs={refused}"]
        wait_until(lambda: lab.run(*reason) == "Resources", "Slurm to agree that h100-02 is short")


def test_without_a_default_the_flags_name_the_memory(lab, monitor):
    lab.configure("DefMemPerCPU=0")
    lab.start_job("ben", "--nodelist=h100-02", "--gres=gpu:1", "--mem=50000M")
    reply = monitor().http.call("FindCapacity", gpu_model="h100", user="cai")
    assert "Slurm's default is a whole node's memory" in reply["explanation"]
    assert "--mem=200000M" in reply["partitions"][0]["sbatch_flags"]
    assert_starts(lab, "cai", reply["partitions"][0])


def test_an_owned_node_is_offered_only_to_its_owner(lab, monitor):
    daemon = monitor().wait_tried()
    lab.start_job("ana", "--nodelist=h100-01", "--gres=gpu:1", "--exclusive=user")
    daemon.wait_refreshed()

    def best(user):
        return offer(daemon.http, gpus=1, gpu_model="h100", user=user)

    assert best("ben")["nodes"] == ["h100-02"]
    assert best("ana")["nodes"] == ["h100-01"]
    assert_starts(lab, "ana", best("ana"))


def test_the_nearest_fit_ends_before_a_reservation(lab, monitor):
    booking = ["starttime=now+60minutes", "duration=60", "user=root", "nodes=h100-[01-02]"]
    lab.run("scontrol", "create", "reservation", "reservationname=soon", *booking)
    try:
        api = monitor().http
        reply = api.call("FindCapacity", user="ana", partition="vision", gpu_model="h100")
        assert not reply["fits"]
        assert reply["blockers"][0]["rule"] == "Reservation"
        assert "are reserved for soon, from" in reply["explanation"]
        assert 3000 < reply["nearest"]["request"]["time_limit_seconds"] < 3600
        fit = offer(api, user="ana", gpu_model="h100", time_limit_seconds=3000)
        assert_starts(lab, "ana", fit)
    finally:
        lab.run("scontrol", "delete", "reservationname=soon")
