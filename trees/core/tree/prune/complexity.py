"""Cost-complexity pruning: each leaf has a price, alpha, in units of the tree's mean impurity."""

import heapq
from typing import NamedTuple

import numpy as np

from trees.core.data.sample import Counts
from trees.core.data.table import Array
from trees.core.engine.tree_structure import Shape
from trees.core.stats.impurity import Measure, impurity
from trees.core.tree.prune.losses import falls

_SAME = 1e-9  # alphas closer than this share of their size are one step


class Path(NamedTuple):
    """The trees from the full one to the root. Each is the best from its alpha up to the next one's."""

    alphas: Array
    impurities: Array
    leaves: Array
    node_alphas: Array  # a node's split is kept while alpha is below this

    def keep(self, alpha: float) -> Array:
        """At alpha 0 nothing is pruned, not even a split that gains nothing."""
        return (self.node_alphas > alpha * (1 + _SAME)) | (alpha == 0)


def alpha_path(shape: Shape, counts: Counts, measure: Measure) -> Path:
    costs = impurity(counts, measure) * counts.weight / counts.weight[0]
    gains, added = falls(shape, costs), (np.diff(shape.first_child) - 1).clip(0)
    gains[gains < 1e-14 * costs] = 0
    node_alphas = shape.least_on_path(_weakest_links(shape, gains, added))
    inner = np.flatnonzero(added)
    inner = inner[np.argsort(node_alphas[inner])]
    ordered = node_alphas[inner]
    last = np.flatnonzero((ordered > 0) & (np.append(ordered[1:], np.inf) > ordered * (1 + _SAME)))
    return Path(
        np.append(0, ordered[last]),
        costs[shape.is_leaf].sum() + np.append(0, np.cumsum(gains[inner])[last]),
        1 + added.sum() - np.append(0, np.cumsum(added[inner])[last]),
        node_alphas,
    )


def _weakest_links(shape: Shape, gains: Array, added: Array) -> Array:
    """For each split, the best gain per added leaf of any subtree that starts with it.

    Going upwards, a split absorbs the pieces below it that pay better than it does. Each node passes up
    a heap of the remaining pieces, and smaller heaps are poured into larger ones: n log² n in all.
    """
    alphas, parents = np.zeros(shape.n_nodes), shape.parents.tolist()
    pieces: dict[int, list[tuple[float, float, int]]] = {}
    inner = np.flatnonzero(added)[::-1]
    for node, gain, leaves in zip(inner.tolist(), gains[inner].tolist(), added[inner].tolist(), strict=True):
        heap = pieces.pop(node, [])
        while heap and -heap[0][0] > gain / leaves:
            _, more_gain, more_leaves = heapq.heappop(heap)
            gain, leaves = gain + more_gain, leaves + more_leaves
        alphas[node] = gain / leaves
        heapq.heappush(heap, (-gain / leaves, gain, leaves))
        small, large = sorted((pieces.get(parents[node], []), heap), key=len)
        for piece in small:
            heapq.heappush(large, piece)
        pieces[parents[node]] = large
    return alphas
