"""How figures are written on pages. One that does not exist is a dash."""

import re
from math import isfinite
from typing import Any

from django import template

from trees.core.export.palette import class_colour
from trees.core.tree.params import label

register = template.Library()
register.filter("class_colour", class_colour)
register.filter("label", label)


def _exists(value: Any) -> bool:
    return value is not None and value != "" and isfinite(value)


@register.filter
def count(value: Any) -> str:
    """Rows, or a sum of weights: 1,234 or 10.5."""
    return f"{value:,.2f}".rstrip("0").rstrip(".") if _exists(value) else "–"


@register.filter
def percent(value: Any, places: int = 1) -> str:
    return f"{value:.{places}%}" if _exists(value) else "–"


@register.filter
def fixed(value: Any, places: int = 3) -> str:
    return f"{value:z,.{places}f}" if _exists(value) else "–"


@register.filter
def amount(value: Any) -> str:
    """A figure of unknown size, such as a mean: about four digits, and never an exponent for large ones."""
    if not _exists(value):
        return "–"
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


@register.filter
def abridged(text: str) -> str:
    """A label with the long tail of any computed fraction cut off: 0.33333…"""
    return re.sub(r"(\.0*[1-9]\d{4})\d{5,}", r"\1…", text)
