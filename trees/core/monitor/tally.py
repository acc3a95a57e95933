"""Rows counted by day and by cell of a layout. It holds no rows.

Each cell has the `SUMS`. In them w is a row's weight, and y its outcome: 1 for an event and 0 for none, or
the number. All but the first are over the rows whose outcome is known.
"""

import zlib
from base64 import b64decode, b64encode
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from trees.core.base.errors import RulewoodError
from trees.core.base.formatting import DAY
from trees.core.base.i18n import _
from trees.core.data.features import Kind
from trees.core.data.table import NEW_CATEGORY, Array, Column, Table
from trees.core.derive import with_derived
from trees.core.models.protocol import Model
from trees.core.monitor.layout import Layout, layout_of
from trees.core.scoring import check_columns

SUMS = ("n", "known", "w", "wy", "wyy", "ww", "wwy", "wwyy")
ROWS, KNOWN, W, WY, WYY, WW, WWY, WWYY = range(len(SUMS))


@dataclass(frozen=True, eq=False)
class Tally:
    """One entry for each day and cell that has rows, in that order."""

    key: str  # of its layout
    days: Array
    cells: Array
    sums: Array  # [entry, sum]
    undated: int = 0  # rows left out for a blank date
    monthly: bool = False  # some rows are known only by their month, and stand on its first day

    @classmethod
    def empty(cls, key: str) -> "Tally":
        return cls(key, np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros((0, len(SUMS))))

    @classmethod
    def of_entries(cls, key: str, days: Array, cells: Array, sums: Array, **more: Any) -> "Tally":
        """Entries may come in any order, and several times."""
        width = int(cells.max(initial=0)) + 1
        places, homes = np.unique(days.astype(np.int64) * width + cells, return_inverse=True)
        added = np.column_stack([np.bincount(homes, one, len(places)) for one in sums.T]).astype(float)
        kept = added.any(axis=1)
        return cls(key, places[kept] // width, places[kept] % width, added[kept], **more)

    @classmethod
    def joined(cls, key: str, several: list["Tally"]) -> "Tally":
        for one in several:
            one.check_key(key)
        parts = zip(*((one.days, one.cells, one.sums) for one in [cls.empty(key), *several]), strict=True)
        days, cells, sums = map(np.concatenate, parts)
        undated, monthly = sum(one.undated for one in several), any(one.monthly for one in several)
        return cls.of_entries(key, days, cells, sums, undated=undated, monthly=monthly)

    def check_key(self, key: str) -> None:
        if self.key != key:
            raise RulewoodError(_("These counts were made for another model, or another revision of it."))

    def __add__(self, other: "Tally") -> "Tally":
        return Tally.joined(self.key, [self, other])

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Tally":
        days, cells, *sums = unpacked(stored["entries"], 2 + len(SUMS)).T
        entries = days.astype(np.int64), cells.astype(np.int64), np.column_stack(sums)
        return cls(stored["key"], *entries, stored["undated"], stored["monthly"])

    def to_json(self) -> dict[str, Any]:
        entries = packed(np.column_stack([self.days, self.cells, self.sums]))
        return {"key": self.key, "entries": entries, "undated": self.undated, "monthly": self.monthly}

    def whole(self, size: int) -> Array:
        """[cell, sum], over all days."""
        return np.column_stack([np.bincount(self.cells, one, size) for one in self.sums.T]).astype(float)

    def known_until(self, day: int | None) -> "Tally":
        """Without the outcomes of later days, which are not final."""
        if day is None:
            return self
        sums = self.sums.copy()
        sums[self.days > day, KNOWN:] = 0
        return replace(self, sums=sums)


def tally_of(model: Model, table: Table, dates: Column | int = 0, weight: str | None = None) -> Tally:
    """`dates` has each row's date, or is one day for them all. The target and the weight may be absent."""
    table = with_derived(table, model.used_features)
    check_columns(model.used_features, table)
    target, y = model.target, np.full(table.n_rows, np.nan)
    if target.name in table:
        y = table[target.name].coded_as(target.feature)
        y = y if target.is_numeric else np.where(y > NEW_CATEGORY, y, np.nan)
    weights = table[weight].values if weight and weight in table else None
    return tally_of_rows(layout_of(model), table, _days(dates, table.n_rows), y, weights)


def tally_of_rows(layout: Layout, table: Table, days: Array, y: Array, weights: Array | None) -> Tally:
    """`y` has classes' positions or numbers. It and `days` have NaN for a blank."""
    dated = np.flatnonzero(~np.isnan(days))
    if undated := table.n_rows - len(dated):
        table, days, y = table.take(dated), days[dated], y[dated]
        weights = None if weights is None else weights[dated]
    calendar, places = np.unique(days.astype(np.int64), return_inverse=True)
    parts, terms = [], None
    for facet, groups in zip(layout.facets, layout.groups(table), strict=True):
        terms = terms or _terms(_outcomes(layout, y, groups), weights)
        entries, sums = _summed(places * facet.size + groups, len(calendar) * facet.size, terms)
        parts.append((calendar[entries // facet.size], facet.cells.start + entries % facet.size, sums))
    days, cells, sums = map(np.concatenate, zip(*parts, strict=True))
    return Tally.of_entries(layout.key, days, cells, sums, undated=undated)


def packed(numbers: Array) -> str:
    return b64encode(zlib.compress(numbers.T.astype("<f8").tobytes(), 3)).decode()


def unpacked(text: str, width: int) -> Array:
    return np.frombuffer(zlib.decompress(b64decode(text)), "<f8").reshape(width, -1).T


def _days(dates: Column | int, n_rows: int) -> Array:
    if isinstance(dates, int):
        return np.full(n_rows, float(dates))
    if dates.kind is not Kind.DATE:
        raise RulewoodError(
            _("Periods need a date column, and “{column}” is not one.").format(column=dates.name)
        )
    return np.floor(dates.amounts / DAY)


def _outcomes(layout: Layout, y: Array, first_groups: Array) -> Array:
    target = layout.model.target
    if target.is_numeric:
        return y
    own = layout.facets[0].decision.classes(target)[first_groups] if layout.followed is None else None
    return np.where(np.isnan(y), np.nan, y == (layout.followed if own is None else own))


def _terms(y: Array, weights: Array | None) -> list[Array]:
    """What each row adds to the sums after the first. Equal ones are one object, and are summed once."""
    known = (~np.isnan(y) if weights is None else ~np.isnan(y) & (weights > 0)).astype(float)
    y = np.where(known, y, 0)
    w = known if weights is None else np.where(known, weights, 0)
    is_binary = bool(((y == 0) | (y == 1)).all())

    def powers(scale: Array) -> list[Array]:
        return [scale, once := scale * y, once if is_binary else once * y]

    plain = powers(w)
    return [known, *plain, *(plain if weights is None else powers(w * w))]


def _summed(places: Array, size: int, terms: list[Array]) -> tuple[Array, Array]:
    if size > 4 * len(places):
        entries, places = np.unique(places, return_inverse=True)
    else:
        entries = np.arange(size)
    distinct = {id(term): term for term in terms}
    added = {name: np.bincount(places, term, len(entries)) for name, term in distinct.items()}
    sums = np.column_stack([np.bincount(places, minlength=len(entries)), *(added[id(t)] for t in terms)])
    return entries[sums[:, ROWS] > 0], sums[sums[:, ROWS] > 0].astype(float)
