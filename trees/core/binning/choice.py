"""Choosing among binned columns, with the reason for each that is dropped.

Only the training rows' answers take part. PSI looks at the validation rows' values, and not at their answers.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
import scipy
from pydantic import Field

from trees.core.base.formatting import percent_text
from trees.core.base.i18n import _
from trees.core.base.settings import SHARE, Settings
from trees.core.binning.groups import positions
from trees.core.data.features import Kind
from trees.core.data.sample import Target
from trees.core.data.table import NEW_CATEGORY, Array, Table
from trees.core.evaluation.drift import stability
from trees.core.models.bins.cross import Cross
from trees.core.models.bins.figures import bin_table
from trees.core.models.bins.model import BinSet, Term
from trees.core.models.bins.slots import places_in_order
from trees.core.stats.histogram import centred_ranks

_MOST_ROWS = 20_000  # that correlations are computed on; their standard error is then under 0.01
_SURE = 0.001  # the chance that a PSI which drops a column comes of having few rows


class ChoiceParams(Settings):
    min_iv: float = Field(
        0.02, ge=0, title="Minimum IV", description="A column must reach this, and beat its own noise floor."
    )
    max_blanks: Annotated[float, SHARE] = Field(
        0.95,
        ge=0,
        le=1,
        title="Maximum share of blanks",
        description="The share of the training rows that may be blank.",
    )
    max_psi: float = Field(
        0.25, ge=0, title="Maximum PSI", description="Between the training and the validation rows."
    )
    max_correlation: float = Field(
        0.7,
        ge=0,
        le=1,
        title="Maximum correlation",
        description="Of two columns whose WoE or ranks agree more than this, the weaker goes.",
    )
    keep_dates: bool = Field(
        False, title="Keep dates", description="Bins of a calendar date seldom hold for later rows."
    )


@dataclass(frozen=True)
class Drop:
    """Why a column was not chosen: its figure, and the limit that it broke."""

    column: str
    reason: Literal["one_bin", "noise", "weak", "blanks", "date", "shift", "correlation"]
    strength: float
    value: float = 0.0
    limit: float = 0.0
    rival: str = ""

    @property
    def words(self) -> str:
        sentences = {
            "one_bin": _("Its rows make one bin: no part of them clearly differs from the rest."),
            "noise": _("No stronger than chance: {value:.4f}, and its noise floor is {limit:.4f}."),
            "weak": _("Too weak: its IV of {value:.4f} is under {limit:g}."),
            "blanks": _("Blank in {share} of the training rows."),
            "date": _("A calendar date, which later rows leave behind. Derive an age or a duration from it."),
            "shift": _("Its values have shifted: a PSI of {value:.2f} is over {limit:g}."),
            "correlation": _("Says much the same as “{rival}”, which is stronger: correlation {value:.2f}."),
        }
        return sentences[self.reason].format(share=percent_text(self.value), **vars(self))


def choose_columns(
    bins: BinSet,
    floors: Mapping[str, float],
    params: ChoiceParams,
    training: Table,
    other: Table | None = None,
) -> list[Drop]:
    """The columns to drop, the strongest first. `other` has the rows that PSI compares with.

    A cross is bound to resemble its own columns, so it is not compared with them.
    """
    strengths = {one.title: bin_table(one, bins.target).strength[1] for one in bins.decisions()}
    rows = np.random.default_rng(0).choice(training.n_rows, min(training.n_rows, _MOST_ROWS), replace=False)
    drops, kept = [], dict[Term, Array]()
    for binning in sorted(bins.decisions(), key=lambda one: -strengths[one.title]):
        name, strength = binning.title, strengths[binning.title]
        drop = _alone(binning, strength, floors[name], params, training, other)
        if drop is None:
            table = training.select(binning.by_name).take(rows)
            scores = np.array([*map(_scaled, (_scores(binning, bins.target, table), _ranks(binning, table)))])
            rivals = (one for one in kept if name not in one.by_name and one.title not in binning.by_name)
            alike = {one.title: _correlation(scores, kept[one]) for one in rivals}
            rival = max(alike, key=alike.__getitem__, default="")
            if not alike or alike[rival] <= params.max_correlation:
                kept[binning] = scores
                continue
            drop = Drop(name, "correlation", strength, alike[rival], params.max_correlation, rival)
        drops.append(drop)
    return drops


def _alone(
    binning: Term,
    strength: float,
    floor: float,
    params: ChoiceParams,
    training: Table,
    other: Table | None,
) -> Drop | None:
    name = binning.title
    blanks = float(np.all([training[column].blank for column in binning.by_name], axis=0).mean())
    if blanks > params.max_blanks:
        return Drop(name, "blanks", strength, blanks, params.max_blanks)
    if np.count_nonzero(binning.counts.rows) < 2:
        return Drop(name, "one_bin", strength)
    if strength <= floor:
        return Drop(name, "noise", strength, strength, floor)
    if binning.woe is not None and strength < params.min_iv:
        return Drop(name, "weak", strength, strength, params.min_iv)
    if any(feature.kind is Kind.DATE for feature in binning.used_features) and not params.keep_dates:
        return Drop(name, "date", strength)
    if other is not None:
        chi_square = scipy.special.chdtri(len(binning.labels) - 1, _SURE)
        by_chance = chi_square * (1 / training.n_rows + 1 / other.n_rows)
        if (psi := stability(binning, other).psi) > max(params.max_psi, by_chance):
            return Drop(name, "shift", strength, psi, params.max_psi)
    return None


def _scores(binning: Term, target: Target, table: Table) -> Array:
    """Each row's WoE, or its like for other targets."""
    of_bins = binning.woe
    if of_bins is None:
        of_bins, filled = np.zeros(len(binning.labels)), np.flatnonzero(binning.counts.rows)
        of_bins[filled] = positions(binning.counts.take(filled), target)
    return of_bins[binning.assign(table)]


def _ranks(binning: Term, table: Table) -> Array:
    """Centred, with 0 for a row that has no place. A few bins with different cuts can hide a near copy."""
    if isinstance(binning, Cross):
        return np.zeros(table.n_rows)
    feature = binning.feature
    values = table[feature.name].coded_as(feature)
    if not feature.kind.ordered:
        places = np.full(len(feature.categories) + 1, np.nan)  # the last serves blanks and new categories
        places[places_in_order(feature)] = np.arange(len(feature.order))
        values = places[np.nan_to_num(values, nan=NEW_CATEGORY).astype(np.intp)]
    known, ranks = ~np.isnan(values) & ~np.isin(values, feature.special), np.zeros(len(values))
    ranks[known] = centred_ranks(np.unique(values[known], return_inverse=True)[1])
    return ranks


def _scaled(values: Array) -> Array:
    """So that the product of two columns is their correlation."""
    centred = values - values.mean()
    return centred / (np.linalg.norm(centred) or 1)


def _correlation(one: Array, other: Array) -> float:
    """The higher of that of the scores and that of the ranks."""
    return min(1.0, float(np.abs((one * other).sum(axis=1)).max()))
