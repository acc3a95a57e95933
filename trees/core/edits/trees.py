"""Edits of a tree."""

from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from trees.core.base.errors import RulewoodError, unknown
from trees.core.base.i18n import _
from trees.core.data.cuts import typed_cut
from trees.core.data.features import Feature
from trees.core.edits.action import Action, Cell, Fitted, Words
from trees.core.models.tree.model import Leaves, Tree
from trees.core.tree import hand_edits, hand_splits
from trees.core.tree.edit import TreeEditor
from trees.core.tree.explain_leaf import search_at
from trees.core.tree.prune.by_size import Sizes
from trees.core.tree.prune.by_steps import PruningSteps


class Split(Action):
    """Split a node by a column: at `cuts`, into `groups`, or else where that column is best split."""

    kinds = (Tree.kind,)
    action: Literal["split"] = "split"
    node: int
    column: str
    cuts: tuple[Cell, ...] = Field((), description="Numbers, or dates such as 2024-03-31.")
    groups: tuple[tuple[Cell, ...], ...] = Field(
        (), description="A branch for each list of categories or special codes. Other categories share one."
    )
    blanks: int | None = Field(None, ge=1, description="The branch for blanks. By default, the heaviest.")
    keep_below: bool = Field(False, description="Each branch keeps the splits that it has.")

    def proposal(self, editor: TreeEditor) -> hand_splits.Proposal:
        names, node = [feature.name for feature in editor.tree.features], node_of(editor.tree, self.node)
        if self.column not in names:
            raise unknown("column", self.column, names)
        column = names.index(self.column)
        cuts, places = self._given(editor, column) if self.cuts or self.groups else self._best(editor, column)
        places |= {None: self.blanks - 1} if self.blanks else {}
        return hand_splits.proposal(editor, node, column, cuts, places)

    def applied(self, to: Fitted) -> Tree:
        return to.editor.split(self.node, self.proposal(to.editor).split, keep_below=self.keep_below).tree

    def _given(self, editor: TreeEditor, column: int) -> tuple[list[float], dict[float | None, int]]:
        feature = editor.tree.features[column]
        if self.cuts and not feature.kind.ordered:
            raise RulewoodError(_("“{column}” holds categories, so give groups.").format(column=feature.name))
        cuts = sorted({typed_cut(str(cut), feature.kind) for cut in self.cuts})
        first, places = len(cuts) + 1 if feature.kind.ordered else 0, dict[float | None, int]()
        if not feature.kind.ordered:
            keys, counts = hand_splits.value_counts(editor, self.node, feature)
            places = {key: len(self.groups) for key, rows in zip(keys, counts.rows, strict=False) if rows}
        for branch, group in enumerate(self.groups, first):
            places |= {_key(value, feature): branch for value in group}
        return cuts, places

    def _best(self, editor: TreeEditor, column: int) -> tuple[list[float], dict[float | None, int]]:
        if not (best := (found := search_at(editor, self.node, column)) and found.rival(0).split):
            message = _("No split of “{column}” is found here. Give its cuts or groups.")
            raise RulewoodError(message.format(column=self.column))
        places: dict[float | None, int] = {None: best.blank}
        return [high for high in best.highs if np.isfinite(high)], places | {**best.routes}


class Prune(Action):
    """Make a `node` a leaf, or cut the tree back to so many `leaves`, or to a cost-complexity `alpha`."""

    kinds = (Tree.kind,)
    action: Literal["prune"] = "prune"
    node: int | None = None
    leaves: int | None = Field(None, ge=1)
    alpha: float | None = Field(None, ge=0)

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if [self.node, self.leaves, self.alpha].count(None) != 2:
            raise RulewoodError(_("Give one of node, leaves and alpha."))
        return self

    def step(self, tree: Tree) -> int:
        """On the tree's pruning path."""
        if not (step := int(np.searchsorted(PruningSteps(tree).alphas[1:], self.alpha or 0, "right"))):
            raise RulewoodError(_("This alpha is too small to prune anything."))
        return step

    def applied(self, to: Fitted) -> Tree:
        tree = to.editor.tree
        if self.node is not None:
            return tree.pruned(hand_edits.all_but(tree, node_of(tree, self.node)))[0]
        keep = Sizes(tree).kept(self.leaves) if self.leaves else PruningSteps(tree).gone > self.step(tree)
        return tree.pruned(keep)[0]


class Regrow(Action):
    """Grow a node's branch again."""

    kinds = (Tree.kind,)
    action: Literal["regrow"] = "regrow"
    node: int
    depth: int | None = Field(
        None, ge=0, le=10**6, description="This many levels unpruned, or 0 for all. By default, as in a fit."
    )

    def applied(self, to: Fitted) -> Tree:
        return to.editor.regrown(node_of(to.editor.tree, self.node), self.depth).tree


class NameLeaf(Action):
    """Name the leaf of a rule. An empty name takes it off."""

    kinds = (Tree.kind,)
    action: Literal["name"] = "name"
    rule: int
    name: Words

    def leaf(self, tree: Tree) -> int:
        if not 1 <= self.rule <= tree.n_leaves:
            raise RulewoodError(_("There is no rule {number}.").format(number=self.rule))
        return int(Leaves(tree).nodes[self.rule - 1])

    def applied(self, to: Fitted) -> Tree:
        return hand_edits.named(to.editor.tree, self.leaf(to.editor.tree), self.name)


def node_of(tree: Tree, node: int) -> int:
    if not 0 <= node < tree.shape.n_nodes:
        message = _("There is no node {number}: this tree’s are numbered from 0 to {last}.")
        raise RulewoodError(message.format(number=node, last=tree.shape.n_nodes - 1))
    return node


def _key(cell: Cell, feature: Feature) -> float:
    """A category's position, or a special code."""
    value = hand_splits.typed_value(str(cell), feature)
    if isinstance(value, str) and value in feature.categories:
        return feature.categories.index(value)
    if isinstance(value, float) and value in feature.special:
        return value
    if feature.kind.ordered:
        message = _("“{column}” has no special code “{code}”.")
        raise RulewoodError(message.format(column=feature.name, code=cell))
    raise unknown("category", str(cell), feature.categories)
