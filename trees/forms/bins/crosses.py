"""Forms that cross two columns, and that write a rule as a term."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from trees.core.binning.cross import CrossParams
from trees.forms.rules.writing import ConditionsForm
from trees.forms.settings import SettingsForm


class CrossSettingsForm(SettingsForm):
    """When valid, it has `params`."""

    params: CrossParams

    def __init__(self, data: Any, initial: dict[str, Any] | None = None) -> None:
        super().__init__(data, initial=initial)
        self.add_settings(CrossParams)

    def clean(self) -> None:
        if params := self.settings(CrossParams):
            self.params = params


class CrossForm(CrossSettingsForm):
    first = forms.ChoiceField(label=_("Down"))
    second = forms.ChoiceField(label=_("Across"))

    def __init__(self, data: Any, columns: Sequence[str], start: Sequence[str]) -> None:
        super().__init__(data, dict(zip(("first", "second"), start, strict=False)))
        for name in ("first", "second"):
            field: Any = self.fields[name]
            field.choices = [(column, column) for column in columns]


class TermRuleForm(ConditionsForm):
    name = forms.CharField(
        label=_("Name"),
        required=False,
        max_length=100,
        widget=forms.TextInput({"placeholder": _("Optional")}),
    )
