from typing import Any

from django import forms

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _


def checked(form: forms.Form) -> dict[str, Any]:
    """The values of a form that is not shown again, so that its first mistake has to be raised."""
    for name, errors in form.errors.items():
        label = name in form.fields and form.fields[name].label
        message = _("{field}: {mistake}").format(field=label, mistake=errors[0]) if label else errors[0]
        raise RulewoodError(message)
    return form.cleaned_data
