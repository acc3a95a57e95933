"""Fields in which a share is typed and shown as a percentage. Initial and cleaned values are fractions."""

import operator
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from trees.core.base.errors import RulewoodError
from trees.core.data.cuts import typed_number

_SIGNS = ("%", "％")
_LIMITS = {
    "gt": (operator.gt, _("Enter more than {limit}.")),
    "ge": (operator.ge, _("Enter at least {limit}.")),
    "lt": (operator.lt, _("Enter less than {limit}.")),
    "le": (operator.le, _("Enter at most {limit}.")),
}


class PercentInput(forms.TextInput):
    template_name = "parts/percent_input.html"


class PercentField(forms.Field):
    """Takes 10 or 10%."""

    widget: Any = PercentInput({"inputmode": "decimal", "autocomplete": "off", "aria-description": "%"})
    default_error_messages = {"invalid": _("Enter a percentage, such as 10.")}

    def __init__(self, limits: Mapping[str, float], **more: Any) -> None:
        super().__init__(**more)
        self.limits = limits

    def prepare_value(self, value: Any) -> Any:
        return _percent(value) if isinstance(value, int | float) else value and _without_sign(value)

    def to_python(self, value: Any) -> float | None:
        if not (text := _typed(value)):
            return None
        share = self._number(_without_sign(text) + "%")
        for name, limit in self.limits.items():
            holds, message = _LIMITS[name]
            if not holds(share, limit):
                raise forms.ValidationError(message.format(limit=f"{_percent(limit)}%"))
        return share

    def _number(self, text: str) -> float:
        try:
            return typed_number(text)
        except RulewoodError:
            raise forms.ValidationError(self.error_messages["invalid"]) from None


class RowsOrPercentField(PercentField):
    """Takes 50 for rows and 5% for a share. A bare 0.5 could mean 50% or 0.5%, and is refused."""

    widget = forms.TextInput({"autocomplete": "off", "placeholder": _("Such as 50 or 5%")})
    default_error_messages = {
        "invalid": _("Enter a number of rows, such as 50, or a share with its sign, such as 5%.")
    }

    def __init__(self, **more: Any) -> None:
        super().__init__({"gt": 0, "lt": 1}, **more)

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, int | float):
            return value
        return f"{_percent(value)}%" if value < 1 else int(value)

    def to_python(self, value: Any) -> float | None:
        if not (text := _typed(value)) or text.endswith(_SIGNS):
            return super().to_python(text)
        if (rows := self._number(text)) < 1 or not rows.is_integer():
            raise forms.ValidationError(self.error_messages["invalid"])
        return rows


def _typed(value: Any) -> str:
    return "" if value is None else str(value).strip()


def _without_sign(text: str) -> str:
    return text[:-1].rstrip() if text.endswith(_SIGNS) else text


def _percent(share: float) -> str:
    """By moving the point, since 100 * 0.07 is a little over 7."""
    return f"{Decimal(str(share)).scaleb(2).normalize():f}"
