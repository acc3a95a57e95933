"""A fitted tree."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, TypeVar

import numpy as np

from trees.core.data.conditions import EVERYTHING, Condition, Value
from trees.core.data.sample import Counts, Target
from trees.core.data.table import Array, Feature
from trees.core.engine.tree_structure import Shape, Split, spans

Measure = Literal["gini", "entropy", "error", "variance"]
Note = TypeVar("Note")


@dataclass(frozen=True, eq=False)
class Tree:
    """Splits, with the figures of every node in read-only arrays."""

    features: tuple[Feature, ...]  # all that were offered; `used_features` are needed to score
    target: Target
    shape: Shape
    counts: Counts  # the training rows, each routed whole
    # The fitted class probabilities, or the mean as a single column. They are the observed ones except
    # in empty leaves (the parent's), in C4.5 (which fits fractional rows) and in guided trees.
    values: Array
    answers: Array  # the class's position, or the number
    measure: Measure
    names: Mapping[int, str] = field(default_factory=dict)  # that an analyst gave to leaves

    def __post_init__(self) -> None:
        for array in (*self.shape, *vars(self.counts).values(), self.values, self.answers):
            array.setflags(write=False)

    @property
    def n_leaves(self) -> int:
        return int(self.shape.is_leaf.sum())

    @property
    def depth(self) -> int:
        return sum(1 for _ in self.shape.levels()) - 1

    @cached_property
    def used_features(self) -> tuple[Feature, ...]:
        return tuple(self.features[i] for i in np.unique(self.shape.feature[~self.shape.is_leaf]))

    @cached_property
    def rule_ids(self) -> Array:
        """Each leaf's rule number, from 1 in reading order; 0 for other nodes."""
        is_leaf = self.shape.is_leaf
        leaves = [node for node in self.shape.depth_first() if is_leaf[node]]
        ids = np.zeros(self.shape.n_nodes, np.int64)
        ids[leaves] = np.arange(1, len(leaves) + 1)
        return ids

    @cached_property
    def impurity(self) -> Array:
        return impurity(self.counts, self.measure)

    @cached_property
    def importances(self) -> Array:
        """Each feature's share of the fall in impurity that the splits bring."""
        total = self.impurity * self.counts.weight
        fall = total - np.bincount(self.shape.parents[1:], total[1:], self.shape.n_nodes)
        inner = ~self.shape.is_leaf
        sums = np.bincount(self.shape.feature[inner], fall[inner].clip(0), len(self.features)).astype(float)
        return sums / sums.sum() if sums.any() else sums

    def pruned(self, keep: Array) -> tuple["Tree", Array]:
        """Keep only the splits of the marked nodes. Also gives each remaining node's old number."""
        shape, old = self.shape.pruned(keep)
        counts, values, answers = self.counts.take(old), self.values[old], self.answers[old]
        names = carried(self.names, old)
        return replace(self, shape=shape, counts=counts, values=values, answers=answers, names=names), old

    def named(self, leaf: int, name: str) -> "Tree":
        """With a leaf's name set, or taken away if it is empty."""
        return replace(
            self, names={node: given for node, given in {**self.names, leaf: name}.items() if given}
        )

    def answer(self, node: int) -> str | float:
        """The class's name, or the number."""
        return (
            float(self.answers[node]) if self.target.is_numeric else self.target.classes[self.answers[node]]
        )

    def branches(self, node: int) -> list[Condition]:
        """The Condition on the edge to each child. They never overlap and cover every value."""
        split = self.shape.split(node)
        return [] if split is None else conditions_of(split, self.features[split.feature])


def carried(notes: Mapping[int, Note], old: Array) -> dict[int, Note]:
    """Notes on nodes, under the nodes' new numbers. `old` has each node's earlier number."""
    return {new: notes[old[new]] for new in np.flatnonzero(np.isin(old, list(notes))).tolist()}


def conditions_of(split: Split, feature: Feature) -> list[Condition]:
    groups: list[set[Value]] = [set() for _ in split.highs]
    for value, branch in split.routes.items():
        groups[branch].add(value if feature.kind.ordered else feature.categories[int(value)])
    routed = set().union(*groups)
    intervals = spans(split.highs)
    if not feature.kind.ordered:
        intervals[split.other] = EVERYTHING
    return [
        Condition.of(
            feature.name,
            span,
            include=group,
            exclude=routed - group if span else (),
            blank=i == split.blank,
        )
        for i, (span, group) in enumerate(zip(intervals, groups, strict=True))
    ]


def impurity(counts: Counts, measure: Measure) -> Array:
    """The impurity of each group; 0 for an empty one. Entropy is in bits."""
    weight = np.where(counts.weight > 0, counts.weight, 1.0)
    if measure == "variance":
        return counts.sums[:, 1] / weight
    shares = counts.sums / weight[:, None]
    if measure == "gini":
        return (shares * (1 - shares)).sum(axis=1)
    if measure == "entropy":
        return 0.0 - (shares * np.log2(np.where(shares > 0, shares, 1.0))).sum(axis=1)
    return shares.sum(axis=1) - shares.max(axis=1)
