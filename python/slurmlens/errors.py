"""One exception for each status of docs/api.md."""


class Error(Exception):
    """Any failure of a call. By itself, a fault in the daemon."""


class InvalidArgument(Error, ValueError):
    """A parameter of the call or a setting of the client is bad."""


class FailedPrecondition(Error):
    """Calling again will not help: an outcome cannot be known, a cursor cannot be served, or a feature is off."""


class Unauthenticated(Error):
    """Credentials are wrong or missing."""


class PermissionDenied(Error):
    """Slurm's PrivateData hides the answer."""


class NotFound(Error):
    """It does not exist, or is private."""


class Aborted(Error):
    """A page's token has expired. Read the list from its start."""


class ResourceExhausted(Error):
    """The caller's share is used up, or a lookup took too long. Call again later."""


class Unimplemented(Error):
    """The daemon is older than this package, and lacks the method."""


class Unavailable(Error):
    """There is no answer for now. Call again later."""


class Unreachable(Unavailable):
    """No daemon answers."""


class TimedOut(Unreachable):
    """No daemon answered in time."""


BY_STATUS: dict[str, type[Error]] = {
    "INVALID_ARGUMENT": InvalidArgument,
    "FAILED_PRECONDITION": FailedPrecondition,
    "UNAUTHENTICATED": Unauthenticated,
    "PERMISSION_DENIED": PermissionDenied,
    "NOT_FOUND": NotFound,
    "ABORTED": Aborted,
    "RESOURCE_EXHAUSTED": ResourceExhausted,
    "UNIMPLEMENTED": Unimplemented,
    "UNAVAILABLE": Unavailable,
}
TRANSIENT = (Unavailable, ResourceExhausted)
