"""TLS and client certificates, on both transports."""

import http.client
import shutil

import pytest

from harness.api import ApiError
from harness.certificates import Authority, openssl
from harness.cli import Cli
from harness.daemon import run_to_exit
from harness.tokens import TOKEN, write_secret

ANYWHERE = {"http": "0.0.0.0:0", "grpc": "0.0.0.0:0"}


@pytest.fixture
def site(tmp_path):
    return Authority(tmp_path / "site")


@pytest.fixture
def elsewhere(tmp_path):
    return Authority(tmp_path / "elsewhere")


@pytest.fixture
def server(site):
    return site.issue("server")


@pytest.fixture
def holder(site):
    return site.issue("dashboard")


@pytest.fixture
def secure(monitor, site, server, holder, tmp_path):
    """Starts a daemon that trusts the certificates of `site`, through the file clients.pem."""

    def start(*flags, **addresses):
        clients = shutil.copy(site.cert, tmp_path / "clients.pem")
        daemon = monitor(*server.flags(), "--tls-client-ca", clients, *flags, **addresses)
        daemon.http = daemon.client("http", tls=holder)
        return daemon.wait_ready()

    return start


def assert_no_connection(api):
    with pytest.raises((OSError, http.client.HTTPException, ApiError)) as failure:
        api.call("ListGpuModels")
    assert getattr(failure.value, "status", "UNAVAILABLE") == "UNAVAILABLE"


def test_a_certificate_or_a_token_opens_private_jobs(slurm, secure, site, holder, transport, tmp_path):
    slurm.make_private("jobs")
    daemon = secure("--token-file", write_secret(tmp_path / "tokens", TOKEN), **ANYWHERE)
    assert "in the clear" not in daemon.log()
    for credentials in ({"tls": holder}, {"tls": site.anonymous, "token": TOKEN}):
        assert daemon.client(transport, **credentials).job("7")["user"] == "ben"
    anonymous = daemon.client(transport, tls=site.anonymous)
    assert anonymous.error("ListGpuModels").status == "UNAUTHENTICATED"
    assert daemon.metrics().sum("slurmlens_user_gpus", user="ben", state="running") == 16


def test_on_loopback_a_certificate_is_optional(slurm, secure, site, holder, transport):
    slurm.make_private("jobs")
    daemon = secure()
    for _ in range(5):  # Each connection may get the descriptor of the one before.
        assert daemon.client(transport, tls=holder).call("ListJobs")["jobs"]
        anonymous = daemon.client(transport, tls=site.anonymous)
        assert anonymous.call("ListGpuModels")["gpus"]["total"] == 82
        assert anonymous.error("ListJobs").status == "UNAUTHENTICATED"


def test_bad_certificates_and_plain_text_get_nothing(secure, site, elsewhere, holder, transport):
    daemon = secure(**ANYWHERE)
    for tls in (elsewhere.issue("dashboard")._replace(ca=site.cert), site.issue_expired("old"), None):
        assert_no_connection(daemon.client(transport, tls=tls))
    assert daemon.client(transport, tls=holder).job("7")["user"] == "ben"


def test_a_large_reply_arrives_whole(slurm, secure, holder, transport):
    ids = [str(number) for number in range(1000, 4000)]
    slurm.add_jobs(*ids, like="7", NAME="bulk")
    api = secure().client(transport, tls=holder)
    jobs = api.call("ListJobs", name="bulk", page_size=5000)["jobs"]
    assert [job["id"] for job in jobs] == ids


def test_unix_sockets_and_the_metrics_address_stay_plain(secure, tmp_path):
    daemon = secure("--metrics", "127.0.0.1:0", grpc=f"unix:{tmp_path}/grpc")
    assert daemon.grpc.job("7")["user"] == "ben"
    assert b"slurmlens_gpus{" in daemon.client("metrics").request("/metrics").body


def test_bad_files_end_the_start_and_are_named(site, server, holder, tmp_path):
    locked, junk = tmp_path / "locked.key", write_secret(tmp_path / "junk", "junk\n")
    openssl("pkey", "-in", server.key, "-aes256", "-passout", "pass:secret", "-out", locked)
    for flags, mention in [
        (["--tls-cert", server.cert], "tls-key"),
        (["--tls-client-ca", site.cert], "tls-cert"),
        (server._replace(cert=junk).flags(), "junk"),
        (server._replace(key=holder.key).flags(), "dashboard.key"),
        (server._replace(key=locked).flags(), "password"),
        ([*server.flags(), "--tls-client-ca", junk], "tls-client-ca"),
        ([*server.flags(), "--http", "0.0.0.0:0"], "--token-file"),
    ]:
        result = run_to_exit("--check-config", *flags)
        assert result.returncode == 78 and mention in result.stdout


def test_a_renewal_spares_open_streams(slurm, secure, server, elsewhere, holder, transport):
    daemon = secure()
    renewed = elsewhere.issue("server")
    with daemon.client(transport, tls=holder).watch(ids=["7"]) as stream:
        assert next(stream)["job"]["state"] == "RUNNING"
        shutil.copy(renewed.cert, server.cert)
        assert not daemon.reload()  # The key is still the old one.
        assert daemon.client(transport, tls=holder).job("7")["user"] == "ben"
        shutil.copy(renewed.key, server.key)
        assert daemon.reload()
        assert daemon.client(transport, tls=elsewhere.anonymous).job("7")["user"] == "ben"
        assert_no_connection(daemon.client(transport, tls=holder))
        slurm.set_job("7", STATE="COMPLETED")
        assert next(stream)["job"]["state"] == "COMPLETED"


def test_the_clients_authority_is_reloaded(secure, site, elsewhere, holder, transport, tmp_path):
    daemon = secure(**ANYWHERE)
    (tmp_path / "clients.pem").write_text("")
    assert not daemon.reload()
    assert daemon.client(transport, tls=holder).job("7")["user"] == "ben"
    shutil.copy(elsewhere.cert, tmp_path / "clients.pem")
    assert daemon.reload()
    newcomer = elsewhere.issue("newcomer")._replace(ca=site.cert)
    assert daemon.client(transport, tls=newcomer).job("7")["user"] == "ben"
    assert_no_connection(daemon.client(transport, tls=holder))


def test_an_open_stream_ends_with_its_authority(slurm, secure, site, elsewhere, holder, transport, tmp_path):
    daemon = secure(**ANYWHERE)
    with daemon.client(transport, tls=holder).watch(ids=["7"]) as stream:
        assert next(stream)["job"]["state"] == "RUNNING"
        (tmp_path / "clients.pem").write_text(elsewhere.cert.read_text() + site.cert.read_text())
        assert daemon.reload()
        slurm.set_job("7", STATE="SUSPENDED")
        assert next(stream)["job"]["state"] == "SUSPENDED"
        shutil.copy(elsewhere.cert, tmp_path / "clients.pem")
        assert daemon.reload()
        with pytest.raises(ApiError) as failure:
            next(stream)
    assert failure.value.status == "UNAUTHENTICATED"


def test_the_client(secure, site, elsewhere, holder):
    cli = Cli(secure(**ANYWHERE).client("grpc").address)
    assert "uneven" in cli.output("job", "7", "--tls-ca", site.cert, *holder.flags())
    assert cli.run("gpus", "--tls-ca", site.cert).returncode == 5
    assert cli.run("gpus", "--tls-ca", elsewhere.cert, *holder.flags()).returncode == 4
    assert cli.run("gpus", "--tls", *holder.flags()).returncode == 4
    assert cli.run("gpus", "--tls-cert", holder.cert).returncode == 2
    assert cli.run("gpus", "--tls-ca", holder.key).returncode == 2
    plain = cli.run("gpus")
    assert plain.returncode == 4 and "--tls" in plain.stderr
    cli.env |= {f"SLURMLENS_TLS_{name.upper()}": str(path) for name, path in holder._asdict().items()}
    assert "uneven" in cli.output("job", "7")


def test_the_client_checks_the_daemons_name(monitor, site):
    cli = Cli(monitor(*site.issue("misnamed", address="127.0.0.9").flags()))
    assert cli.run("status", "--tls-ca", site.cert).returncode == 4
