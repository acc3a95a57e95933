"""What a node's answer costs on some rows, and pruning by comparing such costs."""

import numpy as np

from trees.core.data.sample import Counts, Sample, Target
from trees.core.data.table import Array
from trees.core.engine.grow import Grown
from trees.core.engine.route import ends
from trees.core.engine.tree_structure import Shape, counted_up
from trees.core.models.tree.model import Tree
from trees.core.tree.params import Scoring

_PRIOR_ROWS = 100
_PRIOR_SHARE = 0.15  # of a small table


def node_losses(grown: Grown, sample: Sample, scoring: Scoring) -> Array:
    """The loss of each node, were it a leaf, on the rows that reach it; per unit of the sample's weight."""
    found = ends(grown.shape, grown.features, sample.table)
    counts = counted_up(grown.shape, sample.count(found, grown.shape.n_nodes), sample.target)
    return counted_losses(grown, counts, sample.target, scoring)


def counted_losses(grown: Grown | Tree, counts: Counts, target: Target, scoring: Scoring) -> Array:
    """`node_losses`, for rows that are already counted at every node."""
    shape, values = grown.shape, grown.values
    if target.is_numeric:
        bias = np.nan_to_num(counts.rates(target) - values)[:, 0]
        losses = counts.sums[:, 1] + counts.weight * bias**2
    elif scoring == "accuracy":
        answers = grown.answers if isinstance(grown, Tree) else target.vote(values)
        losses = counts.weight - counts.sums[np.arange(shape.n_nodes), answers]
    elif scoring == "brier":
        losses = counts.weight * (1 + (values**2).sum(axis=1)) - 2 * (counts.sums * values).sum(axis=1)
    else:
        losses = -(counts.sums * np.log(_shrunk(shape, values, grown.counts.rows).clip(1e-15))).sum(axis=1)
    return losses / counts.weight[0]


def _shrunk(shape: Shape, values: Array, rows: Array) -> Array:
    """Each node's rates, pulled towards its parent's as if by rows from there.

    Raw rates of small leaves are so noisy that log loss would reject splits that do rank the rows better.
    """
    shrunk, parents, prior = values.copy(), shape.parents, min(_PRIOR_ROWS, _PRIOR_SHARE * rows[0])
    for level in list(shape.levels())[1:]:
        own = rows[level, None] / (rows[level, None] + prior)
        shrunk[level] = own * values[level] + (1 - own) * shrunk[parents[level]]
    return shrunk


def falls(shape: Shape, losses: Array) -> Array:
    """How much each split alone lowers a loss; 0 for a leaf."""
    below = np.bincount(shape.parents[1:], losses[1:], shape.n_nodes)
    return np.where(shape.is_leaf, 0.0, losses - below)


def losses_by_size(shape: Shape, losses: Array, ranks: Array, limits: Array) -> Array:
    """The tree's loss at each limit, when the splits ranked below it are kept."""
    order = np.argsort(ranks, kind="stable")
    saved = np.append(0, np.cumsum(falls(shape, losses)[order]))
    return losses[0] - saved[np.searchsorted(ranks[order], limits)]


def bottom_up(shape: Shape, losses: Array, margin: float) -> Array:
    """Keep a split if its subtree, once pruned, loses less than its node as a leaf by more than `margin`."""
    keep, below, parents = ~shape.is_leaf, np.zeros(shape.n_nodes), shape.parents
    for level in reversed(list(shape.levels())):
        keep[level] &= losses[level] > below[level] + margin
        np.add.at(below, parents[level], np.where(keep[level], below[level], losses[level]))
    return keep
