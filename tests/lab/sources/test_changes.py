"""What happens on the cluster shows up in a daemon that is already running."""

from harness.api import warning_codes
from harness.waiting import wait_until


def wait_phase(api, job, phase):
    def in_phase():
        reply = api.attempt("GetJob", id=job)
        return reply["job"] if reply and reply["job"]["phase"] == phase else None

    return wait_until(in_phase, f"job {job} to be {phase}")


def wait_node(api, name, **gpus):
    def has_gpus():
        node = api.call("GetNode", name=name)["node"]
        return node if gpus.items() <= node["gpus"].items() else None

    return wait_until(has_gpus, f"{name} to have the GPUs {gpus}")


def test_every_source_is_read_without_a_warning(lab, monitor):
    status = monitor().grpc.call("GetStatus")
    assert [source for source in status["sources"] if not source["up"]] == []
    assert warning_codes(status) == []
    assert status["cluster_name"] == "lab"
    assert status["slurm_version"] == lab.run("sinfo", "--version").split()[-1]


def test_a_submitted_job_takes_gpus_and_a_cancelled_one_frees_them(lab, monitor):
    daemon = monitor()
    job = lab.submit("ana", "--job-name=train", "--nodelist=a100-01", "--gres=gpu:a100:3")

    running = wait_phase(daemon.grpc, job, "RUNNING")
    assert (running["name"], running["user"], running["account"]) == ("train", "ana", "vision")
    assert (running["gpus"], running["nodes"]) == (3, ["a100-01"])
    assert wait_node(daemon.http, "a100-01", allocated=3, idle=5)["job_ids"] == [job]
    assert daemon.metrics().sum("slurmlens_user_gpus", user="ana", state="running") == 3

    lab.run("scancel", job, user="ana")
    assert wait_phase(daemon.http, job, "CANCELLED")["state"] == "CANCELLED"
    assert wait_node(daemon.grpc, "a100-01", allocated=0, idle=8)["job_ids"] == []
    assert daemon.http.call("ListUsers")["users"] == []


def test_a_failed_job_has_its_exit_code(lab, monitor):
    job = lab.submit("ben", "--partition=cpu", script="exit 3")
    assert wait_phase(monitor().http, job, "FAILED")["exit_code"] == 3


def test_a_drained_node_keeps_its_allocated_gpus_and_offers_no_others(lab, monitor):
    daemon = monitor()
    lab.start_job("ben", "--nodelist=a100-02", "--gres=gpu:2")
    lab.drain("a100-02", "Xid 79 | State=IDLE")

    node = wait_node(daemon.http, "a100-02", allocated=2, unavailable=6, idle=0)
    assert not node["available"]
    assert "DRAIN" in node["flags"]
    assert node["reason"] == "Xid 79 | State=IDLE"
