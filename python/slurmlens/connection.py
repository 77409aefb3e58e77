"""Finds the daemon's address, the token and the files for TLS, as cli/rpc/connect.cc does."""

import ipaddress
import logging
import os
import re
from dataclasses import dataclass, field

from slurmlens.errors import InvalidArgument

PACKAGED_SOCKET = "/run/slurmlens/grpc.sock"
DEFAULT_ADDRESS = "127.0.0.1:6841"
MAX_SECRET_BYTES = 4 << 20

File = str | os.PathLike[str]
log = logging.getLogger("slurmlens")


@dataclass(frozen=True)
class Tls:
    """The contents of PEM files."""

    authorities: bytes | None
    key: bytes | None = field(repr=False)
    certificate: bytes | None


@dataclass(frozen=True)
class Connection:
    address: str
    token: str | None = field(repr=False)
    tls: Tls | None


def find_connection(
    server: str | None = None,
    token_file: File | None = None,
    tls: bool | None = None,
    tls_ca: File | None = None,
    tls_cert: File | None = None,
    tls_key: File | None = None,
) -> Connection:
    """What is not given comes from its variable. Raises InvalidArgument."""
    address = _setting(server, "SERVER") or (f"unix:{PACKAGED_SOCKET}" if os.path.exists(PACKAGED_SOCKET) else DEFAULT_ADDRESS)
    token = _find_token(_setting(token_file, "TOKEN_FILE"))
    if re.fullmatch("unix:.+", address):
        return Connection(address, token, None)
    parts = re.fullmatch("([^/]*):([0-9]{1,5})", address)
    if not parts or int(parts[2]) > 65535:
        raise InvalidArgument(f"the server {address!r} is neither HOST:PORT nor unix:PATH")
    files = _setting(tls_ca, "TLS_CA"), _setting(tls_cert, "TLS_CERT"), _setting(tls_key, "TLS_KEY")
    if any(files) or (_wants_tls() if tls is None else tls):
        return Connection(address, token, _read_tls(*files))
    if token and not _is_loopback(parts[1]):
        log.warning("the token goes to %s in the clear; use tls or tls_ca", address)
    return Connection(address, token, None)


def _setting(given: File | None, name: str) -> str:
    return os.environ.get(f"SLURMLENS_{name}", "") if given is None else os.fspath(given)


def _wants_tls() -> bool:
    word = _setting(None, "TLS").lower()
    if word not in ("", "0", "false", "no", "off", "1", "true", "yes", "on"):
        raise InvalidArgument(f"SLURMLENS_TLS: {word!r} is neither true nor false")
    return word in ("1", "true", "yes", "on")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _read(name: str, path: str, mark: str = "") -> bytes | None:
    if not path:
        return None
    try:
        with open(path, "rb") as file:
            content = file.read(MAX_SECRET_BYTES)
    except OSError as error:
        raise InvalidArgument(f"{name}: cannot read {path}: {error.strerror}") from None
    if mark.encode() not in content:
        raise InvalidArgument(f"{name}: {path} holds no {mark.lower()} in PEM")
    return content


def _find_token(path: str) -> str | None:
    """The first token of the file, else of SLURMLENS_TOKEN. No error quotes it."""
    text = _read("token_file", path) if path else os.environb.get(b"SLURMLENS_TOKEN")
    for number, line in enumerate(map(bytes.strip, (text or b"").splitlines()), 1):
        if not line or line.startswith(b"#"):
            continue
        if not re.fullmatch(b"[!-~]+", line):
            source = f"token_file: {path}" if path else "SLURMLENS_TOKEN"
            raise InvalidArgument(f"{source}: line {number} is not one token of printable ASCII without spaces")
        return line.decode()
    if path:
        raise InvalidArgument(f"token_file: {path} holds no token")
    return None


def _read_tls(ca: str, cert: str, key: str) -> Tls:
    import ssl

    if bool(cert) != bool(key):
        raise InvalidArgument("tls_cert and tls_key go together")
    # Left to itself, grpcio trusts a list of its own, which lacks a site's authority.
    ca = ca or ssl.get_default_verify_paths().cafile or ""
    return Tls(_read("tls_ca", ca, "CERTIFICATE"), _read("tls_key", key, "PRIVATE KEY"), _read("tls_cert", cert, "CERTIFICATE"))
