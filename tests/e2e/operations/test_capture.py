"""slurmlensd --capture."""

import stat

import pytest

from harness.capture import Comparison, capture, words_in
from harness.daemon import run_to_exit
from harness.fake_slurm import COMMANDS
from harness.limits_site import LimitsSite
from harness.paths import FIXTURES
from harness.servers.fake_prometheus import FakePrometheus, response
from harness.unused import unused_by_job, wait_indices

# The account `vision` is also a partition, and `/dev/null` stays.
NAMES = set("ana ben cai nlp guests vision-video lab-vision 6001 6002 6003 6004 6100 work sleep pretrain PSU".split())
EVERYTHING = "--interval", "1h", "--gpu-gres", "gpu,dcu", "--sources", "scheduler,fairshare,licenses"


@pytest.fixture
def compare(start_daemon, tmp_path):
    """Captures a replay folder into tmp_path/capture, once, and serves both."""

    def start(folder, pseudonyms=None):
        if not (tmp_path / "capture").exists():
            capture(tmp_path / "capture", "--replay", folder)
        daemons = (start_daemon("--replay", one, *EVERYTHING).wait_tried() for one in (folder, tmp_path / "capture"))
        return Comparison(*daemons, pseudonyms)

    return start


@pytest.mark.parametrize("fixture", ["21.08", "23.11", "26.05", "25.11-untracked", "unusual/22.05", "unusual/26.05"])
def test_each_release_replays_with_the_same_figures_and_no_names(compare, tmp_path, fixture):
    both = compare(FIXTURES / fixture)
    both.lists()
    both.metrics()
    for number, job in enumerate(both.call("ListJobs")["jobs"][:12], 1):
        both.call("GetJob", id=job["id"], detail=True)
        if number in (4, 8):  # Further lookups would each wait a second for their turn.
            both = compare(FIXTURES / fixture, both.pseudonyms)
    assert not NAMES & words_in(tmp_path / "capture")


def test_limits_and_fits_stay_the_same(compare, tmp_path):
    both = compare(LimitsSite(tmp_path / "site").folder)
    both.lists()
    both.metrics()
    both.fits("ana", "ben", "cai", "dev")
    for job in ("12", "13", "14"):
        assert both.call("GetJob", id=job)["job"]["blocker"]
    assert both.pseudonyms["user"] == {"ana": "user1", "ben": "user2", "cai": "user3", "dev": "user4", "root": "root"}
    assert not NAMES & words_in(tmp_path / "capture")


def test_no_text_of_users_admins_or_wrappers_gets_through(slurm, start_daemon, tmp_path):
    texts = dict.fromkeys(("NAME", "COMMAND", "WORK_DIR", "STDOUT", "STDERR", "COMMENT"), "a SECRET\nb=SECRET|c")
    slurm.set_job("5", **texts)
    slurm.set_job("6", STDOUT="/lab/work/slurm-SECRET.out")
    slurm.set_job("7", REASON="uid 6002 not in group permitted to use this partition. groups allowed: lab-vision,nlp")
    slurm.set_job("8", NAME="SECRET-4711093", RESERVATION="SECRET2027", REASON="Reservation SECRET was deleted")
    slurm.set_job("9", ACCOUNT="cpu", REASON="ReqNodeNotAvail, UnavailableNodes:cpu-002")
    slurm.set_accounted("1", JobName="SECRET", WorkDir="/SECRET", State="CANCELLED by 6003")
    slurm.update("squeue-steps.txt", {"NAME": "batch"}, NAME="SECRET")
    slurm.update("sinfo.txt", {"NODELIST": "a100-05"}, REASON="Xid 79, call SECRET", USER="SECRET(7)")
    slurm.replace("scontrol-nodes.txt", "Owner=N/A MCS_label=N/A", "Owner=ana(6001) MCS_label=SECRET Future=SECRET")
    slurm.replace("scontrol-jobs.txt", "   WorkDir=", "   Comment=x\n     Nodes=a100-01 SECRET=1\n   WorkDir=")
    slurm.replace("scontrol-config.txt", "ClusterName", "MailProg = /home/SECRET/mail\nClusterName")
    slurm.write("scontrol-reservations.txt", slurm.read("scontrol-reservations.txt").replace("=patching", "=SECRET2027"))
    wrappers = tmp_path / "wrappers"
    wrappers.mkdir()
    for command in COMMANDS:
        script = f'#!/bin/sh\necho "Welcome, SECRET"\n"{slurm.folder}/{command}" "$@" || exit\necho "Bye now, SECRET"\n'
        (wrappers / command).write_text(script)
        (wrappers / command).chmod(0o755)

    said = capture(tmp_path / "capture", "--slurm-bin", wrappers)
    assert not [word for word in words_in(tmp_path / "capture") if "SECRET" in word or word in NAMES or "4711093" in word]
    assert "named after a user, an account or a group: cpu, cpu-001, cpu-002, cpu-003, vision\n" in said
    api = start_daemon("--replay", tmp_path / "capture").wait_ready().http
    assert api.call("GetNode", name="a100-05")["node"]["reason_class"] == "gpu"
    assert api.job("9")["reason"] == "ReqNodeNotAvail, UnavailableNodes:cpu-002"
    assert api.job("8")["reservation"] in [one["name"] for one in api.call("ListReservations")["reservations"]]


def test_the_replay_command_has_the_settings_that_change_figures(slurm, tmp_path):
    said = capture(tmp_path / "a b", "--slurm-bin", slurm.folder, "--gpu-gres", "gpu,dcu", "--history", "1h")
    assert said.endswith(f"slurmlensd --replay '{tmp_path}/a b' --privacy open --gpu-gres gpu,dcu --history 3600\n")


def test_keep_names_writes_what_slurm_printed(slurm, tmp_path):
    assert "every name" in capture(tmp_path / "capture", "--slurm-bin", slurm.folder, "--keep-names")
    for name in ("squeue.txt", "sacct.txt", "scontrol-jobs.txt", "sdiag.txt"):
        assert (tmp_path / "capture" / name).read_text() == slurm.read(name)
    assert stat.S_IMODE((tmp_path / "capture").stat().st_mode) == 0o700


def test_measurements_are_captured_too(made_up, start_daemon, tmp_path):
    with FakePrometheus() as prometheus:
        prometheus.reply = lambda: [response((FIXTURES / "made-up-gpu-use/gpu-usage.json").read_bytes())]
        capture(tmp_path / "capture", "--replay", FIXTURES / "25.11", "--gpu-usage-url", prometheus.url)
    replayed = wait_indices(start_daemon("--replay", tmp_path / "capture", "--job-metrics"))
    assert unused_by_job(replayed.http) == unused_by_job(made_up.http) != {}


def test_output_that_fails_or_cannot_be_read_is_left_out_by_name(slurm, tmp_path):
    slurm.fail("sshare")
    slurm.write("scontrol-licenses.txt", "SECRET\n")
    said = capture(tmp_path / "capture", "--slurm-bin", slurm.folder)
    assert "Left out sshare.txt: sshare exited" in said and "Left out scontrol-licenses.txt" in said
    assert "SECRET" not in words_in(tmp_path / "capture")


def test_nothing_is_written_without_the_queue(slurm, tmp_path):
    slurm.fail("squeue")
    result = run_to_exit("--capture", tmp_path / "capture", "--slurm-bin", slurm.folder)
    assert result.returncode == 69 and "Unable to contact slurm controller" in result.stdout
    assert list((tmp_path / "capture").iterdir()) == []


def test_a_folder_with_files_is_refused(slurm):
    before = slurm.read("squeue.txt")
    result = run_to_exit("--capture", slurm.folder, "--slurm-bin", slurm.folder)
    assert result.returncode == 73 and "not an empty folder" in result.stdout
    assert slurm.read("squeue.txt") == before


@pytest.mark.parametrize("flags", [["--keep-names"], ["--capture", ""], ["--capture", "x", "--doctor"]])
def test_flags_that_make_no_sense(flags):
    result = run_to_exit(*flags)
    assert result.returncode == 78 and "--capture" in result.stdout


def test_a_placement_that_a_job_s_own_text_forges_is_left_out(slurm, tmp_path):
    forged = "     Nodes=zebra-plan CPU_IDs=0 Mem=1000 GRES=zebra:words\n"
    slurm.replace("scontrol-jobs.txt", "JobId=7 JobName=uneven\n", f"JobId=7 JobName=uneven\n{forged}")
    with FakePrometheus({"h100-01": [0, 0, 0, 0]}) as prometheus:
        capture(tmp_path / "capture", "--replay", slurm.folder, "--gpu-usage-url", prometheus.url)
    assert "CPU_IDs" in words_in(tmp_path / "capture")
    assert not {word for word in words_in(tmp_path / "capture") if "zebra" in word}
