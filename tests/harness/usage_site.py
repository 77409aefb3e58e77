"""The jobs of fixtures/usage."""

from harness.waiting import wait_until

GREEDY, SERIAL, WIDE, SWEEP, SLOW, TRAINING = "1", "2", "3", "4", "12", "49"


def wait_measured(daemon):
    """Waits until the history has what the jobs used, and the nodes' outages."""
    api = daemon.wait_ready().wait_history().http
    wait_until(lambda: "cpu_ratio" in api.job(WIDE).get("usage", {}), "the jobs' use")
    wait_until(lambda: api.call("GetNode", name="a100-07")["node"]["outages"], "the outages")
    return daemon
