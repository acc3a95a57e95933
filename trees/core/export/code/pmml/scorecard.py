"""A sum of lookups, with its probabilities and reasons, as a Scorecard."""

from functools import cache
from xml.etree.ElementTree import Element

from trees.core.export.code.pmml.elements import add, add_model, applied, logistic, ref, typed
from trees.core.export.code.pmml.fields import Fields
from trees.core.models.protocol import Cell, Logistic, Output, Reason, Sum


def is_card(outputs: dict[str, Output]) -> bool:
    """Whether the first is a sum, from which all the others follow as a Scorecard has them."""
    total, *others = outputs.values()
    if not isinstance(total, Sum):
        return False
    lost = [(t.decision, [max(map(float, t.cells)) - float(c) for c in t.cells]) for t in total.terms]
    return all(
        one.total is total
        if isinstance(one, Logistic)
        else isinstance(one, Reason) and [(term.decision, term.cells) for term in one.terms] == lost
        for one in others
    )


def add_card(fields: Fields, parent: Element, outputs: dict[str, Output]) -> Element:
    """A term's baseline is a hair under its best bin, and a later term's a little more.

    Scorers disagree on ties, and rank a term that lost nothing. This leaves them neither.
    """
    total = next(iter(outputs.values()))
    assert isinstance(total, Sum)
    reasons = next(([t.name for t in one.terms] for one in outputs.values() if isinstance(one, Reason)), [])
    columns = fields.given(column for term in total.terms for column in term.decision.by_name)
    card = add_model(parent, "Scorecard", columns, "regression")
    card.attrib |= {"initialScore": str(total.constant), "useReasonCodes": "false"}
    if reasons:
        card.attrib |= {
            "useReasonCodes": "true",
            "reasonCodeAlgorithm": "pointsBelow",
            "baselineMethod": "max",
        }
    _add_outputs(fields, add(card, "Output"), outputs)
    terms = add(card, "Characteristics")
    for position, term in enumerate(total.terms):
        baseline = round(float(max(term.cells)) - (position + 1) / 1000, 3)
        coded: dict[str, Cell] = (
            {"reasonCode": reasons[position], "baselineScore": baseline} if reasons else {}
        )
        bins = add(terms, "Characteristic", name=term.name, **coded)
        for conditions, points in zip(term.decision.tried_in_turn, term.cells, strict=True):
            fields.add_predicate(add(bins, "Attribute", partialScore=points), conditions)
    return card


def _add_outputs(fields: Fields, parent: Element, outputs: dict[str, Output]) -> None:
    points = next(iter(outputs))
    code = cache(lambda rank: _add_code(fields, parent, rank))
    for name, output in outputs.items():
        if isinstance(output, Sum):
            add(parent, "OutputField", name=name, feature="predictedValue", **typed(output.constant, True))
        elif isinstance(output, Logistic):
            field = add(parent, "OutputField", name=name, feature="transformedValue", **typed(0.0, True))
            field.append(logistic(output, ref(points)))
        elif isinstance(output, Reason):
            own = ref(code(output.place + 1))
            if output.place:  # pypmml repeats the last reason when there are no more
                is_new = applied("notEqual", own, ref(code(output.place)))
                own = applied("if", applied("isNotMissing", own), applied("if", is_new, own))
            add(parent, "OutputField", name=name, feature="transformedValue", **typed("")).append(own)


def _add_code(fields: Fields, parent: Element, rank: int) -> str:
    name = fields.names.add(f"reason_code_{rank}")
    add(parent, "OutputField", name=name, feature="reasonCode", rank=rank, isFinalResult=False, **typed(""))
    return name
