"""Verify, as its caller sees it."""

import json
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from trees.core.base.child import in_child
from trees.core.base.errors import RulewoodError, counted
from trees.core.base.formatting import one_line
from trees.core.base.i18n import _
from trees.core.data.table import Table
from trees.core.export import export
from trees.core.models.protocol import Logistic, Model, named_outputs
from trees.core.verify.cases import answered, made_up_rows

_EXPORTS = {"sql": "SQL (SQLite)", "python": "Python"}


@dataclass(frozen=True)
class Difference:
    row: int  # from 1: the table's rows, then the made-up ones
    inputs: dict[str, Any]
    result: str
    expected: Any
    found: Any

    def __str__(self) -> str:
        return _("row {row:,}: {result} is {found!r}, not {expected!r}, for {inputs}").format(
            row=self.row, result=self.result, found=self.found, expected=self.expected, inputs=self.inputs
        )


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
            return _("{export} could not be run: {error}").format(export=self.export, error=self.error)
        return _("{export}: {agreeing:,} of {rows:,} rows agree.").format(
            export=self.export, agreeing=self.agreeing, rows=self.rows
        )


@dataclass(frozen=True, eq=False)
class Verification:
    checks: tuple[Check, ...]
    table_rows: int
    cases: pa.Table  # the made-up rows, then their answers

    @property
    def ok(self) -> bool:
        return all(check.ok for check in self.checks)

    def __str__(self) -> str:
        lines = [
            _("Tried {rows} of the table and {count:,} made-up ones.").format(
                rows=counted(self.table_rows, "row"), count=len(self.cases)
            )
        ]
        for check in self.checks:
            lines += [str(check), *(f"  {difference}" for difference in check.differences)]
        return "\n".join(map(one_line, lines))


def verify(model: Model, table: Table | None, *, seconds: float = 600) -> Verification:
    """Run the SQL and the Python, in a child process, on the table's rows and on made-up ones."""
    features = model.used_features
    names = [feature.name for feature in features]
    cases = answered(model, made_up_rows(model))
    real = cases[:0] if table is None else answered(model, table)
    rows = pa.concat_tables([real, cases], promote_options="permissive")
    sources, outcomes = {}, {}
    for format in _EXPORTS:
        try:
            sources[format] = export(model, format)
        except RulewoodError as error:
            outcomes[format] = {"error": str(error)}
    rough = [name for name, output in named_outputs(model).items() if isinstance(output, Logistic)]
    asked = {"inputs": names, "sources": sources, "rough": rough}
    order = rows.replace_schema_metadata({"order": json.dumps(asked)})
    stream = pa.BufferOutputStream()
    with pa.ipc.new_stream(stream, order.schema) as writer:
        writer.write_table(order)
    payload = stream.getvalue().to_pybytes()
    outcomes |= json.loads(in_child("trees.core.verify.run:run", payload, seconds=seconds, doing=_("Verify")))
    checks = (_check(label, len(rows), outcomes[format]) for format, label in _EXPORTS.items())
    return Verification(tuple(checks), len(real), cases)


def _check(label: str, rows: int, outcome: dict[str, Any]) -> Check:
    differences = tuple(Difference(**difference) for difference in outcome.pop("differences", ()))
    return Check(label, rows, differences=differences, **outcome)
