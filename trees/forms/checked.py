from typing import Any

from django import forms

from trees.core.errors import RulewoodError


def checked(form: forms.Form) -> dict[str, Any]:
    """The values of a form that is not shown again, so that its first mistake has to be raised."""
    for field in form:
        if field.errors:
            raise RulewoodError(f"{field.label}: {field.errors[0]}")
    return form.cleaned_data
