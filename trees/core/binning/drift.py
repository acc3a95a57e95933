"""Whether bins hold on other rows, and over time."""

from dataclasses import dataclass

import numpy as np

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.sample import Sample
from trees.core.data.table import NEW_CATEGORY, Array, Column, Kind, Table
from trees.core.models.bins.apply import bin_indexes
from trees.core.models.bins.figures import psi_parts, rate_of
from trees.core.models.bins.model import Binning


@dataclass(frozen=True, eq=False)
class Stability:
    rows: Array  # of the other table, in each bin
    parts: Array  # each bin's part of the PSI
    new_categories: dict[str, int]  # with their rows, the commonest first

    @property
    def psi(self) -> float:
        return float(self.parts.sum())


@dataclass(frozen=True, eq=False)
class Months:
    """Arrays are [month, bin]. Months without rows are left out."""

    months: tuple[str, ...]  # as 2024-03
    rows: Array
    rate: Array | None  # NaN where there are no rows; None for classes without an event
    psi: Array  # of each month, against the training rows
    undated: int  # rows left out for a blank date


def stability(binning: Binning, table: Table) -> Stability:
    """Compare another table, which needs no target, with the training rows."""
    if not table.n_rows:
        raise RulewoodError(_("There are no rows to compare with the training rows."))
    rows = np.bincount(bin_indexes(binning, table), minlength=len(binning.conditions))
    new = {} if binning.feature.kind.ordered else _new_categories(binning, table[binning.feature.name])
    return Stability(rows, psi_parts(binning.counts.rows, rows), new)


def by_month(binning: Binning, sample: Sample, dates: Column) -> Months:
    """Each bin's rows and rate in each month. `dates` has one date for each row of the sample."""
    if dates.kind is not Kind.DATE:
        raise RulewoodError(
            _("Months need a date column, and “{column}” is not one.").format(column=dates.name)
        )
    dated = ~dates.blank
    months, positions = np.unique(
        dates.values[dated].astype("datetime64[s]").astype("datetime64[M]").astype(np.int64),
        return_inverse=True,
    )
    n_bins, month = len(binning.conditions), np.full(len(sample), len(months))
    month[dated] = positions
    counts = sample.count(month * n_bins + bin_indexes(binning, sample.table), (len(months) + 1) * n_bins)
    rows, rate = counts.rows.reshape(-1, n_bins), rate_of(counts, sample.target)
    return Months(
        tuple(map(str, months.astype("datetime64[M]"))),
        rows[:-1],
        None if rate is None else rate.reshape(-1, n_bins)[:-1],
        psi_parts(binning.counts.rows, rows[:-1]).sum(axis=1),
        int(rows[-1].sum()),
    )


def _new_categories(binning: Binning, column: Column) -> dict[str, int]:
    codes, rows = np.unique(
        column.values[column.coded_as(binning.feature) == NEW_CATEGORY], return_counts=True
    )
    return {column.categories[codes[i]]: int(rows[i]) for i in np.argsort(-rows, kind="stable")}
