"""Dates and times as people write them, as whole seconds since 1970."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trees.core.base.formatting import DAY
from trees.core.data.table import Array
from trees.core.ingest.grid import matching
from trees.core.ingest.options import DateOrder

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_MONTH_NUMBERS = {"sept": 9} | {form: n for n, name in enumerate(_MONTHS, 1) for form in (name, name[:3])}
_NAME = rf"(?P<m>{'|'.join(_MONTH_NUMBERS)})\.?"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<y>\d{4}|\d\d)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_TIME = (
    r"(?:(?:t|,? +(?:at )?)(?P<half>上午|下午)? ?(?P<H>\d\d?)[:时](?P<M>\d\d?)(?:[:分](?P<S>\d\d?)[秒]?|分)?"
    r"(?:[.,]\d+)? ?(?P<noon>[ap]\.?m\.?)? ?(?:z|utc|gmt)? ?(?:[-+]\d\d(?::?\d\d)?)?)?"
)
_CLEAR = (
    r"(?P<y>\d{4})[-/.](?P<m>\d\d?)[-/.](?P<d>\d\d?)",
    r"(?P<y>\d{4}) ?[年년] ?(?P<m>\d\d?) ?[月월](?: ?(?P<d>\d\d?) ?[日号일]?)?",
    rf"{_DAY}[-/ ]?(?:of )?{_NAME}[-/, ]*{_YEAR}",
    rf"{_NAME}[-/ ]{_DAY}[-/, ]+{_YEAR}",
    rf"(?P<y>\d{{4}})[-/ ]{_NAME}[-/ ]{_DAY}",
    rf"{_NAME}[-/, ]+(?P<y>\d{{4}})",
    r"(?P<y>(?:19|20)\d\d)[-/](?P<m>\d\d)",
    r"(?P<y>(?:19|20)\d\d)(?P<m>\d\d)(?P<d>\d\d)",
)
_ISO = r"^[1-9]\d{3}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?$"
_UNCLEAR = r"(?P<a>\d\d?)[-/.](?P<b>\d\d?)[-/.](?P<c>\d{4}|\d\d)"
_ROUGHLY = r"^.{0,30}(?:\d{4}|\d[-/. ]\d|\d[-/ ]?[A-Za-z]{3}).{0,45}$"
_VERSION = r"^(?:\d\.\d\d?|\d\d\.\d)\.\d\d$"
_SERIAL_1970 = 25_569
_PIVOT = 69  # two-digit years run from 1969 to 2068, as in POSIX
_PLACES: dict[DateOrder, str] = {"dmy": "cba", "mdy": "cab", "ymd": "abc"}


@dataclass(frozen=True, eq=False)
class Dates:
    """What each text means. NaN is no date."""

    clear: Array  # the texts that can be read one way only
    by_order: dict[DateOrder, Array]  # the texts like 03/04/2024, in each order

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


def parse_dates(texts: pa.Array, serials: bool) -> Dates:
    """With `serials`, for a column known to hold dates, 45355 is a spreadsheet's count of days."""
    clear = np.full(len(texts), np.nan)
    by_order = {order: clear.copy() for order in _PLACES}
    if serials:
        counts = matching(texts, r"^[1-7]\d{4}(?:\.\d+)?$")
        clear[counts] = np.round((np.asarray(texts.filter(counts).cast(pa.float64())) - _SERIAL_1970) * DAY)
    with suppress(pa.ArrowInvalid):  # for a day that does not exist, which the slower way picks out
        iso = matching(texts, _ISO)
        clear[iso] = np.asarray(texts.filter(iso).cast(pa.timestamp("s")).cast(pa.int64()))
    left = np.flatnonzero(np.isnan(clear))
    left = left[matching(rest := texts.take(left), _ROUGHLY) & ~matching(rest, _VERSION)]
    for pattern in (_UNCLEAR, *_CLEAR):
        if not len(left):
            break
        found, parts = _parts(texts.take(left), pattern)
        rows, left = left[found], left[~found]
        if len(rows) and pattern is _UNCLEAR:
            for order, places in _PLACES.items():
                by_order[order][rows] = _seconds(
                    parts | dict(zip("ymd", map(parts.get, places), strict=True))
                )
        elif len(rows):
            clear[rows] = _seconds(parts)
    return Dates(clear, by_order)


def loses_detail(texts: pa.Array) -> bool:
    """Whether some time has a zone or a fraction of a second."""
    return bool(matching(texts, r":\d\d(?:[.,]0*[1-9]|[.,\d]* ?(?:Z|UTC|GMT|[-+]\d\d))").any())


def _parts(texts: pa.Array, pattern: str) -> tuple[Array, dict[str, pa.Array]]:
    whole = f"^{_WEEKDAY}{pattern}{_TIME}$"
    texts = pc.ascii_lower(texts)
    found = matching(texts, whole)  # far quicker than extracting, where most do not match
    groups = pc.extract_regex(texts.filter(found), whole)
    return found, dict(zip(groups.type.names, groups.flatten(), strict=True))


def _whole(digits: pa.Array, absent: int) -> Array:
    return np.asarray(pc.if_else(pc.equal(digits, ""), str(absent), digits).cast(pa.int64()))


def _seconds(parts: dict[str, pa.Array]) -> Array:
    year = _whole(parts["y"], 0)
    digits = np.asarray(pc.binary_length(parts["y"]))
    year = year + np.where(digits == 2, np.where(year < _PIVOT, 2000, 1900), 0)
    named = pc.index_in(parts["m"], pa.array(_MONTH_NUMBERS, parts["m"].type))
    month = _whole(parts["m"], 0) if named.null_count else np.array([*_MONTH_NUMBERS.values()])[named]
    day = _whole(parts["d"], 1) if "d" in parts else 1
    start = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    first, after = (month.astype("datetime64[D]").astype(np.int64) for month in (start, start + 1))
    real = (digits > 1) & (year > 0) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= after - first)
    return np.where(real, (first + day - 1) * DAY + _clock(parts), np.nan)


def _clock(parts: dict[str, pa.Array]) -> Array:
    hour, minute, second = (_whole(parts[name], 0) for name in "HMS")
    early = matching(parts["noon"], "a") | matching(parts["half"], "上")
    late = matching(parts["noon"], "p") | matching(parts["half"], "下")
    real = (hour < np.where(early, 13, 24)) & (minute < 60) & (second < 60)
    hour = np.where(early | late, hour % 12 + 12 * late, hour)
    return np.where(real, hour * 3600 + minute * 60 + second, np.nan)
