"""A capture of the real cluster."""

from harness.capture import Comparison, capture, words_in
from harness.lab import DAEMON_USER
from harness.programs import copy_program
from harness.waiting import wait_until


def test_it_replays_with_the_same_figures_and_holds_no_name(lab, monitor, start_daemon):
    running = lab.start_job("ana", "--gres=gpu:a100:3", "--job-name=llama-tuning", "--comment=for the Nature paper")
    lab.submit("ben", "--gres=gpu:h100:2", "--array=1-5", "--hold", "--job-name=sweep-lr")
    failed = lab.submit("cai", "--account=vision-video", "--partition=cpu", script="exit 3")
    lab.wait_state(failed, "FAILED")
    lab.drain("a100-05", "PSU failed, ask Hildegard")
    wait_until(lambda: "FAILED" in lab.run("sacct", "--jobs", failed), "accounting")
    live = monitor(interval="1h").wait_tried()

    work = lab.folder / "work"
    capture(work / "capture", program=copy_program("slurmlensd", work), **lab.account(DAEMON_USER))
    both = Comparison(live, start_daemon("--replay", work / "capture", "--privacy", "open").wait_tried())
    both.lists()
    both.fits("ana", "ben")
    assert both.call("GetJob", id=running, detail=True)["job"]["gpus"] == 3
    assert both.call("GetJob", id=failed)["job"]["exit_code"] == 3
    assert both.call("GetNode", name="a100-05")["node"]["reason_class"] == "hardware"
    names = f"ana ben cai {DAEMON_USER} nlp guests vision-video lab-vision 6001 llama-tuning sweep-lr Nature Hildegard work"
    assert not set(names.split()) & words_in(work / "capture")
