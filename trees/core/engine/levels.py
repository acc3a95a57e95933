"""One level's steps, shared out among threads."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from trees.core.base.threads import in_parallel, thread_count
from trees.core.data.sample import Sample
from trees.core.data.table import Array
from trees.core.engine import decide, divide
from trees.core.engine.arrays import CODES, SUMS, Columns, Level, Splitting, Work
from trees.core.engine.decide import Splits
from trees.core.engine.sorting import SortedTable
from trees.core.engine.streaming import ByRow, lay_out
from trees.core.engine.subsets import NO_GAIN
from trees.core.engine.tally import work_for
from trees.core.engine.tree_structure import LEAF, offsets

_PIECES = 4  # for each thread, so that none is left waiting for a slow one
_NONE = np.zeros(0)
_ALWAYS_HELD = 2**22  # entries; so few are not worth streaming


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
        data.columns.codes,
        np.empty(n_rows * (0 < len(target.classes) <= CODES and not len(weights) + len(shares)), np.uint8),
        # One class is tallied as two, since a single sum means a numeric target.
        *_blank_figures(1, SUMS + (1 if target.is_numeric else max(2, len(target.classes)))),
    )
    if rows is None or rows.all():
        divide.summarise(level, 0, 1, target.is_numeric)
        return level
    splits = _room(level, Chosen.one(0, splitting.measure, 2), np.array([0]))
    splits.branch[:], splits.size[:] = ~rows, (rows.sum(), n_rows - rows.sum())
    below, places = members_below(level, splits)
    below = _partitioned(level, splits, _with_room(data, below, n_rows), places)
    return below._replace(
        starts=below.starts[:2], tallies=below.tallies[:1], centre=below.centre[:1], squares=below.squares[:1]
    )


def search(
    data: SortedTable, level: Level, splitting: Splitting, nodes: Array, *, losers: bool = True
) -> Array:
    """[column, node]: the gain, split information and branches of each column's best split.

    Without `losers`, only a column that may have the highest gain is sure to be given its split.
    """
    columns = data.columns
    found = np.empty((len(nodes), len(columns.slot), 3))
    leading = _NONE if losers else np.full(len(nodes), NO_GAIN)

    def among(piece: tuple[slice, Array]) -> None:
        own, some = piece
        decide.search(
            columns, level, splitting, nodes[own], some, found[own], leading[own], _work(columns, level)
        )

    def one_by_one(by_row: ByRow, some: Array) -> None:
        (narrow, line), work = _one_line(columns, level), _work(columns, level)
        for column in some.astype(np.int32)[:, None]:
            if not columns.counted[column[0]]:
                lay_out(data.entries[columns.slot[column[0]]], by_row, level.starts, line.entries[0])
            decide.search(narrow, line, splitting, nodes, column, found, leading, work)

    cells = int(level.starts[-1]) * len(columns.slot)
    if _is_streamed(data, level):
        _share_out(partial(one_by_one, ByRow.of(level, nodes, data.table.n_rows)), len(columns.slot), cells)
    else:
        in_parallel(among, _pieces(data, level, nodes, cells), cells)
    return found.transpose(1, 0, 2)


def _pieces(data: SortedTable, level: Level, nodes: Array, cells: int) -> list[tuple[slice, Array]]:
    """Runs of nodes, each with some columns. A small node stays in the cache from column to column."""
    if (threads := thread_count(cells)) == 1:
        return [(slice(None), data.searched)]
    sizes, pieces = _members(level, nodes), []
    for run in _runs(sizes, threads * _PIECES):
        parts = round(threads * _PIECES * sizes[run].sum() / sizes.sum())
        pieces += [
            (run, some) for some in np.array_split(data.searched, min(len(data.searched), max(1, parts)))
        ]
    return pieces


def settle(data: SortedTable, level: Level, splitting: Splitting, chosen: Chosen) -> Splits:
    """Work out the splits of the nodes that have a column."""
    columns, column = data.columns, chosen.column
    if _is_streamed(data, level):
        columns, level = _with_chosen_entries(data, level, column)
    categories = columns.n_ordinary[column]
    if splitting.grouping or not splitting.multiway:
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
    held = (level.row, level.target, level.weight, level.share, level.label)
    row, target, weight, share, label = (
        np.empty(starts[-1] if len(array) else 0, array.dtype) for array in held
    )
    codes = level.codes if len(share) else np.empty((starts[-1], level.codes.shape[1]), np.uint8)
    figures = _blank_figures(len(splits.size), width)
    below = Level(starts, row, target, weight, share, level.entries, codes, label, *figures)
    places = np.empty(len(level.row), np.int32)

    def fill(nodes: Array) -> None:
        divide.move(level, nodes, splits, below, places)
        first, stop = splits.first_child[nodes[0]], splits.first_child[nodes[-1] + 1]
        divide.summarise(below, int(first), int(stop), width == SUMS + 1)

    _by_nodes(fill, level, splits)
    return below, places


def next_entries(data: SortedTable, level: Level, splits: Splits, below: Level, places: Array) -> Level:
    """Complete the next level, over this one's entries if nothing else needs them."""
    if len(level.share):
        return _shared_out(data, level, splits, below, places)
    if level.entries is data.entries and not data.disposable:
        below = _with_room(data, below, below.starts[-1])
    return _partitioned(level, splits, below, places)


def _shared_out(data: SortedTable, level: Level, splits: Splits, below: Level, places: Array) -> Level:
    """A level with fractions of rows is streamed if it has over twice as many entries as there are values."""
    most = max(2 * data.n_values, _ALWAYS_HELD) // max(1, len(data.entries))
    if below.starts[-1] > most:
        return below._replace(entries=np.empty((0, 0), np.int64))
    if level.entries is data.entries or below.starts[-1] > level.entries.shape[1]:
        # With room to grow, which takes no memory until it is used.
        below = _with_room(data, below, min(most, 2 * below.starts[-1]))
    if not _is_streamed(data, level):
        return _partitioned(level, splits, below, places)
    by_row = ByRow.of(below, np.arange(len(below.tallies)), data.table.n_rows)

    def fill(slot: int) -> None:
        lay_out(data.entries[slot], by_row, below.starts, below.entries[slot])

    in_parallel(fill, range(len(data.entries)), data.entries.size)
    return below


def _with_room(data: SortedTable, level: Level, members: int) -> Level:
    return level._replace(entries=np.empty((len(data.entries), members), np.int64))


def _partitioned(level: Level, splits: Splits, below: Level, places: Array) -> Level:
    nodes, n_slots = np.flatnonzero(splits.column != LEAF), len(level.entries)
    # Shared-out members take more room than they had, and would overrun entries not yet read.
    overruns = below.entries is level.entries and bool(below.starts[-1] > _members(level, nodes).sum())
    _share_out(
        lambda slots: divide.partition(level, nodes, splits, below, places, slots, overruns),
        n_slots,
        n_slots * int(below.starts[-1]),
    )
    return below


def _is_streamed(data: SortedTable, level: Level) -> bool:
    return len(level.entries) < len(data.entries)


def _one_line(columns: Columns, level: Level) -> tuple[Columns, Level]:
    """A streamed level with room for one line of entries, in which every sorted column is looked for."""
    return (
        columns._replace(slot=np.where(columns.counted, columns.slot, 0)),
        level._replace(entries=np.empty((1, level.starts[-1]), np.int64)),
    )


def _with_chosen_entries(data: SortedTable, level: Level, chosen: Array) -> tuple[Columns, Level]:
    """A streamed level in which each node has the entries of the column that was chosen for it."""
    narrow, line = _one_line(data.columns, level)

    def fill(column: int) -> None:
        by_row = ByRow.of(level, np.flatnonzero(chosen == column), data.table.n_rows)
        lay_out(data.entries[data.columns.slot[column]], by_row, level.starts, line.entries[0])

    used = np.unique(chosen[chosen != LEAF])
    in_parallel(fill, used[~narrow.counted[used]], line.entries.size)
    return narrow, line


def _blank_figures(n_nodes: int, width: int) -> tuple[Array, Array, Array]:
    return np.zeros((n_nodes, width)), np.zeros(n_nodes), np.zeros(n_nodes)


def _work(columns: Columns, level: Level) -> Work:
    return work_for(columns.most_groups, level.tallies.shape[1])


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
    in_parallel(work, [nodes[run] for run in _runs(_members(level, nodes), threads * _PIECES)], cells)
    return None


def _runs(sizes: Array, count: int) -> list[slice]:
    """At most so many, with about the same sum each."""
    piece = (np.cumsum(sizes) - sizes / 2) * count // sizes.sum()
    return [slice(*ends) for ends in pairwise([0, *(np.flatnonzero(np.diff(piece)) + 1), len(sizes)])]
