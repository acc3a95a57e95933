from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from trees.core.export import DERIVED, DIALECTS
from trees.forms.checked import checked


class ExportForm(forms.Form):
    dialect = forms.ChoiceField(
        label=_("Database"), choices={name: _(label) for name, label in DIALECTS.items()}, required=False
    )
    table = forms.CharField(
        label=_("Table name"),
        required=False,
        max_length=500,
        widget=forms.TextInput({"placeholder": "data", "spellcheck": "false"}),
    )
    derived = forms.ChoiceField(
        label=_("Derived columns"),
        choices={name: _(label) for name, label in DERIVED.items()},
        required=False,
    )
    check = forms.BooleanField(label=_("Verify on my database"), required=False)
    part = forms.IntegerField(
        label=pgettext_lazy("of a query", "Part"),
        required=False,
        min_value=1,
        widget=forms.NumberInput({"placeholder": "1"}),
    )
    depth = forms.IntegerField(
        label=_("Depth"), required=False, min_value=0, widget=forms.NumberInput({"placeholder": _("All")})
    )
    unfolded = forms.RegexField(
        r"^[0-9]{1,9}(,[0-9]{1,9})*$", label=_("Unfolded nodes"), required=False, widget=forms.HiddenInput
    )
    counts = forms.NullBooleanField(label=_("Counts and impurity"), widget=forms.HiddenInput)

    def options(self) -> dict[str, Any]:
        options = {name: None if value == "" else value for name, value in checked(self).items()}
        if "unfolded" in self.data:  # an empty list folds the root
            options["unfolded"] = frozenset(map(int, filter(None, (options["unfolded"] or "").split(","))))
        return options


class ImportForm(forms.Form):
    model_file = forms.FileField(label=_("Model file"))
