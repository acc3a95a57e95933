"""The methods that look at the target: where they put the edges of bins in a column's prefix counts."""

from collections.abc import Callable
from math import sqrt

import numpy as np

from trees.core.binning.params import BinParams
from trees.core.binning.tally import Tally
from trees.core.data.table import Array
from trees.core.engine.binning import arrays
from trees.core.engine.binning.arrays import ROWS, SUMS, TIE, WEIGHT, Goal
from trees.core.stats.woe import CORRECTION

EXACT_VALUES = 250  # the optimal method tries every cut of a column with at most this many values
QUANTILES = 50  # beyond that, its candidates are these quantiles,
TREE_LEAVES = 20  # and the cuts of a tree with this many leaves
_ZOOM = 4  # each round of refinement tries this many places on each side of a cut, this much closer

_CRITERIA = {"gini": arrays.GINI, "entropy": arrays.ENTROPY, "gain_ratio": arrays.GAIN_RATIO}
_TRENDS = {"none": (0,), "increasing": (1,), "decreasing": (-1,), "auto": (1, -1)}

Found = tuple[Array, float]  # edges with both ends, and their score


def best_edges(prefix: Array, tally: Tally, params: BinParams) -> Array:
    """The inner edges. `prefix` counts the tally's ordinary values, in the order in which they are cut."""
    from trees.core.engine.binning.kernels import grow

    goal = _goal(tally, params)
    if len(prefix) < 3 or (goal.measure == arrays.IV and 0 in (goal.first_total, goal.second_total)):
        return np.empty(0, np.intp)
    search = _optimal(prefix, goal, tally) if params.method == "optimal" else lambda g: grow(prefix, g)
    trends = _TRENDS[params.monotonic if tally.feature.kind.ordered else "none"]
    found = [search(goal._replace(trend=trend)) for trend in trends]
    return found[-1 if found[-1][1] > found[0][1] + goal.score_tie else 0][0][1:-1]


def quantile_edges(prefix: Array, n_bins: int) -> Array:
    """The inner edges nearest to equal numbers of rows. Equal values are never parted."""
    rows = prefix[:, ROWS]
    if len(rows) < 3:
        return np.empty(0, np.intp)
    wanted = rows[-1] * np.arange(1, n_bins) / n_bins
    above = np.searchsorted(rows, wanted)
    nearest = above - (wanted - rows[above - 1] <= rows[above] - wanted)
    return np.unique(nearest.clip(1, len(rows) - 2))


def _goal(tally: Tally, params: BinParams) -> Goal:
    target, total = tally.target, tally.prefix[-1].tolist()
    if target.is_numeric:
        measure = arrays.VARIANCE
    elif params.method == "optimal":
        measure = arrays.IV if target.is_binary else arrays.ENTROPY
    else:
        measure = arrays.MDL if params.method == "mdl" else _CRITERIA[params.criterion]
    scale = {arrays.IV: 1.0, arrays.VARIANCE: total[-1]}.get(measure, total[WEIGHT])
    mean_weight = total[WEIGHT] / total[ROWS]
    return Goal(
        measure=measure,
        max_bins=params.max_bins,
        min_rows=params.least_rows(tally.n_rows),
        min_events=min(params.min_events, tally.n_rows + 1),
        trend=0,
        followed=SUMS + (target.followed or 0),
        score_tie=TIE * scale,
        rate_tie=TIE * (sqrt(scale / total[WEIGHT]) if target.is_numeric else 1.0),
        mean_weight=mean_weight,
        correction=CORRECTION * mean_weight,
        first_total=total[SUMS],
        second_total=total[-1],
    )


def _optimal(prefix: Array, goal: Goal, tally: Tally) -> Callable[[Goal], Found]:
    """The search for one trend. The candidates are found once, as they serve either."""
    from trees.core.engine.binning.kernels import grow, optimise

    n_values = len(prefix) - 1
    if n_values <= EXACT_VALUES:
        return lambda goal: optimise(prefix, np.arange(n_values + 1), goal)
    measure = arrays.VARIANCE if tally.target.is_numeric else arrays.GINI
    tie = goal.score_tie * (prefix[-1, WEIGHT] if goal.measure == arrays.IV else 1)
    tree = goal._replace(measure=measure, max_bins=max(TREE_LEAVES, goal.max_bins), score_tie=float(tie))
    candidates = np.union1d(grow(prefix, tree)[0], quantile_edges(prefix, QUANTILES))
    return lambda goal: _refined(prefix, optimise(prefix, candidates, goal), goal)


def _refined(prefix: Array, found: Found, goal: Goal) -> Found:
    """Optimise again on ever closer values around each cut. All cuts move at once, as limits tie them."""
    from trees.core.engine.binning.kernels import optimise

    step = (len(prefix) - 1) // QUANTILES
    while step > 1 and len(found[0]) > 2:
        step = -(-step // _ZOOM)
        near = found[0][1:-1, None] + step * np.arange(-_ZOOM, _ZOOM + 1)
        found = optimise(prefix, np.union1d(found[0], near.clip(0, len(prefix) - 1)), goal)
    return found
