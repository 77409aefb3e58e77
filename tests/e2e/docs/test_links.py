"""Links in the docs, and the pages that the code names, exist."""

import re

from harness.paths import ROOT

PAGES = [*ROOT.glob("*.md"), *(file for folder in ("docs", "fixtures", "tests") for file in (ROOT / folder).rglob("*.md"))]


def prose(file):
    return re.sub(r"^```.*?^```", "", file.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(file):
    headings = re.findall(r"^#+ (.*)", prose(file), re.MULTILINE)
    return {re.sub(r"[^-\w ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(file):
    """The file and the anchor of each relative link."""
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose(file)):
        yield (file.parent / path).resolve() if path else file, anchor


def test_every_relative_link_and_anchor_resolves():
    broken = [
        f"{file.relative_to(ROOT)}: {target}#{anchor}"
        for file in PAGES
        for target, anchor in links(file)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_links_to_every_page_but_the_reference():
    linked = {target for target, _ in links(ROOT / "README.md")}
    assert {*ROOT.glob("docs/*.md"), *ROOT.glob("docs/guides/*.md")} - linked == set()


def test_every_page_that_the_code_names_exists():
    folders = "cli daemon deploy lib proto scripts web".split()
    files = [ROOT / "dev", *(file for folder in folders for file in (ROOT / folder).rglob("*") if file.is_file())]
    text = "".join(file.read_text(errors="replace") for file in files)
    named = set(re.findall(r"(?:\bdocs|/doc/slurmlens)/([-\w/]+\.md)", text))
    assert named and {name for name in named if not (ROOT / "docs" / name).exists()} == set()
