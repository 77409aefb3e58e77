"""Commands that are scripts around Slurm's own."""

import json
import shutil

from harness.api import pick, warnings
from harness.fake_slurm import COMMANDS
from harness.paths import FIXTURES
from harness.waiting import wait_until


def wrap(slurm, before="", after=""):
    folder = slurm.folder / "wrappers"
    folder.mkdir()
    for command in COMMANDS:
        script = f'#!/bin/sh\n{before}\n"{slurm.folder}/{command}" "$@"\ncode=$?\n{after}\nexit $code\n'
        (folder / command).write_text(script)
        (folder / command).chmod(0o755)
    return folder


def test_a_banner_and_a_last_line_change_no_answer(slurm, start_daemon):
    slurm.forget("2")
    folder = wrap(slurm, "echo Welcome to Ubuntu 20.04.6 LTS", "echo Maintenance on Friday")
    daemon = start_daemon("--slurm-bin", folder, "--sources", "scheduler,fairshare,licenses")
    status = daemon.wait_tried().http.call("GetStatus")
    assert {pick(one, "up", "skipped_records") for one in status["sources"]} == {(True, 0)}
    assert (status["slurm_version"], warnings(status)) == ("25.11.7", [])
    assert pick(daemon.http.job("2"), "name", "exit_code") == ("done-failed", 3)


def test_a_long_banner_on_standard_error_does_not_hide_slurms_words(slurm, start_daemon):
    folder = wrap(slurm, "yes Authorised use only. | head -n 200 >&2")
    daemon = start_daemon("--slurm-bin", folder, "--interval", "100ms").wait_ready()
    assert daemon.http.error("GetJob", id="999").status == "NOT_FOUND"
    slurm.fail("squeue")
    assert "Unable to contact" in wait_until(lambda: daemon.source("jobs").get("error"), "the error")


def test_written_cache_files_are_json_alone(slurm, start_daemon, tmp_path):
    for name in ("sinfo.json", "sinfo-N.json"):
        shutil.copy(FIXTURES / "25.11" / name, slurm.folder / f"{name}.txt")
    start_daemon("--slurm-bin", wrap(slurm, "echo Hello", "echo Bye"), "--write-cache", tmp_path)
    wait_until((tmp_path / "sinfo.json").exists, "the file")
    assert json.loads((tmp_path / "sinfo.json").read_text()) == json.loads(slurm.read("sinfo.json.txt"))


def test_only_squeue_may_complain_of_partitions(slurm, start_daemon):
    folder = wrap(slurm, "echo slurm_load_partitions: Access/permission denied >&2")
    daemon = start_daemon("--slurm-bin", folder).wait_tried()
    assert (daemon.source("jobs")["up"], daemon.source("nodes")["up"]) == (True, False)


def test_slurms_errors_are_found_among_its_output(slurm, start_daemon):
    slurm.forget("2")
    daemon = start_daemon("--slurm-bin", wrap(slurm, "exec 2>&1; echo Hello")).wait_ready()
    assert daemon.http.job("2")["exit_code"] == 3
    assert daemon.http.error("GetJob", id="999").status == "NOT_FOUND"


def test_a_wrappers_own_trouble_is_no_failure(slurm, start_daemon):
    folder = wrap(slurm, "echo Unable to contact the licence server >&2")
    assert start_daemon("--slurm-bin", folder).wait_tried().source("nodes")["up"]
