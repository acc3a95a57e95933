"""How other rows fall into a decision's groups, beside its training rows, and from month to month."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.sample import Counts, Sample, Target
from trees.core.data.table import NEW_CATEGORY, Array, Column, Kind, Table
from trees.core.models.protocol import Cell, Decision, Model
from trees.core.stats.groups import GroupFigures, focus_of
from trees.core.stats.psi import psi_parts


@dataclass(frozen=True, eq=False)
class Drift:
    """Shares count rows, and rates use weights."""

    decision: Decision
    rows: Array  # the other rows in each group
    answered: Counts | None = None  # those of them that have a target
    new_categories: dict[str, int] = field(default_factory=dict)  # with their rows, the commonest first

    @classmethod
    def from_json(cls, decision: Decision, stored: dict[str, Any]) -> "Drift":
        return cls(
            decision, np.array(stored["rows"]), stored["answered"] and Counts.from_json(stored["answered"])
        )

    def to_json(self) -> dict[str, Any]:
        return {"rows": self.rows.tolist(), "answered": self.answered and self.answered.to_json()}

    @property
    def share(self) -> Array:
        return self.rows / max(1, self.rows.sum())

    @cached_property
    def parts(self) -> Array:
        """Each group's part of the PSI."""
        return psi_parts(self.decision.counts.rows, self.rows)

    @property
    def psi(self) -> float:
        return float(self.parts.sum())

    def shift(self, points: Sequence[Cell]) -> float:
        """How far the mean of each group's points has moved."""
        before = self.decision.counts.rows
        return float((self.share - before / max(1, before.sum())) @ np.array(points, float))

    def rates(self, target: Target) -> list[GroupFigures]:
        """In training and now, if the other rows have a target."""
        focus = focus_of(target, self.decision.classes(target))
        samples = (self.decision.counts, self.answered) if self.answered else ()
        return [GroupFigures.of_partition(counts, target, focus) for counts in samples]


@dataclass(frozen=True, eq=False)
class Months:
    """Arrays are [month, group]. Months without rows are left out."""

    months: tuple[str, ...]  # as 2024-03
    rows: Array
    rate: Array | None  # NaN where there are no rows; None for classes without an event
    psi: Array  # of each month, against the training rows
    undated: int  # rows left out for a blank date

    @property
    def share(self) -> Array:
        return self.rows / self.rows.sum(axis=1, keepdims=True)


def stability(decision: Decision, table: Table) -> Drift:
    """Compare another table, which needs no target, with the training rows."""
    if not table.n_rows:
        raise RulewoodError(_("There are no rows to compare with the training rows."))
    new: Counter[str] = Counter()
    for feature in decision.used_features:
        if not feature.kind.ordered:
            column = table[feature.name]
            codes, rows = column.take(column.coded_as(feature) == NEW_CATEGORY).commonest()
            new.update({column.categories[code]: int(count) for code, count in zip(codes, rows, strict=True)})
    return Drift(decision, _rows(decision, decision.assign(table)), new_categories=dict(new))


def drifts(model: Model, groups: list[Array], table: Table, weight: str | None) -> list[Drift]:
    """Of each decision, given the groups of a scored table's rows."""
    return drifts_of(dict(zip(model.decisions(), groups, strict=True)), model.target, table, weight)


def drifts_of(groups: dict[Decision, Array], target: Target, table: Table, weight: str | None) -> list[Drift]:
    rows, sample = _answered(table, target, weight)
    return [
        Drift(one, _rows(one, own), sample.count(own[rows], len(one.counts.rows)) if len(rows) else None)
        for one, own in groups.items()
    ]


def by_month(decision: Decision, sample: Sample, dates: Column) -> Months:
    """Each group's rows and rate in each month. `dates` has one date for each row of the sample."""
    if dates.kind is not Kind.DATE:
        raise RulewoodError(
            _("Months need a date column, and “{column}” is not one.").format(column=dates.name)
        )
    dated = ~dates.blank
    months, positions = np.unique(
        dates.values[dated].astype("datetime64[s]").astype("datetime64[M]").astype(np.int64),
        return_inverse=True,
    )
    n_groups, month = len(decision.counts.rows), np.full(len(sample), len(months))
    month[dated] = positions
    counts = sample.count(month * n_groups + decision.assign(sample.table), (len(months) + 1) * n_groups)
    rows, rate = counts.rows.reshape(-1, n_groups), counts.rate(sample.target)
    return Months(
        tuple(map(str, months.astype("datetime64[M]"))),
        rows[:-1],
        None if rate is None else rate.reshape(-1, n_groups)[:-1],
        psi_parts(decision.counts.rows, rows[:-1]).sum(axis=1),
        int(rows[-1].sum()),
    )


def _rows(decision: Decision, groups: Array) -> Array:
    return np.bincount(groups, minlength=len(decision.counts.rows))


def _answered(table: Table, target: Target, weight: str | None) -> tuple[Array, Sample]:
    """The rows with an answer that the model knows, and with a weight if the table has those."""
    y = np.full(table.n_rows, np.nan)
    if target.name in table:
        y = table[target.name].coded_as(target.feature)
    weights = table[weight].values if weight and weight in table else None
    known = ~np.isnan(y) if target.is_numeric else y > NEW_CATEGORY
    rows = np.flatnonzero(known if weights is None else known & (weights > 0))
    return rows, Sample(Table((), len(rows)), target, y[rows], None if weights is None else weights[rows])
