"""A real Prometheus server."""

import json
import re
import shutil
import subprocess
from urllib.parse import urlencode

from harness.http_client import HttpClient
from harness.paths import ROOT
from harness.waiting import wait_until


class Prometheus:
    """Runs deploy/prometheus within a `with` block, scraping `targets` (HOST:PORT) every second.

    `folder` holds its data.
    """

    def __init__(self, folder, *targets):
        shutil.copytree(ROOT / "deploy/prometheus", folder, dirs_exist_ok=True)
        config = folder / "prometheus.yml"
        text, count = re.subn(r"targets: \[.*\]", f"targets: {json.dumps(targets)}", config.read_text())
        assert count == 1
        config.write_text(re.sub(r"_interval: \w+", "_interval: 1s", text))
        self._log = folder / "prometheus.log"
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                [
                    "prometheus",
                    f"--config.file={config}",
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
        return [float(series["value"][1]) for series in self.get("query", query=promql)["result"]]

    def get(self, path, **parameters):
        """The `data` of a reply from the HTTP API."""
        pattern = re.compile(r'"Listening on" address=(\S+)\s')
        found = wait_until(lambda: pattern.search(self._log.read_text()), "Prometheus to listen")
        http = HttpClient(found[1])
        wait_until(lambda: http.request("/-/ready").status == 200, "Prometheus to be ready")
        reply = http.request(f"/api/v1/{path}?{urlencode(parameters)}").json()
        assert reply["status"] == "success", reply
        return reply["data"]
