"""Bins whose rate turns once: a peak or a valley."""

import numpy as np

from trees.core.binning.merging import separation
from trees.core.binning.tally import Tally
from trees.core.data.table import Array
from trees.core.engine.binning.arrays import Goal

PEAK, VALLEY = 1, -1  # the way that the rate goes first
_CLEAR = 24.0  # the chi-square that a turn must add, which noise does in about one column of 1,000
_MATERIAL = 0.1  # and the share of the whole, since in a large table a slight bend is clear too


def turned(prefix: Array, candidates: Array, goal: Goal, first: int) -> tuple[Array, float]:
    """The best edges that go one way up to some candidate and the other way after it, and their score."""
    from trees.core.engine.binning.kernels import optimise

    best = optimise(prefix, candidates, goal._replace(trend=first))
    for turn in range(len(candidates) - 1):
        before = optimise(prefix, candidates[: turn + 1], goal._replace(trend=first))[0] if turn else [0]
        start = candidates[turn]
        after = start + optimise(prefix[start:], candidates[turn:] - start, goal._replace(trend=-first))[0]
        # The two sides may have too many bins between them. Merging neighbours never adds a turn.
        found = optimise(prefix, np.union1d(before, after), goal._replace(trend=0))
        if found[1] > best[1] + goal.score_tie:
            best = found
    return best


def clearly_better(prefix: Array, edges: Array, plain: Array, tally: Tally) -> bool:
    """Whether `edges` part the rows so much better than the `plain` ones that chance is no explanation."""
    own, other = (separation(np.diff(prefix[one], axis=0), tally) for one in (edges, plain))
    return own - other > max(_CLEAR, _MATERIAL * own)
