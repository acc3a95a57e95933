"""Summing a node's members into groups."""

import numpy as np

from trees.core.data.table import Array
from trees.core.engine.arrays import CODES, KEY_SHIFT, MEMBER, ROWS, SUMS, WEIGHT, Level, Work
from trees.core.engine.criteria import assign, clear
from trees.core.engine.jit import inlined, tight_kernel


def new_work(most_groups: int, width: int) -> Work:
    most = max(CODES, most_groups) + 2  # the two sides of a cut join the groups in a multiway split
    keys, branch, run, order = np.empty((4, most), np.int64)
    # Padded, so that two threads' tallies never share a cache line.
    tallies = np.empty((5, width + 16))[:, :width]
    return Work(
        np.empty((most, width)), keys, branch, run, np.empty(most), order, np.zeros((CODES, width)), *tallies
    )


@inlined
def add_member(tally: Array, level: Level, member: int, centre: float) -> None:
    weight = level.weight[member] if len(level.weight) else 1.0
    tally[ROWS] += level.share[member] if len(level.share) else 1.0
    tally[WEIGHT] += weight
    if len(tally) == SUMS + 1:
        tally[SUMS] += weight * (level.target[member] - centre)
    else:
        tally[SUMS + int(level.target[member])] += weight


@inlined
def tally_codes(level: Level, node: int, codes: Array, n_keys: int, work: Work) -> int:
    """Group a counted column, in order of key. Gives the number of groups."""
    by_code, centre = work.by_code, level.centre[node]
    start, stop = np.uint64(level.starts[node]), np.uint64(level.starts[node + 1])
    n_listed, is_small = 0, np.int64(stop - start) * 3 < n_keys
    # With unweighted classes one addition a member is enough.
    classes_only = not is_small and len(level.weight) == 0 and by_code.shape[1] > SUMS + 1
    if classes_only:
        for member in range(start, stop):
            by_code[codes[level.row[member]], np.uint32(SUMS + level.target[member])] += 1.0
    else:
        for member in range(start, stop):
            code = codes[level.row[member]]
            # A small node lists its keys, instead of looking through them all.
            if is_small and by_code[code, ROWS] == 0:
                n_listed = _insert(work.keys, n_listed, np.int64(code))
            add_member(by_code[code], level, member, centre)
    n_groups = 0
    for i in range(n_listed if is_small else n_keys):
        key = work.keys[i] if is_small else i
        tally = by_code[key]
        if classes_only:
            for k in range(SUMS, len(tally)):
                tally[ROWS] += tally[k]
            tally[WEIGHT] = tally[ROWS]
        if tally[ROWS] > 0:
            assign(work.groups[n_groups], tally)
            clear(tally)
            work.keys[n_groups] = key
            n_groups += 1
    return n_groups


@inlined
def _insert(keys: Array, count: int, key: int) -> int:
    place = count
    while place and keys[place - 1] > key:
        keys[place] = keys[place - 1]
        place -= 1
    keys[place] = key
    return count + 1


@inlined
def tally_entries(level: Level, node: int, entries: Array, work: Work) -> int:
    """Group sorted entries. Gives the number of groups."""
    n_groups = 0
    for entry in entries:
        if n_groups == 0 or work.keys[n_groups - 1] != entry >> KEY_SHIFT:
            clear(work.groups[n_groups])
            work.keys[n_groups] = entry >> KEY_SHIFT
            n_groups += 1
        add_member(work.groups[n_groups - 1], level, entry & MEMBER, level.centre[node])
    return n_groups


@tight_kernel
def tally_branches(level: Level, branch: Array, blank: Array, tallies: Array) -> None:
    """Sum the first node's members by branch. Those whose row is marked blank go in the last tally."""
    for member in range(np.uint64(level.starts[1])):
        part = len(tallies) - 1 if len(blank) and blank[level.row[member]] else branch[member]
        add_member(tallies[part], level, member, level.centre[0])
