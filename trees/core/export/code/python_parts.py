"""The fixed parts of an exported Python module, which copies their source. They use nothing of ours."""

from datetime import datetime
from decimal import Decimal
from typing import Any


class _Blank:
    """What every blank is read as. It is neither above nor below any number, and arithmetic keeps it."""

    def __le__(self, other: float) -> bool:
        return False

    def __add__(self, other: float) -> Any:
        return self

    __lt__ = __gt__ = __ge__ = __le__
    __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = __add__


BLANK: Any = _Blank()


def _is_blank(value: Any) -> bool:
    """None, or the missing value of numpy or pandas."""
    if type(value) is float or type(value) is int:
        return value != value
    return value is None or type(value).__name__ == "NAType" or bool(value != value)


def _number(value: Any) -> float:
    if type(value) is int:
        return float(value)
    blanks = ("", "NA", "N/A", "#N/A", "NULL", "NONE", "?", "-")
    if isinstance(value, str) and value.strip().upper() in blanks:
        return BLANK
    number = float(str(value) if type(value).__name__ == "float32" else value)  # 0.1, not 0.10000000149
    if number != number:
        return BLANK
    if number - number != 0:
        raise ValueError("it is not a finite number")
    return number


def _unambiguous(value: Any) -> float:
    """A number of a table with decimal commas, where the text 1.234 meant over a thousand."""
    whole, point, rest = value.strip().lstrip("+-").partition(".") if isinstance(value, str) else ("", "", "")
    if point and len(rest) == 3 and 1 <= len(whole) <= 3 and whole[0] != "0":
        raise ValueError("its point may mark thousands. Give a number, not text")
    return _number(value)


def _code(value: Any) -> Any:
    """A number that stands for a category. Long whole numbers keep every digit."""
    text = _text(value).strip()
    return int(text) if text.lstrip("-").isdigit() else _number(text)


def _text(value: Any) -> str:
    if type(value) is str:
        return value
    if isinstance(value, bytes):
        return value.decode()
    # pandas turns whole numbers into floats when some are blank.
    if isinstance(value, float) or type(value).__name__ == "float32":
        return format(Decimal(repr(float(str(value)) + 0.0)), "f").removesuffix(".0")
    return str(value)


def _trimmed(value: Any) -> str:
    return _text(value).strip(" ")


def _yes_no(value: Any) -> str:
    return _trimmed(value).lower()


def _as_written(read: Any, doubtful: set[str]) -> Any:
    """A reader that refuses a number, a boolean or a date that may be what is left of another category."""

    def checked(value: Any) -> Any:
        if not isinstance(value, (str, bytes)) and read(value) in doubtful:
            raise ValueError("it may stand for another category. Load the column as text, with dtype=str")
        return read(value)

    return checked


def _date(value: Any) -> float:
    """Whole seconds since 1970 on the clock: a zone is dropped, not converted."""
    text = _text(value).strip()
    if not text:
        return BLANK
    moment = datetime.fromisoformat(text[:19].rstrip("Z")).replace(tzinfo=None, microsecond=0)
    return (moment - datetime(1970, 1, 1)).total_seconds()


def _in_zone(name: str, seconds: int) -> Any:
    """A reader that moves a time with a zone to the clock that is `seconds` ahead of the named zone."""
    import re
    from datetime import timedelta, timezone
    from zoneinfo import ZoneInfo

    epoch = datetime.fromtimestamp(0, timezone(timedelta()))
    zone = epoch.tzinfo if name == "UTC" else ZoneInfo(name)

    def read(value: Any) -> float:
        text = _text(value).strip()
        found = re.search(r"(?i)(:[0-9.]+) ?(?:Z|UTC|GMT|([-+])([0-9]{2}):?([0-9]{2})?)$", text)
        if not found:
            return _date(text)
        ahead = int(f"{found[2] or '+'}1") * (3600 * int(found[3] or 0) + 60 * int(found[4] or 0))
        instant = epoch + timedelta(seconds=_date(text[: found.end(1)]) - ahead)
        return _date(instant.astimezone(zone).replace(tzinfo=None)) + seconds

    return read


def _respelt(read: Any, spellings: dict[str, str]) -> Any:
    """A reader that also knows the other ways in which the training table wrote values."""
    return lambda value: read(spellings.get(str(value).strip(), value))


def _logistic(odds: float) -> float:
    import math

    return 1 / (1 + math.exp(-odds))


def _ranked(*losses: tuple[str, int]) -> dict[int, str]:
    """The names that lost any points, by their place from 1: the most first, and else in the order given."""
    return dict(enumerate((name for name, lost in sorted(losses, key=lambda one: -one[1]) if lost), 1))


def _read(row: Any, columns: dict[str, Any]) -> dict[str, Any]:
    values = {}
    for name, read in columns.items():
        if name not in row:
            raise KeyError(f"The model needs the column {name!r}. Give None for a blank.")
        value = row[name]
        if read is _number and type(value) is float and value - value == 0.0:  # the usual case, for speed
            values[name] = value
            continue
        try:
            values[name] = read(value) if type(value) is str or not _is_blank(value) else BLANK
        except (TypeError, ValueError) as error:
            raise ValueError(f"{name!r} cannot be {value!r}: {error}") from None
    return values


def _each_row(
    frame: Any, score: Any, inputs: list[str], names: list[str], swallowed: dict[str, list[str]]
) -> Any:
    """The results for a pandas DataFrame, as another with the same index."""
    import pandas

    frame = frame.rename(columns=str)
    for name, words in swallowed.items():
        if name in frame and frame[name].isna().any() and not frame[name].isin(words).any():
            raise ValueError(
                f"{name!r} has blanks, which may be the category {words[0]!r}: pandas reads that as a blank. "
                "Load the file with keep_default_na=False, or give empty text for true blanks."
            )
    columns = {name: cells for name, cells in frame.items() if name in inputs}
    for name, cells in columns.items():
        if cells.dtype.kind == "f" and cells.dtype.itemsize == 4:  # tolist would turn 0.1 into 0.10000000149
            columns[name] = pandas.Series(cells.astype("float32").to_numpy().astype(str).astype(float))
    results = []
    for start in range(0, len(frame), 4000):  # to spare memory
        lists = [cells.iloc[start : start + 4000].tolist() for cells in columns.values()]
        rows = zip(*lists) if lists else [()] * min(4000, len(frame) - start)
        results += [tuple(score(dict(zip(columns, row))).values()) for row in rows]
    return pandas.DataFrame(results, index=frame.index, columns=names)
