"""The part of a form that says what to predict, from which columns, and how to validate."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy

from trees import storage
from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.answers import answers_of, checked_weights
from trees.core.data.features import Kind
from trees.core.data.population import class_text
from trees.core.data.role_choices import PER_COLUMN
from trees.core.data.role_money import money_for
from trees.core.data.roles import MAPPING, MONEY, Roles, left_out_of
from trees.core.data.sample import Target
from trees.core.data.targets import target_of
from trees.core.validation import Validation
from trees.forms.settings import SettingsForm, initial_from
from trees.forms.tables.choice import TableChoice
from trees.models import Dataset, Snapshot
from trees.services.library.source import Source
from trees.services.tables.roles import guessed_target

# Sections that are folded away. That of validation is for a form `without_folds`.
COLUMNS = gettext_lazy("Columns and weights"), "columns weight"
VALIDATION = gettext_lazy("Validation"), "validation holdout split_by training_label second split_seed"

_TICKED = ("ignore", "include")
_UNSEEN = tuple(role for role in PER_COLUMN if role not in _TICKED)


class SourceForm(SettingsForm):
    """Starts from the table's roles, or from an earlier `setup`. When valid, it has a `source`."""

    source: Source
    target_problem = ""

    keep_roles = forms.BooleanField(
        required=False,
        label=gettext_lazy("Save as the table’s roles"),
        help_text=gettext_lazy("Everyone’s new models of this table will then start from them."),
    )
    offered = forms.JSONField(
        required=False, widget=forms.HiddenInput
    )  # the columns when the page was opened

    def __init__(self, data: Any, *, dataset: Dataset, snapshot: Snapshot, setup: dict[str, Any]) -> None:
        self.dataset, self.snapshot, self.table = dataset, snapshot, storage.table_of(snapshot)
        # What the form does not show is always the table's own, and never an earlier model's.
        self.roles = (setup.get("roles") or dataset.roles) | self.table_choices(*_UNSEEN)
        initial = initial_from({**self.roles, **setup.get("validation", {}), **setup.get("params", {})})
        if initial.get("target") not in self.table:
            initial["target"] = guessed_target(dataset, self.table)
        choice = {role: self.roles.get(role, ()) for role in _TICKED}
        left_out = left_out_of(Roles.of(target=initial["target"], **choice), self.table)
        initial["columns"] = [name for name in self.table.names if name not in left_out]
        super().__init__(
            data, initial=initial | {"second": setup.get("second_table"), "offered": self.table.names}
        )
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

    def table_choices(self, *roles: str) -> dict[str, Any]:
        """What the table itself says in these per-column roles."""
        return {role: self.dataset.roles.get(role, Roles.model_fields[role].default) for role in roles}

    @property
    def saves_roles(self) -> bool:
        return bool(self["keep_roles"].value())

    def table_roles(self) -> Roles:
        """What the table gets if this valid form is saved as its roles."""
        return self.source.roles

    def ticked(self) -> set[str]:
        """A column that came after the page was opened was never unticked, and keeps its own use."""
        offered = getattr(self, "cleaned_data", {}).get("offered")
        unseen = [name for name in self.table.names if isinstance(offered, list) and name not in offered]
        left_out = left_out_of(Roles.of(target="", **self.table_choices(*_TICKED)), self.table)
        return {*self["columns"].value(), *(name for name in unseen if name not in left_out)}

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
        self.add_settings(Roles, leave_out=("event", *PER_COLUMN, *MAPPING, *MONEY))
        self.outcome = target = self._outcome()
        own = (target and target.followed_class) or _("None")
        self.add_choice(
            Roles,
            "event",
            target.classes if target else (),
            _("Automatic: {name}").format(name=class_text(own)),
            class_text,
        )
        self.fields["columns"] = forms.MultipleChoiceField(
            choices=[(name, name) for name in self.table.names],
            required=False,
            widget=forms.CheckboxSelectMultiple,
            label=_("Columns to learn from"),
            help_text=_("The target, weight and sample columns are never used. Identifiers start unticked."),
        )

    @property
    def mapping(self) -> dict[str, Any]:
        """The table's, unless another target is chosen, or this one is taken as a number."""
        applies = (
            self["target"].value() == self.dataset.roles.get("target")
            and self["task"].value() != "regression"
        )
        return self.table_choices(*MAPPING) if applies else dict.fromkeys(MAPPING)

    def _population_roles(self) -> Roles:
        return Roles.of(
            target=self["target"].value(), **self.table_choices("special", "ordered"), **self.mapping
        )

    def _outcome(self) -> Target | None:
        """The target as now chosen, so that the form can show its kind and offer its classes."""
        try:
            column = self.table[self["target"].value() or ""]
            if self.mapping["event_when"]:
                column = answers_of(self.table, self._population_roles()).column
            return target_of(column.take(~column.blank), self["task"].value() or "auto")[0]
        except RulewoodError as error:
            self.target_problem = str(error)
            return None

    def clean_weight(self) -> str:
        """A weight that no fit can use must not become the table's."""
        if (name := self.cleaned_data["weight"]) and self.saves_roles:
            try:
                checked_weights(self.table[name])
            except RulewoodError as error:
                raise forms.ValidationError(str(error)) from None
        return name

    def _with_its_money(self, roles: Roles) -> Roles:
        """The table's payoffs are those of the table's own event."""
        usual = self.outcome and self.outcome.followed_class
        own = self.dataset.roles.get("target"), self.dataset.roles.get("event") or usual
        if (roles.target, roles.event or usual) != own and not self.saves_roles:
            roles = roles.replace(payoff={})
        return money_for(self.table, roles)

    def clean(self) -> None:
        if self.target_problem and "target" not in self.errors:
            self.add_error(None, self.target_problem)
        ticked = self.ticked()
        roles = self.settings(
            Roles,
            ignore=[c.name for c in self.table if c.name not in ticked and c.kind is not Kind.TEXT],
            include=[c.name for c in self.table if c.name in ticked and c.kind is Kind.TEXT],
            **{role: self.roles[role] for role in _UNSEEN} | self.table_choices(*MONEY) | self.mapping,
        )
        roles = roles and self._with_its_money(roles)
        how, second = self.settings(Validation), self.cleaned_data.get("second")
        if roles and how:
            used = second and how.validation in ("auto", "table")
            self.source = Source(self.snapshot, roles, how, second.current if second and used else None)
