"""A form field for a formula. Its editor completes names, previews the result and points at a mistake."""

from typing import Any

from django import forms
from django.urls import reverse

from trees.core.data.formula import FormulaError, Type
from trees.models import Snapshot
from trees.services.tables import formulas


class FormulaInput(forms.Textarea):
    """static/js/formula.js brings it to life."""

    template_name = "parts/formula.html"


class FormulaField(forms.CharField):
    """It cleans to the formula's text, with each column spelled as the table has it.

    `summary=False` leaves out the line about the result, for a page that has a preview of its own.
    """

    def __init__(
        self, snapshot: Snapshot, wanted: Type | str | None = None, *, summary: bool = True, **more: Any
    ) -> None:
        self.snapshot, self.wanted = snapshot, wanted
        attrs = {
            "rows": 1,
            "cols": False,
            "spellcheck": "false",
            "autocomplete": "off",
            "autocapitalize": "off",
            "data-formula": reverse("formula", args=[snapshot.dataset_id]),
            "data-snapshot": str(snapshot.pk),
            "data-wanted": wanted or "",
            "data-summary": summary,
        }
        super().__init__(widget=FormulaInput(attrs), **more)

    def clean(self, value: Any) -> str:
        if not (text := super().clean(value)):
            return ""
        try:
            return formulas.parsed(self.snapshot, text, self.wanted).text
        except FormulaError as error:
            raise forms.ValidationError(str(error), code="formula") from None
