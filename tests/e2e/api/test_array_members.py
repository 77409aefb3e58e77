"""GetJob pages through an array's members, and says why the rest of one waits."""

from harness.api import column, pick
from harness.long_array import lengthen


def test_members_are_chosen_by_phase_and_paged_past_the_first_thousand(slurm, monitor):
    lengthen(slurm)
    api = monitor().wait_ready().http
    whole = api.job("14")
    assert (len(whole["members"]), whole["total_members"], whole["failed_task_ids"]) == (1000, 1203, "0,1200")
    assert len(api.job("14", member_page_size=5000)["members"]) == 1000
    assert column(api.job("14", member_skip=1200, member_page_size=2)["members"], "id") == ["14_1298", "14_1299"]
    failed = api.job("14", member_phase=["failed", "CANCELLED"], detail=True)
    assert (column(failed["members"], "id"), failed["total_members"]) == (["14_0", "14_50", "14_1200"], 3)
    assert failed["member_counts"] == {"FAILED": 3, "SUCCEEDED": 1199, "RUNNING": 1, "PENDING": 8}
    assert pick(api.job("14", member_skip=2**32 - 1), "members", "total_members") == ([], 1203)
    assert api.error("GetJob", id="14", member_phase=["asleep"]).message.startswith("member_phase: 'asleep' is none of")
    assert whole["first_waiting"]["reason"] == "JobArrayTaskLimit"


def test_only_an_array_that_has_started_has_a_first_waiting_record(limits_daemon):
    api = limits_daemon.http
    waiting, task = api.job("15")["first_waiting"], api.job("15_9")
    assert waiting["phase"] == "PENDING" and waiting["array_tasks"] == 49 and "start_estimate" in waiting
    assert waiting["blocker"]["rule"] == task["blocker"]["rule"]
    assert not any("first_waiting" in api.job(job) for job in ("1", "12", "15_9"))


def test_a_job_says_when_it_has_left_the_queue(slurm, monitor):
    slurm.forget("2")
    api = monitor().wait_ready().http
    assert [api.job(job).get("has_left_queue") for job in ("1", "2", "7")] == [None, True, None]
