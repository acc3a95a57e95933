"""Orders that the names of categories show."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from trees.core.data.aliases import loose
from trees.core.data.table import Column

MOST_ORDERED = 200  # categories

# Each from the lowest. Words that are joined by a bar share a place.
_SCALES = (
    "none|no, very low|very small|tiny, low|small|little|few|light|short|mild|minor, "
    "medium low|lower middle, medium|med|mid|middle|moderate|normal|average, medium high|upper middle, "
    "high|large|big|many|heavy|long|severe|major, very high|very large|huge|vhigh, critical|extreme",
    "very poor|very bad|terrible, poor|bad, fair|average|ok, good, very good, excellent, "
    "outstanding|exceptional",
    "never, rarely|seldom, occasionally, sometimes, often|frequently, usually, always",
    "strongly disagree|very dissatisfied, disagree|dissatisfied, neutral, agree|satisfied, "
    "strongly agree|very satisfied",
    "infant, child, teen|teenager, young|youth, adult, middle aged|middle age, senior|old|elderly",
    "cold, cool, mild, warm, hot",
    "xxs, xs, s, m, l, xl, xxl, xxxl",
    "basic, bronze, silver, gold, platinum, diamond",
    "primary, secondary|high school, college|some college|associate, bachelor|bachelors|tertiary, "
    "master|masters, doctorate|phd",
    "i, ii, iii, iv, v, vi, vii, viii, ix, x",
    "无, 极低|很低|非常低, 低|小|少|轻|轻度|弱, 较低|中低|偏低, 中|中等|中度|一般|正常, 较高|中高|偏高, "
    "高|大|多|重|重度|强, 很高|极高|非常高",
    "很差|极差, 差|不及格, 较差, 中|一般|及格, 较好, 良|良好|好, 优|优秀|很好",
    "非常不满意, 不满意, 一般, 满意, 非常满意",
    "儿童, 少年, 青年, 中年, 老年",
    "小学, 初中, 高中|中专, 大专|专科, 本科, 硕士|研究生, 博士",
    "正常, 关注, 次级, 可疑, 损失",
)
_PLACES = [
    {word: place for place, words in enumerate(s.split(", ")) for word in words.split("|")} for s in _SCALES
]
_NOUNS = re.compile(r"^(stage|grade|level|class) | (risk|income|level)$|(风险|收入|级)$")
_RATINGS = ("AAA", "AA", "A", "BBB", "BB", "B", "CCC", "CC", "C", "D")
_NUMBER = re.compile(r"((?:(?<![\w.)\]])-)?\d+(?:,\d{3})*(?:\.\d+)?) ?(k\b|m\b|万|千)?")
_TIMES = {"k": 1e3, "m": 1e6, "千": 1e3, "万": 1e4}
_DAYS = {"day": 1, "天": 1, "week": 7, "周": 7, "month": 30, "个月": 30, "year": 365, "年": 365}
_BELOW = re.compile(r"^\D*(<|≤|less|under|below|up to|-inf|小于|不足|低于)|or less|or under|以下|以内")
_ABOVE = re.compile(r"^\D*(>|≥|more|over|above|大于|超过|高于)|\d ?\+|or more|or over|以上")
_BETWEEN = re.compile(r"\d\D{0,8}(-|–|~|to|至|到|<|≤|, )\D{0,8}(\d|inf)")

Key = tuple[float, ...]


@dataclass(frozen=True)
class EvidentOrder:
    categories: tuple[str, ...]  # without any that are off the scale, such as "unknown"
    certain: bool  # else they may be mere codes, such as A, B, C, and only the rows can tell


def evident_order(column: Column) -> EvidentOrder | None:
    """The one that its file declared, or else that of its words, ranges or codes."""
    names = column.categories if len(column.levels or ()) <= MOST_ORDERED else ()
    if len(declared := tuple(name for name in column.notation.order if name in names)) > 1:
        return EvidentOrder(declared, certain=True)
    plain = {name: _plain(name) for name in names}
    for places in _PLACES:
        if found := _sorted_by(partial(_word, places=places), plain):
            return EvidentOrder(found, certain=True)
    if found := _sorted_by(_amount, plain):
        ranges = sum(any(rule.search(plain[name]) for rule in (_BELOW, _ABOVE, _BETWEEN)) for name in found)
        if ranges > 1:
            return EvidentOrder(found, certain=True)
    found = _sorted_by(_rating, plain) or _sorted_by(_grade, plain) or found
    return EvidentOrder(found, certain=False) if found else None


def _sorted_by(key_of: Callable[[str], Key | None], plain: dict[str, str]) -> tuple[str, ...]:
    """Nothing, unless nearly all have a place of their own."""
    keys = {name: key for name, text in plain.items() if (key := key_of(text)) is not None}
    if len({*keys.values()}) < len(keys) or len(keys) < max(3, len(plain) - 1 - len(plain) // 8):
        return ()
    return tuple(sorted(keys, key=keys.__getitem__))


def _plain(name: str) -> str:
    return " ".join(loose(name).replace("_", " ").split())


def _word(text: str, places: dict[str, int]) -> Key | None:
    text = text.replace("-", " ")
    place = places.get(text, places.get(_NOUNS.sub("", text)))
    return None if place is None else (place,)


def _amount(text: str) -> Key | None:
    """By its first number; “under 5” comes before “5”, and that before “over 5”."""
    if not (numbers := _NUMBER.findall(text)):
        return None
    number, times = numbers[0][0], numbers[0][1] or numbers[-1][1]  # as in 5-10k
    unit = next((days for word, days in _DAYS.items() if word in text), 1)
    side = -1 if _BELOW.search(text) else 2 if _ABOVE.search(text) else len(numbers) > 1
    return float(number.replace(",", "")) * _TIMES.get(times, 1) * unit, side


def _rating(text: str) -> Key | None:
    letters, sign = text.rstrip("+-").upper(), {"+": -1, "-": 1}.get(text[-1:], 0)
    return (_RATINGS.index(letters), sign) if letters in _RATINGS else None


def _grade(text: str) -> Key | None:
    found = re.fullmatch(r"([a-z])(\d{0,2})([+-]?)", text)
    return (ord(found[1]), int(found[2] or 0), {"+": -1, "-": 1}.get(found[3], 0)) if found else None
