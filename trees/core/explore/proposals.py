"""The orders and directions that a table's training rows suggest, for the analyst to accept or refuse."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from trees.core.base.errors import RulewoodError
from trees.core.data.features import Direction
from trees.core.data.roles import Roles
from trees.core.data.sample import Sample
from trees.core.data.table import Array, Column, Table
from trees.core.grades import graded
from trees.core.guide.columns import proposed_direction, proposed_order
from trees.core.stats.evidence import deviations
from trees.core.validation import Validation, divide


@dataclass(frozen=True)
class Proposal:
    order: tuple[str, ...] = ()
    direction: Direction = "none"  # along the analyst's order, if there is one


def proposals(table: Table, roles: Roles) -> dict[str, Proposal]:
    """The table may be a part of the one that the roles are for. Without a usable target there are none."""
    special = {name: codes for name, codes in roles.special.items() if name in table}
    include = [name for name in roles.include if name in table]
    plain = roles.without_money.replace(special=special, include=include, ignore=(), order=(), direction={})
    tested = {roles.target, *roles.excluding_columns}  # the population's formulas may need their order
    plain = plain.replace(
        ordered={n: order for n, order in roles.ordered.items() if n in tested and n in table}
    )
    try:
        sample = divide(table, plain, Validation.of()).training
    except RulewoodError:
        return {}
    values = deviations(sample)
    return {column.name: _proposal(column, values, roles) for column in sample.table}


def orders_of(roles: Roles, proposed: Mapping[str, Proposal]) -> dict[str, tuple[str, ...]]:
    """Those that apply: the analyst's, and elsewhere the proposed ones."""
    orders = {name: proposal.order for name, proposal in proposed.items()} | roles.ordered
    return {name: order for name, order in orders.items() if order}


def in_orders(table: Table, orders: Mapping[str, tuple[str, ...]]) -> Table:
    return table.with_columns(c.in_order(orders[c.name]) if c.name in orders else c for c in table)


def with_proposed_orders(sample: Sample) -> Sample:
    values = deviations(sample)
    undecided = (c for c in sample.table if c.order is None and not c.kind.ordered)
    orders = {c.name: order for c in undecided if (order := proposed_order(c, values))}
    return graded(replace(sample, table=in_orders(sample.table, orders)))


def _proposal(column: Column, values: Array, roles: Roles) -> Proposal:
    if column.kind.ordered:
        return Proposal(direction=proposed_direction(column, values))
    order = proposed_order(column, values)
    return Proposal(order, proposed_direction(column.in_order(roles.ordered.get(column.name, order)), values))
