"""One level's steps, shared out among threads."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from trees.core.base.threads import in_parallel, thread_count
from trees.core.data.sample import Sample
from trees.core.data.table import Array
from trees.core.engine import decide, divide
from trees.core.engine.arrays import SUMS, Columns, Level, Splitting, Work
from trees.core.engine.decide import Splits
from trees.core.engine.sorting import SortedTable
from trees.core.engine.subsets import NO_GAIN
from trees.core.engine.tally import new_work
from trees.core.engine.tree_structure import LEAF, offsets

_PIECES = 4  # for each thread, so that none is left waiting for a slow one
_NONE = np.zeros(0)


class Chosen(NamedTuple):
    """What is known of each node's split before it is worked out; see Splits."""

    column: Array
    measure: Array
    to_beat: Array
    branches: Array

    @classmethod
    def one(cls, column: int, measure: int, branches: int) -> "Chosen":
        return cls(
            np.array([column], np.int32), np.array([measure]), np.array([NO_GAIN]), np.array([branches])
        )


def root(data: SortedTable, sample: Sample, splitting: Splitting, rows: Array | None) -> Level:
    """The level of a single node with all the rows, or with these: a mask, or each row's fraction."""
    n_rows, target = len(sample), sample.target
    fractions = splitting.quinlan and any(column.feature.had_blanks for column in data.table)
    shares = np.ones(n_rows) if fractions else _NONE
    if rows is not None and rows.dtype != bool:
        shares, rows = rows.copy(), rows > 0
    weights = _NONE if sample.weight is None else np.array(sample.weight)
    level = Level(
        offsets([n_rows]),
        np.arange(n_rows, dtype=np.uint32),
        np.require(sample.y, float, ["C", "W"]),
        sample.weights * shares if len(shares) else weights,
        shares,
        data.entries,
        # One class is tallied as two, since a single sum means a numeric target.
        *_blank_figures(1, SUMS + (1 if target.is_numeric else max(2, len(target.classes)))),
    )
    if rows is None or rows.all():
        divide.summarise(level, 0, 1, target.is_numeric)
        return level
    splits = _room(level, Chosen.one(0, splitting.measure, 2), np.array([0]))
    splits.branch[:], splits.size[:] = ~rows, (rows.sum(), n_rows - rows.sum())
    below, places = members_below(level, splits)
    below = with_entries(level, splits, below, places, reuse=False)
    return below._replace(
        starts=below.starts[:2], tallies=below.tallies[:1], centre=below.centre[:1], squares=below.squares[:1]
    )


def search(
    columns: Columns, level: Level, splitting: Splitting, nodes: Array, *, losers: bool = True
) -> Array:
    """[column, node]: the gain, split information and branches of each column's best split.

    Without `losers`, only a column that may have the highest gain is sure to be given its split.
    """
    found = np.empty((len(columns.slot), len(nodes), 3))
    leading = _NONE if losers else np.full(len(nodes), NO_GAIN)

    def among(some: Array) -> None:
        decide.search(columns, level, splitting, nodes, some, found, leading, _work(columns, level))

    _share_out(among, len(found), _members(level, nodes).sum() * len(found))
    return found


def settle(columns: Columns, level: Level, splitting: Splitting, chosen: Chosen) -> Splits:
    """Work out the splits of the nodes that have a column."""
    column = chosen.column
    categories = columns.n_ordinary[column]
    if not splitting.multiway:
        categories = np.minimum(categories, np.diff(level.starts))
    routes = np.where(columns.categorical[column], categories, columns.n_special[column]) * (column != LEAF)
    splits = _room(level, chosen, routes)
    _by_nodes(
        lambda nodes: decide.settle(columns, level, splitting, nodes, splits, _work(columns, level)),
        level,
        splits,
    )
    return splits


def members_below(level: Level, splits: Splits) -> tuple[Level, Array]:
    """The next level without its entries, and the place of each member in it."""
    starts, width = offsets(splits.size), level.tallies.shape[1]
    held = (level.row, level.target, level.weight, level.share)
    row, target, weight, share = (np.empty(starts[-1] if len(array) else 0, array.dtype) for array in held)
    below = Level(starts, row, target, weight, share, level.entries, *_blank_figures(len(splits.size), width))
    places = np.empty(len(level.row), np.int32)

    def fill(nodes: Array) -> None:
        divide.move(level, nodes, splits, below, places)
        first, stop = splits.first_child[nodes[0]], splits.first_child[nodes[-1] + 1]
        divide.summarise(below, int(first), int(stop), width == SUMS + 1)

    _by_nodes(fill, level, splits)
    return below, places


def with_entries(level: Level, splits: Splits, below: Level, places: Array, *, reuse: bool) -> Level:
    """Complete the next level. With `reuse` it may overwrite this level's entries."""
    nodes, n_slots = np.flatnonzero(splits.column != LEAF), len(level.entries)
    # Shared-out members take more room than they had, and would overrun entries not yet read.
    if not reuse or below.starts[-1] > _members(level, nodes).sum():
        below = below._replace(entries=np.empty((n_slots, below.starts[-1]), np.int64))
    cells = n_slots * int(below.starts[-1])
    _share_out(lambda slots: divide.partition(level, nodes, splits, below, places, slots), n_slots, cells)
    return below


def _blank_figures(n_nodes: int, width: int) -> tuple[Array, Array, Array]:
    return np.zeros((n_nodes, width)), np.zeros(n_nodes), np.zeros(n_nodes)


def _work(columns: Columns, level: Level) -> Work:
    return new_work(columns.most_groups, level.tallies.shape[1])


def _room(level: Level, chosen: Chosen, routes: Array) -> Splits:
    first_child, first_route, n_nodes = offsets(chosen.branches), offsets(routes), len(routes)
    return Splits(
        chosen.column,
        chosen.measure,
        chosen.to_beat,
        first_child,
        first_route,
        blank=np.zeros(n_nodes, np.int32),
        other=np.zeros(n_nodes, np.int32),
        cut_rows=np.full((n_nodes, 2), -1),
        route_value=np.empty(first_route[-1]),
        route_branch=np.full(first_route[-1], -1, np.int32),
        high=np.full(first_child[-1], np.nan),
        size=np.zeros(first_child[-1], np.int64),
        part=np.zeros(first_child[-1]),
        branch=np.empty(len(level.row), np.int32),
    )


def _members(level: Level, nodes: Array) -> Array:
    return level.starts[nodes + 1] - level.starts[nodes]


def _share_out(work: Callable[[Array], None], count: int, cells: int) -> None:
    """Run `work` on the numbers below `count`, dealt out in turn so that the pieces cost alike."""
    threads = thread_count(cells)
    pieces = min(count, 1 if threads == 1 else threads * _PIECES)
    in_parallel(work, [np.arange(first, count, pieces) for first in range(pieces)], cells)


def _by_nodes(work: Callable[[Array], None], level: Level, splits: Splits) -> None:
    """Run `work` on runs of the splitting nodes that have about as many members each."""
    nodes, cells = np.flatnonzero(splits.column != LEAF), int(level.starts[-1])
    if len(nodes) == 1 or (threads := thread_count(cells)) == 1:
        return work(nodes)
    sizes = _members(level, nodes)
    piece = (np.cumsum(sizes) - sizes / 2) * threads * _PIECES // sizes.sum()
    in_parallel(work, np.split(nodes, np.flatnonzero(np.diff(piece)) + 1), cells)
    return None
