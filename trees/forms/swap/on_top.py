"""Building a policy among the rows that the policy in force lets through."""

from typing import Any

from django import forms

from trees.core.base.i18n import _
from trees.forms.rules.finding import PolicyForm
from trees.services.library.champions import Champion
from trees.services.swap import in_force


class OnTopForm(PolicyForm):
    """It offers the choice if the table has a policy in force."""

    def __init__(self, *args: Any, on_top: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if policy := Champion.in_force(self.dataset):
            self.fields["on_top"] = forms.BooleanField(
                required=False,
                initial=on_top or bool(kwargs["setup"].get("on_top")),
                label=_("On top of the policy in force: {policy}").format(policy=policy.title(self.dataset)),
                help_text=_("Search only the rows that it lets through. The budget is a share of those."),
            )

    def clean(self) -> None:
        super().clean()
        if not self.errors and self.cleaned_data.get("on_top"):
            self.source = in_force.beyond(self.source)
