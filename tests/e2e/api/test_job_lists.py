"""The filters and orders of ListJobs."""

import pytest

from harness.api import column, warning_codes, warnings


@pytest.mark.parametrize(
    "fields, expected",
    [
        ({"users": ["dev", "6001"], "phase": ["running"]}, "5 6 9 17+0 17+1 20"),
        ({"user": "dev", "users": ["cai"], "state": ["RUNNING"]}, "8 11 13 20"),
        ({"accounts": ["GUESTS", "vision-video"], "phase": ["running"]}, "13 20"),
        ({"partitions": ["debug", "secret"]}, "6 13"),
        ({"qos": ["Short", "capped"]}, "6 25"),
        ({"ids": ["17", "5", "16", "14_1"]}, "5 14_1 17+0 17+1"),
        ({"ids": ["14_5", "17+1", "27_[2-4,6]", "28_[2,4%1]"]}, "14 17+1 27 28"),
        ({"q": "WAIT-PER"}, "21 22 23"),
        ({"q": "17+"}, "17+0 17+1"),
        ({"q": "de", "phase": ["pending"]}, "21 29"),
        ({"names": ["TYPED", "mig"]}, "5 11"),
        ({"nodes": "a100-[03-04]"}, "7 8"),
        ({"min_gpus": 8}, "7 21 26"),
        ({"min_gpus": 8, "order": "-gpus"}, "21 7 26"),
        ({"users": ["ana", "dev"], "phase": ["running"], "order": "-user,name"}, "20 9 17+1 17+0 5 6"),
        ({"ids": ["5", "21", "1"], "order": "-start_time"}, "5 1 21"),
    ],
)
def test_selects(api, fields, expected):
    reply = api.call("ListJobs", **fields)
    assert (column(reply["jobs"], "id"), warnings(reply)) == (expected.split(), [])


@pytest.mark.parametrize(
    "fields, words",
    [
        ({"order": "gpus,colour"}, "order: 'colour' is none of id, name"),
        ({"ids": ["14_[3-1]"]}, "ids: bad array tasks"),
        ({"ids": ["seven"]}, "ids: 'seven' is not a job id"),
        ({"nodes": "a[1"}, "nodes: "),
    ],
)
def test_a_bad_value_is_named(api, fields, words):
    error = api.error("ListJobs", **fields)
    assert error.status == "INVALID_ARGUMENT" and words in error.message


def test_a_name_that_nothing_has_is_a_warning(api):
    reply = api.call("ListJobs", users=["ana", "bne"], accounts=["vision", "nlpp"], nodes="a100-[01,99]")
    assert column(warnings(reply), "message") == [
        "there is no user 'bne'",
        "there is no account 'nlpp'",
        "there is no node 'a100-99'",
    ]
    assert column(reply["jobs"], "id") == ["1", "5", "6"]


def test_a_job_that_is_newer_than_the_snapshot_is_looked_up(slurm, monitor):
    api = monitor("--interval", "1h").wait_ready().http
    slurm.add_jobs("100", like="26")
    reply = api.call("ListJobs", ids=["5", "100", "101"])
    assert (column(reply["jobs"], "id"), warning_codes(reply)) == (["5", "100"], ["not_in_queue"])
    reply = api.call("ListJobs", ids=["27_[2-3,5]"])  # It has every third task.
    assert (reply["jobs"], warning_codes(reply)) == ([], ["not_in_queue"])
    slurm.fail("lookups")
    assert warning_codes(api.call("ListJobs", ids=["102"])) == ["not_looked_up"]


def test_pages_stay_whole_while_the_order_changes(slurm, daemon, client):
    def set_priorities(sign):
        with slurm.records("squeue.txt") as records:
            for record in records:
                record["PRIORITY"] = str(1000 + sign * int(record["JOBID"]))
        daemon.wait_refreshed()

    set_priorities(1)
    expected = column(client.call("ListJobs", order="-priority")["jobs"], "raw_id")
    assert expected == sorted(expected, key=int, reverse=True)
    pages = client.pages("ListJobs", order="-priority", page_size=10)
    first = next(pages)
    slurm.forget(expected[0], expected[10])
    set_priorities(-1)
    assert [job["raw_id"] for page in (first, *pages) for job in page["jobs"]] == expected[:10] + expected[11:]
    assert client.error("ListJobs", page_token=first["next_page_token"]).status == "INVALID_ARGUMENT"
