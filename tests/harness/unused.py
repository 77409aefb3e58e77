"""What the tests of measured GPU use share."""

from harness.api import pick
from harness.waiting import wait_until


def verdict(api, job_id):
    """A job's measured and unused GPUs, and why the others are unmeasured."""
    return pick(api.job(job_id).get("gpu_usage", {}), "measured_gpus", "unused_gpus", "unmeasured_reason")


def wait_verdict(api, job_id, *wanted):
    seen = []
    try:
        wait_until(lambda: seen.append(verdict(api, job_id)) or seen[-1] == wanted, f"job {job_id} to have {wanted}")
    except AssertionError as error:
        raise AssertionError(f"{error}, not {seen[-1:]}") from None


def unused_by_job(api, **filters):
    return {job["id"]: job["gpu_usage"]["unused_gpus"] for job in api.call("ListUnusedGpus", **filters)["jobs"]}


def wait_indices(daemon, job_id="14_1"):
    """Waits until the job is measured. In the recorded cluster, 14_1 is the last to be looked up."""
    wait_until(lambda: verdict(daemon.wait_ready().http, job_id)[0], f"the GPUs of job {job_id}")
    return daemon
