"""The manual's pages, taken apart into blocks, links and names."""

import re
from typing import NamedTuple

from tests.datasets import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
_FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.DOTALL | re.MULTILINE)


class Block(NamedTuple):
    language: str
    code: str

    @property
    def opening(self):
        """Its first line without any comment, and so the same in a translation."""
        return self.code.splitlines()[0].split("#")[0].strip()


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def is_chinese(page):
    return page.name.endswith(".zh.md") or page.parent.name == "zh"


def blocks(page):
    return blocks_in(page.read_text("utf-8"))


def blocks_in(text):
    return [Block(*found) for found in _FENCED.findall(text)]


def prose(page):
    return _FENCED.sub("", page.read_text("utf-8"))


def _without_code(page):
    return re.sub(r"``.+?``|`[^`]+`", "", prose(page))


def links(page):
    """Those within the project, each as a file and an anchor."""
    targets = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", _without_code(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in targets]


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def names(page):
    """What is in bold is a name on the screen, unless it ends as a sentence or a lead-in does."""
    bold = re.findall(r"\*\*(.+?)\*\*", _without_code(page), re.DOTALL)
    return {" ".join(words.split()) for words in bold if words[-1] not in ".:。："}
