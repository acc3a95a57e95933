"""A model's figures as tables, which text, Markdown, CSV and Excel then only have to lay out."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from trees.core.base.errors import counted
from trees.core.base.formatting import amount_text, count_text, fixed_text, percent_text
from trees.core.base.i18n import _
from trees.core.data.sample import Counts, Target
from trees.core.data.table import Array
from trees.core.models.protocol import Decision, Model
from trees.core.stats.groups import GroupFigures, united
from trees.core.stats.money import Money

Style = Literal["text", "count", "amount", "percent", "figure"]


@dataclass(frozen=True)
class Series:
    style: Style
    cells: list[Any]  # None where a figure does not exist
    total: float | None = None  # the same figure of all the rows

    def shown(self) -> list[str]:
        return ["" if cell is None else shown(cell, self.style) for cell in self.cells]


@dataclass(frozen=True)
class Sheet:
    title: str
    summary: str
    columns: dict[str, Series]

    def shown_rows(self) -> Iterator[tuple[str, ...]]:
        return zip(*(series.shown() for series in self.columns.values()), strict=True)


@dataclass(frozen=True)
class Cover:
    """What a report says of a model with points as a whole. The first table has its title and its summary."""

    settings: dict[str, float]
    tables: list[Sheet]


def shown(cell: Any, style: Style) -> str:
    """A figure rounded for reading. Reports have room for a digit more than pages."""
    if isinstance(cell, str) or style == "text":
        return str(cell)
    if style == "percent":
        return re.sub(r"\.0+%", "%", percent_text(cell, 2))
    if style == "amount":
        return amount_text(cell, 5)
    return count_text(cell) if style == "count" else fixed_text(cell, 4)


def rule_sheet(model: Model, rules: Decision) -> Sheet:
    target, counts, answers = model.target, rules.counts, rules.outcomes
    columns = {
        _("Rule"): Series("count", [*range(1, len(answers) + 1)]),
        _("If"): Series("text", rules.wordings()),
        _("Then"): Series("text" if isinstance(answers[0], str) else "amount", [*answers]),
        **size_columns(counts),
        **_confidence(counts, target, answers),
        **rate_columns(counts, target),
    }
    if names := rules.group_names:
        columns[_("Name")] = Series("text", names)
    summary = _("{rules} from {rows}.").format(
        rules=counted(len(answers) - rules.ends_in_default, "rule"), rows=counted(counts.rows.sum(), "row")
    )
    return Sheet(_("Rules for {target}").format(target=target.name), summary, columns)


def series_of(style: Style, values: Iterable[Any] | Array, total: Any = None) -> Series:
    cells = [None if cell != cell else cell for cell in np.asarray(values).tolist()]
    return Series(style, cells, None if total is None or np.isnan(total) else float(total))


def summed(style: Style, values: Array) -> Series:
    return series_of(style, values, values.sum())


def size_columns(counts: Counts) -> dict[str, Series]:
    weight = {_("Weight"): summed("amount", counts.weight)} if counts.is_weighted else {}
    return {_("Rows"): summed("count", counts.rows), **weight, _("Share"): summed("percent", counts.share)}


def _confidence(counts: Counts, target: Target, answers: Sequence[str | float]) -> dict[str, Series]:
    """The share of a rule's rows that have the class it gives."""
    position: dict[str | float, int] = {name: i for i, name in enumerate(target.classes)}
    if not {*answers} <= position.keys():
        return {}
    shares = counts.rates(target)[np.arange(len(answers)), [position[answer] for answer in answers]]
    return {_("Confidence"): series_of("percent", shares)}


def rate_columns(counts: Counts, target: Target) -> dict[str, Series]:
    overall = united(counts, target).rates(target)[0]
    if target.followed is None:
        shares = zip(target.classes, counts.rates(target).T, overall, strict=True)
        return {_("Share of {name}").format(name=name): series_of("percent", *own) for name, *own in shares}
    figures = GroupFigures.of_partition(counts, target, target.followed)
    if target.is_numeric:
        return {_("Mean"): series_of("amount", figures.rate, overall[0])}
    return {
        _("Events"): summed("amount", figures.events),
        _("Event rate"): series_of("percent", figures.rate, overall[target.followed]),
        _("Lift"): series_of("figure", figures.lift),
    }


def money_columns(money: Money | None, decision: Decision) -> dict[str, Series]:
    return money_by_outcome(money, decision.outcomes if decision.ends_in_default else ())


def money_by_outcome(money: Money | None, outcomes: Sequence[str | float]) -> dict[str, Series]:
    """The profit of each group's own outcome, if any has a payoff, and otherwise that of every outcome."""
    if money is None:
        return {}
    amounts = {_("Amount"): money.amount, _("Amount of events"): money.event_amount}
    columns = {name: summed("amount", sums) for name, sums in amounts.items() if sums is not None}
    if money.rate is not None:
        columns[_("Rate by amount")] = series_of("percent", money.rate, money.total.at(0)["amount_rate"])
    if not np.isnan(profit := money.profit(outcomes)).all():
        return columns | {_("Profit"): summed("amount", profit)}
    named = _("Profit if {outcome}")
    return columns | {
        named.format(outcome=name): summed("amount", sums) for name, sums in money.profits.items()
    }
