"""Grouping categories. Those in an order are cut like numbers; others are first put in order of rate."""

import numpy as np

from trees.core.binning.params import BinParams
from trees.core.binning.search import as_marked, best_edges, quantile_edges
from trees.core.binning.tally import Tally, added_up
from trees.core.data.sample import Counts, Target
from trees.core.data.table import Array
from trees.core.engine.binning.arrays import ROWS, SUMS, WEIGHT
from trees.core.models.bins.slots import places_in_order


def category_groups(tally: Tally, params: BinParams) -> Array:
    """The group of each category. Any that an order leaves out are grouped among themselves."""
    counts, placed = np.diff(tally.ordinary, axis=0), places_in_order(tally.feature)
    groups, loose = np.zeros(len(counts), np.intp), np.delete(np.arange(len(counts)), placed)
    if len(placed):
        groups[placed] = _runs(counts[placed], tally, params)
    if len(loose):
        groups[loose] = len(placed) + _sets(counts[loose], tally, params)
    return groups


def pools_of(rows: Array, tally: Tally, params: BinParams) -> Array:
    """Rare categories share the last pool, and every other has one of its own."""
    rare = rows < params.rare_below(tally.n_rows)
    return np.unique(np.where(rare, len(rows), np.arange(len(rows))), return_inverse=True)[1]


def by_rate(cells: Array, tally: Tally) -> Array:
    """The rank of each."""
    if tally.target.is_numeric:  # centred, which keeps small differences between large means
        return _ranks(cells[:, SUMS] / cells[:, WEIGHT])
    return _ranks(positions(tally.as_counts(cells), tally.target))


def _runs(counts: Array, tally: Tally, params: BinParams) -> Array:
    """A category that has a place but no rows goes with the one before it."""
    filled = np.flatnonzero(counts[:, ROWS])
    prefix = added_up(counts[filled])
    if params.method == "quantile":
        edges = as_marked(prefix, quantile_edges(prefix, params.max_bins), tally)
    elif params.method == "width":
        n_bins = min(params.max_bins, len(filled))
        edges = as_marked(prefix, np.arange(1, n_bins) * len(filled) // max(1, n_bins), tally)
    else:
        edges = best_edges(prefix, tally, params, in_order=True)
    return np.searchsorted(filled[edges], np.arange(len(counts)), side="right")


def _sets(counts: Array, tally: Tally, params: BinParams) -> Array:
    if params.is_baseline:
        return _ranks(-counts[:, ROWS]).clip(max=params.max_bins - 1)
    units = pools_of(counts[:, ROWS], tally, params)
    pools = np.column_stack([np.bincount(units, part) for part in counts.T])
    ranks = by_rate(pools, tally)
    edges = best_edges(added_up(pools[ranks.argsort()]), tally, params, in_order=False)
    return np.searchsorted(edges, ranks[units], side="right")


def _ranks(keys: Array) -> Array:
    """Keys that differ by rounding alone keep their order, so that the order of the rows never shows."""
    order = keys.argsort(kind="stable")
    steps = np.diff(keys[order], prepend=keys.min()) > 1e-10 * np.abs(keys).max()
    return order[np.lexsort((order, steps.cumsum()))].argsort()


def positions(counts: Counts, target: Target) -> Array:
    """Where each group lies on the line along which they differ most."""
    if len(target.classes) in (0, 2) and (rate := counts.rate(target)) is not None:
        return rate
    # Many classes: the first principal component of the class shares.
    shares = counts.rates(target)
    centred = shares - np.average(shares, axis=0, weights=counts.weight)
    spread = (centred.T * (counts.weight / counts.weight.sum())) @ centred
    axis = np.linalg.eigh(spread.round(12))[1][:, -1]
    return (centred @ (axis * np.sign(axis[np.abs(axis).round(9).argmax()]))).round(12)
