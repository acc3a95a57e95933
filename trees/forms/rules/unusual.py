"""The settings of a search for unusual rows."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy

from trees.core.base.i18n import _
from trees.core.data.features import Kind
from trees.core.data.roles import Roles, feature_names
from trees.core.data.table import Table
from trees.core.unusual.params import UnusualParams
from trees.forms.settings import SettingsForm


class UnusualForm(SettingsForm):
    """Once valid, it has `params`, and `roles` to lay over the table's."""

    sections = ((gettext_lazy("The search in detail"), "max_rules random_state"),)

    def __init__(self, data: Any, outline: Table, roles: dict[str, Any], earlier: dict[str, Any]) -> None:
        own = Roles.of(**{"target": ""} | roles)
        self.outline = outline.select(
            n for n in outline.names if n not in (own.target, own.weight, own.split_by)
        )
        left_out = earlier.get("roles", {})
        own = own.replace(
            **{n: [c for c in left_out[n] if c in outline] for n in ("ignore", "include") if n in left_out}
        )
        params = UnusualParams.of(**earlier.get("params", {})).model_dump()
        super().__init__(data, initial=params | {"columns": feature_names(outline, own)})
        self.add_settings(UnusualParams)
        self.fields["columns"] = forms.MultipleChoiceField(
            label=_("Columns"),
            choices=[(name, name) for name in self.outline.names],
            widget=forms.CheckboxSelectMultiple,
            error_messages={"required": _("Tick at least one column.")},
        )

    def clean(self) -> None:
        self.params, chosen = self.settings(UnusualParams), self.cleaned_data.get("columns", ())
        self.roles: dict[str, Any] = {
            "ignore": [name for name in self.outline.names if name not in chosen],
            "include": [name for name in chosen if self.outline[name].kind is Kind.TEXT],
        }
