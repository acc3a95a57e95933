"""Reading a model file. The schema checks its layout; this checks that the parts make a sound model."""

import gc
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import inf, isfinite, nan
from typing import Any

import numpy as np
from pydantic import ValidationError

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.base.settings import fault_of
from trees.core.data.conditions import EVERYTHING, Condition, Value
from trees.core.data.sample import Counts, Target
from trees.core.data.table import FIRST_SECOND, LAST_SECOND, Array, Feature, Kind, Notation
from trees.core.derive import Recipe
from trees.core.engine.tree_structure import Shape, Split
from trees.core.models.bins.model import Binning, BinSet
from trees.core.models.files import parts as schema
from trees.core.models.protocol import Model, one_line
from trees.core.models.rules.model import RuleSet
from trees.core.models.tree.model import Tree

_NUMBER = re.compile(r"-?[0-9]{1,309}(\.[0-9]+)?([eE][+-]?[0-9]+)?")


def load(source: str | bytes) -> Model:
    # The parts hold no cycles, and looking through them for some doubles the time that a large tree takes.
    collecting = gc.isenabled()
    gc.disable()
    try:
        return _load(source)
    finally:
        if collecting:
            gc.enable()


def _load(source: str | bytes) -> Model:
    text = source.encode(errors="surrogatepass") if isinstance(source, str) else source
    try:
        file = schema.model_file().validate_json(text.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        raise _explained(error) from None
    reader = _Reader(file)
    if file["kind"] == "tree":
        return reader.tree(file)
    return reader.ruleset(file) if file["kind"] == "rules" else reader.binset(file)


def _explained(error: ValidationError) -> RulewoodError:
    first = error.errors(include_url=False)[0]
    if first["type"] == "json_invalid":
        return RulewoodError(_("This is not a Rulewood model file. {cause}.").format(cause=fault_of(first)))
    if not first["loc"]:
        return RulewoodError(_("This is not a Rulewood model file: its “kind” must be tree, rules or bins."))
    if first["loc"][1:] == ("format",) and isinstance(number := first["input"], int):
        return RulewoodError(
            _("This model file has format {number}, and this Rulewood reads format {known}.").format(
                number=number, known=schema.FORMAT
            )
        )
    place, fault = ".".join(map(str, first["loc"][1:])), fault_of(first)
    return _damaged(_("at {place}, {fault}").format(place=place, fault=fault[0].lower() + fault[1:]))


def _damaged(cause: str) -> RulewoodError:
    return RulewoodError(_("This model file is damaged: {cause}.").format(cause=one_line(cause)[:300]))


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise _damaged(otherwise)


def _distinct(values: Sequence[Any], what: str) -> None:
    _require(len({*values}) == len(values), _("{what} must all differ").format(what=what))


def _notation(part: schema.ColumnPart | schema.TargetPart, categories: list[str]) -> Notation:
    notation, what = (
        Notation(**part.get("notation", {})),
        _("the categories of “{name}”").format(name=part["name"]),
    )
    if notation.recipe is not None:
        try:
            list(Recipe.of(**notation.recipe).steps())
        except RulewoodError:
            raise _damaged(_("the recipe of “{name}” is not sound").format(name=part["name"])) from None
    if notation.literal == "boolean":
        _require({*categories} <= {"False", "True"}, _("{what} must be False or True").format(what=what))
    if notation.literal == "number":
        _require(
            all(_NUMBER.fullmatch(c) and isfinite(float(c)) for c in categories),
            _("{what} must be numbers").format(what=what),
        )
    _distinct([*map(notation.native, categories)], what)
    return notation


def _feature(part: schema.ColumnPart) -> Feature:
    name, kind = part["name"], Kind(part["kind"])
    categories, special = part.get("categories", []), part.get("special", [])
    _require(
        not (categories and kind.ordered),
        _("“{name}” holds {kind}s, so it has no categories").format(name=name, kind=_(kind)),
    )
    _require(
        not special or kind is Kind.NUMBER,
        _("“{name}” does not hold numbers, so it has no special codes").format(name=name),
    )
    return Feature(name, kind, (*categories,), (*special,), part["had_blanks"], _notation(part, categories))


def _target(part: schema.TargetPart) -> Target:
    classes, event = part["classes"], part["event"]
    _require(event is None or event in classes, _("the event must be one of the classes"))
    position = None if event is None else classes.index(event)
    return Target(part["name"], (*classes,), position, _notation(part, classes))


def _matrix(rows: list[list[float]], width: int, what: str) -> Array:
    _require(
        {*map(len, rows)} == {width},
        _("every “{what}” must have {width} numbers").format(what=what, width=width),
    )
    return np.array(rows, float)


def _check_partition(conditions: Sequence[Condition], name: str) -> None:
    """Spans must chain from end to end, and a value that one bin lets in must be kept out of its span."""
    spans = sorted(condition.span for condition in conditions if condition.span)
    chained = [span[0] for span in spans] + [inf] == [-inf] + [span[1] for span in spans]
    included = Counter(value for condition in conditions for value in condition.include)
    excluded = Counter(value for condition in conditions for value in condition.exclude)
    sound = chained and included == excluded and sum(condition.blank for condition in conditions) == 1
    _require(
        sound,
        _("the bins of “{name}” must cover every value once, blanks and new ones too").format(name=name),
    )


class _Reader:
    def __init__(self, file: schema.Heading) -> None:
        self.target = _target(file["target"])
        self.features = tuple(map(_feature, file["columns"]))
        _distinct([feature.name for feature in self.features], _("the columns' names"))
        self.positions = {feature.name: i for i, feature in enumerate(self.features)}
        self.codes = [{name: float(i) for i, name in enumerate(f.categories)} for f in self.features]

    def tree(self, file: schema.TreeFile) -> Tree:
        nodes, classes = file["nodes"], self.target.classes
        _require((file["measure"] == "variance") == (not classes), _("the measure does not suit the target"))
        # Breadth-first numbering, with children after their parent, leaves no room for a loop or an orphan.
        children = [child for node in nodes if "split" in node for child in node["split"]["children"]]
        in_order = [0, *children] == [node["id"] for node in nodes] == [*range(len(nodes))]
        downwards = all(node["split"]["children"][0] > node["id"] for node in nodes if "split" in node)
        _require(in_order and downwards, _("the nodes must form one tree, numbered breadth-first from 0"))
        shape = Shape.of(
            [self._split(node["split"], node["id"]) if "split" in node else None for node in nodes]
        )
        answers = [node["answer"] for node in nodes]
        if classes:
            position: dict[Value, int] = {name: i for i, name in enumerate(classes)}
            _require({*answers} <= position.keys(), _("every answer must be one of the classes"))
            answers = [position[answer] for answer in answers]
        _require(str not in map(type, answers), _("every answer must be a number"))
        counts, values = self._counts(nodes), self._values(nodes)
        names = {node["id"]: node["name"] for node in nodes if node.get("name") and "split" not in node}
        return Tree(
            self.features, self.target, shape, counts, values, np.array(answers), file["measure"], names
        )

    def ruleset(self, file: schema.RulesFile) -> RuleSet:
        rules = tuple(tuple(map(self._condition, rule["conditions"])) for rule in file["rules"])
        for rule in rules:
            _distinct([condition.column for condition in rule], _("the columns of a rule"))
        parts = [*file["rules"], file["default"]]
        outcomes: Any = tuple(part["answer"] for part in parts)
        return RuleSet(self.features, self.target, rules, outcomes, self._counts(parts), self._values(parts))

    def binset(self, file: schema.BinsFile) -> BinSet:
        grouped: list[list[schema.BinPart]] = [[] for feature in self.features]
        for part in file["bins"]:
            grouped[self._position(part["condition"]["column"])].append(part)
        _require(len(file["woe_signs"]) == len(grouped) > 0, _("there must be columns, each with a WoE sign"))
        return BinSet(self.target, tuple(map(self._binning, self.features, grouped, file["woe_signs"])))

    def _binning(self, feature: Feature, parts: list[schema.BinPart], sign: int) -> Binning:
        conditions = tuple(self._condition(part["condition"]) for part in parts)
        _check_partition(conditions, feature.name)
        known = {*feature.special, *feature.categories}
        _require(
            all(c.include <= known for c in conditions),
            _("a bin of “{feature}” has an unlisted code").format(feature=feature.name),
        )
        labels, woes = tuple(part["label"] for part in parts), [part["woe"] for part in parts]
        _distinct(labels, _("the labels of “{feature}”").format(feature=feature.name))
        has_woe = len(self.target.classes) == 2
        _require(
            {woe is not None for woe in woes} == {has_woe}, _("bins have WoE just when there are two classes")
        )
        woe = np.array(woes) if has_woe else None
        return Binning(feature, conditions, labels, self._counts(parts), woe, sign)

    def _split(self, part: schema.SplitPart, node: int) -> Split:
        position, width = self._position(part["column"]), len(part["children"])
        ordered = self.features[position].kind.ordered
        ends, groups = part.get("up_to", [None] * width), part.get("routes")
        if (
            len(ends) != width
            or (groups and len(groups) != width)
            or max(part["blank"], part["other"]) >= width
        ):
            raise _damaged(
                _("node {node} does not have {width} branches throughout").format(node=node, width=width)
            )
        highs = tuple(nan if end is None else inf if isinstance(end, str) else end for end in ends)
        cuts = [high for high in highs if high == high]
        if cuts[-1:] != [inf] * ordered or any(low >= high for low, high in pairwise(cuts)):
            raise _damaged(
                _("the intervals of node {node} must rise to “rest”, and categories have none").format(
                    node=node
                )
            )
        self._check_values(cuts[:-1], position)
        routes: dict[Any, int] = {}
        if groups:
            routes = {value: branch for branch, group in enumerate(groups) for value in group}
            _require(
                len(routes) == sum(map(len, groups)),
                _("node {node} sends a value down two branches").format(node=node),
            )
            self._check_values(routes, position)
            routes = routes if ordered else {self.codes[position][name]: to for name, to in routes.items()}
        return Split(position, highs, part["blank"], part["other"], routes)

    def _condition(self, part: schema.ConditionPart) -> Condition:
        position, span = self._position(part["column"]), None
        include, exclude = part.get("include", []), part.get("exclude", [])
        if "span" in part:
            low, high = part["span"]
            span = (-inf if low is None else low, inf if high is None else high)
            ordered = self.features[position].kind.ordered
            _require(
                span[0] < span[1] if ordered else span == EVERYTHING,
                _("“{name}” has a bad span").format(name=part["column"]),
            )
            self._check_values((end for end in span if isfinite(end)), position)
        self._check_values([*include, *exclude], position)
        return Condition.of(part["column"], span, include=include, exclude=exclude, blank=part["blank"])

    def _position(self, name: str) -> int:
        if name not in self.positions:
            raise _damaged(_("“{name}” is tested but is not among the columns").format(name=name))
        return self.positions[name]

    def _check_values(self, values: Iterable[Value], position: int) -> None:
        feature = self.features[position]
        for value in values:
            if isinstance(value, str):
                fits = value in self.codes[position]
            else:
                is_date = feature.kind is Kind.DATE and FIRST_SECOND <= value <= LAST_SECOND
                fits = is_date or feature.kind is Kind.NUMBER
            if not fits:
                raise _damaged(
                    _("{value!r} is not a value of “{feature}”").format(value=value, feature=feature.name)
                )

    def _counts(self, parts: Sequence[schema.Counted]) -> Counts:
        sums = _matrix([part["sums"] for part in parts], len(self.target.classes) or 2, "sums")
        _require(self.target.is_numeric or (sums >= 0).all(), _("a class cannot have a negative weight"))
        rows = np.array([part["rows"] for part in parts], np.int64)
        return Counts(rows, np.array([part["weight"] for part in parts], float), sums)

    def _values(self, parts: Sequence[schema.Fitted]) -> Array:
        values = _matrix([part["values"] for part in parts], len(self.target.classes) or 1, "values")
        if self.target.classes:
            are_shares = ((values >= -1e-9) & (values <= 1 + 1e-9)).all()
            _require(are_shares and np.allclose(values.sum(axis=1), 1), _("probabilities must add up to 1"))
        return values
