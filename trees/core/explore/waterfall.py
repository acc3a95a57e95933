"""From all of a table's rows down to its population, one cause at a time."""

from dataclasses import dataclass, field

import numpy as np

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.answers import Answers, answers_of, check_mapped, population_doubts, usable_rows
from trees.core.data.population import EVENT, NON_EVENT
from trees.core.data.role_money import stakes_in
from trees.core.data.roles import Roles
from trees.core.data.sample import Sample, Target
from trees.core.data.stakes import Stakes
from trees.core.data.table import Array, Table
from trees.core.data.targets import target_of
from trees.core.stats.money import Money


@dataclass(frozen=True)
class Line:
    cause: str  # all, exclusion, indeterminate, blank, zero_weight or population
    name: str
    rows: int
    left: int  # the rows that remain after it
    events: int | None = None  # rows, whatever their weights
    rate: float | None = None  # or the mean, among its rows that have an answer, with their weights
    amount: float | None = None
    formula: str = ""
    alone: int | None = None  # the rows that an exclusion would take if it came first
    # These three are among its rows that have an answer.
    event_amount: float | None = None
    amount_rate: float | None = None
    profits: dict[str, float] = field(default_factory=dict)  # if they all got each outcome


@dataclass(frozen=True)
class Waterfall:
    target: Target
    lines: list[Line]
    notes: list[str]
    problem: str = ""  # why nothing can be fitted on it

    @property
    def earning(self) -> list[str]:
        """The outcomes with a payoff, but for those that come to nothing."""
        return [name for name, profit in self.lines[0].profits.items() if profit]


def waterfall(table: Table, roles: Roles) -> Waterfall:
    found = answers_of(table, roles)
    target, y, problem = _followed(found, roles)
    weight = np.ones(table.n_rows) if found.weight is None else found.weight
    stakes = stakes_in(table, roles, np.arange(table.n_rows))[0]
    answered = _answered_money(target, y, weight, stakes)
    amounts = stakes.amount * weight if stakes and stakes.amount is not None else None
    left = np.ones(table.n_rows, bool)

    def line(cause: str, name: str, rows: Array, formula: str = "", alone: int | None = None) -> Line:
        known = rows & ~np.isnan(y)
        events = int(y[known].sum()) if target.classes and known.any() else None
        rate = float(np.average(y[known], weights=weight[known])) if weight[known].any() else None
        amount = None if amounts is None else float(amounts[rows].sum())
        sums = answered.among([known]).at(0) if answered and known.any() else {}
        money = {figure: sums[figure] for figure in ("event_amount", "amount_rate", "profits") if sums}
        return Line(
            cause, name, int(rows.sum()), int(left.sum()), events, rate, amount, formula, alone, **money
        )

    lines = [line("all", _("All rows"), left)]
    for exclusion, formula in zip(roles.exclusions, found.exclusions, strict=True):
        holds = formula.holds(table)
        taken, left = left & holds, left & ~holds
        lines.append(line("exclusion", exclusion.name, taken, formula.text, int(holds.sum())))
    for cause, name, holds in (
        ("indeterminate", _("Indeterminate"), found.indeterminate),
        ("blank", _("Blank target"), found.column.blank),
        ("zero_weight", _("Weight of zero"), weight == 0),
    ):
        taken, left = left & holds, left & ~holds
        if taken.any():
            lines.append(line(cause, name, taken))
    lines.append(line("population", _("Population"), left))
    return Waterfall(target, lines, population_doubts(table, roles), problem)


def _answered_money(target: Target, y: Array, weight: Array, stakes: Stakes | None) -> Money | None:
    if target.followed_class is None:
        return None
    marked = Target(target.name, (NON_EVENT, EVENT), 1)
    return Money.of_rows(Sample(Table((), len(y)), marked, np.nan_to_num(y), weight, stakes))


def _followed(found: Answers, roles: Roles) -> tuple[Target, Array, str]:
    """The population's target, and in every row the number or whether it is the event. NaN if unknown."""
    column = found.column
    try:
        usable = usable_rows(found)[0]
        target = target_of(column.take(usable), roles.task, roles.event)[0]
        check_mapped(target, roles)
    except RulewoodError as error:
        return Target(column.name), np.full(len(column), np.nan), str(error)
    if target.is_numeric:
        return target, column.values, ""
    if (event := target.followed_class) is None:
        return target, np.full(len(column), np.nan), ""
    value = float(event) if column.kind.ordered else column.categories.index(event)
    return target, np.where(column.blank, np.nan, column.values == value), ""
