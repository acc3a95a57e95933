"""Writing one rule: a small form for each column that it tests, and its outcome."""

from math import inf, isfinite
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from trees.core.base.errors import RulewoodError, unknown
from trees.core.data.conditions import EVERYTHING, Condition, Conjunction
from trees.core.data.cuts import typed_cut
from trees.core.data.features import Feature, Kind
from trees.forms.rules.finding import outcome_field

_MOST_TICKS = 300  # with more categories, they are typed


class ConditionForm(forms.Form):
    """When valid, it has a `condition`."""

    condition: Condition

    blank = forms.BooleanField(required=False, label=_("or is missing"))

    def __init__(self, data: Any, feature: Feature, start: Condition | None, prefix: str) -> None:
        self.feature, self.start = feature, start
        super().__init__(data, prefix=prefix, initial={"blank": bool(start and start.blank)})
        self.begin(start)

    def begin(self, start: Condition | None) -> None:
        raise NotImplementedError

    def built(self, chosen: dict[str, Any]) -> Condition:
        raise NotImplementedError

    def clean(self) -> None:
        if self.errors:
            return
        try:
            self.condition = found = self.built(self.cleaned_data)
        except RulewoodError as error:
            raise forms.ValidationError(str(error)) from None
        if not (found.span or found.include or found.blank):
            raise forms.ValidationError(_("No value passes this. Choose some, or remove the condition."))


class IntervalForm(ConditionForm):
    test = forms.ChoiceField(
        label=_("Test"), choices={"range": _("is in the range"), "ticked": _("is only what is ticked")}
    )
    low = forms.CharField(required=False, max_length=400, label=_("above"))
    high = forms.CharField(required=False, max_length=400, label=_("up to and including"))

    def begin(self, start: Condition | None) -> None:
        feature, span = self.feature, (start and start.span) or EVERYTHING
        self.codes = sorted({*feature.special, *(start.include | start.exclude if start else ())})
        self.fields["values"] = _ticks(dict(enumerate(map(feature.show, self.codes))))
        for name, end in zip(("low", "high"), span, strict=True):
            self.initial[name] = feature.show_cut(end) if isfinite(end) else ""
            hint = "2024-03-31" if feature.kind is Kind.DATE else _("no limit")
            self.fields[name].widget.attrs |= {"placeholder": hint, "size": 14}
        self.initial["test"] = "ticked" if start and not start.span else "range"
        self.initial["values"] = [i for i, code in enumerate(self.codes) if start and start.holds(code)]

    def built(self, chosen: dict[str, Any]) -> Condition:
        span = None
        if chosen["test"] == "range":
            low, high = (
                typed_cut(chosen[name], self.feature.kind) if chosen[name] else end
                for name, end in (("low", -inf), ("high", inf))
            )
            if low >= high:
                raise RulewoodError(_("The range is empty: its first number must be below its second."))
            span = low, high
        ticked = {self.codes[i] for i in chosen["values"]}
        codes = {"include": ticked, "exclude": {*self.codes} - ticked}
        return Condition.of(self.feature.name, span, **codes, blank=chosen["blank"])


class CategoryForm(ConditionForm):
    test = forms.ChoiceField(label=_("Test"), choices={"in": _("is one of"), "out": _("is none of")})

    def begin(self, start: Condition | None) -> None:
        categories, named = self.feature.categories, start.include | start.exclude if start else frozenset()
        self.initial["test"] = "out" if start and start.span else "in"
        if len(categories) <= _MOST_TICKS:
            self.fields["values"] = _ticks({i: categories[i] for i in self.feature.listing})
            self.initial["values"] = [i for i, category in enumerate(categories) if category in named]
        else:
            lines = forms.Textarea({"rows": 4, "placeholder": _("One category a line")})
            self.fields["typed"] = forms.CharField(required=False, label=_("Categories"), widget=lines)
            self.initial["typed"] = "\n".join(sorted(map(str, named)))

    def built(self, chosen: dict[str, Any]) -> Condition:
        feature, spellings = self.feature, self.feature.notation.spellings
        typed = filter(None, map(str.strip, chosen.get("typed", "").splitlines()))
        named = {spellings.get(text) or text for text in typed}
        if strangers := sorted(named - {*feature.categories}):
            raise unknown("category", strangers[0], feature.categories[:5_000])
        named |= {feature.categories[i] for i in chosen.get("values", ())}
        if chosen["test"] == "out":
            return Condition.of(feature.name, EVERYTHING, exclude=named, blank=chosen["blank"])
        return Condition.of(feature.name, include=named, blank=chosen["blank"])


class RunForm(CategoryForm):
    """For categories in an order."""

    test = forms.ChoiceField(
        label=_("Test"), choices={"run": _("is in the range"), "in": _("is one of"), "out": _("is none of")}
    )

    def begin(self, start: Condition | None) -> None:
        super().begin(start)
        order = self.feature.order
        places = [i for i, name in enumerate(order) if start is None or start.holds(name)] or [0]
        ends = (("first", _("from"), places[0]), ("last", _("up to and including"), places[-1]))
        for name, label, place in ends:
            self.fields[name] = forms.TypedChoiceField(
                label=label,
                choices=[*enumerate(order)],
                coerce=int,
                required=False,
                initial=place,
            )
        if start is None or (not start.span and start.include == {*order[places[0] : places[-1] + 1]}):
            self.initial["test"] = "run"

    def built(self, chosen: dict[str, Any]) -> Condition:
        if chosen["test"] != "run":
            return super().built(chosen)
        if "" in (ends := (chosen["first"], chosen["last"])):
            raise RulewoodError(_("No value passes this. Choose some, or remove the condition."))
        first, last = sorted(ends)
        return Condition.of(
            self.feature.name, include=self.feature.order[first : last + 1], blank=chosen["blank"]
        )


class ConditionsForm(forms.Form):
    """The posted `columns` are positions among the features. `add` and `drop` change them."""

    def __init__(self, data: QueryDict, features: tuple[Feature, ...], rule: Conjunction) -> None:
        super().__init__(data or None)
        self.features, start = features, {condition.column: condition for condition in rule}
        places = {feature.name: i for i, feature in enumerate(features)}
        posted = self._places(data.getlist("columns"))
        chosen = dict.fromkeys(posted if data else [places[name] for name in start])
        chosen |= dict.fromkeys(self._places(data.getlist("column") if "add" in data else []))
        self.conditions = {
            i: _form_for(features[i])(
                data if i in posted else None, features[i], start.get(features[i].name), f"c{i}"
            )
            for i in chosen
            if str(i) != data.get("drop")
        }

    @property
    def unused(self) -> list[tuple[int, str]]:
        return [(i, feature.name) for i, feature in enumerate(self.features) if i not in self.conditions]

    @property
    def rule(self) -> Conjunction | None:
        """None while any condition is unfinished."""
        parts = self.conditions.values()
        if parts and all(not part.is_bound or part.is_valid() for part in parts):
            found = [part.condition if part.is_bound else part.start for part in parts]
            return tuple(filter(None, found)) if all(found) else None
        return None

    def _places(self, texts: list[str]) -> list[int]:
        known = {str(i): i for i in range(len(self.features))}
        return [known[text] for text in texts if text in known]


class RuleForm(ConditionsForm):
    outcome = outcome_field(_("Then"))

    def __init__(
        self, data: QueryDict, features: tuple[Feature, ...], rule: Conjunction, outcome: str
    ) -> None:
        super().__init__(data, features, rule)
        self.initial["outcome"] = outcome


def _form_for(feature: Feature) -> type[ConditionForm]:
    return IntervalForm if feature.kind.ordered else RunForm if feature.order else CategoryForm


def _ticks(labels: dict[int, str]) -> forms.Field:
    """By position, since a form would trim a value's spaces and change its line breaks."""
    return forms.TypedMultipleChoiceField(
        choices=labels, coerce=int, required=False, widget=forms.CheckboxSelectMultiple
    )
