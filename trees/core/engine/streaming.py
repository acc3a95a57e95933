"""A level's entries, made a column at a time from the table's sorted order.

C4.5 sends a blank down every branch, so a level can have many times more members than the table has rows.
Such a level is *streamed*: it holds no entries, and each column's are made when they are needed.
They come out in the very order that partitioning gives.
"""

from typing import NamedTuple

import numpy as np

from trees.core.data.table import Array
from trees.core.engine.arrays import KEY_SHIFT, MEMBER, Level
from trees.core.engine.jit import kernel


class ByRow(NamedTuple):
    """Some nodes' members. Those of row i are members[first[i]:first[i + 1]], each packed with its node."""

    first: Array
    members: Array

    @classmethod
    def of(cls, level: Level, nodes: Array, n_rows: int) -> "ByRow":
        count = (level.starts[nodes + 1] - level.starts[nodes]).sum()
        by_row = cls(np.zeros(n_rows + 1, np.uint32), np.empty(count, np.int64))
        _group(level, nodes, by_row)
        return by_row


@kernel
def _group(level: Level, nodes: Array, by_row: ByRow) -> None:
    """A counting sort. Each row's place starts at its end, and moves down to its beginning."""
    first = by_row.first
    for node in nodes:
        for member in range(level.starts[node], level.starts[node + 1]):
            first[level.row[member]] += 1
    for row in range(1, len(first)):
        first[row] += first[row - 1]
    for node in nodes:
        for member in range(level.starts[node], level.starts[node + 1]):
            first[level.row[member]] -= 1
            by_row.members[first[level.row[member]]] = node << KEY_SHIFT | member


@kernel
def lay_out(sorted_rows: Array, by_row: ByRow, starts: Array, out: Array) -> None:
    """Write one column's entries for the nodes of `by_row`, given its entries for the whole table."""
    cursor = starts.astype(np.uint64)
    for entry in sorted_rows:
        key, row = entry & ~MEMBER, np.uint64(entry & MEMBER)
        for i in range(np.uint64(by_row.first[row]), np.uint64(by_row.first[row + np.uint64(1)])):
            node = np.uint64(by_row.members[i] >> KEY_SHIFT)
            out[cursor[node]] = key | by_row.members[i] & MEMBER
            cursor[node] += np.uint64(1)
