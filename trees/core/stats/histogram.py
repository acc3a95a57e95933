"""A column's rows in a few groups, for a chart or a cross-table, and the target in each group."""

from dataclasses import dataclass
from itertools import pairwise
from math import floor, log10

import numpy as np

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.roles import Roles, checked_weights, target_of
from trees.core.data.sample import Target
from trees.core.data.table import DAY, Array, Column, Kind, Table

_TAILS = (0.005, 0.995)  # beyond these shares, a few far values would squeeze all others into one bar


@dataclass(frozen=True, eq=False)
class Groups:
    """The `ordinary` groups come first, then pooled rare categories, special codes and blanks."""

    labels: list[str]
    codes: Array  # each row's group
    ordinary: int


@dataclass(frozen=True, eq=False)
class Outcome:
    """What is followed across groups: a numeric target, or 1 for one class and 0 for the others."""

    target: Target
    followed: str | None  # that class
    values: Array
    weights: Array  # 0 where the target is blank
    weighted: bool


@dataclass(frozen=True)
class Figures:
    """Of one group. Without an Outcome it has only rows."""

    rows: int
    count: float | None = None  # the rows with a target, or their weight
    sum: float | None = None
    rate: float | None = None


def outcome_of(table: Table, roles: Roles, follow: str | None = None) -> Outcome:
    """Follows the class asked for, else the event, else the first."""
    column = table[roles.target]
    known = ~column.blank
    if not known.any():
        raise RulewoodError(_("The target “{name}” is blank in every row.").format(name=column.name))
    target, y = target_of(column.take(known), roles.task, roles.event)
    position = target.classes.index(follow) if follow in target.classes else target.event or 0
    values = np.zeros(table.n_rows)
    values[known] = y if target.is_numeric else y == position
    weights = known * (checked_weights(table[roles.weight]) if roles.weight else 1.0)
    return Outcome(
        target, target.classes[position] if target.classes else None, values, weights, bool(roles.weight)
    )


def figures_of(codes: Array, n_groups: int, outcome: Outcome | None) -> list[Figures]:
    rows = np.bincount(codes, minlength=n_groups).tolist()
    if outcome is None:
        return [*map(Figures, rows)]
    counts = np.bincount(codes, outcome.weights, n_groups).tolist()
    sums = np.bincount(codes, outcome.weights * outcome.values, n_groups).tolist()
    rates = [total / count if count else None for total, count in zip(sums, counts, strict=True)]
    return [*map(Figures, rows, counts, sums, rates)]


def total_of(n_rows: int, outcome: Outcome | None) -> Figures:
    return figures_of(np.zeros(n_rows, np.intp), 1, outcome)[0]


def groups_of(column: Column, most: int, *, equal_counts: bool = False) -> Groups:
    """At most `most` ordinary groups: values, the commonest categories, periods or intervals (low, high]."""
    labels, codes = (
        _intervals(column, most, equal_counts) if column.kind.ordered else _commonest(column, most)
    )
    ordinary, blank = len(labels), column.blank
    others = {
        _("{code} (special code)").format(code=column.feature.show(c)): column.values == c
        for c in column.special
    }
    if not column.kind.ordered and (rare := len(column.levels or ()) - ordinary):
        others[_("({count:,} others)").format(count=rare)] = (codes == ordinary) & ~blank
    for label, rows in (others | {_("(blank)"): blank}).items():
        if rows.any():
            codes[rows] = len(labels)
            labels.append(label)
    return Groups(labels, codes, ordinary)


def _commonest(column: Column, most: int) -> tuple[list[str], Array]:
    """All categories in sorted order if they fit, else the commonest first."""
    assert column.levels is not None
    counts = np.bincount(column.values + 1, minlength=len(column.levels) + 1)[1:]
    shown = np.arange(len(counts)) if len(counts) <= most else np.argsort(-counts, kind="stable")[: most - 1]
    place = np.full(len(counts) + 1, len(shown))
    place[shown] = np.arange(len(shown))
    return column.levels.take(shown).to_pylist(), place[column.values]


def _intervals(column: Column, most: int, equal_counts: bool) -> tuple[list[str], Array]:
    amounts, show = column.amounts, column.feature.show
    known = np.sort(amounts[~np.isnan(amounts)])
    distinct = np.concatenate([known[:1], known[1:][known[1:] != known[:-1]]])
    if len(distinct) <= most:
        return [*map(show, distinct)], np.searchsorted(distinct, amounts)
    if column.kind is Kind.DATE and not equal_counts and (periods := _periods(amounts, known, most)):
        return periods
    cuts = _at(known, np.arange(1, most) / most) if equal_counts else _round_cuts(known, most, column.kind)
    cuts = np.unique(cuts[(cuts >= known[0]) & (cuts < known[-1])])
    if not len(cuts):  # nearly all rows have the highest value
        cuts = distinct[-2:-1]
    ends = [*map(show, cuts)]
    labels = [f"≤ {ends[0]}", *(f"({low}, {high}]" for low, high in pairwise(ends)), f"> {ends[-1]}"]
    return labels, np.searchsorted(cuts, amounts)


def _periods(dates: Array, ascending: Array, most: int) -> tuple[list[str], Array] | None:
    """The shortest calendar periods of which few enough cover the dates, if more than one does."""
    moments = np.nan_to_num(dates, nan=ascending[0]).astype("datetime64[s]")
    for unit in ("D", "M", "3M", "Y"):
        first, last = ascending[[0, -1]].astype("datetime64[s]").astype(f"datetime64[{unit}]")
        if first < last < first + most:
            starts = np.arange(first, last + 1)
            labels = starts.astype(str).tolist()
            if unit == "3M":
                labels = [f"{label[:4]} Q{int(label[5:]) // 3 + 1}" for label in labels]
            return labels, np.searchsorted(starts.astype("datetime64[s]"), moments, side="right") - 1
    return None


def _at(ascending: Array, shares: Array) -> Array:
    """The least value with at least this share of the values at or below it."""
    return ascending[np.ceil(shares * len(ascending) - 1e-9).astype(int).clip(1) - 1]


def _round_cuts(ascending: Array, most: int, kind: Kind) -> Array:
    """Equally far apart, at multiples of 1, 2 or 5 times a power of ten."""
    low, high = _at(ascending, np.array(_TAILS)).tolist()
    if low == high:
        low, high = ascending[0], ascending[-1]
    unit = DAY if kind is Kind.DATE and high - low >= most * DAY else 1
    least = max((high / most - low / most) * most / (most - 1) / unit, 1.0 if kind is Kind.DATE else 1e-300)
    power = floor(log10(least))
    digit = next((digit for digit in (1, 2, 5) if digit * 10.0**power >= least), 10)
    first = floor(low / unit / (digit * 10.0**power)) + 1
    cuts = np.array([float(f"{(first + i) * digit}e{power}") * unit for i in range(most - 1)])
    return cuts[cuts < high]
