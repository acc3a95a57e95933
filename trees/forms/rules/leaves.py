"""The outcome of each leaf of a tree."""

from typing import Any

from django import forms

from trees.core.base.i18n import _
from trees.core.models.rules.model import MOST_RULES
from trees.forms.rules.finding import outcome_field
from trees.services.rules.leaf_outcomes import LeafOutcomes


class LeavesForm(forms.Form):
    """Has fields such as `rule-1`, unless there are more leaves than anyone would fill in."""

    def __init__(self, data: Any, leaves: LeafOutcomes) -> None:
        super().__init__(data)
        count = leaves.tree.n_leaves
        self.numbers = range(1, count + 1) if count <= MOST_RULES else range(0)
        for number in self.numbers:
            label = _("Outcome of rule {number}").format(number=number)
            field = outcome_field(label, required=False, initial=leaves.best and leaves.best[number - 1])
            field.widget.attrs["aria-label"] = label
            self.fields[f"rule-{number}"] = field
        self.fields["rest"] = outcome_field(_("Leaves left empty get"), required=False)
        self.fields["rest"].initial = "" if leaves.best else _("accept")

    def given(self) -> dict[int, str]:
        typed = {
            number: self.cleaned_data[f"rule-{number}"] or self.cleaned_data["rest"]
            for number in self.numbers
        }
        return {number: outcome for number, outcome in typed.items() if outcome}
