"""Weight of evidence, and information value."""

import numpy as np

from trees.core.data.sample import Counts, Target
from trees.core.data.table import Array

CORRECTION = 0.5  # rows added to both counts of a bin with one class only


def evidence(counts: Counts, target: Target, sign: int = 1) -> tuple[Array, Array]:
    """Each bin's weight of evidence and its part of the information value, for two classes."""
    totals = counts.sums.sum(axis=0)
    if not totals.all():
        return np.zeros(len(counts.rows)), np.zeros(len(counts.rows))
    mean_weight = totals.sum() / counts.rows.sum()
    one_class = (counts.sums == 0).any(axis=1, keepdims=True)
    shares = (counts.sums + one_class * CORRECTION * mean_weight) / totals
    others, events = shares.T if target.followed else shares.T[::-1]
    woe = np.where(counts.rows > 0, np.log(events / others), 0.0)
    return sign * woe + 0.0, (events - others) * woe + 0.0


def woe_of(counts: Counts, target: Target, sign: int = 1) -> Array | None:
    """Only a target of two classes has one."""
    return evidence(counts, target, sign)[0] if target.is_binary else None


def share_gaps(counts: Counts, target: Target) -> Array:
    """Each bin's share of the events less its share of the others. All 0 if a class has no rows."""
    totals = counts.sums.sum(axis=0)
    if not totals.all():
        return np.zeros(len(counts.rows))
    first, second = (counts.sums / totals).T
    return second - first if target.followed else first - second
