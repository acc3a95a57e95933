"""Summing a node's members into groups."""

import threading
from typing import Any

import numpy as np

from trees.core.data.table import Array
from trees.core.engine.arrays import (
    BLOCKS,
    CODES,
    KEY_SHIFT,
    MEMBER,
    ROWS,
    SUMS,
    WEIGHT,
    Columns,
    Level,
    Work,
)
from trees.core.engine.criteria import assign, clear
from trees.core.engine.jit import inlined, tight, tight_kernel
from trees.core.engine.machine import lowest_bit

_TOGETHER = 96  # figures for each code, over the columns that are counted in one pass
_MOST_KEPT = 2**16  # figures
_WORD = 32  # bits
_own = threading.local()


def work_for(most_groups: int, width: int) -> Work:
    """This thread's own."""
    most = max(CODES, most_groups) + 2  # the two sides of a cut join the groups in a multiway split
    if (work := getattr(_own, "work", None)) is None or work.groups.shape != (most, width):
        keys, branch, run, order = np.empty((4, most), np.int64)
        by_code = np.zeros((max(1, _TOGETHER // width), CODES, width))
        pools, blocks = np.zeros((CODES, width)), np.empty((BLOCKS + 1, width + 2))
        # Padded, so that two threads' tallies never share a cache line.
        tallies = np.empty((5, width + 16))[:, :width]
        work = Work(
            np.empty((most, width)),
            keys,
            branch,
            run,
            np.empty(most),
            order,
            by_code,
            pools,
            blocks,
            *tallies,
        )
        _own.work = work if most * width < _MOST_KEPT else None
    return work


@inlined
def add_member(tally: Array, level: Level, member: int, centre: float) -> None:
    weight = level.weight[member] if len(level.weight) else 1.0
    tally[ROWS] += level.share[member] if len(level.share) else 1.0
    tally[WEIGHT] += weight
    if len(tally) == SUMS + 1:
        tally[SUMS] += weight * (level.target[member] - centre)
    else:
        tally[SUMS + int(level.target[member])] += weight


@tight
def count_codes(columns: Columns, level: Level, node: int, among: Array, work: Work) -> None:
    """Fill `work.by_code` for the counted columns, which must come first and be in neighbouring slots."""
    n_counted, by_code, centre = 0, work.by_code, level.centre[node]
    while n_counted < len(among) and columns.counted[among[n_counted]]:
        n_counted += 1
    first, members = np.uint64(columns.slot[among[0]]), _members(level, node)
    if n_counted and len(level.label):
        for member in members:
            place = np.uint32(SUMS + np.int64(level.label[member]))
            for i in range(np.uint64(n_counted)):
                by_code[i, level.codes[member, first + i], place] += 1.0
    elif n_counted:
        for member in members:
            for i in range(np.uint64(n_counted)):
                code = code_of(level, member, first + i)
                add_member(by_code[i, code], level, member, centre)


@inlined
def code_of(level: Level, member: int, slot: int) -> Any:
    return level.codes[np.uint64(level.row[member]) if len(level.share) else member, np.uint64(slot)]


@inlined
def _members(level: Level, node: int) -> range:
    return range(np.uint64(level.starts[node]), np.uint64(level.starts[node + 1]))


@inlined
def tally_codes(level: Level, node: int, slot: int, by_code: Array, n_keys: int, work: Work) -> int:
    """Turn a column's counted codes into groups, in order of key. Gives the number of groups."""
    n_groups, seen = 0, work.run
    # A small node marks its keys, instead of looking through them all.
    is_small = level.starts[node + 1] - level.starts[node] < n_keys
    for i in range(CODES // _WORD):
        seen[i] = 0 if is_small else (1 << min(_WORD, max(0, n_keys - i * _WORD))) - 1
    if is_small:
        for member in _members(level, node):
            code = np.int64(code_of(level, member, slot))
            seen[code // _WORD] |= 1 << code % _WORD
    for i in range(CODES // _WORD):
        word = seen[i]
        while word:
            key, word = i * _WORD + lowest_bit(word), word & (word - 1)
            tally = by_code[np.uint64(key)]
            if len(level.label):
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
