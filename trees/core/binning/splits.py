"""How a tree divides each of its columns."""

from collections.abc import Iterable

import numpy as np

from trees.core.data.features import Feature
from trees.core.engine.tree_structure import Split
from trees.core.models.bins.slots import Slots
from trees.core.models.tree.model import Tree


def cuts_in_tree(tree: Tree) -> list[Slots]:
    """For each column that the tree uses: its cuts, or its categories grouped where no split parts them."""

    def slots(feature: Feature) -> Slots:
        nodes = np.flatnonzero(tree.shape.feature == tree.features.index(feature))
        return _slots_of_splits(feature, filter(None, map(tree.shape.split, nodes.tolist())))

    return [slots(feature) for feature in tree.used_features]


def _slots_of_splits(feature: Feature, splits: Iterable[Split]) -> Slots:
    if feature.kind.ordered:
        return Slots.of_cuts(feature, (high for split in splits for high in split.highs if np.isfinite(high)))
    groups = np.zeros(len(feature.categories), np.intp)
    for split in splits:
        branches = np.full(len(groups), split.other)
        branches[np.fromiter(split.routes, np.intp)] = list(split.routes.values())
        groups = np.unique(groups * len(split.highs) + branches, return_inverse=True)[1]
    return Slots.of_groups(feature, groups)
