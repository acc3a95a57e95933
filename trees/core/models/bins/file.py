"""Bins in a model file."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, partial
from math import inf
from typing import Literal

import numpy as np
from pydantic import TypeAdapter

from trees.core.base.i18n import _
from trees.core.data.conditions import Condition
from trees.core.data.table import Feature
from trees.core.models.bins.model import Binning, BinSet
from trees.core.models.files.parts import ConditionPart, Counted, Heading
from trees.core.models.files.reading import Reader, distinct, require, validated
from trees.core.models.files.writing import Json, condition_part, counted_parts


class BinPart(Counted):
    label: str
    condition: ConditionPart
    woe: float | None


class BinsFile(Heading):
    kind: Literal["bins"]
    woe_signs: list[Literal[1, -1]]
    bins: list[BinPart]


def write(bins: BinSet) -> Json:
    parts = (part for binning in bins.binnings for part in _bins(binning))
    return {"woe_signs": [binning.woe_sign for binning in bins.binnings], "bins": parts}


def _bins(binning: Binning) -> Iterator[Json]:
    woes = [None] * len(binning.labels) if binning.woe is None else binning.woe.tolist()
    parts = zip(binning.labels, binning.conditions, counted_parts(binning.counts), woes, strict=True)
    for label, condition, counted, woe in parts:
        yield {"label": label, "condition": condition_part(condition), **counted, "woe": woe}


def read(file: BinsFile) -> BinSet:
    reader = Reader(file)
    grouped: list[list[BinPart]] = [[] for feature in reader.features]
    for part in file["bins"]:
        grouped[reader.position(part["condition"]["column"])].append(part)
    require(len(file["woe_signs"]) == len(grouped) > 0, _("there must be columns, each with a WoE sign"))
    return BinSet(
        reader.target, tuple(map(partial(_binning, reader), reader.features, grouped, file["woe_signs"]))
    )


def _binning(reader: Reader, feature: Feature, parts: list[BinPart], sign: int) -> Binning:
    conditions = tuple(reader.condition(part["condition"]) for part in parts)
    _check_partition(conditions, feature.name)
    known = {*feature.special, *feature.categories}
    require(
        all(c.include <= known for c in conditions),
        _("a bin of “{feature}” has an unlisted code").format(feature=feature.name),
    )
    labels, woes = tuple(part["label"] for part in parts), [part["woe"] for part in parts]
    distinct(labels, _("the labels of “{feature}”").format(feature=feature.name))
    has_woe = reader.target.is_binary
    require(
        {woe is not None for woe in woes} == {has_woe}, _("bins have WoE just when there are two classes")
    )
    woe = np.array(woes) if has_woe else None
    return Binning(feature, conditions, labels, reader.counts(parts), woe, sign)


def _check_partition(conditions: Sequence[Condition], name: str) -> None:
    """Spans must chain from end to end, and a value that one bin lets in must be kept out of its span."""
    spans = sorted(condition.span for condition in conditions if condition.span)
    chained = [span[0] for span in spans] + [inf] == [-inf] + [span[1] for span in spans]
    included = Counter(value for condition in conditions for value in condition.include)
    excluded = Counter(value for condition in conditions for value in condition.exclude)
    sound = chained and included == excluded and sum(condition.blank for condition in conditions) == 1
    require(
        sound,
        _("the bins of “{name}” must cover every value once, blanks and new ones too").format(name=name),
    )


def read_alone(text: str) -> BinSet:
    """Bins that are kept inside something else, such as a derived column's recipe."""
    return read(validated(text, _validator()))


@cache
def _validator() -> TypeAdapter[BinsFile]:
    return TypeAdapter(BinsFile)
