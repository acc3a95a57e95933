"""Which of a table's rows a comparison is made on."""

from dataclasses import replace

import numpy as np

from trees.core.base.errors import RulewoodError
from trees.core.base.formatting import DAY
from trees.core.base.i18n import _
from trees.core.data.answers import answers_of
from trees.core.data.features import Kind
from trees.core.data.role_money import money_for, stakes_in
from trees.core.data.roles import Roles, without_codes
from trees.core.data.sample import Sample, Target
from trees.core.data.table import Array, Column, Table
from trees.core.data.targets import answers_as
from trees.core.stats.money import Money
from trees.core.swap.cohort import Cohort
from trees.core.validation import Parts, Validation


def cohort_of(table: Table, roles: Roles, target: Target) -> Cohort:
    """All the rows of the population. In a table without the target, no outcome is known."""
    if roles.target not in table:
        table = Table.of([*table, Column(roles.target, Kind.NUMBER, np.full(table.n_rows, np.nan))])
        roles = roles.replace(event_when=None, non_event_when=None)
    found = answers_of(table, roles)
    answers, weights = found.column, np.ones(table.n_rows) if found.weight is None else found.weight
    if not len(rows := np.flatnonzero(~found.excluded & (weights > 0))):
        raise RulewoodError(_("The exclusions leave no row."))
    known, weight = ~answers.blank[rows], weights[rows]
    roles = money_for(table, roles)
    stakes, notes = stakes_in(table, roles.replace(payoff={}), rows)
    amount = None if stakes is None or stakes.amount is None else stakes.amount * weight
    if target.followed_class is None or not known.any():
        return Cohort(target, rows, weight, known, None, amount, {}, tuple(notes))
    y = answers_as(answers.take(rows[known]), target)
    stakes, said = stakes_in(table, roles.replace(amount=None), rows[known])
    money = Money.of_rows(Sample(Table((), len(y)), target, y, weight[known], stakes))
    profits = {name: _spread(earned, known) for name, earned in (money.profits if money else {}).items()}
    return Cohort(
        target, rows, weight, known, _spread(y == target.followed, known), amount, profits, (*notes, *said)
    )


def held_out(cohort: Cohort, parts: Parts, table: Table, roles: Roles, how: Validation) -> Cohort:
    """The validation rows, and the rows with no known outcome that would have been among them.

    All of those would swell the share declined, and none would hide it.
    """
    assert parts.validation_rows is not None
    chosen, unknown = np.isin(cohort.rows, parts.validation_rows), np.flatnonzero(~cohort.known)
    if roles.split_by and how.validation in ("auto", "column"):
        column = without_codes(table, roles, roles.split_by)
        chosen[unknown] = _beyond_training(column, parts.training_rows, parts.named)[cohort.rows[unknown]]
    else:
        count = round(len(unknown) * chosen.sum() / cohort.known.sum())
        chosen[np.random.default_rng(how.split_seed).permutation(unknown)[:count]] = True
    return cohort.take(np.flatnonzero(chosen))


def let_through(parts: Parts, passes: Array, passes_tested: Array) -> Parts:
    """Only the rows that a policy lets through, by masks of the table and of the table that validates."""
    kept = np.flatnonzero(passes[parts.training_rows])
    if not len(kept):
        raise RulewoodError(_("The policy in force lets no training row through."))
    narrowed = Parts(parts.training.take(kept), parts.training_rows[kept], notes=parts.notes)
    if parts.validation is None or parts.validation_rows is None:
        return narrowed
    if not len(kept := np.flatnonzero(passes_tested[parts.validation_rows])):
        return narrowed
    tested, rows = parts.validation.take(kept), parts.validation_rows[kept]
    return replace(
        narrowed, description=parts.description, named=parts.named, validation=tested, validation_rows=rows
    )


def _beyond_training(column: Column, training: Array, labelled: bool) -> Array:
    if labelled:
        return ~np.isin(column.values, column.values[training]) & ~column.blank
    periods = column.values // DAY if column.kind is Kind.DATE else column.values
    return periods > periods[training].max()


def _spread(values: Array, known: Array) -> Array:
    spread = np.zeros(len(known), values.dtype)
    spread[known] = values
    return spread
