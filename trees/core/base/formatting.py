"""How figures and text are written, on pages and in exports alike."""

import unicodedata
from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import accumulate
from math import ceil, log10

import numpy as np

_EPOCH = datetime(1970, 1, 1)
DAY = 86_400


def number_text(value: float) -> str:
    """The shortest digits that read back as the same number, without an exponent at everyday sizes."""
    if type(value) is float and 1e-4 <= abs(value) < 1e16:  # where Python writes the same, sooner
        return repr(value).removesuffix(".0")
    if value == 0 or 1e-12 <= abs(value) < 1e21:
        return np.format_float_positional(value + 0.0, trim="-")
    return repr(float(value))


def moment_at(seconds: float) -> datetime:
    """A date as a table holds it, in seconds since 1970, as a datetime."""
    return _EPOCH + timedelta(seconds=float(seconds))


def seconds_at(moment: datetime) -> float:
    return (moment - _EPOCH).total_seconds()


def date_text(seconds: float) -> str:
    moment = moment_at(seconds)
    return moment.date().isoformat() if seconds % DAY == 0 else moment.isoformat(sep=" ")


def count_text(value: float) -> str:
    """Rows, or a sum of weights: 1,234 or 10.5."""
    return f"{value:,.2f}".rstrip("0").rstrip(".")


def fixed_text(value: float, places: int = 3) -> str:
    return f"{value:z,.{places}f}"


def amount_text(value: float, digits: int = 4) -> str:
    """A figure of unknown size, such as a mean: about so many digits, of which no whole one is lost."""
    if 1000 <= abs(value) < 1e15:
        return count_text(round(value, max(0, digits - len(f"{abs(value):.0f}"))))
    return number_text(float(f"{value:.{digits}g}"))


def money_text(value: float) -> str:
    """Whole units, unless the sum is so small that its cents matter."""
    return (
        count_text(round(value, 0 if abs(value) >= 100 else 2) + 0.0) if abs(value) < 1e15 else f"{value:.4g}"
    )


def percent_text(share: float, places: int = 1) -> str:
    """With more places where rounding would turn a few rows into none, or nearly all into all."""
    if 1e-9 < (distance := 100 * min(share, 1 - share)) < 10**-places:
        places = min(8, ceil(-log10(distance) - 1e-6))
    return f"{share:.{places}%}"


def one_line(text: str) -> str:
    """Text with its line breaks and other control characters spelled out, as in \\n."""
    if text.isprintable():
        return text
    return "".join(ascii(c)[1:-1] if _is_control(c) else c for c in text)


def _is_control(character: str) -> bool:
    return unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") or character in "\ufffe\uffff"


def padded(cells: list[str], *, left: bool) -> list[str]:
    """All as wide as the widest, aligned to the left or to the right."""
    widths = [*map(width, cells)]
    widest = max(widths)
    gaps = (" " * (widest - taken) for taken in widths)
    return [cell + gap if left else gap + cell for cell, gap in zip(cells, gaps, strict=True)]


def aligned(rows: Iterable[Iterable[str]], words: Iterable[int] = (0,)) -> str:
    """A table in text. The columns of `words` are set to the left, and figures to the right."""
    left, columns = {*words}, zip(*rows, strict=True)
    even = [padded([*map(one_line, cells)], left=i in left) for i, cells in enumerate(columns)]
    return "".join("  ".join(line).rstrip() + "\n" for line in zip(*even, strict=True))


def width(text: str) -> int:
    """In a terminal or a spreadsheet, where a Chinese character takes two places."""
    return len(text) + sum(unicodedata.east_asian_width(character) in ("W", "F") for character in text)


def clipped(text: str, most: int) -> str:
    """No wider than `most`, with a mark where it was cut."""
    if width(text) <= most:
        return text
    return text[: sum(taken < most for taken in accumulate(map(width, text[:most])))] + "…"


def power_text(logarithm: float) -> str:
    """A number from its natural logarithm, such as a p-value that is too small for a float: 3.21e-1040."""
    if logarithm == -np.inf:
        return "0"
    if -7 < logarithm < 16:
        return amount_text(float(np.exp(logarithm)))
    exponent, rest = divmod(logarithm / np.log(10), 1)
    digits, carried = f"{10**rest:.2e}".split("e")
    return f"{digits}e{int(exponent) + int(carried)}"
