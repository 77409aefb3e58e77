"""Prints flags that compile any source of a build, one on each line.

    compile_flags.py compile_commands.json
"""

import json
import shlex
import sys
from pathlib import Path


def main(database: Path) -> None:
    flags: dict[str, None] = {}
    for entry in json.loads(database.read_text()):
        for flag in shlex.split(entry["command"].replace(" -isystem ", " -isystem")):
            if flag.startswith(("-I", "-isystem", "-D", "-std=", "-fsanitize=address")):
                flags[flag] = None
    print(*flags, sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
