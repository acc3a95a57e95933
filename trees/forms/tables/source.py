"""The part of a form that says what to predict, from which columns, and how to validate."""

from typing import Any

from django import forms
from django.utils.translation import gettext as _

from trees import storage
from trees.core.base.errors import RulewoodError
from trees.core.data.roles import Roles, left_out_of, likely_target, target_of
from trees.core.data.sample import Target
from trees.core.data.table import Kind
from trees.core.validation import Validation
from trees.forms.settings import SettingsForm, initial_from
from trees.forms.tables.choice import TableChoice
from trees.models import Dataset, Snapshot
from trees.services.library.source import Source


class SourceForm(SettingsForm):
    """Starts from the table's roles, or from an earlier `setup`. When valid, it has a `source`."""

    source: Source
    target_problem = ""

    def __init__(self, data: Any, *, dataset: Dataset, snapshot: Snapshot, setup: dict[str, Any]) -> None:
        self.snapshot, self.table = snapshot, storage.table_of(snapshot)
        # What the form does not show is always the table's own, and never an earlier model's.
        unseen = {"special": dataset.roles.get("special", {}), "order": dataset.roles.get("order", ())}
        self.roles = (setup.get("roles") or dataset.roles) | unseen
        initial = initial_from({**self.roles, **setup.get("validation", {}), **setup.get("params", {})})
        if initial.get("target") not in self.table:
            initial["target"] = likely_target(self.table)
        choice = {role: self.roles.get(role, ()) for role in ("ignore", "include")}
        left_out = left_out_of(Roles.of(target=initial["target"], **choice), self.table)
        initial["columns"] = [name for name in self.table.names if name not in left_out]
        super().__init__(data, initial=initial | {"second": setup.get("second_table")})
        self._add_roles()
        self.add_settings(Validation)
        self.fields["second"] = TableChoice(
            dataset.team,
            but=dataset.pk,
            required=False,
            empty_label=_("None"),
            label=_("Second table"),
            help_text=_("Another of the team’s tables, with the same columns, to validate on."),
        )

    def without_folds(self) -> None:
        """For bins and rules, of which each fold would find others."""
        del self.fields["folds"]
        how: Any = self.fields["validation"]
        how.choices = [choice for choice in how.choices if choice[0] != "kfold"]

    def _add_roles(self) -> None:
        def named(*kinds: Kind) -> list[str]:
            return [column.name for column in self.table if column.kind in kinds]

        self.add_choice(Roles, "target", named(Kind.NUMBER, Kind.CATEGORY, Kind.TEXT))
        self.add_choice(Roles, "weight", named(Kind.NUMBER), _("None"))
        self.add_choice(Roles, "split_by", named(Kind.DATE, Kind.CATEGORY, Kind.NUMBER), _("None"))
        self.add_settings(Roles, leave_out=("event", "ignore", "include", "special", "order"))
        self.outcome = target = self._outcome()
        own = (target and target.followed_class) or _("None")
        self.add_choice(
            Roles, "event", target.classes if target else (), _("Automatic: {name}").format(name=own)
        )
        self.fields["columns"] = forms.MultipleChoiceField(
            choices=[(name, name) for name in self.table.names],
            required=False,
            widget=forms.CheckboxSelectMultiple,
            label=_("Columns to learn from"),
            help_text=_("The target, weight and sample columns are never used. Identifiers start unticked."),
        )

    def _outcome(self) -> Target | None:
        """The target as now chosen, so that the form can show its kind and offer its classes."""
        try:
            column = self.table[self["target"].value() or ""]
            return target_of(column.take(~column.blank), self["task"].value() or "auto")[0]
        except RulewoodError as error:
            self.target_problem = str(error)
            return None

    def clean(self) -> None:
        if self.target_problem and "target" not in self.errors:
            self.add_error(None, self.target_problem)
        ticked = set(self.cleaned_data.get("columns", ()))
        roles = self.settings(
            Roles,
            ignore=[c.name for c in self.table if c.name not in ticked and c.kind is not Kind.TEXT],
            include=[c.name for c in self.table if c.name in ticked and c.kind is Kind.TEXT],
            special={
                name: codes for name, codes in self.roles.get("special", {}).items() if name in self.table
            },
            order=[name for name in self.roles.get("order", ()) if name in self.table],
        )
        how, second = self.settings(Validation), self.cleaned_data.get("second")
        if roles and how:
            used = second and how.validation in ("auto", "table")
            self.source = Source(self.snapshot, roles, how, second.current if second and used else None)
