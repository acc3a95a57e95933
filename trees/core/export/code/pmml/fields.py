"""How a document reads its columns, and tests them."""

import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element

from trees.core.base.errors import RulewoodError
from trees.core.base.formatting import date_text, one_line
from trees.core.data.conditions import Condition, Conjunction
from trees.core.export.code.inputs import Input, Test, supplied
from trees.core.export.code.pmml.derived import Derived
from trees.core.export.code.pmml.elements import OPERATORS, add, applied, ref, trimmed, typed
from trees.core.models.protocol import Cell, Names


class Fields:
    def __init__(self, inputs: dict[str, Input], names: Names, dictionary: Element, derived: Element) -> None:
        """It declares the inputs, but no valid categories: a list would make a new one invalid."""
        self.inputs, self.names, self.dictionary, self.derived = inputs, names, dictionary, derived
        self.columns = {name: self._column(given) for name, given in inputs.items()}
        self.fields = {name: self._tested(given) for name, given in inputs.items()}

    def given(self, columns: Iterable[str]) -> list[str]:
        """What a model that tests these columns takes from the data."""
        return [*dict.fromkeys(one.feature.name for one in supplied({c: self.inputs[c] for c in columns}))]

    def kept(self, wanted: str, expression: Element, is_text: bool) -> str:
        """The name of a new DerivedField."""
        name = self.names.add(wanted)
        add(self.derived, "DerivedField", name=name, **typed("" if is_text else 0.0, not is_text)).append(
            expression
        )
        return name

    def literal(self, value: Cell, column: str) -> Cell:
        """As it is compared with the column's field."""
        given = self.inputs[column]
        if given.is_supplied_date:
            return float(re.sub(r"\D", "", date_text(float(value) // 1)).ljust(14, "0"))
        if given.form == "code":
            return str(value) if _input_type(given)["dataType"] == "string" else float(value)
        return value

    def _column(self, given: Input) -> str:
        if not given.computed:
            _declare(self.dictionary, given)
            return given.feature.name
        sources = Fields(given.sources, self.names, self.dictionary, self.derived)
        return self.kept(given.feature.name, Derived(given, sources).field(), not given.feature.kind.ordered)

    def _tested(self, given: Input) -> str:
        """The column, or a field made from it. No replacement is empty text, which some take for missing."""
        name = self.columns[given.feature.name]
        if given.is_supplied_date:
            suffix, expression = "digits", _date_digits(given)
        elif given.form == "yes_no":
            suffix, expression = "lowered", applied("lowercase", trimmed(ref(name)))
        elif given.trimmed:
            suffix, expression = "trimmed", trimmed(ref(name))
        else:
            return name
        expression = applied("if", applied("isNotMissing", ref(name)), expression)
        return self.kept(f"{name}_{suffix}", expression, suffix != "digits")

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
            add(parent, "SimplePredicate", field=self.columns[column], operator=operator)
            return
        parent = _grouped(parent, "or" if test.operator == "in" else "and", len(test.values))
        for value in test.values:
            add(
                parent,
                "SimplePredicate",
                field=self.fields[column],
                operator=OPERATORS[test.operator],
                value=self.literal(value, column),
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
