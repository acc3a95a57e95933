"""What Verify's child processes share. They work in batches, so that Python's own loops do the most."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from functools import partial
from math import isclose
from operator import eq, itemgetter
from typing import Any

import pyarrow as pa

Batch = list[list[Any]]  # the cells of BATCH_ROWS rows, or of the last ones, column by column
RowAt = Callable[[int], dict[str, Any]]  # a row's inputs
BATCH_ROWS = 4_000
_EXAMPLES = 5
_close = partial(isclose, rel_tol=1e-12)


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


def parts_of(table: pa.Table) -> Iterator[pa.Table]:
    # A table without columns is not cut off at its end.
    return (table.slice(at, min(BATCH_ROWS, len(table) - at)) for at in range(0, len(table), BATCH_ROWS))


def cells_of(table: pa.Table) -> Batch:
    return [column.to_pylist() for column in table.columns]


def batches_of(table: pa.Table) -> Iterator[Batch]:
    return map(cells_of, parts_of(table))


def fetched(database: sqlite3.Connection, source: str, n_inputs: int) -> Iterator[Batch]:
    """The query's results. They follow the table's own columns, which a view spares fetching."""
    try:
        database.execute(f"CREATE VIEW scored AS {source}")
        columns = database.execute("SELECT * FROM scored LIMIT 0").description[n_inputs:]
        query = database.execute(f"SELECT {', '.join(quoted(column[0]) for column in columns)} FROM scored")
        first = 0
    except sqlite3.Error:  # it is broken, or so deep that the view is one level too many
        query, first = database.execute(source), n_inputs
    while rows := query.fetchmany(BATCH_ROWS):
        yield [[*map(itemgetter(place), rows)] for place in range(first, len(rows[0]))]


def compared(found: Iterator[Batch], row_at: RowAt, answers: pa.Table, rough: list[str]) -> dict[str, Any]:
    """Exactly, as the exports write every number in full. Only `exp` differs in its last digits: `rough`."""
    agreeing, differences = len(answers), list[dict[str, Any]]()
    for number, (theirs, ours) in enumerate(zip(found, batches_of(answers), strict=True)):
        wrong: dict[int, dict[str, Any]] = {}  # each row's first
        for name, expected, got in zip(answers.column_names, ours, theirs, strict=True):
            for row in _differing(expected, got, _close if name in rough else eq):
                wrong.setdefault(row, {"result": name, "expected": expected[row], "found": got[row]})
        agreeing -= len(wrong)
        for row in sorted(wrong)[: _EXAMPLES - len(differences)]:
            cells = row_at(place := number * BATCH_ROWS + row)
            inputs = {name: None if cell != cell else cell for name, cell in cells.items()}  # JSON has no NaN
            differences.append({"row": place + 1, "inputs": inputs, **wrong[row]})
    return {"agreeing": agreeing, "differences": differences}


def _differing(ours: list[Any], theirs: list[Any], agree: Callable[[Any, Any], bool]) -> list[int]:
    if ours == theirs:
        return []
    return [row for row, pair in enumerate(zip(ours, theirs, strict=True)) if not agree(*pair)]
