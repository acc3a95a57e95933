"""The form for a derived column."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy

from trees import access, storage
from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.features import Kind
from trees.core.derive import STEPS, Step
from trees.core.derive.formulas import DATE_PARTS
from trees.core.derive.steps import BIN_OUTPUTS
from trees.core.models.bins.model import BinSet
from trees.forms.formula import FormulaField
from trees.forms.settings import SettingsForm
from trees.models import Dataset, Snapshot
from trees.services.tables import deriving, snapshots

MOST_GROUPED = 200  # categories that the form lists; the rest are among "all others"
KINDS = {
    "formula": (gettext_lazy("Formula"), gettext_lazy("Ratios, flags, CASE and dates.")),
    "extract": (gettext_lazy("Extract text"), gettext_lazy("The title in a name, or a code’s prefix.")),
    "group": (gettext_lazy("Group categories"), gettext_lazy("Cities into regions.")),
    "arithmetic": (gettext_lazy("Arithmetic"), gettext_lazy("A ratio, or days between dates.")),
    "missing": (gettext_lazy("Is missing"), gettext_lazy("Whether a cell is blank.")),
    "date_part": (gettext_lazy("Part of a date"), gettext_lazy("The month, weekday or hour.")),
    "binned": (gettext_lazy("Apply a binning"), gettext_lazy("A column’s bin or its WoE.")),
}
_TAKES = {
    "extract": (Kind.TEXT, Kind.CATEGORY),
    "group": (Kind.CATEGORY, Kind.TEXT),
    "arithmetic": (Kind.NUMBER, Kind.DATE),
    "date_part": (Kind.DATE,),
}


class DeriveForm(SettingsForm):
    """When valid it has a `step` and a `name`. Fields such as `group:Paris` hold a category's group."""

    step: Step
    name: str

    def __init__(self, data: Any, *, kind: str, dataset: Dataset, snapshot: Snapshot, start: Any) -> None:
        super().__init__(data, initial={name: start[name] for name in ("column", "model") if name in start})
        self.kind, self.dataset, self.snapshot = kind, dataset, snapshot
        self.outline = snapshots.outline(snapshot)
        names = [column.name for column in self.outline if column.kind in _TAKES.get(kind, Kind)]
        self.columns = self._add_binning() if kind == "binned" else names
        if kind == "formula":
            self.fields["formula"] = FormulaField(
                snapshot,
                label=_("Formula"),
                help_text=_(
                    "Written as in SQL. Type to see columns and functions, or press ↓ for all of them."
                ),
            )
        else:
            self.add_choice(STEPS[kind], "column", self.columns)
        self.add_settings(STEPS[kind], leave_out=("kind", "groups", "other", "bins", "binning", "learned_on"))
        if self.columns:
            self.initial["column"] = self._first_offer()
        if kind == "arithmetic":
            self.add_choice(STEPS[kind], "other", names)
            self.initial["other"] = names[-1] if names else None
        self._name_choices()
        self.fields["name"] = forms.CharField(
            label=_("Name of the new column"),
            max_length=100,
            required=False,
            widget=forms.TextInput({"placeholder": _("Optional")}),
        )

    def _first_offer(self) -> str:
        """The column that was asked for, else the one that this step is likeliest to be wanted for."""
        if self.initial.get("column") in self.columns:
            return self.initial["column"]
        reports = [about for about in self.snapshot.report["columns"] if about["name"] in self.columns]
        merit: dict[str, Callable[[Any], Any]] = {
            "extract": lambda about: (about["distinct"], about is not reports[0]),  # the first is often a key
            "group": lambda about: about["type"] == Kind.CATEGORY and about["distinct"],
            "missing": lambda about: about["blanks"],
        }
        return max(reports, key=merit.get(self.kind, lambda about: 0))["name"] if reports else self.columns[0]

    def _add_binning(self) -> list[str]:
        """Offers the team's binnings, this table's first, and gives the chosen one's columns."""
        models = access.models(self.dataset.team).filter(kind=BinSet.kind)
        ordered = sorted(models, key=lambda m: not m.snapshot or m.snapshot.dataset_id != self.dataset.pk)
        by_id = {str(model.pk): model for model in ordered}
        self.fields["model"] = forms.ChoiceField(
            label=_("Binning"), choices=[(k, m.name) for k, m in by_id.items()]
        )
        self.model = by_id.get(self["model"].value()) or next(iter(ordered), None)
        bins = storage.content_of(self.model.current, BinSet) if self.model and self.model.current else None
        terms = bins.decisions() if bins else ()
        return [term.title for term in terms if all(name in self.outline for name in term.by_name)]

    def _name_choices(self) -> None:
        choices = {
            "operator": {"+": _("+ plus"), "-": _("− minus"), "*": _("× times"), "/": _("÷ divided by")},
            "part": {part: capfirst(_(name)) for part, name in DATE_PARTS.items()},
            "output": {output: capfirst(_(name)) for output, name in BIN_OUTPUTS.items()},
        }
        for name in choices.keys() & self.fields:
            self.fields[name].choices = choices[name].items()  # type: ignore[attr-defined]
        if "pattern" in self.fields:
            self.fields["pattern"].strip = False  # type: ignore[attr-defined]
            self.fields["pattern"].widget.attrs |= {"spellcheck": "false", "autocomplete": "off"}

    def categories(self) -> list[tuple[str, int, str]]:
        """The chosen column's commonest, each with its rows and the group that was typed for it."""
        name = self["column"].value() if self["column"].value() in self.columns else self.columns[0]

        def count() -> list[tuple[str, int]]:
            column = snapshots.columns_of(self.snapshot, [name])[name]
            return [
                (column.categories[i], int(n)) for i, n in zip(*column.commonest(MOST_GROUPED), strict=True)
            ]

        counted = storage.kept(("commonest", self.snapshot.pk, name), count, lambda found: 200 * len(found))
        return [(category, rows, self.data.get(f"group:{category}", "")) for category, rows in counted]

    def clean(self) -> None:
        if self.errors:
            return
        try:
            step = self.settings(STEPS[self.kind], **self._more())
        except RulewoodError as error:
            raise forms.ValidationError(str(error)) from None
        if step:
            self.step, self.name = step, " ".join(self.cleaned_data["name"].split()) or step.suggested_name

    def _more(self) -> dict[str, Any]:
        if self.kind == "group":
            return {
                "groups": {name: group.strip() for name, _rows, group in self.categories() if group.strip()}
            }
        if self.kind == "binned" and self.model:
            return deriving.binning_fields(self.model, self.cleaned_data["column"])
        return {}
