"""The manual's pages, taken apart into blocks, links and names."""

import re
from collections import Counter
from functools import cache
from typing import NamedTuple

from babel.messages.pofile import read_po

from tests.datasets import ROOT
from tools.messages import CATALOGUES

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
# The others in docs/ are for engineers, but for the glossary, which has both languages.
_ENGLISH_ONLY = {"api", "architecture", "command-line", "deployment", "glossary", "performance", "settings"}
TRANSLATIONS = {ROOT / "README.md": ROOT / "README.zh.md"} | {
    page: page.parent / "zh" / page.name
    for page in PAGES
    if page.parent == ROOT / "docs" and page.stem not in _ENGLISH_ONLY
}
_FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.DOTALL | re.MULTILINE)


class Block(NamedTuple):
    language: str
    code: str

    @property
    def opening(self):
        """Its first line without any comment."""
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
    """As GitHub makes them from headings, in order."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]


def numbers(page):
    """Those written in digits, each as often as it comes."""
    return Counter(re.findall(r"\d+(?:[.,]\d+)*%?", re.sub(r"\]\([^)]*\)", "", prose(page))))


def names(page):
    """What is in bold is a name on the screen, unless it ends as a sentence or a lead-in does."""
    bold = re.findall(r"\*\*(.+?)\*\*", _without_code(page), re.DOTALL)
    return {" ".join(words.split()) for words in bold if words[-1] not in ".:。："}


@cache
def wordings():
    """The app's words, as pairs of English and Chinese."""
    messages = []
    for path in CATALOGUES:
        with path.open("rb") as file:
            messages += [message for message in read_po(file) if not message.pluralizable]
    return {(message.id, message.string) for message in messages}
