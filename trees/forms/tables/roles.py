"""What a table's columns are for."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from trees.core.base.errors import RulewoodError
from trees.core.base.formatting import number_text
from trees.core.data.cuts import typed_cuts
from trees.core.data.role_edits import in_order, moved_first
from trees.core.data.table import Kind
from trees.forms.tables.source import SourceForm


class RolesForm(SourceForm):
    """Adds each column's special codes, in fields such as `special:age`, and its `place` in the order."""

    saves_roles = True

    def __init__(self, data: Any, **more: Any) -> None:
        super().__init__(data, setup={}, **more)
        self.fields["place"] = forms.Field(
            required=False, widget=forms.MultipleHiddenInput, initial=self.roles.get("order", ())
        )
        self.fields["everywhere"] = forms.CharField(
            required=False,
            label=_("Special codes for all columns"),
            help_text=_(
                "Numbers such as -999 that are codes, not amounts. Each column that has one gets it."
            ),
        )

    def rows(self) -> list[dict[str, Any]]:
        """The columns as the page lists them."""
        ticked = self.ticked()
        return [
            {
                "name": name,
                "kind": self.table[name].kind,
                "used": name in ticked,
                "codes": self._codes_text(name),
            }
            for name in in_order(self["place"].value(), self.table)
        ]

    def _codes_text(self, name: str) -> str:
        stored = ", ".join(map(number_text, self.roles.get("special", {}).get(name, ())))
        return self.data.get(f"special:{name}", stored)

    def clean(self) -> None:
        try:
            special = dict(self._special())
        except RulewoodError as error:
            raise forms.ValidationError(str(error)) from None
        order = moved_first([row["name"] for row in self.rows()], self.table)
        self.roles = self.roles | {"special": special, "order": order}
        super().clean()

    def _special(self) -> Iterable[tuple[str, list[float]]]:
        common = typed_cuts(self.cleaned_data.get("everywhere", ""))
        with_roles = {self.cleaned_data.get(role) for role in ("target", "weight", "split_by")}
        for column in self.table:
            if column.kind is Kind.NUMBER:
                held = [c for c in common if column.name not in with_roles and (column.values == c).any()]
                if codes := {*typed_cuts(self._codes_text(column.name)), *held}:
                    yield column.name, sorted(codes)
