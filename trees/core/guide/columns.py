"""What the training rows show of a column before any search: its order, and whether it earns its place."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from trees.core.base.errors import listed
from trees.core.base.i18n import _
from trees.core.data.features import Direction
from trees.core.data.orders import evident_order
from trees.core.data.sample import Sample
from trees.core.data.table import BLANK_CODE, Array, Column, Pools, Table
from trees.core.guide.kept import kept_with
from trees.core.stats.evidence import CLEAR, agreement, deviations, shared_variance, shrunk_means, slope
from trees.core.stats.histogram import bars_between, few_values, known_values

LEAST_ROWS = 50  # for a guide
_LEAST_OF_A_CLASS = 4
MANY_VALUES = 12  # with more categories, the best set of them is much the luckiest one
_MOST_POOLS = 24  # that a search may combine freely
_GRADES = 8  # into which more categories are pooled by their rate
_RARE_ROWS, _RARE_SHARE = 20, 0.002
_LEAST_SURE = 0.1  # the share of the rows whose categories must be graded
_SIGNAL = 1.5  # times as much real difference as luck in a category's rate, as variances
_TENTHS = np.arange(1, 10) / 10


@dataclass(frozen=True, eq=False)
class JudgedColumns:
    sample: Sample
    idle: list[str]  # the columns whose many values say no more than chance, and that no search will use

    @property
    def notes(self) -> list[str]:
        note = _(
            "Left out, because their many values say no more about the target than chance would: {names}."
        )
        return [note.format(names=listed(self.idle))] if self.idle else []


def judged(sample: Sample, *, orders: bool = True, pools: bool = True) -> JudgedColumns:
    """Without `orders` and `pools`, a column that earns its place stays as it is."""
    if all(column.kind.ordered or column.order for column in sample.table):
        return JudgedColumns(sample, [])
    table, idle = kept_with(sample, ("columns", orders, pools), partial(_judged, sample, orders, pools))
    return JudgedColumns(replace(sample, table=table) if table else sample, idle)


def _judged(sample: Sample, orders: bool, pools: bool) -> tuple[Table | None, list[str]]:
    """No table if no column changes."""
    values, idle = deviations(sample), []

    def judge(column: Column) -> Column:
        if column.kind.ordered or column.order:
            return column
        if orders and column.order is None and (order := proposed_order(column, values)):
            return column.in_order(order)
        rows = np.bincount(column.values + 1, minlength=len(column.levels or ()) + 1)[1:]
        if np.count_nonzero(rows) <= MANY_VALUES:
            return column
        known = np.flatnonzero(~column.blank)
        earns = agreement(column.values[known], sample.bare.take(known)) >= CLEAR
        if (found := _pools(column, rows, values, len(sample.target.classes)) if earns else None) is None:
            idle.append(column.name)
            return replace(column, pools=Pools(np.full(len(rows), BLANK_CODE), in_order=False))
        return replace(column, pools=found) if pools else column

    columns = tuple(map(judge, sample.table))
    return None if columns == sample.table.columns else Table(columns, len(sample)), idle


def can_guide(sample: Sample) -> bool:
    """Whether there is enough to learn from and to test on."""
    if sample.outside:
        return True
    if len(sample) < LEAST_ROWS:
        return False
    if sample.target.is_numeric:
        return bool(np.ptp(sample.y))
    return bool(np.count_nonzero(np.bincount(sample.y.astype(np.intp)) >= _LEAST_OF_A_CLASS) > 1)


def proposed_order(column: Column, values: Array) -> tuple[str, ...]:
    """That of its names. Codes such as A to G count only if the rate clearly follows them."""
    if (evident := evident_order(column)) is None:
        return ()
    if evident.certain or slope(_ranks(column.in_order(evident.categories)), values).sign:
        return evident.categories
    return ()


def proposed_direction(column: Column, values: Array) -> Direction:
    """Where the rate clearly and steadily moves one way along numbers, dates or categories in order."""
    if not (column.kind.ordered or column.order):
        return "none"
    sign = slope(_ranks(column), values).sign
    return "none" if not sign else "rises" if sign > 0 else "falls"


def _ranks(column: Column) -> Array:
    """In tenths, or by value if there are few; -1 for blanks and special codes."""
    numbers = column.searched
    if (cuts := few_values(numbers, len(_TENTHS) + 1)) is None:
        cuts = np.unique(np.quantile(known_values(numbers)[:: 1 + len(column) // 50_000], _TENTHS))
    bars = bars_between(numbers, cuts)
    return np.where(bars > len(cuts), -1, bars)


def _pools(column: Column, rows: Array, values: Array, n_classes: int) -> Pools | None:
    """Rare categories share a pool. If that leaves many, they are graded by their rate.

    A rate that is mostly its own rows' luck would leak their answers, so such a category counts as average.
    There are no pools if that leaves next to nothing.
    """
    common = rows >= max(_RARE_ROWS, _RARE_SHARE * len(column))
    if np.count_nonzero(common) < _MOST_POOLS and rows[common].sum() > rows.sum() / 2:
        return Pools(np.where(common, common.cumsum(), 0), in_order=False)
    known = ~column.blank
    groups, values = column.values[known], values[known] - values[known].mean()
    real = shared_variance(groups, values)
    # Among many classes, the one that `values` follow may not be the one that the column tells of.
    sure = ((rows - 1) * real > _SIGNAL * max(0, 1 - real)) | (common & (n_classes > 2))
    if rows[sure].sum() < _LEAST_SURE * rows.sum():
        return None
    means = shrunk_means(groups, values, len(rows)) * sure
    cuts = np.quantile(means[groups[sure[groups]]], np.arange(1, _GRADES) / _GRADES)
    cuts = np.unique(np.append(cuts, [] if sure[groups].all() else [-1e-12, 0]))
    return Pools(np.unique(np.searchsorted(cuts, means), return_inverse=True)[1], in_order=True)
