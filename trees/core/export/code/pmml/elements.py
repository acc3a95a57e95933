"""PMML's small parts."""

import re
from collections.abc import Iterable, Sequence
from copy import deepcopy
from xml.etree.ElementTree import Element, SubElement

from trees.core.base.errors import RulewoodError
from trees.core.base.formatting import number_text, one_line
from trees.core.models.protocol import Cell, Logistic

_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
OPERATORS = {"<=": "lessOrEqual", ">": "greaterThan", "in": "equal", "not in": "notEqual"}
_FRAGILE = re.compile(r"^\s|\s$|\s\s|[<>&\r]|\].*\]")
_CHAIN = 20  # ifs inside each other
_TYPES = {str: "string", bool: "boolean", int: "integer", float: "double"}


def written(cell: Cell) -> str:
    if isinstance(cell, str):
        if _NOT_XML.search(cell):
            raise RulewoodError(f"PMML cannot hold the control character in “{one_line(cell)}”.")
        return cell
    return number_text(cell) if isinstance(cell, float) else str(cell).lower()


def add(parent: Element, tag: str, text: Cell | None = None, /, **attributes: Cell) -> Element:
    element = SubElement(parent, tag, {name: written(value) for name, value in attributes.items()})
    element.text = None if text is None else written(text)
    return element


def typed(cell: Cell, continuous: bool = False) -> dict[str, str]:
    return {"optype": "continuous" if continuous else "categorical", "dataType": _TYPES[type(cell)]}


def ref(field: str) -> Element:
    return Element("FieldRef", field=field)


def applied(function: str, *arguments: Element | Cell) -> Element:
    applied = Element("Apply", function=function)
    # A copy, or `indent` would meet one element at two depths.
    applied.extend(deepcopy(one) if isinstance(one, Element) else constant(one) for one in arguments)
    return applied


def constant(cell: Cell) -> Element:
    """pypmml trims a Constant, and cuts it at entities and brackets, so such a text is an attribute."""
    if isinstance(cell, str) and _FRAGILE.search(cell):
        default = applied("if", some([]), "?")
        default.set("defaultValue", written(cell))
        return default
    element = Element("Constant", dataType=_TYPES[type(cell)])
    element.text = written(cell)
    return element


def trimmed(text: Element) -> Element:
    return applied("replace", text, r"(?s)\A *(.*?) *\z", "$1")  # trimBlanks would take tabs too


def every(tests: list[Element]) -> Element:
    return applied("and", *tests) if len(tests) > 1 else tests[0] if tests else applied("equal", 0.0, 0.0)


def some(tests: list[Element]) -> Element:
    return applied("or", *tests) if len(tests) > 1 else tests[0] if tests else applied("equal", 0.0, 1.0)


def chosen(arms: Sequence[tuple[Element | None, Element | Cell | None]], example: Cell) -> Element:
    """The value of the first arm that has no test or passes it. Without one, or for None, it is missing."""
    if len(arms) > _CHAIN:  # in halves, so that it nests little
        early, late = arms[: len(arms) // 2], arms[len(arms) // 2 :]
        is_early = some([every([]) if test is None else test for test, _ in early])
        return applied("if", is_early, chosen(early, example), chosen(late, example))
    (test, value), *others = arms
    found = applied("if", some([]), example) if value is None else value
    if test is None:
        return found if isinstance(found, Element) else constant(found)
    return applied("if", test, found, *([chosen(others, example)] if others else []))


def logistic(output: Logistic, total: Element) -> Element:
    odds = applied("-", -output.intercept, applied("*", output.slope, total))
    return applied("/", 1.0, applied("+", 1.0, applied("exp", odds)))


def add_model(parent: Element, tag: str, columns: Iterable[str], function: str) -> Element:
    model = add(parent, tag, functionName=function)
    schema = add(model, "MiningSchema")
    for name in columns:
        add(schema, "MiningField", name=name)
    return model


def add_link(links: Element) -> Element:
    """Where the next model of a chain goes."""
    segment = add(links, "Segment", id=len(links) + 1)
    add(segment, "True")
    return segment
