"""What the numbers in SAS, SPSS and Stata files stand for: the decimals that were typed, or dates."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trees.core.base.formatting import DAY
from trees.core.data.floats import as_meant
from trees.core.data.table import FIRST_SECOND, LAST_SECOND, Array
from trees.core.ingest.report import Format

_1960, _1582 = (int(np.datetime64(day, "s").astype(np.int64)) for day in ("1960-01-01", "1582-10-14"))
_SAS_MOMENTS = (
    r"DATETIME|DATEAMPM|MDYAMPM|DT(?:DATE|MONYY|WKDATX|YEAR|YYQC)|NLDATM[A-Z]*|EURDFDT"
    r"|(?:[BE]|IS)8601(?:D[NTXZ]|LX)"
)
_SAS_DAYS = (
    r"DATE|(?:DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|YYMON|MONYY|(?:WEEK|WORD)DAT[EX]|JULIAN|MINGUO"
    r"|NENGO|NLDATE[A-Z]*|EURDF(?:DD|DE|MY|WDX|WKX)|(?:[BE]|IS)8601DA|YEAR|MONTH|MONNAME|QTR|DAY|WEEKDAY"
)
# A column holds dates if its display format says so. Each has the seconds in its unit, and its epoch.
_CLOCKS: dict[Format, list[tuple[str, float, int]]] = {
    "sas": [(rf"(?:{_SAS_MOMENTS})[\d.]*$", 1, _1960), (rf"(?:{_SAS_DAYS})[\d.]*$", DAY, _1960)],
    "spss": [(r"[AEJS]?DATE|YMDHMS|MOYR|QYR|WKYR", 1, _1582)],
    "stata": [(r"%-?t[cC]", 0.001, _1960), (r"%-?t?d", DAY, _1960)],
}
_STATA_MONTHS = {"m": 1, "q": 3, "h": 6}
_STATA_WEEKS = 52  # in every year; the last is longer
_SINGLE_DIGITS = 7
_TELLING_DIGITS = 14


def meant(values: Array, single: bool, width: int, ibm: bool) -> Array:
    """0.1 for what is left of it in a float32, or in the first `width` bytes of a SAS number."""
    if width < 8:
        return _shortest_within(values, _spacing(values, width, ibm))
    with np.errstate(over="ignore"):
        narrow = values.astype(np.float32)
    if not np.array_equal(narrow, values, equal_nan=True) or not (values % 1 > 0).any():
        return values
    short = as_meant(narrow)
    # SAS and SPSS have no float32, so what was one shows only by its digits: 0.10000000149011612.
    widened = _most_digits(short) <= _SINGLE_DIGITS and _most_digits(values) >= _TELLING_DIGITS
    return short if single or widened else values


def _most_digits(values: Array) -> int:
    digits = pc.replace_substring_regex(pa.array(np.unique(values)).cast(pa.string()), r"e.*|\D", "")
    return pc.max(pc.binary_length(pc.ascii_trim(digits, "0"))).as_py()


def _spacing(values: Array, width: int, ibm: bool) -> Array:
    """The gap between neighbouring numbers of that width. Transport files count exponents in sixteens."""
    exponents = np.frexp(values)[1]
    if ibm:
        return np.ldexp(1.0, -(-exponents // 4) * 4 - (8 * width - 8))
    return np.ldexp(1.0, exponents - (8 * width - 11))


def _shortest_within(values: Array, spacing: Array) -> Array:
    """SAS cuts the last bytes off, so the number that was meant lies less than a gap further from zero."""
    found, left = values.copy(), np.flatnonzero(values % 1 > 0)
    for places in range(1, 16):
        rounded = np.round(values[left], places)
        excess = np.abs(rounded) - np.abs(values[left])
        fits = (excess >= 0) & (excess < spacing[left])
        found[left[fits]], left = rounded[fits], left[~fits]
    return found


def numbers_text(values: Array) -> pa.Array:
    """Null for NaN. Whole numbers keep all their digits, as they may be codes."""
    whole = (values == np.floor(values)) & (np.abs(values) < 2**63)
    digits = pa.array(np.where(whole, values, 0).astype(np.int64), mask=~whole).cast(pa.string())
    return pc.coalesce(digits, pa.array(values, mask=whole | np.isnan(values)).cast(pa.string()))


def dates_text(values: Array, format: Format, shown: str) -> pa.Array | None:
    """None unless the display format `shown` is one of dates. A number that is no date stays as it is."""
    if (seconds := _seconds(values, format, shown)) is None:
        return None
    real = (seconds >= FIRST_SECOND) & (seconds <= LAST_SECOND)
    moments = pa.array(np.where(real, seconds, 0).astype(np.int64), pa.timestamp("s"), mask=~real)
    if not (seconds[real] % DAY).any():
        moments = moments.cast(pa.date32())
    return pc.coalesce(moments.cast(pa.string()), numbers_text(values))


def _seconds(values: Array, format: Format, shown: str) -> Array | None:
    for pattern, unit, epoch in _CLOCKS[format]:
        if re.match(pattern, shown.upper() if format == "sas" else shown):
            return np.floor(np.round(values * unit, 3)) + epoch
    if not (period := re.match(r"%-?t([mqhw])", shown)):
        return None
    if period[1] == "w":
        return _month_starts(values // _STATA_WEEKS * 12) + values % _STATA_WEEKS * 7 * DAY
    return _month_starts(values * _STATA_MONTHS[period[1]])


def _month_starts(since_1960: Array) -> Array:
    known = np.abs(since_1960) < 1e6
    months = np.datetime64("1960-01") + np.where(known, since_1960, 0).astype(np.int64)
    return np.where(known, months.astype("datetime64[s]").astype(np.int64), np.nan)
