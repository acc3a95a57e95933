"""PMML 4.4. The shape of a model's outputs decides: a TreeModel, a Scorecard, or else a chain of trees."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element, indent, tostring

from trees.core.base.formatting import one_line
from trees.core.derive import derived_inputs
from trees.core.export.code.inputs import Input, columns_read, engine_for, inputs_of
from trees.core.export.code.pmml.elements import add, add_model
from trees.core.export.code.pmml.fields import Fields
from trees.core.export.code.pmml.scorecard import add_card, is_card
from trees.core.export.code.pmml.trees import add_chain, add_rules
from trees.core.models.protocol import Lookup, Model, Names, named_outputs


def write(model: Model, columns: Iterable[str] = (), derived: str = "compute", note: str = "") -> str:
    """`columns` are names that no result may take."""
    engine = engine_for("pmml", derived)
    read = columns_read(model, engine)
    outputs = named_outputs(model, [*columns, *read])
    root = Element("PMML", xmlns="http://www.dmg.org/PMML-4_4", version="4.4")
    _add_header(root, model, read, engine, note)
    dictionary, names = add(root, "DataDictionary"), Names([model.target.name, *read, *outputs])
    fields = Fields(
        inputs_of(model.used_features, engine), names, dictionary, add(root, "TransformationDictionary")
    )
    lookups = {name: output for name, output in outputs.items() if isinstance(output, Lookup)}
    if len(lookups) == len(outputs) and any(output.purpose == "rule_id" for output in lookups.values()):
        add_rules(fields, root, dictionary, model.target, lookups)
    elif is_card(outputs):
        add_card(fields, root, outputs)
    else:
        chain = add_model(root, "MiningModel", read, "regression")
        add_chain(fields, add(chain, "Segmentation", multipleModelMethod="modelChain"), outputs)
    dictionary.set("numberOfFields", str(len(dictionary)))
    indent(root)
    text = tostring(root, encoding="unicode").replace("\r", "&#13;")  # which a reader would make a line feed
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def _add_header(root: Element, model: Model, read: dict[str, Input], engine: str, note: str) -> None:
    expected = "".join(f" “{name}” is {given.expectation}." for name, given in read.items())
    if any(given.form == "date" for given in read.values()):
        expected += " Dates are ISO text, as in 2024-01-31 09:30:00."
    header = add(root, "Header", description=one_line(f"Model of “{model.target.name}”.{expected}"))
    add(header, "Application", name="Rulewood")
    for said in filter(None, [note, *derived_inputs(model.used_features, engine)]):
        add(header, "Annotation", one_line(said))
