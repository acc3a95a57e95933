"""Made-up rows for the places where an export is likeliest to go wrong."""

from collections.abc import Iterator, Sequence
from math import floor, inf, isfinite, nextafter
from typing import Any

import numpy as np
import pyarrow as pa

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.conditions import Condition, Value
from trees.core.data.table import Column, Feature, Kind, Table, number_text
from trees.core.export.code.inputs import Input, inputs_of
from trees.core.models.bins.model import BinSet
from trees.core.models.protocol import Model, alike
from trees.core.models.rules.model import Conjunction, RuleSet
from trees.core.models.tree.model import Tree
from trees.core.models.tree.paths import paths
from trees.core.scoring import score

Cells = list[Value | None]
_UNNAMED = 3  # how many of the known categories that a split does not name are tried there


def made_up_rows(model: Model) -> Table:
    """At and on both sides of every cut; every special code, category and spelling; blank; and new.

    In a tree each row is made to reach the split that it tries.
    """
    inputs = inputs_of(model.used_features)
    probes = {name: _Probe(given) for name, given in inputs.items()}
    if isinstance(model, BinSet):
        tried = [probes[binning.feature.name].values(binning.conditions) for binning in model.binnings]
        rows = [tuple(values[i % len(values)] for values in tried) for i in range(max(map(len, tried)))]
    else:
        rows = [*dict.fromkeys(_rows(model, probes))]
    columns = (_column(given, [row[i] for row in rows]) for i, given in enumerate(inputs.values()))
    return Table(tuple(columns), len(rows))


def _rows(model: Tree | RuleSet, probes: dict[str, "_Probe"]) -> Iterator[tuple[Value | None, ...]]:
    usual = {name: probe.values([])[0] for name, probe in probes.items()}
    yield (None,) * len(probes)
    for path, tested in _places(model):
        row = usual | {condition.column: probes[condition.column].example(condition) for condition in path}
        name = tested[0].column
        yield from (tuple((row | {name: value}).values()) for value in probes[name].values(tested))


def _places(model: Tree | RuleSet) -> Iterator[tuple[Conjunction, Sequence[Condition]]]:
    """The conditions that lead to a test, and those that it chooses between."""
    if isinstance(model, RuleSet):
        return ((rule, [condition]) for rule in model.rules for condition in rule)
    return ((path, edges) for node, path in paths(model) if (edges := model.branches(node)))


class _Probe:
    def __init__(self, given: Input) -> None:
        self.given, self.feature = given, given.feature
        self._examples: dict[Condition, Value | None] = {}
        known = {*self.feature.categories, *self.feature.notation.spellings}
        if given.literal == "boolean":
            self.new = [category for category in ("False", "True") if category not in known]
        else:
            names = (
                number_text(-7777 - i) if given.literal == "number" else "new" + "!" * i
                for i in range(len(known) + 1)
            )
            self.new = [next(name for name in names if name not in known)]
        if given.literal == "text":
            # Near misses, which a database that ignores case or trailing spaces would take for known ones.
            near = (
                c
                for text in self.feature.categories[:2]
                for c in (text.swapcase(), text + " " * (not given.trimmed))
            )
            self.new += [text for text in dict.fromkeys(near) if text not in known]

    def values(self, conditions: Sequence[Condition]) -> Cells:
        named = sorted({value for condition in conditions for value in condition.include | condition.exclude})
        if self.feature.kind.ordered:
            cuts = {end for condition in conditions for end in condition.span or () if isfinite(end)}
            points = sorted({*cuts, *map(float, named), *self.feature.special}) or [0.0]
            around = (value for point in points for value in self._around(point))
            return [*(value for value in around if value not in self.given.blank_codes), None]
        some = dict.fromkeys([*named, *self.feature.categories[: len(named) + _UNNAMED], None])
        spelled = (text for value in some for text in self.given.spellings.get(value, ()))
        return [*spelled, *self.new, None]

    def example(self, condition: Condition) -> Value | None:
        """A value that passes, if there is one."""
        if condition not in self._examples:
            candidates = self.values([condition])
            self._examples[condition] = next(filter(condition.holds, candidates), None)
        return self._examples[condition]

    def _around(self, point: float) -> list[float]:
        if self.feature.kind is Kind.DATE:
            return [float(floor(point) + step) for step in (0, -1, 1)]
        return [*filter(isfinite, (point, nextafter(point, -inf), nextafter(point, inf)))]


def _column(given: Input, cells: Cells) -> Column:
    feature = given.feature
    if feature.kind.ordered:
        return Column(feature.name, feature.kind, np.array(cells, float))
    cells = [None if cell == "" and given.trimmed else cell for cell in cells]
    return Column.of_text(feature.name, pa.array(cells, pa.large_string()), notation=feature.notation)


def answered(model: Model, table: Table) -> pa.Table:
    """The model's inputs as the user's own data has them, then the app's answers."""
    present = [feature.name for feature in model.used_features if feature.name in table]
    results = score(model, table.select(present)).results
    inputs = {feature.name: _native(table, feature) for feature in model.used_features}
    return pa.table(inputs | dict(zip(results.column_names, results.columns, strict=True)))


def _native(table: Table, feature: Feature) -> pa.Array:
    column = table[feature.name]
    cells = column.to_arrow()
    if feature.kind.ordered:
        return cells.cast(pa.string()) if feature.kind is Kind.DATE else cells
    if feature.notation.literal == "text":
        return cells.cast(pa.large_string())
    natives = alike([_parsed(category, feature) for category in column.categories])
    return pa.array(natives).take(cells.indices)


def _parsed(category: str, feature: Feature) -> Any:
    try:
        native = feature.notation.native(category)
        if not isinstance(native, bool) or str(native) == category:
            return native
    except ValueError:
        pass
    raise RulewoodError(
        _("The exports expect a {kind} in “{feature}”, not “{category}”.").format(
            kind=_("boolean") if feature.notation.literal == "boolean" else _("number"),
            feature=feature.name,
            category=category,
        )
    )
