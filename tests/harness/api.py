"""What the HTTP and gRPC clients share, so that one test serves for both."""


class ApiError(Exception):
    """`status` is the name of a gRPC code, such as NOT_FOUND."""

    def __init__(self, status, message):
        super().__init__(f"{status}: {message}")
        self.status = status
        self.message = message


class Api:
    def call(self, method, **fields):
        """Returns the reply in the shape of the HTTP API's JSON, or raises ApiError."""
        return self.begin(method, **fields)()

    def begin(self, method, **fields):
        """Sends a call. Returns a function that waits for its outcome, as call() does."""
        raise NotImplementedError

    def watch(self, **fields):
        """A context manager for WatchJobs: an iterator of messages that may raise ApiError."""
        raise NotImplementedError

    def job(self, job_id, **fields):
        return self.call("GetJob", id=job_id, **fields)["job"]

    def attempt(self, method, **fields):
        """Returns the reply, or None after an error."""
        try:
            return self.call(method, **fields)
        except ApiError:
            return None

    def error(self, method, **fields):
        """Returns the ApiError of a call that must fail."""
        try:
            reply = self.call(method, **fields)
        except ApiError as error:
            return error
        raise AssertionError(f"{method} did not fail: {reply}")

    def pages(self, method, **fields):
        """Yields each page of a list, asking for the next only when it is wanted."""
        while True:
            page = self.call(method, **fields)
            yield page
            if not page["next_page_token"]:
                return
            fields["page_token"] = page["next_page_token"]


def column(items, key):
    return [item[key] for item in items]


def pick(item, *keys):
    """None stands for an absent field."""
    return tuple(item.get(key) for key in keys)


def replicas(job, *keys):
    """These fields of each replica, by role."""
    return {role["name"]: [pick(r, *keys) for r in role["replicas"]] for role in job["roles"]}


def warnings(reply):
    """All but period_stretched: at the tests' short intervals, a busy machine causes that."""
    return [one for one in reply["snapshot"]["warnings"] if one["code"] != "period_stretched"]


def warning_codes(reply):
    return column(warnings(reply), "code")
