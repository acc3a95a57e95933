"""Choosing each node's split, and giving every member its branch."""

from typing import NamedTuple

import numpy as np

from trees.core.data.table import Array
from trees.core.engine.arrays import (
    KEY_SHIFT,
    MARGIN,
    MEMBER,
    UNDECIDED,
    WEIGHT,
    Columns,
    Level,
    Splitting,
    Work,
)
from trees.core.engine.jit import tight, tight_kernel
from trees.core.engine.search import Found, Values, best_split, gather, tolerance
from trees.core.engine.subsets import NO_GAIN
from trees.core.engine.tally import code_of, count_codes
from trees.core.engine.tree_structure import LEAF

GAIN, INFORMATION, BRANCHES = range(3)
NEAR_AVERAGE = 1e-3  # C4.5 lets in gains this far below the average


class Splits(NamedTuple):
    """The splits of one level. The first five are chosen, and `settle` fills in the rest."""

    column: Array  # for each node of the level; LEAF if it does not split
    measure: Array
    to_beat: Array  # no more than the gain of its split
    first_child: Array
    first_route: Array  # room for as many routes as the node can need
    blank: Array
    other: Array
    cut_rows: Array  # [node]: a row just below the cut and one just above; -1 if there is no cut
    route_value: Array
    route_branch: Array  # -1 where the room was not needed
    high: Array  # for each child: infinity if it takes the highest ordinary numbers, else NaN
    size: Array  # for each child: its members
    part: Array  # for each child: its share of the weight that has a branch of its own
    branch: Array  # for each member


@tight_kernel
def search(
    columns: Columns,
    level: Level,
    splitting: Splitting,
    nodes: Array,
    among: Array,
    found: Array,
    leading: Array,
    work: Work,
) -> None:
    """Put the best split of some columns, the counted ones first, at each node in found[i, column].

    Unless it is empty, `leading` keeps each node's highest gain so far, and a column that cannot match
    it may be left without a split. Threads may overwrite each other's there, which only costs time.
    """
    for i in range(len(nodes)):
        for j in range(len(among)):
            column, place = np.int64(among[j]), j % len(work.by_code)
            if place == 0:
                count_codes(columns, level, nodes[i], among[j : j + len(work.by_code)], work)
            values = gather(columns, level, nodes[i], column, place, work)
            to_beat = leading[i] if len(leading) else NO_GAIN
            split = best_split(level, nodes[i], column, values, splitting, to_beat, work)
            found[i, column, GAIN], found[i, column, INFORMATION] = split.gain, split.information
            found[i, column, BRANCHES] = split.branches
            if len(leading) and split.gain > leading[i]:
                leading[i] = split.gain


@tight_kernel
def choose(
    level: Level, splitting: Splitting, nodes: Array, averaged: Array, found: Array, chosen: Array
) -> None:
    """The winning column at each of the nodes, or LEAF. The leftmost of equals wins."""
    for i in range(len(nodes)):
        least, best, close = NO_GAIN, NO_GAIN, tolerance(level, nodes[i], splitting)
        if splitting.quinlan:
            least = least_gain(found[i, :, GAIN], averaged, level.tallies[nodes[i], WEIGHT], splitting)
            least, best = least - (MARGIN if splitting.grouping else NEAR_AVERAGE), 0.0
        chosen[i] = LEAF
        for column in range(found.shape[1]):
            score, information = found[i, column, GAIN], found[i, column, INFORMATION]
            if score > NO_GAIN and score >= least:
                if splitting.by_ratio:
                    score = score / information if information > close else 0.0
                if score > best + close:
                    best, chosen[i] = score, column


@tight_kernel
def least_gain(gains: Array, averaged: Array, weight: float, splitting: Splitting) -> float:
    """What a column must gain to be considered: the average, or nearly the bits that it takes to name one."""
    total, count = 0.0, 0
    for column in range(len(gains)):
        if averaged[column] and gains[column] > NO_GAIN:
            total, count = total + gains[column], count + 1
    if not count:
        return np.inf
    return (1 - splitting.by_bits) * total / count + splitting.by_bits * 0.9 * np.log2(count) / weight


@tight_kernel
def settle(
    columns: Columns, level: Level, splitting: Splitting, nodes: Array, splits: Splits, work: Work
) -> None:
    """Work out the chosen splits in full. Searching one column again is cheaper than keeping them all."""
    for node in nodes:
        column = np.int64(splits.column[node])
        count_codes(columns, level, node, splits.column[node : node + 1], work)
        values = gather(columns, level, node, column, np.int64(0), work)
        own = Splitting(splits.measure[node], *splitting[1:])
        found = best_split(level, node, column, values, own, splits.to_beat[node], work)
        if columns.counted[column]:
            _send_by_code(columns, level, node, values, found, work, splits)
        else:
            _send_by_entry(columns, level, node, values, found, work, splits)
        _weigh(level, node, splitting, splits)
        _describe(columns, node, values, found, splitting, work, splits)


@tight
def _send_by_code(
    columns: Columns, level: Level, node: int, values: Values, found: Found, work: Work, splits: Splits
) -> None:
    slot, by_code = columns.slot[splits.column[node]], work.run
    for group in range(values.stop):
        above = 0 < found.position <= group
        by_code[work.keys[group]] = above if group < values.first else work.branch[group]
    for member in range(np.uint64(level.starts[node]), np.uint64(level.starts[node + 1])):
        splits.branch[member] = by_code[code_of(level, member, slot)]
    if found.position:
        for side in range(2):
            splits.cut_rows[node, side] = columns.examples[slot, work.keys[found.position - 1 + side]]


@tight
def _send_by_entry(
    columns: Columns, level: Level, node: int, values: Values, found: Found, work: Work, splits: Splits
) -> None:
    run, group = values.run, 0
    for i in range(len(run)):
        splits.branch[run[i] & MEMBER] = 0 < found.position <= i
    entries = level.entries[columns.slot[splits.column[node]]]
    for entry in entries[level.starts[node] + len(run) : level.starts[node + 1]]:
        group += entry >> KEY_SHIFT != work.keys[group]
        splits.branch[entry & MEMBER] = work.branch[group]
    if found.position:
        for side in range(2):
            splits.cut_rows[node, side] = level.row[run[found.position - 1 + side] & MEMBER]


@tight
def _weigh(level: Level, node: int, splitting: Splitting, splits: Splits) -> None:
    """Size the children, find the heaviest, and deal with the blanks that have no branch."""
    children = slice(splits.first_child[node], splits.first_child[node + 1])
    size, part, undecided = splits.size[children], splits.part[children], 0
    members = range(np.uint64(level.starts[node]), np.uint64(level.starts[node + 1]))
    if len(size) == 2 and not len(level.weight):  # in registers, which is several times as fast
        right = 0
        for member in members:
            right += splits.branch[member] == 1
            undecided += splits.branch[member] == UNDECIDED
        size[0], size[1] = level.starts[node + 1] - level.starts[node] - right - undecided, right
    else:
        for member in members:
            own = splits.branch[member]
            if own == UNDECIDED:
                undecided += 1
            else:
                size[own] += 1
                if len(level.weight):
                    part[own] += level.weight[member]
    if not len(level.weight):
        for branch in range(len(size)):
            part[branch] = size[branch]
    heaviest = to_shares(part)
    splits.blank[node] = splits.other[node] = heaviest
    if undecided and splitting.quinlan:
        for branch in range(len(size)):
            size[branch] += undecided if part[branch] > MARGIN else 0
    elif undecided:
        size[heaviest] += undecided
        for member in members:
            if splits.branch[member] == UNDECIDED:
                splits.branch[member] = heaviest


@tight
def to_shares(weights: Array) -> int:
    """Turn the branches' weights into shares (equal ones if there is no weight). Gives the heaviest."""
    total, heaviest = 0.0, 0
    for weight in weights:
        total += weight
    for branch in range(len(weights)):
        weights[branch] = weights[branch] / total if total > 0 else 1 / len(weights)
        if weights[branch] > weights[heaviest] + 1e-10:
            heaviest = branch
    return heaviest


@tight
def _describe(
    columns: Columns,
    node: int,
    values: Values,
    found: Found,
    splitting: Splitting,
    work: Work,
    splits: Splits,
) -> None:
    """Write the split down in the terms of Shape, for values that this node has not seen too."""
    column, room = splits.column[node], slice(splits.first_route[node], splits.first_route[node + 1])
    value, branch, categorical = (
        splits.route_value[room],
        splits.route_branch[room],
        columns.categorical[column],
    )
    if not categorical:
        last = np.int64(found.position > 0) if len(values.run) or splitting.multiway else splits.other[node]
        splits.high[splits.first_child[node] + last] = np.inf
    by_group = not splitting.multiway or (categorical and splitting.grouping)
    if not (by_group and categorical):
        for i in range(len(value)):
            value[i] = i if categorical else columns.special[column, i]
            branch[i] = found.branches - len(value) + i if splitting.multiway else splits.other[node]
    if by_group:
        for group in range(values.first, values.stop):
            if work.keys[group] == values.blank_key:
                splits.blank[node] = splits.other[node] if splitting.multiway else work.branch[group]
            elif categorical:
                value[group], branch[group] = work.keys[group], work.branch[group]
            else:
                branch[work.keys[group] - values.n_ordinary] = work.branch[group]
