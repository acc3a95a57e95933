"""A table's target and weights under its roles, and which rows they leave to learn from."""

from dataclasses import dataclass, replace

import numpy as np

from trees.core.base.errors import RulewoodError, counted
from trees.core.base.i18n import _
from trees.core.data import population
from trees.core.data.features import Kind
from trees.core.data.formula import Formula
from trees.core.data.population import EVENT
from trees.core.data.roles import Roles, with_roles, without_codes
from trees.core.data.sample import Target
from trees.core.data.table import Array, Column, Table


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
        roles.parsed_mapping(seen)  # among all the columns, so that an error names one that does not belong
        ordered = replace(raw, order=seen[raw.name].order)
        column = population.mapped(ordered, roles.event_when, roles.non_event_when)
    elif roles.non_event_when:
        raise RulewoodError(_("Say when a row is an event, as well as when it is not."))
    return Answers(column, weight, exclusions, excluded_by, column.blank & ~raw.blank)


def population_doubts(table: Table, roles: Roles) -> list[str]:
    """Likely slips, such as a category that no row has."""
    seen = with_roles(table, dict(roles))
    formulas = [one.parsed(seen) for one in roles.exclusions]
    formulas += roles.parsed_mapping(seen).values()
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
