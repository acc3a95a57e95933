"""Typed tables in memory."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trees.core.base.errors import unknown
from trees.core.data import aliases
from trees.core.data.features import Direction, Feature, Kind, Notation
from trees.core.data.provenance import Lineage
from trees.core.data.whole_numbers import are_counts

Array = NDArray[Any]


BLANK_CODE = -1
NEW_CATEGORY = -1.0
FIRST_SECOND, LAST_SECOND = -62_135_596_800, 253_402_300_799  # the years 1 to 9999


@dataclass(frozen=True, eq=False)
class Pools:
    """Categories that a search must keep together."""

    of_category: Array  # each one's pool, from 0; BLANK_CODE for one that goes with the blanks
    in_order: bool  # only runs of pools may be taken


@dataclass(frozen=True, eq=False)
class Column:
    """One column's values.

    Numbers are finite float64 and dates are whole seconds since 1970, both with NaN for a blank.
    Categories and text are int32 positions in `levels`, which is sorted, with -1 for a blank.
    """

    name: str
    kind: Kind
    values: Array
    levels: pa.Array | None = None
    special: tuple[float, ...] = ()  # sorted codes, such as -999, that are not amounts
    notation: Notation = Notation()
    # For these two, None leaves it to what the rows show.
    order: tuple[str, ...] | None = None
    direction: Direction | None = None
    pools: Pools | None = None
    lineage: Lineage | None = None  # its rows are those of the whole table, whichever are taken

    @classmethod
    def of_text(
        cls, name: str, cells: pa.Array | pa.ChunkedArray, kind: Kind = Kind.CATEGORY, **more: Any
    ) -> "Column":
        """Code Arrow text, in which null is a blank."""
        coded = pc.dictionary_encode(cells)
        if isinstance(coded, pa.ChunkedArray):
            coded = coded.combine_chunks()
        order = pc.sort_indices(coded.dictionary).to_numpy()
        position = np.full(len(order) + 1, BLANK_CODE, np.int32)
        position[order] = np.arange(len(order))
        codes = position.take(coded.indices.cast(pa.int32()).fill_null(BLANK_CODE).to_numpy())
        return cls(name, kind, codes, coded.dictionary.take(order), **more)

    @classmethod
    def of_codes(cls, name: str, texts: pa.Array, codes: Array, **more: Any) -> "Column":
        """Each row has the text at its code. Texts may repeat, and a null one is a blank."""
        distinct = cls.of_text(name, texts, **more)
        return replace(distinct, values=np.append(distinct.values, np.int32(BLANK_CODE)).take(codes))

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def categories(self) -> tuple[str, ...]:
        return () if self.levels is None else tuple(self.levels.to_pylist())

    @property
    def blank(self) -> Array:
        return np.isnan(self.values) if self.kind.ordered else self.values == BLANK_CODE

    @property
    def amounts(self) -> Array:
        """Numbers or dates, with NaN for special codes too."""
        return np.where(np.isin(self.values, self.special), np.nan, self.values)

    @cached_property
    def feature(self) -> Feature:
        kind = self.kind if self.kind.ordered else Kind.CATEGORY
        return Feature(
            self.name,
            kind,
            self.categories,
            self.special,
            bool(self.blank.any()),
            self.notation,
            self.order or (),
            self.direction or "none",
            self.kind is Kind.NUMBER and are_counts(self.values, self.special),
        )

    @property
    def sign(self) -> int:
        """1 if the rate must never fall along it, -1 if it must never rise, else 0."""
        return {"rises": 1, "falls": -1}.get(self.direction or "", 0)

    def in_order(self, order: Sequence[str]) -> "Column":
        """With an order of categories, of which it need not have all."""
        if not order:
            return replace(self, order=())
        levels = sorted({*self.categories, *order})
        position = {category: code for code, category in enumerate(levels)}
        codes = np.array([*map(position.get, self.categories), BLANK_CODE], np.int32).take(self.values)
        ranks = np.full(len(levels), BLANK_CODE, np.int32)
        ranks[[position[category] for category in order]] = np.arange(len(order))
        text = pa.array(levels, pa.large_string())
        return replace(self, values=codes, levels=text, order=tuple(order), pools=Pools(ranks, in_order=True))

    @cached_property
    def searched(self) -> "Column":
        """As a search sees it: its pools in place of its categories, and as numbers if they are in order."""
        if self.pools is None:
            return self
        codes = np.append(self.pools.of_category, BLANK_CODE).astype(np.int32).take(self.values)
        if self.pools.in_order:
            return Column(self.name, Kind.NUMBER, np.where(codes < 0, np.nan, codes))
        return Column(self.name, Kind.CATEGORY, codes, pa.nulls(self.pools.of_category.max(initial=0) + 1))

    def commonest(self, most: int | None = None) -> tuple[Array, Array]:
        """The positions of the categories that have rows, the commonest first, and their rows."""
        rows = np.bincount(self.values + 1, minlength=1)[1:]
        found = np.argsort(-rows, kind="stable")[: np.count_nonzero(rows)][:most]
        return found, rows[found]

    def take(self, rows: Array | slice) -> "Column":
        return replace(self, values=self.values[rows])

    def without_unused(self) -> "Column":
        """Forget the categories that no row has, so that a model does not know them."""
        if self.levels is None:
            return self
        used = np.zeros(len(self.levels) + 1, bool)
        used[self.values] = True
        if self.order and self.pools:  # their place is known all the same
            used[:-1] |= self.pools.of_category != BLANK_CODE
        if used[:-1].all():
            return self
        position = np.append(np.cumsum(used[:-1]) - 1, BLANK_CODE).astype(np.int32)
        pools = self.pools and replace(self.pools, of_category=self.pools.of_category[used[:-1]])
        return replace(
            self, values=position.take(self.values), levels=self.levels.filter(used[:-1]), pools=pools
        )

    def coded_as(self, feature: Feature) -> Array:
        """Float64 values for a model: a category is its position there, NEW_CATEGORY, or NaN if blank."""
        if self.levels is None:
            return self.values
        return self.levels_as(feature).take(self.values)

    def levels_as(self, feature: Feature) -> Array:
        """`coded_as` for each of its categories, and last for a blank."""
        known: dict[str, float] = {category: code for code, category in enumerate(feature.categories)}
        for spelling, category in feature.spellings.items():
            known[spelling] = known.get(category, NEW_CATEGORY) if category else np.nan
        texts = map(aliases.folded, self.categories) if feature.yes_no else self.categories
        codes = [known.get(text, NEW_CATEGORY) for text in texts]
        return np.array([*codes, np.nan])

    def texts(self, rows: Array | slice = slice(None)) -> list[str]:
        """Some rows' cells as people read them; empty for a blank."""
        cells = self.take(rows)
        if self.levels is not None:
            return self.levels.take(pa.array(cells.values, mask=cells.blank)).fill_null("").to_pylist()
        return ["" if np.isnan(value) else cells.feature.show(value) for value in cells.values.tolist()]

    def to_arrow(self) -> pa.Array:
        blank = self.blank
        if self.levels is not None:
            return pa.DictionaryArray.from_arrays(pa.array(self.values, mask=blank), self.levels)
        if self.kind is Kind.DATE:
            return pa.array(np.nan_to_num(self.values).astype("datetime64[s]"), mask=blank)
        return pa.array(self.values, mask=blank)


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    n_rows: int
    added: tuple[int, ...] = ()  # the rows of each file that was appended, which are its last

    @classmethod
    def of(cls, columns: Iterable[Column]) -> "Table":
        columns = tuple(columns)
        return cls(columns, len(columns[0]))

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @property
    def names(self) -> list[str]:
        return list(self._by_name)

    @property
    def features(self) -> tuple[Feature, ...]:
        return tuple(column.feature for column in self.columns)

    def __iter__(self) -> Iterator[Column]:
        return iter(self.columns)

    def __contains__(self, name: object) -> bool:
        return name in self._by_name

    def __getitem__(self, name: str) -> Column:
        if name not in self:
            raise unknown("column", name, self.names)
        return self._by_name[name]

    @property
    def lineage(self) -> Lineage | None:
        return Lineage.joined(column.lineage for column in self)

    def has_rows_of(self, other: "Table") -> bool:
        """Whether it is the same rows in the same order, as when a file is read again or uploaded twice."""
        shared = [(c.values, other[c.name].values) for c in self if c.name in other and not c.lineage]
        same = sum(np.array_equal(mine, theirs, equal_nan=True) for mine, theirs in shared)
        return 2 * same > len(shared)

    def with_columns(self, columns: Iterable[Column]) -> "Table":
        """Other columns of the same rows. It still knows its files, on which a holdout depends."""
        return replace(self, columns=tuple(columns))

    def select(self, names: Iterable[str]) -> "Table":
        return self.with_columns(self[name] for name in names)

    @property
    def blocks(self) -> list[slice]:
        """The rows of each of its files."""
        edges = np.cumsum([0, self.n_rows - sum(self.added), *self.added]).tolist()
        return [*map(slice, edges[:-1], edges[1:])]

    def without_unused(self) -> "Table":
        """The same object every time, so that its sorted order, once made, is found again."""
        return self._compacted or self

    @cached_property
    def _compacted(self) -> "Table | None":
        columns = tuple(column.without_unused() for column in self)
        return None if columns == self.columns else replace(self, columns=columns)

    def take(self, rows: Array) -> "Table":
        """The rows at these positions."""
        return Table(tuple(column.take(rows) for column in self), len(rows))
