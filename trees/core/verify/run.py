"""The child process of Verify: it runs the exports and compares their answers with the app's."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from math import isclose
from typing import Any

import pyarrow as pa

Row = tuple[Any, ...]
_EXAMPLES = 5
_BATCH = 10_000


def run(payload: bytes) -> bytes:
    """The payload is an Arrow table of the inputs and then the answers, with the sources in its metadata."""
    table = pa.ipc.open_stream(payload).read_all()
    order = json.loads(table.schema.metadata[b"order"])
    n_inputs, outcomes = len(order["inputs"]), {}
    inputs, answers = table.select(range(n_inputs)), table.select(range(n_inputs, table.num_columns))
    for format, source in order["sources"].items():
        runner = {"sql": _sql, "python": _python}[format]
        try:
            found = runner(source, inputs, answers.column_names)
            outcomes[format] = _compared(found, inputs, answers, order["rough"])
        except Exception as error:  # whatever a broken export raises is the finding
            outcomes[format] = {"error": f"{type(error).__name__}: {error}"}
    return json.dumps(outcomes).encode()


def _rows(table: pa.Table) -> Iterator[Row]:
    for batch in table.to_batches(_BATCH):
        yield from (
            zip(*(column.to_pylist() for column in batch), strict=True)
            if batch.columns
            else [()] * len(batch)
        )


def _sql(source: str, inputs: pa.Table, results: list[str]) -> Iterator[Row]:
    # The extra column keeps the table legal when the model needs none.
    names = [*inputs.column_names, "_".join(["row", *inputs.column_names])]
    quoted = ", ".join('"' + name.replace('"', '""') + '"' for name in names)
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE data ({quoted})")
        database.executemany(f"INSERT INTO data VALUES ({'?, ' * inputs.num_columns}NULL)", _rows(inputs))
        yield from (row[len(names) :] for row in database.execute(source))


def _python(source: str, inputs: pa.Table, results: list[str]) -> Iterator[Row]:
    module: dict[str, Any] = {}
    exec(compile(source, "model.py", "exec"), module)
    names = inputs.column_names
    for row in _rows(inputs):
        scored = module["score"](dict(zip(names, row, strict=True)))
        yield tuple(scored[name] for name in results)


def _compared(found: Iterator[Row], inputs: pa.Table, answers: pa.Table, rough: list[str]) -> dict[str, Any]:
    """Exactly, as the exports write every number in full. Only `exp` differs in its last digits: `rough`."""

    def differs(name: str, ours: Any, theirs: Any) -> bool:
        return not isclose(ours, theirs, rel_tol=1e-12) if name in rough else ours != theirs

    agreeing, differences = 0, list[dict[str, Any]]()
    for number, (theirs, ours) in enumerate(zip(found, _rows(answers), strict=True)):
        cells = () if theirs == ours else zip(answers.column_names, ours, theirs, strict=True)
        if not (wrong := [cell for cell in cells if differs(*cell)]):
            agreeing += 1
        elif len(differences) < _EXAMPLES:
            result, expected, got = wrong[0]
            row = {name: inputs[name][number].as_py() for name in inputs.column_names}
            differences.append(
                {"row": number + 1, "inputs": row, "result": result, "expected": expected, "found": got}
            )
    return {"agreeing": agreeing, "differences": differences}
