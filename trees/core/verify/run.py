"""The child process of Verify: it runs the exports and compares their answers with the app's."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from math import isclose
from typing import Any

import pyarrow as pa

Row = tuple[Any, ...]
_EXAMPLES = 5
_BATCH = 10_000


def run(payload: bytes) -> bytes:
    """The payload is an Arrow table of the inputs and then the answers, with the sources in its metadata."""
    (order, inputs, answers), outcomes = unpacked(payload), {}
    for format, source in order["sources"].items():
        runner = {"sql": _sql, "python": _python}[format]
        try:
            found = runner(source, inputs, answers.column_names)
            outcomes[format] = compared(
                found,
                lambda row: {n: inputs[n][row].as_py() for n in order["inputs"]},
                answers,
                order["rough"],
            )
        except Exception as error:  # whatever a broken export raises is the finding
            outcomes[format] = {"error": f"{type(error).__name__}: {error}"}
    return json.dumps(outcomes).encode()


def unpacked(payload: bytes) -> tuple[dict[str, Any], pa.Table, pa.Table]:
    """The order, the inputs and the answers."""
    table = pa.ipc.open_stream(payload).read_all()
    order = json.loads(table.schema.metadata[b"order"])
    n_inputs = len(order["inputs"])
    return order, table.select(range(n_inputs)), table.select(range(n_inputs, table.num_columns))


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def module_of(source: str) -> dict[str, Any]:
    module: dict[str, Any] = {}
    exec(compile(source, "model.py", "exec"), module)
    return module


def rows_of(table: pa.Table) -> Iterator[Row]:
    for batch in table.to_batches(_BATCH):
        yield from (
            zip(*(column.to_pylist() for column in batch), strict=True)
            if batch.columns
            else [()] * len(batch)
        )


def _sql(source: str, inputs: pa.Table, results: list[str]) -> Iterator[Row]:
    # The extra column keeps the table legal when the model needs none.
    names = [*inputs.column_names, "_".join(["row", *inputs.column_names])]
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE data ({', '.join(map(quoted, names))})")
        database.executemany(f"INSERT INTO data VALUES ({'?, ' * inputs.num_columns}NULL)", rows_of(inputs))
        yield from (row[len(names) :] for row in database.execute(source))


def _python(source: str, inputs: pa.Table, results: list[str]) -> Iterator[Row]:
    module, names = module_of(source), inputs.column_names
    for row in rows_of(inputs):
        scored = module["score"](dict(zip(names, row, strict=True)))
        yield tuple(scored[name] for name in results)


def compared(
    found: Iterator[Row], row_at: Callable[[int], dict[str, Any]], answers: pa.Table, rough: list[str]
) -> dict[str, Any]:
    """Exactly, as the exports write every number in full. Only `exp` differs in its last digits: `rough`."""

    def differs(name: str, ours: Any, theirs: Any) -> bool:
        return not isclose(ours, theirs, rel_tol=1e-12) if name in rough else ours != theirs

    agreeing, differences = 0, list[dict[str, Any]]()
    for number, (theirs, ours) in enumerate(zip(found, rows_of(answers), strict=True)):
        cells = () if theirs == ours else zip(answers.column_names, ours, theirs, strict=True)
        if not (wrong := [cell for cell in cells if differs(*cell)]):
            agreeing += 1
        elif len(differences) < _EXAMPLES:
            result, expected, got = wrong[0]
            row = {
                name: None if cell != cell else cell for name, cell in row_at(number).items()
            }  # JSON has no NaN
            differences.append(
                {"row": number + 1, "inputs": row, "result": result, "expected": expected, "found": got}
            )
    return {"agreeing": agreeing, "differences": differences}
