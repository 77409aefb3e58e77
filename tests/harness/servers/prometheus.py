"""A real Prometheus server."""

import contextlib
import functools
import json
import re
import shutil
import signal
import subprocess
from urllib.parse import urlencode

from harness.http_client import HttpClient
from harness.paths import ROOT
from harness.waiting import wait_until


class Prometheus:
    """Runs deploy/prometheus within a `with` block, scraping `targets` (HOST:PORT) every second.

    `folder` holds its data. `exporters` (HOST:PORT) are scraped too, as the job "exporter".
    `rules=False` loads no rules or alerts. `alerts` is a text to load in place of alerts.yml.
    """

    def __init__(self, folder, *targets, exporters=(), rules=True, alerts=None):
        shutil.copytree(ROOT / "deploy/prometheus", folder, dirs_exist_ok=True)
        if alerts:
            (folder / "alerts.yml").write_text(alerts)
        config = self._config = folder / "prometheus.yml"
        text, count = re.subn(r"targets: \[.*\]", f"targets: {json.dumps(targets)}", config.read_text())
        assert count == 1
        if exporters:
            text += f"  - job_name: exporter\n    honor_labels: true\n    static_configs: [{{targets: {json.dumps(list(exporters))}}}]\n"
        if not rules:
            text = re.sub(r"rule_files:\n(  - .*\n)+", "", text)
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

    @property
    def url(self):
        """http://HOST:PORT. Waits until the server is ready."""
        return f"http://{self._address}"

    @contextlib.contextmanager
    def without_daemons(self):
        """Takes the daemons out of the running server's targets for a while."""
        original = self._config.read_text()
        self._reload(re.sub(r"targets: \[.*\]", "targets: []", original, count=1))
        try:
            yield
        finally:
            self._reload(original)

    def query(self, promql):
        """The values of an instant query."""
        return [float(series["value"][1]) for series in self.get("query", query=promql)["result"]]

    def get(self, path, **parameters):
        """The `data` of a reply from the HTTP API."""
        reply = HttpClient(self._address).request(f"/api/v1/{path}?{urlencode(parameters)}").json()
        assert reply["status"] == "success", reply
        return reply["data"]

    def _reload(self, config):
        self._config.write_text(config)
        self._process.send_signal(signal.SIGHUP)

    @functools.cached_property
    def _address(self):
        pattern = re.compile(r'"Listening on" address=(\S+)\s')
        address = wait_until(lambda: pattern.search(self._log.read_text()), "Prometheus to listen")[1]
        wait_until(lambda: HttpClient(address).request("/-/ready").status == 200, "Prometheus to be ready")
        return address
