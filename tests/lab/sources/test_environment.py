"""Slurm's variables in the daemon's environment change nothing."""

from harness.api import column

FILTERS = {
    "SQUEUE_USERS": "ben",
    "SQUEUE_ACCOUNT": "nlp",
    "SQUEUE_PARTITION": "cpu",
    "SQUEUE_STATES": "COMPLETED",
    "SQUEUE_FORMAT": "%i",
    "SQUEUE_FORMAT2": "JobID",
    "SINFO_PARTITION": "cpu",
    "SINFO_FORMAT": "%N",
    "SLURM_CLUSTERS": "another",
    "SLURM_TIME_FORMAT": "relative",
    "SLURM_BITSTR_LEN": "4",
}


def test_filters_and_formats_do_not_reach_the_commands(lab, monitor):
    running = lab.start_job("ana", "--gres=gpu:2")
    array = lab.submit("cai", "--hold", "--array=1,4,9,16,25,36", "--gpus=1")
    plain, filtered = monitor().http, monitor(env=FILTERS).http

    jobs = filtered.call("ListJobs", phase=["RUNNING", "PENDING"])["jobs"]
    assert column(jobs, "id") == [running, array]
    assert jobs[0]["submit_time"] == plain.call("GetJob", id=running)["job"]["submit_time"]
    for method, key in (("ListNodes", "nodes"), ("ListUsers", "users")):
        assert filtered.call(method)[key] == plain.call(method)[key]
