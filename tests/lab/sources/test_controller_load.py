"""Readers cost the controller nothing."""

import contextlib

from harness.lab import DAEMON_USER


def test_ten_thousand_requests_cause_no_rpc(lab, monitor):
    job = lab.start_job("ana", "--gres=gpu:1")
    at_start = lab.rpc_count(DAEMON_USER)
    daemon = monitor("--history", "0", interval="1h")  # The history would ask `sdiag` once, at a moment of its own.
    when_ready = lab.rpc_count(DAEMON_USER)
    assert when_ready > at_start, "sdiag does not see the daemon's RPCs"

    targets = [
        "/metrics",
        "/v1/nodes",
        "/v1/nodes/a100-01",
        "/v1/partitions",
        "/v1/gpus?partition=research",
        "/v1/users",
        "/v1/accounts",
        "/v1/jobs?user=ana",
        f"/v1/jobs/{job}",
    ]
    with contextlib.closing(daemon.http.connect()) as connection:
        for _ in range(1000):
            for target in targets:
                connection.request("GET", target)
                response = connection.getresponse()
                response.read()
                assert response.status == 200
            assert daemon.grpc.call("GetJob", id=job)["job"]["id"] == job

    assert lab.rpc_count(DAEMON_USER) == when_ready
