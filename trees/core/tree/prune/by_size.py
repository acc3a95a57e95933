"""A fitted tree at each of its sizes, from the root to the whole."""

import numpy as np

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.sample import Counts
from trees.core.data.table import Array
from trees.core.evaluation.metrics import headline_score
from trees.core.models.tree.model import Tree
from trees.core.tree.prune.by_steps import PruningSteps

_EVERY_UP_TO = 32  # leaves
_LARGER = 16  # sizes offered beyond those


class Sizes:
    """Splits come one at a time, those first that pruning would keep longest. Training rows decide."""

    def __init__(self, tree: Tree) -> None:
        self.tree, shape = tree, tree.shape
        inner = np.flatnonzero(~shape.is_leaf)
        # Among equals a parent comes before its child, since it has the lower number.
        self._splits = inner[np.argsort(-PruningSteps(tree).gone[inner], kind="stable")]
        self._leaves = np.cumsum([1, *np.diff(shape.first_child)[self._splits] - 1])

    @property
    def offered(self) -> list[int]:
        """In leaves: all the small sizes, and larger ones ever further apart."""
        most = self._leaves[-1]
        larger = np.geomspace(_EVERY_UP_TO, max(most, _EVERY_UP_TO), _LARGER + 1).round()
        wanted = np.append(np.arange(1, _EVERY_UP_TO), larger).clip(max=most)
        return np.unique(self._leaves[np.searchsorted(self._leaves, wanted)]).tolist()

    def kept(self, leaves: int) -> Array:
        """A mask of the nodes that are split at this size."""
        if leaves not in self._leaves:
            raise RulewoodError(_("This tree cannot be cut to that size. Choose one from the list."))
        keep = np.zeros(self.tree.shape.n_nodes, bool)
        keep[self._splits[: np.searchsorted(self._leaves, leaves)]] = True
        return keep

    def score(self, leaves: int, counts: Counts) -> float | None:
        """AUC or R² at this size, of rows that are counted at every node."""
        tree, keep = self.tree, self.kept(leaves)
        ends = np.flatnonzero(keep[tree.shape.parents] & ~keep) if leaves > 1 else np.zeros(1, int)
        return headline_score(tree.values[ends], counts.take(ends), tree.target)
