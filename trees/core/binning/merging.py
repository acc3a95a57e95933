"""Merging neighbours that do not differ: Kerber's ChiMerge, and the last step of other methods.

A *span* is the difference of two rows of prefix counts, and so counts one bin.
"""

import numpy as np
import scipy

from trees.core.binning.tally import Tally
from trees.core.data.table import Array
from trees.core.engine.binning.arrays import EVENTS, ROWS, SUMS, WEIGHT, Goal


def merged_edges(prefix: Array, edges: Array, tally: Tally, goal: Goal, significance: float) -> Array:
    """Merge the most alike pair at fault until none is. `edges` have both ends."""
    critical = scipy.special.chdtri(max(1, len(tally.target.classes) - 1), significance)
    while len(edges) > 2:
        spans = prefix[edges[1:]] - prefix[edges[:-1]]
        distance = chi_squares(spans, tally).round(9)  # so that the lowest of equals goes first
        faulty = distance < critical
        if not faulty.any() and not (faulty := _breaking_limits(spans, goal)).any():
            break
        edges = np.delete(edges, 1 + np.where(faulty, distance, np.inf).argmin())
    return edges


def chi_squares(spans: Array, tally: Tally) -> Array:
    """Pearson's statistic for each pair of neighbours. For a number, its like: rows times R²."""
    if tally.target.is_numeric:
        weight, total, squares = (part[:-1] + part[1:] for part in spans[:, WEIGHT:].T)
        gap = np.diff(spans[:, SUMS] / spans[:, WEIGHT])
        between = gap**2 * spans[:-1, WEIGHT] * spans[1:, WEIGHT] / weight
        spread = squares - total**2 / weight
        return weight * tally.worth * between / np.where(spread > 1e-12 * squares, spread, np.inf)
    counts = spans[:, SUMS:] * tally.worth
    rows, both = counts.sum(axis=1, keepdims=True), counts[:-1] + counts[1:]
    gaps = counts[:-1] * rows[1:] - counts[1:] * rows[:-1]
    return (gaps**2 / np.where(both > 0, both * rows[:-1] * rows[1:], np.inf)).sum(axis=1)


def separation(spans: Array, tally: Tally) -> float:
    """The chi-square of all the bins together. By likelihood, as Pearson's makes too much of rare events."""
    if tally.target.is_numeric:
        rows, totals, squares = (spans[:, WEIGHT:] * tally.worth).T
        mean = totals.sum() / rows.sum()
        variance = squares.sum() / rows.sum() - mean**2
        return float(rows @ (totals / rows - mean) ** 2 / variance) if variance > 0 else 0.0
    counts = spans[:, SUMS:] * tally.worth
    rows, events = counts.sum(axis=1), counts[:, tally.target.followed]
    observed = np.array([events, rows - events]).clip(0)
    return float(
        2 * scipy.special.rel_entr(observed, np.outer(observed.sum(axis=1), rows / rows.sum())).sum()
    )


def _breaking_limits(spans: Array, goal: Goal) -> Array:
    """The pairs with a bin that is too small; else those against the trend; else all, if too many."""
    small = (spans[:, ROWS] < goal.min_rows) | (spans[:, EVENTS] < goal.min_events)
    if small.any():
        return small[:-1] | small[1:]
    against = goal.trend * np.diff(spans[:, goal.followed] / spans[:, WEIGHT]) < -goal.rate_tie
    return against if against.any() else np.full(len(against), len(spans) > goal.max_bins)
