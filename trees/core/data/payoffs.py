"""From a table's Amount column and its payoff table to the Stakes of its rows."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from pydantic import ConfigDict, Field, model_validator

from trees.core.base.errors import RulewoodError, counted
from trees.core.base.i18n import _
from trees.core.base.settings import Settings
from trees.core.data.features import Kind
from trees.core.data.formula import Formula, FormulaError, parse
from trees.core.data.stakes import Stakes, matching
from trees.core.data.table import Array, Column, Table

MOST_OUTCOMES = 8
LONGEST_OUTCOME = 200
_QUOTED_OR_SEMICOLON = re.compile(r"""'[^']*'|"[^"]*"|([;；])""")


class Payoff(Settings):
    """What one outcome earns. On a command line it is written `ON_EVENT; ON_NON_EVENT`."""

    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    on_event: str = Field(title="On an event", min_length=1)
    on_non_event: str = Field(title="On a non-event", min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        marks = [found.start() for found in _QUOTED_OR_SEMICOLON.finditer(given) if found[1]]
        if len(marks) != 1:
            message = _("Write the payoff “{text}” as two formulas: ON_EVENT; ON_NON_EVENT.")
            raise RulewoodError(message.format(text=given))
        return {"on_event": given[: marks[0]], "on_non_event": given[marks[0] + 1 :]}


Payoffs = Mapping[str, Payoff]


def check_outcomes(outcomes: Iterable[str]) -> None:
    earlier: list[str] = []
    for outcome in outcomes:
        if not outcome.strip() or len(outcome) > LONGEST_OUTCOME or not outcome.isprintable():
            message = _("An outcome needs a name of 1 to {most} printable characters.")
            raise RulewoodError(message.format(most=LONGEST_OUTCOME))
        if (same := matching(outcome, earlier)) is not None:
            message = _("“{one}” and “{other}” are the same outcome. Keep one of them.")
            raise RulewoodError(message.format(one=same, other=outcome))
        earlier.append(outcome)
    if len(earlier) > MOST_OUTCOMES:
        raise RulewoodError(_("A payoff table can have at most {most} outcomes.").format(most=MOST_OUTCOMES))


def formulas_of(table: Table, payoffs: Payoffs) -> dict[str, list[Formula]]:
    """Each outcome's, on an event and on a non-event."""
    found = {}
    for outcome, payoff in payoffs.items():
        try:
            found[outcome] = [parse(text, table, "number") for text in (payoff.on_event, payoff.on_non_event)]
        except FormulaError as error:
            message = _("In the payoff of “{outcome}”: {mistake}")
            raise RulewoodError(message.format(outcome=outcome, mistake=error)) from None
    return found


def stakes_of(
    table: Table, rows: Array, amount: str | None, payoffs: Payoffs
) -> tuple[Stakes | None, list[str]]:
    """For these rows of a table that has its special codes, with what the analyst should know."""
    if amount is None and not payoffs:
        return None, []
    amounts, notes = (None, []) if amount is None else _amounts(table[amount].take(rows))
    earnings = {}
    for outcome, formulas in formulas_of(table, payoffs).items():
        sides = np.array([formula.evaluate(table).values[rows] for formula in formulas])
        if blanks := np.count_nonzero(~np.isfinite(sides).all(axis=0)):
            note = _("A payoff of “{outcome}” is blank in {rows}, where it counts as 0.")
            notes.append(note.format(outcome=outcome, rows=counted(blanks, "row")))
        on_event, on_non_event = (np.where(np.isfinite(side), side, 0.0) for side in sides)
        earnings[outcome] = on_event, on_non_event
    return Stakes(amounts, earnings), notes


def _amounts(column: Column) -> tuple[Array, list[str]]:
    """A negative amount would put rates by amount outside 0 to 1, and let a budget grow by spending it."""
    if column.kind is not Kind.NUMBER:
        raise RulewoodError(_("The amount “{column}” must hold numbers.").format(column=column.name))
    values = column.amounts
    unusable = (
        (np.isnan(values), _("The amount “{column}” is blank in {rows}, where it counts as 0.")),
        (values < 0, _("The amount “{column}” is negative in {rows}, where it counts as 0.")),
    )
    notes = [
        said.format(column=column.name, rows=counted(rows.sum(), "row"))
        for rows, said in unusable
        if rows.any()
    ]
    return np.where(values > 0, values, 0.0), notes
