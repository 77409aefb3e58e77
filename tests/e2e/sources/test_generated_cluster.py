"""The benchmark is not run in CI, so this keeps its clusters readable."""

from bench.generator import Cluster
from harness.daemon import Daemon


def test_the_daemon_reads_each_job_of_a_generated_cluster(tmp_path):
    Cluster(100, 300).write(tmp_path / "cluster")
    with Daemon("--replay", tmp_path / "cluster") as daemon:
        assert len(daemon.wait_ready().http.call("ListJobs", page_size=1000)["jobs"]) == 300
