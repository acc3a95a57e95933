"""How one column's values are spread over the rows of a node, by class."""

from dataclasses import dataclass

import numpy as np

from trees.core.data.sample import Counts, Sample
from trees.core.data.table import Array, Column

_BARS = 30
_PROBE = 20_000  # rows that settle the range of a histogram


@dataclass(frozen=True, eq=False)
class Spread:
    """Bars for (edges[i], edges[i + 1]], the outer two taking the outliers; or for listed values."""

    counts: Counts
    edges: Array | None
    values: Array | None  # numbers, or positions of categories
    others: int  # rows without a bar: blanks, special codes and rare categories


def spread(sample: Sample, column: Column, cuts: list[float]) -> Spread:
    """A histogram's range takes in the cuts, and one of its edges is the first of them."""
    values = column.values
    ordinary = ~column.blank & ~np.isin(values, column.special) if column.special else ~column.blank
    edges = listed = None
    if not column.kind.ordered:
        rows = np.bincount(values[ordinary], minlength=len(column.levels or ()))
        listed = np.argsort(-rows, kind="stable")[: min(_BARS, np.count_nonzero(rows))]
        place = np.full(len(rows) + 1, n_bars := len(listed))
        place[listed] = np.arange(n_bars)
        bars = place[values]
    else:
        known = values[ordinary]
        probe = known[:: max(1, len(known) // _PROBE)]
        if len(np.unique(probe)) <= _BARS and len(few := np.unique(known)) <= _BARS:
            listed, n_bars, bars = few, len(few), np.searchsorted(few, values)
        else:
            edges = _edges(probe, cuts)
            n_bars, step = len(edges) - 1, edges[1] - edges[0]
            bars = np.nan_to_num(np.ceil((values - edges[0]) / step) - 1).clip(0, n_bars - 1).astype(np.intp)
        bars[~ordinary] = n_bars
    counts = sample.count(bars, n_bars + 1)
    return Spread(counts.take(np.arange(n_bars)), edges, listed, int(counts.rows[-1]))


def _edges(probe: Array, cuts: list[float]) -> Array:
    low, high = np.quantile(probe, [0.005, 0.995])
    low, high = min([low, *cuts]), max([high, *cuts])
    step = (high - low or abs(high) or 1.0) / (_BARS - 2)
    anchor = cuts[0] if cuts else low
    return anchor + step * (np.arange(_BARS + 1) - max(len(cuts[:1]), np.ceil((anchor - low) / step)))
