"""Errors whose message is written for the analyst."""

import difflib
from collections.abc import Iterable
from typing import SupportsInt

from trees.core.base.i18n import _, ngettext


class RulewoodError(ValueError):
    """A mistake in the input or the settings. Every interface shows its message as it is."""


class NothingFound(RulewoodError):
    """The work was done, and its answer is that there is no model to make."""


def unknown(what: str, name: str, known: Iterable[str]) -> RulewoodError:
    """The error for a name that does not exist, with the likeliest intended one."""
    names = list(known)
    folded = {other.casefold(): other for other in names}
    if close := difflib.get_close_matches(name.casefold(), folded, n=1):
        return RulewoodError(
            _("There is no {what} “{name}”. Did you mean “{other}”?").format(
                what=_(what), name=name, other=folded[close[0]]
            )
        )
    return RulewoodError(
        _("There is no {what} “{name}”. Choose from: {names}.").format(
            what=_(what), name=name, names=listed(names, most=12)
        )
    )


def listed(names: Iterable[str], most: int = 5) -> str:
    """Names for a message, cut short when there are many."""
    names = list(names)
    return and_more(_(", ").join("“" + str(name) + "”" for name in names[:most]), len(names) - most)


def and_more(names: str, rest: int) -> str:
    return _("{names} and {rest:,} more").format(names=names, rest=rest) if rest > 0 else names


def paragraph(*sentences: str) -> str:
    """Without the empty ones. Chinese puts no space between them."""
    text = ""
    for one in filter(None, sentences):
        text = _("{sentence} {next}").format(sentence=text, next=one) if text else one
    return text


def counted(number: SupportsInt, noun: str, plural: str = "") -> str:
    """'1 row', '1,200 rows'."""
    return ngettext(*count_forms(noun, plural), 1 if number == 1 else 2).format(count=int(number))


def count_forms(noun: str, plural: str = "") -> tuple[str, str]:
    """A count is translated together with its noun, as Chinese puts a measure word between them."""
    return "{count:,} " + noun, "{count:,} " + (plural or noun + "s")


def sentence(words: str) -> str:
    """The words with a full stop."""
    return _("{words}.").format(words=words)


def titled(title: str, words: object) -> str:
    """With a colon between them, as the reader's language writes it."""
    return _("{field}: {mistake}").format(field=title, mistake=words)
