"""Sending whole rows down a tree."""

from collections.abc import Sequence

import numpy as np

from trees.core.base.threads import in_parallel
from trees.core.data.features import Feature
from trees.core.data.table import Array, Table
from trees.core.engine.jit import inlined, kernel
from trees.core.engine.tree_structure import LEAF, Shape

_BLOCK_CELLS = 2**18  # a block of rows that stays in the processor's cache


def ends(shape: Shape, features: Sequence[Feature], table: Table) -> Array:
    shape, columns = tested_columns(shape, features, table)
    found = np.zeros(table.n_rows, np.int32)
    step = max(256, _BLOCK_CELLS // max(1, len(columns)))

    def walk_block(start: int) -> None:
        rows = slice(start, start + step)
        walk(shape, np.stack([column[rows] for column in columns]), found[rows])

    if columns:
        in_parallel(walk_block, range(0, table.n_rows, step), table.n_rows * len(columns))
    return found


def tested_columns(shape: Shape, features: Sequence[Feature], table: Table) -> tuple[Shape, list[Array]]:
    """The values of the columns that a shape tests, and the shape renumbered to match them."""
    used = np.unique(shape.feature[~shape.is_leaf])
    feature = np.where(shape.is_leaf, LEAF, np.searchsorted(used, shape.feature)).astype(np.int32)
    # Copies, since numba would compile again for read-only arrays.
    shape = Shape(feature, *(part.copy() for part in shape[1:]))
    return shape, [table[features[i].name].coded_as(features[i]) for i in used]


@inlined
def branch_of(shape: Shape, node: int, value: float) -> int:
    """The branch that a value takes at a node. Shape says how."""
    if np.isnan(value):
        return shape.blank[node]
    low, high, first = shape.first_route[node], shape.first_route[node + 1], shape.first_child[node]
    # A plain cut is decided without a jump, which the processor would mispredict half the time.
    if low == high and shape.first_child[node + 1] == first + 2 and shape.high[first + 1] > shape.high[first]:
        return np.int32(value > shape.high[first])
    while low < high:
        middle = (low + high) >> 1
        if shape.route_value[middle] == value:
            return shape.route_branch[middle]
        if shape.route_value[middle] < value:
            low = middle + 1
        else:
            high = middle
    for child in range(first, shape.first_child[node + 1]):
        if value <= shape.high[child]:
            return child - first
    return shape.other[node]


@kernel
def walk(shape: Shape, values: Array, found: Array) -> None:
    """Takes one step with every row in turn, so that the processor overlaps their waits for memory."""
    walking = np.arange(len(found)).astype(np.uint32)
    count = len(found)
    while count:
        still = np.uint64(0)
        for i in range(count):
            row = walking[i]
            node = np.uint32(found[row])
            value = values[np.uint32(shape.feature[node]), row]
            found[row] = child = np.uint32(shape.first_child[node] + branch_of(shape, node, value))
            walking[still] = row
            still += np.uint64(shape.feature[child] != LEAF)
        count = np.int64(still)


@kernel
def branches_for(shape: Shape, row: Array) -> Array:
    """The branch that one row would take at every node."""
    branches = shape.blank.copy()
    for node in range(len(branches)):
        if shape.feature[node] != LEAF:
            branches[node] = branch_of(shape, node, row[shape.feature[node]])
    return branches
