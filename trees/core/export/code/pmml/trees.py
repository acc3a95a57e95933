"""A list of rules as a TreeModel, whose first true child wins, and any outputs as a chain of those."""

from itertools import count
from xml.etree.ElementTree import Element

from trees.core.data.conditions import Conjunction
from trees.core.data.sample import Target
from trees.core.export.code.pmml.elements import (
    add,
    add_link,
    add_model,
    applied,
    logistic,
    ref,
    typed,
    written,
)
from trees.core.export.code.pmml.fields import Fields
from trees.core.models.protocol import Cell, Logistic, Lookup, Output, Steps, Sum, alike


def add_rules(
    fields: Fields, parent: Element, dictionary: Element, target: Target, outputs: dict[str, Lookup]
) -> None:
    """The outputs are those of `rule_outputs`."""
    (prediction, answers), *others = ((name, output.cells) for name, output in outputs.items())
    shares, ((rule_id, _), *named) = others[: len(target.classes)], others[len(target.classes) :]
    rules, is_amount = outputs[prediction].decision, not isinstance(answers[0], str) and target.is_numeric
    labels = alike([*map(target.notation.native, target.classes)])
    field = add(dictionary, "DataField", name=target.name, **typed(answers[0], is_amount))
    # A rule set's own outcomes, such as "decline", are not classes of the target.
    labels = labels if {*answers} <= {*labels} else [*target.classes]
    for label in () if is_amount else dict.fromkeys([*labels, *answers]):
        add(field, "Value", value=label)
    tree = add_model(
        parent, "TreeModel", fields.given(fields.inputs), "regression" if is_amount else "classification"
    )
    add(tree[0], "MiningField", name=target.name, usageType="target")
    output = add(tree, "Output")
    add(output, "OutputField", name=prediction, feature="predictedValue", **typed(answers[0], is_amount))
    for (name, _), label in zip(shares, labels, strict=True):
        add(output, "OutputField", name=name, feature="probability", value=label, **typed(0.0, True))
    add(output, "OutputField", name=rule_id, feature="entityId", **typed(""))
    for name, cells in named:
        field = add(output, "OutputField", name=name, feature="transformedValue", **typed(""))
        field.append(_looked_up(rule_id, cells))
    counts = rules.counts
    for group, leaf in _add_nodes(fields, tree, rules.steps(), answers):
        leaf.set("recordCount", written(float(counts.weight[group])))
        for label, weight, (_, cells) in zip(labels, counts.sums[group].tolist(), shares, strict=False):
            add(leaf, "ScoreDistribution", value=label, recordCount=weight, probability=cells[group])


def _looked_up(rule_id: str, names: list[Cell]) -> Element:
    """The name that goes with a rule's number."""
    mapping = Element("MapValues", outputColumn="name", dataType="string")
    add(mapping, "FieldColumnPair", field=rule_id, column="id")
    table = add(mapping, "InlineTable")
    for number, name in enumerate(names, 1):
        row = add(table, "row")
        add(row, "id", number)
        add(row, "name", name)
    return mapping


def add_chain(fields: Fields, links: Element, outputs: dict[str, Output]) -> None:
    """Each lookup is the answer of a small tree. The chain's last link makes the outputs of those."""
    gathered, found = Element("Output"), dict[Lookup, str]()
    for name, output in outputs.items():
        for term in (term for term in output.terms if term not in found):
            found[term] = _add_lookup(fields, links, f"{name}_found", term)
        kind = _cell_type(output.cells[0] if isinstance(output, Lookup) else 0.0)
        field = add(gathered, "OutputField", name=name, feature="transformedValue", **kind)
        field.append(_expression(output, found))
    _add_nodes(fields, _add_tree(links, [*found.values()], gathered, 0.0), [((), 0)], [0.0])


def _add_lookup(fields: Fields, links: Element, name: str, lookup: Lookup) -> str:
    name, output, kind = fields.names.add(name), Element("Output"), _cell_type(lookup.cells[0])
    add(output, "OutputField", name=name, feature="predictedValue", isFinalResult=False, **kind)
    cells: list[Cell] = [cell if isinstance(cell, str) else float(cell) for cell in lookup.cells]
    tree = _add_tree(links, fields.given(lookup.decision.by_name), output, cells[0])
    _add_nodes(fields, tree, lookup.decision.steps(), cells)
    return name


def _add_tree(links: Element, columns: list[str], output: Element, example: Cell) -> Element:
    function = "regression" if isinstance(example, float) else "classification"
    tree = add_model(add_link(links), "TreeModel", columns, function)
    tree.append(output)
    return tree


def _cell_type(cell: Cell) -> dict[str, str]:
    return typed(cell) if isinstance(cell, str) else typed(0.0, True)


def _expression(output: Output, found: dict[Lookup, str]) -> Element:
    match output:
        case Lookup():
            return ref(found[output])
        case Sum():
            return applied(
                "sum", float(output.constant), *(_expression(term, found) for term in output.terms)
            )
        case Logistic():
            return logistic(output, _expression(output.total, found))
    raise ValueError("PMML gives reasons only for the points of a scorecard")


def _add_nodes(fields: Fields, tree: Element, steps: Steps, scores: list[Cell]) -> list[tuple[int, Element]]:
    """Gives each leaf with its group. A test on a blank is unknown, which a TreeModel takes as false.

    JPMML numbers a node that has no id, so the inner ones get the numbers after the rules'.
    """
    leaves, inner_ids = [], count(len(scores) + 1)

    def add_node(parent: Element, conditions: Conjunction, then: int | Steps) -> None:
        node = add(parent, "Node")
        fields.add_predicate(node, conditions)
        if isinstance(then, int):
            node.attrib |= {"id": str(then + 1), "score": written(scores[then])}
            leaves.append((then, node))
        else:
            node.set("id", str(next(inner_ids)))
            for step in then:
                add_node(node, *step)

    add_node(tree, (), steps)
    return leaves
