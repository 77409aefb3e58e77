"""The rows for the page, in headless Chromium."""

import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from bench.generator import Cluster
from bench.gpu_usage import answer, write_state
from bench.load import Row
from bench.refreshes import await_refresh
from harness.browser import Browser
from harness.daemon import Daemon
from harness.servers.fake_prometheus import FakePrometheus
from harness.waiting import wait_until

VIEWS = ["", "?partition=a100", "nodes", "nodes?q=drained&order=-idle_gpus", "nodes/a100-00007", "jobs", "jobs?q=SEED17&order=name",
         "jobs?order=-priority&page=900", "jobs/1000002", "users/user0001", "fit?gpus=4&user=user0100", "history", "unused", "reasons",
         "fit?user=user0100&script=%23!%0A%23SBATCH+-N+64+--gres%3Dgpu:8+-t+600%0A", "events", "report"]  # fmt: skip
VIEWS_OF_HISTORY = ["", "report", "report?group_by=user", "report?group_by=node", "report?user=user0001", "users/user0001", "history",
                    "history?phase=failed", "history?partition=a100", "history?node=a100-00007", "history?page=90000",
                    "jobs?q=nothing", "events", "events?user=user0100", "events?kinds=node_down", "events?nodes=a100-00007",
                    "jobs/100000"]  # fmt: skip
POLLS_IN_A_REFRESH = 6  # Every 5 s, for 30 s.
# Notes when nothing is loading any more.
WATCH = """new MutationObserver(() => {
  if (document.querySelector('#title') && !document.querySelector('.loading')) window.usableAt ??= performance.now();
}).observe(document, {childList: true, subtree: true})"""


def seconds_to_use(page: Browser, daemon: Daemon, view: str) -> float:
    page.cdp("Network.clearBrowserCache")
    if page.view(daemon, view).texts("p.error, .private"):
        raise RuntimeError(f"#/{view} failed: {page.texts('p.error')}")
    return page.run("return usableAt") / 1000


def slowest_view(times: dict[str, float], where: str) -> Row:
    slowest, median = max(times, key=times.get), statistics.median(times.values())
    return Row(f"The slowest of {len(times)} views of the page, `#/{slowest}`, {where}", f"{times[slowest]:.2f} s", f"their median {median:.2f} s",
               f"{times[slowest] / median:.1f}×", "≤ 1 s", times[slowest] <= 1)  # fmt: skip


def rows_of_history(daemon: Daemon) -> Iterator[Row]:
    """Each load follows a refresh, so that no cache can answer."""

    def after_refresh(view: str) -> float:
        page.driver.get("about:blank")
        await_refresh(daemon)
        return seconds_to_use(page, daemon, view)

    with Browser() as page:
        page.cdp("Page.addScriptToEvaluateOnNewDocument", source=WATCH)
        times = {view: after_refresh(view) for view in VIEWS_OF_HISTORY}
    print(times, file=sys.stderr)
    yield Row("The page's report of a month", f"{times['report']:.2f} s", "", "", "≤ 1 s", times["report"] <= 1)
    yield slowest_view(times, "with those runs")


def bytes_of_a_refresh(page: Browser, daemon: Daemon) -> int:
    """The largest answer to each of the view's questions when it is asked again, and the polls."""
    page.run("performance.clearResourceTimings()")
    daemon.reload()
    daemon.wait_tried()
    wait_until(lambda: any(not route.startswith("status") for route, _ in page.requests()), "a refresh")
    polls = len(page.requests())
    wait_until(lambda: page.requests()[-1][0].startswith("status") and len(page.requests()) > polls, "the next poll")
    return sum(size * (POLLS_IN_A_REFRESH if route.startswith("status") else 1) for route, size in dict(sorted(page.requests())).items())


def rows(folder: Path) -> Iterator[Row]:
    cluster = Cluster(10_000, 100_000)
    write_state(cluster, folder)
    with FakePrometheus() as prometheus, Browser() as page:
        prometheus.reply = lambda: [answer(cluster)]
        page.cdp("Page.addScriptToEvaluateOnNewDocument", source=WATCH)
        with Daemon("--slurm-bin", folder, "--interval", "1h", "--gpu-usage-url", prometheus.url) as daemon:
            wait_until(lambda: (daemon.http.attempt("ListUnusedGpus", page_size=1) or {}).get("jobs"), "unused GPUs")
            times = {view: statistics.median(seconds_to_use(page, daemon, view) for _ in range(3)) for view in VIEWS}
            sizes = {view: bytes_of_a_refresh(page.view(daemon, view), daemon) for view in VIEWS}
    yield slowest_view(times, "large")
    largest = max(sizes, key=sizes.get)
    yield Row(f"Their largest refresh, `#/{largest}`", f"{sizes[largest] / 1e3:.0f} kB", f"their median {statistics.median(sizes.values()) / 1e3:.0f} kB",
              f"{sizes[largest] / statistics.median(sizes.values()):.1f}×", "≤ 200 kB", sizes[largest] <= 200e3)  # fmt: skip
