"""The fixed parts of an exported Python module that compute derived columns. They use nothing of ours."""

import math
import re
from datetime import datetime, timedelta
from typing import Any

from trees.core.export.code.python_parts import BLANK


def _finite(value: Any) -> Any:
    return value if value is BLANK or math.isfinite(value) else BLANK


def _of(function: Any, *values: Any) -> Any:
    """Blank if a value is, or if the function has no answer."""
    if any(value is BLANK for value in values):
        return BLANK
    try:
        return float(function(*values))
    except (ArithmeticError, ValueError):
        return BLANK


def _divide(a: Any, b: Any) -> Any:
    return BLANK if b == 0 else a / b


def _round(value: float, digits: float) -> float:
    """Halves go away from zero."""
    scale = float(10 ** int(digits))
    return math.copysign(math.floor(abs(value) * scale + 0.5), value) / scale


def _among(value: Any, options: Any) -> Any:
    return BLANK if value is BLANK else float(value in options)


def _unless(value: Any, codes: Any) -> Any:
    return BLANK if value in codes else value


def _all(*tests: Any) -> Any:
    return 0.0 if 0 in tests else BLANK if BLANK in tests else 1.0


def _any(*tests: Any) -> Any:
    return 1.0 if 1 in tests else BLANK if BLANK in tests else 0.0


def _coalesce(*values: Any) -> Any:
    return next((value for value in values if value is not BLANK), BLANK)


def _case(*branches: Any, otherwise: Any) -> Any:
    return next((value for test, value in branches if test == 1), otherwise)


def _date_part(seconds: Any, part: str) -> Any:
    if seconds is BLANK:
        return BLANK
    moment = datetime(1970, 1, 1) + timedelta(seconds=seconds)
    others = {"quarter": (moment.month + 2) // 3, "weekday": moment.isoweekday()}
    return float(others.get(part) or getattr(moment, part))


def _add_days(date: float, days: float) -> float:
    later = date + math.floor(days * 86400 + 0.5)
    if not -62_135_596_800 <= later <= 253_402_300_799:
        raise ValueError("it is outside the years 1 to 9999")
    return later


def _meant(text: Any, meanings: dict[str, str], any_case: bool = False) -> Any:
    """The category that a text is a spelling of."""
    if text is BLANK:
        return BLANK
    return meanings.get(text.strip(" ").lower() if any_case else text, text) or BLANK


def _lowered(text: Any) -> Any:
    return text if text is BLANK else text.strip(" ").lower()


def _matched(text: Any, pattern: str, group: int) -> Any:
    found = None if text is BLANK else re.search(pattern, text)
    return (found and (found[group] or "").strip()) or BLANK
