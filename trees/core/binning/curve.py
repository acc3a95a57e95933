"""Why this cut: how good every other place would have been."""

from dataclasses import dataclass
from math import inf

import numpy as np

from trees.core.binning.tally import Tally
from trees.core.data.cuts import cuts_between
from trees.core.data.table import Array
from trees.core.engine.binning.arrays import ROWS, WEIGHT
from trees.core.models.bins.slots import check_ordered
from trees.core.stats.impurity import Measure, gain_ratio, impurity, split_information

_MOST_POINTS = 500
_BLOCK = 2**14  # candidates weighed at once, which then stay in the processor's cache


@dataclass(frozen=True, eq=False)
class CutCurve:
    """Candidate cuts, ascending. Gain is in bits, or for a numeric target the share of variance explained."""

    cuts: Array
    gain: Array
    gain_ratio: Array
    rows_below: Array
    n_candidates: int  # before thinning

    @property
    def peak(self) -> float | None:
        """The cut with the highest gain, and of equals the lowest."""
        return float(self.cuts[self.gain.round(12).argmax()]) if len(self.cuts) else None


def cut_curve(tally: Tally, low: float = -inf, high: float = inf) -> CutCurve:
    """Every cut of the rows in (low, high], without blanks and special codes.

    Of too many candidates to draw, each stretch keeps its best by gain and by gain ratio.
    """
    check_ordered(tally.feature)
    first, last = np.searchsorted(tally.values, [low, high], side="right")
    prefix, values = tally.prefix[first : last + 1], tally.values[first:last]
    if len(values) < 2:
        return CutCurve(np.empty(0), np.empty(0), np.empty(0), np.empty(0, np.int64), 0)
    inner = prefix[1:-1]
    blocks = (inner[start : start + _BLOCK] for start in range(0, len(inner), _BLOCK))
    gain, ratio = np.hstack([_gains(tally, block - prefix[0], prefix[-1] - block) for block in blocks])
    kept = np.arange(len(gain)) if len(gain) <= _MOST_POINTS else _thinned(gain, ratio)
    cuts = cuts_between(values[kept], values[kept + 1], tally.feature.kind)
    rows = (inner[kept, ROWS] - prefix[0, ROWS]).astype(np.int64)
    return CutCurve(cuts, gain[kept], ratio[kept], rows, len(gain))


def _gains(tally: Tally, below: Array, above: Array) -> Array:
    """The gain and the gain ratio of splits with these two sides."""
    measure: Measure = "variance" if tally.target.is_numeric else "entropy"
    whole = tally.as_counts(below[:1] + above[:1])
    before = impurity(whole, measure)[0]
    after = sum(impurity(tally.as_counts(side), measure) * side[:, WEIGHT] for side in (below, above))
    gain = (before - after / whole.weight).clip(0) / ((before or 1) if tally.target.is_numeric else 1)
    sides = np.array([below[:, WEIGHT], above[:, WEIGHT]]).T
    return np.array([gain, gain_ratio(gain, split_information(sides))])


def _thinned(gain: Array, ratio: Array) -> Array:
    starts = np.linspace(0, len(gain), _MOST_POINTS // 2, endpoint=False).astype(int)
    stretches = zip(starts, np.split(np.array([gain, ratio]).round(12), starts[1:], axis=1), strict=True)
    return np.unique([start + stretch.argmax(axis=1) for start, stretch in stretches])
