"""The client finds the daemon and its credentials as the terminal client does."""

import contextlib

import pytest

from harness.certificates import Authority
from harness.daemon import Daemon
from harness.paths import FIXTURES
from harness.tokens import TOKEN, WRONG_TOKEN, write_secret

pytestmark = pytest.mark.native


@contextlib.contextmanager
def serving(monkeypatch, *flags):
    with Daemon("--replay", FIXTURES / "25.11", *flags) as daemon:
        monkeypatch.setenv("SLURMLENS_SERVER", daemon.addresses("grpc")[0])
        yield


def is_admin(slurmlens, **settings):
    with slurmlens.Client(**settings) as client:
        return client.get_status().caller.admin


def test_the_address_is_the_argument_the_variable_the_packaged_socket_or_the_default(slurmlens, monkeypatch, tmp_path):
    connection = slurmlens.connection
    monkeypatch.setattr(connection, "PACKAGED_SOCKET", str(tmp_path / "grpc.sock"))
    assert connection.find_connection().address == "127.0.0.1:6841"
    (tmp_path / "grpc.sock").touch()
    assert connection.find_connection().address == f"unix:{tmp_path}/grpc.sock"
    monkeypatch.setenv("SLURMLENS_SERVER", "[::1]:7")
    assert connection.find_connection().address == "[::1]:7"
    assert connection.find_connection("localhost:8").address == "localhost:8"


def test_a_token_comes_from_a_file_or_else_the_variable(slurmlens, monkeypatch, tmp_path):
    tokens = write_secret(tmp_path / "tokens", f"# mine\r\n\r\n {TOKEN}\r\n{WRONG_TOKEN}\r\n")
    with serving(monkeypatch, "--token-file", write_secret(tmp_path / "valid", TOKEN)):
        monkeypatch.setenv("SLURMLENS_TOKEN", TOKEN)
        assert is_admin(slurmlens)
        monkeypatch.setenv("SLURMLENS_TOKEN", WRONG_TOKEN)
        with pytest.raises(slurmlens.Unauthenticated):
            is_admin(slurmlens)
        assert is_admin(slurmlens, token_file=tokens)
        monkeypatch.setenv("SLURMLENS_TOKEN_FILE", str(tokens))
        assert is_admin(slurmlens)


def test_tls_with_a_certificate_and_the_hosts_authorities(slurmlens, monkeypatch, tmp_path):
    site = Authority(tmp_path / "site")
    holder = site.issue("dashboard")
    with serving(monkeypatch, *site.issue("server").flags(), "--tls-client-ca", site.cert):
        with pytest.raises(slurmlens.Unreachable, match="uses TLS"):
            is_admin(slurmlens)
        assert is_admin(slurmlens, tls_ca=site.cert, tls_cert=holder.cert, tls_key=holder.key)
        monkeypatch.setenv("SLURMLENS_TLS_CERT", str(holder.cert))
        monkeypatch.setenv("SLURMLENS_TLS_KEY", str(holder.key))
        with pytest.raises(slurmlens.Unreachable):
            is_admin(slurmlens)
        monkeypatch.setenv("SSL_CERT_FILE", str(site.cert))
        assert is_admin(slurmlens)


def test_a_token_that_would_cross_the_network_in_the_clear_is_warned_of(slurmlens, monkeypatch, caplog):
    monkeypatch.setenv("SLURMLENS_TOKEN", TOKEN)
    for address in ("localhost:1", "127.0.0.9:1", "[::1]:1", "unix:x", "head.invalid:1"):
        assert TOKEN not in repr(slurmlens.connection.find_connection(address))
    assert caplog.messages == ["the token goes to head.invalid:1 in the clear; use tls or tls_ca"]


@pytest.mark.parametrize(
    ("name", "value", "text"),
    [
        ("SERVER", "http://head:6841", "neither HOST:PORT nor unix:PATH"),
        ("SERVER", "head:99999", "neither HOST:PORT nor unix:PATH"),
        ("TOKEN", "two words", "SLURMLENS_TOKEN: line 1 is not one token"),
        ("TOKEN_FILE", "/dev/null", "holds no token"),
        ("TOKEN_FILE", "/no/such", "cannot read /no/such: No such file"),
        ("TLS", "perhaps", "neither true nor false"),
        ("TLS_CA", "/dev/null", "holds no certificate in PEM"),
        ("TLS_KEY", "/dev/null", "go together"),
    ],
)
def test_a_bad_setting_is_named(slurmlens, monkeypatch, name, value, text):
    monkeypatch.setenv("SLURMLENS_SERVER", "localhost:1")
    monkeypatch.setenv(f"SLURMLENS_{name}", value)
    with pytest.raises(slurmlens.InvalidArgument, match=text):
        slurmlens.Client()


def test_a_wait_at_a_wrong_address_fails_at_once(slurmlens, tmp_path):
    with slurmlens.Client(f"unix:{tmp_path}/none") as client:
        for call in (lambda: client.wait_job("2"), lambda: next(client.watch_events())):
            with pytest.raises(slurmlens.Unreachable, match=f"no daemon answers at unix:{tmp_path}/none"):
                call()
