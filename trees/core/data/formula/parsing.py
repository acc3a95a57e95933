"""From text to a Formula."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice

from trees.core.base.i18n import _
from trees.core.data.features import Feature
from trees.core.data.formula import evaluation
from trees.core.data.formula.checking import Checker
from trees.core.data.formula.nodes import FormulaError, Node, Type, walk
from trees.core.data.formula.scope import Scope
from trees.core.data.formula.words import Word, quoted, words_of, written
from trees.core.data.table import Array, Column, Table

MAX_OPERATIONS = 2_000  # once BETWEEN, NULLIF and the like, which repeat their arguments, are written out


@dataclass(frozen=True)
class Formula:
    text: str  # as typed, but with each column spelled as the table has it
    root: Node
    # Its columns, with no more of their categories than it takes to read the text the same way again.
    features: tuple[Feature, ...] = ()
    doubts: tuple[FormulaError, ...] = ()  # likely slips, such as a category that no row has

    @property
    def type(self) -> Type:
        return self.root.type

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)

    def evaluate(self, table: Table) -> Column:
        """A column without a name. A truth becomes the categories no and yes."""
        return evaluation.column_of(self.root, table)

    def holds(self, table: Table) -> Array:
        """For each row, whether a truth is true. A blank is not."""
        return evaluation.values_of(self.root, table) == 1


def parse(text: str, columns: Iterable[Feature | Column], wanted: Type | str | None = None) -> Formula:
    """Raises FormulaError. The columns' special codes count as blanks."""
    from trees.core.data.formula.building import build  # sqlglot is slow to import

    scope = Scope(columns)
    typed = words_of(text)
    words = [scope.resolved(word, text) for word in typed]
    checker = Checker(scope)
    part = build(words, checker)
    root = checker.cast(part, Type(wanted)) if wanted else part.node
    if next(islice(walk(root), MAX_OPERATIONS, None), None):
        message = _("The formula is too large. Derive a column for a part of it first.")
        raise FormulaError(message, 0, len(text))
    return Formula(_respelled(text, typed, words), root, (*scope.used.values(),), (*checker.doubts,))


def _respelled(text: str, typed: list[Word], words: list[Word]) -> str:
    for before, word in reversed([*zip(typed, words, strict=True)]):
        if word not in (before, replace(before, kind="name")):
            exact = written(word.value) if word.kind == "name" else quoted(word.value)
            bare = word.end - word.start == len(before.value)
            if word.kind == "name" and not bare:  # quotes may be all that parts it from the next word
                exact = quoted(word.value, '"')
            text = text[: word.start] + exact + text[word.end :]
    return text.strip()
