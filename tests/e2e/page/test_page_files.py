"""How the page's files are served."""

import gzip

import pytest

from harness.browser import behind_prefix
from harness.http_client import HttpClient


@pytest.mark.parametrize("path", ["/tools/slurm/", "/tools/slurm"])
def test_behind_a_path_prefix(browser, replay, path):
    with behind_prefix("/tools/slurm", replay.http) as address:
        browser.open(address, f"{path}#/?partition=research").wait_text("#summary", "10 of 64")
        assert browser.driver.current_url == f"http://{address}/tools/slurm/#/?partition=research"


@pytest.mark.parametrize("path", ["/", "/web/main.js", "/web/style.css", "/openapi.json"])
def test_files_are_cached_compressed_and_confined(replay, path):
    plain = replay.http.request(path)
    policy = plain.headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none'") and "unsafe" not in policy
    packed = replay.http.request(path, {"Accept-Encoding": "gzip"}).body
    assert (packed if path == "/" else gzip.decompress(packed)) == plain.body  # "/" is too short to compress.
    assert replay.http.request(path, {"If-None-Match": plain.headers["ETag"]}).status == 304


def test_a_metrics_address_serves_no_page(monitor):
    client = HttpClient(monitor("--metrics", "127.0.0.1:0").addresses("metrics")[0])
    assert [client.request(path).status for path in ("/", "/web/main.js", "/openapi.json")] == [404] * 3
