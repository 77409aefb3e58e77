"""Copies the benchmark's figures, without their targets, into the tables of docs/performance.md.

    ./dev bench --lab | tee /tmp/figures
    python3 tests/bench/update_page.py </tmp/figures

It replaces each table whose first row is in the input, so it takes the output of any `./dev bench`.
"""

import re
import sys
from pathlib import Path

PAGE = Path(__file__).resolve().parents[2] / "docs/performance.md"
TABLE = re.compile(r"(\| What \| Measured .*\n.*\n)((?:\|.*\n)+)")


def name(row: str) -> str:
    """Its first cell, without the figures that some have."""
    return re.sub(r"[\d.]+", "", row.split(" | ")[0])


def main() -> None:
    page = PAGE.read_text()
    rows = [f"{row}\n" for row in re.findall(r"^(\|.*\|)[^|\n]*\| (?:yes|\*\*no\*\*) \|$", sys.stdin.read(), re.MULTILINE)]
    first_rows = {name(old): old for _, old in TABLE.findall(page)}
    starts = [index for index, row in enumerate(rows) if name(row) in first_rows]
    if starts[:1] != [0]:
        sys.exit(f"the input does not start with the first row of a table in {PAGE}")
    for start, end in zip(starts, [*starts[1:], len(rows)]):
        page = page.replace(first_rows[name(rows[start])], "".join(rows[start:end]))
    PAGE.write_text(page)


main()
