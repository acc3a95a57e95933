"""Which spellings in a column are one category."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from trees.core.data.aliases import YES_NO, loose
from trees.core.ingest.cells import BLANK_WORDS, INVISIBLE
from trees.core.ingest.grid import unpadded_text

_DIGITS = ({"1", "1.0"}, {"0", "0.0"})
# How programs write a blank. Nobody names a category so, but for NA among codes: Namibia, North America.
_MACHINE_BLANKS = frozenset(
    {"NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "(null)", "\\N", "NaN", "nan", "?", "(blank)"}
)
_CODE = re.compile("[A-Z]{2,5}")
_WIDE = re.compile("[\uff01-\uffee]+")  # full-width and half-width forms
_MOST_ANSWERS = 30
_LETTERS = 3  # in shorter words, case often carries meaning: AA, Aa and aa are genotypes


@dataclass(frozen=True)
class Spellings:
    categories: dict[str, str]  # each spelling that is not a category's own, with that category
    merged: dict[str, list[str]]
    kept_apart: list[list[str]]


def settle_spellings(rows: dict[str, int], case: str | None) -> Spellings:
    """`rows` counts each spelling. `case` is "merge", "keep", or None to merge only what is safe."""
    visible = {text: _visible(text) for text in rows}
    counts: Counter[str] = Counter()
    for text, shown in visible.items():
        counts[shown] += rows[text]
    alike = _groups(counts, _loosely)
    groups = _to_merge(counts, alike, case)
    merged = {}
    chosen: dict[str, str] = {}
    for group in groups:
        category = min(group, key=lambda text: (text[:1].isdigit(), -counts[text], not text.istitle(), text))
        chosen |= dict.fromkeys(group, category)
        if len(group) > 1:
            merged[category] = sorted(set(group) - {category})
    apart = (sorted({chosen.get(text, text) for text in group}) for group in alike)
    categories = {text: chosen.get(shown, shown) for text, shown in visible.items()}
    return Spellings(
        {text: category for text, category in sorted(categories.items()) if text != category},
        dict(sorted(merged.items())),
        sorted(group for group in apart if len(group) > 1),
    )


def as_spelt_before(rows: dict[str, int], known: Collection[str], case: str | None) -> dict[str, str]:
    """What new spellings stand for ("" for a blank). The `known` categories stay as they are."""
    blanks = blank_categories([*known, *rows]) & rows.keys() if case != "keep" else set()
    fresh = {text: count for text, count in rows.items() if text not in blanks}
    settled = settle_spellings(dict.fromkeys(known, sum(rows.values()) + 1) | fresh, case).categories
    older = {settled.get(name, name): name for name in known}
    meant = {text: older.get(one := settled.get(text, text), one) for text in fresh}
    return dict.fromkeys(sorted(blanks), "") | {text: name for text, name in meant.items() if text != name}


def blank_categories(texts: Collection[str]) -> set[str]:
    """Those of a column's spellings that stand for a blank."""
    shown = {text: _visible(text) for text in texts}
    answers = {word for word in shown.values() if word not in BLANK_WORDS}
    if not answers:
        return set()
    if is_yes_no(answers):
        return {text for text, word in shown.items() if word in BLANK_WORDS}
    codes = 2 * sum(bool(_CODE.fullmatch(word)) for word in answers) > len(answers)
    return {text for text, word in shown.items() if word in _MACHINE_BLANKS and not (codes and word == "NA")}


def is_yes_no(answers: Collection[str]) -> bool:
    """Whether there are words for both yes and no, and nothing else."""
    groups = _yes_and_no(answers)
    return len(groups) == 2 and sum(map(len, groups)) == len(answers)


def _visible(text: str) -> str:
    """Without the differences that no reader can see."""
    if text.isascii():
        return unpadded_text(text.replace("\0", ""))
    return unpadded_text(unicodedata.normalize("NFC", re.sub(INVISIBLE, "", text)))


def _narrow(text: str) -> str:
    """With letters of the usual width and single plain spaces. Unlike NFKC, this keeps m² from m2."""
    return " ".join(_WIDE.sub(lambda wide: unicodedata.normalize("NFKC", wide[0]), text).split())


def _loosely(text: str) -> str:
    return loose(text).rstrip(".。") or text


def _safely(text: str) -> str:
    """What is the same for spellings that surely mean the same."""
    text = _narrow(text)
    usual = text in (text.lower(), text.upper(), text.capitalize(), text.title())
    return text.casefold() if usual and sum(c.lower() != c.upper() for c in text) >= _LETTERS else text


def _groups(texts: Iterable[str], key: Callable[[str], str]) -> list[list[str]]:
    groups = defaultdict(list)
    for text in texts:
        groups[key(text)].append(text)
    return [group for group in groups.values() if len(group) > 1]


def _to_merge(counts: Counter[str], alike: list[list[str]], case: str | None) -> list[list[str]]:
    def safely(text: str) -> str:
        bare = text.rstrip(".。")  # a full stop that most rows do without is a slip
        return _safely(bare if counts[bare] > counts[text] else text)

    if case == "keep":
        return []
    answers = _yes_and_no(counts)
    taken = {text for group in answers for text in group}
    others = [group for group in alike if taken.isdisjoint(group)]
    return answers + (others if case == "merge" else [safe for g in others for safe in _groups(g, safely)])


def _yes_and_no(texts: Collection[str]) -> list[list[str]]:
    """The spellings of yes and of no, if the column holds little else."""
    if len(texts) > _MOST_ANSWERS:
        return []
    words = {text: _loosely(text) for text in texts if text not in BLANK_WORDS}
    seen = set(words.values())
    for yes, no in YES_NO:
        others = seen - yes - no
        # A lone N or F among 0 and 1 may mean anything.
        plain = (seen & yes and seen & no) or any(len(word) > 1 for word in seen - others)
        if plain and others <= _DIGITS[0] | _DIGITS[1]:
            yes, no, others = yes | _DIGITS[0], no | _DIGITS[1], set()
        groups = [[text for text, word in words.items() if word in side] for side in (yes, no)]
        if all(groups) and len(others) <= 1:  # such as "unknown"
            return groups
        if plain and not others:
            return [group for group in groups if group]
    return []
