"""A formula as a rule: one Condition for each column that it tests."""

from collections.abc import Iterable, Iterator
from math import inf

import numpy as np
import pyarrow as pa

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.conditions import EVERYTHING, Condition, Conjunction, merged
from trees.core.data.features import Feature, Kind
from trees.core.data.formula.evaluation import values_of
from trees.core.data.formula.nodes import Call, Constant, In, Node, Op, Ref, Type, walk
from trees.core.data.formula.parsing import parse
from trees.core.data.table import Column, Table

_TESTS = {Op.EQUAL, Op.LESS, Op.AT_MOST, Op.MORE, Op.AT_LEAST, Op.AND, Op.OR, Op.NOT, Op.IS_NULL}


def rule_in(text: str, features: Iterable[Feature]) -> Conjunction:
    """It takes the rows where the formula is true, whatever their values."""
    by_name = {feature.name: feature for feature in features}
    formula = parse(text, by_name.values(), Type.TRUTH)
    if formula.doubts:
        raise formula.doubts[0]
    rule = merged(_condition(part, by_name) for part in _conjuncts(formula.root))
    if empty := [condition.column for condition in rule if condition.is_empty]:
        raise RulewoodError(_("No value of “{column}” passes this rule.").format(column=empty[0]))
    return rule


def _conjuncts(node: Node) -> Iterator[Node]:
    if isinstance(node, Call) and node.op is Op.AND:
        for argument in node.args:
            yield from _conjuncts(argument)
    else:
        yield node


def _condition(test: Node, features: dict[str, Feature]) -> Condition:
    """The test is tried on a value of every kind that it can tell apart."""
    nodes = [*walk(test)]
    names = {node.name for node in nodes if isinstance(node, Ref)}
    if len(names) != 1 or not all(map(_is_plain, nodes)):
        raise RulewoodError(
            _("A rule joins tests of single columns by “and”. Derive a column for anything else.")
        )
    feature = features[names.pop()]
    return _on_scale(test, feature) if feature.kind.ordered else _among_categories(test, feature)


def _is_plain(node: Node) -> bool:
    return isinstance(node, Ref | Constant | In) or (isinstance(node, Call) and node.op in _TESTS)


def _among_categories(test: Node, feature: Feature) -> Condition:
    new = max(feature.categories, key=len, default="") + "?"
    column = Column.of_text(feature.name, pa.array([*feature.categories, new, None], pa.large_string()))
    *known, takes_new, blank = _passes(test, column)
    passing = {name for name, passes in zip(feature.categories, known, strict=True) if passes}
    failing = {*feature.categories} - passing
    span = EVERYTHING if takes_new else None
    return Condition.of(feature.name, span, include=passing, exclude=failing, blank=blank)


def _on_scale(test: Node, feature: Feature) -> Condition:
    def passes(values: Iterable[float]) -> list[bool]:
        return _passes(test, Column(feature.name, feature.kind, np.array([*values], float)))

    marks = sorted({*_constants(test), *feature.special})
    between = passes([-np.finfo(float).max, *np.nextafter(marks, inf)])
    inside, edges = np.flatnonzero(between).tolist(), [-inf, *marks, inf]
    if inside and not all(between[inside[0] : inside[-1]]):
        raise RulewoodError(
            _("A rule can test only one range of “{column}”. Write two rules.").format(column=feature.name)
        )
    passing = {mark for mark, passed in zip(marks, passes(marks), strict=True) if passed}
    span = (edges[inside[0]], edges[inside[-1] + 1]) if inside else None
    if span and feature.kind is Kind.DATE:  # whole seconds, so an end can move instead of being listed
        span = span[0] - (span[0] in passing), span[1] - (span[1] not in passing)
    (blank,) = passes([np.nan])
    return Condition.of(feature.name, span, include=passing, exclude={*marks} - passing, blank=blank)


def _constants(test: Node) -> Iterator[float]:
    for node in walk(test):
        values = node.values if isinstance(node, In) else [node.value] if isinstance(node, Constant) else []
        yield from (float(value) for value in values if value is not None)


def _passes(test: Node, column: Column) -> list[bool]:
    return (values_of(test, Table.of([column])) == 1).tolist()
