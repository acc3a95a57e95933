"""Which spellings in a column are one category."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from trees.core.ingest.cells import BLANK_WORDS, INVISIBLE

# Pairs of words for yes and for no. T and F stand apart, as beside them N may mean "not applicable".
_YES_NO = (
    ({"yes", "y", "true", "是"}, {"no", "n", "false", "否"}),
    ({"true", "t"}, {"false", "f"}),
)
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
    groups = [] if case == "keep" else _yes_and_no(counts) or (alike if case == "merge" else _safe(counts))
    merged = {}
    chosen: dict[str, str] = {}
    for group in groups:
        category = min(group, key=lambda text: (-counts[text], not text.istitle(), text))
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


def _visible(text: str) -> str:
    """Without the differences that no reader can see."""
    return unicodedata.normalize("NFC", re.sub(INVISIBLE, "", text)).strip()


def _loosely(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".。") or text


def _groups(texts: Iterable[str], key: Callable[[str], str]) -> list[list[str]]:
    groups = defaultdict(list)
    for text in texts:
        groups[key(text)].append(text)
    return [group for group in groups.values() if len(group) > 1]


def _safe(texts: Iterable[str]) -> list[list[str]]:
    usual = (text for text in texts if text in (text.lower(), text.upper(), text.capitalize(), text.title()))
    groups = _groups(usual, str.casefold)
    return [group for group in groups if sum(c.lower() != c.upper() for c in group[0]) >= _LETTERS]


def _yes_and_no(texts: Iterable[str]) -> list[list[str]]:
    words = {text: _loosely(text) for text in texts if text}
    answers = {text: word for text, word in words.items() if text not in BLANK_WORDS}
    for sides in _YES_NO:
        groups = [[text for text, word in answers.items() if word in side] for side in sides]
        if all(groups) and sum(map(len, groups)) == len(answers):
            return groups
    return []
