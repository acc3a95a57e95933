"""Forms around the rule table."""

from typing import Any, Generic, TypeVar

from django import forms
from django.utils.translation import gettext_lazy as _

from trees import access
from trees.core.base.errors import RulewoodError
from trees.core.base.settings import Settings
from trees.core.data.population import class_text
from trees.core.data.sample import Target
from trees.core.rulesets.listing import Sift
from trees.core.rulesets.mine import MineParams
from trees.core.rulesets.policy import PolicyParams
from trees.forms.guides.choosing import GuidedForm
from trees.forms.shares import PercentField
from trees.forms.tables.source import COLUMNS, VALIDATION
from trees.models import SavedModel, Team
from trees.services.rules.origins import Origin

_Params = TypeVar("_Params", bound=Settings)


def _named(title: Any, **more: str) -> dict[str, Any]:
    return {"placeholder": title, "aria-label": title, **more}


class SiftForm(forms.Form):
    words = forms.CharField(
        required=False, max_length=200, widget=forms.SearchInput(_named(_("Search the conditions")))
    )
    outcome = forms.ChoiceField(required=False, widget=forms.Select({"aria-label": _("Outcome")}))
    least_rows = forms.IntegerField(
        required=False, min_value=0, max_value=10**12, widget=forms.NumberInput(_named(_("Minimum rows")))
    )
    sound = forms.BooleanField(required=False, label=_("Hide flagged rules"))
    inner = forms.BooleanField(required=False, label=_("Show inner nodes"))
    empty = forms.BooleanField(required=False, label=_("Show empty leaves"))
    sort = forms.CharField(required=False)

    def __init__(self, data: Any, target: Target) -> None:
        super().__init__(data)
        classes = [(name, class_text(name)) for name in target.classes]
        self.fields["outcome"].choices = [("", _("Any outcome")), *classes]  # type: ignore[attr-defined]

    def sift(self) -> Sift:
        """A filter that makes no sense is marked in the form and left out."""
        self.is_valid()
        return Sift(**{name: value for name, value in self.cleaned_data.items() if value})


def outcome_field(label: Any, *, required: bool = True, **more: Any) -> forms.CharField:
    attributes = {"list": "outcomes", "size": 12, "autocomplete": "off"}
    return forms.CharField(
        label=label, required=required, max_length=200, widget=forms.TextInput(attributes), **more
    )


class BudgetForm(forms.Form):
    share = PercentField({"ge": 0.0001, "le": 0.99}, label=_("Maximum share of rows"), initial=0.1)
    most = forms.IntegerField(label=_("Maximum rules"), initial=8, min_value=1, max_value=50)
    outcome = outcome_field(_("Their outcome"), initial=_("decline"))
    default = outcome_field(_("Otherwise"), initial=_("accept"))

    def __init__(self, data: Any = None, *, weighted: bool = False) -> None:
        super().__init__(data)
        if weighted:
            self.fields["share"].label = _("Maximum share of the weight")


def _destinations(team: Team, has_rows: bool) -> list[tuple[str, Any]]:
    tables = [] if has_rows else access.datasets(team).exclude(current=None)
    sets = access.models(team).filter(kind="rules").exclude(snapshot=None)
    return [
        *([("new", _("A new rule set"))] if has_rows else []),
        *((f"set:{one.pk}", one.name) for one in sets),
        *((f"table:{one.pk}", _("A new rule set on {table}").format(table=one.name)) for one in tables),
    ]


class CutOffForm(forms.Form):
    cut_off = forms.IntegerField(label=_("If the points are at most"), min_value=-(10**9), max_value=10**9)
    outcome = outcome_field(_("Then"), initial=_("decline"))
    into = forms.ChoiceField(label=_("Add the rule to"))

    def __init__(self, data: Any, card: SavedModel, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        self.fields["into"].choices = _destinations(card.team, card.snapshot is not None)  # type: ignore[attr-defined]


class PickForm(forms.Form):
    """Rules go into a rule set, or start one: on their own table, or on any if they came without."""

    into = forms.ChoiceField(label=_("Add the ticked rules to"))
    outcome = outcome_field(_("with the outcome"), required=False)

    def __init__(self, data: Any, origin: Origin, into: str | None = None) -> None:
        super().__init__(data, initial={"into": into}, auto_id="pick_%s")
        self.origin = origin
        self.fields["into"].choices = _destinations(origin.team, origin.has_rows)  # type: ignore[attr-defined]
        self.fields["outcome"].widget.attrs["placeholder"] = _("Automatic")

    def positions(self) -> list[int]:
        """Of the ticked rules, in the order in which the page showed them."""
        places = {str(key): i for i, key in enumerate(self.origin.listing.keys.tolist())}
        if not (found := [places[key] for key in dict.fromkeys(self.data.getlist("keys")) if key in places]):  # type: ignore[attr-defined]
            raise RulewoodError(_("Tick at least one rule first."))
        return found


class ChangeForm(forms.Form):
    """One rule's removal, its new place or its new outcome."""

    number = forms.IntegerField()
    place = forms.IntegerField(required=False)
    remove = forms.BooleanField(required=False)
    outcome = outcome_field(_("Outcome"), required=False)


class PointForm(forms.Form):
    point = forms.IntegerField()


class _SearchForm(GuidedForm, Generic[_Params]):
    kind: type[_Params]
    params: _Params

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.add_settings(self.kind)
        self.without_folds()

    def clean(self) -> None:
        super().clean()
        if params := self.settings(self.kind):
            self.params = params


class MineForm(_SearchForm[MineParams]):
    kind = MineParams
    sections = (COLUMNS, VALIDATION, (_("Mining in detail"), "trees max_rules max_overlap random_state"))
    takes_columns = False

    def guide_words(self) -> tuple[str, str, str]:
        about = _("Or the paths of a model’s own trees, from its first tree on.")
        return str(_("Take rules from")), str(_("Trees grown here")), str(about)


class PolicyForm(_SearchForm[PolicyParams]):
    kind = PolicyParams
    sections = (
        (_("Outcomes"), "then otherwise"),
        COLUMNS,
        VALIDATION,
        (_("The search in detail"), "max_rules max_conditions spend_all random_state"),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        aim: Any = self.fields["aim"]  # "amount" is also a unit of the budget, and has that title
        aim.choices = [
            (key, _("Amount of events caught") if key == "amount" else title) for key, title in aim.choices
        ]

    def clean(self) -> None:
        super().clean()
        if self.errors:
            return
        aim, roles = self.params.aim, self.source.roles
        for name, value in (("aim", aim), ("budget_in", self.params.budget_in)):
            if value == "amount" and roles.amount is None:
                self.add_error(name, _("To count in amounts, first choose the Amount column."))
        if aim == "profit" and not roles.payoff:
            self.add_error("aim", _("To maximise profit, first fill in the payoff table."))

    def clean_event(self) -> str:
        if not (event := self.cleaned_data["event"]) and self.outcome and self.outcome.followed is None:
            raise forms.ValidationError(_("To catch as many as possible, first choose an event class."))
        return event
