"""PMML 4.4. The shape of a model's outputs decides: a TreeModel, a Scorecard, or else a chain of trees."""

from collections.abc import Iterable
from copy import copy
from xml.etree.ElementTree import Element, indent, tostring

from trees.core.base.formatting import one_line
from trees.core.derive import derived_inputs, to_be_supplied
from trees.core.export.code.inputs import Input, inputs_of
from trees.core.export.code.pmml.elements import add, add_link, add_model
from trees.core.export.code.pmml.fields import Fields
from trees.core.export.code.pmml.scorecard import add_card, is_card
from trees.core.export.code.pmml.trees import add_chain, add_rules
from trees.core.models.protocol import Lookup, Model, Names, named_outputs


def write(model: Model, columns: Iterable[str] = ()) -> str:
    """`columns` are names that no result may take."""
    read = inputs_of(to_be_supplied(model.used_features))
    outputs = named_outputs(model, [*columns, *read])
    fields = Fields(inputs_of(model.used_features), Names([model.target.name, *read, *outputs]))
    root = Element("PMML", xmlns="http://www.dmg.org/PMML-4_4", version="4.4")
    _add_header(root, model, read)
    dictionary = add(root, "DataDictionary")
    fields.add_inputs(dictionary, add(root, "TransformationDictionary"))
    lookups = {name: output for name, output in outputs.items() if isinstance(output, Lookup)}
    if len(lookups) == len(outputs) and any(output.purpose == "rule_id" for output in lookups.values()):
        add_rules(fields, _last_link(root, fields, read), dictionary, model.target, lookups)
        _as_its_last_link(root[-1])
    elif is_card(outputs):
        add_card(fields, _last_link(root, fields, read), outputs)
    else:
        add_chain(fields, _add_links(root, fields, read), outputs)
    dictionary.set("numberOfFields", str(len(dictionary)))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _add_header(root: Element, model: Model, read: dict[str, Input]) -> None:
    expected = "".join(f" “{name}” is {given.expectation}." for name, given in read.items())
    if any(given.form == "date" for given in read.values()):
        expected += " Dates are ISO text, as in 2024-01-31 09:30:00."
    header = add(root, "Header", description=one_line(f"Model of “{model.target.name}”.{expected}"))
    add(header, "Application", name="Rulewood")
    for note in derived_inputs(model.used_features):
        add(header, "Annotation", one_line(note))


def _last_link(root: Element, fields: Fields, columns: Iterable[str]) -> Element:
    """Where a model goes: at the top, unless columns must be computed before it."""
    return add_link(_add_links(root, fields, columns)) if fields.inner else root


def _add_links(root: Element, fields: Fields, columns: Iterable[str]) -> Element:
    """A chain that begins with the computed columns."""
    chain = add_model(root, "MiningModel", columns, "regression")
    links = add(chain, "Segmentation", multipleModelMethod="modelChain")
    _add_totals(links, fields)
    return links


def _add_totals(links: Element, fields: Fields) -> None:
    for name, inner in fields.inner.items():
        _add_totals(links, inner)
        if total := fields.inputs[name].total:
            card = add_card(inner, add_link(links), {fields.fields[name]: total})
            card[1][0].set("isFinalResult", "false")


def _as_its_last_link(chain: Element) -> None:
    """A chain that ends in rules has their function and their target."""
    if (rules := chain.find("Segmentation/Segment/TreeModel")) is not None:
        chain.set("functionName", rules.attrib["functionName"])
        chain[0].append(copy(rules[0][-1]))
