"""Every column's summary, and how much it says about the target on its own."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from trees.core.base.errors import RulewoodError
from trees.core.base.formatting import date_text
from trees.core.base.i18n import _
from trees.core.base.progress import Progress, silent
from trees.core.base.threads import in_parallel
from trees.core.data.features import Kind
from trees.core.data.roles import Roles
from trees.core.data.sample import Sample
from trees.core.data.table import Column, Table
from trees.core.derive import recipe_of
from trees.core.evaluation.drift import stability
from trees.core.explore.groups import groups_of
from trees.core.models.bins.figures import bin_table
from trees.core.models.bins.model import Binning
from trees.core.stats.histogram import known_values
from trees.core.stats.impurity import Measure, mean_impurity
from trees.core.stats.psi import psi_parts
from trees.core.validation import TOO_FEW_TO_HOLD_OUT, Parts, Validation, divide

if TYPE_CHECKING:
    from trees.core.binning.fit import Searched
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
    iv_floor: float | None = None  # what the same search for bins finds by chance
    ks: float | None = None
    psi: float | None = None
    within_chance: bool = False  # its bins are no stronger than their floor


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
    """On the training rows, by default all. Ignored columns too, so that they can be brought back.

    PSI compares them with the validation rows, and by default an automatic holdout with the rest.
    """
    roles = roles.replace(ignore=())
    parts = divide(table, roles, how or Validation.of(validation="none"))
    split = parts if how else divide(table, roles.replace(split_by=None), Validation.of())
    sample = parts.training
    names = sample.table.names
    found: dict[str, Strength] = {}
    step = max(2, _BATCH_CELLS // len(sample))
    for start in range(0, len(names), step):
        progress(start / len(names), _("Screening “{name}”").format(name=names[start]))
        found |= _screened(replace(sample, table=sample.table.select(names[start : start + step])), split)
    return found


def _screened(sample: Sample, split: Parts) -> dict[str, Strength]:
    from trees.core.tree.explain_split import rivals  # late, so that a file without a target loads no numba

    def strength(rival: "Rival") -> Strength:
        column = sample.table[rival.feature.name]
        return _strength(rival, replace(sample, table=Table.of([column])), variety, split)

    variety = mean_impurity(sample.total, _measure(sample))
    found = in_parallel(strength, rivals(sample), len(sample) * len(sample.table.columns))
    return dict(zip(sample.table.names, found, strict=True))


def _strength(rival: "Rival", sample: Sample, variety: float, split: Parts) -> Strength:
    """Of the sample's only column. `variety` is the target's Gini impurity or variance."""
    (column,), searched = sample.table, _binned(sample)
    # A branch for each of many values gains by luck alone, but a teaching table is there to show just that.
    has_split = rival.split and not (searched and searched.idle and len(sample) >= TOO_FEW_TO_HOLD_OUT)
    by_split = min(1.0, _fall(rival, sample) / variety) if variety and has_split else 0.0
    explained = [_linear(column, sample)]
    if np.count_nonzero(rival.branches.rows) * _ROWS_A_GROUP <= len(sample):
        explained.append(by_split)
    for binning in searched.bins.binnings if searched else ():
        if variety and len(binning.labels) * _ROWS_A_GROUP <= len(sample):
            explained.append(1 - mean_impurity(binning.counts, _measure(sample)) / variety)
    found = _of_bins(searched, split) if searched else Strength()
    found = replace(found, likely_leak=bool(max(explained) >= LEAK) or _from_target(column, sample))
    if sample.target.is_numeric:
        return replace(found, variance_explained=by_split)
    if not has_split:
        return replace(found, gain=0.0, gain_ratio=0.0, gini_decrease=0.0)
    return replace(found, gain=rival.gain, gain_ratio=rival.gain_ratio, gini_decrease=rival.gini_decrease)


def _binned(sample: Sample) -> "Searched | None":
    from trees.core.binning import BinParams, search_bins

    try:
        return search_bins(sample, BinParams())
    except RulewoodError:  # too many categories
        return None


def _of_bins(searched: "Searched", split: Parts) -> Strength:
    (binning,), (floor,) = searched.bins.binnings, searched.floors.values()
    bins = bin_table(binning, searched.bins.target)
    return Strength(
        iv=bins.total_iv,
        iv_floor=None if bins.total_iv is None else floor,
        ks=bins.ks,
        psi=None if searched.idle else _psi(binning, split),  # one bin would show no shift
        within_chance=bins.strength[1] <= floor,
    )


def _psi(binning: Binning, split: Parts) -> float | None:
    if split.validation is None:
        return None
    rows, others = binning.counts.rows, stability(binning, split.validation.table).rows
    learned_on_all = rows.sum() > len(split.training)
    return float(psi_parts(rows - others if learned_on_all else rows, others).sum())


def _measure(sample: Sample) -> Measure:
    return "variance" if sample.target.is_numeric else "gini"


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
