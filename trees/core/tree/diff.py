"""How two trees differ."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from trees.core.data.conditions import Condition
from trees.core.data.table import Array, Table
from trees.core.models.tree.model import Tree
from trees.core.scoring import check_columns


@dataclass(frozen=True)
class Change:
    """A place that both trees reach by the same branches, and where they then part."""

    node: int
    other_node: int


def changes(tree: Tree, other: Tree) -> Iterator[Change]:
    """In reading order. Where only cuts or groups moved, the branches below are compared as well."""
    waiting = [(0, 0)]
    while waiting:
        node, other_node = waiting.pop()
        mine, theirs = tree.branches(node), other.branches(other_node)
        if mine != theirs or (not mine and _ending(tree, node) != _ending(other, other_node)):
            yield Change(node, other_node)
        if _columns(mine) == _columns(theirs):
            waiting += reversed(
                [*zip(tree.shape.children(node), other.shape.children(other_node), strict=True)]
            )


def answers_on(tree: Tree, table: Table) -> Array:
    """Each row's answer: a class as text, or a number."""
    check_columns(tree.used_features, table)
    answers = tree.answers if tree.target.is_numeric else np.array(tree.target.classes, object)[tree.answers]
    return answers[tree.leaves_of(table)]


def differing(mine: Array, theirs: Array) -> Array:
    """The rows whose answers are not the same."""
    both_numbers = mine.dtype != object and theirs.dtype != object
    return np.flatnonzero(~np.isclose(mine, theirs, rtol=1e-12, atol=0) if both_numbers else mine != theirs)


def moves(before: Array, after: Array, most: int) -> list[tuple[tuple[str, str], int]]:
    """The commonest changes of class, with their rows. Numbers have none."""
    return Counter(zip(before, after, strict=True)).most_common(most) if after.dtype == object else []


def _columns(edges: list[Condition]) -> list[str]:
    return [edge.column for edge in edges]


def _ending(tree: Tree, leaf: int) -> tuple[str, str]:
    answer = tree.answers[leaf]
    said = f"{answer:.12g}" if tree.target.is_numeric else tree.target.classes[answer]
    return said, tree.names.get(leaf, "")
