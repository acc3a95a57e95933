"""Dates and times as people write them, as whole seconds since 1970."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trees.core.base.formatting import DAY
from trees.core.data.features import DateOrder, Notation
from trees.core.data.table import Array
from trees.core.ingest.grid import matching
from trees.core.ingest.zones import ZONE, in_zone, offsets_of

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_MONTH_NUMBERS = {"sept": 9} | {form: n for n, name in enumerate(_MONTHS, 1) for form in (name, name[:3])}
_NAME = rf"(?P<m>{'|'.join(_MONTH_NUMBERS)})\.?"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<y>\d{4}|\d\d)"
_LONG_YEAR = r"(?P<y>(?:19|20)\d\d)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_TIME = (
    r"(?:(?:[t:]|,? (?:at )?)(?P<half>上午|下午)? ?"
    r"(?P<H>\d\d?)[:.时](?P<M>\d\d?)(?:[:.分](?P<S>\d\d?)秒?|分)?"
    rf"(?:[.,:]\d+)? ?(?P<noon>[ap]\.?m\.?|上午|下午)? ?(?:{ZONE})?)?"
)
_CLEAR = (
    r"(?P<y>\d{4})[-/.](?P<m>\d\d?)[-/.](?P<d>\d\d?)",
    r"(?P<y>\d{4}) ?[年년] ?(?P<m>\d\d?) ?[月월](?: ?(?P<d>\d\d?) ?[日号일]?)?",
    rf"{_DAY}[-/ ]?(?:of )?{_NAME}[-/, ]*{_YEAR}",
    rf"{_NAME}[-/ ]{_DAY}[-/, ]+{_YEAR}",
    rf"(?P<y>\d{{4}})[-/ ]{_NAME}[-/ ]{_DAY}",
    rf"{_NAME}[-/, ]*(?P<y>\d{{4}})",
    rf"{_NAME}(?:-| ?')?(?P<y>\d\d)",  # not "March 15"
    rf"{_LONG_YEAR}[-/ ]?{_NAME}",
    rf"{_LONG_YEAR}[-/](?P<m>\d\d)",
    rf"{_LONG_YEAR}[/m](?P<m>\d\d?)",  # not 2024-1, which is more often a term
    rf"(?P<m>\d\d?)[-/]{_LONG_YEAR}",
    rf"{_LONG_YEAR}(?P<m>\d\d)(?P<d>\d\d)",
    rf"(?P<d>\d\d)-(?P<m>\d\d?)月 ?-{_YEAR}",  # Oracle in Chinese
)
# Dates only in a column that is known to hold dates.
_IF_KNOWN = (
    rf"{_LONG_YEAR}\.?(?P<m>\d\d)",
    rf"{_LONG_YEAR}-(?P<m>\d)",
    rf"(?P<m>\d\d)\.{_LONG_YEAR}",
    rf"{_LONG_YEAR}[- ]?q(?P<q>[1-4])",
    rf"q(?P<q>[1-4])[-/ ]{_LONG_YEAR}",
    rf"(?P<y>\d\d)-{_NAME}",
)
# Times that are joined to their day: DB2's 2024-03-04-09.30.15, and 20240304093015.
_JOINED = (r"^(\d{4}-\d\d-\d\d)-(\d\d)\.(\d\d)\.(\d\d)", r"^(\d{8})t?(\d\d)(\d\d)(\d\d)")
_ISO = r"^[1-9]\d{3}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?(?:Z|[-+]\d\d:?\d\d)?)?)?$"
_ISO_LENGTH = 19
_UNCLEAR = r"(?P<a>\d\d?)[-/.](?P<b>\d\d?)[-/.](?P<c>\d{4}|\d\d)"
_ROUGHLY = r"^.{0,30}(?:\d{4}|\d[-/. ]\d|\d[-/ ]?[A-Za-z]{3}|[A-Za-z]{3}(?:-| ?')?\d\d).{0,45}$"
_VERSION = r"^(?:\d\.\d\d?|\d\d\.\d)\.\d\d$"
_SERIAL_1970 = 25_569
_PLACES: dict[DateOrder, str] = {"dmy": "cba", "mdy": "cab", "ymd": "abc"}
FIRST_YEAR = Notation().first_year


@dataclass(frozen=True, eq=False)
class Dates:
    """What each text means. NaN is no date."""

    clear: Array  # the texts that can be read one way only
    by_order: dict[DateOrder, Array]  # the texts like 03/04/2024, in each order
    short: Array  # whether the year has two digits

    def read(self, order: DateOrder) -> Array:
        return np.fmax(self.clear, self.by_order[order])

    @property
    def unclear(self) -> Array:
        return ~np.isnan(np.fmax.reduce(list(self.by_order.values())))

    @property
    def certain(self) -> Array:
        """The values that need no order to be known: 25/03/2024, but not 03/04/2024."""
        readings = list(self.by_order.values())
        latest = np.fmax.reduce(readings)
        return np.where(latest == np.fmin.reduce(readings), latest, self.clear)


def parse_dates(texts: pa.Array, serials: bool, first_year: int = FIRST_YEAR) -> Dates:
    """With `serials`, for a column known to hold dates, 45355 is a spreadsheet's day and 202403 a month."""
    clear, short = np.full(len(texts), np.nan), np.zeros(len(texts), bool)
    by_order = {order: clear.copy() for order in _PLACES}
    if serials:
        counts = matching(texts, r"^[1-7]\d{4}(?:\.\d+)?$")
        clear[counts] = np.round((np.asarray(texts.filter(counts).cast(pa.float64())) - _SERIAL_1970) * DAY)
    with suppress(pa.ArrowInvalid):  # for a day that does not exist, which the slower way picks out
        iso = matching(texts, _ISO)
        clocks = pc.utf8_slice_codeunits(texts.filter(iso), 0, _ISO_LENGTH)
        clear[iso] = np.asarray(clocks.cast(pa.timestamp("s")).cast(pa.int64()))
    left = np.flatnonzero(np.isnan(clear))
    left = left[matching(rest := texts.take(left), _ROUGHLY) & ~matching(rest, _VERSION)]
    rest = _tidied(texts.take(left))
    for pattern in (_UNCLEAR, *_CLEAR, *(_IF_KNOWN if serials else ())):
        if not len(left):
            break
        found, parts = _parts(rest, pattern)
        if not found.any():
            continue
        rows, left, rest = left[found], left[~found], rest.filter(~found)
        short[rows] = np.asarray(pc.binary_length(parts["c" if pattern is _UNCLEAR else "y"])) == 2
        if pattern is _UNCLEAR:
            for order, places in _PLACES.items():
                placed = {part: parts[place] for part, place in zip("ymd", places, strict=True)}
                by_order[order][rows] = _seconds(parts | placed, first_year)
        else:
            clear[rows] = _seconds(parts, first_year)
    return Dates(clear, by_order, short)


def read_dates(texts: pa.Array, notation: Notation) -> Array:
    """The values of a column that is known to hold dates, and how they are written."""
    dates = parse_dates(texts, True, notation.first_year)
    ordered = notation.date_order != "ymd" or notation.short_year_first
    values = dates.read(notation.date_order) if ordered else dates.certain
    return in_zone(values, offsets_of(texts), notation.zone) if notation.zone else values


def has_fractions(texts: pa.Array) -> bool:
    """Whether some time has a fraction of a second."""
    return bool(matching(texts, r"[ T:-]\d\d?[:.]\d\d[:.]\d\d[.,]0*[1-9]").any())


def _tidied(texts: pa.Array) -> pa.Array:
    """In lower case, with single spaces, and with each time apart from its day."""
    texts = pc.ascii_lower(texts)
    for pattern, tidy in (("  +", " "), *((joined, r"\1 \2:\3:\4") for joined in _JOINED)):
        if matching(texts, pattern).any():
            texts = pc.replace_substring_regex(texts, pattern, tidy)
    return texts


def _parts(texts: pa.Array, pattern: str) -> tuple[Array, dict[str, pa.Array]]:
    whole = f"^{_WEEKDAY}{pattern}{_TIME}$"
    found = matching(texts, whole)  # far quicker than extracting, where most do not match
    if not found.any():
        return found, {}
    groups = pc.extract_regex(texts.filter(found), whole)
    return found, dict(zip(groups.type.names, groups.flatten(), strict=True))


def _whole(digits: pa.Array, absent: int) -> Array:
    return np.asarray(pc.if_else(pc.equal(digits, ""), str(absent), digits).cast(pa.int64()))


def _seconds(parts: dict[str, pa.Array], first_year: int) -> Array:
    year = _whole(parts["y"], 0)
    digits = np.asarray(pc.binary_length(parts["y"]))
    year = np.where(digits == 2, first_year + (year - first_year) % 100, year)
    month = 3 * _whole(parts["q"], 0) - 2 if "q" in parts else _months(parts["m"])
    day = _whole(parts["d"], 1) if "d" in parts else 1
    start = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    first, after = (month.astype("datetime64[D]").astype(np.int64) for month in (start, start + 1))
    real = (digits > 1) & (year > 0) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= after - first)
    return np.where(real, (first + day - 1) * DAY + _clock(parts), np.nan)


def _months(texts: pa.Array) -> Array:
    named = pc.index_in(texts, pa.array(_MONTH_NUMBERS, texts.type))
    return _whole(texts, 0) if named.null_count else np.array([*_MONTH_NUMBERS.values()])[named]


def _clock(parts: dict[str, pa.Array]) -> Array:
    hour, minute, second = (_whole(parts[name], 0) for name in "HMS")
    early = matching(parts["noon"], "a|上") | matching(parts["half"], "上")
    late = matching(parts["noon"], "p|下") | matching(parts["half"], "下")
    real = (hour < np.where(early, 13, 24)) & (minute < 60) & (second < 60)
    hour = np.where(early | late, hour % 12 + 12 * late, hour)
    return np.where(real, hour * 3600 + minute * 60 + second, np.nan)
