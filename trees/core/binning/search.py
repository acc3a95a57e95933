"""The methods that look at the target: where they put the edges of bins in a column's prefix counts."""

from collections.abc import Callable
from math import sqrt

import numpy as np

from trees.core.binning.merging import merged_edges
from trees.core.binning.params import USUAL_SIGNIFICANCE, BinParams
from trees.core.binning.tally import Tally
from trees.core.binning.turns import PEAK, VALLEY, clearly_better, turned
from trees.core.data.features import Feature
from trees.core.data.sample import Target
from trees.core.data.table import Array
from trees.core.engine.binning import arrays
from trees.core.engine.binning.arrays import EVENTS, ROWS, SUMS, TIE, WEIGHT, Goal
from trees.core.stats.woe import CORRECTION

EXACT_VALUES = 250  # the optimal method tries every cut of a column with at most this many values
QUANTILES = 50  # beyond that, its candidates are these quantiles,
TREE_LEAVES = 20  # and the cuts of a tree with this many leaves
_ZOOM = 4  # each round of refinement tries this many places on each side of a cut, this much closer

_CRITERIA = {"gini": arrays.GINI, "entropy": arrays.ENTROPY, "gain_ratio": arrays.GAIN_RATIO}
_TRENDS = {"none": (0,), "increasing": (1,), "decreasing": (-1,), "auto": (1, -1), "auto_turn": (1, -1)}
_TURNS = {"peak": PEAK, "valley": VALLEY}
_MARKED = {"rises": "increasing", "falls": "decreasing"}
_SURELY_NONE = 30  # where this many events were to be expected and none came, that is no want of rows

Found = tuple[Array, float]  # edges with both ends, and their score


def best_edges(prefix: Array, tally: Tally, params: BinParams, *, in_order: bool) -> Array:
    """The inner edges. `prefix` counts the tally's ordinary values, in the order in which they are cut.

    Only values that are `in_order` of their own, and not just sorted by rate, have a trend.
    """
    goal = _goal(tally, params)
    if len(prefix) < 3 or (goal.measure == arrays.IV and 0 in (goal.first_total, goal.second_total)):
        return np.empty(0, np.intp)
    if goal.min_events and not params.min_events:
        prefix = _with_credit(prefix, tally)
    edges = _shaped(
        prefix, goal, tally, params, trend_of(tally.feature, tally.target, params) if in_order else "none"
    )
    if params.significance is not None:
        edges = merged_edges(prefix, edges, tally, goal, params.significance)
    return edges[1:-1]


def trend_of(feature: Feature, target: Target, params: BinParams) -> str:
    """A marked direction overrules the setting."""
    return "none" if target.followed is None else _MARKED.get(feature.direction, params.monotonic)


def as_marked(prefix: Array, inner: Array, tally: Tally) -> Array:
    """The inner edges without those that go against a marked direction."""
    from trees.core.engine.binning.kernels import optimise

    params = BinParams(min_share=0)
    if (trend := trend_of(tally.feature, tally.target, params)) == "none" or not len(inner):
        return inner
    goal = _goal(tally, params)._replace(max_bins=len(inner) + 1, trend=_TRENDS[trend][0])
    return optimise(prefix, np.union1d(inner, [0, len(prefix) - 1]), goal)[0][1:-1]


def _shaped(prefix: Array, goal: Goal, tally: Tally, params: BinParams, trend: str) -> Array:
    search = _search(prefix, goal, tally, params)

    def places() -> Array:
        """Where a turn may have its cuts."""
        if params.method == "optimal" and len(prefix) <= QUANTILES:
            return np.arange(len(prefix))
        return np.union1d(search(goal)[0], search(goal._replace(max_bins=TREE_LEAVES))[0])

    if trend in _TURNS:
        return turned(prefix, places(), goal, _TURNS[trend])[0]
    plain = _better([search(goal._replace(trend=sign)) for sign in _TRENDS[trend]], goal)
    # Bins with no trend at all are quick to find, and a turn does little better than they.
    if trend != "auto_turn" or not clearly_better(prefix, search(goal)[0], plain, tally):
        return plain
    candidates = np.union1d(places(), plain)
    bent = _better([turned(prefix, candidates, goal, first) for first in _TURNS.values()], goal)
    return bent if clearly_better(prefix, bent, plain, tally) else plain


def _better(found: list[Found], goal: Goal) -> Array:
    return found[-1 if found[-1][1] > found[0][1] + goal.score_tie else 0][0]


def _search(prefix: Array, goal: Goal, tally: Tally, params: BinParams) -> Callable[[Goal], Found]:
    from trees.core.engine.binning.kernels import grow

    if params.method == "optimal":
        return _optimal(prefix, goal, tally)
    if params.method == "chimerge":
        return _chimerge(prefix, tally, params.significance or USUAL_SIGNIFICANCE)
    return lambda goal: grow(prefix, goal)


def _chimerge(prefix: Array, tally: Tally, significance: float) -> Callable[[Goal], Found]:
    """Merging by the test alone comes first, and is done once, as it serves any trend."""
    from trees.core.engine.binning.kernels import optimise

    edges = np.arange(len(prefix))
    if len(edges) > EXACT_VALUES + 1:
        edges = np.union1d(quantile_edges(prefix, EXACT_VALUES), edges[[0, -1]])
    free = _goal(tally, BinParams(min_share=0))._replace(max_bins=len(edges))
    edges = merged_edges(prefix, edges, tally, free, significance)

    def search(goal: Goal) -> Found:
        kept = merged_edges(prefix, edges, tally, goal, significance)
        return kept, optimise(prefix, kept, goal._replace(trend=0))[1]

    return search


def _with_credit(prefix: Array, tally: Tally) -> Array:
    """A long stretch without events counts as having the usual share, so that it may be a bin of its own."""
    events, rows, rate = prefix[:, EVENTS], prefix[:, ROWS], tally.n_events / tally.n_rows
    starts = np.flatnonzero(np.diff(events, prepend=-1))
    ends = np.append(starts[1:], len(events)) - 1
    if not (long := (rows[ends] - rows[starts]) * rate >= _SURELY_NONE).any():
        return prefix
    credited = prefix.copy()
    for start, end in zip(starts[long], ends[long], strict=True):
        credited[:, EVENTS] += rate * (rows.clip(rows[start], rows[end]) - rows[start])
    return credited


def quantile_edges(prefix: Array, n_bins: int) -> Array:
    """The inner edges nearest to equal numbers of rows. Equal values are never parted."""
    rows = prefix[:, ROWS]
    if len(rows) < 3 or n_bins < 2:
        return np.empty(0, np.intp)
    wanted = rows[-1] * np.arange(1, n_bins) / n_bins
    above = np.searchsorted(rows, wanted)
    nearest = above - (wanted - rows[above - 1] <= rows[above] - wanted)
    nearest = np.minimum(np.maximum(nearest, 1), len(rows) - 2)
    return nearest[np.concatenate([[True], nearest[1:] != nearest[:-1]])]  # they are in order already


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
        min_events=min(params.min_events or params.events_enough(tally.n_events), tally.n_rows + 1),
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
    candidates = _ascending({*grow(prefix, tree)[0].tolist(), *quantile_edges(prefix, QUANTILES).tolist()})
    return lambda goal: _refined(prefix, optimise(prefix, candidates, goal), goal)


def _refined(prefix: Array, found: Found, goal: Goal) -> Found:
    """Optimise again on ever closer values around each cut. All cuts move at once, as limits tie them."""
    from trees.core.engine.binning.kernels import optimise

    last = len(prefix) - 1
    step = last // QUANTILES
    while step > 1 and len(found[0]) > 2:
        step = -(-step // _ZOOM)
        near = {0, last}
        for cut in found[0][1:-1].tolist():
            near.update(range(max(cut - step * _ZOOM, cut % step), min(cut + step * _ZOOM + 1, last), step))
        found = optimise(prefix, _ascending(near), goal)
    return found


def _ascending(edges: set[int]) -> Array:
    """For a few dozen, where numpy's own sets cost more than the search among them."""
    return np.array(sorted(edges), np.int64)
