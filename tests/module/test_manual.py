"""The manual's generated pages are up to date, and its links and pictures lead somewhere."""

import os
import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
GENERATOR = runpy.run_path(str(ROOT / "apps" / "manual" / "reference.py"))
PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("assets/models/*.md")])
CURE = "run `./run reference`"


def prose(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def links(page):
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    return [target for target in targets if "://" not in target]


def destination(page, link):
    path = link.partition("#")[0]
    return (page.parent / path).resolve() if path else page.resolve()


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page, link):
    file, anchor = destination(page, link), link.partition("#")[2]
    return file.exists() and (not anchor or anchor in anchors(file))


def test_the_pages_from_the_module_are_up_to_date():
    for name, text in GENERATOR["module_pages"]().items():
        assert (GENERATOR["FOLDER"] / name).read_text() == text, CURE


def test_the_page_of_options_is_up_to_date(program):
    if "needs the full build" in program("--help"):
        pytest.skip("this build has no viewer")
    if "--max-megapixels FLOAT=" not in program("people", "--help"):
        pytest.skip("this CLI11 lays the help out differently from Debian 12's")
    assert (GENERATOR["FOLDER"] / "options.md").read_text() == GENERATOR["options_page"](os.environ["FRAGSIGHT"]), CURE


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_resolves(page):
    assert [link for link in links(page) if not resolves(page, link)] == []


def test_every_page_and_picture_is_linked_to():
    linked = {destination(page, link) for page in PAGES for link in links(page)} | {(ROOT / "README.md").resolve()}
    assert [file for file in ROOT.glob("docs/**/*.*") if file.resolve() not in linked] == []
