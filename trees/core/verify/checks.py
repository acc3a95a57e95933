"""Verify, as its caller sees it."""

import json
from collections import ChainMap
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from operator import call
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa

from trees.core.base.child import in_child
from trees.core.base.errors import RulewoodError, counted, listed
from trees.core.base.formatting import one_line
from trees.core.base.i18n import _
from trees.core.base.threads import in_parallel
from trees.core.data.features import Feature
from trees.core.data.table import Table
from trees.core.derive import SUPPLY, to_be_supplied
from trees.core.derive.recipes import recipes_in
from trees.core.export import export
from trees.core.export.code import sql
from trees.core.export.code.remarks import refusal
from trees.core.models.protocol import Logistic, Model, named_outputs
from trees.core.verify.cases import answered, inputs_for, made_up_rows
from trees.core.verify.original import Original

Writers = dict[str, Callable[[], str | bytes]]
_EXPORTS = {"sql": "SQL (SQLite)", "python": "Python"}
_ON_THE_FILE = {"sql": "SQL (SQLite)", "duckdb": "SQL (DuckDB)", "python": "Python (pandas)"}
_RUN_TWICE = 100_000  # rows. More are run only as the file has them, and not also as the app does
_LEAST_SECONDS, _ROWS_A_SECOND = 600, 3_000
_CHILD_COST = 10**7  # starting a process takes as long as this many cells of other work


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
    refused: tuple[str, ...] = ()  # columns that it names in an error as the file has them, so were prepared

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
    supplied: tuple[str, ...] = ()  # derived columns that some export was given
    lacking: tuple[str, ...] = ()  # their sources that the table does not have
    derived: str = "compute"

    @property
    def ok(self) -> bool:
        return all(check.ok for check in self.checks)

    @property
    def notes(self) -> list[str]:
        return [*self._refusals, *self._derived]

    @property
    def _derived(self) -> list[str]:
        if self.lacking:
            said = _("The file lacks {sources}, so the exports were run with their derived columns supplied.")
            return [said.format(sources=listed(self.lacking, 20))]
        said = _("SQLite cannot compute {names}, so it was given the app’s values.")
        if self.derived == SUPPLY:
            said = _("The exports were given the app’s values of {names}.")
        return [said.format(names=listed(self.supplied, 20))] if self.supplied else []

    @property
    def _refusals(self) -> list[str]:
        """The columns that need work before an export takes them."""
        if not (names := dict.fromkeys(name for check in self.checks for name in check.refused)):
            return []
        said = _(
            "On the original file, an export stops with an error at {names}. Prepare such a column as the "
            "top of the export says. The rows above were compared after that was done."
        )
        return [said.format(names=listed(names, 20))]

    def __str__(self) -> str:
        lines = [
            _("Tried {rows} of the table and {count:,} made-up ones.").format(
                rows=counted(self.table_rows, "row"), count=len(self.cases)
            )
        ]
        for check in self.checks:
            lines += [str(check), *(f"  {difference}" for difference in check.differences)]
        return "\n".join(map(one_line, [*lines, *self.notes]))


def verify(
    model: Model,
    table: Table | None,
    *,
    original: Original | None = None,
    appended: Iterable[Original] = (),
    derived: str = "compute",
    seconds: float | None = None,
) -> Verification:
    """Run the SQL and the Python, in a child process, on the table's rows and on made-up ones.

    They are also run on the `original` file, and on those `appended`, with pandas' and DuckDB's types.
    `derived` is the exports' option. They are given the derived columns if the table lacks a source.
    """
    sources = to_be_supplied(model.used_features, "duckdb")
    lacking = [] if table is None else [source.name for source in sources if source.name not in table]
    derived = SUPPLY if lacking else derived
    features = inputs_for(model, derived)
    cases = answered(model, made_up_rows(model, derived), derived)
    options: dict[str, Any] = {}
    if recipes_in(model.used_features):
        options = {"columns": [feature.name for feature in features], "derived": derived}
    writers: Writers = {format: partial(export, model, format, **options) for format in _EXPORTS}
    with_duckdb = writers | {"duckdb": partial(sql.write, model, "duckdb", **options)}
    n_rows = 0 if table is None else table.n_rows
    seconds = seconds or max(_LEAST_SECONDS, n_rows // _ROWS_A_SECOND)
    on_the_file = partial(_on_the_file, model, derived=derived, writers=with_duckdb, seconds=seconds)
    on_the_table = partial(
        _on_the_table, model, cases=cases, derived=derived, writers=writers, seconds=seconds
    )
    if original and original.has_any(features) and _RUN_TWICE < n_rows == original.reading.table.n_rows:
        title = _("{export} on the made-up rows")
        checks = [replace(one, export=title.format(export=one.export)) for one in on_the_table(None)]
        checks += on_the_file(original)
    else:
        runs = [partial(on_the_table, table), *([partial(on_the_file, original)] if original else [])]
        checks = [*chain(*in_parallel(call, runs, _CHILD_COST))]
    checks += chain(*map(on_the_file, appended))
    given = (f.name for f in features if f.notation.recipe)
    return Verification(tuple(checks), n_rows, cases, (*given,), (*lacking,), derived)


def _on_the_table(
    model: Model, table: Table | None, cases: pa.Table, derived: str, writers: Writers, seconds: float
) -> list[Check]:
    real = cases[:0] if table is None else answered(model, table, derived)
    rows = pa.concat_tables([real, cases], promote_options="permissive")
    outcomes = _run("typed", model, inputs_for(model, derived), rows, writers, {}, seconds)
    return [_check(label, len(rows), outcomes[format]) for format, label in _EXPORTS.items()]


def _on_the_file(
    model: Model, original: Original, derived: str, writers: Writers, seconds: float
) -> list[Check]:
    features = inputs_for(model, derived)
    if not original.has_any(features):
        return []
    rows = answered(model, original.reading.table, derived)
    with TemporaryDirectory(prefix="rulewood-") as folder:
        order = original.copy(features, Path(folder))
        order["texts"] = [feature.name for feature in features if not feature.kind.ordered]
        order["marks"] = {feature.name: _marks(feature.name) for feature in features}
        outcomes = _run("loaded", model, features, rows, writers, order, seconds)
    title = _("{export} on {file}") if original.name else _("{export} on the original file")
    return [
        _check(title.format(export=label, file=original.name), len(rows), outcomes[key])
        for key, label in _ON_THE_FILE.items()
    ]


def _marks(name: str) -> list[str]:
    """How the exports' errors name a column."""
    return [refusal(name), f"{name!r} cannot be", f"{name!r} has blanks"]


def _run(
    module: str,
    model: Model,
    features: list[Feature],
    rows: pa.Table,
    writers: Writers,
    order: dict[str, Any],
    seconds: float,
) -> dict[str, Any]:
    sources, outcomes = {}, {}
    for key, write in writers.items():
        try:
            sources[key] = write()
        except RulewoodError as error:
            outcomes[key] = {"error": str(error)}
    inputs = [feature.name for feature in features]
    rough = [name for name, output in named_outputs(model, inputs).items() if isinstance(output, Logistic)]

    def run(some: dict[str, Any]) -> Any:
        payload = _packed(rows, order | {"inputs": inputs, "sources": some, "rough": rough})
        return json.loads(
            in_child(f"trees.core.runners.{module}:run", payload, seconds=seconds, doing=_("Verify"))
        )

    # Python takes as long as both databases, so on many rows it is worth a process of its own.
    apart = {"python": sources.pop("python")} if len(rows) > _RUN_TWICE and "python" in sources else {}
    return dict(ChainMap(outcomes, *in_parallel(run, filter(None, [apart, sources]), _CHILD_COST)))


def _packed(rows: pa.Table, order: dict[str, Any]) -> memoryview:
    rows = rows.replace_schema_metadata({"order": json.dumps(order)})
    stream = pa.BufferOutputStream()
    with pa.ipc.new_stream(stream, rows.schema) as writer:
        writer.write_table(rows)
    return memoryview(stream.getvalue())


def _check(label: str, rows: int, outcome: dict[str, Any]) -> Check:
    differences = tuple(Difference(**difference) for difference in outcome.pop("differences", ()))
    return Check(label, rows, differences=differences, refused=tuple(outcome.pop("refused", ())), **outcome)
