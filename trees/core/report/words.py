"""Conditions and sentences as a report prints them: short, and naming nobody."""

from collections.abc import Container, Iterable

from trees.core.base.errors import counted
from trees.core.base.formatting import clipped, percent_text
from trees.core.base.i18n import _
from trees.core.data.conditions import Condition, Conjunction
from trees.core.data.features import Feature, Kind
from trees.core.data.formula import names_in
from trees.core.data.phrases import conjunction
from trees.core.data.population import event_text
from trees.core.data.sample import Target
from trees.core.data.table import Table
from trees.core.export.reports.document import Field, Style

_MOST_CATEGORIES = 20
LONGEST = 600  # of a cell


def identifiers_in(table: Table) -> frozenset[str]:
    return frozenset(column.name for column in table if column.kind is Kind.TEXT)


def rule_words(rule: Conjunction, features: dict[str, Feature], identifiers: Container[str]) -> str:
    hidden = [c for c in rule if c.column in identifiers and (c.include or c.exclude)]
    shown = tuple(condition for condition in rule if condition not in hidden)
    said = [conjunction(shown, features, _MOST_CATEGORIES)] if shown or not hidden else []
    return clipped(_(" and ").join([*said, *map(_unnamed, hidden)]), LONGEST)


def _unnamed(condition: Condition) -> str:
    said = _("{name} is not among {values}") if condition.span else _("{name} is among {values}")
    count = len(condition.exclude if condition.span else condition.include)
    return said.format(name=condition.column, values=counted(count, "withheld value"))


def formula_words(formula: str, identifiers: Iterable[str]) -> str:
    if named := sorted({*identifiers} & {*names_in(formula)}):
        return _("a condition on “{name}”, whose values are withheld").format(name=named[0])
    return clipped(" ".join(formula.split()), LONGEST)


def aim_words(target: Target) -> str:
    """What the model is about."""
    if target.followed_class is None:
        return f"“{target.name}”"
    return _("the event {event}").format(event=event_text(target))


def share_text(share: float | None, places: int = 1) -> str:
    return "–" if share is None else percent_text(share, places)


def highlight(heading: str, style: Style, value: float | None) -> list[Field]:
    return [] if value is None else [Field(heading, style, [value])]
