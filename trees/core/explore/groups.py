"""A column's rows in a few groups, for a chart or a cross-table, and the target in each group."""

from dataclasses import dataclass, replace
from itertools import pairwise
from math import ceil

import numpy as np

from trees.core.base.i18n import _
from trees.core.data.answers import answers_of, usable_rows
from trees.core.data.features import Kind
from trees.core.data.roles import Roles
from trees.core.data.sample import Sample, Target
from trees.core.data.table import Array, Column, Table
from trees.core.data.targets import target_of
from trees.core.stats.groups import GroupFigures
from trees.core.stats.histogram import bars_between, bars_of, few_values, known_values, quantiles, round_edges


@dataclass(frozen=True, eq=False)
class Groups:
    """The `ordinary` groups come first, then pooled rare categories, special codes and blanks."""

    labels: list[str]
    codes: Array  # each row's group
    ordinary: int


@dataclass(frozen=True, eq=False)
class Outcome:
    """What is followed across groups: a numeric target, or one class."""

    sample: Sample  # the rows that have a target and a weight, without their columns
    rows: Array  # where those are in the table
    focus: int

    @property
    def target(self) -> Target:
        return self.sample.target

    @property
    def followed(self) -> str | None:
        return self.target.classes[self.focus] if self.target.classes else None


@dataclass(frozen=True)
class Bar:
    """Of one group. Without an Outcome it has only rows."""

    rows: int
    count: float | None = None  # the rows with a target, or their weight
    sum: float | None = None
    rate: float | None = None


def outcome_of(table: Table, roles: Roles, follow: str | None = None) -> Outcome:
    """Follows the class asked for, else the event, else the first."""
    found = answers_of(table, roles)
    rows = np.flatnonzero(usable_rows(found)[0])
    target, y = target_of(found.column.take(rows), roles.task, roles.event)
    focus = target.classes.index(follow) if follow in target.classes else target.followed or 0
    weight = None if found.weight is None else found.weight[rows]
    return Outcome(Sample(Table((), len(rows)), target, y, weight), rows, focus)


def figures_of(codes: Array, n_groups: int, outcome: Outcome | None) -> list[Bar]:
    rows = np.bincount(codes, minlength=n_groups).tolist()
    if outcome is None:
        return [*map(Bar, rows)]
    counts = outcome.sample.count(codes[outcome.rows], n_groups)
    found = GroupFigures.of_partition(counts, outcome.target, outcome.focus)
    rates = [None if rate != rate else rate for rate in found.rate.tolist()]
    return [*map(Bar, rows, found.weight.tolist(), found.events.tolist(), rates)]


def total_of(n_rows: int, outcome: Outcome | None) -> Bar:
    return figures_of(np.zeros(n_rows, np.intp), 1, outcome)[0]


def groups_of(column: Column, most: int, *, equal_counts: bool = False) -> Groups:
    """At most `most` ordinary groups: values, the commonest categories, periods or intervals (low, high]."""
    if column.order:
        return _runs(column, column.order, most)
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


def _runs(column: Column, order: tuple[str, ...], most: int) -> Groups:
    """Ordered categories, with neighbours together if they are too many; then those off the scale."""
    step = ceil(len(order) / most)
    runs = [order[start : start + step] for start in range(0, len(order), step)]
    labels = [
        _("{first} to {last}").format(first=run[0], last=run[-1]) if len(run) > 1 else run[0] for run in runs
    ]
    ranks = column.searched.values
    off_scale = np.isnan(ranks)
    codes = np.nan_to_num(ranks).astype(np.intp) // step
    if off_scale.any():
        rest = groups_of(replace(column.take(off_scale), order=None, pools=None).without_unused(), most)
        codes[off_scale] = len(runs) + rest.codes
        labels += rest.labels
    return Groups(labels, codes, len(runs))


def _commonest(column: Column, most: int) -> tuple[list[str], Array]:
    """All categories in sorted order if they fit, else the commonest first."""
    assert column.levels is not None
    shown = np.arange(len(column.levels)) if len(column.levels) <= most else column.commonest(most - 1)[0]
    return column.levels.take(shown).to_pylist(), bars_of(column, shown)


def _intervals(column: Column, most: int, equal_counts: bool) -> tuple[list[str], Array]:
    show = column.feature.show
    if (values := few_values(column, most)) is not None:
        return [*map(show, values)], bars_of(column, values)
    known = np.sort(known_values(column))
    if column.kind is Kind.DATE and not equal_counts and (periods := _periods(known, most)):
        return periods[0], bars_between(column, periods[1])
    cuts = (
        quantiles(known, np.arange(1, most) / most) if equal_counts else round_edges(known, most, column.kind)
    )
    cuts = np.unique(cuts[(cuts >= known[0]) & (cuts < known[-1])])
    if not len(cuts):  # nearly all rows have the highest value
        cuts = known[known < known[-1]][-1:]
    ends = [*map(show, cuts)]
    labels = [f"≤ {ends[0]}", *(f"({low}, {high}]" for low, high in pairwise(ends)), f"> {ends[-1]}"]
    return labels, bars_between(column, cuts)


def _periods(ascending: Array, most: int) -> tuple[list[str], Array] | None:
    """The shortest calendar periods of which few enough cover the dates, and the cuts between them."""
    for unit in ("D", "M", "3M", "Y"):
        first, last = ascending[[0, -1]].astype("datetime64[s]").astype(f"datetime64[{unit}]")
        if first < last < first + most:
            starts = np.arange(first, last + 1)
            labels = starts.astype(str).tolist()
            if unit == "3M":
                labels = [f"{label[:4]} Q{int(label[5:]) // 3 + 1}" for label in labels]
            return labels, starts[1:].astype("datetime64[s]").astype(float) - 1
    return None
