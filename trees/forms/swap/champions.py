"""Choosing a champion: for one comparison, or as a table's policy in force."""

from typing import Any
from uuid import UUID

from django import forms
from django.http import Http404, QueryDict
from django.utils.http import urlencode
from django.utils.translation import gettext_lazy

from trees import access
from trees.core.base.i18n import _
from trees.core.data.features import Kind
from trees.core.data.formula import Type
from trees.core.swap.deciders import MOST_OUTCOMES
from trees.forms.formula import FormulaField
from trees.models import Dataset, Revision, SavedModel, Snapshot
from trees.services.kinds import APP_KINDS
from trees.services.library.champions import Champion
from trees.services.swap.comparing import DECIDING_KINDS
from trees.services.tables.snapshots import outline

_MOST_MODELS, _MOST_REVISIONS = 100, 20  # in the menu


class WordsField(forms.MultipleChoiceField):
    """Outcomes to tick. Which there are is known only once the side has decided, so the core checks them."""

    widget = forms.CheckboxSelectMultiple

    def valid_value(self, value: str) -> bool:
        return True


def _cut_off(label: Any) -> forms.IntegerField:
    return forms.IntegerField(label=label, required=False, min_value=-(10**9), max_value=10**9)


class ChampionForm(forms.Form):
    """`against` is "formula", "column", "kind:id" or "kind:id:revision". When valid, it has a `champion`."""

    champion: Champion

    against = forms.CharField(label=gettext_lazy("Champion"), widget=forms.Select)
    column = forms.CharField(label=gettext_lazy("Column"), required=False, strip=False, widget=forms.Select)
    cut_off = _cut_off(gettext_lazy("Champion’s cut-off"))
    declines = WordsField(required=False)
    declines_of = forms.CharField(required=False, strip=False)  # ticks are dropped if the champion changes

    def __init__(self, data: Any, snapshot: Snapshot, challenger: Revision | None = None) -> None:
        super().__init__(data)
        self.dataset, latest = snapshot.dataset, snapshot.dataset.current or snapshot
        self.fields["formula"] = FormulaField(
            latest,
            Type.TRUTH,
            required=False,
            label=_("Formula"),
            help_text=_("True for the rows that are declined, or contacted."),
        )
        names = [c.name for c in outline(latest) if c.kind in (Kind.CATEGORY, Kind.NUMBER)]
        self.fields["column"].widget.choices = [(name, name) for name in names]
        self.fields["against"].widget.choices = self._choices(challenger)

    @property
    def whose(self) -> str:
        """What the ticks belong to."""
        against = self["against"].value() or ""
        return f"column:{self['column'].value()}" if against == "column" else against

    def offer(self, name: str, words: list[str], label: str) -> None:
        field: Any = self.fields[name]
        field.choices, self[name].label = [(word, word) for word in words if word], label

    def clean(self) -> None:
        if not (against := self.cleaned_data.get("against")):
            return
        own = self.cleaned_data.get("declines_of") in ("", self.whose)
        declines = self.cleaned_data.get("declines", [])[:MOST_OUTCOMES] if own else []
        if against != "formula":
            self.errors.pop("formula", None)  # it is hidden
        if against in ("formula", "column"):
            chosen = {against: self._needed(against), "declines": declines if against == "column" else []}
        else:
            model, revision = self._model(against)
            chosen = {"model": model.pk, "revision": revision}
            chosen |= (
                {"cut_off": self._needed("cut_off")} if model.kind == "scorecard" else {"declines": declines}
            )
        if not self.errors:
            self.champion = Champion.of(**chosen)

    def _needed(self, name: str) -> Any:
        if (value := self.cleaned_data.get(name)) in ("", None) and name not in self.errors:
            self.add_error(name, self.fields[name].error_messages["required"])
        return value

    def _model(self, against: str) -> tuple[SavedModel, int]:
        _kind, pk, number = [*against.split(":"), "", ""][:3]
        try:
            model = self.dataset.team.savedmodels.get(pk=UUID(pk))
        except (ValueError, SavedModel.DoesNotExist):
            raise Http404 from None
        return model, access.revision(model, number).number

    def _choices(self, challenger: Revision | None) -> list[tuple[Any, Any]]:
        choices: list[tuple[Any, Any]] = [("formula", _("A formula")), ("column", _("A column of decisions"))]
        models = access.models(self.dataset.team).filter(kind__in=DECIDING_KINDS)
        if challenger:
            models = models.exclude(pk=challenger.model_id)
            others = challenger.model.revisions.exclude(pk=challenger.pk).defer("report")[:_MOST_REVISIONS]
            choices.append((_("Other revisions"), [(_key(one), str(one)) for one in others]))
        recent = [*models[:_MOST_MODELS]]
        for kind in DECIDING_KINDS:
            named = [(f"{kind}:{model.pk}", model.name) for model in recent if model.kind == kind]
            choices.append((APP_KINDS[kind].plural, named))
        return [*self._pinned(choices), *(choice for choice in choices if choice[1])]

    def _pinned(self, choices: list[tuple[Any, Any]]) -> list[tuple[Any, Any]]:
        """The policy in force, and what is chosen now, even if the menu would not have them."""
        offered = {key for _group, named in choices if isinstance(named, list) for key, _name in named}
        found = {}
        if (policy := Champion.in_force(self.dataset)) and policy.model and policy.exists(self.dataset):
            title = _("In force: {policy}").format(policy=policy.title(self.dataset))
            found[fields_of(policy, self.dataset)["against"]] = title
        if ":" in (against := self.data.get("against", "")) and against not in found:
            model, number = self._model(against)
            found[against] = Champion.of(model=model.pk, revision=number).title(self.dataset)
        return [(key, title) for key, title in found.items() if key not in offered]


class SwapForm(ChampionForm):
    """With how to read the challenger, and on which rows. It needs no champion to show rules' retiring."""

    own_cut_off = _cut_off(gettext_lazy("Challenger’s cut-off"))
    own_declines = WordsField(required=False)
    rows = forms.ChoiceField(
        label=gettext_lazy("Compared on"),
        required=False,
        choices=[("validation", gettext_lazy("Validation rows")), ("all", gettext_lazy("All rows"))],
    )

    def __init__(self, data: QueryDict, snapshot: Snapshot, challenger: Revision) -> None:
        super().__init__(data, snapshot, challenger)
        self.query = data.urlencode()
        self.fields["against"].required = False
        if challenger.model.kind != "scorecard":
            del self.fields["own_cut_off"]

    @property
    def reading(self) -> dict[str, Any]:
        """Arguments for a Comparison, as far as they are valid."""
        self.is_valid()
        given = self.cleaned_data
        declines = tuple(given.get("own_declines", ())[:MOST_OUTCOMES])
        return {
            "rows": given.get("rows") or "validation",
            "cut_off": given.get("own_cut_off"),
            "declines": declines,
        }


def fields_of(champion: Champion, dataset: Dataset) -> QueryDict:
    """What a ChampionForm would send for it."""
    revision = champion.revision_in(dataset)
    fields = champion.model_dump(include={"formula", "column", "cut_off", "declines"}, exclude_defaults=True)
    against = _key(revision) if revision else "formula" if champion.formula else "column"
    return QueryDict(urlencode({"against": against, **fields}, doseq=True))


def _key(revision: Revision) -> str:
    return f"{revision.model.kind}:{revision.model_id}:{revision.number}"
