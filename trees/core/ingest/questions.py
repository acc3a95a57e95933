"""What only the analyst can settle."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.ingest.options import ReadOptions


@dataclass(frozen=True)
class Choice:
    label: str
    changes: dict[str, Any]  # ReadOptions fields; a per-column field holds only the column in question

    def apply(self, options: ReadOptions) -> ReadOptions:
        """The options with this answer added to the earlier ones."""
        changes = dict(self.changes)
        for name, value in changes.items():
            if isinstance(value, dict):
                changes[name] = getattr(options, name) | value
            elif isinstance(value, list):
                changes[name] = (*getattr(options, name), *value)
        return options.replace(**changes)


class Question(RulewoodError):
    """A file that can be read in more than one way."""

    def __init__(self, message: str, choices: Iterable[Choice] = ()) -> None:
        super().__init__(message)
        self.choices = tuple(choices)
        self.others: Sequence[Question] = ()

    @property
    def questions(self) -> list["Question"]:
        """This question and the others that the file raised with it."""
        return [self, *self.others]


@contextmanager
def about_sheet(sheet: str | None) -> Iterator[None]:
    """Make each answer name its sheet, so that it is never taken for an answer about another."""
    try:
        yield
    except Question as raised:
        for question in raised.questions if sheet else ():
            question.choices = tuple(Choice(c.label, {"sheet": sheet, **c.changes}) for c in question.choices)
        raise


def as_categories(column: str) -> Choice:
    return Choice(_("Read the column as categories"), {"types": {column: "category"}})
