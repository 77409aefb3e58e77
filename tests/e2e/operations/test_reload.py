"""SIGHUP. Certificates are in serving/test_tls.py."""

import time

import pytest

from harness.api import ApiError
from harness.tokens import OTHER_TOKEN, TOKEN, write_secret
from harness.waiting import wait_until

RELOADED = "slurmlens_config_last_reload_successful"


@pytest.fixture
def tokens(tmp_path):
    return write_secret(tmp_path / "tokens", f"{TOKEN}\n{OTHER_TOKEN}\n")


@pytest.fixture
def config(tmp_path):
    return write_secret(tmp_path / "slurmlensd.toml", "")


def test_a_revoked_token_ends_its_open_calls_and_no_others(slurm, monitor, tokens, transport):
    daemon = monitor("--token-file", tokens).wait_ready()
    revoked, kept = (daemon.client(transport, token=token) for token in (TOKEN, OTHER_TOKEN))
    wait = revoked.begin("WaitJob", id="7")
    with revoked.watch(ids=["7"]) as ended, kept.watch(ids=["7"]) as lasting:
        assert next(ended)["job"]["state"] == next(lasting)["job"]["state"] == "RUNNING"
        write_secret(tokens, OTHER_TOKEN)
        assert daemon.reload()
        for outcome in (wait, lambda: next(ended), lambda: revoked.call("ListJobs")):
            with pytest.raises(ApiError, match="UNAUTHENTICATED"):
                outcome()
        slurm.set_job("7", STATE="COMPLETED")
        assert next(lasting)["job"]["state"] == "COMPLETED"


def test_an_emptied_file_revokes_the_last_token(slurm, monitor, tokens, transport):
    daemon = monitor("--token-file", tokens, **{transport: "0.0.0.0:0"})
    api = daemon.client(transport, token=TOKEN)
    wait_until(lambda: api.attempt("ListJobs"), "jobs")
    write_secret(tokens, "# nobody\n")
    assert daemon.reload()
    assert "every token is refused" in daemon.log()
    for caller in (api, daemon.client(transport)):
        assert caller.error("ListJobs").status == "UNAUTHENTICATED"


def test_reloads_in_quick_succession_share_their_refreshes(slurm, monitor):
    daemon = monitor("--interval", "1h").wait_ready()
    began = time.monotonic()
    for _ in range(100):
        assert daemon.reload()
    slurm.make_private("jobs")
    assert daemon.reload()
    wait_until(lambda: daemon.http.call("GetStatus")["private_data"], "the last reload's refresh")
    rounds = 2 + (time.monotonic() - began) // 5
    assert slurm.runs("squeue") <= 1 + rounds and slurm.runs("scontrol-config") <= 1 + rounds


@pytest.mark.parametrize(
    "file, text",
    [
        ("tokens", "two words"),
        ("tokens", None),
        ("slurmlensd.toml", "privacy = "),
        ("slurmlensd.toml", 'privacy = "open"\ncolour = 1'),
        ("slurmlensd.toml", None),
    ],
)
def test_a_bad_file_changes_nothing(slurm, monitor, config, tokens, tmp_path, file, text):
    slurm.make_private("jobs")
    daemon = monitor("--config", config, "--token-file", tokens).wait_ready()
    assert daemon.metrics().sum(RELOADED) == 1
    config.write_text('privacy = "open"')
    write_secret(tokens, OTHER_TOKEN)
    (tmp_path / file).unlink()
    if text is not None:
        write_secret(tmp_path / file, text)
    assert not daemon.reload()
    assert file in daemon.log().partition("not reloaded")[2]
    assert daemon.client("http", token=TOKEN).job("7")["user"] == "ben"
    assert daemon.http.error("ListJobs").status == "UNAUTHENTICATED"
    wait_until(lambda: daemon.metrics().sum(RELOADED) == 0, "the metric to fall")
    config.write_text("")
    write_secret(tokens, OTHER_TOKEN)
    assert daemon.reload()
    wait_until(lambda: daemon.metrics().sum(RELOADED) == 1, "the metric to rise")


def test_closing_privacy_drops_cached_replies(slurm, start_daemon, config, transport):
    slurm.make_private("jobs")
    config.write_text('privacy = "open"')
    daemon = start_daemon("--config", config, "--slurm-bin", slurm.folder, "--interval", "1h")
    api = daemon.wait_ready().client(transport)
    assert api.call("ListJobs")["jobs"] and daemon.metrics().sum("slurmlens_user_gpus")
    slurm.hang()
    config.write_text("")
    assert daemon.reload()
    assert api.error("ListJobs").status == "UNAUTHENTICATED"
    assert not any(node["job_ids"] for node in api.call("ListNodes")["nodes"])
    assert daemon.metrics().sum("slurmlens_user_gpus") is None


def test_settings_take_effect_and_flags_still_override(slurm, start_daemon, config):
    slurm.update("sinfo.txt", {"NODELIST": "plain-01"}, AVAIL_FEATURES="p40", ACTIVE_FEATURES="p40")
    config.write_text(f'interval = "1h"\nslurm-bin = "{slurm.folder}/absent"')
    daemon = start_daemon("--config", config, "--layout-interval", "3h").wait_tried()
    assert daemon.http.error("ListNodes").status == "UNAVAILABLE"
    config.write_text(
        f"""
        slurm-bin = "{slurm.folder}"
        interval = "2h"
        layout-interval = "4h"
        gpu-model-features = ["p40"]
        no-node-metrics = true
        """
    )
    assert daemon.reload()
    daemon.wait_ready()
    assert [daemon.source(name)["period_seconds"] for name in ("nodes", "layout")] == [7200, 10800]
    assert daemon.metrics().sum("slurmlens_gpus", gpu_model="p40") == 4
    assert daemon.metrics().sum("slurmlens_node_gpus") is None


def test_a_new_address_needs_a_restart_and_the_old_one_stays_guarded(monitor, config, tokens):
    config.write_text(f'grpc = "0.0.0.0:0"\ntoken-file = "{tokens}"')
    daemon = monitor("--config", config, grpc=None).wait_ready()
    assert daemon.client("grpc", token=TOKEN).job("7")["user"] == "ben"
    config.write_text('grpc = "127.0.0.1:0"')
    assert daemon.reload()
    assert "a change of grpc needs a restart" in daemon.log()
    for token in (None, TOKEN):
        assert daemon.client("grpc", token=token).error("ListJobs").status == "UNAUTHENTICATED"
