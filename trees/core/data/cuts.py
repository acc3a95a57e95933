"""Where a cut lies between two neighbouring values, and cuts as an analyst types them."""

import re
from collections.abc import Iterator
from datetime import datetime
from math import isfinite
from unicodedata import normalize

import numpy as np

from trees.core.base.errors import RulewoodError
from trees.core.base.formatting import DAY, seconds_at
from trees.core.base.i18n import _
from trees.core.data.features import Kind
from trees.core.data.table import Array

_DIGITS = 15  # float64 keeps every decimal of this many digits
_FEW = 30  # cuts
_EXACT_POWERS = 22  # the largest power of ten that float64 holds exactly


def cuts_between(low: Array, high: Array, kind: Kind = Kind.NUMBER) -> Array:
    """Midpoints without float noise (0.15, not 0.15000000000000002), each with low <= cut < high.

    A cut between dates is the end of a day where one lies between them, else a whole second.
    """
    middle = low / 2 + high / 2
    if kind is Kind.DATE:
        end = end_of_day(middle)
        end = np.where(end < high, end, end - DAY)
        return np.where(end >= low, end, np.floor(middle))
    places = _DIGITS - 1 - np.floor(np.log10(np.maximum(np.abs(low), np.abs(high))))
    scale = 10.0 ** np.minimum(np.maximum(places, 0), _EXACT_POWERS)
    tidy = np.rint(middle * scale) / scale
    for i in ((places < 0) | (places > _EXACT_POWERS)).nonzero()[0]:
        tidy[i] = round(float(middle[i]), int(places[i]))
    cuts = np.where((low < tidy) & (tidy < high), tidy, middle)
    return np.where((low <= cuts) & (cuts < high), cuts, low) + 0.0


def roundest_between(low: Array, high: Array, kind: Kind = Kind.NUMBER, near: Array | None = None) -> Array:
    """The roundest cut with low <= cut < high, and of equally round ones the nearest to `near` or the middle.

    For numbers the steps are 100, 50, 10, 5 and so on; for dates, the ends of years, months and days.
    """
    found, middle = np.full(len(low), np.nan), low / 2 + high / 2 if near is None else near
    size = np.maximum(np.abs(low), np.abs(high)) if near is None else np.abs(near) + (near == 0)
    for below, above in _period_ends(middle) if kind is Kind.DATE else _multiples(middle, size):
        nearer = above - middle < middle - below
        for cut in (np.where(nearer, above, below), np.where(nearer, below, above)):
            found = np.where(np.isnan(found) & (low <= cut) & (cut < high), cut, found)
        if not np.isnan(found).any():
            return found + 0.0
    return np.where(np.isnan(found), cuts_between(low, high, kind) if near is None else near, found) + 0.0


def _multiples(middle: Array, size: Array) -> Iterator[tuple[Array, Array]]:
    top = np.floor(np.log10(size)) + 1
    for finer in range(_DIGITS):
        power = np.clip(top - finer - 1, -_EXACT_POWERS, _EXACT_POWERS)
        times, over = 10.0 ** power.clip(min=0), 10.0 ** -power.clip(max=0)  # both exact, unlike 0.1
        for step in (10, 5):
            below = np.floor(middle / times * over / step) * step
            yield below * times / over, (below + step) * times / over


def _period_ends(moments: Array) -> Iterator[tuple[Array, Array]]:
    for unit in "YMD":
        start = moments.astype("datetime64[s]").astype(f"datetime64[{unit}]")
        below, above = (day.astype("datetime64[s]").astype(float) - 1 for day in (start, start + 1))
        yield below, above


def end_of_day(moments: Array) -> Array:
    return np.floor(moments / DAY) * DAY + DAY - 1


def typed_cut(text: str, kind: Kind = Kind.NUMBER) -> float:
    """A day without a time is cut after its last second."""
    cut = typed_number(text, kind)
    is_day = kind is Kind.DATE and len(normalize("NFKC", text).strip()) <= len("2024-03-31")
    return cut + DAY - 1 if is_day else cut


def typed_number(text: str, kind: Kind = Kind.NUMBER) -> float:
    """One number, or one date such as 2024-03-31."""
    plain = normalize("NFKC", text).replace("−", "-").strip()
    try:
        if kind is Kind.DATE:
            return seconds_at(datetime.fromisoformat(plain).replace(tzinfo=None, microsecond=0))
        if isfinite(number := float(f"{plain[:-1]}e-2" if plain.endswith("%") else plain)):
            return number + 0.0
    except ValueError:
        pass
    if kind is Kind.DATE:
        raise RulewoodError(_("“{text}” is not a date. Write it as 2024-03-31.").format(text=text))
    raise RulewoodError(_("“{text}” is not a number. Write it as 1200.5.").format(text=text))


def typed_cuts(text: str, kind: Kind = Kind.NUMBER) -> list[float]:
    """Cuts such as “10, 20.5, 30”, sorted and without repeats."""
    plain = normalize("NFKC", text.replace("，", ", ").replace("、", ", "))
    for word in re.split(r"[\s;]+", plain) if kind is Kind.NUMBER else ():
        if re.fullmatch(r"-?\d+,\d+|-?\d{1,3}(,\d{3})+(\.\d+)?", word.rstrip(",")):
            message = _("“{text}” could be one number or several. Put a space after a comma that separates.")
            raise RulewoodError(message.format(text=word.rstrip(",")))
    words = re.split(r"[,;]|\s(?!\d\d:)", plain)
    return sorted({typed_cut(word, kind) for word in words if word.strip()})


def cuts_below(cuts: Array, values: Array) -> Array:
    """How many of the ascending cuts lie below each value; anything for NaN. A few are best just compared."""
    if len(cuts) > _FEW:
        return np.searchsorted(cuts, values)
    return sum((values > cut for cut in cuts), np.zeros(len(values), np.uint8)).astype(np.intp)
