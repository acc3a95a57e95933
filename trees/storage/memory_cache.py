"""What a process keeps in memory, and how much it may."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from django.conf import settings

from trees.core.data.sample import Sample
from trees.core.data.table import Array, Table
from trees.storage import memory_shares

Value = TypeVar("Value")
Blocks = dict[Hashable, int]  # the bytes of each piece of memory that a value holds, by the piece's identity

_ENTRY_BYTES = 1024
_used: ContextVar[set[Hashable] | None] = ContextVar("used", default=None)


def cache_limit(memory: int | None = None) -> int:
    """For a process that may hold so many bytes; by default, for a worker."""
    if settings.CACHE_BYTES is not None:
        return settings.CACHE_BYTES
    return (memory or memory_shares.limit_of(memory_shares.WORKER)) // 3


def of_arrays(*arrays: Array | None) -> Blocks:
    return {id(array): array.nbytes for array in arrays if array is not None}


def of_table(table: Table) -> Blocks:
    return of_arrays(*(column.values for column in table), *(column.levels for column in table))


def of_sample(sample: Sample | None) -> Blocks:
    if sample is None:
        return {}
    stakes = sample.stakes.arrays if sample.stakes else ()
    return of_table(sample.table) | of_arrays(sample.y, sample.weight, *stakes)


def of_fitted(table: Table) -> Blocks:
    """With the sorted order that the engine keeps for as long as the table lives."""
    return of_table(table) | {("sorted", id(table)): 8 * table.n_rows * len(table.columns)}


@dataclass
class _Entry:
    value: Any
    blocks: Blocks
    kin: set[Hashable]  # the keys of earlier entries with which it shares a block


@dataclass
class _Turn:
    """Lives while any thread wants the key, so that those who waited get even what is too large to keep."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    made: Any = None


class Cache:
    """Drops what was used longest ago. A block that several values hold is charged once."""

    def __init__(self, limit: int) -> None:
        self.limit, self.used = limit, 0
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()
        self._holders: dict[Hashable, set[Hashable]] = {}
        self._turns: WeakValueDictionary[Hashable, _Turn] = WeakValueDictionary()
        self._in_use: list[set[Hashable]] = []  # the keys of each job or request under way
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Any:
        with self._lock:
            if (entry := self._entries.get(key)) is None:
                return None
            self._touch(key)
            return entry.value

    def kept(self, key: Hashable, make: Callable[[], Value], size: Callable[[Value], int | Blocks]) -> Value:
        """What `make` gives, which one thread makes while the others wait."""
        with self._lock:
            turn = self._turns.setdefault(key, _Turn())
        with turn.lock:
            if turn.made is None:
                turn.made = self.get(key)
            if turn.made is None:
                turn.made = make()
                self._put(key, turn.made, size(turn.made))
            return turn.made

    @contextmanager
    def working(self) -> Iterator[None]:
        """What is used in this block stays until its end, up to twice the limit.

        Work on a table that is too large to keep would otherwise load it again at every step.
        """
        earlier = _used.set(keys := set[Hashable]())
        with self._lock:
            self._in_use.append(keys)
        try:
            yield
        finally:
            _used.reset(earlier)
            with self._lock:
                self._in_use = [one for one in self._in_use if one is not keys]
                self._trim()

    def clear(self) -> None:
        with self._lock:
            for key in [*self._entries]:
                self._drop(key)

    def _put(self, key: Hashable, value: Any, size: int | Blocks) -> None:
        shared, own = (size, 0) if isinstance(size, Mapping) else ({}, size)
        blocks = shared | {("entry", key): own + _ENTRY_BYTES}
        if value is None or sum(blocks.values()) > (1 if _used.get() is None else 2) * self.limit:
            return
        with self._lock:
            kin = {other for block in blocks for other in self._holders.get(block, ())}
            self._entries[key] = _Entry(value, blocks, kin)
            for block, n_bytes in blocks.items():
                self.used += 0 if block in self._holders else n_bytes
                self._holders.setdefault(block, set()).add(key)
            self._touch(key)
            self._trim()

    def _trim(self) -> None:
        for most, spared in ((self.limit, self._in_use), (2 * self.limit, [])):
            for key in [*self._entries] if self.used > most else ():
                if self.used > most and not any(key in keys for keys in spared):
                    self._drop(key)

    def _touch(self, key: Hashable) -> None:
        """With its kin: dropping those would free little, and making them again would hold it twice."""
        for one in (*self._entries[key].kin, key):
            if one in self._entries:
                self._entries.move_to_end(one)
                if (keys := _used.get()) is not None:
                    keys.add(one)

    def _drop(self, key: Hashable) -> None:
        for block, n_bytes in self._entries.pop(key).blocks.items():
            self._holders[block].remove(key)
            if not self._holders[block]:
                del self._holders[block]
                self.used -= n_bytes
