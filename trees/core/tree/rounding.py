"""All of a tree's cuts rounded in one step."""

from collections.abc import Iterator

import numpy as np

from trees.core.data.rounding import Move, NewCuts, Place, moves_of, new_cuts
from trees.core.engine.route import ends
from trees.core.engine.tree_structure import Shape
from trees.core.models.tree.model import Leaves, Tree
from trees.core.tree.edit import TreeEditor


def rounded_tree(editor: TreeEditor, share: float) -> tuple[TreeEditor, list[Move]]:
    tree, table = editor.tree, editor.learner.sample.table
    moves = moves_of(
        _places(editor),
        Leaves(tree).conjunctions,
        table,
        share,
        lambda cuts: ends(_shape_with(tree, cuts), tree.features, table),
    )
    return editor.with_cuts(_shape_with(tree, new_cuts(moves))), moves


def _places(editor: TreeEditor) -> Iterator[Place]:
    tree, shape = editor.tree, editor.tree.shape
    amounts = {
        f.name: editor.learner.sample.table[f.name].amounts for f in tree.used_features if f.kind.ordered
    }
    # With the rows in the order of their leaves' rules, each node has a run of them.
    by_rule = np.argsort(tree.rule_ids[editor.ends], kind="stable")
    rows = shape.rolled_up(np.bincount(editor.ends, minlength=shape.n_nodes))
    start = 0
    for node in shape.depth_first():
        highs = shape.high[shape.children(node)]
        if not len(highs):
            start += rows[node]
        elif len(cuts := highs[np.isfinite(highs)]):
            feature = tree.features[shape.feature[node]]
            yield Place(feature, cuts, amounts[feature.name][by_rule[start : start + rows[node]]])


def _shape_with(tree: Tree, cuts: NewCuts) -> Shape:
    shape, high = tree.shape, tree.shape.high.copy()
    tested = shape.feature[shape.parents]
    for node in np.flatnonzero(np.isfinite(high)):
        high[node] = cuts.get((tree.features[tested[node]].name, high[node]), high[node])
    return shape._replace(high=high)
