"""The form for a table's exclusions, and for mapping its target."""

from itertools import count, takewhile
from typing import Any

from django import forms

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.formula import Type, quoted, written
from trees.core.data.population import MAX_EXCLUSIONS, MAX_MAPPING, Exclusion, about_target
from trees.core.data.role_edits import with_population
from trees.core.data.roles import MAPPING, Roles
from trees.forms.formula import FormulaField
from trees.services.tables import formulas
from trees.services.tables.profiles import TableProfile


class PopulationForm(forms.Form):
    """When valid it has `roles`. There is always one empty line for another exclusion."""

    roles: Roles

    def __init__(self, data: Any, profile: TableProfile) -> None:
        self.profile = profile
        pairs = (
            [(one.name, one.formula) for one in profile.roles.exclusions] if data is None else _pairs(data)
        )
        values: dict[str, str] = (
            profile.roles.mapping if data is None else {n: data.get(n, "") for n in MAPPING}
        )
        for place, (name, formula) in enumerate(pairs):
            values |= {f"name-{place}": name, f"formula-{place}": formula}
        super().__init__(None if data is None else values, initial=values)
        self.filled = len(pairs)
        for place in range(min(len(pairs) + 1, MAX_EXCLUSIONS)):
            self._add_exclusion(place, named=bool(values.get(f"name-{place}")))
        for role, example in zip(MAPPING, self._examples(), strict=True):
            title = _(Roles.model_fields[role].title or "")
            self.fields[role] = FormulaField(
                profile.snapshot, Type.TRUTH, label=title, required=False, max_length=MAX_MAPPING
            )
            self.fields[role].widget.attrs["placeholder"] = _("Such as {example}").format(example=example)

    def _add_exclusion(self, place: int, *, named: bool) -> None:
        name = forms.CharField(max_length=100, required=False)
        formula = FormulaField(self.profile.snapshot, Type.TRUTH, required=named)
        name.widget.attrs |= {
            "aria-label": _("Name of exclusion {number}").format(number=place + 1),
            "placeholder": _("Name"),
        }
        formula.widget.attrs |= {
            "aria-label": _("Formula of exclusion {number}").format(number=place + 1),
            "placeholder": _("Leave out the rows where…"),
        }
        self.fields |= {f"name-{place}": name, f"formula-{place}": formula}

    def _examples(self) -> tuple[str, str]:
        target = self.profile.roles.target
        if not (common := formulas.categories(self.profile.snapshot, target)):
            return f"{written(target)} > 30", f"{written(target)} = 0"
        return f"{written(target)} IN ({quoted(common[-1])})", f"{written(target)} = {quoted(common[0])}"

    def exclusions(self) -> list[tuple[forms.BoundField, forms.BoundField]]:
        places = (place for place in range(MAX_EXCLUSIONS) if f"name-{place}" in self.fields)
        return [(self[f"name-{place}"], self[f"formula-{place}"]) for place in places]

    def clean(self) -> None:
        roles, given = self.profile.roles, self.cleaned_data
        for role in filter(given.get, MAPPING):
            try:
                about_target(
                    given[role], roles.target, formulas.parsed(self.profile.snapshot, given[role]).features
                )
            except RulewoodError as error:
                self.add_error(role, str(error))
        if self.errors:
            return
        exclusions = [
            Exclusion.of(name=given[f"name-{i}"], formula=given[f"formula-{i}"]) for i in range(self.filled)
        ]
        self.roles = with_population(roles, exclusions, given["event_when"], given["non_event_when"])


def _pairs(data: Any) -> list[tuple[str, str]]:
    """The lines that are not empty, after the button that was pressed has moved or removed one."""
    places = takewhile(lambda place: place < MAX_EXCLUSIONS and f"formula-{place}" in data, count())
    pairs = [(data.get(f"name-{place}", "").strip(), data[f"formula-{place}"].strip()) for place in places]
    for place in range(len(pairs)):
        if data.get("remove") == str(place):
            pairs[place] = ("", "")
        if place and data.get("raise") == str(place):
            pairs[place - 1], pairs[place] = pairs[place], pairs[place - 1]
    return [pair for pair in pairs if any(pair)]
