"""Round numbers and dates near a binning's cuts."""

from itertools import pairwise

from trees.core.binning.tally import Tally
from trees.core.data.rounding import leeway, roundest_in_order
from trees.core.data.table import Array
from trees.core.engine.binning.arrays import ROWS


def round_cuts(cuts: Array, tally: Tally, share: float) -> list[float]:
    """The roundest place for each cut that at most this share of the rows cross. No bin is emptied."""
    low, high = leeway(cuts, tally.values, tally.ordinary[:, ROWS], share * tally.n_rows)
    return roundest_in_order(cuts, low, high, tally.feature.kind, apart=pairwise(cuts.tolist()))
