"""Cross bins: two columns binned together."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from trees.core.base.errors import RulewoodError
from trees.core.base.formatting import one_line
from trees.core.base.i18n import _
from trees.core.base.settings import SHARE, Settings
from trees.core.binning.cross_tree import Answers, Limits, grow_cross
from trees.core.binning.params import BinParams
from trees.core.data.conditions import Conjunction
from trees.core.data.features import Feature
from trees.core.data.sample import Sample
from trees.core.data.table import Column, Table
from trees.core.guide.coarse import CoarseColumn, coarse_columns, coded
from trees.core.guide.columns import judged
from trees.core.models.bins.cross import Cross
from trees.core.models.bins.model import BinSet
from trees.core.models.protocol import Names

MOST_CROSS_BINS = 16


class CrossParams(Settings):
    max_bins: int = Field(
        6,
        ge=3,
        le=MOST_CROSS_BINS,
        title="Maximum bins",
        description="Blanks and special codes are among them.",
    )
    min_share: Annotated[float, SHARE] = Field(
        0.03,
        ge=0,
        le=0.33,
        title="Minimum bin size",
        description="The share of all rows that a bin must hold.",
    )
    significance: float = Field(
        0.01,
        gt=0,
        lt=1,
        title="Maximum p-value",
        description="Of a split, allowing for all the others that were tried.",
    )


class NoCross(RulewoodError):
    """The rows give no reason to bin the two columns together."""


def cross_bins(
    sample: Sample,
    first: str,
    second: str,
    params: CrossParams | None = None,
    bins: BinSet | None = None,
) -> Cross:
    """Bin two columns together, reading them as `bins` do, for which it is named and signed."""
    if first == second:
        raise RulewoodError(_("Choose two different columns to cross."))
    if not len(sample):
        raise RulewoodError(_("There are no rows to bin."))
    features, columns = _read_as(sample, (first, second), bins)
    answers = Answers.of(sample)
    limits = _limits_of(params or CrossParams(), answers)
    if not (rules := grow_cross(columns, coded(columns, sample.table), answers, limits)):
        message = _(
            "“{first}” and “{second}” make no cross: at least one of them adds nothing to the other "
            "that chance would not explain."
        )
        raise NoCross(message.format(first=first, second=second))
    sign = bins.woe_sign if bins else 1
    return Cross.of(_free_title(f"{first} × {second}", bins, sample.table), features, rules, sample, sign)


def rule_bins(sample: Sample, rule: Conjunction, bins: BinSet, name: str = "") -> Cross:
    """The rows that pass a rule, and the others, as a term for `bins`."""
    columns = [condition.column for condition in rule]
    name = one_line(name).strip() or _("Rule on {columns}").format(columns=_(", ").join(columns))
    features = features_for(sample.table.select(columns), bins)
    found = Cross.of(_free_title(name, bins, sample.table), features, (rule, ()), sample, bins.woe_sign)
    if not found.counts.rows[0]:
        raise RulewoodError(_("No training row passes this rule."))
    if not found.counts.rows[1]:
        raise RulewoodError(_("Every training row passes this rule, so it tells none apart."))
    return found


def features_for(table: Table, bins: BinSet) -> tuple[Feature, ...]:
    known = {feature.name: feature for feature in bins.features}
    return tuple(known.get(column.name) or column.without_unused().feature for column in table)


def _free_title(wanted: str, bins: BinSet | None, table: Table) -> str:
    """Apart from every column and term."""
    return Names([*table.names, *(one.title for one in (bins.decisions() if bins else ()))]).add(wanted)


def _read_as(
    sample: Sample, names: Sequence[str], bins: BinSet | None
) -> tuple[tuple[Feature, ...], list[CoarseColumn]]:
    """A model has one Feature for a column, so that of `bins` overrules the table's."""
    known = {feature.name: feature for feature in (bins.features if bins else ())}
    own = Table.of(_like(sample.table[name].without_unused(), known.get(name)) for name in names)
    columns = judged(replace(sample, table=own)).sample.table
    features = tuple(known.get(column.name, column.feature) for column in columns)
    coarse = zip(coarse_columns(columns.columns), features, strict=True)
    return features, [replace(one, sign=one.column.sign * feature.has_order) for one, feature in coarse]


def _like(column: Column, feature: Feature | None) -> Column:
    if feature is None:
        return column
    column = replace(column, special=feature.special, direction=feature.direction, pools=None)
    return column if feature.kind.ordered else column.in_order(feature.order)


def _limits_of(params: CrossParams, answers: Answers) -> Limits:
    usual = BinParams(min_share=params.min_share, enough_events=True)
    events = 0 if answers.events is None else usual.events_enough(int(answers.events.sum()))
    return Limits(params.max_bins, params.significance, usual.least_rows(len(answers.weight)), events)
