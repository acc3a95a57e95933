"""How a column becomes one of a model's inputs: as it is, by codes, or as 1 for one category."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from math import isfinite, isnan

import numpy as np
from pydantic import Field

from trees.core.base.errors import RulewoodError
from trees.core.base.formatting import number_text
from trees.core.base.i18n import _
from trees.core.base.settings import Settings
from trees.core.data import aliases
from trees.core.data.features import Kind
from trees.core.data.outside import Scorer, Swaps
from trees.core.data.table import Array, Column, Table
from trees.core.guide.outside.ensemble import Ensemble


class Match(Settings):
    column: str | None = Field(None, title="Column", description="Without one, the feature is always blank.")
    category: str | None = Field(
        None,
        title="Category",
        description="The feature is 1 for this category and 0 for others. Empty is a blank.",
    )
    codes: dict[str, float] = Field(
        {},
        title="Codes",
        description="The number for each category. Empty is a blank, and any other becomes one.",
    )

    @property
    def is_plain(self) -> bool:
        return self.category is None and not self.codes


def codes_in(typed: Iterable[str]) -> dict[str, float]:
    """Categories from code 0, or each as NAME=CODE. Nothing before the sign stands for a blank."""
    codes: dict[str, float] = {}
    for item in filter(str.strip, typed):
        name, sign, code = item.replace("＝", "=").rpartition("=")
        number = number_in(code.strip()) if sign else None
        name = (item if number is None else name).strip()
        if name in codes:
            raise RulewoodError(_("“{name}” is given a code twice.").format(name=name))
        codes[name] = len(codes) if number is None else number
    return codes


def encoded(column: Column, match: Match) -> Array:
    """The column's rows as the model reads them."""
    if match.is_plain and column.kind is Kind.NUMBER:
        return column.values
    codes, other = _codes(column, match), other_code(match)
    blank = codes.pop("", other)
    if column.kind is not Kind.NUMBER:
        return np.array([*(codes.get(name, other) for name in column.categories), blank])[column.values]
    distinct, places = np.unique(column.values, return_inverse=True)
    of_values = [
        blank if isnan(value) else codes.get(number_text(value), other) for value in distinct.tolist()
    ]
    return np.array(of_values)[places]


def other_code(match: Match) -> float:
    """For a category that the model does not know."""
    return np.nan if match.category is None else 0.0


def meant(column: Column, names: list[str]) -> list[str]:
    """A model's names for categories as this column has them, or "" for a blank."""
    if column.kind is Kind.NUMBER:
        return [name if (number := number_in(name)) is None else number_text(number) for name in names]
    known, feature = {*column.categories}, column.feature

    def one(name: str) -> str:
        number = number_in(name)
        forms = name, name.strip(), *([] if number is None else [number_text(number)])
        return next((own for form in forms if (own := feature.meaning(form)) in known or not own), name)

    return [name if name in known else one(name) for name in names]


def number_in(text: str) -> float | None:
    with suppress(ValueError):
        if isfinite(number := float({"True": "1", "False": "0"}.get(text, text))):
            return number
    return None


def own_numbers(column: Column) -> dict[str, float] | None:
    """What its categories stand for, if they are all numbers, or yes and no."""
    if column.feature.yes_no:
        return {word: float(answer) for word, answer in aliases.yes_or_no(column.categories).items()}
    numbers = {name: number for name in column.categories if (number := number_in(name)) is not None}
    return numbers if len(numbers) == len(column.categories) else None


def check_match(name: str, match: Match, table: Table, *, codes_may_follow: bool = False) -> None:
    if match.column is None:
        return
    column, names = table[match.column], {"feature": name, "column": match.column}
    if column.kind is Kind.DATE:
        message = _("“{column}” holds dates. Derive the number that the model reads as “{feature}”.")
        raise RulewoodError(message.format(**names))
    if (
        match.is_plain
        and not codes_may_follow
        and column.kind is not Kind.NUMBER
        and own_numbers(column) is None
    ):
        message = _("“{column}” holds categories. Give the number that stands for each in “{feature}”.")
        raise RulewoodError(message.format(**names))
    if match.codes and np.isnan(encoded(column, match)).all() and not column.blank.all():
        raise RulewoodError(_("“{column}” has none of the categories of “{feature}”.").format(**names))


def scorer_of(ensemble: Ensemble, matches: Mapping[str, Match], table: Table) -> Scorer:
    def score(rows: Array, swaps: Swaps) -> Array:
        def values(match: Match) -> Array:
            if match.column is None:
                return np.full(len(rows), np.nan)
            return encoded(table[match.column].take(swaps.get(match.column, rows)), match)

        return ensemble.scores({i: values(matches[one.name]) for i, one in ensemble.used.items()}, len(rows))

    return score


def _codes(column: Column, match: Match) -> dict[str, float]:
    if match.is_plain:
        return own_numbers(column) or {}
    given = match.codes if match.category is None else {match.category: 1.0}
    return dict(zip(meant(column, [*given]), given.values(), strict=True))
