"""A fitted tree."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from trees.core.base.i18n import _
from trees.core.data.conditions import EVERYTHING, Condition, Conjunction, Value, merged
from trees.core.data.features import Feature
from trees.core.data.phrases import conjunction
from trees.core.data.sample import Counts, Sample, Target
from trees.core.data.table import Array, Table
from trees.core.engine.tree_structure import LEAF, Shape, Split, counted_up, spans
from trees.core.models.protocol import Decision, Fork, Lookup, Model, Steps, rule_outputs
from trees.core.stats.impurity import Measure, impurity

Note = TypeVar("Note")


@dataclass(frozen=True, eq=False)
class Tree(Model):
    """Splits, with the figures of every node in read-only arrays."""

    kind = "tree"
    features: tuple[Feature, ...]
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
        for array in (*self.shape, *self.counts.parts, self.values, self.answers):
            array.setflags(write=False)

    @property
    def has_one_answer(self) -> bool:
        """Though it has splits, as with a rare event."""
        return self.n_leaves > 1 and not np.ptp(self.answers)

    @property
    def predicts_observed(self) -> bool:
        """Whether each leaf with rows predicts just what they show."""
        filled = self.shape.is_leaf & (self.counts.weight > 0)
        return np.allclose(self.values[filled], self.counts.rates(self.target)[filled])

    @property
    def n_leaves(self) -> int:
        return int(self.shape.is_leaf.sum())

    @property
    def depth(self) -> int:
        return sum(1 for _each in self.shape.levels()) - 1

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

    def decisions(self) -> list["Leaves"]:
        return [Leaves(self)]

    def outputs(self) -> list[Lookup]:
        leaves = Leaves(self)
        return rule_outputs(leaves, self.target, self.values[leaves.nodes])

    def trimmed(self) -> "Tree":
        old, inner = self.shape.feature, ~self.shape.is_leaf
        new = np.where(inner, np.searchsorted(np.unique(old[inner]), old), LEAF).astype(old.dtype)
        return replace(self, features=self.used_features, shape=self.shape._replace(feature=new))

    def leaves_of(self, table: Table) -> Array:
        """The node at which each row ends. The table needs the used features, by name."""
        from trees.core.engine.route import ends  # numba is slow to load, and exports do without it

        return ends(self.shape, self.features, table)

    def count(self, sample: Sample) -> Counts:
        """A sample's rows counted at every node."""
        return counted_up(
            self.shape, sample.count(self.leaves_of(sample.table), self.shape.n_nodes), sample.target
        )

    def paths(self) -> Iterator[tuple[int, Conjunction]]:
        """Every node in reading order, with the merged conditions that lead to it."""
        stack: list[tuple[int, Conjunction]] = [(0, ())]
        while stack:
            node, conditions = stack.pop()
            yield node, conditions
            edges = list(zip(self.shape.children(node), self.branches(node), strict=True))
            stack.extend((child, merged((*conditions, edge))) for child, edge in reversed(edges))

    def conditions_at(self, node: int) -> Conjunction:
        """The merged conditions that lead to one node."""
        return merged(self.branches(parent)[branch] for parent, branch in self.shape.way_to(node))

    def place_of(self, node: int) -> str:
        """A node in words that stay true when later edits renumber it."""
        features = {feature.name: feature for feature in self.used_features}
        return conjunction(self.conditions_at(node), features) if node else _("the root")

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


@dataclass(frozen=True)
class Leaves(Decision):
    """A tree's leaves as rules, in the order of their numbers. Every possible row matches exactly one."""

    tree: Tree

    @cached_property
    def nodes(self) -> Array:
        leaves = np.flatnonzero(self.tree.shape.is_leaf)
        return leaves[np.argsort(self.tree.rule_ids[leaves])]

    @cached_property
    def used_features(self) -> tuple[Feature, ...]:
        return self.tree.used_features

    @cached_property
    def counts(self) -> Counts:
        return self.tree.counts.take(self.nodes)

    @cached_property
    def conjunctions(self) -> Sequence[Conjunction]:
        return [rule.conditions for rule in rules_of(self.tree)]

    @cached_property
    def outcomes(self) -> Sequence[str] | Sequence[float]:
        answers, classes = self.tree.answers[self.nodes].tolist(), self.tree.target.classes
        return [classes[int(answer)] for answer in answers] if classes else answers

    @property
    def group_names(self) -> list[str]:
        names = self.tree.names
        return [names.get(node, "") for node in self.nodes.tolist()] if names else []

    def assign(self, table: Table) -> Array:
        return self.tree.rule_ids[self.tree.leaves_of(table)] - 1

    def conditions_of(self, group: int) -> Conjunction:
        return self.tree.conditions_at(int(self.nodes[group]))

    def classes(self, target: Target) -> Array:
        return self.tree.answers[self.nodes]

    def forks(self) -> Iterable[Fork]:
        return ((path, edges) for node, path in self.tree.paths() if (edges := self.tree.branches(node)))

    def steps(self) -> Steps:
        """The bushiest child of each split goes last, where it needs no test and its steps join its parent's.

        So steps nest no deeper than log2 of the leaves, however deep the tree is.
        """
        tree, below = self.tree, dict[int, tuple[int, int | Steps]]()  # a node's nesting, and what follows
        for node in reversed(range(tree.shape.n_nodes)):
            children = [below.pop(child) for child in tree.shape.children(node)]
            if not children:
                below[node] = 0, int(tree.rule_ids[node]) - 1
                continue
            edges = tree.branches(node)
            # Between equals, the branch for "any other category" reads best as the ELSE.
            last = max(range(len(edges)), key=lambda i: (children[i][0], edges[i].span == EVERYTHING, i))
            del edges[last]
            nesting, rest = children.pop(last)
            steps: Steps = [((edge,), then) for edge, (_depth, then) in zip(edges, children, strict=True)]
            below[node] = max([nesting, *(depth + 1 for depth, _then in children)]), steps + _as_steps(rest)
        return _as_steps(below[0][1])


def carried(notes: Mapping[int, Note], old: Array) -> dict[int, Note]:
    """Notes on nodes, under the nodes' new numbers. `old` has each node's earlier number."""
    return {new: notes[old[new]] for new in np.flatnonzero(np.isin(old, list(notes))).tolist()}


def conditions_of(split: Split, feature: Feature) -> list[Condition]:
    groups: list[set[Value]] = [set() for _each in split.highs]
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


@dataclass(frozen=True)
class Rule:
    """A conjunction with one Condition a column. Its figures are those of `node` in its tree."""

    node: int
    conditions: tuple[Condition, ...]


def rules_of(tree: Tree) -> Iterator[Rule]:
    """One rule for each leaf. Every possible row matches exactly one."""
    ids = tree.rule_ids
    return (Rule(node, conditions) for node, conditions in tree.paths() if ids[node])


def _as_steps(then: "int | Steps") -> Steps:
    return [((), then)] if isinstance(then, int) else then
