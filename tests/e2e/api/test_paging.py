"""Pages add up to the list, also when a refresh falls between them."""

import pytest

from harness.api import column
from harness.waiting import wait_until

LISTS = {
    "ListNodes": "nodes",
    "ListPartitions": "partitions",
    "ListGpuModels": "models",
    "ListUsers": "users",
    "ListAccounts": "accounts",
    "ListJobs": "jobs",
}


@pytest.mark.parametrize("method, key", LISTS.items())
def test_pages_add_up_to_the_list(api, method, key):
    whole = api.call(method)[key]
    pages = list(api.pages(method, page_size=3))
    assert column(pages, key) == [whole[start : start + 3] for start in range(0, len(whole), 3)]
    assert set(column(pages, "total_size")) == {len(whole)}


def test_jobs_that_leave_between_pages_shift_nothing(slurm, monitor):
    api = monitor().wait_ready().http
    ids = column(api.call("ListJobs")["jobs"], "id")
    pages = api.pages("ListJobs", page_size=5)
    seen = column(next(pages)["jobs"], "id")

    with slurm.records("squeue.txt") as jobs:
        del jobs[2:5]  # The last job of the first page is among them.
    wait_until(lambda: api.call("ListJobs")["total_size"] == len(ids) - 3, "the refresh")

    assert seen + [job["id"] for page in pages for job in page["jobs"]] == ids


def test_a_user_who_changes_rank_between_pages_comes_once(slurm, monitor):
    api = monitor().wait_ready().http
    pages = api.pages("ListUsers", page_size=2)
    seen = column(next(pages)["users"], "name")

    slurm.update("squeue.txt", {"JOBID": "7"}, USER="cai")
    wait_until(lambda: api.call("ListUsers")["users"][0]["name"] == "cai", "the refresh")

    seen += [user["name"] for page in pages for user in page["users"]]
    assert sorted(seen) == ["ana", "ben", "cai", "dev"]


def test_a_long_queue_is_paged_unasked(slurm, start_daemon):
    with slurm.records("squeue.txt") as jobs:
        # 5 MB of names: more than a gRPC client takes in one message.
        job = jobs[0] | {"NAME": "n" * 4000}
        ids = [str(number) for number in range(100, 1350)]
        jobs[:] = [job | {"JOBID": n, "JOBID'": n, "ARRAY_JOB_ID": n} for n in ids]
    daemon = start_daemon("--slurm-bin", slurm.folder).wait_ready()

    assert [len(page["jobs"]) for page in daemon.http.pages("ListJobs")] == [1000, 250]
    for page_size in (0, len(ids)):
        pages = daemon.grpc.pages("ListJobs", page_size=page_size)
        assert [job["id"] for page in pages for job in page["jobs"]] == ids
