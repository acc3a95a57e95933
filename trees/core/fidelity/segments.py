"""Where a model and its guide disagree most: the leaves of a small tree that is grown on their gap."""

from dataclasses import dataclass

import numpy as np

from trees.core.data.conditions import Conjunction
from trees.core.data.features import Feature
from trees.core.data.outside import Outside
from trees.core.data.sample import Sample, Target
from trees.core.data.table import Array
from trees.core.tree.fit import learn
from trees.core.tree.params import TreeParams

MOST_SEGMENTS = 5
_LEAST_SHARE, _LEAST_ROWS = 0.01, 10
_LEAST_GAP = 0.1  # of the standard deviation of the guide's scores
_CLEAR = 3  # standard errors


@dataclass(frozen=True)
class Segments:
    """They share no row. The one with most of the squared gap comes first."""

    rules: list[Conjunction]
    features: tuple[Feature, ...]


def segments_of(training: Sample, theirs: Array, ours: Array) -> Segments:
    """Given one score of each row from each side."""
    gap, table = theirs - ours, training.table
    sample = Sample(table, Target(training.target.name), gap, training.weight, outside=Outside.of(gap))
    least = max(_LEAST_ROWS, round(_LEAST_SHARE * len(gap)))
    params = TreeParams.of(algorithm="guided", max_depth=3, min_samples_leaf=least)
    tree = learn(sample, params).tree
    means, counts = tree.values[:, 0], tree.counts
    errors = np.sqrt(counts.sums[:, 1] / counts.weight / counts.effective_rows)
    is_clear = tree.shape.is_leaf & (np.abs(means) > np.maximum(_LEAST_GAP * theirs.std(), _CLEAR * errors))
    nodes = [node for node in np.argsort(-counts.weight * means**2) if node and is_clear[node]]
    return Segments([tree.conditions_at(node) for node in nodes[:MOST_SEGMENTS]], tree.features)
