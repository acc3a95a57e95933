"""Verify, as its caller sees it."""

import json
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from trees.core.errors import RulewoodError, counted
from trees.core.export import export
from trees.core.export.child import in_child
from trees.core.export.results import Model, alike, one_line
from trees.core.scoring import score
from trees.core.table import Feature, Kind, Table
from trees.core.verify.cases import made_up_rows

_EXPORTS = {"sql": "SQL (SQLite)", "python": "Python"}


@dataclass(frozen=True)
class Difference:
    row: int  # from 1: the table's rows, then the made-up ones
    inputs: dict[str, Any]
    result: str
    expected: Any
    found: Any

    def __str__(self) -> str:
        return f"row {self.row:,}: {self.result} is {self.found!r}, not {self.expected!r}, for {self.inputs}"


@dataclass(frozen=True)
class Check:
    """One export's run."""

    export: str
    rows: int
    agreeing: int = 0
    differences: tuple[Difference, ...] = ()  # the first few
    error: str = ""  # why it could not be written or run

    @property
    def ok(self) -> bool:
        return self.agreeing == self.rows and not self.error

    def __str__(self) -> str:
        if self.error:
            return f"{self.export} could not be run: {self.error}"
        return f"{self.export}: {self.agreeing:,} of {self.rows:,} rows agree."


@dataclass(frozen=True, eq=False)
class Report:
    checks: tuple[Check, ...]
    table_rows: int
    cases: pa.Table  # the made-up rows, then their answers

    @property
    def ok(self) -> bool:
        return all(check.ok for check in self.checks)

    def __str__(self) -> str:
        lines = [
            f"Tried {counted(self.table_rows, 'row')} of the table and {len(self.cases):,} made-up ones."
        ]
        for check in self.checks:
            lines += [str(check), *(f"  {difference}" for difference in check.differences)]
        return "\n".join(map(one_line, lines))


def verify(model: Model, table: Table, *, seconds: float = 600) -> Report:
    """Run the SQL and the Python, in a child process, on the table's rows and on made-up ones."""
    features = model.used_features
    names = [feature.name for feature in features]
    real, cases = _answered(model, table), _answered(model, made_up_rows(model))
    rows = pa.concat_tables([real, cases], promote_options="permissive")
    sources, outcomes = {}, {}
    for format in _EXPORTS:
        try:
            sources[format] = export(model, format)
        except RulewoodError as error:
            outcomes[format] = {"error": str(error)}
    order = rows.replace_schema_metadata({"order": json.dumps({"inputs": names, "sources": sources})})
    stream = pa.BufferOutputStream()
    with pa.ipc.new_stream(stream, order.schema) as writer:
        writer.write_table(order)
    payload = stream.getvalue().to_pybytes()
    outcomes |= json.loads(in_child("trees.core.verify.run:run", payload, seconds=seconds, doing="Verify"))
    checks = (_check(label, len(rows), outcomes[format]) for format, label in _EXPORTS.items())
    return Report(tuple(checks), table.n_rows, cases)


def _check(label: str, rows: int, outcome: dict[str, Any]) -> Check:
    differences = tuple(Difference(**difference) for difference in outcome.pop("differences", ()))
    return Check(label, rows, differences=differences, **outcome)


def _answered(model: Model, table: Table) -> pa.Table:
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
        f"The exports expect a {feature.notation.literal} in “{feature.name}”, not “{category}”."
    )
