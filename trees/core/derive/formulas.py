"""The steps that are formulas: one that is typed, and those that a form puts together."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal, Self

from pydantic import Field

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _, gettext_noop
from trees.core.data.features import Feature, Kind
from trees.core.data.formula import Formula, FormulaError, names_in, parse, written
from trees.core.data.population import mapping
from trees.core.data.table import Column
from trees.core.derive.step import ColumnStep, Step

DATE_PARTS = {
    "year": gettext_noop("year"),
    "quarter": gettext_noop("quarter"),
    "month": gettext_noop("month"),
    "day": gettext_noop("day of the month"),
    "weekday": gettext_noop("weekday (Monday is 1)"),
    "hour": gettext_noop("hour"),
}


class Calculated(Step):
    kind: Literal["formula"] = "formula"
    formula: str = Field(title="Formula")

    @property
    def inputs(self) -> tuple[str, ...]:
        return names_in(self.formula)

    @property
    def suggested_name(self) -> str:
        return "_".join([*self.inputs[:1], self.kind])

    def on(self, columns: Iterable[Column]) -> Self:
        return self.replace(formula=self.parsed(columns).text)

    def parsed(self, columns: Iterable[Column | Feature]) -> Formula:
        if not (formula := parse(self.formula, columns)).columns:
            raise FormulaError(_("A derived column must read at least one column."), 0, len(self.formula))
        return formula

    def describe(self) -> str:
        return " ".join(self.formula.splitlines())


class Arithmetic(ColumnStep):
    kind: Literal["arithmetic"] = "arithmetic"
    operator: Literal["+", "-", "*", "/"] = Field("/", title="Operation")
    other: str = Field(
        title="Second column", description="A blank, a special code or a division by zero gives a blank."
    )

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.column, self.other

    @property
    def suggested_name(self) -> str:
        word = {"+": "plus", "-": "minus", "*": "times", "/": "per"}[self.operator]
        return f"{self.column}_{word}_{self.other}"

    @property
    def formula(self) -> str:
        return f"{written(self.column)} {self.operator} {written(self.other)}"

    def parsed(self, columns: Iterable[Column | Feature]) -> Formula:
        own = [column for column in columns if column.name in self.inputs]
        kinds = {column.kind for column in own}
        if kinds != {Kind.NUMBER} and (kinds, self.operator) != ({Kind.DATE}, "-"):
            raise RulewoodError(_("Arithmetic takes two number columns, or one date minus another."))
        return parse(self.formula, own)

    def describe(self) -> str:
        return f"“{self.column}” {self.operator} “{self.other}”"


class Missing(ColumnStep):
    """Unlike IS NULL in a typed formula, it does not take a special code for a blank."""

    kind: Literal["missing"] = "missing"

    @property
    def formula(self) -> str:
        return f"{written(self.column)} IS NULL"

    def parsed(self, columns: Iterable[Column | Feature]) -> Formula:
        return parse(self.formula, (replace(column, special=()) for column in columns))

    def describe(self) -> str:
        return _("“yes” where “{column}” is blank, else “no”").format(column=self.column)


class DatePart(ColumnStep):
    kind: Literal["date_part"] = "date_part"
    part: Literal["year", "quarter", "month", "day", "weekday", "hour"] = Field("month", title="Part")

    @property
    def suggested_name(self) -> str:
        return f"{self.column}_{self.part}"

    @property
    def formula(self) -> str:
        return f"{self.part.upper()}({written(self.column)})"

    def parsed(self, columns: Iterable[Column | Feature]) -> Formula:
        own = [column for column in columns if column.name == self.column]
        if any(column.kind is not Kind.DATE for column in own):
            raise RulewoodError(_("“{column}” does not hold dates.").format(column=self.column))
        return parse(self.formula, own)

    def describe(self) -> str:
        return _("the {part} of “{column}”").format(part=_(DATE_PARTS[self.part]), column=self.column)


class Mapped(ColumnStep):
    """A target as events and non-events. `population.mapped` makes it, under the name of its source."""

    kind: Literal["mapped"] = "mapped"
    event_when: str
    non_event_when: str | None = None

    def parsed(self, columns: Iterable[Column | Feature]) -> Formula:
        own = {column.name: column for column in columns}[self.column]
        return mapping(own, self.event_when, self.non_event_when)

    def describe(self) -> str:
        if not self.non_event_when:
            return _("an event when {event_when}").format(**dict(self))
        return _("an event when {event_when}, and a non-event when {non_event_when}").format(**dict(self))
