"""A tree in a model file."""

from collections.abc import Iterator
from itertools import pairwise
from math import inf, isnan, nan
from typing import Annotated, Any, Literal, NotRequired

import numpy as np
from pydantic import Field

from trees.core.base.i18n import _
from trees.core.data.conditions import Value
from trees.core.data.features import Feature
from trees.core.engine.tree_structure import LEAF, Shape, Split, spans
from trees.core.models.files.parts import Fitted, Heading, Part, Position
from trees.core.models.files.reading import Reader, damaged, require
from trees.core.models.files.writing import Json, counted_parts
from trees.core.models.tree.model import Tree
from trees.core.stats.impurity import Measure


class SplitPart(Part):
    column: str
    children: Annotated[list[Position], Field(min_length=1)]
    up_to: NotRequired[list[float | Literal["rest"] | None]]
    routes: NotRequired[list[list[str | float]]]
    blank: Position
    other: Position


class NodePart(Fitted):
    id: Position
    name: NotRequired[str]
    split: NotRequired[SplitPart]


class TreeFile(Heading):
    kind: Literal["tree"]
    measure: Measure
    nodes: Annotated[list[NodePart], Field(min_length=1)]


def write(tree: Tree) -> Json:
    return {"measure": tree.measure, "nodes": _nodes(tree)}


def _nodes(tree: Tree) -> Iterator[Json]:
    classes = tree.target.classes
    shape = type(tree.shape)(*(part.tolist() for part in tree.shape))  # lists are quicker item by item
    figures = zip(counted_parts(tree.counts), tree.values.tolist(), tree.answers.tolist(), strict=True)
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
            part["split"] = _split_part(shape, node, tree.features[shape.feature[node]])
        yield part


def _split_part(shape: Any, node: int, feature: Feature) -> Json:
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


def read(file: TreeFile) -> Tree:
    reader = Reader(file)
    nodes, classes = file["nodes"], reader.target.classes
    require((file["measure"] == "variance") == (not classes), _("the measure does not suit the target"))
    # Breadth-first numbering, with children after their parent, leaves no room for a loop or an orphan.
    children = [child for node in nodes if "split" in node for child in node["split"]["children"]]
    in_order = [0, *children] == [node["id"] for node in nodes] == [*range(len(nodes))]
    downwards = all(node["split"]["children"][0] > node["id"] for node in nodes if "split" in node)
    require(in_order and downwards, _("the nodes must form one tree, numbered breadth-first from 0"))
    shape = Shape.of(
        [_split(reader, node["split"], node["id"]) if "split" in node else None for node in nodes]
    )
    answers = [node["answer"] for node in nodes]
    if classes:
        position: dict[Value, int] = {name: i for i, name in enumerate(classes)}
        require({*answers} <= position.keys(), _("every answer must be one of the classes"))
        answers = [position[answer] for answer in answers]
    require(str not in map(type, answers), _("every answer must be a number"))
    counts, values = reader.counts(nodes), reader.values(nodes)
    names = {node["id"]: node["name"] for node in nodes if node.get("name") and "split" not in node}
    return Tree(
        reader.features, reader.target, shape, counts, values, np.array(answers), file["measure"], names
    )


def _split(reader: Reader, part: SplitPart, node: int) -> Split:
    position, width = reader.position(part["column"]), len(part["children"])
    ordered = reader.features[position].kind.ordered
    ends, groups = part.get("up_to", [None] * width), part.get("routes")
    if len(ends) != width or (groups and len(groups) != width) or max(part["blank"], part["other"]) >= width:
        raise damaged(
            _("node {node} does not have {width} branches throughout").format(node=node, width=width)
        )
    highs = tuple(nan if end is None else inf if isinstance(end, str) else end for end in ends)
    cuts = [high for high in highs if not isnan(high)]
    if cuts[-1:] != ([inf] if ordered else []) or any(low >= high for low, high in pairwise(cuts)):
        raise damaged(
            _("the intervals of node {node} must rise to “rest”, and categories have none").format(node=node)
        )
    reader.check_values(cuts[:-1], position)
    routes: dict[Any, int] = {}
    if groups:
        routes = {value: branch for branch, group in enumerate(groups) for value in group}
        require(
            len(routes) == sum(map(len, groups)),
            _("node {node} sends a value down two branches").format(node=node),
        )
        reader.check_values(routes, position)
        routes = routes if ordered else {reader.codes[position][name]: to for name, to in routes.items()}
    return Split(position, highs, part["blank"], part["other"], routes)
