"""Text that users choose neither forges nor loses a record."""

from harness.api import warning_codes
from harness.paths import FIXTURES

# A whole record of a running job with GPUs, in the fixtures' separators.
RECORD = (FIXTURES / "22.05/squeue.txt").read_bytes().split(b"\x1e\n")[7]

NAMES = [
    b"a|b|c",
    b"two\nlines",
    b"fields\x1fand\x1erecords\x1e\n",
    b"x\x1f\x1e\n" + RECORD + b"\x1e\n",
    b"x|\n" + RECORD.replace(b"\x1f", b"|") + b"\n",
    b"bad \xff byte",
    'quote " slash \\ tab \t café 日本'.encode(),
    b"None",
]


def test_odd_job_names_come_back_whole_and_add_no_job(lab, monitor):
    expected = {}
    for name in NAMES:
        job = lab.submit("dev", "--hold", "--gpus=1", b"--job-name=" + name, b"--comment=" + name)
        expected[job] = name.decode(errors="replace")
    daemon = monitor()

    for api in (daemon.http, daemon.grpc):
        reply = api.call("ListJobs", phase=["PENDING", "RUNNING", "SUSPENDED", "UNKNOWN"])
        assert [(job["id"], job["name"]) for job in reply["jobs"]] == list(expected.items())
        assert warning_codes(reply) == []
    metrics = daemon.metrics()
    assert metrics.sum_by("user", "slurmlens_user_gpus") == {"dev": len(NAMES)}
    assert metrics.promtool_complaints() == ""
