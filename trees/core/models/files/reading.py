"""Reading a model file. The schema checks its layout; this checks that the parts make a sound model."""

import codecs
import re
from collections.abc import Iterable, Sequence
from functools import cache
from math import inf, isfinite
from typing import Any

import numpy as np
from pydantic import TypeAdapter, ValidationError
from pydantic_core import SchemaValidator

from trees.core.base.errors import RulewoodError
from trees.core.base.formatting import one_line
from trees.core.base.i18n import _
from trees.core.base.libraries import refuse_ensemble
from trees.core.base.settings import fault_of
from trees.core.data.conditions import EVERYTHING, Condition, Value
from trees.core.data.features import Direction, Feature, Kind, Notation
from trees.core.data.sample import Counts, Target
from trees.core.data.table import FIRST_SECOND, LAST_SECOND, Array
from trees.core.models.files.parts import (
    FORMAT,
    ColumnPart,
    ConditionPart,
    Counted,
    Fitted,
    Heading,
    TargetPart,
)

_NUMBER = re.compile(r"-?[0-9]{1,309}(\.[0-9]+)?([eE][+-]?[0-9]+)?")


def validated(source: str | bytes, layout: Any) -> Any:
    """The file's parts, once their layout has been checked."""
    text = source.encode(errors="surrogatepass") if isinstance(source, str) else source
    refuse_ensemble(text)
    try:
        return _stopping_early(layout).validate_json(text.removeprefix(codecs.BOM_UTF8))
    except ValidationError as error:
        raise _explained(error) from None


@cache
def _stopping_early(layout: Any) -> SchemaValidator:
    """Only the first fault is reported, and collecting one for each of a million nodes takes gigabytes."""

    def marked(part: Any) -> Any:
        if isinstance(part, list):
            return [*map(marked, part)]
        if not isinstance(part, dict):
            return part
        stop = {"fail_fast": True} if part.get("type") == "list" else {}
        return {name: marked(value) for name, value in part.items()} | stop

    return SchemaValidator(marked(TypeAdapter(layout).core_schema))


def _explained(error: ValidationError) -> RulewoodError:
    first = error.errors(include_url=False)[0]
    if first["type"] == "json_invalid":
        return RulewoodError(_("This is not a Rulewood model file. {cause}.").format(cause=fault_of(first)))
    if not first["loc"]:
        return RulewoodError(
            _("This is not a Rulewood model file: its “kind” must be tree, rules, bins or scorecard.")
        )
    if first["loc"][1:] == ("format",) and isinstance(number := first["input"], int):
        return RulewoodError(
            _("This model file has format {number}, and this Rulewood reads formats 1 to {known}.").format(
                number=number, known=FORMAT
            )
        )
    place, fault = ".".join(map(str, first["loc"][1:])), fault_of(first)
    return damaged(_("at {place}, {fault}").format(place=place, fault=fault[0].lower() + fault[1:]))


def damaged(cause: str) -> RulewoodError:
    return RulewoodError(_("This model file is damaged: {cause}.").format(cause=one_line(cause)[:300]))


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise damaged(otherwise)


def distinct(values: Sequence[Any], what: str) -> None:
    require(len({*values}) == len(values), _("{what} must all differ").format(what=what))


def _notation(part: ColumnPart | TargetPart, categories: list[str]) -> Notation:
    fields: dict[str, Any] = {**part.get("notation", {})}
    notation, what = Notation(**fields), _("the categories of “{name}”").format(name=part["name"])
    if notation.literal == "boolean":
        require({*categories} <= {"False", "True"}, _("{what} must be False or True").format(what=what))
    if notation.literal == "number":
        require(
            all(_NUMBER.fullmatch(c) and isfinite(float(c)) for c in categories),
            _("{what} must be numbers").format(what=what),
        )
    distinct([*map(notation.native, categories)], what)
    return notation


def _feature(part: ColumnPart) -> Feature:
    name, kind = part["name"], Kind(part["kind"])
    categories, special = part.get("categories", []), part.get("special", [])
    require(
        not (categories and kind.ordered),
        _("“{name}” holds {kind}s, so it has no categories").format(name=name, kind=_(kind)),
    )
    require(
        not special or kind is Kind.NUMBER,
        _("“{name}” does not hold numbers, so it has no special codes").format(name=name),
    )
    order, what = part.get("order", []), _("the categories of “{name}”").format(name=name)
    distinct(order, what)
    require(
        {*order} <= {*categories}, _("the order of “{name}” has a category that it lacks").format(name=name)
    )
    notation = _notation(part, categories)
    direction: Direction = part.get("direction", "none")
    whole = part.get("whole", False) and kind is Kind.NUMBER
    return Feature(
        name, kind, (*categories,), (*special,), part["had_blanks"], notation, (*order,), direction, whole
    )


def _target(part: TargetPart) -> Target:
    classes, event = part["classes"], part["event"]
    require(event is None or event in classes, _("the event must be one of the classes"))
    position = None if event is None else classes.index(event)
    return Target(part["name"], (*classes,), position, _notation(part, classes))


def _matrix(rows: list[list[float]], width: int, what: str) -> Array:
    require(
        {*map(len, rows)} == {width},
        _("every “{what}” must have {width} numbers").format(what=what, width=width),
    )
    return np.array(rows, float)


class Reader:
    """The target and the columns of a file, and the parts that refer to them."""

    def __init__(self, file: Heading) -> None:
        self.target = _target(file["target"])
        self.features = tuple(map(_feature, file["columns"]))
        distinct([feature.name for feature in self.features], _("the columns' names"))
        self.positions = {feature.name: i for i, feature in enumerate(self.features)}
        self.codes = [{name: float(i) for i, name in enumerate(f.categories)} for f in self.features]

    def condition(self, part: ConditionPart) -> Condition:
        position, span = self.position(part["column"]), None
        include, exclude = part.get("include", []), part.get("exclude", [])
        if "span" in part:
            low, high = part["span"]
            span = (-inf if low is None else low, inf if high is None else high)
            ordered = self.features[position].kind.ordered
            require(
                span[0] < span[1] if ordered else span == EVERYTHING,
                _("“{name}” has a bad span").format(name=part["column"]),
            )
            self.check_values((end for end in span if isfinite(end)), position)
        self.check_values([*include, *exclude], position)
        return Condition.of(part["column"], span, include=include, exclude=exclude, blank=part["blank"])

    def position(self, name: str) -> int:
        if name not in self.positions:
            raise damaged(_("“{name}” is tested but is not among the columns").format(name=name))
        return self.positions[name]

    def check_values(self, values: Iterable[Value], position: int) -> None:
        feature = self.features[position]
        for value in values:
            if isinstance(value, str):
                fits = value in self.codes[position]
            else:
                is_date = feature.kind is Kind.DATE and FIRST_SECOND <= value <= LAST_SECOND
                fits = is_date or feature.kind is Kind.NUMBER
            if not fits:
                raise damaged(
                    _("{value!r} is not a value of “{feature}”").format(value=value, feature=feature.name)
                )

    def counts(self, parts: Sequence[Counted]) -> Counts:
        sums = _matrix([part["sums"] for part in parts], len(self.target.classes) or 2, "sums")
        require(self.target.is_numeric or (sums >= 0).all(), _("a class cannot have a negative weight"))
        rows = np.array([part["rows"] for part in parts], np.int64)
        squares = [part["weight_squares"] for part in parts if "weight_squares" in part]
        weight = np.array([part["weight"] for part in parts], float)
        return Counts(rows, weight, sums, np.array(squares, float) if len(squares) == len(parts) else None)

    def values(self, parts: Sequence[Fitted]) -> Array:
        values = _matrix([part["values"] for part in parts], len(self.target.classes) or 1, "values")
        if self.target.classes:
            are_shares = ((values >= -1e-9) & (values <= 1 + 1e-9)).all()
            require(are_shares and np.allclose(values.sum(axis=1), 1), _("probabilities must add up to 1"))
        return values
