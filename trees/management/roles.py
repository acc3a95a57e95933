"""The roles that flags give to a table's columns, whose names may be typed in another case."""

from functools import partial

from trees.core.data.role_edits import with_exact_population
from trees.core.data.roles import Roles
from trees.core.data.table import Table
from trees.core.ingest.header import name_key
from trees.management.flags import Options, chosen


def spelt_as(names: list[str], typed: str) -> str:
    """The name that is meant: as typed, or else the only one that differs just in case or spacing."""
    alike = [] if typed in names else [name for name in names if name_key(name) == name_key(typed)]
    return alike[0] if len(alike) == 1 else typed


def roles_in(table: Table, options: Options) -> Roles:
    return with_exact_population(spelt_roles(table, options), table)


def spelt_roles(table: Table, options: Options) -> Roles:
    roles, spelt = chosen(Roles, options), partial(spelt_as, table.names)
    single = {
        name: spelt(typed)
        for name in ("target", "weight", "amount", "split_by")
        if (typed := getattr(roles, name))
    }
    several = {name: [*map(spelt, getattr(roles, name))] for name in ("ignore", "include", "order")}
    by_column = {
        name: {spelt(k): v for k, v in getattr(roles, name).items()}
        for name in ("special", "ordered", "direction")
    }
    return roles.replace(**single, **several, **by_column)
