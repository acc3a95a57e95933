"""Sorting each column once. Every tree, fold and depth on a table then keeps that order."""

from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from trees.core.base.threads import in_parallel
from trees.core.data.table import Array, Column, Table
from trees.core.engine.arrays import CODES, KEY_SHIFT, MEMBER, Columns, read_only
from trees.core.engine.buckets import sort
from trees.core.engine.jit import inlined, inner, kernel

_SLOTS = 2048  # of the hash table that finds few values; mostly empty, so a look-up rarely takes two steps
_TOP = np.iinfo(np.int64).max
_orders: WeakKeyDictionary[Table, tuple[Columns, Array]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class SortedTable:
    table: Table
    columns: Columns
    entries: Array  # [slot, position], with rows as members
    disposable: bool = False  # made for one tree, which may overwrite the entries instead of copying them

    @classmethod
    def of(cls, given: Table, *, disposable: bool = False) -> "SortedTable":
        table = Table(tuple(column.searched for column in given), given.n_rows)
        n_rows, cells = table.n_rows, table.n_rows * len(table.columns)
        # Counting walks every code at every node, which pays only if there are far more rows than codes.
        most = min(CODES - 1, max(16, n_rows // 32))
        few = in_parallel(lambda column: _few_values(column, most), table, cells)
        counted = np.array([found is not None for found in few])
        slot = np.where(counted, np.cumsum(counted), np.cumsum(~counted)) - 1
        n_special = np.array([len(column.special) for column in table])
        columns = Columns(
            counted,
            np.array([not column.kind.ordered for column in table]),
            slot,
            np.zeros(len(counted), np.int64),
            n_special,
            np.array([[*c.special, *[0.0] * (n_special.max() - len(c.special))] for c in table], float),
            np.empty((n_rows, -(-counted.sum() // 8) * 8), np.uint8),
            np.zeros((counted.sum(), CODES), np.int64),
            1 + max(len(column.levels or column.special) for column in table),
        )
        entries = np.empty((len(counted) - counted.sum(), n_rows), np.int64)
        by_slot = np.empty((counted.sum(), n_rows), np.uint8)

        def fill(i: int) -> None:
            column, found = table.columns[i], few[i]
            if found is None:
                columns.n_ordinary[i] = sort_column(column, entries[slot[i]])
            else:
                columns.n_ordinary[i] = _code(column, *found, by_slot[slot[i]], columns.examples[slot[i]])

        in_parallel(fill, range(len(counted)), cells)
        _turn(by_slot, columns.codes)
        return cls(given, columns, entries, disposable)

    @classmethod
    def kept(cls, table: Table) -> "SortedTable":
        """Sorted only once, for as long as the table lives."""
        if table not in _orders:
            made = cls.of(table)
            _orders[table] = made.columns, made.entries
        return cls(table, *_orders[table])

    @cached_property
    def searched(self) -> Array:
        """The columns, with the counted ones first."""
        return np.argsort(~self.columns.counted, kind="stable").astype(np.int32)

    @cached_property
    def n_values(self) -> int:
        """The entries that are not blank."""
        blank_keys = (self.columns.n_ordinary + self.columns.n_special)[~self.columns.counted]
        return sum(
            int(line.searchsorted(key << KEY_SHIFT))
            for line, key in zip(self.entries, blank_keys, strict=True)
        )


def _few_values(column: Column, most: int) -> tuple[Array, Array] | None:
    """Codes in any order, and for numbers a row that has each; None if there are too many values."""
    if column.levels is not None:
        return (column.values, np.zeros(0, np.int64)) if len(column.levels) <= most else None
    codes, examples = np.empty(len(column), np.uint8), np.empty(max(0, most - len(column.special)), np.int64)
    found = _find_few(read_only(column.values).view(np.int64), codes, examples)
    return (codes, examples[:found]) if found >= 0 else None


def _code(column: Column, found: Array, rows: Array, codes: Array, examples: Array) -> int:
    if column.levels is not None:
        codes[:] = np.where(found < 0, len(column.levels), found)
        return len(column.levels)
    values = column.values[rows]
    ordinary = ~np.isnan(values)
    for code in column.special:
        ordinary &= values != code
    distinct = np.unique(values[ordinary])
    keys = np.where(
        ordinary, distinct.searchsorted(values), len(distinct) + np.searchsorted(column.special, values)
    )
    examples[keys] = rows
    _look_up(keys, found, codes)
    return len(distinct)


def sort_column(column: Column, entries: Array) -> int:
    if column.levels is not None:
        keys = np.where(column.values < 0, len(column.levels), column.values).astype(np.int64)
        entries[:] = keys << KEY_SHIFT | np.arange(len(keys))
        sort(entries)
        return len(column.levels)
    # The row replaces the last bits of each value, so that there is one array to sort and not two.
    values, row_bits = read_only(column.values), len(column).bit_length()
    rounded = _pack(values, values.view(np.int64), np.array(column.special, float), row_bits, entries)
    sort(entries)
    _rank(values.view(np.int64), len(column.special), row_bits, rounded, entries)
    return len(column)


@kernel
def _find_few(bits: Array, codes: Array, examples: Array) -> int:
    held, code_of = np.zeros(_SLOTS, np.int64), np.full(_SLOTS, -1, np.int64)
    found = 0
    for row in range(len(bits)):
        value = bits[row]
        slot = np.int64((np.uint64(value ^ (value >> 32)) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(53))
        while code_of[slot] >= 0 and held[slot] != value:
            slot = (slot + 1) & (_SLOTS - 1)
        if code_of[slot] < 0:
            if found == len(examples):
                return -1
            held[slot], code_of[slot], examples[found] = value, found, row
            found += 1
        codes[row] = code_of[slot]
    return found


@kernel
def _look_up(keys: Array, found: Array, codes: Array) -> None:
    for row in range(len(codes)):
        codes[row] = keys[found[row]]


@kernel
def _turn(by_slot: Array, by_row: Array) -> None:
    """numpy takes several times as long to transpose bytes."""
    for start in range(0, len(by_row), 256):
        block = by_row[start : start + 256]
        for slot in range(len(by_slot)):
            own = by_slot[slot, start:]
            for row in range(len(block)):
                block[row, slot] = own[row]


@inlined
def _ordered(bits: int) -> int:
    """A float's bits as an integer that sorts as it does. The two zeros are one."""
    return bits if bits >= 0 else -(bits & _TOP)


@kernel
def _pack(values: Array, bits: Array, special: Array, row_bits: int, packed: Array) -> bool:
    """Integers that sort as the values do, with special codes and then blanks above every number.

    Gives whether any value lost bits to its row.
    """
    top, seen = _TOP >> row_bits, 0
    for row in range(len(values)):
        ordered = _ordered(bits[row])
        packed[row] = (top if np.isnan(values[row]) else ordered >> row_bits) << row_bits | row
        seen |= ordered
    for i in range(len(special)):
        for row in range(len(values)):
            if values[row] == special[i]:
                packed[row] = (top - len(special) + i) << row_bits | row
    return seen & ((1 << row_bits) - 1) != 0


@kernel
def _rank(bits: Array, n_special: int, row_bits: int, rounded: bool, packed: Array) -> None:
    """Turn sorted packed values into entries."""
    n_rows, mask, first_special = len(packed), (1 << row_bits) - 1, (_TOP >> row_bits) - n_special
    end = n_rows
    while end > 0 and packed[end - 1] >> row_bits >= first_special:
        end -= 1
        packed[end] = (n_rows + (packed[end] >> row_bits) - first_special) << KEY_SHIFT | packed[end] & mask
    key, previous, i = -1, _TOP, 0
    while i < end:
        prefix, row = packed[i] >> row_bits, packed[i] & mask
        if rounded and prefix == previous and _ordered(bits[row]) != _ordered(bits[packed[i - 1] & mask]):
            start, stop = i - 1, i + 1
            while start and packed[start - 1] >> KEY_SHIFT == key:
                start -= 1
            while stop < end and packed[stop] >> row_bits == prefix:
                stop += 1
            key, i = _rank_exactly(bits, packed[start:stop], mask, key), stop
        else:
            key += prefix != previous
            packed[i], previous, i = key << KEY_SHIFT | row, prefix, i + 1


@inner
def _rank_exactly(bits: Array, run: Array, mask: int, key: int) -> int:
    """Rank values that differ only in the bits that they lost, from `key` up. Gives the last key."""
    rows, exact = np.empty(len(run), np.int64), np.empty(len(run), np.int64)
    for i in range(len(run)):
        rows[i] = run[i] & mask
        exact[i] = (_ordered(bits[rows[i]]) & mask) << KEY_SHIFT | i
    sort(exact)
    for i in range(len(run)):
        key += i > 0 and exact[i] >> KEY_SHIFT != exact[i - 1] >> KEY_SHIFT
        run[i] = key << KEY_SHIFT | rows[exact[i] & MEMBER]
    return key
