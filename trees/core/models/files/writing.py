"""Writing a model file: one line for each column, node, rule or bin."""

from collections.abc import Iterator
from math import isfinite
from typing import Any

from pydantic_core import to_json

from trees.core.data.conditions import Condition
from trees.core.data.features import Feature, Notation
from trees.core.data.sample import Counts, Target
from trees.core.models.files.parts import FORMAT
from trees.core.models.protocol import Model

Json = dict[str, Any]


def file_text(model: Model, own_parts: Json) -> str:
    """An iterator among the parts is written an item to a line."""
    heading = {"format": FORMAT, "kind": model.kind, "target": _target(model.target)}
    file = heading | {"columns": map(_column, model.features)} | own_parts
    entries = (f'  "{key}": {_entry(value)}' for key, value in file.items())
    return "{\n" + ",\n".join(entries) + "\n}\n"


def _entry(value: Any) -> str:
    if isinstance(value, Iterator):
        return "[\n    " + b",\n    ".join(map(to_json, value)).decode() + "\n  ]"
    return to_json(value).decode()


def given(**values: Any) -> Json:
    return {name: value for name, value in values.items() if value}


def _notation(notation: Notation) -> Json:
    usual = vars(Notation())
    own = vars(notation) | {"spellings": dict(notation.spellings)}
    return given(notation={name: value for name, value in own.items() if value != usual[name]})


def _target(target: Target) -> Json:
    event = None if target.event is None else target.classes[target.event]
    return {"name": target.name, "classes": target.classes, "event": event, **_notation(target.notation)}


def _column(feature: Feature) -> Json:
    listed = given(categories=feature.categories, special=[*map(float, feature.special)], order=feature.order)
    listed |= given(direction=feature.direction != "none" and feature.direction, whole=feature.whole)
    head = {"name": feature.name, "kind": feature.kind.value}
    return head | listed | {"had_blanks": feature.had_blanks} | _notation(feature.notation)


def counted_parts(counts: Counts) -> Iterator[Json]:
    columns = counts.to_json() | {"rows": counts.rows.astype(int).tolist()}
    return (dict(zip(columns, group, strict=True)) for group in zip(*columns.values(), strict=True))


def condition_part(condition: Condition) -> Json:
    span = condition.span and tuple(float(end) if isfinite(end) else None for end in condition.span)
    sets = given(span=span, include=sorted(condition.include), exclude=sorted(condition.exclude))
    return {"column": condition.column, **sets, "blank": bool(condition.blank)}
