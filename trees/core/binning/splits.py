"""How a tree divides each of its columns."""

from collections.abc import Iterable

import numpy as np

from trees.core.binning.layout import Layout
from trees.core.shape import Split
from trees.core.table import Feature
from trees.core.tree import Tree


def cuts_in_tree(tree: Tree) -> list[Layout]:
    """For each column that the tree uses: its cuts, or its categories grouped where no split parts them."""

    def layout(feature: Feature) -> Layout:
        nodes = np.flatnonzero(tree.shape.feature == tree.features.index(feature))
        return _layout_of_splits(feature, filter(None, map(tree.shape.split, nodes.tolist())))

    return [layout(feature) for feature in tree.used_features]


def _layout_of_splits(feature: Feature, splits: Iterable[Split]) -> Layout:
    if feature.kind.ordered:
        return Layout.of_cuts(
            feature, (high for split in splits for high in split.highs if np.isfinite(high))
        )
    groups = np.zeros(len(feature.categories), np.intp)
    for split in splits:
        branches = np.full(len(groups), split.other)
        branches[np.fromiter(split.routes, np.intp)] = list(split.routes.values())
        groups = np.unique(groups * len(split.highs) + branches, return_inverse=True)[1]
    return Layout.of_groups(feature, groups)
