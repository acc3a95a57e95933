"""Settling which hundred years a column's two-digit years are in."""

import re
from datetime import date

import numpy as np
import pyarrow as pa

from trees.core.base.formatting import date_text
from trees.core.base.i18n import _
from trees.core.data.features import DateOrder
from trees.core.data.table import Array
from trees.core.ingest.dates import FIRST_YEAR, Dates, parse_dates
from trees.core.ingest.questions import Choice, Question

_AHEAD = 10  # years from now; a later date may as well be a birth a century before
_EARLIEST = 1930
_BIRTH = re.compile(r"birth|(?<![a-z])(?:born|dob)(?![a-z])|出生|生日|生年", re.IGNORECASE)


def first_year_of(name: str, texts: pa.Array, dates: Dates, order: DateOrder) -> int:
    """`dates` are the texts as read from FIRST_YEAR on."""
    values, now = dates.read(order), date.today().year
    years, short = _years(values), _years(values[dates.short])
    if not len(years):
        return FIRST_YEAR
    births = len(short) and _BIRTH.search(name)
    # Births are past. But where they fill a whole century, this year's may be a hundred years old.
    if births and np.ptp((short - now - 1) % 100) < 100 - _AHEAD:
        return now - 99
    if births or short.max(initial=0) > now + _AHEAD:
        raise _question(name, texts.filter(dates.short & ~np.isnan(values)), order, now)
    # Around the column's own years, for the files that are scored later.
    first = max(np.median(years) - 50, short.max(initial=0) - 99)
    return int(np.clip(first, _EARLIEST, FIRST_YEAR))


def _years(values: Array) -> Array:
    return values[~np.isnan(values)].astype("datetime64[s]").astype("datetime64[Y]").astype(int) + 1970


def _question(name: str, texts: pa.Array, order: DateOrder, now: int) -> Question:
    readings = {
        first: parse_dates(texts, True, first).read(order) for first in (now - 99, 1900, FIRST_YEAR, 2000)
    }
    choices: dict[str, Choice] = {}
    for first, values in readings.items():
        ends = {"first": date_text(np.nanmin(values)), "last": date_text(np.nanmax(values))}
        label = _("The dates run from {first} to {last}").format(**ends)
        choices.setdefault(label, Choice(label, {"first_year": {name: first}}))
    return Question(
        _("“{name}” has dates such as “{text}”, whose century is not clear.").format(
            name=name, text=texts[int(np.nanargmax(readings[FIRST_YEAR]))]
        ),
        choices.values(),
    )
