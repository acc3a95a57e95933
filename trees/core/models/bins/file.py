"""Bins in a model file."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import inf
from typing import Literal, NotRequired

import numpy as np

from trees.core.base.i18n import _
from trees.core.data.conditions import Condition
from trees.core.data.features import Feature
from trees.core.data.sample import Counts
from trees.core.data.table import Array
from trees.core.models.bins.cross import Cross
from trees.core.models.bins.model import Binning, BinSet, Term
from trees.core.models.files.parts import ConditionPart, Counted, Heading, Part
from trees.core.models.files.reading import Reader, distinct, require, validated
from trees.core.models.files.writing import Json, condition_part, counted_parts


class BinPart(Counted):
    label: str
    condition: ConditionPart
    woe: float | None


class CellPart(Counted):
    label: str
    conditions: list[ConditionPart]
    woe: float | None


class CrossPart(Part):
    name: str
    columns: list[str]
    woe_sign: Literal[1, -1]
    bins: list[CellPart]


class WithBins(Heading):
    woe_signs: list[Literal[1, -1]]
    bins: list[BinPart]
    crosses: NotRequired[list[CrossPart]]


class BinsFile(WithBins):
    kind: Literal["bins"]


def write(bins: BinSet) -> Json:
    parts = (part for binning in bins.binnings for part in _bins(binning))
    crosses = {"crosses": map(_cross_part, bins.crosses)} if bins.crosses else {}
    return {"woe_signs": [binning.woe_sign for binning in bins.binnings], "bins": parts, **crosses}


def _cross_part(cross: Cross) -> Json:
    tests = ({"conditions": [*map(condition_part, rule)]} for rule in cross.rules)
    head = {"name": cross.name, "columns": [*cross.by_name], "woe_sign": cross.woe_sign}
    return head | {"bins": [*_with_figures(cross, tests)]}


def _bins(binning: Binning) -> Iterator[Json]:
    return _with_figures(binning, ({"condition": condition_part(one)} for one in binning.conditions))


def _with_figures(binning: Term, tests: Iterable[Json]) -> Iterator[Json]:
    woes = [None] * len(binning.labels) if binning.woe is None else binning.woe.tolist()
    for label, test, counted, woe in zip(
        binning.labels, tests, counted_parts(binning.counts), woes, strict=True
    ):
        yield {"label": label, **test, **counted, "woe": woe}


def read(file: WithBins) -> BinSet:
    reader, grouped = Reader(file), defaultdict[int, list[BinPart]](list)
    for part in file["bins"]:
        grouped[reader.position(part["condition"]["column"])].append(part)
    crosses, signs = tuple(_cross(reader, part) for part in file.get("crosses", [])), file["woe_signs"]
    used = {*grouped, *(reader.position(name) for cross in crosses for name in cross.by_name)}
    require(
        len(signs) == len(grouped) and len(used) == len(reader.features) > 0,
        _("there must be columns, each with a WoE sign"),
    )
    binnings = (
        _binning(reader, reader.features[i], grouped[i], sign)
        for i, sign in zip(sorted(grouped), signs, strict=True)
    )
    bins = BinSet(reader.target, tuple(binnings), crosses)
    distinct([one.title for one in bins.decisions()], _("the columns' names"))
    return bins


def _cross(reader: Reader, part: CrossPart) -> Cross:
    name, cells = part["name"], part["bins"]
    rules = tuple(tuple(map(reader.condition, cell["conditions"])) for cell in cells)
    for columns in (part["columns"], *([condition.column for condition in rule] for rule in rules)):
        distinct(columns, _("the columns of a rule"))
    tested = {condition.column for rule in rules for condition in rule}
    require(
        name and len(rules) > 1 and all(rules[:-1]) and tested <= {*part["columns"]},
        _("a cross needs a name, and two or more bins that test only its own columns"),
    )
    features = tuple(reader.features[reader.position(column)] for column in part["columns"])
    return Cross(name, features, rules, *_figures(reader, name, cells), part["woe_sign"])


def _binning(reader: Reader, feature: Feature, parts: list[BinPart], sign: int) -> Binning:
    conditions = tuple(reader.condition(part["condition"]) for part in parts)
    _check_partition(conditions, feature.name)
    known = {*feature.special, *feature.categories}
    require(
        all(c.include <= known for c in conditions),
        _("a bin of “{feature}” has an unlisted code").format(feature=feature.name),
    )
    return Binning(feature, conditions, *_figures(reader, feature.name, parts), sign)


def _figures(
    reader: Reader, name: str, parts: Sequence[BinPart | CellPart]
) -> tuple[tuple[str, ...], Counts, Array | None]:
    labels, woes = tuple(part["label"] for part in parts), [part["woe"] for part in parts]
    distinct(labels, _("the labels of “{feature}”").format(feature=name))
    has_woe = reader.target.is_binary
    require(
        {woe is not None for woe in woes} == {has_woe}, _("bins have WoE just when there are two classes")
    )
    return labels, reader.counts(parts), np.array(woes) if has_woe else None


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
    return read(validated(text, BinsFile))
