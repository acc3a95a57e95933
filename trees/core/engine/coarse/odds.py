"""The rows of a logistic sum of steps. They keep their odds, so that none needs an exponential."""

from typing import NamedTuple

import numpy as np

from trees.core.data.table import Array
from trees.core.engine.jit import kernel, tight_kernel
from trees.core.engine.machine import add_four

LANES = 4  # rows are added to each in turn, so that one need not wait for the one before
_BLOCK = 256  # rows


class Rows(NamedTuple):
    weight: Array
    wanted: Array  # the weight of the event
    odds: Array


@kernel
def add_slopes(rows: Rows, groups: Array, sums: Array) -> None:
    """To sums, [lane, group, 4]: the residual, the curvature and the number of rows."""
    own, n_groups = np.ones((_BLOCK, 4)), sums.shape[1]
    for first in range(0, len(groups), _BLOCK):
        weight, wanted, odds = rows.weight[first:], rows.wanted[first:], rows.odds[first:]
        some = groups[first : first + _BLOCK]
        for i in range(len(some)):  # apart, so that it divides in vector registers
            against = 1 / (1 + odds[i])
            expected = weight[i] * (1 - against)
            own[i, 0], own[i, 1] = wanted[i] - expected, expected * against
        for i in range(len(some)):
            add_four(sums, 4 * (i % LANES * n_groups + np.int64(some[i])), own, 4 * i)


@tight_kernel
def multiply(odds: Array, groups: Array, factors: Array) -> None:
    for row in range(len(odds)):
        odds[row] *= factors[groups[row]]
