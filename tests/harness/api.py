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
        raise NotImplementedError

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


def warning_codes(reply):
    return column(reply["snapshot"]["warnings"], "code")
