"""If-then rules."""

from collections.abc import Iterator
from dataclasses import dataclass

from trees.core.data.conditions import Condition, merged
from trees.core.models.tree.model import Tree


@dataclass(frozen=True)
class Rule:
    """A conjunction with one Condition a column. Its figures are those of `node` in its tree."""

    id: int
    node: int
    conditions: tuple[Condition, ...]


def paths(tree: Tree) -> Iterator[tuple[int, tuple[Condition, ...]]]:
    """Every node in reading order, with the merged conditions that lead to it."""
    stack: list[tuple[int, tuple[Condition, ...]]] = [(0, ())]
    while stack:
        node, conditions = stack.pop()
        yield node, conditions
        edges = list(zip(tree.shape.children(node), tree.branches(node), strict=True))
        stack.extend((child, merged((*conditions, edge))) for child, edge in reversed(edges))


def conditions_at(tree: Tree, node: int) -> tuple[Condition, ...]:
    """The merged conditions that lead to one node."""
    return merged(tree.branches(parent)[branch] for parent, branch in tree.shape.way_to(node))


def rules_of(tree: Tree) -> Iterator[Rule]:
    """One rule for each leaf. Every possible row matches exactly one."""
    ids = tree.rule_ids
    return (Rule(int(ids[node]), node, conditions) for node, conditions in paths(tree) if ids[node])
