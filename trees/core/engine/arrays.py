"""The arrays that the grower's kernels share, and their vocabulary.

A tree grows a *level* at a time. A *member* is a row within a node; C4.5 can make several of one row.
A *key* stands for a value: ordinary values in order, then each special code, then the blank.
An *entry* packs a key and a member into one integer, so that a column sorts as plain integers.
A *tally* sums members: [rows, weight, the weight of each class], or [rows, weight, weighted target].
A *group* is the members of a node that share a key.
"""

from typing import NamedTuple

import numpy as np

from trees.core.data.table import Array

KEY_SHIFT = 32
MEMBER = 2**KEY_SHIFT - 1
CODES = 256  # keys that fit in a byte
BLOCKS = 256  # that a long run is scanned in, at most

ROWS, WEIGHT, SUMS = 0, 1, 2  # places in a tally
GINI, ENTROPY, ERROR, VARIANCE = range(4)

UNDECIDED = -1  # the branch of a blank in a split that does not learn one
MARGIN = 1e-6  # C4.5 takes closer figures as equal
NOISE = 1e-12  # the others do so only for what rounding can cause


class Columns(NamedTuple):
    """A column with few values is *counted* by its codes; any other is kept as sorted entries."""

    counted: Array
    categorical: Array
    slot: Array  # the column's line in `codes`, or in a level's `entries`
    n_ordinary: Array  # keys below this are ordinary
    n_special: Array
    special: Array  # [column, i]: the codes themselves
    codes: Array  # [row, slot], with spare slots up to whole words of eight bytes
    examples: Array  # [slot, code]: a row that has the code
    most_groups: int  # that a column can have apart from its ordinary numbers


class Level(NamedTuple):
    """The nodes of one depth. Node i has members starts[i] to starts[i + 1], and entries likewise."""

    starts: Array
    row: Array
    target: Array
    weight: Array  # empty when all are 1
    share: Array  # the fraction of its row that a member is; empty when all are whole
    entries: Array
    codes: Array  # [member, slot], so that a node's lie together; by row where there are shares
    label: Array  # the target in a byte, which stays in the cache; empty unless it is classes without weights
    tallies: Array
    centre: Array  # a numeric target's mean, which is taken off before summing to keep precision
    squares: Array  # a numeric target's squared distance from the centre


class Splitting(NamedTuple):
    """How splits are made. ID3, C4.5, C5.0 and CART differ only in this."""

    measure: int
    by_ratio: bool  # compare columns by gain ratio
    multiway: bool  # a branch for each category and special code
    quinlan: bool  # C4.5's minimum sides, MDL correction, average gain and fractional rows
    min_leaf: float
    seed: int  # for random cuts; negative for the best ones
    grouping: bool = False  # C5.0's: categories may share a branch of a multiway split
    by_bits: float = 0.0  # C5.0's: how far the bits that name a column take the average gain's place


class Work(NamedTuple):
    """One thread's scratch space."""

    groups: Array  # a tally for each
    keys: Array
    branch: Array  # where each group goes
    run: Array  # entries whose members are groups
    means: Array  # what `order` sorts groups by
    order: Array
    by_code: Array  # [column, code]: tallies of the columns that are counted together; all zero between uses
    pools: Array  # C5.0's tallies; all zero between uses too
    blocks: Array  # the tally left of each block of a run, then the block's reach and its cuts
    total: Array
    left: Array
    right: Array
    best: Array  # the left side of the best cut so far
    scale: Array


def read_only(values: Array) -> Array:
    """One type for a kernel, whatever the array came as: numba would compile again for each."""
    values = np.ascontiguousarray(values).view()
    values.setflags(write=False)
    return values
