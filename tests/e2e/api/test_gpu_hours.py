"""What jobs used, the report and failing nodes, on the recorded site that gathers use."""

import csv
import io
import re
import time
from datetime import datetime, timedelta

import pytest

from harness.api import column, pick, warning_codes
from harness.cli import Cli
from harness.doctor import Report
from harness.fake_slurm import FakeSlurm
from harness.paths import FIXTURES
from harness.servers.fake_prometheus import FakePrometheus
from harness.usage_site import GREEDY, SERIAL, SLOW, SWEEP, TRAINING, WIDE, wait_measured
from harness.waiting import wait_until

MIB = 1 << 20


@pytest.fixture
def slurm(tmp_path):
    slurm = FakeSlurm(tmp_path / "slurm", "usage")
    yield slurm
    slurm.recover()


def advice(job):
    return {finding["kind"]: " ".join(finding["sbatch_flags"]) for finding in job["findings"]}


def test_a_jobs_use_is_what_it_burnt(measured, transport):
    api = measured.client(transport)
    for job, cpu_seconds, mebibytes in ((GREEDY, 3, 200), (WIDE, 4, 400)):
        usage = api.job(job)["usage"]
        assert usage["cpu_seconds"] == pytest.approx(cpu_seconds, abs=0.2)
        assert usage["peak_memory_bytes"] == pytest.approx(mebibytes * MIB, abs=20 * MIB)
        assert "gpu_busy_ratio" not in usage
    batch = api.call("BatchGetJobs", ids=[WIDE])["results"][0]["job"]
    assert batch["usage"] == api.call("ListFinishedJobs", ids=[WIDE])["jobs"][0]["usage"] == api.job(WIDE)["usage"]


def test_findings_have_the_flags_for_next_time(measured):
    assert advice(measured.http.job(GREEDY)) == {
        "too_many_cpus": "--cpus-per-task=2",
        "too_much_memory": "--mem=1G",
        "strands_gpus": "--cpus-per-task=2 --mem=1G",
        "too_much_time": "--time=0:15:00",
    }
    assert advice(measured.http.job(SLOW)) == {"out_of_time": "--time=0:02:00"}
    assert advice(measured.http.job(WIDE)) == {}
    assert set(advice(measured.http.job(SERIAL))) == {"serial_job", "too_much_memory"}
    printed = Cli(measured).output("job", SERIAL)
    assert re.search(r"^Next time +--cpus-per-task=1 --mem-per-cpu=1G$", printed, re.MULTILINE)
    assert re.search(r"^CPU used +\d% of 16 CPUs$", printed, re.MULTILINE)


def test_an_array_is_one_screen_with_its_spread(measured):
    job = measured.http.job(SWEEP)
    memory = job["spread"]["peak_memory_bytes"]
    assert [round(memory[key] / 20 / MIB) for key in ("min", "median", "max")] == [1, 4, 8] and memory["tasks"] == 8
    assert advice(job) == {"too_much_memory": "--mem=1G", "too_much_time": "--time=0:15:00"}
    short, long = (Cli(measured).output("job", SWEEP, *flags) for flags in ((), ("--array",)))
    assert short.count("\n") < 35 and "Peak memory" in short and f"{SWEEP}_8.batch" in long


def test_detail_has_the_use_of_a_job_that_the_history_lacks(start_daemon):
    api = start_daemon("--replay", FIXTURES / "usage", "--history", "0").wait_ready().http
    assert api.job(WIDE, detail=True)["usage"]["peak_memory_bytes"] == pytest.approx(400 * MIB, abs=20 * MIB)


def test_readers_cost_slurmdbd_nothing(slurm, monitor):
    slurm.move_to_present()
    daemon = wait_measured(monitor())
    assert all("cpu_ratio" in daemon.http.job(f"{SWEEP}_{task}")["usage"] for task in range(1, 9))
    daemon.wait_refreshed()
    [asked] = [ids for _, ids in slurm.lookups() if any(one.partition("_")[0] == SWEEP for one in ids)]
    assert len(asked) > 40


def test_what_a_site_does_not_gather_is_absent_and_the_doctor_says_why(slurm, monitor):
    slurm.move_to_present()
    slurm.replace("scontrol-config.txt", "jobacct_gather/linux", "jobacct_gather/none")
    daemon = monitor().wait_ready().wait_history()
    assert set(daemon.http.job(GREEDY)["usage"]) == {"time_ratio"}
    report = Report("--slurm-bin", slurm.folder).says("ok", "use")
    assert "needs JobAcctGatherType=jobacct_gather/cgroup" in report and "needs gpu-usage-url" in report


def test_a_runs_gpus_are_sampled_until_it_ends_and_are_still_known_after_a_restart(slurm, monitor, tmp_path):
    slurm.move_to_present()
    slurm.set_job(TRAINING, START_TIME=str(int(time.time())), END_TIME=str(int(time.time()) + 86400))
    with FakePrometheus({"a100-01": [0.9, 0.9, 0.1, 0.1, 0, 0, 0, 0]}) as prometheus:
        daemon = monitor("--gpu-usage-url", prometheus.url, "--gpu-usage-window", "1s", "--state-dir", tmp_path).wait_ready()
        wait_until(lambda: (job := daemon.http.job(TRAINING))["run_seconds"] > 8 and "usage" in job, "samples of the running job")
        assert daemon.http.call("GetReport")["total"]["by_use"]["unused"] > 0
        slurm.end_job(TRAINING)
        wait_until(lambda: daemon.metrics().sum("slurmlens_ended_gpu_use_seconds_total", use="busy"), "the end")
        daemon.kill()
    api = monitor("--state-dir", tmp_path).wait_ready().http
    job = api.job(TRAINING)
    assert job["usage"]["gpu_busy_ratio"] == 0.25
    hours = pick(api.call("GetReport")["total"]["by_use"], "busy", "low", "unused")
    assert hours == pytest.approx([gpus * job["run_seconds"] / 3600 for gpus in (2, 2, 4)], abs=1e-6)


def accounted_hours():
    """By user, of the runs that have ended."""
    hours = {}
    for row in csv.DictReader(io.StringIO((FIXTURES / "usage/sacct.txt").read_text()), delimiter="\x1f"):
        if (gpus := re.search(r"gres/gpu=(\d+)", row["AllocTRES"])) and row["User"] and row["End"].isdigit():
            hours[row["User"]] = hours.get(row["User"], 0) + int(gpus[1]) * (int(row["End"]) - int(row["Start"])) / 3600
    return hours


@pytest.mark.parametrize("key", ["account", "user", "partition", "gpu_model", "node", "day"])
def test_each_key_gives_the_same_total_as_sacct(measured, transport, key):
    reply = measured.client(transport).call("GetReport", group_by=key)
    total = reply["total"]
    assert total["gpu_hours"] - total["by_outcome"]["running"] == pytest.approx(sum(accounted_hours().values()), abs=1e-6)
    assert sum(column(reply["rows"], "gpu_hours")) == pytest.approx(total["gpu_hours"], abs=1e-5) == total["by_use"]["unmeasured"]
    assert all(total["by_outcome"][outcome] > 0 for outcome in ("succeeded", "failed", "timed_out", "node_failed", "running"))
    assert pick(total, "jobs", "runs") == (28, 28)
    assert reply["capacity"]["total"] == reply["capacity"]["unobserved"] > 0  # A recording is one instant.


def test_filters_periods_and_pages(measured):
    api = measured.http
    [row] = (reply := api.call("GetReport", users=["ben"], accounts=["NLP"]))["rows"]
    assert pick(row, "name", "gpu_hours") == ("nlp", pytest.approx(accounted_hours()["ben"], abs=1e-6)) and "capacity" not in reply
    start = datetime.fromisoformat(api.job(SLOW)["start_time"])
    since, until = ((start + timedelta(seconds=seconds)).strftime("%FT%TZ") for seconds in (10, 46))
    cut = api.call("GetReport", since=since, until=until, group_by="node")
    assert {row["name"]: row["gpu_hours"] for row in cut["rows"]}["a100-04"] == 0.02
    assert [row for page in api.pages("GetReport", group_by="node", page_size=2) for row in page["rows"]] == api.call("GetReport", group_by="node")["rows"]
    assert warning_codes(api.call("GetReport", since="2001-01-01T00:00:00Z")) == ["partial_history"]
    assert api.call("GetReport", since="2100-01-01T00:00:00Z")["rows"] == []
    assert "is none of account, user" in api.error("GetReport", group_by="team").message
    assert "before since" in api.error("GetReport", since=until, until=since).message
    assert api.error("GetReport", partitions=["reserch"]).status == "NOT_FOUND"


def test_names_stay_text_in_a_spreadsheet(slurm, start_daemon):
    names = {GREEDY: '=HYPERLINK("x","y")', WIDE: "007", SLOW: "a,b\x1b[2J"}
    for job, account in names.items():
        slurm.set_job(job, ACCOUNT=account)
    cli = Cli(start_daemon("--replay", slurm.folder).wait_ready().wait_history())
    rows = list(csv.DictReader(io.StringIO(cli.output("report", "--csv"))))
    assert {"'=HYPERLINK(\"x\",\"y\")", "'007", "nlp"} < set(column(rows, "account")) and "\x1b" not in str(rows[0]) + cli.output("report")
    assert any(row["account"].startswith("a,b") for row in rows) and all(float(row["gpu_hours"]) > 0 for row in rows)


def test_the_client_prints_the_report(measured):
    printed = Cli(measured).output("report", "--by", "model")
    assert re.search(r"^GPU_MODEL +GPU_HOURS +SUCCEEDED +FAILED +TIMED_OUT +NODE_FAILED +RUNNING$", printed, re.MULTILINE)
    assert re.search(r"^h100 ", printed, re.MULTILINE) and re.search(r"^unobserved .* 100%$", printed, re.MULTILINE)


def test_the_node_that_killed_three_users_jobs_is_named_and_no_other(measured, transport):
    api = measured.client(transport)
    [node] = api.call("ListFailingNodes")["nodes"]
    assert pick(node, "name", "failed_runs", "runs", "users") == ("a100-07", 6, 6, 3)
    assert node["lost_gpu_hours"] == pytest.approx(6 * 2.5 / 3600, rel=0.3)
    [outage] = node["outages"]
    assert pick(outage, "state", "reason", "reason_class") == ("drained", "Xid 79 | GPU has fallen off the bus", "gpu")
    assert api.call("GetNode", name="a100-07")["node"]["outages"] == [outage]
    [lasting] = api.call("GetNode", name="a100-05")["node"]["outages"]
    assert pick(lasting, "state", "reason", "end_time") == ("down", "no power", None)
    assert api.call("ListFailingNodes", since=outage["end_time"])["nodes"] == []


def test_the_client_and_the_metrics_name_it_too(measured):
    cli = Cli(measured)
    printed = cli.output("nodes", "--failing")
    assert "6 of its last 6 runs failed, of 3 users" in printed and "Xid 79" in printed and "Xid 79" in cli.output("nodes", "a100-07")
    assert cli.output(*re.search(r"slurmlens (history .*)", printed)[1].split()).count("FAILED") == 6
    wait_until(lambda: b'slurmlens_failing_node_failed_runs{node="a100-07"} 6' in measured.http.request("/metrics").body, "the metric")
