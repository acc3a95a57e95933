"""Writing a model file: one line for each column, node, rule or bin. `schema` has the layout."""

from collections.abc import Iterator
from math import inf, isfinite
from typing import Any

from pydantic_core import to_json

from trees.core.data.conditions import Condition
from trees.core.data.sample import Counts, Target
from trees.core.data.table import Feature, Notation
from trees.core.engine.tree_structure import LEAF, spans
from trees.core.export import kind_of
from trees.core.models.bins.model import Binning, BinSet
from trees.core.models.files.parts import FORMAT
from trees.core.models.protocol import Model
from trees.core.models.rules.model import RuleSet
from trees.core.models.tree.model import Tree

Json = dict[str, Any]


def write(model: Model) -> str:
    features = model.used_features if isinstance(model, BinSet) else model.features
    file: Json = {"format": FORMAT, "kind": kind_of(model), "target": _target(model.target)}
    file["columns"] = map(_column, features)
    if isinstance(model, Tree):
        file |= {"measure": model.measure, "nodes": _nodes(model)}
    elif isinstance(model, RuleSet):
        *rules, default = _rules(model)
        file |= {"rules": iter(rules), "default": default}
    else:
        file["woe_signs"] = [binning.woe_sign for binning in model.binnings]
        file["bins"] = (part for binning in model.binnings for part in _bins(binning))
    entries = (f'  "{key}": {_entry(value)}' for key, value in file.items())
    return "{\n" + ",\n".join(entries) + "\n}\n"


def _entry(value: Any) -> str:
    if isinstance(value, Iterator):
        return "[\n    " + b",\n    ".join(map(to_json, value)).decode() + "\n  ]"
    return to_json(value).decode()


def _given(**values: Any) -> Json:
    return {name: value for name, value in values.items() if value}


def _notation(notation: Notation) -> Json:
    usual = vars(Notation())
    own = vars(notation) | {"spellings": dict(notation.spellings)}
    return _given(notation={name: value for name, value in own.items() if value != usual[name]})


def _target(target: Target) -> Json:
    event = None if target.event is None else target.classes[target.event]
    return {"name": target.name, "classes": target.classes, "event": event, **_notation(target.notation)}


def _column(feature: Feature) -> Json:
    listed = _given(categories=feature.categories, special=[*map(float, feature.special)])
    head = {"name": feature.name, "kind": feature.kind.value}
    return head | listed | {"had_blanks": feature.had_blanks} | _notation(feature.notation)


def _counted(counts: Counts) -> Iterator[Json]:
    parts = zip(counts.rows.astype(int).tolist(), counts.weight.tolist(), counts.sums.tolist(), strict=True)
    return ({"rows": rows, "weight": weight, "sums": sums} for rows, weight, sums in parts)


def _nodes(tree: Tree) -> Iterator[Json]:
    classes = tree.target.classes
    shape = type(tree.shape)(*(part.tolist() for part in tree.shape))  # lists are quicker item by item
    figures = zip(_counted(tree.counts), tree.values.tolist(), tree.answers.tolist(), strict=True)
    for node, (counted, values, answer) in enumerate(figures):
        part = {
            "id": node,
            **counted,
            "values": values,
            "answer": classes[int(answer)] if classes else answer,
        }
        if node in tree.names:
            part["name"] = tree.names[node]
        if shape.feature[node] != LEAF:
            part["split"] = _split(shape, node, tree.features[shape.feature[node]])
        yield part


def _split(shape: Any, node: int, feature: Feature) -> Json:
    children = shape.children(node)
    part: Json = {"column": feature.name, "children": [*children]}
    if feature.kind.ordered:
        intervals = spans(shape.high[children.start : children.stop])
        part["up_to"] = [span and ("rest" if span[1] == inf else span[1]) for span in intervals]
    if routes := range(shape.first_route[node], shape.first_route[node + 1]):
        part["routes"] = [[] for _ in children]
        for route in routes:
            value = shape.route_value[route]
            named = value if feature.kind.ordered else feature.categories[int(value)]
            part["routes"][shape.route_branch[route]].append(named)
    return part | {"blank": shape.blank[node], "other": shape.other[node]}


def condition_part(condition: Condition) -> Json:
    span = condition.span and tuple(float(end) if isfinite(end) else None for end in condition.span)
    sets = _given(span=span, include=sorted(condition.include), exclude=sorted(condition.exclude))
    return {"column": condition.column, **sets, "blank": bool(condition.blank)}


def _rules(ruleset: RuleSet) -> Iterator[Json]:
    tests = [*({"conditions": [*map(condition_part, rule)]} for rule in ruleset.rules), {}]
    parts = zip(tests, _counted(ruleset.counts), ruleset.values.tolist(), ruleset.outcomes, strict=True)
    return (test | counted | {"values": values, "answer": answer} for test, counted, values, answer in parts)


def _bins(binning: Binning) -> Iterator[Json]:
    woes = [None] * len(binning.labels) if binning.woe is None else binning.woe.tolist()
    parts = zip(binning.labels, binning.conditions, _counted(binning.counts), woes, strict=True)
    for label, condition, counted, woe in parts:
        yield {"label": label, "condition": condition_part(condition), **counted, "woe": woe}
