"""Forms around the rule table."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from trees.core.rulesets.listing import Sift
from trees.core.sample import Target


def _named(title: Any, **more: str) -> dict[str, Any]:
    return {"placeholder": title, "aria-label": title, **more}


class SiftForm(forms.Form):
    words = forms.CharField(
        required=False, max_length=200, widget=forms.SearchInput(_named(_("Search the conditions")))
    )
    outcome = forms.ChoiceField(required=False, widget=forms.Select({"aria-label": _("Outcome")}))
    least_rows = forms.IntegerField(
        required=False, min_value=0, max_value=10**12, widget=forms.NumberInput(_named(_("Least rows")))
    )
    sound = forms.BooleanField(required=False, label=_("Hide flagged rules"))
    inner = forms.BooleanField(required=False, label=_("Show inner nodes"))
    empty = forms.BooleanField(required=False, label=_("Show empty leaves"))
    sort = forms.CharField(required=False)

    def __init__(self, data: Any, target: Target) -> None:
        super().__init__(data)
        self.fields["outcome"].choices = [("", _("Any outcome")), *((c, c) for c in target.classes)]  # type: ignore[attr-defined]

    def sift(self) -> Sift:
        """A filter that makes no sense is marked in the form and left out."""
        self.is_valid()
        return Sift(**{name: value for name, value in self.cleaned_data.items() if value})
