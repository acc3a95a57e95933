"""What each column of a table is for, and the Sample that follows from that."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from pydantic import Field, field_validator

from trees.core.base.errors import RulewoodError, counted, listed, unknown
from trees.core.base.formatting import number_text
from trees.core.base.i18n import _
from trees.core.base.settings import Settings
from trees.core.data import population
from trees.core.data.formula import Formula, names_in
from trees.core.data.orders import evident_order
from trees.core.data.payoffs import Payoff, check_outcomes, formulas_of, stakes_of
from trees.core.data.population import EVENT, Exclusion
from trees.core.data.sample import Sample, Target
from trees.core.data.stakes import Stakes
from trees.core.data.table import Array, Column, Direction, Kind, Table
from trees.core.data.targets import answers_as, target_of

MONEY = ("amount", "payoff")  # the roles that change no fit
MAPPING = ("event_when", "non_event_when")  # the fields that go with the target

_TARGET_NAME = re.compile(
    r"(is_?)?(y|target|label|class|outcome|bad|default|fraud|churn(ed)?|survived|response|responded|converted"
    r"|purchased|bought|subscribed)|.*(目标|标签|逾期|违约|响应|流失)",
    re.I,
)


class Roles(Settings):
    target: str = Field(title="Target", description="The column to predict.")
    task: Literal["auto", "classification", "regression"] = Field(
        "auto", title="Kind of target", description="Text and a few whole numbers are taken as classes."
    )
    event: str | None = Field(
        None, title="Event class", description="The class you are after. By default, the rarer of two."
    )
    event_when: str | None = Field(
        None,
        max_length=population.MAX_MAPPING,
        title="Event when",
        description="A condition on the target that makes a row an event, such as dpd > 30.",
    )
    non_event_when: str | None = Field(
        None,
        max_length=population.MAX_MAPPING,
        title="Non-event when",
        description="Such as dpd = 0. Rows that are neither are indeterminate. "
        "By default, all that are not events.",
    )
    exclusions: tuple[Exclusion, ...] = Field(
        (),
        max_length=population.MAX_EXCLUSIONS,
        title="Exclusions",
        description="Rows to leave out of fits and rates, in the order in which they are counted.",
    )
    weight: str | None = Field(
        None, title="Weight", description="A column that says how much each row counts."
    )
    amount: str | None = Field(
        None, title="Amount", description="A column with the money at stake in each row. It changes no rate."
    )
    payoff: dict[str, Payoff] = Field(
        {},
        title="Payoff table",
        description="What an outcome earns on an event and on a non-event, as in 'accept=-loan; 0.1 * loan'.",
    )
    split_by: str | None = Field(
        None,
        title="Date or sample column",
        description="A date, or a column of labels such as train and test, that sets validation rows apart.",
    )
    ignore: tuple[str, ...] = Field((), title="Ignored columns", description="Columns to leave out.")
    include: tuple[str, ...] = Field(
        (), title="Included columns", description="Identifier or text columns to use all the same."
    )
    special: dict[str, tuple[float, ...]] = Field(
        {}, title="Special codes", description="Numbers such as -999 that are codes, not amounts."
    )
    ordered: dict[str, tuple[str, ...]] = Field(
        {},
        title="Ordered categories",
        description="A column's categories from the lowest, as in grade=A,B,C.",
    )
    direction: dict[str, Direction] = Field(
        {},
        title="Directions",
        description="Whether the event rate, or the mean, rises or falls with a column, as in income=falls.",
    )
    order: tuple[str, ...] = Field(
        (), title="Column order", description="Columns to put first. The earlier column wins a tie."
    )

    @field_validator("payoff")
    @classmethod
    def _distinct_outcomes(cls, payoff: dict[str, Payoff]) -> dict[str, Payoff]:
        check_outcomes(payoff)
        return payoff

    @property
    def without_money(self) -> "Roles":
        return self.replace(amount=None, payoff={})

    @property
    def has_population(self) -> bool:
        return bool(self.exclusions or self.event_when)

    @property
    def mapping(self) -> dict[str, str]:
        return {role: text for role in MAPPING if (text := getattr(self, role))}

    @property
    def excluding_columns(self) -> tuple[str, ...]:
        return (*dict.fromkeys(name for one in self.exclusions for name in names_in(one.formula)),)


@dataclass(frozen=True, eq=False)
class Answers:
    """The target and the weights of all of a table's rows, and why some rows do not count."""

    column: Column  # as mapped, in excluded rows too
    weight: Array | None
    exclusions: list[Formula]
    excluded_by: Array  # the first exclusion that takes each row, or their number
    indeterminate: Array

    @property
    def excluded(self) -> Array:
        return self.excluded_by < len(self.exclusions)


@dataclass(frozen=True, eq=False)
class Selection:
    """A Sample, the table's row that each of its rows came from, and what the analyst should know."""

    sample: Sample
    rows: Array
    notes: list[str]


def feature_names(table: Table, roles: Roles) -> list[str]:
    """The columns that a model may use, in the order that breaks ties."""
    table.select(
        [*roles.ignore, *roles.include, *roles.order, *roles.special, *roles.ordered, *roles.direction]
    )
    taken = {roles.target, roles.weight, roles.split_by, *left_out_of(roles, table)}
    return [name for name in dict.fromkeys([*roles.order, *table.names]) if name not in taken]


def check_features(names: list[str]) -> None:
    if not names:
        raise RulewoodError(_("No column is left to learn from. Include at least one besides the target."))


def left_out_of(roles: Roles, table: Table) -> set[str]:
    return {*roles.ignore} | ({c.name for c in table if c.kind is Kind.TEXT} - {*roles.include})


def with_codes(table: Table, special: dict[str, Any]) -> Table:
    """With the special codes of its number columns."""
    columns = (
        replace(column, special=tuple(sorted({*special[column.name]})))
        if special.get(column.name) and column.kind is Kind.NUMBER
        else column
        for column in table
    )
    return Table(tuple(columns), table.n_rows)


def with_orders(table: Table, roles: Roles) -> Table:
    """With the orders and directions that the analyst has set."""
    if not (roles.ordered or roles.direction):
        return table
    return Table(tuple(_with_order(column, roles) for column in table), table.n_rows)


def with_roles(table: Table, roles: Mapping[str, Any]) -> Table:
    """As formulas see it: with the special codes and the orders in these stored roles."""
    orders = {name: order for name, order in roles.get("ordered", {}).items() if name in table}
    columns = (
        replace(column, order=tuple(orders[column.name])) if column.name in orders else column
        for column in with_codes(table, roles.get("special", {}))
    )
    return Table(tuple(columns), table.n_rows)


def _with_order(column: Column, roles: Roles) -> Column:
    direction, order = roles.direction.get(column.name), roles.ordered.get(column.name)
    if order is not None:
        order = tuple(
            filter(None, (column.notation.spellings.get(name, name) for name in map(str.strip, order)))
        )
        _check_order(column, order)
    elif direction in ("rises", "falls") and not column.kind.ordered:
        if (evident := evident_order(column)) is None:
            message = _(
                "A direction needs numbers, dates or categories in an order. Give “{column}” an order."
            )
            raise RulewoodError(message.format(column=column.name))
        order = evident.categories
    column = column if order is None else column.in_order(order)
    return replace(column, direction=direction if column.kind.ordered or order else None)


def _check_order(column: Column, order: tuple[str, ...]) -> None:
    if order and column.kind.ordered:
        raise RulewoodError(_("“{column}” holds no categories to put in order.").format(column=column.name))
    if twice := [name for name, count in Counter(order).items() if count > 1]:
        message = _("The order of “{column}” names {names} twice.")
        raise RulewoodError(message.format(column=column.name, names=listed(twice)))
    # A name that no row has is a grade yet to come, unless it is a slip for one that is left out.
    if left_out := [name for name in column.categories if name not in order]:
        for name in (name for name in order if name not in column.categories):
            if name.casefold() in map(str.casefold, left_out) or len(left_out) == len(column.categories):
                raise unknown("category", name, left_out)


def likely_target(table: Table) -> str:
    """A first offer for a form: a column that is named like a target, else the last that could be one."""
    names = [column.name for column in table if column.kind in (Kind.NUMBER, Kind.CATEGORY)] or table.names
    return next((name for name in reversed(names) if _TARGET_NAME.fullmatch(name)), names[-1])


def select(table: Table, roles: Roles, like: Target | None = None) -> Selection:
    """Apply the roles. `like` is the target of a model that these rows are to be tried on."""
    names = feature_names(table, roles)
    check_features(names)
    if roles.target in (roles.weight, roles.split_by):
        raise RulewoodError(
            _("“{target}” is the target, so it cannot have a second role.").format(target=roles.target)
        )
    found = answers_of(table, roles)
    answers, weight = found.column, found.weight
    usable, notes = usable_rows(found)
    rows = np.flatnonzero(usable)
    for name in names:
        _check_codes(table[name], roles.special.get(name, ()))
    features = with_orders(with_codes(table.select(names), roles.special), roles)
    if len(rows) < table.n_rows:
        features, answers = features.take(rows), answers.take(rows)
        weight = None if weight is None else weight[rows]
    target, y = (like, answers_as(answers, like)) if like else target_of(answers, roles.task, roles.event)
    kept = {*names, *roles.ignore, roles.target, roles.weight, roles.split_by}
    if left_out := [name for name in table.names if name not in kept]:
        notes.append(_("Left out as identifiers or free text: {names}.").format(names=listed(left_out)))
    if not like:  # rows to try a model on may well lack a code
        notes += _unmatched_codes(features) + population_doubts(table, roles)
        check_mapped(target, roles)
    stakes, said = stakes_in(table, roles, rows)
    return Selection(Sample(features, target, y, weight, stakes), rows, [*notes, *said])


def stakes_in(table: Table, roles: Roles, rows: Array) -> tuple[Stakes | None, list[str]]:
    """The money in these rows of a table, and notes on it."""
    return stakes_of(with_roles(table, dict(roles)), rows, roles.amount, roles.payoff)


def stakes_in_second(second: Table, roles: Roles, rows: Array) -> tuple[Stakes | None, list[str]]:
    """A second table validates without money if it lacks the columns for that."""
    if money_for(second, roles) != roles:
        return None, [_("It lacks a column for the amount or the payoffs, so no money is summed on it.")]
    return stakes_in(second, roles, rows)


def money_for(table: Table, roles: Roles) -> Roles:
    """Without an Amount or a payoff table that these columns cannot give."""
    if roles.amount is not None and (
        roles.amount not in table or table[roles.amount].kind is not Kind.NUMBER
    ):
        roles = roles.replace(amount=None)
    return roles.replace(payoff={}) if roles.payoff and _payoff_columns(table, roles) is None else roles


def money_columns(table: Table, roles: Roles) -> set[str]:
    return {*filter(None, [roles.amount]), *(_payoff_columns(table, roles) or ())}


def _payoff_columns(table: Table, roles: Roles) -> set[str] | None:
    """None if this table cannot give them."""
    try:
        pairs = formulas_of(with_roles(table, dict(roles)), roles.payoff).values()
    except RulewoodError:
        return None
    return {name for pair in pairs for formula in pair for name in formula.columns}


def without_codes(table: Table, roles: Roles, name: str) -> Column:
    """A column with a role. Its special codes are no answer, weight or period, and so count as blanks."""
    column = table[name]
    _check_codes(column, codes := roles.special.get(name, ()))
    if not codes:
        return column
    spellings = {**column.notation.spellings, **dict.fromkeys(map(number_text, codes), "")}
    values = replace(column, special=codes).amounts
    return replace(column, values=values, special=(), notation=replace(column.notation, spellings=spellings))


def answers_of(table: Table, roles: Roles) -> Answers:
    seen = with_roles(table, dict(roles)) if roles.has_population else table
    exclusions = [exclusion.parsed(seen) for exclusion in roles.exclusions]
    excluded_by = population.first_holding(exclusions, seen)
    weight = None
    if roles.weight:  # an excluded row needs none
        given = without_codes(table, roles, roles.weight)
        unneeded = (excluded_by < len(exclusions)) & ~(given.values >= 0)
        weight = checked_weights(
            replace(given, values=np.where(unneeded, 0, given.values)) if unneeded.any() else given
        )
    raw = without_codes(table, roles, roles.target)
    column = raw
    if roles.event_when:
        if roles.task == "regression":
            raise RulewoodError(_("A target that is mapped to events cannot be taken as a number."))
        for text in roles.mapping.values():
            population.about_target(text, raw.name, seen)
        ordered = replace(raw, order=seen[raw.name].order)
        column = population.mapped(ordered, roles.event_when, roles.non_event_when)
    elif roles.non_event_when:
        raise RulewoodError(_("Say when a row is an event, as well as when it is not."))
    return Answers(column, weight, exclusions, excluded_by, column.blank & ~raw.blank)


def population_doubts(table: Table, roles: Roles) -> list[str]:
    """Likely slips, such as a category that no row has."""
    seen = with_roles(table, dict(roles))
    formulas = [one.parsed(seen) for one in roles.exclusions]
    formulas += [population.about_target(text, roles.target, seen) for text in roles.mapping.values()]
    said = _("In {formula}: {doubt}")
    return [
        said.format(formula=formula.text, doubt=doubt) for formula in formulas for doubt in formula.doubts
    ]


def check_mapped(target: Target, roles: Roles) -> None:
    if roles.event_when and not target.is_binary:
        message = _("No row of the population is a non-event.")
        raise RulewoodError(
            message if EVENT in target.classes else _("No row of the population is an event.")
        )


def _unmatched_codes(table: Table) -> list[str]:
    said = _("No row of “{name}” has the special code {code}.")
    unmatched = ((c, code) for c in table for code in c.special if not (c.values == code).any())
    return [said.format(name=column.name, code=number_text(code)) for column, code in unmatched]


def checked_weights(column: Column) -> Array:
    if column.kind is not Kind.NUMBER:
        raise RulewoodError(_("The weight “{column}” must hold numbers.").format(column=column.name))
    if bad := np.count_nonzero(~(column.values >= 0)):
        raise RulewoodError(
            _("The weight “{column}” is blank or negative in {rows}.").format(
                column=column.name, rows=counted(bad, "row")
            )
        )
    return column.values


def usable_rows(found: Answers) -> tuple[Array, list[str]]:
    answers, weight, kept = found.column, found.weight, ~found.excluded
    usable, notes = kept & ~answers.blank, []
    if found.exclusions and not kept.any():
        raise RulewoodError(_("The exclusions leave no row."))
    indeterminate = np.count_nonzero(kept & found.indeterminate)
    if not usable.any():
        if indeterminate:
            raise RulewoodError(_("No row of the population is an event."))
        raise RulewoodError(_("The target “{target}” is blank in every row.").format(target=answers.name))
    if not kept.all():
        notes.append(
            _("The exclusions left out {rows}.").format(rows=counted(np.count_nonzero(~kept), "row"))
        )
    if indeterminate:
        notes.append(_("Left out {rows} as indeterminate.").format(rows=counted(indeterminate, "row")))
    if blanks := np.count_nonzero(kept & ~usable) - indeterminate:
        notes.append(
            _("Left out {rows} with a blank “{target}”.").format(
                rows=counted(blanks, "row"), target=answers.name
            )
        )
    if weight is not None and (zeros := np.count_nonzero(usable & (weight == 0))):
        usable &= weight > 0
        if not usable.any():
            raise RulewoodError(_("Every row has a weight of zero."))
        notes.append(_("Left out {rows} with a weight of zero.").format(rows=counted(zeros, "row")))
    return usable, notes


def _check_codes(column: Column, codes: tuple[float, ...]) -> None:
    if codes and column.kind is not Kind.NUMBER:
        raise RulewoodError(
            _("Only numbers have special codes, and “{column}” does not hold numbers.").format(
                column=column.name
            )
        )
