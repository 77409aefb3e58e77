"""A real Prometheus scrapes the daemon."""

from harness.daemon import FREE_PORT
from harness.servers.prometheus import Prometheus
from harness.waiting import wait_until


def test_promql_gives_the_idle_gpus(lab, monitor, tmp_path):
    lab.start_job("ana", "--nodelist=h100-01", "--gres=gpu:h100:3")
    lab.drain("a100-05", "repair")
    daemon = monitor("--metrics", FREE_PORT)

    with Prometheus(tmp_path, daemon.addresses("metrics")[0]) as prometheus:
        wait_until(lambda: prometheus.query("up") == [1], "a scrape")
        assert prometheus.query('slurmlens_gpus{gpu_model="h100",state="idle"}') == [8 - 3]
        # The nodes that have a slurmd have 72 GPUs.
        assert prometheus.query('sum(slurmlens_gpus{state="idle"})') == [72 - 3 - 8]


def test_promtool_has_no_complaint(lab, monitor):
    lab.start_job("ana", "--gres=gpu:1")
    lab.submit("cai", "--hold", "--array=1-4", "--partition=research,misc", "--gpus=2")
    metrics = monitor().metrics()
    assert metrics.sum("slurmlens_user_gpus", user="cai", state="pending") == 8
    assert metrics.promtool_complaints() == ""
