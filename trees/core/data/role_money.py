"""The amount and the payoffs of a table's roles, as far as a table has their columns."""

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.features import Kind
from trees.core.data.payoffs import formulas_of, stakes_of
from trees.core.data.roles import Roles, with_roles
from trees.core.data.stakes import Stakes
from trees.core.data.table import Array, Table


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


def columns_with_money(table: Table, roles: Roles) -> set[str]:
    return {*filter(None, [roles.amount]), *(_payoff_columns(table, roles) or ())}


def _payoff_columns(table: Table, roles: Roles) -> set[str] | None:
    """None if this table cannot give them."""
    try:
        pairs = formulas_of(with_roles(table, dict(roles)), roles.payoff).values()
    except RulewoodError:
        return None
    return {name for pair in pairs for formula in pair for name in formula.columns}
