"""What each column of a table is for, and its columns as those roles have them read."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

from pydantic import Field, field_validator

from trees.core.base.errors import RulewoodError, listed, unknown
from trees.core.base.formatting import number_text
from trees.core.base.i18n import _
from trees.core.base.settings import Settings
from trees.core.data import population
from trees.core.data.features import Direction, Kind
from trees.core.data.formula import Formula, names_in
from trees.core.data.orders import evident_order
from trees.core.data.payoffs import Payoff, check_outcomes
from trees.core.data.population import Exclusion
from trees.core.data.table import Column, Table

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

    def parsed_mapping(self, table: Table) -> dict[str, Formula]:
        return {
            role: population.about_target(text, self.target, table) for role, text in self.mapping.items()
        }

    @property
    def excluding_columns(self) -> tuple[str, ...]:
        return (*dict.fromkeys(name for one in self.exclusions for name in names_in(one.formula)),)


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
    return table.with_columns(columns)


def with_orders(table: Table, roles: Roles) -> Table:
    """With the orders and directions that the analyst has set."""
    if not (roles.ordered or roles.direction):
        return table
    return table.with_columns(_with_order(column, roles) for column in table)


def with_roles(table: Table, roles: Mapping[str, Any]) -> Table:
    """As formulas see it: with the special codes and the orders in these stored roles."""
    orders = {name: order for name, order in roles.get("ordered", {}).items() if name in table}
    columns = (
        replace(column, order=tuple(orders[column.name])) if column.name in orders else column
        for column in with_codes(table, roles.get("special", {}))
    )
    return table.with_columns(columns)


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


def without_codes(table: Table, roles: Roles, name: str) -> Column:
    """A column with a role. Its special codes are no answer, weight or period, and so count as blanks."""
    column = table[name]
    check_codes(column, codes := roles.special.get(name, ()))
    if not codes:
        return column
    spellings = {**column.notation.spellings, **dict.fromkeys(map(number_text, codes), "")}
    values = replace(column, special=codes).amounts
    return replace(column, values=values, special=(), notation=replace(column.notation, spellings=spellings))


def check_codes(column: Column, codes: tuple[float, ...]) -> None:
    if codes and column.kind is not Kind.NUMBER:
        raise RulewoodError(
            _("Only numbers have special codes, and “{column}” does not hold numbers.").format(
                column=column.name
            )
        )
