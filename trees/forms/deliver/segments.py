from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _


class ListForm(forms.Form):
    file = forms.FileField(label=_("A new file"), required=False)
    max_rows = forms.IntegerField(label=_("Maximum rows"), min_value=1, required=False)

    def __init__(self, data: Any, files: Any, *, offered: range) -> None:
        super().__init__(data, files)
        self.fields["segment"] = forms.TypedMultipleChoiceField(
            choices=[(number, number) for number in offered],
            coerce=int,
            error_messages={"required": _("Tick at least one segment.")},
        )

    def clean_file(self) -> Any:
        if "own" not in self.data and not self.cleaned_data["file"]:
            raise forms.ValidationError(_("Choose a file to upload."))
        return None if "own" in self.data else self.cleaned_data["file"]
