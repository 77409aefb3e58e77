"""Installs the package, inside the sandbox of tests/package/run."""

import json
import os
import re
import subprocess
from pathlib import Path

from harness.paths import ROOT
from harness.waiting import wait_until

CONFIG = Path("/etc/slurmlens/slurmlensd.toml")
UNIT = Path("/lib/systemd/system/slurmlensd.service")
CLUSTER = ROOT / "tests/lab/cluster"
SOURCES = {"nodes", "jobs", "layout", "associations", "scheduler", "fairshare", "licenses", "history"}


def sandbox():
    return Path(os.environ["PACKAGE_SANDBOX"])


def run(*command, timeout=300):
    """Returns the output of a command that must succeed."""
    result = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=timeout
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout.strip()


def in_lab(*command, user="root"):
    return run(CLUSTER, "exec", "runuser", "-u", user, "--", *command)


def repack(deb, name, more_config=""):
    """A later version of the package, with these lines added to its configuration."""
    tree = sandbox() / name
    run("dpkg-deb", "--raw-extract", deb, tree)
    control = tree / "DEBIAN/control"
    control.write_text(re.sub(r"^Version: .*", rf"\g<0>+{name}", control.read_text(), flags=re.M))
    with open(tree / CONFIG.relative_to("/"), "a") as config:
        config.write(more_config)
    later = sandbox() / f"debs/{name}.deb"
    run("dpkg-deb", "-Znone", "--build", tree, later)
    return later


def assert_serves(execute, job):
    """`execute` runs a command beside the daemon."""

    def get(path, *flags):
        patient = ["--retry", "30", "--retry-delay", "1", "--retry-all-errors"]
        return execute("curl", "-fsS", "--noproxy", "*", *patient, *flags, f"127.0.0.1:6840{path}")

    def sources_up():
        return set(re.findall(r'^slurmlens_source_up\{source="(\w+)"\} 1$', get("/metrics"), re.M))

    get("/readyz")
    status = get("/v1/status", "--unix-socket", "/run/slurmlens/http.sock")
    assert {source["name"] for source in json.loads(status)["sources"]} == SOURCES
    wait_until(lambda: sources_up() == SOURCES, "every source")
    assert 'slurmlens_gpus{gpu_model="h100",state="allocated"} 3\n' in get("/metrics")
    assert json.loads(get(f"/v1/jobs/{job}?detail=true"))["job"]["gpus"] == 3
    for flags in ([], ["--server", "127.0.0.1:6841"], ["--server", "unix:/run/slurmlens/grpc.sock"]):
        assert re.search(r"^h100 +8 +3 +5 ", execute("/usr/bin/slurmlens", "gpus", "-v", *flags), re.M)
