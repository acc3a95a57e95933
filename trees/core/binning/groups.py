"""Grouping categories: rare ones are pooled, the rest put in order of rate and cut like numbers."""

import numpy as np

from trees.core.binning.params import BinParams
from trees.core.binning.search import best_edges
from trees.core.binning.tally import Tally
from trees.core.data.table import Array
from trees.core.engine.binning.arrays import ROWS, SUMS, WEIGHT


def category_groups(tally: Tally, params: BinParams) -> Array:
    """The group of each category."""
    counts = np.diff(tally.ordinary, axis=0)
    if not len(counts):
        return np.empty(0, np.intp)
    if params.method in ("quantile", "width"):
        return _ranks(-counts[:, ROWS]).clip(max=params.max_bins - 1)
    rare = counts[:, ROWS] < params.rare_below(tally.n_rows)
    units = np.unique(np.where(rare, len(counts), np.arange(len(counts))), return_inverse=True)[1]
    pools = np.column_stack([np.bincount(units, part) for part in counts.T])
    ranks = _ranks(_positions(pools, tally))
    prefix = np.zeros((len(pools) + 1, pools.shape[1]))
    prefix[ranks + 1] = pools
    return np.searchsorted(best_edges(prefix.cumsum(axis=0), tally, params), ranks[units], side="right")


def _ranks(keys: Array) -> Array:
    """Keys that differ by rounding alone keep their order, so that the order of the rows never shows."""
    order = keys.argsort(kind="stable")
    steps = np.diff(keys[order], prepend=keys.min()) > 1e-10 * np.abs(keys).max()
    return order[np.lexsort((order, steps.cumsum()))].argsort()


def _positions(pools: Array, tally: Tally) -> Array:
    """Where each category lies on the line along which they differ most."""
    if tally.target.is_numeric:
        return pools[:, SUMS] / pools[:, WEIGHT]
    counts = tally.as_counts(pools)
    if tally.target.is_binary and (rate := counts.rate(tally.target)) is not None:
        return rate
    # Many classes: the first principal component of the class shares.
    shares = counts.rates(tally.target)
    centred = shares - np.average(shares, axis=0, weights=counts.weight)
    spread = (centred.T * (counts.weight / counts.weight.sum())) @ centred
    axis = np.linalg.eigh(spread.round(12))[1][:, -1]
    return (centred @ (axis * np.sign(axis[np.abs(axis).round(9).argmax()]))).round(12)
