"""The commands of the programmer's guide work, with only the ports changed."""

import json
import subprocess

import pytest

from harness.daemon import environment
from harness.docs import shell_blocks
from harness.paths import ROOT
from harness.waiting import PATIENCE_SECONDS

BLOCKS = shell_blocks("guides/programmer")
REQUESTS = [line for block in BLOCKS for line in block.splitlines() if line.startswith("curl ")]


@pytest.fixture
def run(replay, tmp_path):
    (tmp_path / "proto").symlink_to(ROOT / "proto")

    def run(script):
        script = script.replace("127.0.0.1:6840", replay.http.address).replace("127.0.0.1:6841", replay.grpc.address)
        return subprocess.check_output(["sh", "-ec", script], cwd=tmp_path, env=environment(), text=True, timeout=PATIENCE_SECONDS)

    return run


def test_each_request_is_answered_without_an_error(run):
    assert REQUESTS
    for request in REQUESTS:
        text = run(request)
        events = [line.removeprefix("data: ") for line in text.splitlines() if line.startswith("data: ")]
        replies = [json.loads(reply) for reply in events or [text]]
        assert replies[0] and not any("error" in reply for reply in replies), request


def test_the_programs_read_every_page_and_call_through_stubs(run, replay):
    paging, with_stubs = [block for block in BLOCKS if not block.startswith("curl ")]
    running = [job["id"] for job in replay.http.call("ListJobs", phase=["running"])["jobs"]]
    assert [line.split()[0] for line in run(paging).splitlines()] == running and len(running) > 5
    assert run(with_stubs) == "FAILED 3\n"
