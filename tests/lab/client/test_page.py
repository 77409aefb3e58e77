"""The page on the real cluster."""

import pytest

from harness.browser import Browser
from harness.servers.proxy import PROXY_USER, sign_on_proxy, signed_in
from harness.waiting import wait_until


def test_the_copied_command_starts_a_job_and_each_user_sees_only_their_own(lab, start_daemon):
    lab.configure("PrivateData=jobs")
    bens = lab.start_job("ben", "--gres=gpu:1", "--job-name=bens-secret")
    socket = lab.folder / "work/page.sock"
    start_daemon("--interval", "500ms", "--http", f"unix:{socket}", "--trusted-proxy", PROXY_USER).wait_ready()

    with sign_on_proxy(socket, ["ana", "ben"]) as address, Browser() as page:

        def visit(user, view):
            page.driver.get("about:blank")
            page.cdp("Network.enable")
            page.cdp("Network.setExtraHTTPHeaders", headers=signed_in(user))
            page.open(address, f"/slurm/#/{view}").wait_text("header", f"Signed in as {user}")
            return page.settle()

        visit("ana", "fit").fill("#fit-form", gpus="4", time="1:00:00", constraint="ib&nvlink")
        page.wait_text(".command code", "nvlink")
        page.find(".command button").click()
        page.wait_text(".command button", "Copied")
        anas = lab.run("sh", "-c", f"{page.clipboard()} --parsable --output=/dev/null --wrap='exec sleep 600'", user="ana")
        lab.wait_state(anas, "RUNNING")

        visit("ana", "jobs").wait_column("#jobs", "Job", [anas])
        for view in (f"jobs/{bens}", "users/ben", "history", ""):
            assert "bens-secret" not in visit("ana", view).texts("main")[0]
        assert page.column("#users", "User") == ["ana", "Jobs that are hidden from you"]
        visit("ben", "jobs")
        wait_until(lambda: page.column("#jobs", "Name") == ["bens-secret"], "ben's job alone")
        assert page.complaints() == []


SCRIPTS = {
    "memory by the CPU": "--gres=gpu:a100:2 --cpus-per-task=4 --mem-per-cpu=2G --time=12:00:00",
    "tasks on each node": "--nodes=2 --ntasks-per-node=4 --gpus-per-task=1 --time=1-0",
    "a model of another partition": "--gpus-per-node=l40s:1 --mem=4G -t 30",
    "more than a node has": "--gres=gpu:a100:16 --mem-per-gpu=8G --cpus-per-gpu=2 -t 90",
    "a whole node for an array": "-G 4 --exclusive --array=0-1%1 --constraint='ib&nvlink' -t 20",
}


@pytest.fixture
def page():
    with Browser() as browser:
        yield browser
        assert browser.complaints() == []


def test_each_pasted_script_gives_a_command_that_starts_it(lab, monitor, page):
    daemon = monitor().wait_tried()
    for name, options in SCRIPTS.items():
        script = lab.folder / "work/pasted.sh"
        script.write_text(f"#!/bin/bash\n#SBATCH -J pasted -o /dev/null\n#SBATCH {options}\n\nexec sleep 600\n")
        page.view(daemon, "fit?user=ana").paste("#script textarea", script.read_text())
        page.wait_text(".verdict", "s written")
        command = page.texts("#offers code, #nearest code")[0]
        job = lab.run("sh", "-c", f"{command} --parsable {script}", user="ana")
        wait_until(lambda: "RUNNING" in lab.run("squeue", "-h", "-j", job, "-o", "%T"), f"{name}: {command}", pause=0.2)
        lab.run("scancel", job)
        wait_until(lambda: daemon.http.call("ListGpuModels")["gpus"]["allocated"] == 0 == daemon.http.call("ListUsers")["total_size"], "the nodes")


def test_a_job_is_followed_through_a_requeue_to_who_cancelled_it(lab, monitor, page):
    daemon = monitor().wait_tried()
    job = lab.submit("ana", "--gres=gpu:1", "-t", "10", script='[ -n "$SLURM_RESTART_COUNT" ] || exit 3; exec sleep 600')
    page.view(daemon, f"jobs/{job}").wait_text("#title", "FAILED")
    lab.run("scontrol", "requeue", job)
    page.wait_text("#title", "PENDING")
    lab.hurry_requeued(job)
    lab.wait_state(job, "RUNNING")
    page.wait_text("#title", "RUNNING")
    wait_until(lambda: len(page.column("#runs", "Run")) == 2, "both runs")
    lab.run("scancel", job)
    page.wait_text("#job", "cancelled by root")
