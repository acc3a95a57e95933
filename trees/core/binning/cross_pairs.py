"""Pairs of columns that say more together than the sum of what each says.

Both are cut into a few strips. The cells' answers are then set against the best model in which each column's
effect is the same whatever the other holds: in log-odds for classes, and in the mean for a number.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, islice

import numpy as np
import scipy

from trees.core.binning.cross import NoCross, cross_bins
from trees.core.binning.cross_tree import Answers, strips
from trees.core.data.sample import Sample
from trees.core.data.table import Array
from trees.core.guide.coarse import WIDTH
from trees.core.guide.columns import can_guide, judged
from trees.core.guide.rows import promising, thinned
from trees.core.models.bins.model import BinSet

_SIGNIFICANCE = 0.05  # that any pair at all is suggested by chance
_ROUNDS = 30
_MOST_TRIED = 20  # pairs that a cross is searched for
_MOST_OFFERED = 6
_TINY = 1e-12


@dataclass(frozen=True)
class Pair:
    first: str
    second: str
    adds: float  # the share of the target's entropy or variance that only the two together explain


def promising_pairs(sample: Sample, bins: BinSet | None = None) -> list[Pair]:
    """The best first. Each is beyond chance and makes a cross, and `bins` has none of it yet."""
    if not can_guide(sample):
        return []
    rows = thinned(judged(sample).sample, 0)[0]
    crossed = [{*cross.by_name} for cross in (bins.crosses if bins else ()) if cross.is_pair]
    ranked = sorted(_beyond_chance(rows), key=lambda pair: -pair.adds)
    fresh = [pair for pair in ranked if {pair.first, pair.second} not in crossed][:_MOST_TRIED]
    return [*islice((pair for pair in fresh if _makes_a_cross(sample, pair, bins)), _MOST_OFFERED)]


def _makes_a_cross(sample: Sample, pair: Pair, bins: BinSet | None) -> bool:
    try:
        return bool(cross_bins(sample, pair.first, pair.second, bins=bins))
    except NoCross:
        return False


def _beyond_chance(sample: Sample) -> Iterator[Pair]:
    columns, codes = promising(sample)
    usable = (i for i, column in enumerate(columns) if not column.is_a_day)
    if not (pairs := [*combinations(usable, 2)]):
        return
    n = 3 if len(sample) < 2_000 else 5
    own = [strips(c, np.bincount(k, minlength=WIDTH), n)[k] for c, k in zip(columns, codes.T, strict=True)]
    cells = (own[i] * (n + 2) + own[j] for i, j in pairs)
    found = _of_a_number if sample.target.is_numeric else _of_classes
    squares, freedom, whole = found(sample, cells, n + 2)
    p_values = scipy.special.chdtrc(freedom.clip(1), squares)
    for k in np.flatnonzero((freedom > 0) & (p_values < _SIGNIFICANCE / len(pairs))):
        first, second = (columns[i].column.name for i in pairs[k])
        yield Pair(first, second, float((squares[k] - freedom[k]) / whole[k]))


def _of_classes(sample: Sample, cells: Iterator[Array], width: int) -> tuple[Array, Array, Array]:
    """For each pair: a chi-square, its degrees of freedom, and the figure for all there is to explain."""
    marks = Answers.of(sample).values
    classes, n = marks.argmax(axis=1), marks.shape[1]
    # Scaling a whole class changes no odds ratio, so each counts for its effective rows.
    total, squared = (np.bincount(classes, sample.weights**power, n) for power in (1, 2))
    weight = sample.weights * (total / squared.clip(_TINY))[classes]
    seen = np.array([np.bincount(cell * n + classes, weight, width**2 * n) for cell in cells])
    seen = seen.reshape(-1, width, width, n)
    expected = np.ones_like(seen)
    for _round in range(_ROUNDS):  # iterative proportional fitting
        for axis in (1, 2, 3):
            expected *= seen.sum(axis, keepdims=True) / expected.sum(axis, keepdims=True).clip(_TINY)
    expected, counts = expected.clip(_TINY), seen[0].sum(axis=(0, 1))
    # Each of the two overstates in its own kind of sparse table.
    ratio, pearson = 2 * scipy.special.xlogy(seen, seen / expected), (seen - expected) ** 2 / expected
    squares = np.minimum(ratio.sum(axis=(1, 2, 3)), pearson.sum(axis=(1, 2, 3)))
    whole = -2 * scipy.special.xlogy(counts, counts / counts.sum()).sum()
    return squares, _freedom(seen.sum(axis=3)) * (np.count_nonzero(counts) - 1), np.full(len(seen), whole)


def _of_a_number(sample: Sample, cells: Iterator[Array], width: int) -> tuple[Array, Array, Array]:
    weights = sample.weights
    y = sample.y - np.average(sample.y, weights=weights)
    parts = weights, weights * y, weights**2, weights**2 * y, (weights * y) ** 2
    added = np.array([[np.bincount(cell, part, width**2) for part in parts] for cell in cells])
    weight, left, squared, firsts, seconds = added.reshape(-1, len(parts), width, width).swapaxes(0, 1)
    fitted = np.zeros_like(left)
    for _round in range(_ROUNDS):  # backfitting
        for axis in (1, 2):
            step = left.sum(axis, keepdims=True) / weight.sum(axis, keepdims=True).clip(_TINY)
            left, fitted = left - step * weight, fitted + step
    noise = (seconds - 2 * fitted * firsts + fitted**2 * squared).clip(0)
    usual = (noise.sum(axis=(1, 2)) / squared.sum(axis=(1, 2))).clip(1e-9 * y.var())
    # A cell with a long tail is noisier than the rest.
    squares = left**2 / np.maximum(noise, usual[:, None, None] * squared).clip(1e-300)
    return squares.sum(axis=(1, 2)), _freedom(weight), weights @ y**2 / usual


def _freedom(weight: Array) -> Array:
    filled = weight > 0
    return filled.sum(axis=(1, 2)) - filled.any(axis=1).sum(axis=1) - filled.any(axis=2).sum(axis=1) + 1
