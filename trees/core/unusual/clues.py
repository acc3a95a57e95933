"""A *clue* is one way in which some rows stand apart by more than chance. These are of single columns."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from trees.core.data.features import Kind
from trees.core.data.table import Array, Column
from trees.core.stats.histogram import few_values
from trees.core.unusual.tails import RARE, beyond_chance, logarithms, rare_among, z_scores

_FEW = 12  # numbers, that count as categories in a combination
_SLICES = 6  # of any other numbers
_MOST_GROUPS = 50
_SAME = 0.8  # of a clue's rows


@dataclass(frozen=True, eq=False)
class Clue:
    columns: tuple[str, ...]
    rows: Array
    z: Array  # how far out each of them is

    def among(self, places: Array) -> "Clue":
        """In a part of the table, given each row's place there or -1."""
        kept = places[self.rows] >= 0
        return Clue(self.columns, places[self.rows[kept]], self.z[kept])

    @classmethod
    def of_rarity(cls, columns: tuple[str, ...], rows: Array, times: Array | float, least: float) -> "Clue":
        """For rows that are so many times rarer than others. The scale is a convention, beside that of z."""
        return cls(columns, rows, np.broadcast_to(least + np.log(times) / 2, rows.shape))


def distinct(clues: Iterable[Clue]) -> list[Clue]:
    """Without those that only repeat a stronger one on a shared column, which would count it twice."""
    kept: list[Clue] = []
    for clue in sorted(clues, key=lambda clue: (len(clue.columns) > 1, -np.median(clue.z))):
        rivals = (other for other in kept if {*other.columns} & {*clue.columns})
        if not any(np.isin(clue.rows, other.rows).mean() >= _SAME for other in rivals):
            kept.append(clue)
    return kept


def strongest(clues: Sequence[Clue], n_rows: int) -> tuple[Array, Array]:
    """Each row's highest z, and the position of the clue that gives it, or -1."""
    z, which = np.zeros(n_rows), np.full(n_rows, -1)
    for i, clue in enumerate(clues):
        higher = clue.z > z[clue.rows]
        z[clue.rows[higher]], which[clue.rows[higher]] = clue.z[higher], i
    return z, which


@dataclass(frozen=True, eq=False)
class Studied:
    """A column, as the clues see it."""

    column: Column

    @cached_property
    def _logs(self) -> Array | None:
        return logarithms(self.column.amounts) if self.column.kind is Kind.NUMBER else None

    @cached_property
    def amounts(self) -> Array:
        """NaN for blanks and special codes."""
        if self._logs is not None:
            return self._logs
        return self.column.amounts if self.column.special else self.column.values

    def z_among(self, rows: Array | slice) -> Array:
        return z_scores(self.amounts[rows], are_logs=self._logs is not None)

    @cached_property
    def states(self) -> Array:
        """From 0: a category; or for a number, whether it is blank, a special code or an amount."""
        column = self.column
        if not column.kind.ordered:
            return column.values + 1
        states = np.where(column.blank, 0, len(column.special) + 1).astype(np.int32)
        for state, code in enumerate(column.special, 1):
            states[column.values == code] = state
        return states

    @cached_property
    def is_continuous(self) -> bool:
        return self.column.kind.ordered and few_values(self.column, _FEW) is None

    @cached_property
    def groups(self) -> Array:
        """From 0: the states, with the amounts in slices. Those that are too small to compare are -1."""
        return self._sliced(np.arange(1, _SLICES) / _SLICES)

    @cached_property
    def slicings(self) -> list[Array]:
        """For a continuous column, also slices that are shifted by a half."""
        shifted = np.arange(1.5, _SLICES - 1) / _SLICES
        return [self.groups, self._sliced(shifted)] if self.is_continuous else [self.groups]

    def _sliced(self, shares: Array) -> Array:
        column = self.column.searched if self.column.order else self.column
        groups = self.states if column is self.column else 1 - column.blank
        if column.kind.ordered and (known := ~np.isnan(amounts := column.amounts)).any():
            few = few_values(column, _FEW)
            cuts = np.quantile(amounts[known], shares) if few is None else few
            groups = groups + np.where(known, np.searchsorted(cuts, amounts), 0)
        is_large = np.bincount(groups) > len(groups) / _MOST_GROUPS
        return np.where(is_large, is_large.cumsum() - 1, -1).astype(np.int8)[groups]

    @cached_property
    def clues(self) -> list[Clue]:
        found = [self._rare(), *(self._extremes() if self.column.kind.ordered else ())]
        return [clue for clue in found if len(clue.rows)]

    @cached_property
    def ordinary(self) -> Array:
        """A mask of the rows about which it has nothing to say on its own."""
        mask = np.ones(len(self.column), bool)
        for clue in self.clues:
            mask[clue.rows] = False
        return mask

    def _rare(self) -> Clue:
        counts = np.bincount(self.states)
        rows = np.flatnonzero(rare_among(counts)[self.states])
        own = counts[self.states]
        return Clue.of_rarity((self.column.name,), rows, np.median(own) / own[rows], 1.5)

    def _extremes(self) -> Iterator[Clue]:
        amounts, name = self.amounts, (self.column.name,)
        if not (known := int(np.count_nonzero(~np.isnan(amounts)))):
            return
        z, middle = self.z_among(slice(None)), np.nanquantile(amounts, 0.5, method="lower")
        for sign in (1, -1):
            side = np.flatnonzero(sign * (amounts - middle) > 0)
            if 0 < len(side) <= RARE * known:  # nearly all rows have one value, such as 0
                further = np.sort(sign * amounts[side])
                as_far = len(side) - np.searchsorted(further, sign * amounts[side])
                yield Clue.of_rarity(name, side, known / np.sqrt(as_far * len(side)), 1.5)
            else:
                rows = beyond_chance(sign * z, known)
                yield Clue(name, rows, sign * z[rows])
