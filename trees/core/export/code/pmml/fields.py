"""How a document reads its columns, and tests them."""

import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element

from trees.core.base.errors import RulewoodError
from trees.core.base.formatting import date_text, one_line
from trees.core.data.conditions import Condition, Conjunction
from trees.core.data.table import Kind
from trees.core.export.code.inputs import Input, Test
from trees.core.export.code.pmml.elements import add, applied, ref, typed
from trees.core.models.protocol import Cell, Names

_OPERATORS = {"<=": "lessOrEqual", ">": "greaterThan", "in": "equal", "not in": "notEqual"}


class Fields:
    def __init__(self, inputs: dict[str, Input], names: Names) -> None:
        self.inputs, self.names = inputs, names
        self.fields = {name: name for name in inputs}  # what is tested: the column, or one derived from it
        self.inner = {name: Fields(given.sources, names) for name, given in inputs.items() if given.total}
        self.fields |= {name: names.add(name) for name in self.inner}

    def given(self, columns: Iterable[str]) -> list[str]:
        """Their fields as a model receives them: from the data, or from an earlier link of its chain."""
        return [self.fields[name] if name in self.inner else name for name in dict.fromkeys(columns)]

    def add_inputs(self, dictionary: Element, derived: Element) -> None:
        """Valid categories are not listed, since a list would make a new one invalid.

        No replacement is empty text, which some scorers take for a missing value.
        """
        for name, given in self.inputs.items():
            if name in self.inner:
                self.inner[name].add_inputs(dictionary, derived)
                continue
            _declare(dictionary, given)
            column = ref(name)
            trimmed = applied("replace", column, r"(?s)\A *(.*?) *\z", "$1")  # trimBlanks would take tabs too
            if given.form == "date":
                self._derive(derived, name, "digits", _date_digits(given), 0.0)
            elif given.form == "yes_no":
                self._derive(derived, name, "lowered", applied("lowercase", trimmed), "")
            elif given.trimmed:
                self._derive(derived, name, "trimmed", trimmed, "")

    def _derive(self, derived: Element, name: str, suffix: str, expression: Element, example: Cell) -> None:
        self.fields[name] = self.names.add(f"{name}_{suffix}")
        field = add(derived, "DerivedField", name=self.fields[name], **typed(example, example == 0))
        field.append(applied("if", applied("isNotMissing", ref(name)), expression))

    def add_predicate(self, parent: Element, conditions: Conjunction) -> None:
        both = _grouped(parent, "and", len(conditions))
        for condition in conditions:
            self._add_condition(both, condition)

    def _add_condition(self, parent: Element, condition: Condition) -> None:
        ways = self.inputs[condition.column].tests(condition)
        either = _grouped(parent, "or", len(ways))
        for way in ways:
            both = _grouped(either, "and", len(way))
            for test in way:
                self._add_test(both, test, condition.column)

    def _add_test(self, parent: Element, test: Test, column: str) -> None:
        """Sets are spelled out value by value, since scorers disagree on the quoting inside an Array."""
        if not test.values:
            operator = "isMissing" if test.operator == "blank" else "isNotMissing"
            add(parent, "SimplePredicate", field=self.given([column])[0], operator=operator)
            return
        parent = _grouped(parent, "or" if test.operator == "in" else "and", len(test.values))
        for value in test.values:
            if self.inputs[column].feature.kind is Kind.DATE:
                value = int(re.sub(r"\D", "", date_text(float(value) // 1)).ljust(14, "0"))
            add(
                parent,
                "SimplePredicate",
                field=self.fields[column],
                operator=_OPERATORS[test.operator],
                value=value,
            )


def _grouped(parent: Element, operator: str, size: int) -> Element:
    """Where to put `size` predicates that are joined by "and" or "or"."""
    if size == 0:
        add(parent, "True" if operator == "and" else "False")
    return add(parent, "CompoundPredicate", booleanOperator=operator) if size > 1 else parent


def _declare(dictionary: Element, given: Input) -> None:
    """Once, though a card and the rules beside it may both read the column."""
    feature, kind = given.feature, _input_type(given)
    if twins := [field for field in dictionary if field.get("name") == feature.name]:
        if twins[0].get("dataType") != kind["dataType"]:
            raise RulewoodError(f"PMML cannot read “{one_line(feature.name)}” both as text and as a number.")
        return
    field = add(dictionary, "DataField", name=feature.name, **kind)
    for text in sorted(feature.doubtful - {*feature.categories, *feature.spellings}):
        add(field, "Value", value=text, property="invalid")


def _input_type(given: Input) -> dict[str, str]:
    """Any double is continuous, since some scorers find no categorical double equal to another.

    JPMML's integers have 32 bits, so codes are doubles, or text if a double would lose their digits.
    """
    long_codes = given.form == "code" and any(_is_long(code) for code in given.feature.categories)
    return typed(0.0, True) if given.form in ("number", "code") and not long_codes else typed("")


def _is_long(code: str) -> bool:
    return code.lstrip("-").isdigit() and abs(int(code)) >= 2**53


def _date_digits(given: Input) -> Element:
    """Some scorers read PMML's own date types as missing, so ISO text becomes 20240131093000.

    Other text becomes a message, which the scorer quotes when it cannot make a number of it.
    """
    name = given.feature.name
    column = ref(name)
    digits = applied("concat", applied("replace", column, "[^0-9]()", "$1"), "000000")
    own_zone = "|".join(["", *map(re.escape, given.zone_suffixes)])
    time = rf"[0-9:.]*\s*({own_zone})" if given.zone else ".*"
    iso = rf"^\s*\d{{4}}-\d\d-\d\d(.\d\d{time}|\s*)$"
    is_iso = applied("equal", applied("replace", column, iso, "ISO"), "ISO")
    message = f"The column “{one_line(name)}” must hold text such as 2024-01-31: {given.expectation}"
    return applied("if", is_iso, applied("substring", digits, 1, 14), message)
