"""Every column's summary, and how much it says about the target on its own."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from trees.core.base.errors import RulewoodError
from trees.core.base.formatting import date_text
from trees.core.base.i18n import _
from trees.core.base.progress import Progress, silent
from trees.core.base.threads import in_parallel
from trees.core.data.roles import Roles
from trees.core.data.sample import Sample
from trees.core.data.table import Column, Kind, Table
from trees.core.derive import recipe_of
from trees.core.explore.groups import groups_of
from trees.core.stats.histogram import known_values
from trees.core.stats.impurity import impurity, mean_impurity
from trees.core.validation import Validation, divide

if TYPE_CHECKING:
    from trees.core.tree.explain_split import Rival

LEAK = 0.95  # of the target's Gini impurity or variance, explained by one column
_ROWS_A_GROUP = 5  # with fewer, a column explains any target by chance
_BARS = 16
_BATCH_CELLS = 4_000_000


@dataclass(frozen=True)
class Strength:
    """A figure that the kind of target lacks is None, as are all for a column that cannot be a feature."""

    gain: float | None = None
    gain_ratio: float | None = None
    gini_decrease: float | None = None
    iv: float | None = None
    variance_explained: float | None = None
    likely_leak: bool = False


def summary_of(column: Column) -> dict[str, Any]:
    """As JSON. Special codes are no part of the least, greatest and mean values."""
    blank = column.blank
    summary: dict[str, Any] = {"name": column.name, "type": column.kind.value, "missing": int(blank.sum())}
    summary["distinct"] = len(np.unique(column.values[~blank]))
    if column.kind.ordered:
        known = known_values(column)
        shown = date_text if column.kind is Kind.DATE else float
        figures = {"min": np.min, "max": np.max} | ({"mean": _mean} if column.kind is Kind.NUMBER else {})
        summary |= {name: shown(figure(known)) if len(known) else None for name, figure in figures.items()}
    return summary


def shapes_of(table: Table) -> dict[str, list[int]]:
    """Each column's histogram in miniature, in percent of its highest bar."""

    def shape(column: Column) -> list[int]:
        groups = groups_of(column, _BARS)
        rows = np.bincount(groups.codes, minlength=groups.ordinary)[: groups.ordinary]
        return np.ceil(100 * rows / rows.max(initial=1)).astype(int).tolist()

    columns = [column for column in table if column.kind is not Kind.TEXT]
    shapes = in_parallel(shape, columns, table.n_rows * len(columns))
    return {column.name: bars for column, bars in zip(columns, shapes, strict=True)}


def screen(
    table: Table, roles: Roles, progress: Progress = silent, how: Validation | None = None
) -> dict[str, Strength]:
    """On the training rows, by default all. Ignored columns too, so that they can be brought back."""
    how = how or Validation.of(validation="none")
    sample = divide(table, roles.replace(ignore=()), how).training
    names = sample.table.names
    found: dict[str, Strength] = {}
    step = max(2, _BATCH_CELLS // len(sample))
    for start in range(0, len(names), step):
        progress(start / len(names), _("Screening “{name}”").format(name=names[start]))
        found |= _screened(replace(sample, table=sample.table.select(names[start : start + step])))
    return found


def _screened(sample: Sample) -> dict[str, Strength]:
    # Late, so that describing a file without a target never loads numba.
    from trees.core.binning import BinParams, bin_table, fit_column, tally_of
    from trees.core.tree.explain_split import rivals

    measure: Any = "variance" if sample.target.is_numeric else "gini"
    before = float(impurity(sample.total, measure)[0])

    def strength(rival: "Rival") -> Strength:
        column = sample.table[rival.feature.name]
        by_split, iv = min(1.0, _fall(rival, sample) / before) if before and rival.split else 0.0, None
        explained = [
            by_split if np.count_nonzero(rival.branches.rows) * _ROWS_A_GROUP <= len(sample) else 0.0
        ]
        try:
            binning = fit_column(tally_of(sample, column.name), BinParams())
        except RulewoodError:  # too many categories to bin
            pass
        else:
            bins = bin_table(binning, sample.target)
            iv, left = bins.total_iv, mean_impurity(bins.counts, measure)
            if before and len(binning.labels) * _ROWS_A_GROUP <= len(sample):
                explained.append(1 - left / before)
        leak = bool(max(*explained, _linear(column, sample)) >= LEAK) or _from_target(column, sample)
        if sample.target.is_numeric:
            return Strength(variance_explained=by_split, likely_leak=leak)
        if not rival.split:
            return Strength(0.0, 0.0, 0.0, iv, likely_leak=leak)
        return Strength(rival.gain, rival.gain_ratio, rival.gini_decrease, iv, likely_leak=leak)

    found = in_parallel(strength, rivals(sample), len(sample) * len(sample.table.columns))
    return dict(zip(sample.table.names, found, strict=True))


def _fall(rival: "Rival", sample: Sample) -> float:
    """In Gini impurity, or in a numeric target's variance."""
    if not sample.target.is_numeric:
        return rival.gini_decrease
    sums, weights = rival.branches.sums[:, 0], rival.branches.weight
    between = (sums**2 / np.where(weights > 0, weights, 1)).sum() - sums.sum() ** 2 / weights.sum()
    return max(0.0, float(between / (weights.sum() + rival.blank_weight)))


def _linear(column: Column, sample: Sample) -> float:
    """The share of a numeric target that a straight line explains, which a few bins would understate."""
    if not sample.target.is_numeric or not column.kind.ordered:
        return 0.0
    known = ~np.isnan(amounts := column.amounts)
    if known.sum() < 2 * _ROWS_A_GROUP:
        return 0.0
    with np.errstate(all="ignore"):
        return float(np.nan_to_num(np.corrcoef(amounts[known], sample.y[known])[0, 1] ** 2) * known.mean())


def _from_target(column: Column, sample: Sample) -> bool:
    recipe = recipe_of(column)
    return recipe is not None and recipe.reads(sample.target.name)


def _mean(values: Any) -> float:
    with np.errstate(over="ignore"):
        mean = values.mean()
    return mean if np.isfinite(mean) else (values / len(values)).sum()
