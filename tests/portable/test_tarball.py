"""An ordinary user unpacks the tarball under a path with a space, and serves the real cluster."""

import re
import shutil
import ssl
import subprocess

from harness.certificates import Authority
from harness.daemon import Daemon, environment, run_to_exit
from harness.servers.fake_prometheus import FakePrometheus
from harness.waiting import wait_until


def test_it_serves_the_cluster_and_passes_no_library_on_to_slurm(lab, top):
    job = lab.start_job("ana", "--gres=gpu:h100:3")
    # A user's modules put other releases of the bundled libraries here.
    modules = lab.folder / "work/modules"
    modules.mkdir()
    (modules / "libstdc++.so.6").write_text("not a library")
    wrappers = lab.folder / "work/wrappers"
    wrappers.mkdir()
    (wrappers / "sinfo").write_text(f'#!/bin/sh\nenv >{lab.folder}/work/environment.$$\nexec {shutil.which("sinfo")} "$@"\n')
    (wrappers / "sinfo").chmod(0o755)
    env = {"LD_LIBRARY_PATH": str(modules), "PATH": f"{wrappers}:{environment()['PATH']}"}

    with Daemon(program=top / "bin/slurmlensd", user="ben", env=env) as daemon:
        for api in (daemon.wait_ready().http, daemon.grpc):
            assert api.job(job, detail=True)["gpus"] == 3
        assert daemon.metrics().sum("slurmlens_gpus", gpu_model="h100", state="allocated") == 3
        assert daemon.http.request("/").status == 200
        shown = lab.run(top / "bin/slurmlens", "--server", daemon.grpc.address, "gpus", "-v", user="ben")
        assert re.search(r"^h100 +8 +3 +5 ", shown, re.MULTILINE)
    seen = "".join(file.read_text() for file in lab.folder.glob("work/environment.*"))
    assert set(re.findall(r"^LD_.*", seen, re.MULTILINE)) == {f"LD_LIBRARY_PATH={modules}"}
    assert top.name not in seen


def test_the_doctor_finds_it_ready(lab, top):
    result = run_to_exit("--doctor", "--config", "", program=top / "bin/slurmlensd", **lab.account("ben"))
    assert result.returncode == 0 and "FAILED" not in result.stdout, result.stdout


def test_both_programs_trust_the_hosts_authorities(top, tmp_path):
    authority = Authority(tmp_path / "authority")
    server = authority.issue("server")
    store = "/etc/ssl/certs/ca-certificates.crt"
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(server.cert, server.key)
    with FakePrometheus(tls=context) as prometheus:
        flags = *server.flags(), "--gpu-usage-url", prometheus.url, "--interval", "1s"
        with Daemon(*flags, program=top / "bin/slurmlensd") as daemon:
            status = [top / "bin/slurmlens", "--server", daemon.addresses("grpc")[0], "--tls", "status"]
            api = daemon.client("http", tls=authority.anonymous)

            def source():
                return next(one for one in api.call("GetStatus")["sources"] if one["name"] == "gpu_usage")

            wait_until(lambda: "not trusted" in source().get("error", ""), "a refusal")
            assert b"Cluster" not in subprocess.run(status, env={}, capture_output=True).stdout
            subprocess.run(["mount", "--bind", authority.cert, store], check=True)  # The lab has its own mounts.
            try:
                wait_until(lambda: source()["up"], "measurements")
                assert b"Cluster" in subprocess.run(status, env={}, capture_output=True).stdout
            finally:
                subprocess.run(["umount", store], check=True)
