"""Editing a table's roles."""

from collections.abc import Iterable, Sequence

from trees.core.data.roles import Roles, left_out_of
from trees.core.data.table import Kind, Table


def with_use(roles: Roles, table: Table, names: Iterable[str], *, used: bool) -> Roles:
    """With these columns brought into fits, or left out of them."""
    chosen = {column.name for column in table.select(names)}
    left_out = left_out_of(roles, table)
    left_out = left_out - chosen if used else left_out | chosen
    return roles.replace(
        ignore=[c.name for c in table if c.name in left_out and c.kind is not Kind.TEXT],
        include=[c.name for c in table if c.name not in left_out and c.kind is Kind.TEXT],
    )


def in_order(order: Iterable[str], table: Table) -> list[str]:
    return [name for name in dict.fromkeys([*order, *table.names]) if name in table]


def moved_first(wanted: Sequence[str], table: Table) -> Sequence[str]:
    """The fewest columns to put first for the table to be in the wanted order."""
    position = {name: i for i, name in enumerate(table.names)}
    count = len(wanted) - 1
    while count > 0 and position[wanted[count - 1]] < position[wanted[count]]:
        count -= 1
    return wanted[:count]
