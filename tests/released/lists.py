"""Reads the released lists, and the same names from the build. Run it to add to the lists.

A list maps each name to the words that go with it, such as a command's flags.
"""

import re
import tempfile
from pathlib import Path

from harness.cli import Cli
from harness.daemon import Daemon, run_to_exit
from harness.fake_slurm import FakeSlurm
from harness.paths import FIXTURES, ROOT
from harness.programs import flags_in_help
from harness.starts_site import store_scores
from harness.unused import wait_indices
from harness.waiting import wait_until

FOLDER = ROOT / "tests/released"
REPLAY = FOLDER / "replay"
EVERY_SOURCE = ("--sources", "scheduler,fairshare,licenses", "--legacy-metrics")
ROUTES_OUTSIDE_THE_API = ("/", "/healthz", "/metrics", "/openapi.json", "/readyz")


def daemon_flags():
    return {flag: [] for flag in flags_in_help(run_to_exit("--help").stdout)}


def is_config_key(name):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "slurmlensd.toml")
        path.write_text(f"{name} = []\n")
        return "unknown key" not in run_to_exit("--check-config", "--config", path).stdout


def config_keys():
    assert not is_config_key("no-such-key"), "the message for an unknown key has changed"
    names = {flag.lstrip("-") for flag in daemon_flags()} | set(released("config-keys"))
    return {name: [] for name in names if is_config_key(name)}


def client_commands():
    cli = Cli("unix:unused")
    overview = cli.output("--help")
    commands = {"slurmlens": sorted(flags_in_help(overview))}
    subcommands = re.split("subcommands:", overview, flags=re.IGNORECASE)[1]
    for command in re.findall(r"^  ([-\w]+)  ", subcommands, re.MULTILINE):
        commands[command] = sorted(flags_in_help(overview + cli.output(command, "--help")))
    return commands


def http_routes():
    with Daemon("--replay", REPLAY) as daemon:
        http = daemon.wait_ready().http
        paths = {path for path in ROUTES_OUTSIDE_THE_API if http.request(path).status == 200}
        return {path: [] for path in paths | set(http.request("/openapi.json").json()["paths"])}


def metrics():
    with Daemon("--replay", REPLAY, *EVERY_SOURCE) as daemon:
        daemon.wait_tried()
        wait_until(lambda: daemon.metrics().sum("slurmlens_requests_total"), "a counted request")
        pages = [daemon.metrics()]
    with Daemon("--replay", FIXTURES / "limits") as daemon:
        pages.append(daemon.wait_tried().metrics())
    with Daemon("--replay", FIXTURES / "made-up-gpu-use", "--job-metrics") as daemon:
        pages.append(wait_indices(daemon).metrics())
    with tempfile.TemporaryDirectory() as state:
        store_scores(Path(state), FIXTURES / "usage")
        with Daemon("--replay", FIXTURES / "usage", "--interval", "200ms", "--state-dir", state) as daemon:
            wait_until(lambda: daemon.metrics().sum("slurmlens_failing_node_failed_runs"), "a failing node")
            wait_until(lambda: daemon.metrics().sum("slurmlens_fit_misjudged_jobs_total"), "a misjudged job")
            pages.append(daemon.metrics())
    with tempfile.TemporaryDirectory() as folder:
        slurm = FakeSlurm(Path(folder, "slurm"))
        slurm.move_to_present()
        with Daemon("--slurm-bin", slurm.folder, "--interval", "100ms") as daemon:
            daemon.wait_ready()
            slurm.end_job("5", "FAILED", "1:0")
            wait_until(lambda: daemon.metrics().sum("slurmlens_node_job_failures_total"), "a counted failure")
            pages.append(daemon.metrics())
    return {
        name: [kind, *sorted(page.labels(f"{name}_count" if kind == "histogram" else name))]
        for page in reversed(pages)
        for name, kind in page.types.items()
    }


def prometheus_rules():
    text = "\n".join(path.read_text() for path in (ROOT / "deploy/prometheus").glob("*.yml"))
    rules = re.findall(r"^ *- (record|alert): (\S+)", text, re.MULTILINE)
    return {name: [kind] for kind, name in rules}


BUILT = {
    "daemon-flags": daemon_flags,
    "config-keys": config_keys,
    "client-commands": client_commands,
    "http-routes": http_routes,
    "metrics": metrics,
    "prometheus-rules": prometheus_rules,
}


def released(kind):
    lines = (FOLDER / f"{kind}.txt").read_text().splitlines()
    return {name: words for name, *words in filter(None, map(str.split, lines))}


def missing(wanted, built):
    """Each name that `built` lacks, and each "name word" where it lacks only the word."""
    lacking = [name for name in wanted if name not in built]
    for name in wanted.keys() & built.keys():
        lacking += [f"{name} {word}" for word in wanted[name] if word not in built[name]]
    return sorted(lacking)


def add_built_names(kind):
    names = released(kind)
    for name, words in BUILT[kind]().items():
        known = names.setdefault(name, [])
        known += [word for word in words if word not in known]
    lines = (" ".join([name, *names[name]]) + "\n" for name in sorted(names))
    (FOLDER / f"{kind}.txt").write_text("".join(lines))


if __name__ == "__main__":
    for kind in BUILT:
        add_built_names(kind)
