"""A column's rows in a few bars: one for each of some values, or for each interval (low, high].

Rows without a bar (blanks, special codes and unlisted categories) get the number after the last.
"""

from dataclasses import dataclass
from math import floor, log10

import numpy as np

from trees.core.base.formatting import DAY
from trees.core.data.features import Kind
from trees.core.data.sample import Counts, Sample
from trees.core.data.table import Array, Column

_BARS = 30
_PROBE = 20_000  # rows that settle the range of a histogram
_TAILS = (0.005, 0.995)  # beyond these shares, a few far values would squeeze all others into one bar


@dataclass(frozen=True, eq=False)
class Histogram:
    """Bars between `edges`, the outer two taking the outliers; or for `values`."""

    counts: Counts
    edges: Array | None
    values: Array | None  # numbers, or positions of categories
    others: int  # rows without a bar


def histogram(sample: Sample, column: Column, cuts: list[float]) -> Histogram:
    """By class. Its range takes in the cuts, and one of its edges is the first of them."""
    edges = None
    values = (
        few_values(column, _BARS)
        if column.kind.ordered
        else column.commonest(None if column.order else _BARS)[0]
    )
    if values is None:
        edges = _even_edges(_probe(known_values(column)), cuts)
        bars, n_bars = bars_between(column, edges[1:-1]), _BARS
    else:
        bars, n_bars = bars_of(column, values), len(values)
    counts = sample.count(bars, n_bars + 1)
    return Histogram(counts.take(np.arange(n_bars)), edges, values, int(counts.rows[-1]))


def known_values(column: Column) -> Array:
    amounts = column.amounts
    return amounts[~np.isnan(amounts)]


def few_values(column: Column, most: int) -> Array | None:
    """The distinct numbers or dates, if there are no more than `most`."""
    known = known_values(column)
    if len(np.unique(_probe(known))) > most or len(distinct := np.unique(known)) > most:
        return None
    return distinct


def bars_of(column: Column, values: Array) -> Array:
    if column.kind.ordered:
        return np.searchsorted(values, column.amounts)  # NaN sorts last
    place = np.full(len(column.levels or ()) + 1, len(values))
    place[values] = np.arange(len(values))
    return place[column.values]


def bars_between(column: Column, cuts: Array) -> Array:
    return np.searchsorted(np.append(cuts, np.inf), column.amounts)


def _probe(known: Array) -> Array:
    return known[:: max(1, len(known) // _PROBE)]


def _even_edges(probe: Array, cuts: list[float]) -> Array:
    low, high = np.quantile(probe, _TAILS)
    low, high = min([low, *cuts]), max([high, *cuts])
    step = (high - low or abs(high) or 1.0) / (_BARS - 2)
    anchor = cuts[0] if cuts else low
    return anchor + step * (np.arange(_BARS + 1) - max(len(cuts[:1]), np.ceil((anchor - low) / step)))


def quantiles(ascending: Array, shares: Array) -> Array:
    """The least value with at least this share of the values at or below it."""
    return ascending[np.ceil(shares * len(ascending) - 1e-9).astype(int).clip(1) - 1]


def round_edges(ascending: Array, most: int, kind: Kind) -> Array:
    """Equally far apart, at multiples of 1, 2 or 5 times a power of ten."""
    low, high = quantiles(ascending, np.array(_TAILS)).tolist()
    if low == high:
        low, high = ascending[0], ascending[-1]
    unit = DAY if kind is Kind.DATE and high - low >= most * DAY else 1
    least = max((high / most - low / most) * most / (most - 1) / unit, 1.0 if kind is Kind.DATE else 1e-300)
    least = min(least, 1e307)
    power = floor(log10(least))
    digit = next((digit for digit in (1, 2, 5) if digit * 10.0**power >= least), 10)
    first = floor(low / unit / (digit * 10.0**power)) + 1
    cuts = np.array([float(f"{(first + i) * digit}e{power}") * unit for i in range(most - 1)])
    return cuts[cuts < high]


def centred_ranks(codes: Array) -> Array:
    """Of whole numbers from 0. Equal ones share their mean rank."""
    rows = np.bincount(codes)
    return (rows.cumsum() - rows / 2 - len(codes) / 2)[codes]
