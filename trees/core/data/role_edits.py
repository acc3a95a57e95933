"""Editing a table's roles."""

from collections.abc import Iterable, Sequence

from trees.core.base.errors import listed
from trees.core.base.i18n import _
from trees.core.data.features import Kind
from trees.core.data.population import Exclusion
from trees.core.data.roles import MAPPING, Roles, left_out_of, with_roles
from trees.core.data.table import Table


def with_use(roles: Roles, table: Table, names: Iterable[str], *, used: bool) -> Roles:
    """With these columns brought into fits, or left out of them."""
    chosen = {column.name for column in table.select(names)}
    left_out = left_out_of(roles, table)
    left_out = left_out - chosen if used else left_out | chosen
    return roles.replace(
        ignore=[c.name for c in table if c.name in left_out and c.kind is not Kind.TEXT],
        include=[c.name for c in table if c.name not in left_out and c.kind is Kind.TEXT],
    )


def with_target(roles: Roles, target: str) -> Roles:
    """Without what was said of another target."""
    if target == roles.target:
        return roles
    freed = {role: None for role in ("weight", "split_by") if getattr(roles, role) == target}
    return roles.replace(target=target, task="auto", event=None, **dict.fromkeys(MAPPING), **freed)


def with_population(
    roles: Roles, exclusions: Sequence[Exclusion], event_when: str | None, non_event_when: str | None
) -> Roles:
    if bool(event_when) != bool(roles.event_when):  # the target has other classes now
        roles = roles.replace(task="auto", event=None)
    return roles.replace(
        exclusions=exclusions, event_when=event_when or None, non_event_when=non_event_when or None
    )


def with_exact_population(roles: Roles, table: Table) -> Roles:
    """Its formulas checked, and their columns spelled as the table has them."""
    seen = with_roles(table, dict(roles))
    return roles.replace(
        exclusions=[one.replace(formula=one.parsed(seen).text) for one in roles.exclusions],
        **{role: formula.text for role, formula in roles.parsed_mapping(seen).items()},
    )


def for_testing(roles: Roles, names: Sequence[str], table: Table) -> Roles:
    """The same population and weights on a table, with just these columns in use."""
    needed = {roles.target, roles.weight, *roles.excluding_columns}
    return Roles.of(
        **{role: getattr(roles, role) for role in ("target", "weight", "exclusions", *MAPPING)},
        special={name: codes for name, codes in roles.special.items() if name in needed},
        ordered={name: order for name, order in roles.ordered.items() if name in needed},
        include=names,
        order=names,
        ignore=[name for name in table.names if name not in names],
    )


def for_other_table(roles: Roles, own: Table, other: Table) -> tuple[Roles, list[str]]:
    """With the exclusions that it has the columns for, and notes on the rest. Orders are those of `own`."""
    seen = with_roles(own, dict(roles))
    formulas = {one: one.parsed(seen) for one in roles.exclusions}
    lacking = {
        one: [name for name in formula.columns if name not in other] for one, formula in formulas.items()
    }
    said = _("The exclusion “{name}” is not applied, for lack of {columns}.")
    notes = [said.format(name=one.title, columns=listed(names)) for one, names in lacking.items() if names]
    used = [*formulas.values(), *roles.parsed_mapping(seen).values()]
    orders = {f.name: f.order for formula in used for f in formula.features if f.order}
    exclusions = [one.replace(formula=formulas[one].text) for one in roles.exclusions if not lacking[one]]
    return roles.replace(exclusions=exclusions, ordered=orders), notes


def in_order(order: Iterable[str], table: Table) -> list[str]:
    return [name for name in dict.fromkeys([*order, *table.names]) if name in table]


def moved_first(wanted: Sequence[str], table: Table) -> Sequence[str]:
    """The fewest columns to put first for the table to be in the wanted order."""
    position = {name: i for i, name in enumerate(table.names)}
    count = len(wanted) - 1
    while count > 0 and position[wanted[count - 1]] < position[wanted[count]]:
        count -= 1
    return wanted[:count]
