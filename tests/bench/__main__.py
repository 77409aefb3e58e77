"""Prints the `generated`, `database`, `real` or `portable` figures beside their targets. update_page.py copies them to the docs."""

import contextlib
import io
import resource
import sys
import tempfile
from pathlib import Path

from bench import database, generated, portable, real


def main(kind: str) -> None:
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 8192), most))
    if kind != "real":
        print("| What | Measured | Yardstick | Ratio | Target | Met |\n|---|---|---|---|---|---|")
    # The harness prints each daemon's log, which is of use only after a failure.
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stderr(io.StringIO()) as logs:
        try:
            for row in real.rows() if kind == "real" else {"generated": generated, "database": database, "portable": portable}[kind].rows(Path(folder)):
                print(row.line(), flush=True)
        except Exception:
            print(logs.getvalue()[-4000:], file=sys.__stderr__)
            raise


main(sys.argv[1])
