"""A tree grown on a booster's scores, which are far less noisy than the answers themselves."""

from dataclasses import replace

import numpy as np

from trees.core.data.sample import Sample
from trees.core.data.table import Array
from trees.core.engine.arrays import Splitting
from trees.core.engine.grow import Grown, GrowthLimits, grow
from trees.core.engine.sorting import SortedTable
from trees.core.guide.ensembles import booster


def grow_guided(
    sample: Sample, splitting: Splitting, limits: GrowthLimits, rows: Array | None, seed: int
) -> Grown:
    """The booster sees only the rows that the mask picks, as the tree does."""
    if rows is not None:
        sample = sample.take(np.flatnonzero(rows))
    scores = booster(sample, seed)(sample.table)
    copies = scores.shape[1]
    if sample.target.is_numeric:
        sample = replace(sample, y=scores[:, 0])
    else:
        # A row becomes one row of each class, weighted by its score. The copies never part.
        weight = (scores * sample.weights[:, None]).clip(1e-12 * sample.weights.mean()).ravel()
        table = sample.table.take(np.repeat(np.arange(len(sample)), copies))
        sample = Sample(table, sample.target, np.tile(np.arange(copies, dtype=float), len(scores)), weight)
    splitting = splitting._replace(min_leaf=splitting.min_leaf * copies)
    limits = replace(limits, min_split=limits.min_split * copies, min_gain=max(limits.min_gain, 1e-14))
    grown = grow(SortedTable.of(sample.table), sample, splitting, limits)
    return replace(grown, counts=replace(grown.counts, rows=grown.counts.rows / copies))
