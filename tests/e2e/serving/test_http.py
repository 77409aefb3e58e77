"""What is particular to HTTP."""

import gzip
import json

import pytest

from harness.api import column
from harness.daemon import FREE_PORT
from harness.http_client import HttpClient
from harness.metrics import Metrics
from harness.waiting import wait_until

GZIP = {"Accept-Encoding": "gzip, deflate, br"}


@pytest.mark.parametrize("target", ["/v1/nodes", "/v1/jobs?user=ana", "/v1/jobs/7"])
def test_an_unchanged_reply_is_not_sent_again(replay, target):
    etag = replay.http.request(target).headers["ETag"]
    again = replay.http.request(target, {"If-None-Match": etag})
    assert (again.status, again.body, again.headers["ETag"]) == (304, b"", etag)
    assert replay.http.request(target, {"If-None-Match": '"another"'}).status == 200


def test_changed_data_has_a_new_etag(slurm, monitor):
    http = monitor().wait_ready().http
    etag = http.request("/v1/nodes").headers["ETag"]
    slurm.update("sinfo.txt", {"NODELIST": "cpu-002"}, STATECOMPLETE="mixed+drain")
    wait_until(lambda: http.call("GetNode", name="cpu-002")["node"]["flags"], "the refresh")
    assert http.request("/v1/nodes", {"If-None-Match": etag}).status == 200


@pytest.mark.parametrize("target", ["/v1/nodes", "/v1/jobs?user=ana"])
def test_gzip_holds_the_same_json(replay, target):
    plain, packed = replay.http.request(target), replay.http.request(target, GZIP)
    assert plain.headers["Content-Type"].startswith("application/json")
    assert (plain.headers["Content-Encoding"], packed.headers["Content-Encoding"]) == (None, "gzip")
    assert "Accept-Encoding" in packed.headers["Vary"]
    assert json.loads(gzip.decompress(packed.body)) == plain.json()


def test_gzip_holds_the_clusters_metrics_and_the_daemons(replay):
    metrics = Metrics(gzip.decompress(replay.http.request("/metrics", GZIP).body).decode())
    assert metrics.sum("slurmlens_gpus") == 82
    assert metrics.sum("process_resident_memory_bytes") > 0


def test_a_client_that_refuses_gzip_gets_none(replay):
    reply = replay.http.request("/v1/nodes", {"Accept-Encoding": "br, gzip;q=0"})
    assert len(reply.json()["nodes"]) == 18


@pytest.mark.parametrize("query", ["state=TIMEOUT,SUSPENDED", "state=TIMEOUT&state=SUSPENDED"])
def test_a_repeated_field_takes_commas_or_repeats(replay, query):
    assert column(replay.http.request(f"/v1/jobs?{query}").json()["jobs"], "id") == ["4", "19"]


@pytest.mark.parametrize("spelling", ["17+1", "17%2B1", "17%201"])
def test_a_components_id_survives_url_encoding(replay, spelling):
    assert replay.http.request(f"/v1/jobs/{spelling}").json()["job"]["id"] == "17+1"


def test_the_metrics_address_serves_only_metrics_and_health(monitor):
    daemon = monitor("--metrics", FREE_PORT).wait_ready()
    http = HttpClient(daemon.addresses("metrics")[0])
    statuses = {"/metrics": 200, "/healthz": 200, "/readyz": 200, "/v1/jobs": 404}
    assert {target: http.request(target).status for target in statuses} == statuses
