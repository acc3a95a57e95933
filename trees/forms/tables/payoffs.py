"""A table's Amount and payoff table."""

from typing import Any

from django import forms
from django.http import QueryDict

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.features import Kind
from trees.core.data.formula import written
from trees.core.data.payoffs import LONGEST_OUTCOME, MOST_OUTCOMES, Payoff, check_outcomes
from trees.core.data.roles import Roles
from trees.forms.formula import FormulaField
from trees.forms.settings import SettingsForm
from trees.services.tables.profiles import TableProfile

_PARTS = ("outcome", "on_event", "on_non_event")
Line = tuple[str, str, str]


def starting_point(name: str, amount: str | None) -> list[Line]:
    """Round figures for the analyst to replace."""
    column = amount and written(amount)
    if name == "campaign":
        return [(_("contact"), f"0.3 * {column} - 5" if column else "50 - 5", "-5"), (_("skip"), "0", "0")]
    lent = (f"-0.6 * {column}", f"0.1 * {column}") if column else ("-6", "1")
    return [(_("accept"), *lent), (_("decline"), "0", "0")]


class MoneyForm(SettingsForm):
    """Its lines have fields such as `outcome-0`, and one without formulas is left out. It gives `roles`."""

    roles: Roles

    def __init__(self, data: QueryDict | None, profile: TableProfile) -> None:
        stored = [(name, one.on_event, one.on_non_event) for name, one in profile.roles.payoff.items()]
        lines = _typed(data) if data else stored or [(_("accept"), "", ""), (_("decline"), "", "")]
        values: dict[str, Any] = {"amount": data.get("amount") if data else profile.roles.amount}
        if data and "start" in data:
            lines = starting_point(data["start"], values["amount"])  # type: ignore[arg-type]
        elif data and "add" in data:
            lines = [*lines, ("", "", "")][:MOST_OUTCOMES]
        elif data and "drop" in data:
            lines = [line for i, line in enumerate(lines) if str(i) != data["drop"]]
        values |= {
            f"{part}-{i}": text
            for i, line in enumerate(lines)
            for part, text in zip(_PARTS, line, strict=True)
        }
        super().__init__(values)
        self.profile, self.count = profile, len(lines)
        self.add_choice(
            Roles, "amount", [c.name for c in profile.outline if c.kind is Kind.NUMBER], _("None")
        )
        for i in range(self.count):
            self._add_line(i)

    def _add_line(self, i: int) -> None:
        def named(title: str) -> dict[str, str]:
            return {
                "aria-label": _("{field}, line {number}").format(field=title, number=i + 1),
                "autocomplete": "off",
            }

        self.fields[f"outcome-{i}"] = forms.CharField(
            required=False, max_length=LONGEST_OUTCOME, widget=forms.TextInput(named(_("Outcome")))
        )
        for part, title in zip(_PARTS[1:], (_("On an event"), _("On a non-event")), strict=True):
            field = FormulaField(self.profile.snapshot, "number", summary=False, required=False)
            field.widget.attrs |= named(title)
            self.fields[f"{part}-{i}"] = field

    @property
    def lines(self) -> list[list[forms.BoundField]]:
        return [[self[f"{part}-{i}"] for part in _PARTS] for i in range(self.count)]

    @property
    def may_add(self) -> bool:
        return self.count < MOST_OUTCOMES

    def clean(self) -> None:
        used = [line for line in self.lines if any(self.data[field.name].strip() for field in line[1:])]
        for field in (field for line in used for field in line if not self.data[field.name].strip()):
            self.add_error(
                field.name,
                _("Fill this in.") if field.name.startswith("outcome") else _("Give a formula, or 0."),
            )
        if self.errors:
            return
        typed = [[self.cleaned_data[field.name] for field in line] for line in used]
        try:
            check_outcomes(outcome for outcome, _one, _other in typed)
            payoff = {outcome: Payoff.of(on_event=one, on_non_event=other) for outcome, one, other in typed}
            self.roles = self.profile.roles.replace(amount=self.cleaned_data["amount"] or None, payoff=payoff)
        except RulewoodError as error:
            raise forms.ValidationError(str(error)) from None


def _typed(data: QueryDict) -> list[Line]:
    def text(part: str, i: int) -> str:
        return data.get(f"{part}-{i}", "")

    present = (i for i in range(MOST_OUTCOMES) if f"outcome-{i}" in data)
    return [(text("outcome", i), text("on_event", i), text("on_non_event", i)) for i in present]
