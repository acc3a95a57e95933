"""How other rows fall into bins while they are being made. A finished model is watched in `monitor`."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.features import Kind
from trees.core.data.sample import Sample
from trees.core.data.table import NEW_CATEGORY, Array, Column, Table
from trees.core.models.protocol import Decision
from trees.core.stats.psi import psi_parts


@dataclass(frozen=True, eq=False)
class Drift:
    decision: Decision
    rows: Array  # the other rows in each group
    new_categories: dict[str, int] = field(default_factory=dict)  # with their rows, the commonest first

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
    return Drift(
        decision, np.bincount(decision.assign(table), minlength=len(decision.counts.rows)), dict(new)
    )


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
