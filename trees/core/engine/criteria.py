"""Impurity as the kernels need it. Gains here are multiplied by the node's weight."""

from math import inf, log, log2

import numpy as np

from trees.core.data.table import Array
from trees.core.engine.arrays import ENTROPY, ERROR, SUMS, WEIGHT, Work
from trees.core.engine.jit import inlined

# Counts are mostly small whole numbers, and looking one up is far quicker than a logarithm.
_X_LOG_X = np.arange(2**13) * np.log2(np.arange(2**13).clip(1))


@inlined
def x_log_x(x: float) -> float:
    if x <= 0:
        return 0.0
    return _X_LOG_X[np.uint64(x)] if x < len(_X_LOG_X) and x == np.floor(x) else x * log2(x)


@inlined
def cost(tally: Array, measure: int) -> float:
    """Weight times impurity, less a term that is the same before and after any split."""
    if tally[WEIGHT] <= 0:
        return 0.0
    found = 0.0
    if measure == ENTROPY:
        for k in range(SUMS, len(tally)):
            found += x_log_x(tally[k])
        return x_log_x(tally[WEIGHT]) - found
    if measure == ERROR:
        for k in range(SUMS, len(tally)):
            found = max(found, tally[k])
        return -found
    # Gini is the variance of the class indicators.
    for k in range(SUMS, len(tally)):
        found += tally[k] * tally[k]
    return -found / tally[WEIGHT]


@inlined
def cost_of_sides(work: Work, measure: int) -> float:
    """The cost of `work.left` and of the rest of `work.total`."""
    for k in range(len(work.total)):
        work.right[k] = work.total[k] - work.left[k]
    return cost(work.left, measure) + cost(work.right, measure)


@inlined
def set_scale(total: Array, measure: int, scale: Array) -> None:
    """Factors for a cheap ceiling on the gain of a cut, which spares most logarithms.

    With d[k] the left side's sum less its proportional part, the gain is at most
    sum(scale[k] * d[k] ** 2) * weight / (left weight * right weight). For Gini and variance that is the
    gain itself, and for entropy it is chi-squared, which is never below the divergence in nats.
    """
    for k in range(SUMS, len(total)):
        if measure == ENTROPY:
            scale[k] = total[WEIGHT] / total[k] / log(2) if total[k] > 0 else 0.0
        else:
            scale[k] = inf if measure == ERROR else 1.0


@inlined
def add(into: Array, tally: Array, factor: float) -> None:
    for k in range(len(into)):
        into[k] += factor * tally[k]


@inlined
def assign(into: Array, tally: Array) -> None:
    for k in range(len(into)):
        into[k] = tally[k]


@inlined
def clear(tally: Array) -> None:
    for k in range(len(tally)):
        tally[k] = 0.0
