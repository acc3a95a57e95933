"""Quinlan's soft thresholds: near a cut on a number or a date, a case goes partly down both branches.

A cut's *band* reaches as far as the cut could be moved before the tree's squared error rose by more than
the standard error of that rise. Quinlan counts wrong classes, which tells nothing where a rare event gives
both branches the same class. Half of a case at the cut crosses it, and none of one at the band's end.
The tree itself does not change, and nothing here is exported.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, cast

import numpy as np

from trees.core.data.case import case_table
from trees.core.data.conditions import Value
from trees.core.data.features import Feature
from trees.core.data.sample import Sample
from trees.core.data.table import Array, Table
from trees.core.engine.route import tested_columns, walk
from trees.core.engine.tree_structure import LEAF, Shape, Split, spans
from trees.core.models.tree.model import Tree

_BLOCK = 2**14  # rows that are walked at once
_MOST_PORTIONS = 2**22  # of rows, that a block may divide into
_NEAREST = 2_000  # rows that are tried first for the end of a band


class Band(NamedTuple):
    node: int
    feature: Feature
    low: float
    cut: float
    high: float


class Division(NamedTuple):
    """Of one case."""

    shares: dict[int, float]  # by leaf, the largest first
    bands: list[Band]  # that it lies in
    blend: Array


class Portions(NamedTuple):
    """Shares of rows, each at a node."""

    rows: Array
    nodes: Array
    shares: Array

    def take(self, kept: Array) -> "Portions":
        return Portions(*(part[kept] for part in self))

    @classmethod
    def joined(cls, several: list["Portions"]) -> "Portions":
        return cls(*map(np.concatenate, zip(*several, strict=True)))


@dataclass(frozen=True, eq=False)
class SoftCuts:
    """The arrays are [side, node], for the lower and the upper end of the interval that leads into a node."""

    tree: Tree
    across: Array  # the sibling on the other side of that end, or -1
    cuts: Array
    ends: Array  # of the band, inside the node's own interval

    @classmethod
    def of(cls, tree: Tree, sample: Sample) -> "SoftCuts":
        """From the rows that the tree was grown on."""
        across, cuts = _neighbours(tree)
        soft, walker = cls(tree, across, cuts, cuts.copy()), _Walker(tree, sample.table)
        errors = _errors(tree, sample, slice(None), tree.leaves_of(sample.table))
        for rows, nodes, values in walker.descent():
            for side, sign in enumerate((1, -1)):
                near = (across[side, nodes] >= 0) & ~np.isnan(values)
                at, own = nodes[near], rows[near]
                rises = _errors(tree, sample, own, walker.leaves(own, across[side, at])) - errors[own]
                for node, end in _band_ends(at, sign * values[near], rises):
                    soft.ends[side, node] = sign * end
        return soft

    def bands(self, node: int) -> list[Band]:
        """Of a node's cuts, from the lowest."""
        tree = self.tree
        return [
            Band(
                node,
                tree.features[tree.shape.feature[node]],
                *map(float, (self.ends[1, left], self.cuts[1, left], self.ends[0, right])),
            )
            for left in tree.shape.children(node)
            if (right := self.across[1, left]) >= 0
        ]

    def case(self, values: Mapping[str, Value | None]) -> Division:
        """A column that it lacks is blank."""
        table = case_table(self.tree.used_features, values)
        (portions,) = self.divided(table)
        shares = dict(zip(portions.nodes.tolist(), portions.shares.tolist(), strict=True))
        passed = {node for leaf in shares for node, _branch in self.tree.shape.way_to(leaf)}
        dividing = [
            band
            for node in sorted(passed)
            for band in self.bands(node)
            if band.low < (value := table[band.feature.name].values[0]) < band.high
            and value not in cast(Split, self.tree.shape.split(node)).routes
        ]
        blend = portions.shares @ self.tree.values[portions.nodes]
        return Division(dict(sorted(shares.items(), key=lambda pair: -pair[1])), dividing, blend)

    def _crossing(self, nodes: Array, values: Array) -> Array:
        """[side, case]: the share that goes across each end of the node that it would reach whole."""
        cuts, ends = self.cuts.take(nodes, axis=1), self.ends.take(nodes, axis=1)
        with np.errstate(invalid="ignore", divide="ignore"):
            shares = (ends - values) / (ends - cuts) / 2
        return np.where((shares > 0) & (ends != cuts), shares, 0)

    def divided(self, table: Table) -> Iterator[Portions]:
        """Rows among the leaves, a block of rows at a time. A row's shares add up to 1."""
        walker = _Walker(self.tree, table)
        size = max(16, _MOST_PORTIONS // self.tree.n_leaves)
        for start in range(0, table.n_rows, size):
            rows = np.arange(start, min(start + size, table.n_rows))
            portions, done = Portions(rows, np.zeros(len(rows), np.int32), np.ones(len(rows))), []
            while len(portions.rows):
                ended = self.tree.shape.is_leaf[portions.nodes]
                done.append(portions.take(ended))
                portions = self._stepped(walker, portions.take(~ended))
            yield Portions.joined(done)

    def blend(self, table: Table) -> Array:
        """Each row's class probabilities, or its mean as a single column, from all the leaves it reaches."""
        found = np.zeros((table.n_rows, self.tree.values.shape[1]))
        for rows, leaves, shares in self.divided(table):
            np.add.at(found, rows, shares[:, None] * self.tree.values[leaves])
        return found

    def borderline(self, table: Table) -> Array:
        """For each node, the share of its rows that lie in a band on the way to it. NaN without rows."""
        n_nodes, near = self.tree.shape.n_nodes, np.zeros(table.n_rows, bool)
        counts = np.zeros((2, n_nodes))
        counts[1, 0] = table.n_rows
        for rows, nodes, values in _Walker(self.tree, table).descent():
            near[rows] |= self._crossing(nodes, values).any(axis=0)
            counts += np.bincount(nodes, near[rows], n_nodes), np.bincount(nodes, minlength=n_nodes)
        return counts[0] / np.where(counts[1] > 0, counts[1], np.nan)

    def _stepped(self, walker: "_Walker", portions: Portions) -> Portions:
        children, values = walker.step(portions.rows, portions.nodes)
        crossing = self._crossing(children, values)
        ways = zip([children, *self.across[:, children]], [1 - crossing.sum(axis=0), *crossing], strict=True)
        return Portions.joined(
            [Portions(portions.rows, to, portions.shares * share).take(share > 0) for to, share in ways]
        )


class _Walker:
    """Sends whole rows on from any nodes."""

    def __init__(self, tree: Tree, table: Table) -> None:
        self.n_rows = table.n_rows
        self.shape, self.columns = tested_columns(tree.shape, tree.features, table)
        self.depths = self.shape.depths
        owners = np.repeat(np.arange(self.shape.n_nodes), np.diff(self.shape.first_route))
        # Pairs of a node and a listed value, as complex numbers so that numpy can look them up.
        self.routes = np.unique(owners + 1j * self.shape.route_value)
        is_ordered = np.array([*(feature.kind.ordered for feature in tree.features), False])
        self.has_codes = is_ordered[tree.shape.feature] & (np.diff(self.shape.first_route) > 0)

    def leaves(self, rows: Array, nodes: Array, shape: Shape | None = None) -> Array:
        found, going = nodes.astype(np.int32), np.flatnonzero(~self.shape.is_leaf[nodes])
        for start in range(0, len(going), _BLOCK):
            block = going[start : start + _BLOCK]
            reached, own = found[block], rows[block]
            walk(shape or self.shape, np.stack([column.take(own) for column in self.columns]), reached)
            found[block] = reached
        return found

    def step(self, rows: Array, nodes: Array) -> tuple[Array, Array]:
        """From inner nodes of one depth: the children, and the values tested (NaN for a special code)."""
        tested, values = self.shape.feature.take(nodes), np.empty(len(rows))
        for column in np.flatnonzero(np.bincount(tested)).tolist():
            own = np.flatnonzero(tested == column)
            values[own] = self.columns[column].take(rows.take(own))
        listed = np.flatnonzero(self.has_codes.take(nodes))
        values[listed[np.isin(nodes[listed] + 1j * values[listed], self.routes)]] = np.nan
        deeper = self.depths > self.depths[nodes].max(initial=0)
        stump = self.shape._replace(feature=np.where(deeper, LEAF, self.shape.feature).astype(np.int32))
        return self.leaves(rows, nodes, stump), values

    def descent(self) -> Iterator[tuple[Array, Array, Array]]:
        """At each depth below the root: the rows that get there, their nodes, and the values tested."""
        rows, nodes = np.arange(self.n_rows), np.zeros(self.n_rows, np.int32)
        while (going := ~self.shape.is_leaf[nodes]).any():
            rows = rows[going]
            nodes, values = self.step(rows, nodes[going])
            yield rows, nodes, values


def _neighbours(tree: Tree) -> tuple[Array, Array]:
    shape = tree.shape
    across, cuts = np.full((2, shape.n_nodes), -1, np.int32), np.full((2, shape.n_nodes), np.nan)
    for node in np.flatnonzero(~shape.is_leaf).tolist():
        if tree.features[shape.feature[node]].kind.ordered:
            children = shape.children(node)
            intervals = zip(children, spans(shape.high[children].tolist()), strict=True)
            for left, right in pairwise(child for child, span in intervals if span):
                across[1, left], across[0, right] = right, left
                cuts[1, left] = cuts[0, right] = shape.high[left]
    return across, cuts


def _errors(tree: Tree, sample: Sample, rows: Array | slice, leaves: Array) -> Array:
    """The weighted squared errors of rows that end at these leaves."""
    y = sample.y[rows]
    if tree.target.is_numeric:
        return sample.weights[rows] * (tree.values[leaves, 0] - y) ** 2
    squares = (tree.values**2).sum(axis=1)
    return sample.weights[rows] * (1 - 2 * tree.values[leaves, y.astype(np.intp)] + squares[leaves])


def _band_ends(nodes: Array, values: Array, rises: Array) -> Iterator[tuple[int, float]]:
    """Each node's rows cross the cut from the lowest value up, and equal values together."""
    order, counts = np.argsort(nodes, kind="stable"), np.bincount(nodes)
    found = np.flatnonzero(counts)
    for node, rows in zip(found.tolist(), np.split(order, counts[found].cumsum())[:-1], strict=True):
        yield node, _band_end(values[rows], rises[rows])


def _band_end(values: Array, rises: Array, most: int = _NEAREST) -> float:
    """Most bands are narrow, so only the `most` nearest rows are sorted, unless it reaches past them."""
    is_all = len(values) <= most
    near = np.flatnonzero(values <= (np.inf if is_all else np.partition(values, most)[most]))
    near = near[np.argsort(values[near], kind="stable")]
    own, rise = values[near], rises[near]
    worse = rise.cumsum() > np.sqrt((rise**2).cumsum()) * (1 + 1e-9)
    ends = np.append(worse[:-1] & (own[:-1] != own[1:]), is_all)
    return float(own[ends.argmax()]) if ends.any() else _band_end(values, rises, 8 * most)
