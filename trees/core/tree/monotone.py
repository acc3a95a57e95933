"""Making a tree's answers keep to its columns' directions across branches, as each split does on its own."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from trees.core.data.conditions import Condition, Conjunction, merged, reach_of
from trees.core.data.features import Feature
from trees.core.data.sample import Target
from trees.core.data.table import Array
from trees.core.engine.tree_structure import Shape
from trees.core.models.tree.model import conditions_of
from trees.core.tree.reach import is_possible


def monotone(
    shape: Shape, features: Sequence[Feature], target: Target, values: Array, weight: Array
) -> Array:
    """Leaves that would say the opposite of a direction share their mean."""
    marked = [f for i, f in enumerate(features) if f.direction != "none" and i in shape.feature]
    if not marked or target.followed is None:
        return values
    boxes = _boxes(shape, features)
    pairs = [
        (low, high)
        for low, high in permutations(boxes, 2)
        if any(_is_safer(boxes[low], boxes[high], f, features) for f in marked)
    ]
    values, block = values.copy(), np.arange(shape.n_nodes)
    while pairs:
        low, high = max(pairs, key=lambda pair: np.subtract(*values[list(pair), target.followed]))
        if values[low, target.followed] <= values[high, target.followed]:
            break
        joined = np.isin(block, block[[low, high]])
        block[joined], values[joined] = block[low], np.average(values[joined], axis=0, weights=weight[joined])
    return values


def _boxes(shape: Shape, features: Sequence[Feature]) -> dict[int, dict[str, Condition]]:
    """Each leaf's conditions."""
    boxes: dict[int, Conjunction] = {0: ()}
    for node in range(shape.n_nodes):
        if split := shape.split(node):
            above, edges = boxes.pop(node), conditions_of(split, features[split.feature])
            boxes |= {
                child: merged((*above, edge)) for child, edge in zip(shape.children(node), edges, strict=True)
            }
    return {leaf: {condition.column: condition for condition in box} for leaf, box in boxes.items()}


def _is_safer(
    one: dict[str, Condition], other: dict[str, Condition], along: Feature, features: Sequence[Feature]
) -> bool:
    """Whether a row can pass from one leaf to the other by a change in this column alone that raises risk."""
    if along.name not in one or along.name not in other:
        return False
    mine, theirs = (reach_of(box[along.name], along) for box in (one, other))
    if mine is None or theirs is None or (mine < theirs) != (along.direction == "rises") or mine == theirs:
        return False
    shared = (f for f in features if f is not along and f.name in one and f.name in other)
    return all(is_possible(one[f.name] & other[f.name], f) for f in shared)
