"""A user's jobs are there straight after `sbatch`: in `ListJobs`, `slurmlens jobs` and `wait --me`."""

import os
import pwd

import pytest

from harness.api import ApiError, column, warning_codes
from harness.callers import ORDINARY_UID, OrdinaryUser
from harness.cli import Cli, next_line
from harness.http_client import HttpClient
from harness.waiting import PATIENCE_SECONDS, wait_until

ME = {"USER": pwd.getpwuid(os.getuid()).pw_name, "UID": str(os.getuid())}
DONE = {"STATE": "COMPLETED", "EXIT_CODE": "0:0"}


@pytest.fixture
def once(slurm, start_daemon):
    return lambda *flags: start_daemon("--slurm-bin", slurm.folder, "--interval", "1h", *flags).wait_ready()


@pytest.mark.parametrize("transport", ["http", "grpc"])
def test_a_job_newer_than_the_snapshot_is_listed(slurm, once, transport):
    api = once().client(transport)
    slurm.add_jobs("40", like="7", USER="ana", UID="6001")
    old = api.call("ListJobs", user="ana", max_age_seconds=3600)
    new = api.call("ListJobs", user="ana", max_age_seconds=0)
    assert sorted(column(new["jobs"], "id")) == sorted([*column(old["jobs"], "id"), "40"])
    assert new["snapshot"]["collected_at"] != old["snapshot"]["collected_at"]


def test_it_takes_exactly_one_user(replay):
    for user in ("", "ana,ben"):
        with pytest.raises(ApiError, match="exactly one user"):
            replay.http.call("ListJobs", user=user, max_age_seconds=2)


@pytest.mark.parametrize("fault", ["fail", "hang"])
def test_without_an_answer_it_is_the_snapshot_and_says_so(slurm, once, fault):
    api = once().http
    old = api.call("ListJobs", user="ana")
    getattr(slurm, fault)("squeue")
    reply = api.call("ListJobs", user="ana", max_age_seconds=0)
    assert column(reply["jobs"], "id") == column(old["jobs"], "id")
    assert reply["snapshot"]["collected_at"] == old["snapshot"]["collected_at"]
    assert "not_looked_up" in warning_codes(reply)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can call both as an admin and as a user")
def test_a_lookup_shows_no_private_job(slurm, start_daemon, public_folder):
    slurm.make_private("jobs")
    daemon = start_daemon("--slurm-bin", slurm.folder, "--interval", "1h", "--http", f"unix:{public_folder}/s")
    admin, anonymous = map(HttpClient, daemon.addresses("http", count=2))
    daemon.http = admin
    user = OrdinaryUser(daemon.wait_ready().wait_tried().client("http"))
    slurm.add_jobs("40", like="7", USER="ana", UID="6001")
    slurm.add_jobs("41", like="7", USER="nobody", UID=str(ORDINARY_UID))
    assert "40" in column(admin.call("ListJobs", user="6001", max_age_seconds=0)["jobs"], "id")
    for age in (0, 60):
        assert user.call("ListJobs", user="6001", max_age_seconds=age, fields="id,squeue")["jobs"] == []
    assert column(user.call("ListJobs", user=str(ORDINARY_UID), max_age_seconds=0)["jobs"], "id") == ["41"]
    with pytest.raises(ApiError):
        anonymous.call("ListJobs", user="6001", max_age_seconds=0)


def test_the_client_shows_a_new_job_and_the_age_of_an_old_view(slurm, once):
    cli = Cli(once())
    slurm.add_jobs("40", like="7", **ME)
    wait_until(lambda: cli.output("jobs", "--me", "-ho", "%i") == "40\n", "the new job")

    def screen(*words):
        with cli.terminal(*words) as terminal:
            terminal.finish()
            return terminal.text

    wait_until(lambda: "s ago" in screen("gpus").splitlines()[-1], "the age")
    assert "As of" not in screen("jobs", "--me") + cli.output("gpus")
    with cli.terminal("gpus", "--watch") as terminal:
        terminal.expect("as of " + cli.output("status", "--json").partition('"collected_at":"')[2][:10])
        terminal.expect("s ago; q quits")


def test_wait_me_waits_also_for_a_job_that_comes_meanwhile(slurm, once):
    cli = Cli(once())
    slurm.add_jobs("40", "41", like="7", **ME)
    with cli.start("wait", "--me") as wait:
        wait_until(lambda: any("41" in ids for _, ids in slurm.lookups()), "the wait to begin")
        slurm.set_job("40", **DONE)
        assert next_line(wait.stdout) == "40 COMPLETED\n"
        slurm.add_jobs("42", like="41")
        slurm.set_job("41", **DONE)
        assert next_line(wait.stdout) == "41 COMPLETED\n"
        wait_until(lambda: any("42" in ids for _, ids in slurm.lookups()), "the wait for the new job")
        slurm.set_job("42", STATE="TIMEOUT")
        assert next_line(wait.stdout) == "42 TIMEOUT\n"
        assert wait.wait(PATIENCE_SECONDS) == 1


def test_wait_me_without_jobs_succeeds_but_not_without_a_reading(slurm, once):
    cli = Cli(once())
    result = cli.run("wait", "--me")
    assert (result.returncode, result.stdout) == (0, "") and "no jobs" in result.stderr
    slurm.fail("squeue")
    assert cli.run("wait", "--me", "--timeout", "1").returncode == 3
    assert [cli.run("wait", *words).returncode for words in ((), ("--me", "7"))] == [2, 2]
