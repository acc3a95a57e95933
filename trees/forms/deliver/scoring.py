from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from trees.forms.tables.choice import TableChoice
from trees.models import Team


class TableForm(forms.Form):
    """One of a team's tables."""

    def __init__(self, data: Any, files: Any = None, *, team: Team) -> None:
        super().__init__(data, files)
        self.fields["table"] = TableChoice(team, label=_("One of the team’s tables"), empty_label="–")


class ScoreForm(TableForm):
    file = forms.FileField(label=_("A new file"), required=False)

    def __init__(self, data: Any, files: Any, *, team: Team) -> None:
        super().__init__(data, files, team=team)
        self.fields["table"].required = False

    def clean(self) -> None:
        if not self.errors and bool(self.cleaned_data["file"]) == bool(self.cleaned_data["table"]):
            raise forms.ValidationError(_("Choose either a file or a table."))
