"""Errors whose message is written for the analyst."""

import difflib
from collections.abc import Iterable
from typing import SupportsInt


class RulewoodError(ValueError):
    """A mistake in the input or the settings. Every interface shows its message as it is."""


def unknown(what: str, name: str, known: Iterable[str]) -> RulewoodError:
    """The error for a name that does not exist, with the likeliest intended one."""
    names = list(known)
    folded = {other.casefold(): other for other in names}
    if close := difflib.get_close_matches(name.casefold(), folded, n=1):
        return RulewoodError(f"There is no {what} “{name}”. Did you mean “{folded[close[0]]}”?")
    return RulewoodError(f"There is no {what} “{name}”. Choose from: {listed(names, most=12)}.")


def listed(names: Iterable[str], most: int = 5) -> str:
    """Names for a message, cut short when there are many."""
    names = list(names)
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(f"“{name}”" for name in names[:most]) + rest


def counted(number: SupportsInt, noun: str, plural: str = "") -> str:
    """'1 row', '1,200 rows'."""
    return f"{int(number):,} {noun if number == 1 else plural or noun + 's'}"
