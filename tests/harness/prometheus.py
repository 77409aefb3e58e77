"""A real Prometheus server."""

import json
import re
import subprocess
from urllib.parse import urlencode

from harness.http_client import HttpClient
from harness.waiting import wait_until


class Prometheus:
    """Scrapes `target` (HOST:PORT) every second within a `with` block. `folder` holds its data."""

    def __init__(self, folder, target):
        scrape = {"job_name": "slurmlens", "static_configs": [{"targets": [target]}]}
        config = {"global": {"scrape_interval": "1s"}, "scrape_configs": [scrape]}
        (folder / "prometheus.yml").write_text(json.dumps(config))
        self._log = folder / "prometheus.log"
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                [
                    "prometheus",
                    f"--config.file={folder / 'prometheus.yml'}",
                    f"--storage.tsdb.path={folder / 'tsdb'}",
                    "--web.listen-address=127.0.0.1:0",
                ],
                stderr=log,
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()

    def query(self, promql):
        """The values of an instant query."""
        pattern = re.compile(r'"Listening on" address=(\S+)\s')
        found = wait_until(lambda: pattern.search(self._log.read_text()), "Prometheus to listen")
        http = HttpClient(found[1])
        wait_until(lambda: http.request("/-/ready").status == 200, "Prometheus to be ready")
        reply = http.request("/api/v1/query?" + urlencode({"query": promql})).json()
        assert reply["status"] == "success", reply
        return [float(series["value"][1]) for series in reply["data"]["result"]]
