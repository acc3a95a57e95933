"""A table in which every value is one of a few codes, with round cuts between them.

The guide, and the searches that follow it, see only these. A column's ordinary codes are its intervals, its
categories or its pools. `engine/coarse/arrays.py` has the vocabulary.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import inf, nan

import numpy as np

from trees.core.base.errors import listed
from trees.core.base.i18n import _
from trees.core.base.threads import in_parallel
from trees.core.data.conditions import EVERYTHING, Condition
from trees.core.data.cuts import roundest_between
from trees.core.data.features import Kind
from trees.core.data.table import Array, Column, Pools, Table
from trees.core.engine.coarse.arrays import BLANK, EXTRAS, ORDINARY, WIDTH
from trees.core.engine.coarse.sums import places_among
from trees.core.engine.tree_structure import Split
from trees.core.stats.histogram import few_values, known_values, quantiles

_TAILS = np.array([0, 0.003, 0.007, 0.012])
_QUANTILES = np.concatenate([_TAILS, np.arange(1, 51) / 51, 1 - _TAILS[::-1]])
_DIGIT_PRICE = 0.006  # the share of its worth that a cut gives up, times the square of its digits
_PROBE = 50_000  # rows that settle the cuts


@dataclass(frozen=True, eq=False)
class CoarseColumn:
    column: Column  # without rows
    cuts: Array  # between its ordinary codes, if they are in order
    of_category: Array  # each category's code
    in_order: bool
    sign: int = 0  # 1 if the rate must not fall along it, -1 if it must not rise

    @classmethod
    def of(cls, column: Column) -> "CoarseColumn":
        return coarse_columns([column])[0]

    @classmethod
    def of_categories(cls, column: Column) -> "CoarseColumn":
        bare, nothing = column.take(slice(0)), np.empty(0, np.intp)
        pools = column.pools or Pools(np.arange(len(column.categories)), in_order=False)
        codes, n_pools = pools.of_category, pools.of_category.max(initial=0) + 1
        if n_pools > ORDINARY:  # neighbours share a code, or else the rarest do
            rarity = np.full(n_pools, ORDINARY - 1)
            common = column.searched.commonest(ORDINARY - 1)[0] if not pools.in_order else nothing
            rarity[common] = np.arange(len(common))
            codes = np.where(codes < 0, -1, codes * ORDINARY // n_pools if pools.in_order else rarity[codes])
        return cls(bare, np.empty(0), np.where(codes < 0, BLANK, codes), pools.in_order)

    @cached_property
    def n_ordinary(self) -> int:
        ordinary = self.of_category[self.of_category != BLANK]
        return len(self.cuts) + 1 if self.column.kind.ordered else int(ordinary.max(initial=-1)) + 1

    @property
    def is_a_day(self) -> bool:
        """New rows lie beyond all of a table's dates, so a test on one would take all of them or none."""
        return self.column.kind is Kind.DATE and not self.sign

    @property
    def special(self) -> dict[float, int]:
        """The code of each special code. Beyond the third they share one."""
        return {value: BLANK - min(i, EXTRAS - 1) for i, value in enumerate(self.column.special, 1)}

    def codes(self, column: Column) -> Array:
        values = column.coded_as(self.column.feature)
        if not self.column.kind.ordered:
            return np.append(self.of_category, BLANK)[np.nan_to_num(values, nan=-1).astype(np.intp)]
        codes = places_among(self.cuts, values)
        codes[np.isnan(values)] = BLANK
        for value, code in self.special.items():
            codes[values == value] = code
        return codes

    @property
    def names(self) -> Array:
        """How many names each code adds to a list of categories. A run needs no list."""
        listed = self.of_category[:0] if self.column.order else self.of_category
        return np.bincount(listed, minlength=WIDTH)

    @cached_property
    def roundness(self) -> Array:
        """The share of its worth that a cut after each ordinary code keeps."""
        kept = np.ones(ORDINARY)
        if self.column.kind is Kind.NUMBER:
            prices = np.array([*map(_price, self.cuts.tolist())])
            # A column of years has no short cuts, and must not lose by that.
            kept[: len(prices)] -= _DIGIT_PRICE * (prices - prices.min(initial=16))
        return kept

    def condition(self, takes: Array) -> Condition:
        """That passes the marked codes. It names the shorter list of categories, and only a run's own."""
        name, blank = self.column.name, bool(takes[BLANK])
        if not self.column.kind.ordered:
            named, passed = np.array(self.column.categories, object), takes[self.of_category]
            if self.column.order or 2 * passed.sum() <= len(passed) or passed.sum() < 3:
                return Condition.of(name, include=named[passed], blank=blank)
            return Condition.of(name, EVERYTHING, exclude=named[~passed], blank=blank)
        edges, run = [-inf, *self.cuts.tolist(), inf], np.flatnonzero(takes[: self.n_ordinary])
        codes = {value for value, code in self.special.items() if takes[code]}
        span = (edges[run[0]], edges[run[-1] + 1]) if len(run) else None
        return Condition.of(name, span, include=codes, exclude=self.special.keys() - codes, blank=blank)

    def split(self, position: int, left: Array, heaviest: int) -> Split:
        """The split that sends the marked codes left."""
        sides = (~left).astype(int).tolist()
        if not self.column.kind.ordered:
            routes = {float(category): sides[code] for category, code in enumerate(self.of_category.tolist())}
            return Split(position, (nan, nan), sides[BLANK], heaviest, routes)
        cut = np.append(self.cuts, inf)[np.count_nonzero(left[: self.n_ordinary]) - 1]
        routes = {value: sides[code] for value, code in self.special.items()}
        return Split(position, (float(cut), inf if cut < inf else nan), sides[BLANK], heaviest, routes)


def coarse_columns(columns: Sequence[Column]) -> list[CoarseColumn]:
    """The cuts of all numbers are rounded in one go, which is many times quicker than column by column."""
    found = {c.name: CoarseColumn.of_categories(c) for c in columns if not c.kind.ordered}
    for kind in (Kind.NUMBER, Kind.DATE):
        if own := [column for column in columns if column.kind is kind]:
            gaps = in_parallel(_gaps, own, len(own) * len(own[0]))
            low, high = np.hstack(gaps)
            cuts = roundest_between(low, high, kind)
            ends = np.cumsum([gap.shape[1] for gap in gaps])
            for column, some in zip(own, np.split(cuts, ends), strict=False):
                some = np.unique(some)[: ORDINARY - 1]
                found[column.name] = CoarseColumn(column.take(slice(0)), some, np.empty(0, np.intp), True)
    return [found[column.name] for column in columns]


def _gaps(column: Column) -> Array:
    """[low or high, gap] for a cut each: between every two of a few values, or else of many quantiles."""
    known = np.sort(known_values(column)[:: 1 + len(column) // _PROBE])
    has_few = np.count_nonzero(known[1:] != known[:-1]) < ORDINARY
    if has_few and (values := few_values(column, ORDINARY)) is not None:
        return np.array([values[:-1], values[1:]])
    edges = np.unique(quantiles(known, _QUANTILES))
    # A value that many rows share, such as 0, must be able to stand alone.
    stops = np.searchsorted(known, edges[:-1], "right")
    heavy = stops - np.searchsorted(known, edges[:-1]) > len(known) / 16
    return np.array([np.append(edges[:-1], edges[:-1][heavy]), np.append(edges[1:], known[stops[heavy]])])


@lru_cache(4096)
def _price(cut: float) -> float:
    digits = f"{abs(cut):.14e}".split("e")[0].replace(".", "").rstrip("0")
    return min(4, max(0.5, len(digits) - 0.5 - digits.endswith("5") / 2)) ** 2


def coded(columns: Sequence[CoarseColumn], table: Table) -> Array:
    """[row, column], in bytes."""
    codes = np.empty((len(columns), table.n_rows), np.uint8)

    def fill(i: int) -> None:
        codes[i] = columns[i].codes(table[columns[i].column.name])

    in_parallel(fill, range(len(columns)), codes.size)
    return np.ascontiguousarray(codes.T)


def date_notes(columns: Sequence[CoarseColumn]) -> list[str]:
    dates = [column.column.name for column in columns if column.is_a_day]
    note = _("Dates are not tested, unless they are given a direction: {names}.")
    return [note.format(names=listed(dates))] if dates else []
