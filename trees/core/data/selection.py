"""From a table and its roles to the Sample that a model learns from."""

from dataclasses import dataclass

import numpy as np

from trees.core.base.errors import RulewoodError, listed
from trees.core.base.formatting import number_text
from trees.core.base.i18n import _
from trees.core.data.answers import answers_of, check_mapped, population_doubts, usable_rows
from trees.core.data.role_money import stakes_in
from trees.core.data.roles import Roles, check_codes, check_features, feature_names, with_codes, with_orders
from trees.core.data.sample import Sample, Target
from trees.core.data.table import Array, Table
from trees.core.data.targets import answers_as, target_of


@dataclass(frozen=True, eq=False)
class Selection:
    """A Sample, the table's row that each of its rows came from, and what the analyst should know."""

    sample: Sample
    rows: Array
    notes: list[str]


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
        check_codes(table[name], roles.special.get(name, ()))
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


def _unmatched_codes(table: Table) -> list[str]:
    said = _("No row of “{name}” has the special code {code}.")
    unmatched = ((c, code) for c in table for code in c.special if not (c.values == code).any())
    return [said.format(name=column.name, code=number_text(code)) for column, code in unmatched]
