"""How figures are written on pages. One that does not exist is a dash."""

import re
from collections.abc import Callable
from functools import wraps
from math import isfinite
from typing import Any

from django import template

from trees.core.base.formatting import (
    amount_text,
    count_text,
    fixed_text,
    money_text,
    percent_text,
    power_text,
)
from trees.core.base.labels import label
from trees.core.data.population import class_text, event_text

register = template.Library()
register.filter("label", label)
register.filter("event_text", event_text)
register.filter("class_text", class_text)


def _or_dash(write: Callable[..., str]) -> Callable[..., str]:
    @wraps(write)
    def written(value: Any, *more: int, **named: int) -> str:
        return write(value, *more, **named) if value is not None and value != "" and isfinite(value) else "–"

    return written


count = register.filter("count", _or_dash(count_text))
percent = register.filter("percent", _or_dash(percent_text))
fixed = register.filter("fixed", _or_dash(fixed_text))
amount = register.filter("amount", _or_dash(amount_text))
power = register.filter("power", _or_dash(power_text))
money = register.filter("money", _or_dash(money_text))


@register.filter
def abridged(text: str) -> str:
    """A label with the long tail of any computed fraction cut off: 0.33333…"""
    return re.sub(r"(\.0*[1-9]\d{4})\d{5,}", r"\1…", text)
