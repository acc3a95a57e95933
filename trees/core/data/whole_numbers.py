"""Which columns count things, so that people think of them as 0, 1, 2 and not as a scale with cuts."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_SMALL = 12
_GLANCE = 4096  # rows, which rule out most columns
_BLOCK = 1 << 15  # rows, which stay in the processor's cache

Numbers = NDArray[np.float64]


def are_counts(values: Numbers, special: Sequence[float]) -> bool:
    """Whole, not negative and mostly small, with values that repeat and follow one another.

    Ages, percentages and sums of money may be whole too, but of those “> 35” says more than “36 or more”.
    """
    glance = values[:: 1 + len(values) // _GLANCE]
    if count_not_whole(glance, special):
        return False
    glance = np.sort(_without(special, glance[~np.isnan(glance)]))
    steps = np.diff(glance)
    n_steps, middle = np.count_nonzero(steps), len(glance) // 2
    if not 0 < n_steps < middle or 2 * np.count_nonzero(steps == 1) < n_steps:
        return False
    return bool(glance[middle] + glance[~middle] <= 2 * _SMALL) and not count_not_whole(values, special)


def count_not_whole(values: Numbers, special: Sequence[float]) -> int:
    """Fractions and negative numbers, other than special codes."""
    blocks = (values[start : start + _BLOCK] for start in range(0, len(values), _BLOCK))
    odd = (block[np.floor(block) < np.abs(block)] for block in blocks)
    return sum(len(_without(special, found)) for found in odd)


def _without(special: Sequence[float], values: Numbers) -> Numbers:
    return values[~np.isin(values, special)] if len(special) else values
