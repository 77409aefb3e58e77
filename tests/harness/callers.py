"""Calls as someone who is known to the daemon, but is no admin."""

import contextlib
import os

from harness.api import Api
from harness.grpc_client import schema

ORDINARY_UID = os.geteuid() or 65534


@contextlib.contextmanager
def as_ordinary_user():
    """Yields the uid that connections made in the block have."""
    own = os.geteuid()
    os.seteuid(ORDINARY_UID)
    try:
        yield ORDINARY_UID
    finally:
        os.seteuid(own)


class OrdinaryUser(Api):
    """Makes the calls of `client`, which has not yet connected to its unix socket, as that uid."""

    def __init__(self, client):
        self.client = client
        schema()  # The checkout may be closed to that uid.

    def call(self, method, **fields):
        with as_ordinary_user():
            return self.client.call(method, **fields)
