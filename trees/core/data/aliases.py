"""What categories turn into when a program types their column: yes becomes TRUE, and 00123 becomes 123.

All of it follows from the categories alone, so it holds for stored models too.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from math import isfinite
from unicodedata import normalize

from trees.core.base.formatting import number_text

# Pairs of words for yes and for no. T and F stand apart, as beside them N may mean "not applicable".
YES_NO = (
    ({"yes", "y", "true", "是"}, {"no", "n", "false", "否"}),
    ({"true", "t"}, {"false", "f"}),
)
# Every way in which either answer arrives, once it is folded.
FORMS = {
    True: ("true", "t", "yes", "y", "1", "1.0", "是"),
    False: ("false", "f", "no", "n", "0", "0.0", "否"),
}
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,3})?")
_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_EXACT = 1e15  # below this, a float keeps every digit of a whole number


def folded(text: str) -> str:
    return text.strip(" ").lower()


def loose(text: str) -> str:
    """The same for texts that differ only in case, in spacing or in the width of their letters."""
    return " ".join(normalize("NFKC", text).casefold().split())


def yes_or_no(words: Iterable[str]) -> dict[str, bool]:
    """Whether each means yes, if all are words for yes or no. A lone F or N is more likely something else."""
    found = {word: folded(word) for word in words}
    if {*found.values()} in ({"t"}, {"f"}, {"n"}):
        return {}
    for yes, no in YES_NO:
        if {*found.values()} <= yes | no:
            return {word: plain in yes for word, plain in found.items()}
    return {}


def yes_no_aliases(categories: Sequence[str]) -> dict[str, str]:
    """Each form with its category, if there is at most one for yes, one for no, and no other."""
    answers = yes_or_no(categories) if len(categories) <= 2 else {}
    if len({*answers.values()}) < len(answers):
        return {}
    return {form: category for category, answer in answers.items() for form in FORMS[answer]}


def code_aliases(categories: Sequence[str], spellings: Mapping[str, str]) -> dict[str, str]:
    """Each number's forms with its category, if every category has a code that can be told from its number.

    Among codes of one width, 123 can only be 00123. Beside 01 and 011, an 11 may be a code of its own.
    """
    codes = {text: category for text, category in spellings.items() if _is_code(text)}
    labelled = {*codes.values()}
    if not all(_is_code(category) or category in labelled for category in categories):
        return {}
    codes |= {category: category for category in categories if _is_code(category)}
    forms = {code: _number_forms(code) for code in codes}
    named = [code for code in codes if codes[code]]
    distinct = len({*map(float, codes)}) == len({(float(code), codes[code]) for code in codes})
    regular = len({*map(len, named)}) == 1 or all(code in forms[code] for code in named)
    if not (distinct and regular):
        return {}
    return {form: category for code, category in codes.items() for form in forms[code] if form != code}


def _is_code(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text)) and abs(float(text)) < _EXACT


def typed_forms(texts: Sequence[str]) -> frozenset[str]:
    """What the texts turn into where a program takes them for numbers, dates or booleans."""
    forms = {
        form for text in texts if _NUMBER.fullmatch(text) for form in _number_forms(text) if form != text
    }
    forms |= {f"{text} 00:00:00" for text in texts if _DAY.fullmatch(text)}
    words = {*map(folded, texts)}
    if any(words & yes and words & no for yes, no in YES_NO):
        forms |= {"true", "True", "1", "false", "False", "0"} - _kept_by_booleans(texts)
    return frozenset(forms)


def _kept_by_booleans(texts: Sequence[str]) -> set[str]:
    """True stays True, unless a yes beside it would become True too."""
    answers = [text for text in texts if folded(text) in (*FORMS[True], *FORMS[False])]
    return {*answers} if len(answers) == 2 else set()


def _number_forms(text: str) -> list[str]:
    """As a whole number, and as a float in C, Python and Java."""
    value = float(text) + 0.0
    if not isfinite(value):
        return []
    forms = [str(int(text))] if text.lstrip("+-").isdigit() else []
    forms += [number_text(value), repr(value)]
    if value and not 1e-3 <= abs(value) < 1e7:
        digits, exponent = f"{Decimal(repr(value)).normalize():e}".split("e")
        forms.append(f"{digits if '.' in digits else digits + '.0'}E{int(exponent)}")
    return [*dict.fromkeys(forms)]
