"""Made-up rows for the places where an export is likeliest to go wrong."""

from collections.abc import Iterable, Sequence
from math import floor, inf, isfinite, nextafter
from typing import Any

import numpy as np
import pyarrow as pa

from trees.core.base.errors import RulewoodError
from trees.core.base.formatting import number_text
from trees.core.base.i18n import _
from trees.core.data.conditions import Condition, Value
from trees.core.data.floats import unwidened
from trees.core.data.table import Column, Feature, Kind, Table
from trees.core.derive import to_be_supplied, with_derived
from trees.core.export.code.inputs import Input, inputs_of
from trees.core.models.protocol import Decision, Model, alike
from trees.core.scoring import score

Cells = list[Value | None]
Row = dict[str, Value | None]
_MIXTURES = 5_000
_UNNAMED = 3  # how many of the known categories that a split does not name are tried there


def made_up_rows(model: Model) -> Table:
    """At and on both sides of every cut; every special code, category and spelling; blank; and new.

    Each row is made to reach the fork that it tries. Decisions on different columns share their rows.
    """
    rows = _all_rows(model.decisions(), inputs_of(model.used_features))
    return _table(rows, model.used_features)


def _table(rows: list[Row], features: Iterable[Feature]) -> Table:
    inputs = inputs_of(to_be_supplied(features))
    columns = (_column(given, [row.get(name) for row in rows]) for name, given in inputs.items())
    return Table(tuple(columns), len(rows))


def _all_rows(decisions: Sequence[Decision], inputs: dict[str, Input]) -> list[Row]:
    probes = {name: _Probe(given) for name, given in inputs.items()}
    rows: list[Row] = []
    taken: set[str] = set()
    start = 0
    for decision in decisions:
        if taken & decision.by_name.keys():
            start, taken = len(rows), set()
        taken |= decision.by_name.keys()
        for place, row in enumerate(_rows(decision, probes), start):
            if place == len(rows):
                rows.append({})
            rows[place] |= row
    for given in inputs.values():
        if given.total:
            own = _all_rows([term.decision for term in given.total.terms], given.sources)
            rows = [*_with_sources(rows, given.feature, own), *own]
    return rows


def _with_sources(rows: list[Row], total: Feature, own: list[Row]) -> Iterable[Row]:
    """In place of a total, cells that give the nearest on either side, found by mixing its `own` rows."""
    random, names = np.random.default_rng(0), [source.name for source in to_be_supplied([total])]
    picks = random.integers(len(own), size=(_MIXTURES, len(names))).tolist()
    mixed = [{name: own[i].get(name) for name, i in zip(names, some, strict=True)} for some in picks]
    totals, first = np.unique(
        with_derived(_table(mixed, [total]), [total])[total.name].values, return_index=True
    )
    found: list[Row] = []
    for row in rows:
        place = np.searchsorted(totals, row.pop(total.name, None) or 0)
        found += (mixed[i] | row for i in first[max(0, place - 1) : place + 1])
    return {tuple(row.items()): row for row in found}.values()


def _rows(decision: Decision, probes: dict[str, "_Probe"]) -> Iterable[Row]:
    usual = {name: probes[name].values([])[0] for name in decision.by_name}
    rows: list[Row] = [dict.fromkeys(usual)]
    for path, tested in decision.forks():
        row = usual | {condition.column: probes[condition.column].example(condition) for condition in path}
        name = tested[0].column
        rows += (row | {name: value} for value in probes[name].values(tested))
    return {tuple(row.values()): row for row in rows}.values()


class _Probe:
    def __init__(self, given: Input) -> None:
        self.given, self.feature = given, given.feature
        self._examples: dict[Condition, Value | None] = {}
        known = {*self.feature.categories, *self.feature.spellings}
        names = (
            number_text(-7777 - i) if given.form == "code" else "new" + "!" * i for i in range(len(known) + 1)
        )
        self.new = [next(name for name in names if name not in known)]
        if self.feature.notation.literal == "boolean":
            self.new = [category for category in ("False", "True") if category not in known]
        elif given.form != "code":
            # Near misses, which a database that ignores case or trailing spaces would take for known ones.
            near = (
                c
                for text in self.feature.categories[:2]
                for c in (text.swapcase(), text if given.trimmed else f"{text} ")
            )
            self.new += [text for text in dict.fromkeys(near) if text not in known | self.feature.doubtful]

    def values(self, conditions: Sequence[Condition]) -> Cells:
        named = sorted({value for condition in conditions for value in condition.include | condition.exclude})
        if self.feature.kind.ordered:
            cuts = {end for condition in conditions for end in condition.span or () if isfinite(end)}
            points = sorted({*cuts, *map(float, named), *self.feature.special}) or [0.0]
            around = (value for point in points for value in self._around(point))
            if self.feature.notation.narrow:  # as the app would read them
                around = (value for value in unwidened(np.array([*around])).tolist())
            return [*(value for value in around if value not in self.given.blank_codes), None]
        some = dict.fromkeys([*named, *self.feature.categories[: len(named) + _UNNAMED], None])
        if self.feature.notation.literal == "boolean":
            return [*filter(None, some), *self.new, None]
        spelled = (text for value in some for text in self.given.spellings.get(value, ()))
        return [*spelled, *self.new, None]

    def example(self, condition: Condition) -> Value | None:
        """A value that passes, if there is one."""
        if condition not in self._examples:
            candidates = self.values([condition])
            self._examples[condition] = next((c for c in candidates if condition.holds(self._meant(c))), None)
        return self._examples[condition]

    def _meant(self, cell: Value | None) -> Value | None:
        return (self.feature.meaning(cell) or None) if isinstance(cell, str) and cell else cell

    def _around(self, point: float) -> list[float]:
        if self.feature.kind is Kind.DATE:
            return [float(floor(point) + step) for step in (0, -1, 1)]
        return [*filter(isfinite, (point, nextafter(point, -inf), nextafter(point, inf)))]


def _column(given: Input, cells: Cells) -> Column:
    feature = given.feature
    if feature.kind.ordered:
        return Column(feature.name, feature.kind, np.array(cells, float), notation=feature.notation)
    cells = [None if cell == "" and given.trimmed else cell for cell in cells]
    return Column.of_text(feature.name, pa.array(cells, pa.large_string()), notation=feature.notation)


def answered(model: Model, table: Table) -> pa.Table:
    """The model's inputs as the user's own data has them, then the app's answers."""
    features = to_be_supplied(model.used_features)
    table = with_derived(table, features)
    results = score(model, table.select(f.name for f in features if f.name in table)).results
    inputs = {feature.name: _native(table, feature) for feature in features}
    return pa.table(inputs | dict(zip(results.column_names, results.columns, strict=True)))


def _native(table: Table, feature: Feature) -> pa.Array:
    column = table[feature.name]
    cells = column.to_arrow()
    if feature.kind.ordered:
        return cells.cast(pa.string()) if feature.kind is Kind.DATE else cells
    odd_words = feature.yes_no and not {*column.categories} <= {"False", "True"}
    if feature.notation.literal == "text" or odd_words:
        return cells.cast(pa.large_string())
    natives = alike([_parsed(category, feature) for category in column.categories])
    return pa.array(natives).take(cells.indices)


def _parsed(category: str, feature: Feature) -> Any:
    try:
        return feature.notation.native(category)
    except ValueError:
        message = _("The exports expect a number in “{feature}”, not “{category}”.")
        raise RulewoodError(message.format(feature=feature.name, category=category)) from None
