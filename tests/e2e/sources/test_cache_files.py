"""--read-cache and --write-cache."""

import json
import os
import shutil
import time

import pytest

from harness.api import column, warning_codes
from harness.doctor import Report
from harness.paths import FIXTURES
from harness.waiting import wait_until

RELEASES = "21.08 22.05 23.02 23.11 24.05 24.11 25.05 25.11 25.11-untracked 26.05".split()
LATEST, DOWN = FIXTURES / "25.11", FIXTURES / "controller-down-22.05"
SINFO_FILES = ["sinfo-N.json", "sinfo.json"]
JOB_KEYS = """id raw_id name user account qos partitions state phase reason reason_class nodes cpus
    memory_bytes submit_time time_limit_seconds exit_code signal command work_dir""".split()


@pytest.fixture
def cache(public_folder):
    (public_folder / "cache").mkdir()
    return public_folder / "cache"


@pytest.fixture
def reader(cache, start_daemon):
    """Copies files of a release to `cache`, and serves them on a machine without Slurm."""

    def start(*flags, release="25.11", files=("sinfo-N.json", "squeue.json"), slurm_bin=cache):
        for file in files:
            shutil.copyfile(FIXTURES / release / file, cache / file)
        flags = ("--read-cache", cache, "--slurm-bin", slurm_bin, "--interval", "50ms", *flags)
        return start_daemon(*flags).wait_tried()

    return start


def put(path, content):
    draft = path.with_name("draft")
    draft.write_bytes(content)
    draft.replace(path)


def two_more_runs(daemon, source):
    runs = daemon.source(source)["runs"]
    wait_until(lambda: daemon.source(source)["runs"] >= runs + 2, f"two runs of {source}")


def by_name(daemon, method, key, *fields):
    items = daemon.http.call(method)[key]
    return {item["name"]: {field: item.get(field) for field in fields} for item in items}


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("sinfo", SINFO_FILES)
def test_nodes_are_those_of_the_commands(reader, start_daemon, release, sinfo):
    cached = reader(release=release, files=[sinfo, "squeue.json"]).wait_ready()
    replay = start_daemon("--replay", FIXTURES / release).wait_ready()
    fields = "state", "reason", "partitions", "features", "gpu_models", "cpus", "job_ids"
    got, want = (by_name(d, "ListNodes", "nodes", *fields, "memory") for d in (cached, replay))
    merged = sinfo == "sinfo.json" and release >= "23.02"
    assert ("merged_nodes" in warning_codes(cached.http.call("ListNodes"))) == merged
    for name in ("cpu-001", "cpu-002") if merged else ():
        assert got[name].pop("cpus")["idle"] <= want[name].pop("cpus")["idle"]
        assert got[name].pop("memory")["idle_bytes"] <= want[name].pop("memory")["idle_bytes"]
    if "resource_spec" not in (FIXTURES / release / sinfo).read_text():  # MemSpecLimit.
        for memory in (want["h100-01"]["memory"], want["h100-02"]["memory"]):
            memory["idle_bytes"] += memory["unavailable_bytes"]
            memory["unavailable_bytes"] = 0
    assert got == want
    got, want = (d.http.call("ListGpuModels") for d in (cached, replay))
    assert (got["gpus"], got["models"]) == (want["gpus"], want["models"])

    got, want = (by_name(d, "ListPartitions", "partitions", "gpus") for d in (cached, replay))
    for name in ["empty"] + ["burst"] * (release <= "22.05"):
        no_nodes = want.pop(name)
        assert got.pop(name, no_nodes) == no_nodes
    if release <= "23.02":
        want["closed"]["gpus"].update(idle=1, unavailable=0)
    assert got == want
    assert cached.http.call("GetStatus")["slurm_version"].startswith(release[:5])


@pytest.mark.parametrize("release", RELEASES)
def test_jobs_are_those_of_the_commands(reader, start_daemon, release):
    cached = reader(release=release).wait_ready()
    replay = start_daemon("--replay", FIXTURES / release).wait_ready()
    got, want = (
        [{key: job.get(key) for key in JOB_KEYS} for job in d.http.call("ListJobs")["jobs"]]
        for d in (cached, replay)
    )
    if release >= "24.05":
        want = [job for job in want if job["phase"] in ("PENDING", "RUNNING", "SUSPENDED")]
    assert got == want
    got, want = (by_name(d, "ListUsers", "users", "gpus", "shards") for d in (cached, replay))
    want["cai"]["gpus"]["pending"] = 92
    if release == "25.11-untracked":
        want["ana"]["gpus"]["running"] += 4
    assert got == want
    assert warning_codes(cached.http.call("ListUsers")) == ["task_list_cut"]


@pytest.mark.parametrize("release", RELEASES)
def test_a_job_says_what_it_holds_on_each_node(reader, release):
    job = reader(release=release).http.call("GetJob", id="7")["job"]
    keys = "node", "cpus", "memory_bytes", "gpus", "gpu_indices"
    assert [[replica[key] for key in keys] for replica in job["roles"][0]["replicas"]] == [
        ["a100-02", 16, 100 << 30, 8, list(range(8))],
        ["a100-03", 6, 100 << 30, 3, [0, 1, 2]],
    ]


def test_a_bom_crlf_and_log_lines_change_nothing(reader, cache):
    for file in ("sinfo-N.json", "squeue.json"):
        text = b"sinfo: error: {odd} line in slurm.conf\n" + (LATEST / file).read_bytes()
        put(cache / file, b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"))
    odd = reader(files=[]).wait_ready()
    lists = ("ListNodes", "nodes"), ("ListUsers", "users")
    got = [odd.http.call(method)[key] for method, key in lists]
    clean = reader().wait_ready()
    assert got == [clean.http.call(method)[key] for method, key in lists]


def test_the_controller_being_down_is_not_an_empty_cluster(reader):
    daemon = reader(release=DOWN.name)
    assert daemon.http.request("/readyz").status == 503
    for method, source in (("ListNodes", "nodes"), ("ListJobs", "jobs")):
        assert daemon.http.error(method).status == "UNAVAILABLE"
        assert "Slurm reported an error" in daemon.source(source)["error"]


@pytest.mark.parametrize(
    "file, source, method",
    [("sinfo-N.json", "nodes", "ListNodes"), ("squeue.json", "jobs", "ListJobs")],
)
def test_a_bad_file_keeps_the_last_good_data(reader, cache, file, source, method):
    daemon = reader().wait_ready()
    good, before = (cache / file).read_bytes(), daemon.http.call(method)
    for content, error in (
        (good[: len(good) // 2], "cut off"),
        (b"", "no JSON"),
        ((DOWN / file).read_bytes(), "Slurm reported an error"),
    ):
        put(cache / file, content)
        wait_until(lambda: error in daemon.source(source).get("error", ""), error)
        reply = daemon.http.call(method)
        assert reply[source] == before[source]
        assert reply["snapshot"]["collected_at"] == before["snapshot"]["collected_at"]
        assert "source_down" in warning_codes(reply)
    put(cache / file, good)
    wait_until(lambda: daemon.source(source)["up"], "the good file")


def test_the_status_names_what_is_wrong_with_a_file(reader, cache):
    put(cache / "sinfo.json", b'{\n"sinfo": [')
    assert reader(files=[]).source("nodes")["error"].endswith("sinfo.json: it is cut off on line 2")


def test_the_age_is_that_of_the_file(reader, cache):
    daemon = reader("--cache-period", "10m", "--max-age", "1h")

    def age(minutes):
        then = int(time.time()) - minutes * 60
        os.utime(cache / "sinfo-N.json", (then, then))
        two_more_runs(daemon, "nodes")
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(then))

    for minutes, stale in ((25, False), (35, True)):
        then = age(minutes)
        snapshot = daemon.http.call("ListNodes")["snapshot"]
        assert (snapshot["collected_at"], snapshot["stale"]) == (then, stale)
    age(65)
    assert daemon.http.error("ListNodes").status == "UNAVAILABLE"


def test_a_file_is_parsed_again_only_when_its_size_or_time_changes(reader, cache):
    file = cache / "squeue.json"
    daemon = reader("--interval", "500ms")
    os.utime(file, (then := time.time() - 10, then))
    two_more_runs(daemon, "jobs")

    def bytes_read():
        with open(f"/proc/{daemon.process.pid}/io") as io:
            return int(io.readline().split()[1])

    before = bytes_read()
    two_more_runs(daemon, "jobs")
    assert bytes_read() - before < file.stat().st_size
    file.write_bytes(file.read_bytes().replace(b'"uneven"', b'"UNEVEN"'))
    wait_until(lambda: daemon.http.call("ListJobs", name="UNEVEN")["jobs"], "the new name")


def test_without_a_file_or_a_command_that_source_alone_is_absent(reader):
    daemon = reader(files=["sinfo.json"]).wait_ready()
    assert daemon.http.call("ListGpuModels")["gpus"]["total"] == 82
    assert "source_down" not in warning_codes(daemon.http.call("ListNodes"))
    assert daemon.http.error("ListJobs").status == "UNAVAILABLE"
    assert "squeue.json" in daemon.source("jobs")["error"]


def test_with_no_source_at_all_it_is_not_ready(reader):
    assert reader(files=[]).http.request("/readyz").status == 503


def test_a_missing_file_falls_back_to_the_command(reader, cache, slurm):
    daemon = reader(files=[], slurm_bin=slurm.folder).wait_ready()
    assert daemon.http.call("ListGpuModels")["gpus"]["total"] == 82

    def lists_job_2():
        return "2" in column(daemon.http.call("ListJobs")["jobs"], "id")

    assert lists_job_2()
    put(cache / "squeue.json", (LATEST / "squeue.json").read_bytes())
    wait_until(lambda: not lists_job_2(), "the file, which has no finished jobs")
    (cache / "squeue.json").unlink()
    wait_until(lists_job_2, "the command")


def test_the_file_with_a_row_per_node_comes_first(reader):
    assert "merged_nodes" not in warning_codes(reader(files=SINFO_FILES).http.call("ListNodes"))


@pytest.fixture
def writer(cache, slurm, monitor):
    for file in SINFO_FILES:
        slurm.write(f"{file}.txt", (LATEST / file).read_text())
    umask = os.umask(0o077)
    try:
        daemon = monitor("--write-cache", cache, "--cache-period", "100ms")
    finally:
        os.umask(umask)
    return daemon.wait_ready()


def assert_as_slurm_printed(cache):
    assert sorted(os.listdir(cache)) == SINFO_FILES
    for file in SINFO_FILES:
        assert (cache / file).read_bytes() == (LATEST / file).read_bytes()
        assert (cache / file).stat().st_mode & 0o777 == 0o644


def test_files_are_replaced_whole_and_world_readable(writer, cache):
    with open(cache / "sinfo.json") as old:
        two_more_runs(writer, "cache")
        assert os.fstat(old.fileno()).st_nlink == 0
        assert json.load(old)["sinfo"]
    assert writer.source("cache")["up"]
    writer.stop()
    assert_as_slurm_printed(cache)


@pytest.mark.parametrize("fault", ["exit code", "errors", "cut off", "no nodes", "hang"])
def test_a_failure_never_replaces_a_good_file(writer, cache, slurm, fault):
    outputs = {
        "errors": (DOWN / "sinfo-N.json").read_text(),
        "cut off": (LATEST / "sinfo-N.json").read_text()[:-10],
        "no nodes": '{"sinfo": [], "errors": []}',
    }
    if fault == "hang":
        slurm.hang("sinfo")
        wait_until(lambda: len(os.listdir(cache)) > 2, "a draft")
    else:
        for file in SINFO_FILES if fault in outputs else ():
            slurm.write(f"{file}.txt", outputs[fault])
        if fault == "exit code":
            slurm.fail("sinfo")
        two_more_runs(writer, "cache")
        assert writer.metrics().sum("slurmlens_source_up", source="cache") == 0
    writer.stop()
    assert_as_slurm_printed(cache)


def test_the_writer_has_a_period_of_its_own(cache, start_daemon):
    flags = "--replay", LATEST, "--write-cache", cache, "--interval", "50ms"
    daemon = start_daemon(*flags).wait_ready()
    two_more_runs(daemon, "nodes")
    assert daemon.source("cache")["runs"] == 1
    assert daemon.source("cache")["period_seconds"] == 300


@pytest.mark.parametrize("closed, mode", [("cache/squeue.json", 0o600), ("cache/squeue.json", 0o604), ("cache", 0o750), ("", 0o700)])
def test_private_data_holds_for_a_file_that_not_everyone_can_read(reader, slurm, public_folder, closed, mode):
    slurm.make_private("jobs")
    daemon = reader(slurm_bin=slurm.folder).wait_ready()
    assert daemon.http.call("ListJobs")["jobs"]
    flags = ("--read-cache", public_folder / "cache", "--slurm-bin", slurm.folder)
    assert "served to all" in Report(*flags).says("ok", "jobs")

    (public_folder / closed).chmod(mode)
    two_more_runs(daemon, "jobs")
    for api in (daemon.http, daemon.grpc):
        for method in ("ListJobs", "ListFinishedJobs", "ListUsers"):
            assert api.error(method).status == "UNAUTHENTICATED"
    assert "PrivateData holds for it" in Report(*flags).says("ok", "jobs")


def test_a_file_from_the_future_is_not_fresh(reader, cache):
    daemon = reader().wait_ready()
    os.utime(cache / "squeue.json", (time.time() + 3600,) * 2)
    two_more_runs(daemon, "jobs")
    reply = daemon.http.call("ListJobs")
    assert reply["snapshot"]["stale"] and "future_data" in warning_codes(reply)
