"""From a table's Amount column and its payoff table to the Stakes of its rows."""

import numpy as np

from trees.core.base.errors import RulewoodError, counted
from trees.core.base.i18n import _
from trees.core.data.stakes import Stakes
from trees.core.data.table import Array, Column, Kind, Table


def stakes_of(table: Table, rows: Array, amount: str | None) -> tuple[Stakes | None, list[str]]:
    """For these rows of a table that has its special codes, with what the analyst should know."""
    if amount is None:
        return None, []
    amounts, notes = _amounts(table[amount].take(rows))
    return Stakes(amounts), notes


def _amounts(column: Column) -> tuple[Array, list[str]]:
    """A negative amount would put rates by amount outside 0 to 1, and let a budget grow by spending it."""
    if column.kind is not Kind.NUMBER:
        raise RulewoodError(_("The amount “{column}” must hold numbers.").format(column=column.name))
    values = column.amounts
    unusable = (
        (np.isnan(values), _("The amount “{column}” is blank in {rows}, where it counts as 0.")),
        (values < 0, _("The amount “{column}” is negative in {rows}, where it counts as 0.")),
    )
    notes = [
        said.format(column=column.name, rows=counted(rows.sum(), "row"))
        for rows, said in unusable
        if rows.any()
    ]
    return np.where(values > 0, values, 0.0), notes
