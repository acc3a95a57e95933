"""One column's order and direction, on the Roles page."""

import json
from typing import Any

from django import forms

from trees.core.base.i18n import _
from trees.core.data.orders import MOST_ORDERED, evident_order
from trees.core.data.roles import Roles
from trees.core.data.table import Column
from trees.core.explore.proposals import Proposal


class OrderForm(forms.Form):
    """Its fields have names such as `direction:income`. Left empty, one follows the proposal."""

    def __init__(self, data: Any, column: Column, roles: Roles, proposal: Proposal) -> None:
        self.column, self.proposal = column, proposal
        stored = roles.ordered.get(column.name)
        self.stored = {"ordered": stored, "direction": roles.direction.get(column.name)}
        # A column that came after the page was opened was not sent, and keeps what it has.
        sent = data is not None and self.add_prefix("direction") in data
        super().__init__(data if sent else None, initial={"direction": self.stored["direction"]})
        self.can_order = not column.kind.ordered and (
            bool(stored) or 1 < len(column.levels or ()) <= MOST_ORDERED
        )
        if self.can_order:
            self._add_order(stored)
        if self.can_order or column.kind.ordered:
            self._add_direction()

    def add_prefix(self, field_name: str) -> str:
        return f"{field_name}:{self.column.name}"

    @property
    def chosen(self) -> dict[str, Any]:
        """Of a valid form, by role. None leaves it to the rows."""
        if not self.is_bound:
            return self.stored
        typed = self.cleaned_data
        order = {"set": typed.get("scale"), "none": ()}.get(typed.get("ordering", ""))
        return {"ordered": order, "direction": typed.get("direction") or None}

    @property
    def values(self) -> str:
        """For the script that arranges them."""
        return json.dumps(
            {"all": self.column.categories, "proposed": self.proposal.order}, ensure_ascii=False
        )

    def clean(self) -> None:
        ordering, scale = self.cleaned_data.get("ordering"), self.cleaned_data.get("scale")
        is_scale = isinstance(scale, list) and len(scale) > 1 and all(isinstance(name, str) for name in scale)
        if ordering == "set" and not is_scale:
            raise forms.ValidationError(_("An order needs at least two values on its scale."))
        if ordering == "none" and self.cleaned_data.get("direction") in ("rises", "falls"):
            raise forms.ValidationError(_("A direction needs an order."))

    def _add_order(self, stored: tuple[str, ...] | None) -> None:
        proposed, evident = self.proposal.order, evident_order(self.column)
        choices = {
            "": _("Proposed order") if proposed else _("Automatic: no order"),
            "set": _("Accept this order") if proposed and not stored else _("My order"),
            "none": _("No order"),
        }
        self._add_choice("ordering", _("Order of the values"), choices)
        self.fields["scale"] = forms.JSONField(required=False, widget=forms.HiddenInput)
        self.initial["ordering"] = "" if stored is None else "set" if stored else "none"
        self.initial["scale"] = (
            stored or proposed or (evident.categories if evident else self.column.categories)
        )

    def _add_direction(self) -> None:
        proposed = {"rises": _("Proposed: risk rises"), "falls": _("Proposed: risk falls")}
        if self.column.kind.ordered:  # whose proposal binds no model
            proposed = {"rises": _("None (seems to rise)"), "falls": _("None (seems to fall)")}
        choices = {
            "": proposed.get(self.proposal.direction, _("Automatic: none")),
            "rises": _("Risk rises with it"),
            "falls": _("Risk falls with it"),
            "none": _("No direction"),
        }
        self._add_choice("direction", _("Direction"), choices)

    def _add_choice(self, name: str, label: str, choices: dict[str, str]) -> None:
        attrs = {"aria-label": f"{label}: {self.column.name}", "data-role": name}
        self.fields[name] = forms.ChoiceField(required=False, choices=choices, widget=forms.Select(attrs))
