"""Which rows a model is about: those that no exclusion takes, and whose target says event or non-event."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from pydantic import Field, TypeAdapter

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.base.settings import Settings
from trees.core.data.features import Feature, Notation
from trees.core.data.formula import Formula, FormulaError, Type, parse
from trees.core.data.sample import Target
from trees.core.data.table import Array, Column, Table

EVENT, NON_EVENT = "event", "non_event"  # the classes of a mapped target
MAX_EXCLUSIONS = 30
MAX_MAPPING = 900  # characters in each of a mapping's two formulas, which are put together into one


class Exclusion(Settings):
    formula: str = Field(title="Formula", description="The rows where it is true are left out.")
    name: str = Field("", max_length=100, title="Name")

    @property
    def title(self) -> str:
        return self.name or " ".join(self.formula.split())

    def parsed(self, columns: Iterable[Column | Feature]) -> Formula:
        try:
            return parse(self.formula, columns, Type.TRUTH)
        except FormulaError as error:
            message = _("The exclusion “{name}” cannot be applied. {cause}")
            raise RulewoodError(message.format(name=self.title, cause=error)) from None


def first_holding(formulas: Sequence[Formula], table: Table) -> Array:
    """For each row, the position of the first that is true, or their number if none is."""
    first = np.full(table.n_rows, len(formulas), np.int8)
    for position, formula in reversed([*enumerate(formulas)]):
        first[formula.holds(table)] = position
    return first


def about_target(text: str, target: str, columns: Iterable[Column | Feature]) -> Formula:
    """One of a mapping's conditions."""
    try:
        formula = parse(text, columns, Type.TRUTH)
    except FormulaError as error:
        raise RulewoodError(_("The target cannot be mapped. {cause}").format(cause=error)) from None
    if formula.columns != (target,):
        message = _(
            "{formula} must test the target “{target}” and no other column. To use others, derive a target."
        )
        raise RulewoodError(message.format(formula=text, target=target))
    return formula


def mapping(target: Column | Feature, event: str, non_event: str | None) -> Formula:
    """It gives a blank for an indeterminate row. Where both conditions hold, the row is an event."""
    for text in filter(None, (event, non_event)):
        about_target(text, target.name, [target])
    non_event = non_event or f"NOT ({event})"
    return parse(f"CASE WHEN {event} THEN '{EVENT}' WHEN {non_event} THEN '{NON_EVENT}' END", [target])


def mapped(target: Column, event: str, non_event: str | None) -> Column:
    """It has the recipe of a `derive.Mapped` step, so a model reads any other file's target the same way."""
    formula = mapping(target, event, non_event)
    step = {"kind": "mapped", "column": target.name, "event_when": event, "non_event_when": non_event}
    recipe = {"step": step, "sources": [_features().dump_python(formula.features[0], mode="json")]}
    return replace(formula.evaluate(Table.of([target])), name=target.name, notation=Notation(recipe=recipe))


def mapping_in(notation: Notation) -> dict[str, str | None]:
    """The two fields of Roles that made a target. Both are None if it was not mapped."""
    step = (notation.recipe or {}).get("step", {})
    return {name: step.get(name) for name in ("event_when", "non_event_when")}


def event_text(target: Target) -> str:
    """What makes a row an event: the target's value, or the formula that mapped it."""
    return mapping_in(target.notation)["event_when"] or f"{target.name} = {target.followed_class}"


def class_text(name: str) -> str:
    """For a reader. A mapped target's classes are our words, and any others are the table's own."""
    return {EVENT: _("event"), NON_EVENT: _("non-event")}.get(name, name)


@cache
def _features() -> TypeAdapter[Feature]:
    return TypeAdapter(Feature)
