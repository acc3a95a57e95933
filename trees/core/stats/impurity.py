"""Impurity, and what dividing rows gains."""

from typing import Literal

import numpy as np

from trees.core.data.sample import Counts
from trees.core.data.table import Array

Measure = Literal["gini", "entropy", "error", "variance"]


def impurity(counts: Counts, measure: Measure) -> Array:
    """The impurity of each group; 0 for an empty one."""
    weight = np.where(counts.weight > 0, counts.weight, 1.0)
    if measure == "variance":
        return counts.sums[:, 1] / weight
    shares = counts.sums / weight[:, None]
    if measure == "gini":
        return (shares * (1 - shares)).sum(axis=1)
    return _bits(shares) if measure == "entropy" else shares.sum(axis=1) - shares.max(axis=1)


def mean_impurity(counts: Counts, measure: Measure) -> float:
    """Over the groups, by their weight."""
    return float(impurity(counts, measure) @ counts.weight / (counts.weight.sum() or 1))


def split_information(sizes: Array) -> Array:
    """The entropy of the branches' weights, which lie along the last axis."""
    total = sizes.sum(axis=-1, keepdims=True)
    return _bits(sizes / np.where(total > 0, total, 1.0))


def gain_ratio(gain: Array | float, information: Array | float) -> Array:
    """0 for a split that divides nothing."""
    return gain / np.where(np.greater(information, 0), information, np.inf)


def _bits(shares: Array) -> Array:
    return 0.0 - (shares * np.log2(np.where(shares > 0, shares, 1.0))).sum(axis=-1)
