"""How far a number lies from the usual ones, and which categories are rare.

Distances are *z-scores*: a value has a z of 4 if it is as far out in its own column, however skewed that is,
as 4 standard deviations are in a normal one.
"""

import numpy as np
import scipy

from trees.core.data.table import Array

LUCK = 1e-5  # the chance of one clue in noise; a table has hundreds of chances
RARE = 0.03  # the share of the rows that rare values may hold together
USUAL_Z = 2.5  # up to which a value is never a clue
_EXCESS = 10  # times the rows that a smooth tail would have out there
_GAP = 5  # times as many rows as a rare category, that the next one has
_ANCHOR = 0.84  # a tail is fitted at this z and at twice it
_LEAST_SIDE = 20  # rows
_MANY = 50  # distinct amounts


def logarithms(values: Array) -> Array | None:
    """Of amounts that spread by factors, so that 0.01 among hundreds is far out too. None for any others."""
    known = _known(values)
    if len(known) < _MANY or known[0] < 0:
        return None
    least, low, middle, high = np.quantile(known, [RARE, 0.1, 0.5, 0.9])
    if least <= 0 or high - middle < 1.5 * (middle - low) or middle < _MANY * _step(known):
        return None
    return np.log(values.clip(known[known > 0].min() / 2))


def z_scores(values: Array, *, are_logs: bool = False) -> Array:
    """Negative below the median, and 0 for NaN. Each side has its own tail, at most a lognormal's."""
    found, known = np.zeros(len(values)), _known(values)
    if len(known):
        middle, step = known[(len(known) - 1) // 2], _step(known)
        for sign in (1, -1):
            beyond = sign * (values - middle)
            side = np.flatnonzero(beyond > 0)
            if len(side) >= _LEAST_SIDE and len(side) > RARE * len(known):
                usual = _before_valley(sign * (known[::sign][-len(side) :] - middle), step)
                may_grow = sign < 0 or not are_logs
                found[side] = sign * _along_tail(beyond[side], usual, step, may_grow=may_grow)
    return found


def beyond_chance(z: Array, n_rows: int) -> Array:
    """The positions of the highest z-scores, if there are far more of them than a normal tail has."""
    rows = np.flatnonzero(z > USUAL_Z)
    rows = rows[np.argsort(-z[rows], kind="stable")]
    seen, expected = np.arange(1, len(rows) + 1), n_rows * scipy.special.ndtr(-z[rows])
    excess = np.where(scipy.special.pdtrc(seen - 1, 2 * expected) < LUCK, seen - _EXCESS * expected, 0)
    return rows[: excess.argmax() + 1] if (excess > 0).any() else rows[:0]


def rare_among(counts: Array, most: float = RARE) -> Array:
    """A mask of the smallest groups, if a gap sets them apart. A long, even tail of small ones is usual."""
    sizes = np.sort(counts[counts > 0])
    apart = (sizes.cumsum()[:-1] <= most * sizes.sum()) & (sizes[1:] >= _GAP * (sizes[:-1] + 2))
    return (counts > 0) & (counts <= sizes[:-1][apart].max(initial=0))


def _known(values: Array) -> Array:
    """Ascending. The median, the step and both tails are read from this one sort."""
    return np.sort(values)[: len(values) - np.count_nonzero(np.isnan(values))]


def _step(known: Array) -> float:
    """The least difference between two values. Whole numbers are only known to within it."""
    steps = np.diff(known)
    steps = steps[steps > 0]
    return float(steps.min()) if len(steps) else 0.0


def _along_tail(distances: Array, usual: Array, step: float, *, may_grow: bool) -> Array:
    """By Tukey's g-distribution, which has the normal and every lognormal, by two `usual` quantiles."""
    near, far = np.quantile(usual, 2 * scipy.special.ndtr(_ANCHOR * np.array([1, 2])) - 1) + step / 2
    growth = np.log(max(far / near - 1, 1)) / _ANCHOR
    reach = (distances - step / 2) / far
    if growth < 1e-6 or not may_grow:
        return 2 * _ANCHOR * reach
    return np.log1p(reach * np.expm1(2 * _ANCHOR * growth)) / growth


def _before_valley(distances: Array, step: float) -> Array:
    """Without a cluster at the end, which would otherwise pass for a long tail and so hide itself."""
    places = np.arange(int(0.75 * len(distances)), len(distances))
    before = places - np.searchsorted(distances, distances[places] / 1.4 - step)
    starts = places[len(distances) - places >= 4 * before + 10]
    return distances[: starts[0]] if len(starts) else distances
