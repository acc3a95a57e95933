"""A model's logic in the plainest terms, for the formats that run: SQL, SAS, Python and PMML."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from math import isfinite
from typing import Literal, NamedTuple

from trees.core.base.errors import unknown
from trees.core.base.formatting import seconds_at
from trees.core.data.conditions import Condition, Value
from trees.core.data.features import Feature, Kind
from trees.core.data.floats import widened
from trees.core.data.formula.nodes import Node, Ref, Type, walk
from trees.core.derive import SUPPLY, recipe_of, to_be_supplied
from trees.core.export import DERIVED
from trees.core.export.code.formulas import folded
from trees.core.models.protocol import Cell, Model, Steps

_SIGNS: tuple[Literal[">", "<="], ...] = (">", "<=")  # of a span's two ends
_OFFSET = re.compile(r"([-+])([0-9]{2}):([0-9]{2})")
Form = Literal["number", "date", "text", "yes_no", "code"]
_EXPECTED: dict[Form, str] = {
    "number": "a plain number",
    "date": "a date or a time, without a zone",
    "text": "text, matched exactly",
    "yes_no": "yes or no: a boolean, 1 and 0, or words in any case",
    "code": "a number that stands for a category",
}


class Test(NamedTuple):
    """A blank passes no test but "blank"."""

    operator: Literal["<=", ">", "in", "not in", "blank", "present"]
    values: tuple[Cell, ...] = ()


class Input:
    """A feature as the user's own data has it. A "code" is a category that was a number in a DataFrame."""

    def __init__(self, feature: Feature, engine: str = SUPPLY) -> None:
        self.feature = feature
        # A derived column that the export computes has inputs of its own.
        recipe = recipe_of(feature)
        computed = recipe.exported(engine) if recipe else None
        self.computed = folded(computed) if isinstance(computed, Node) else computed
        self.sources = inputs_of(recipe.read if recipe and computed else (), engine)
        self.is_truth = isinstance(computed, Node) and computed.type is Type.TRUTH  # just "yes" or "no"
        self.form = "text" if self.is_truth else _form(feature)
        self.zone = feature.notation.zone if self.form == "date" else None
        self.trimmed = self.form == "yes_no" or (self.form == "text" and feature.notation.trimmed)

    @property
    def is_supplied_date(self) -> bool:
        """It arrives in the engine's own type for dates. A computed one is a number of seconds."""
        return self.form == "date" and not self.computed

    @property
    def nodes(self) -> Iterable[Node]:
        """All those of its formula, if it is computed by one."""
        return walk(self.computed) if isinstance(self.computed, Node) else ()

    @cached_property
    def meanings(self) -> dict[str, str]:
        """The texts that a recipe takes for another, or for a blank (""). Yes and no are in lower case."""
        feature = self.feature
        if self.is_truth:
            return {}
        found = {"": ""} if feature.notation.trimmed or feature.spellings else {}
        return found | {
            text: meant for text, meant in feature.spellings.items() if text != meant or feature.yes_no
        }

    def blanks(self, ref: Ref) -> list[float]:
        """The numbers or dates that a formula takes for blanks."""
        return sorted({*ref.special, *self.blank_codes})

    @cached_property
    def spellings(self) -> dict[Value | None, list[str]]:
        """Every way to write each known category, and under None every way to write a blank."""
        feature = self.feature
        if self.is_truth:
            return {category: [category] for category in feature.categories}
        meanings: dict[str, str | None] = {} if feature.yes_no else {c: c for c in feature.categories}
        if self.form != "code":
            meanings |= {text: category or None for text, category in feature.spellings.items()}
        if self.form == "yes_no":  # SQLite's LOWER knows only ASCII
            meanings |= {
                t.encode().lower().decode(): c or None for t, c in feature.notation.spellings.items()
            }
        if self.trimmed:
            meanings[""] = None
        known, found = {None, *feature.categories}, defaultdict(list)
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
                    codes.add(seconds_at(datetime.fromisoformat(text)) if is_date else float(text))
        return frozenset(filter(isfinite, codes))

    @property
    def zone_parts(self) -> tuple[str, int]:
        """A named zone, and how many seconds the column's clock is ahead of that."""
        if found := _OFFSET.fullmatch(self.zone or ""):
            return "UTC", int(f"{found[1]}1") * (3600 * int(found[2]) + 60 * int(found[3]))
        return self.zone or "UTC", 0

    @property
    def zone_suffixes(self) -> list[str]:
        """What may follow a time that is on the column's clock already."""
        offset = "+00:00" if self.zone == "UTC" else self.zone or ""
        if not _OFFSET.fullmatch(offset):
            return []
        suffixes = {offset, offset.replace(":", ""), offset.removesuffix(":00")}
        return sorted(suffixes | {"Z"} if offset == "+00:00" else suffixes)

    @property
    def expectation(self) -> str:
        """What the column must hold, in words."""
        if self.form == "number" and self.feature.notation.percent:
            return "a plain number, with 0.155 for 15.5%"
        if self.zone:
            return f"a date or a time, on the clock of {self.zone}"
        if self.form == "text" and self.trimmed:
            return "text; spaces around it do not count, and empty text is a blank"
        return _EXPECTED[self.form]

    def tests(self, condition: Condition) -> list[list[Test]]:
        """The condition holds when all the tests of any one list pass."""
        ways, condition = [], self._as_it_arrives(condition)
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

    def _as_it_arrives(self, condition: Condition) -> Condition:
        """With the numbers that stand for something else: codes for a blank, and widened 32-bit floats."""
        meanings: dict[Value, Value | None] = dict.fromkeys(self.blank_codes)
        if self.feature.notation.narrow:
            points = {*(condition.span or ()), *condition.include, *condition.exclude, *self.blank_codes}
            for twin, meant in (widened(float(point)) for point in points if isfinite(float(point))):
                meanings[twin] = None if meant in self.blank_codes else meant
        taken = {value for value, meaning in meanings.items() if condition.holds(meaning)}
        include = (condition.include - meanings.keys()) | taken
        exclude = (condition.exclude | meanings.keys()) - taken
        return Condition.of(
            condition.column, condition.span, include=include, exclude=exclude, blank=condition.blank
        )

    def _written(self, values: Iterable[Value], *, blanks: bool) -> tuple[Cell, ...]:
        if self.feature.kind.ordered:
            return tuple(sorted(values))
        wanted = [*sorted(values), None] if blanks else [*sorted(values)]
        texts = [text for value in wanted for text in self.spellings.get(value, ())]
        return tuple(map(self.feature.notation.native, texts) if self.form == "code" else texts)


def _form(feature: Feature) -> Form:
    if feature.kind.ordered:
        return "date" if feature.kind is Kind.DATE else "number"
    return "yes_no" if feature.yes_no else "code" if feature.notation.literal == "number" else "text"


def inputs_of(features: Iterable[Feature], engine: str) -> dict[str, Input]:
    return {feature.name: Input(feature, engine) for feature in features}


def columns_read(model: Model, engine: str) -> dict[str, Input]:
    """Those that an engine's export takes from the user's data."""
    return inputs_of(to_be_supplied(model.used_features, engine), engine)


def engine_for(engine: str, derived: str) -> str:
    """From an export's option."""
    if derived not in DERIVED:
        raise unknown("option", derived, DERIVED)
    return SUPPLY if derived == SUPPLY else engine


def supplied(inputs: dict[str, Input]) -> Iterator[Input]:
    """Those that come from the user's data. A column may come twice, as two models know it."""
    for given in inputs.values():
        yield from supplied(given.sources) if given.computed else [given]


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


def infix(conditions: list[list[list[str]]], both: str, either: str, never: str) -> str:
    """A conjunction in an infix language, from the written tests of each of its conditions."""
    parts = []
    for ways in conditions:
        said = either.join(
            f"({both.join(way)})" if len(way) > 1 and len(ways) > 1 else both.join(way) for way in ways
        )
        parts.append(f"({said})" if len(ways) > 1 and len(conditions) > 1 else said or never)
    return both.join(parts)
