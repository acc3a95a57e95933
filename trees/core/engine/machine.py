"""Processor instructions that numba would not choose, as plain Python. `instructions` compiles them."""

from typing import Any

from trees.core.data.table import Array

AHEAD, FAR_AHEAD = 48, 256  # entries: how early to fetch what they point to, and themselves


def lowest_bit(word: Any) -> int:
    """The place of the lowest 1."""
    return (int(word) & -int(word)).bit_length() - 1


def add_four(sums: Array, place: int, values: Array, source: int) -> None:
    """Add four neighbours at once. The arrays are contiguous float64, and taken as flat."""
    sums.reshape(-1)[place : place + 4] += values.reshape(-1)[source : source + 4]


def prefetch(values: Array, place: int) -> None:
    """Start to bring a value into the cache. The array is taken as flat, and the place may lie beyond it."""
