"""What a table's columns are for."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from django import forms

from trees.core.base.errors import RulewoodError
from trees.core.base.formatting import number_text
from trees.core.base.i18n import _
from trees.core.data.cuts import typed_cuts
from trees.core.data.features import Kind
from trees.core.data.role_edits import in_order, moved_first
from trees.core.data.roles import Roles, with_orders
from trees.core.explore.proposals import Proposal, orders_of
from trees.forms.tables.orders import OrderForm
from trees.forms.tables.source import SourceForm
from trees.services.tables.profiles import TableProfile


class RolesForm(SourceForm):
    """Adds each column's special codes, in fields such as `special:age`, its `place`, and an OrderForm."""

    saves_roles = True

    def __init__(self, data: Any, profile: TableProfile) -> None:
        super().__init__(data, setup={}, dataset=profile.dataset, snapshot=profile.snapshot)
        self.profile = profile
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

    @cached_property
    def orders(self) -> dict[str, OrderForm]:
        data, roles, proposed = (
            self.data if self.is_bound else None,
            self.profile.roles,
            self.profile.proposals(),
        )
        return {c.name: OrderForm(data, c, roles, proposed.get(c.name, Proposal())) for c in self.table}

    def rows(self) -> list[dict[str, Any]]:
        """The columns as the page lists them."""
        ticked, ordered = self.ticked(), orders_of(self.profile.roles, self.profile.proposals())
        return [
            {
                "name": name,
                "kind": "ordered" if name in ordered else self.table[name].kind,
                "used": name in ticked,
                "codes": self._codes_text(name),
                "order": None if name == self["target"].value() else self.orders[name],
            }
            for name in in_order(self["place"].value(), self.table)
        ]

    def _codes_text(self, name: str) -> str:
        stored = ", ".join(map(number_text, self.roles.get("special", {}).get(name, ())))
        return self.data.get(f"special:{name}", stored)

    def clean(self) -> None:
        try:
            special, orders = dict(self._special()), self._orders()
        except RulewoodError as error:
            raise forms.ValidationError(str(error)) from None
        order = moved_first([row["name"] for row in self.rows()], self.table)
        self.roles = self.roles | {"special": special, "order": order} | orders
        super().clean()

    def _orders(self) -> dict[str, dict[str, Any]]:
        """The roles `ordered` and `direction`."""
        found: dict[str, dict[str, Any]] = {"ordered": {}, "direction": {}}
        for name, form in self.orders.items():
            for errors in form.errors.values():
                raise RulewoodError(_("{field}: {mistake}").format(field=name, mistake=errors[0]))
            for role, value in form.chosen.items():
                if value is not None:
                    found[role][name] = value
        with_orders(self.table, Roles.of(target="", **found))  # raises what every fit would
        return found

    def _special(self) -> Iterable[tuple[str, list[float]]]:
        common = typed_cuts(self.cleaned_data.get("everywhere", ""))
        with_roles = {self.cleaned_data.get(role) for role in ("target", "weight", "split_by")}
        for column in self.table:
            if column.kind is Kind.NUMBER:
                held = [c for c in common if column.name not in with_roles and (column.values == c).any()]
                if codes := {*typed_cuts(self._codes_text(column.name)), *held}:
                    yield column.name, sorted(codes)
