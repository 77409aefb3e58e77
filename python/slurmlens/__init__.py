"""The client of the slurmlens daemon. See docs/python.md."""

import pkgutil

from slurmlens import messages
from slurmlens.client import AsyncClient, Client
from slurmlens.errors import (
    Aborted,
    Error,
    FailedPrecondition,
    InvalidArgument,
    NotFound,
    PermissionDenied,
    ResourceExhausted,
    TimedOut,
    Unauthenticated,
    Unavailable,
    Unimplemented,
    Unreachable,
)
from slurmlens.styles import AsyncListing, Listing

# Stubs that a program has made with protoc are `slurmlens.v1`, in another folder on its path.
__path__ = pkgutil.extend_path(__path__, __name__)

__all__ = [
    "Aborted",
    "AsyncClient",
    "AsyncListing",
    "Client",
    "Error",
    "FailedPrecondition",
    "InvalidArgument",
    "Listing",
    "NotFound",
    "PermissionDenied",
    "ResourceExhausted",
    "TimedOut",
    "Unauthenticated",
    "Unavailable",
    "Unimplemented",
    "Unreachable",
    "messages",
]
