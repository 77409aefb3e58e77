"""Bearer tokens for tests."""

import secrets

TOKEN, OTHER_TOKEN, WRONG_TOKEN = (secrets.token_urlsafe(32) for _ in range(3))


def write_secret(path, text):
    path.touch(0o600)
    path.write_bytes(text.encode())
    return path
