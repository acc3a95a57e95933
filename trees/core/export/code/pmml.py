"""PMML 4.4. A list of rules is a TreeModel, whose first true child wins; all else is a chain of those."""

import re
from collections.abc import Iterable
from itertools import count
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from trees.core.base.errors import RulewoodError
from trees.core.base.formatting import date_text, number_text, one_line
from trees.core.data.conditions import Condition, Conjunction
from trees.core.data.sample import Target
from trees.core.data.table import Kind
from trees.core.derive import derived_inputs
from trees.core.export.code.inputs import Input, Test, inputs_of
from trees.core.models.protocol import (
    Cell,
    Logistic,
    Lookup,
    Model,
    Names,
    Output,
    Steps,
    Sum,
    alike,
    named_outputs,
)

_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_TYPES = {str: "string", bool: "boolean", int: "integer", float: "double"}
_OPERATORS = {"<=": "lessOrEqual", ">": "greaterThan", "in": "equal", "not in": "notEqual"}


def write(model: Model, columns: Iterable[str] = ()) -> str:
    """`columns` are names that no result may take."""
    outputs = named_outputs(model, columns)
    inputs = inputs_of(model.used_features)
    names = Names([model.target.name, *inputs, *outputs])
    writer = _Writer(inputs, names)
    root = Element("PMML", xmlns="http://www.dmg.org/PMML-4_4", version="4.4")
    expected = "".join(f" “{name}” is {given.expectation}." for name, given in inputs.items())
    if any(feature.kind is Kind.DATE for feature in model.used_features):
        expected += " Dates are ISO text, as in 2024-01-31 09:30:00."
    header = _add(root, "Header", description=one_line(f"Model of “{model.target.name}”.{expected}"))
    _add(header, "Application", name="Rulewood")
    for note in derived_inputs(model.used_features):
        _add(header, "Annotation", one_line(note))
    dictionary = _add(root, "DataDictionary")
    writer.add_inputs(dictionary, _add(root, "TransformationDictionary"))
    lookups = {name: output for name, output in outputs.items() if isinstance(output, Lookup)}
    if len(lookups) == len(outputs) and any(output.purpose == "rule_id" for output in lookups.values()):
        writer.add_rules(root, dictionary, model.target, lookups)
    else:
        writer.add_chain(root, outputs)
    dictionary.set("numberOfFields", str(len(dictionary)))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _written(cell: Cell) -> str:
    if isinstance(cell, str):
        if _NOT_XML.search(cell):
            raise RulewoodError(f"PMML cannot hold the control character in “{one_line(cell)}”.")
        return cell
    return number_text(cell) if isinstance(cell, float) else str(cell).lower()


def _add(parent: Element, tag: str, text: Cell | None = None, /, **attributes: Cell) -> Element:
    element = SubElement(parent, tag, {name: _written(value) for name, value in attributes.items()})
    element.text = None if text is None else _written(text)
    return element


def _typed(cell: Cell, continuous: bool = False) -> dict[str, str]:
    return {"optype": "continuous" if continuous else "categorical", "dataType": _TYPES[type(cell)]}


def _input_type(given: Input) -> dict[str, str]:
    """Any double is continuous, since some scorers find no categorical double equal to another.

    JPMML's integers have 32 bits, so codes are doubles, or text if a double would lose their digits.
    """
    long_codes = given.form == "code" and any(_is_long(code) for code in given.feature.categories)
    return _typed(0.0, True) if given.form in ("number", "code") and not long_codes else _typed("")


def _is_long(code: str) -> bool:
    return code.lstrip("-").isdigit() and abs(int(code)) >= 2**53


def _looked_up(rule_id: str, names: list[Cell]) -> Element:
    """The name that goes with a rule's number."""
    mapping = Element("MapValues", outputColumn="name", dataType="string")
    _add(mapping, "FieldColumnPair", field=rule_id, column="id")
    table = _add(mapping, "InlineTable")
    for number, name in enumerate(names, 1):
        row = _add(table, "row")
        _add(row, "id", number)
        _add(row, "name", name)
    return mapping


def _applied(function: str, *arguments: Element | Cell) -> Element:
    applied = Element("Apply", function=function)
    for argument in arguments:
        if isinstance(argument, Element):
            applied.append(argument)
        else:
            _add(applied, "Constant", argument, dataType=_TYPES[type(argument)])
    return applied


def _date_digits(given: Input) -> Element:
    """Some scorers read PMML's own date types as missing, so ISO text becomes 20240131093000.

    Other text becomes a message, which the scorer quotes when it cannot make a number of it.
    """
    name = given.feature.name
    column = Element("FieldRef", field=name)
    digits = _applied("concat", _applied("replace", column, "[^0-9]()", "$1"), "000000")
    own_zone = "|".join(["", *map(re.escape, given.zone_suffixes)])
    time = rf"[0-9:.]*\s*({own_zone})" if given.zone else ".*"
    iso = rf"^\s*\d{{4}}-\d\d-\d\d(.\d\d{time}|\s*)$"
    is_iso = _applied("equal", _applied("replace", column, iso, "ISO"), "ISO")
    message = f"The column “{one_line(name)}” must hold text such as 2024-01-31: {given.expectation}"
    return _applied("if", is_iso, _applied("substring", digits, 1, 14), message)


def _cell_type(cell: Cell) -> dict[str, str]:
    return _typed(cell) if isinstance(cell, str) else _typed(0.0, True)


def _expression(output: Output, found: dict[Lookup, str]) -> Element:
    match output:
        case Lookup():
            return Element("FieldRef", field=found[output])
        case Sum():
            return _applied(
                "sum", float(output.constant), *(_expression(term, found) for term in output.terms)
            )
        case Logistic():
            odds = _applied(
                "-", -output.intercept, _applied("*", output.slope, _expression(output.total, found))
            )
            return _applied("/", 1.0, _applied("+", 1.0, _applied("exp", odds)))


def _grouped(parent: Element, operator: str, size: int) -> Element:
    """Where to put `size` predicates that are joined by "and" or "or"."""
    if size == 0:
        _add(parent, "True" if operator == "and" else "False")
    return _add(parent, "CompoundPredicate", booleanOperator=operator) if size > 1 else parent


class _Writer:
    def __init__(self, inputs: dict[str, Input], names: Names) -> None:
        self.inputs, self.names = inputs, names
        self.fields = {
            name: name for name in inputs
        }  # what is tested: the column, or a field derived from it

    def add_inputs(self, dictionary: Element, derived: Element) -> None:
        """Valid categories are not listed, since a list would make a new one invalid.

        No replacement is empty text, which some scorers take for a missing value.
        """
        for name, given in self.inputs.items():
            field = _add(dictionary, "DataField", name=name, **_input_type(given))
            for text in sorted(
                given.feature.doubtful - {*given.feature.categories, *given.feature.spellings}
            ):
                _add(field, "Value", value=text, property="invalid")
            column = Element("FieldRef", field=name)
            trimmed = _applied(
                "replace", column, r"(?s)\A *(.*?) *\z", "$1"
            )  # trimBlanks would take tabs too
            if given.form == "date":
                self._derive(derived, name, "digits", _date_digits(given), 0.0)
            elif given.form == "yes_no":
                self._derive(derived, name, "lowered", _applied("lowercase", trimmed), "")
            elif given.trimmed:
                self._derive(derived, name, "trimmed", trimmed, "")

    def _derive(self, derived: Element, name: str, suffix: str, expression: Element, example: Cell) -> None:
        self.fields[name] = self.names.add(f"{name}_{suffix}")
        field = _add(derived, "DerivedField", name=self.fields[name], **_typed(example, example == 0))
        field.append(_applied("if", _applied("isNotMissing", Element("FieldRef", field=name)), expression))

    def add_rules(
        self, root: Element, dictionary: Element, target: Target, outputs: dict[str, Lookup]
    ) -> None:
        """The outputs are those of `rule_outputs`."""
        (prediction, answers), *others = ((name, output.cells) for name, output in outputs.items())
        shares, ((rule_id, _), *named) = others[: len(target.classes)], others[len(target.classes) :]
        rules, is_amount = outputs[prediction].decision, not isinstance(answers[0], str) and target.is_numeric
        labels = alike([*map(target.notation.native, target.classes)])
        field = _add(dictionary, "DataField", name=target.name, **_typed(answers[0], is_amount))
        # A rule set's own outcomes, such as "decline", are not classes of the target.
        labels = labels if {*answers} <= {*labels} else [*target.classes]
        for label in () if is_amount else dict.fromkeys([*labels, *answers]):
            _add(field, "Value", value=label)
        tree = self._add_model(
            root, "TreeModel", self.inputs, "regression" if is_amount else "classification"
        )
        _add(tree[0], "MiningField", name=target.name, usageType="target")
        output = _add(tree, "Output")
        _add(
            output, "OutputField", name=prediction, feature="predictedValue", **_typed(answers[0], is_amount)
        )
        for (name, _), label in zip(shares, labels, strict=True):
            _add(output, "OutputField", name=name, feature="probability", value=label, **_typed(0.0, True))
        _add(output, "OutputField", name=rule_id, feature="entityId", **_typed(""))
        for name, cells in named:
            field = _add(output, "OutputField", name=name, feature="transformedValue", **_typed(""))
            field.append(_looked_up(rule_id, cells))
        counts = rules.counts
        for group, leaf in self._add_nodes(tree, rules.steps(), answers):
            leaf.set("recordCount", _written(float(counts.weight[group])))
            for label, weight, (_, cells) in zip(labels, counts.sums[group].tolist(), shares, strict=False):
                _add(leaf, "ScoreDistribution", value=label, recordCount=weight, probability=cells[group])

    def add_chain(self, root: Element, outputs: dict[str, Output]) -> None:
        """Each lookup is the answer of a small tree. The chain's last link makes the outputs of those."""
        chain = self._add_model(root, "MiningModel", self.inputs, "regression")
        links = _add(chain, "Segmentation", multipleModelMethod="modelChain")
        gathered, found = Element("Output"), dict[Lookup, str]()
        for name, output in outputs.items():
            for term in (term for term in output.terms if term not in found):
                found[term] = self._add_lookup(links, f"{name}_found", term)
            typed = _cell_type(output.cells[0] if isinstance(output, Lookup) else 0.0)
            field = _add(gathered, "OutputField", name=name, feature="transformedValue", **typed)
            field.append(_expression(output, found))
        self._add_link(links, [*found.values()], gathered, [((), 0)], [0.0])

    def _add_lookup(self, links: Element, name: str, lookup: Lookup) -> str:
        name, output, typed = self.names.add(name), Element("Output"), _cell_type(lookup.cells[0])
        _add(output, "OutputField", name=name, feature="predictedValue", isFinalResult=False, **typed)
        cells: list[Cell] = [cell if isinstance(cell, str) else float(cell) for cell in lookup.cells]
        self._add_link(links, [*lookup.decision.by_name], output, lookup.decision.steps(), cells)
        return name

    def _add_link(
        self, links: Element, fields: list[str], output: Element, steps: Steps, cells: list[Cell]
    ) -> None:
        segment = _add(links, "Segment", id=len(links) + 1)
        _add(segment, "True")
        function = "regression" if isinstance(cells[0], float) else "classification"
        tree = self._add_model(segment, "TreeModel", fields, function)
        tree.append(output)
        self._add_nodes(tree, steps, cells)

    def _add_model(self, parent: Element, tag: str, columns: Iterable[str], function: str) -> Element:
        model = _add(parent, tag, functionName=function)
        schema = _add(model, "MiningSchema")
        for name in columns:
            _add(schema, "MiningField", name=name)
        return model

    def _add_nodes(self, tree: Element, steps: Steps, scores: list[Cell]) -> list[tuple[int, Element]]:
        """Gives each leaf with its group. A test on a blank is unknown, which a TreeModel takes as false.

        JPMML numbers a node that has no id, so the inner ones get the numbers after the rules'.
        """
        leaves, inner_ids = [], count(len(scores) + 1)

        def add(parent: Element, conditions: Conjunction, then: int | Steps) -> None:
            node = _add(parent, "Node")
            both = _grouped(node, "and", len(conditions))
            for condition in conditions:
                self._add_condition(both, condition)
            if isinstance(then, int):
                node.attrib |= {"id": str(then + 1), "score": _written(scores[then])}
                leaves.append((then, node))
            else:
                node.set("id", str(next(inner_ids)))
                for step in then:
                    add(node, *step)

        add(tree, (), steps)
        return leaves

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
            _add(parent, "SimplePredicate", field=column, operator=operator)
            return
        parent = _grouped(parent, "or" if test.operator == "in" else "and", len(test.values))
        for value in test.values:
            if self.inputs[column].feature.kind is Kind.DATE:
                value = int(re.sub(r"\D", "", date_text(float(value) // 1)).ljust(14, "0"))
            _add(
                parent,
                "SimplePredicate",
                field=self.fields[column],
                operator=_OPERATORS[test.operator],
                value=value,
            )
