"""A model's logic in the plainest terms, for the formats that run: SQL, Python and PMML."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from math import isfinite
from typing import Literal, NamedTuple

from trees.core.base.formatting import EPOCH
from trees.core.data.conditions import Condition, Value
from trees.core.data.table import Feature, Kind
from trees.core.models.protocol import Cell, Steps

_SIGNS: tuple[Literal[">", "<="], ...] = (">", "<=")  # of a span's two ends


class Test(NamedTuple):
    """A blank passes no test but "blank"."""

    operator: Literal["<=", ">", "in", "not in", "blank", "present"]
    values: tuple[Cell, ...] = ()


class Input:
    """A feature as the user's own data has it: trimmed if the notation says so, and otherwise untouched."""

    def __init__(self, feature: Feature) -> None:
        self.feature = feature
        self.literal = None if feature.kind.ordered else feature.notation.literal
        self.trimmed = self.literal == "text" and feature.notation.trimmed

    @cached_property
    def spellings(self) -> dict[Value | None, list[str]]:
        """Every way to write each known category, and under None every way to write a blank."""
        if self.literal != "text":
            return {category: [category] for category in self.feature.categories}
        meanings: dict[str, str | None] = {category: category for category in self.feature.categories}
        meanings |= {text: category or None for text, category in self.feature.notation.spellings.items()}
        if self.trimmed:
            meanings[""] = None
        known, found = {None, *self.feature.categories}, defaultdict(list)
        for text, meaning in meanings.items():
            if meaning in known:
                found[meaning].append(text)
        return dict(found.items())

    @cached_property
    def blank_codes(self) -> frozenset[float]:
        """Numbers or dates that the analyst declared to mean a blank, such as -1 or 1900-01-01."""
        codes = set()
        for text, meaning in self.feature.notation.spellings.items():
            if self.feature.kind.ordered and not meaning:
                with suppress(ValueError, TypeError):
                    is_date = self.feature.kind is Kind.DATE
                    codes.add(
                        (datetime.fromisoformat(text) - EPOCH).total_seconds() if is_date else float(text)
                    )
        return frozenset(filter(isfinite, codes))

    @property
    def expectation(self) -> str:
        """What the column must hold, in words."""
        if self.feature.kind is Kind.DATE:
            return "a date or a time, without a zone"
        if self.feature.kind is Kind.NUMBER:
            return "a plain number"
        if self.trimmed:
            return "text; spaces around it do not count, and empty text is a blank"
        kinds = {"boolean": "true or false", "number": "a number that stands for a category"}
        return kinds.get(self.feature.notation.literal, "text, matched exactly")

    def tests(self, condition: Condition) -> list[list[Test]]:
        """The condition holds when all the tests of any one list pass."""
        ways = []
        if codes := self.blank_codes:
            taken, barred = (codes, set()) if condition.blank else (set(), codes)
            include, exclude = (condition.include - codes) | taken, (condition.exclude - codes) | barred
            condition = Condition.of(
                condition.column, condition.span, include=include, exclude=exclude, blank=condition.blank
            )
        if condition.span:
            way = [
                Test(sign, (end,)) for sign, end in zip(_SIGNS, condition.span, strict=True) if isfinite(end)
            ]
            if others := self._written(condition.exclude, blanks=not condition.blank):
                way.append(Test("not in", others))
            ways.append(way or [Test("present")])
        if named := self._written(condition.include, blanks=condition.blank and not condition.span):
            ways.append([Test("in", named)])
        if condition.blank:
            ways.append([Test("blank")])
        return ways

    def _written(self, values: Iterable[Value], *, blanks: bool) -> tuple[Cell, ...]:
        if self.feature.kind.ordered:
            return tuple(sorted(values))
        wanted = [*sorted(values), None] if blanks else [*sorted(values)]
        texts = [text for value in wanted for text in self.spellings.get(value, ())]
        return tuple(map(self.feature.notation.native, texts))


def inputs_of(features: Iterable[Feature]) -> dict[str, Input]:
    return {feature.name: Input(feature) for feature in features}


def flattened(steps: Steps, levels: int) -> Steps:
    """The same steps, nested `levels` deep at most. Deeper ones repeat the conditions that lead to them."""
    found: Steps = []
    for conditions, then in steps:
        if isinstance(then, int):
            found.append((conditions, then))
        elif levels > 1:
            found.append((conditions, flattened(then, levels - 1)))
        else:
            found += [((*conditions, *more), group) for more, group in flattened(then, 1)]
    return found


def joined(conditions: list[list[list[str]]], both: str, either: str, never: str) -> str:
    """A conjunction in an infix language, from the written tests of each of its conditions."""
    parts = []
    for ways in conditions:
        said = either.join(
            f"({both.join(way)})" if len(way) > 1 and len(ways) > 1 else both.join(way) for way in ways
        )
        parts.append(f"({said})" if len(ways) > 1 and len(conditions) > 1 else said or never)
    return both.join(parts)
