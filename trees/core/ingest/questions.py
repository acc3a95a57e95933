"""What only the analyst can settle."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.ingest.options import ReadOptions

Result = TypeVar("Result")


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

    def to_json(self) -> list[dict[str, Any]]:
        """All the questions, as they are stored until `answered`."""
        return [{"text": str(one), "choices": [*map(vars, one.choices)]} for one in self.questions]


def answered(options: ReadOptions, questions: list[dict[str, Any]], form: Mapping[str, Any]) -> ReadOptions:
    """The options with the choices of a form, whose `question-0` is the place of the first answer."""
    for number, question in enumerate(questions):
        for place, choice in enumerate(question["choices"]):
            if form.get(f"question-{number}") == str(place):
                options = Choice(**choice).apply(options)
    return options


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


def unquestioned(results: Sequence[Result | Question]) -> list[Result]:
    """Raises the first of any questions among them with the others, so that all are asked at once."""
    if questions := [result for result in results if isinstance(result, Question)]:
        questions[0].others = questions[1:]
        raise questions[0]
    return [result for result in results if not isinstance(result, Question)]
