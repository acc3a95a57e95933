"""How models are judged side by side."""

from typing import Any

from django import forms
from django.http import QueryDict

from trees.core.comparison.lineup import Terms
from trees.forms.settings import SettingsForm


class TermsForm(SettingsForm):
    terms: Terms | None = None

    def __init__(self, data: QueryDict) -> None:
        super().__init__(data)
        self.add_settings(Terms)

    def offer(self, measures: list[str]) -> None:
        """Only what these models can be judged by."""
        field = self.fields["by"]
        assert isinstance(field, forms.ChoiceField)
        field.choices = [(name, title) for name, title in field.widget.choices if name in ("", *measures)]

    def clean(self) -> dict[str, Any]:
        self.terms = self.settings(Terms)
        return self.cleaned_data
