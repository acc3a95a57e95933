"""Branches that no value can reach, which a split leaves behind when it is moved past one below it."""

from collections import deque
from collections.abc import Sequence
from math import inf

import numpy as np

from trees.core.data.conditions import EVERYTHING, Condition
from trees.core.data.features import Feature
from trees.core.data.table import Array
from trees.core.engine.tree_structure import Shape, Split
from trees.core.models.tree.model import conditions_of


def is_possible(condition: Condition, feature: Feature) -> bool:
    """Whether a value of a kind that training saw could pass."""
    if condition.include or (condition.blank and feature.had_blanks):
        return True
    return condition.span is not None and (
        feature.kind.ordered or len(condition.exclude) < len(feature.categories)
    )


def without_unreachable(shape: Shape, features: Sequence[Feature], top: int) -> tuple[Shape, Array]:
    """Without the branches below a node that its test rules out. Also gives each node's old number.

    A split that is left with one branch gives way to that branch.
    """
    column, below = int(shape.feature[top]), shape.below(top)
    feature, splits, old = features[column], list[Split | None](), list[int]()
    waiting = deque([(0, Condition.of(feature.name, EVERYTHING, blank=True))])
    while waiting:
        node, so_far = waiting.popleft()
        split, children = shape.split(node), [(child, so_far) for child in shape.children(node)]
        if split and split.feature == column:
            edges = [so_far & edge for edge in conditions_of(split, feature)]
            judged = below[node] and node != top
            possible = [i for i, edge in enumerate(edges) if not judged or is_possible(edge, feature)]
            kept = possible or [split.blank]
            children = [(children[branch][0], edges[branch]) for branch in kept]
            if len(kept) == 1:
                waiting.appendleft(children[0])
                continue
            split = _only(split, kept, ordered=feature.kind.ordered)
        splits.append(split)
        old.append(node)
        waiting.extend(children)
    return Shape.of(splits), np.array(old)


def _only(split: Split, kept: list[int], *, ordered: bool) -> Split:
    number, highs = {branch: i for i, branch in enumerate(kept)}, [split.highs[branch] for branch in kept]
    if ordered:  # the last interval that stays takes over those above it
        highs[max((i for i, high in enumerate(highs) if high == high), default=0)] = inf
    other = number.get(split.other, 0)
    routes = {value: number[branch] for value, branch in split.routes.items() if branch in number}
    return Split(split.feature, tuple(highs), number.get(split.blank, other), other, routes)
