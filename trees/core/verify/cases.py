"""Made-up rows for the places where an export is likeliest to go wrong."""

from collections.abc import Iterable, Sequence
from typing import Any

import pyarrow as pa

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.conditions import Condition
from trees.core.data.features import Feature, Kind
from trees.core.data.table import Table
from trees.core.derive import to_be_supplied, with_derived
from trees.core.export.code.inputs import Input, engine_for, inputs_of, supplied
from trees.core.models.protocol import Decision, Lookup, Model, Sum, alike
from trees.core.scoring import score
from trees.core.verify.probes import Probe, Row, table_of
from trees.core.verify.sources import Sources, edge_rows


def made_up_rows(model: Model, derived: str = "compute") -> Table:
    """At and on both sides of every cut; every special code, category and spelling; blank; and new.

    Each row is made to reach the fork that it tries. Decisions on different columns share their rows.
    A derived column is tried through its sources.
    """
    inputs = inputs_of(model.used_features, engine_for("duckdb", derived))  # which computes every kind
    return table_of(_all_rows(model.decisions(), inputs), inputs)


def _all_rows(decisions: Sequence[Decision], inputs: dict[str, Input]) -> list[Row]:
    probes = {name: Probe(given) for name, given in inputs.items()}
    rows: list[Row] = []
    taken: set[str] = set()
    start = 0
    for decision in decisions:
        own = {given.feature.name for given in supplied({name: inputs[name] for name in decision.by_name})}
        if taken & own:
            start, taken = len(rows), set()
        taken |= own
        for place, row in enumerate(_rows(decision, probes), start):
            if place == len(rows):
                rows.append({})
            rows[place] |= row
    tested = [condition for decision in decisions for _path, fork in decision.forks() for condition in fork]
    return _raw(rows, inputs, tested)


def _raw(rows: list[Row], inputs: dict[str, Input], tested: Sequence[Condition]) -> list[Row]:
    """With sources in the place of each derived column, and then the rows that try its recipe.

    Where two columns want different cells in a source, the later has its way.
    """
    sources, more = {}, []
    for name, given in inputs.items():
        if given.computed:
            conditions = [condition for condition in tested if condition.column == name]
            more += (own := _recipe_rows(given, conditions))
            sources[name] = Sources(given, own, conditions)
    if not sources:
        return rows

    def raw(row: Row) -> Row:
        parts = (
            sources[name].cells_for(cell) if name in sources else {name: cell} for name, cell in row.items()
        )
        return {name: cell for part in parts for name, cell in part.items()}

    return [*{frozenset(row.items()): row for row in (*map(raw, rows), *more)}.values()]


def _recipe_rows(given: Input, tested: Sequence[Condition]) -> list[Row]:
    if isinstance(given.computed, Lookup | Sum):
        return _all_rows([term.decision for term in given.computed.terms], given.sources)
    return _raw(edge_rows(given, tested), given.sources, ())


def _rows(decision: Decision, probes: dict[str, Probe]) -> Iterable[Row]:
    """The column that a row tries is its last."""
    usual = {name: probes[name].values([])[0] for name in decision.by_name}
    rows: list[Row] = [dict.fromkeys(usual)]
    for path, tested in decision.forks():
        on_path = {condition.column: probes[condition.column].example(condition) for condition in path}
        row = {name: value for name, value in usual.items() if name not in on_path} | on_path
        row.pop(name := tested[0].column)
        rows += (row | {name: value} for value in probes[name].values(tested))
    return {frozenset(row.items()): row for row in rows}.values()


def inputs_for(model: Model, derived: str = "compute") -> list[Feature]:
    """The columns that any of the exports that Verify runs will read."""
    engines = (engine_for(engine, derived) for engine in ("duckdb", "python", "sqlite"))
    return [*{f.name: f for engine in engines for f in to_be_supplied(model.used_features, engine)}.values()]


def answered(model: Model, table: Table, derived: str = "compute") -> pa.Table:
    """The model's inputs as the user's own data has them, then the app's answers."""
    features = inputs_for(model, derived)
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
