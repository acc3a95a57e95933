"""The vocabulary of binning's kernels.

Row i of `prefix` adds up the rows before the i-th distinct value, so an *edge* i lies between values
i - 1 and i, and a bin is a pair of edges. A bin's *score* is such that the best bins have the highest sum.
"""

from typing import NamedTuple

# The columns of `prefix`. From SUMS on: each class's weight, or the weighted sum and sum of squares.
ROWS, EVENTS, WEIGHT, SUMS = range(4)
GINI, ENTROPY, GAIN_RATIO, MDL, VARIANCE, IV = range(6)
TIE = 1e-12  # figures this close, relative to their scale, differ by rounding alone


class Goal(NamedTuple):
    """What makes bins good, and what makes them allowed."""

    measure: int
    max_bins: int
    min_rows: int
    min_events: int
    trend: int  # 1 for a rate that never falls, -1 for one that never rises, else 0
    followed: int  # the column whose share of the weight is the rate
    score_tie: float
    rate_tie: float
    mean_weight: float
    correction: float  # the weight added to both classes of a bin with one class only
    first_total: float  # the weights of the two classes, blanks and special codes included
    second_total: float
