"""A real workflow tool follows its jobs through the daemon."""

import re

from harness.api import column
from harness.snakemake import run_workflow


def test_a_workflow_of_20_jobs_of_which_one_fails(lab, monitor):
    daemon = monitor(interval="1s")
    rpcs = lab.rpc_counts()
    # With CI=true, Snakemake asks every second in place of every ten.
    result, outputs = run_workflow(lab, "slurmlens job-status", SLURMLENS_SERVER=daemon.addresses("grpc")[0], CI="true")
    assert result.returncode == 1 and sorted(outputs) == [n for n in range(20) if n != 13], result.stderr
    assert len(re.findall(r"^Finished job", result.stderr, re.MULTILINE)) == 19
    [failed] = re.findall(r"^ +cluster_jobid: (\d+)", result.stderr, re.MULTILINE)
    jobs = daemon.http.call("BatchGetJobs", ids=[failed, *outputs.values()])["results"]
    assert column(column(jobs, "job"), "phase") == ["FAILED"] + 19 * ["SUCCEEDED"]
    assert (lab.rpc_counts() - rpcs)["REQUEST_SUBMIT_BATCH_JOB"] == 20
    assert daemon.metrics().sum("slurmlens_requests_total", method="GetJob", transport="grpc") >= 20
