"""The one grower. It splits all the nodes of a level at once, down to the leaves."""

import heapq
from dataclasses import dataclass

import numpy as np

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.base.progress import Progress, silent
from trees.core.data.cuts import cuts_between
from trees.core.data.features import Feature, Kind
from trees.core.data.sample import Counts, Sample
from trees.core.data.table import Array, Table
from trees.core.engine import decide, levels
from trees.core.engine.arrays import ERROR, GINI, MARGIN, NOISE, ROWS, SUMS, WEIGHT, Level, Splitting
from trees.core.engine.decide import BRANCHES, GAIN, Splits
from trees.core.engine.sorting import SortedTable
from trees.core.engine.tree_structure import LEAF, Shape, by_category, offsets

MAX_NODES = 5_000_000
_MANY_VALUES = 0.3  # C4.5 leaves a column out of the average gain if it has this many values a row


@dataclass(frozen=True)
class GrowthLimits:
    """When a node stays a leaf, apart from the least leaf size, which shapes the splits themselves."""

    max_depth: int | None = None
    max_leaves: int | None = None
    min_split: float = 2
    min_gain: float = 0


@dataclass(frozen=True, eq=False)
class Grown:
    """A shape with the figures it was fitted to. C4.5 counts fractions of rows in them."""

    features: tuple[Feature, ...]
    shape: Shape
    counts: Counts
    values: Array  # class shares, or the mean as one column; the parent's in an empty leaf

    def pruned(self, keep: Array) -> "Grown":
        """Keep only the splits of the marked nodes."""
        shape, nodes = self.shape.pruned(keep)
        return Grown(self.features, shape, self.counts.take(nodes), self.values[nodes])


def grow(
    data: SortedTable,
    sample: Sample,
    splitting: Splitting,
    limits: GrowthLimits,
    rows: Array | None = None,
    progress: Progress = silent,
) -> Grown:
    """Grow a tree on the sample, or on the rows of it that a mask picks. `data` is its sorted table."""
    level = levels.root(data, sample, splitting, rows)
    growth = _Growth(data, splitting, limits, int(level.starts[-1]))
    nodes = growth.note(level)
    while len(nodes) and (splits := growth.split(level, nodes)):
        progress(growth.share_done(level), _("Growing depth {depth}").format(depth=growth.depth + 1))
        below, places = levels.members_below(level, splits)
        if len(nodes := growth.note(below)):
            level = levels.next_entries(data, level, splits, below, places)
    return growth.finish(sample)


class _Growth:
    """Decides what splits, and collects each level's part of the result."""

    def __init__(self, data: SortedTable, splitting: Splitting, limits: GrowthLimits, n_rows: int) -> None:
        self.data, self.splitting, self.limits, self.n_rows = data, splitting, limits, n_rows
        self.averaged = averaged_columns(data, n_rows)
        self.figures: list[tuple[Array, Array, Array]] = []
        self.splits: list[Splits] = []
        self.gains: list[Array] = []
        self.ranks: list[Array] = []  # the least weighted gain on the way to each split

    @property
    def depth(self) -> int:
        return len(self.figures) - 1

    def share_done(self, level: Level) -> float:
        expected = min(self.limits.max_depth or 99, 1.5 * self.n_rows.bit_length())
        return min(0.99, max(self.depth / expected, 1 - level.starts[-1] / self.n_rows))

    def note(self, level: Level) -> Array:
        """Keep a level's figures, and give its nodes that may split."""
        self.figures.append((level.tallies, level.centre, level.squares))
        if self.depth == self.limits.max_depth:
            return np.zeros(0, np.int64)
        sums = level.tallies[:, SUMS:]
        mixed = level.squares > 0 if sums.shape[1] == 1 else (sums > 0).sum(axis=1) > 1
        least = max(self.limits.min_split, 2 * self.splitting.min_leaf) - MARGIN
        return np.flatnonzero(mixed & (level.tallies[:, ROWS] >= least))

    def split(self, level: Level, nodes: Array) -> Splits | None:
        splitting = self.splitting
        if splitting.seed >= 0:
            splitting = splitting._replace(seed=(splitting.seed * 1009 + self.depth) % 2**30 << 32)
        column, gain, branches = self._best(level, nodes, splitting)
        measure = np.full(len(column), splitting.measure)
        if splitting.measure == ERROR and len(stuck := np.flatnonzero((column != LEAF) & (gain <= NOISE))):
            # Often no split changes a majority. Taking the lowest of those would peel off a row at a time.
            by_gini, _gain, its_branches = self._best(level, stuck, splitting._replace(measure=GINI))
            column[stuck], branches[stuck], measure[stuck] = by_gini[stuck], its_branches[stuck], GINI
        if self.limits.min_gain:
            column[gain < self.limits.min_gain * (1 - NOISE)] = LEAF
        self.gains.append(gain * level.tallies[:, WEIGHT])
        if self.limits.max_leaves and not splitting.multiway:
            column[~self._within_reach(column != LEAF, self.limits.max_leaves)] = LEAF
        branches[column == LEAF] = 0
        if not branches.any():
            return None
        if sum(map(len, self.gains)) + branches.sum() > MAX_NODES:
            message = _(
                "The tree would have over {most:,} nodes. Limit its depth or its leaves’ size, "
                "or leave out columns with very many categories."
            )
            raise RulewoodError(message.format(most=MAX_NODES))
        splits = levels.settle(self.data, level, splitting, levels.Chosen(column, measure, gain, branches))
        self.splits.append(splits._replace(branch=splits.branch[:0].copy()))
        return splits

    def _best(self, level: Level, nodes: Array, splitting: Splitting) -> tuple[Array, Array, Array]:
        """For each node of the level: the winning column, its gain and its number of branches."""
        found, chosen = (
            levels.search(self.data, level, splitting, nodes, losers=splitting.by_ratio),
            np.empty(len(nodes), np.int32),
        )
        decide.choose(level, splitting, nodes, self.averaged, found.transpose(1, 0, 2), chosen)
        column, best = np.full(len(level.tallies), LEAF, np.int32), np.zeros((len(level.tallies), 3))
        column[nodes], best[nodes] = chosen, found[chosen, np.arange(len(nodes))]
        return column, best[:, GAIN].clip(0), best[:, BRANCHES].astype(np.int64)

    def _within_reach(self, candidates: Array, max_leaves: int) -> Array:
        """The splits that best-first growth could still get to.

        It takes splits in order of the least gain on the way to them, so one that has as many
        ahead of it as there is room for need not be grown.
        """
        rank = np.where(candidates, self.gains[-1], -np.inf)
        if self.ranks:
            rank = np.minimum(rank, np.repeat(self.ranks[-1], np.diff(self.splits[-1].first_child)))
        self.ranks.append(rank)
        ahead = np.sort(np.concatenate(self.ranks))[::-1]
        return (rank >= ahead[min(max_leaves - 1, len(ahead)) - 1] * (1 - 1e-9)) & (
            self.depth < max_leaves - 1
        )

    def finish(self, sample: Sample) -> Grown:
        tallies, centre, squares = (np.concatenate(parts) for parts in zip(*self.figures, strict=True))
        shape, weight = shape_of(self.splits, len(tallies), self.data.table), tallies[:, WEIGHT]
        if sample.target.is_numeric:
            counts, values = (
                Counts(tallies[:, ROWS], weight, np.column_stack([centre * weight, squares])),
                centre[:, None],
            )
        else:
            counts = Counts(tallies[:, ROWS], weight, tallies[:, SUMS : SUMS + len(sample.target.classes)])
            values = counts.rates(sample.target)
        features = tuple(column.feature for column in self.data.table)
        grown = Grown(features, shape, counts, inherited(shape, values, weight))
        if self.limits.max_leaves and self.splits:
            return grown.pruned(_best_first(shape, np.concatenate(self.gains), self.limits.max_leaves))
        return grown


def averaged_columns(data: SortedTable, n_rows: int) -> Array:
    """Which columns count towards C4.5's average gain."""
    many = data.columns.categorical & (data.columns.n_ordinary >= _MANY_VALUES * n_rows - MARGIN)
    return ~many | many.all()


def inherited(shape: Shape, values: Array, weight: Array) -> Array:
    """Values in which a node without weight has those of its nearest ancestor with some."""
    if (weight > 0).all():
        return values
    values, parents = values.copy(), shape.parents
    for level in shape.levels():
        values[level] = np.where(weight[level, None] > 0, values[level], values[parents[level]])
    return values


def shape_of(found: list[Splits], n_nodes: int, table: Table) -> Shape:
    if not found:
        return Shape.of([None])
    splits = Splits(*(np.concatenate(parts) for parts in zip(*found, strict=True)))

    def padded(values: Array, fill: int = 0) -> Array:
        return np.append(values, np.full(n_nodes - len(values), fill)).astype(np.int32)

    first_child = offsets(padded(np.concatenate([np.diff(level.first_child) for level in found])), start=1)
    room = offsets(padded(np.concatenate([np.diff(level.first_route) for level in found])))
    used, high = splits.route_branch >= 0, np.append(np.nan, splits.high)
    cut = np.flatnonzero(splits.cut_rows[:, 0] >= 0)
    tested, neighbours = splits.column[cut], np.empty((len(cut), 2))
    for i in np.unique(tested):
        neighbours[tested == i] = table.columns[i].searched.values[splits.cut_rows[cut[tested == i]]]
    dates = np.array([column.kind is Kind.DATE for column in table])[tested]
    for kind, among in ((Kind.NUMBER, ~dates), (Kind.DATE, dates)):
        high[first_child[cut[among]]] = cuts_between(neighbours[among, 0], neighbours[among, 1], kind)
    shape = Shape(
        padded(splits.column, LEAF),
        first_child,
        high,
        padded(splits.blank),
        padded(splits.other),
        offsets(used)[room],
        splits.route_value[used],
        splits.route_branch[used],
    )
    if not any(table.columns[i].pools for i in np.unique(shape.feature[~shape.is_leaf])):
        return shape
    return Shape.of(
        [
            split and by_category(split, table.columns[split.feature])
            for split in map(shape.split, range(n_nodes))
        ]
    )


def _best_first(shape: Shape, gains: Array, max_leaves: int) -> Array:
    """The splits to keep when the one with the most weighted gain is always made next, while it fits."""
    keep, is_leaf, leaves = np.zeros(shape.n_nodes, bool), shape.is_leaf, 1
    waiting = [(0.0, 0)]
    while waiting and leaves < max_leaves:
        node = heapq.heappop(waiting)[1]
        children = shape.children(node)
        if leaves + len(children) - 1 <= max_leaves:
            keep[node], leaves = True, leaves + len(children) - 1
            for child in children:
                if not is_leaf[child]:
                    # Rounded, so that equal gains go in the order of the nodes.
                    heapq.heappush(waiting, (-float(f"{gains[child]:.10e}"), child))
    return keep
