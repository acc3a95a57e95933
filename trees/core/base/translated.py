"""Text that knows its wording in every language, so that it can be stored for readers of any."""

from collections.abc import Iterable, Sequence
from typing import Any, Self


class Translated(str):
    """It is its wording in one language, and is a `str` to all that do not ask for more.

    The methods below keep the other wordings. An f-string, a slice or any other method loses them.
    """

    __slots__ = ("language", "wordings")
    language: int  # a place among the wordings
    wordings: Sequence[str]

    @classmethod
    def of(cls, wordings: Sequence[str], language: int) -> Self:
        text = cls(wordings[language])
        text.wordings, text.language = wordings, language
        return text

    def format(self, *values: Any, **named: Any) -> str:
        wordings = []
        for place, words in enumerate(self.wordings):
            own = {name: _worded(value, place) for name, value in named.items()}
            wordings.append(words.format(*[_worded(value, place) for value in values], **own))
        return self.of(wordings, self.language)

    def join(self, parts: Iterable[str]) -> str:
        parts = list(parts)
        wordings = [
            words.join([_worded(part, place) for part in parts]) for place, words in enumerate(self.wordings)
        ]
        return self.of(wordings, self.language)

    def capitalize(self) -> str:
        return self.of([words.capitalize() for words in self.wordings], self.language)

    def __add__(self, other: str) -> str:
        return joined("", (self, other)) if isinstance(other, str) else NotImplemented

    def __radd__(self, other: str) -> str:
        return joined("", (other, self)) if isinstance(other, str) else NotImplemented

    def __str__(self) -> str:
        """So that an error's message keeps its wordings."""
        return self


def joined(separator: str, parts: Iterable[str]) -> str:
    """`separator.join(parts)` for a separator that is the same in every language."""
    parts = list(parts)
    for part in parts:
        if isinstance(part, Translated):
            return Translated.of([separator] * len(part.wordings), part.language).join(parts)
    return separator.join(parts)


def plain(text: str) -> str:
    """In this language for good. For words that become data, such as the outcome of a rule."""
    return text.wordings[text.language] if isinstance(text, Translated) else text


def _worded(value: Any, language: int) -> Any:
    kind = type(value)
    if kind.__format__ is object.__format__ and kind.__str__ is not object.__str__:  # such as an error
        value = str(value)
    return value.wordings[language] if isinstance(value, Translated) else value
