"""Bearer tokens, and the API on an address that is not loopback."""

import pytest

from harness.api import ApiError
from harness.cli import Cli
from harness.daemon import run_to_exit
from harness.http_client import ROUTES
from harness.paths import FIXTURES
from harness.tokens import OTHER_TOKEN, TOKEN, WRONG_TOKEN, write_secret

ANYWHERE = {"http": "0.0.0.0:0", "grpc": "0.0.0.0:0"}
FIELDS = {
    "GetNode": {"name": "a100-01"},
    "GetJob": {"id": "7"},
    "BatchGetJobs": {"ids": ["7"]},
    "WaitJob": {"id": "2"},
    "FindCapacity": {"gpus": 1},
}


@pytest.fixture
def tokens(tmp_path):
    return write_secret(tmp_path / "tokens", f"# dashboard\n{TOKEN}\n\n# scheduler\n{OTHER_TOKEN}\n")


@pytest.fixture
def guarded(monitor, tokens):
    """Starts a daemon that has tokens and listens on every address."""

    def start(*flags):
        daemon = monitor("--token-file", tokens, *flags, **ANYWHERE)
        daemon.http = daemon.client("http", token=TOKEN)
        return daemon.wait_ready()

    return start


def test_every_method_needs_a_token_beyond_loopback(guarded, transport):
    daemon = guarded("--replay", FIXTURES / "made-up-gpu-use").wait_tried()
    holder = daemon.client(transport, token=OTHER_TOKEN)
    strangers = [
        daemon.client(transport, token=token)
        for token in (None, WRONG_TOKEN, TOKEN[:-1], TOKEN + "x", TOKEN.swapcase(), "# dashboard")
    ]
    streams = {"WatchJobs": {}, "WaitJobs": {"until": "started"}, "WatchEvents": {"since": "1970-01-01T00:00:00Z"}}
    for method in ROUTES.keys() - streams.keys():
        assert "snapshot" in holder.call(method, **FIELDS.get(method, {}))
        for api in strangers:
            assert api.error(method, **FIELDS.get(method, {})).status == "UNAUTHENTICATED"
    for method, fields in streams.items():
        with holder.watch(method, ids=["7"], **fields) as stream:
            message = next(stream)
            assert message.get("event", message)["job"]["user"] == "ben"
        for api in strangers:
            with api.watch(method, ids=["7"]) as stream, pytest.raises(ApiError, match="UNAUTHENTICATED"):
                next(stream)


def test_health_and_the_metrics_address_need_none(guarded):
    daemon = guarded("--metrics", "0.0.0.0:0")
    anonymous = daemon.client("http")
    refusal = anonymous.request("/metrics")
    assert refusal.status == 401 and refusal.headers["WWW-Authenticate"].startswith("Bearer")
    assert anonymous.request("/healthz").status == anonymous.request("/readyz").status == 200
    assert daemon.client("grpc").call("Check", "grpc.health.v1.Health")["status"] == 1
    assert b"slurmlens_gpus{" in daemon.client("metrics").request("/metrics").body
    assert daemon.client("metrics", token=TOKEN).request("/v1/jobs").status == 404


def test_a_token_does_not_carry_over_to_the_next_request(guarded):
    daemon = guarded()
    connection = daemon.client("http").connect()
    for headers, status in (({"authorization": f"bearer {TOKEN}"}, 200), ({}, 401)):
        connection.request("GET", "/v1/jobs", headers=headers)
        response = connection.getresponse()
        assert response.read() and response.status == status
    connection.close()
    api = daemon.client("grpc", token=TOKEN)
    assert api.call("ListJobs")["jobs"]
    api.metadata = []
    assert api.error("ListJobs").status == "UNAUTHENTICATED"


def test_opting_out_admits_anonymous_callers_but_not_to_private_jobs(guarded, slurm, transport):
    slurm.make_private("jobs")
    daemon = guarded("--allow-unauthenticated")
    assert daemon.client(transport).call("ListGpuModels")["gpus"]["total"] == 82
    assert daemon.client(transport, token=TOKEN).job("7")["user"] == "ben"
    assert daemon.client(transport).error("GetJob", id="7").status == "UNAUTHENTICATED"
    wrong = daemon.client(transport, token=WRONG_TOKEN)
    assert wrong.error("ListGpuModels").status == "UNAUTHENTICATED"


def test_no_token_reaches_the_log_an_error_or_the_metrics(guarded, tokens):
    daemon = guarded()
    said = ""
    for transport in ("http", "grpc"):
        said += daemon.client(transport, token=TOKEN).error("GetJob", id="999").message
        said += daemon.client(transport, token=WRONG_TOKEN).error("ListJobs").message
    said += daemon.http.request("/", {"Authorization": f"Bearer {TOKEN}\x01"}).body.decode()
    write_secret(tokens, f"{TOKEN}\n{OTHER_TOKEN} for the scheduler\n")
    assert not daemon.reload()
    assert "line 2" in daemon.log()
    said += daemon.metrics().text + str(daemon.http.call("GetStatus")) + daemon.log()
    said += run_to_exit("--check-config", "--token-file", tokens).stdout
    assert [token for token in (TOKEN, OTHER_TOKEN, WRONG_TOKEN) if token[:12] in said] == []


def test_a_token_file_given_as_the_configuration_is_not_quoted(tokens):
    result = run_to_exit("--check-config", "--config", tokens)
    assert result.returncode == 78 and TOKEN[:12] not in result.stdout


@pytest.mark.parametrize("text", ["{}", "{}\r\n", "\ufeff{}\r\n", "\n \t{} \t\n\n", "  # a\n{}\n"])
def test_both_programs_read_a_file_as_editors_save_it(guarded, tokens, text):
    write_secret(tokens, text.format(TOKEN))
    cli = Cli(guarded().client("grpc").address)
    assert "uneven" in cli.output("job", "7", "--token-file", tokens)


@pytest.mark.parametrize("text", ["", "# none yet\n", f"Bearer {TOKEN}\n", f"“{TOKEN}”\n"], ids=range(4))
def test_a_file_without_a_clear_token_ends_the_start(tokens, text):
    result = run_to_exit("--check-config", "--token-file", write_secret(tokens, text))
    assert result.returncode == 78 and str(tokens) in result.stdout


def test_careless_settings_are_warned_of(tokens):
    check = ("--check-config", "--token-file", tokens)
    assert run_to_exit(*check).stdout == "the configuration is valid\n"
    assert "in the clear" in run_to_exit(*check, "--grpc", "0.0.0.0:0").stdout
    tokens.chmod(0o644)
    assert "every user" in run_to_exit(*check).stdout


def test_the_client_takes_a_token_from_a_flag_or_a_variable(guarded, tokens, tmp_path):
    cli = Cli(guarded().client("grpc").address)
    for command in (["gpus"], ["wait", "2"]):
        refused = cli.run(*command)
        assert refused.returncode == 5 and "token" in refused.stderr
    assert cli.run("gpus", "--token-file", tmp_path / "absent").returncode == 2
    cli.env["SLURMLENS_TOKEN"] = TOKEN
    assert "uneven" in cli.output("job", "7")
    cli.env["SLURMLENS_TOKEN"] = WRONG_TOKEN
    refused = cli.run("job", "7")
    assert refused.returncode == 5 and WRONG_TOKEN not in refused.stderr
    cli.env["SLURMLENS_TOKEN_FILE"] = str(tokens)
    assert "uneven" in cli.output("job", "7")


def test_a_short_token_is_a_warning_that_does_not_quote_it(tmp_path):
    tokens = write_secret(tmp_path / "tokens", f"{TOKEN}\nhunter2\n")
    result = run_to_exit("--check-config", "--token-file", tokens)
    assert result.returncode == 0 and result.stdout.count("is short") == 1
    assert "line 2" in result.stdout and "hunter2" not in result.stdout


def test_the_client_warns_before_a_token_leaves_loopback_in_the_clear(replay, tmp_path):
    tokens = write_secret(tmp_path / "tokens", TOKEN)
    port = replay.grpc.address.rpartition(":")[2]
    # 0.0.0.0 leads to this machine, but the client cannot know that of an address beyond loopback.
    for host, warns in (("0.0.0.0", True), ("127.0.0.1", False), ("localhost", False)):
        result = Cli(f"{host}:{port}").run("--token-file", tokens, "gpus")
        assert result.returncode == 0 and ("in the clear" in result.stderr) == warns
    assert Cli(f"0.0.0.0:{port}").run("gpus").stderr == ""
