"""A fitted tree's cost-complexity path, for pruning it by hand."""

import numpy as np

from trees.core.data.sample import Counts
from trees.core.data.table import Array
from trees.core.models.tree.model import Tree
from trees.core.tree.params import Scoring
from trees.core.tree.prune.complexity import alpha_path
from trees.core.tree.prune.losses import counted_losses, losses_by_size


class PruningSteps:
    """Step 0 is the tree as it is, and each later one has fewer leaves."""

    def __init__(self, tree: Tree) -> None:
        self.tree, is_leaf = tree, tree.shape.is_leaf
        found = alpha_path(tree.shape, tree.counts, tree.measure)
        # Splits that gain nothing go at alpha 0, in a step of their own.
        self.alphas = np.append(0, found.alphas) if (found.node_alphas[~is_leaf] == 0).any() else found.alphas
        # The step at which each node's split goes.
        self.gone = np.where(is_leaf, 0, np.searchsorted(self.alphas[1:], found.node_alphas) + 1)

    @property
    def leaves(self) -> Array:
        added = (np.diff(self.tree.shape.first_child) - 1).clip(0)
        return (1 + added.sum() - np.cumsum(np.bincount(self.gone, added))).astype(int)

    def scores(self, counts: Counts, scoring: Scoring) -> Array:
        """At each step, of rows that are counted at every node."""
        tree, limits = self.tree, -np.arange(self.gone.max() + 1)
        losses = losses_by_size(
            tree.shape, counted_losses(tree, counts, tree.target, scoring), -self.gone, limits
        )
        return 1 - losses if scoring == "accuracy" else losses
