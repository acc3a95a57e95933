"""The columns that a formula may name, and what it has needed to know of them."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from trees.core.base.errors import listed, unknown
from trees.core.base.i18n import _
from trees.core.data import aliases
from trees.core.data.features import Feature, Kind
from trees.core.data.formula.nodes import Ref, Type
from trees.core.data.formula.words import Word
from trees.core.data.orders import evident_order
from trees.core.data.table import Column

_MOST_CODES = 1_000
_TYPES = {Kind.NUMBER: Type.NUMBER, Kind.DATE: Type.DATE}


def source_of(column: Column | Feature) -> Feature:
    """It keeps its categories only if they are what tells that TRUE is yes, or 123 is 00123."""
    if isinstance(column, Feature):
        return column
    few = column.kind is Kind.CATEGORY and len(column.levels or ()) <= _MOST_CODES
    categories = column.categories if few and column.feature.aliased else ()
    return Feature(column.name, column.kind, categories, column.special, notation=column.notation)


class Scope:
    def __init__(self, columns: Iterable[Feature | Column]) -> None:
        self.columns = {column.name: column for column in columns}
        self.used: dict[str, Feature] = {}

    def resolved(self, word: Word, text: str) -> Word:
        """A name as the table spells it."""
        if word.kind not in ("name", "either"):
            return word
        if word.kind == "either" and word.value not in self.columns:
            return replace(word, kind="text")
        alike = [word.value] if word.value in self.columns else self._alike(word.value)
        if len(alike) == 1:
            return replace(word, kind="name", value=alike[0])
        if alike:
            message = _("“{name}” could be any of {names}.").format(name=word.value, names=listed(alike))
            raise word.error(message)
        raise word.error(self._not_found(word, text))

    def _alike(self, name: str) -> list[str]:
        return [other for other in self.columns if aliases.loose(other) == aliases.loose(name)]

    def _not_found(self, word: Word, text: str) -> str:
        rest = text[word.start :].casefold()
        if longer := [
            name for name in self.columns if rest.startswith(name.casefold()) and word.value in name
        ]:
            return _('Put this name in double quotes: "{name}".').format(name=max(longer, key=len))
        if any(word.value in self.categories(name) for name in self.columns if self._is_category(name)):
            return _("There is no column “{name}”. Text goes in single quotes: '{name}'.").format(
                name=word.value
            )
        return str(unknown("column", word.value, self.columns))

    def _is_category(self, name: str) -> bool:
        return self.columns[name].kind is Kind.CATEGORY

    def ref(self, name: str) -> Ref:
        column = self.columns[name]
        self.used.setdefault(name, source_of(column))
        return Ref(name, _TYPES.get(column.kind, Type.TEXT), column.special)

    def categories(self, name: str) -> tuple[str, ...]:
        """Empty where they are not known."""
        return self.columns[name].categories

    def answers(self, name: str) -> dict[str, bool]:
        """Whether each category means yes, if all of them mean yes or no."""
        column = self.columns[name]
        if isinstance(column, Column) and len(column.levels or ()) > _MOST_CODES:
            return {}
        meanings = {form: answer for answer, forms in aliases.FORMS.items() for form in forms}
        if not all(aliases.folded(category) in meanings for category in column.categories):
            return {}
        self.used[name] = replace(self.used[name], categories=column.categories)
        return {category: meanings[aliases.folded(category)] for category in column.categories}

    def is_binary(self, name: str) -> bool:
        """Whether a column of numbers has only 0 and 1, as far as is known."""
        column = self.columns[name]
        return isinstance(column, Feature) or bool(np.isin(np.nan_to_num(column.amounts), (0, 1)).all())

    def order(self, name: str) -> tuple[str, ...]:
        """The one that was set, or else that which the categories' names show."""
        column = self.columns[name]
        order = column.order or ()
        if column.order is None and isinstance(column, Column) and (evident := evident_order(column)):
            order = evident.categories
        self.used[name] = replace(self.used[name], order=order)
        return order
