"""The table of what the fit judges, as docs/reference/fit.md has it."""

import re
from dataclasses import dataclass
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs/reference/fit.md"


@dataclass(frozen=True)
class Term:
    place: str  # "Setting", "Partition", "Option", or for a word its key, such as "SchedulerParameters".
    name: str
    treatment: str  # "Judged", "Harmless", "Unchecked" or "By its words".
    text: str
    is_word: bool


def read_terms() -> list[Term]:
    terms = []
    for line in PAGE.read_text().splitlines():
        cells = [cell.strip() for cell in line.split("|")[1:-1]]
        if len(cells) == 4 and cells[1].startswith("`"):
            key = re.fullmatch(r"Word in `(.*)`", cells[0])
            terms += [Term(key[1] if key else cells[0], name, cells[2], cells[3], bool(key)) for name in re.findall("`(.*?)`", cells[1])]
    return terms
