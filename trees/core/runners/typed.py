"""The child process of Verify: it runs the exports and compares their answers with the app's."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import repeat
from operator import itemgetter
from typing import Any

import pyarrow as pa

from trees.core.runners.comparing import (
    Batch,
    cells_of,
    compared,
    fetched,
    module_of,
    parts_of,
    quoted,
    unpacked,
)

_INSERTED_CELLS = 999  # by one statement, which any SQLite allows. A statement for each row is slower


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


def _sql(source: str, inputs: pa.Table, results: list[str]) -> Iterator[Batch]:
    # The extra column keeps the table legal when the model needs none.
    names = [*inputs.column_names, "_".join(["row", *inputs.column_names])]
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE data ({', '.join(map(quoted, names))})")
        for part in parts_of(inputs):
            _insert(database, part)
        yield from fetched(database, source, len(names))


def _insert(database: sqlite3.Connection, rows: pa.Table) -> None:
    width = rows.num_columns
    cells: list[Any] = [None] * (len(rows) * width)
    for place, column in enumerate(cells_of(rows)):
        cells[place::width] = column
    step = _INSERTED_CELLS // (width + 1) or 1
    for start in range(0, len(rows), step):
        values = ", ".join([f"({'?, ' * width}NULL)"] * min(step, len(rows) - start))
        database.execute(f"INSERT INTO data VALUES {values}", cells[start * width : (start + step) * width])


def _python(source: str, inputs: pa.Table, results: list[str]) -> Iterator[Batch]:
    score, names = module_of(source)["score"], inputs.column_names
    for part in parts_of(inputs):
        rows = zip(*cells_of(part), strict=True) if names else repeat((), len(part))
        scored = [*map(score, map(dict, map(zip, repeat(names), rows)))]
        yield [[*map(itemgetter(name), scored)] for name in results]
