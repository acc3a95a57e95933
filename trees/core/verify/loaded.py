"""The child process that loads the user's own file with pandas and DuckDB, and runs the exports on it."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from decimal import Decimal
from functools import partial
from typing import Any

import duckdb
import pandas as pd
import pyarrow as pa

from trees.core.verify.run import Row, compared, module_of, quoted, rows_of, unpacked

Order = dict[str, Any]
Ran = tuple[Callable[[int], dict[str, Any]], Iterator[Row]]  # a row's inputs, and every row's results
# Runs a source with the named columns as they were loaded, and the others as the app has them.
Runner = Callable[[str, Order, pa.Table, list[str]], Ran]


def run(payload: bytes) -> bytes:
    """The payload is as for `run.run`, and its order also says how to load the file."""
    order, inputs, answers = unpacked(payload)
    outcomes = {
        engine: _outcome(_RUNNERS[engine], source, order, inputs, answers)
        for engine, source in order["sources"].items()
    }
    return json.dumps(outcomes, default=str).encode()


def _outcome(
    runner: Runner, source: str, order: Order, inputs: pa.Table, answers: pa.Table
) -> dict[str, Any]:
    """A column that is refused by name is replaced by the app's, so that the others are still tried."""
    loaded, refused = [*order["columns"]], list[str]()
    while True:
        try:
            row_at, found = runner(source, order, inputs, loaded)
            return compared(found, row_at, answers, order["rough"]) | {"refused": refused}
        except Exception as error:  # whatever a broken export raises is the finding
            named = [name for name in loaded if any(mark in str(error) for mark in order["marks"][name])]
            if not named:
                return {"error": f"{type(error).__name__}: {error}"}
            loaded.remove(named[0])
            refused.append(named[0])


def _frame(order: Order, inputs: pa.Table, loaded: list[str], words: tuple[str, ...] = ()) -> pd.DataFrame:
    """In the columns named by `words`, NA and the like are not blanks."""
    path, own = order["path"], order["columns"]
    if path.endswith(".parquet"):
        read = pd.read_parquet(path)
    else:
        options = {"sep": ";", "decimal": order["decimal"], "low_memory": False}
        read = pd.read_csv(path, parse_dates=order["dates"], date_format="ISO8601", **options)
        if kept := [own[name] for name in words]:
            read[kept] = pd.read_csv(path, usecols=kept, keep_default_na=False, na_values=[""], **options)[
                kept
            ]
    columns = {n: read[own[n]] if n in loaded else _series(inputs[n]) for n in inputs.column_names}
    return pd.DataFrame(columns, index=read.index)


def _series(cells: pa.ChunkedArray) -> "pd.Series[Any]":
    return pd.Series(cells.to_pylist(), dtype=object)


def _row_at(frame: pd.DataFrame, row: int) -> dict[str, Any]:
    cells = frame[row : row + 1].to_dict("records")[0]
    return {str(name): None if pd.isna(cell) else cell for name, cell in cells.items()}


def _python(source: str, order: Order, inputs: pa.Table, loaded: list[str]) -> Ran:
    frame, module = _frame(order, inputs, loaded), module_of(source)
    for name in module["SWALLOWED"].keys() - loaded:  # as its refusal advises
        frame[name] = frame[name].fillna("")
    found = module["score"](frame).astype(object)
    return partial(_row_at, frame), found.where(found.notna(), None).itertuples(index=False, name=None)


def _sqlite(source: str, order: Order, inputs: pa.Table, loaded: list[str]) -> Ran:
    frame = _frame(order, inputs, loaded, tuple(name for name in order["texts"] if name in loaded))
    for name in frame.columns[frame.dtypes == "object"]:
        frame[name] = frame[name].map(lambda cell: float(cell) if isinstance(cell, Decimal) else cell)

    def results() -> Iterator[Row]:
        with closing(sqlite3.connect(":memory:")) as database:
            frame.to_sql("data", database, index=False, chunksize=10_000)
            yield from (row[frame.shape[1] :] for row in database.execute(source))

    return partial(_row_at, frame), results()


def _duckdb(source: str, order: Order, inputs: pa.Table, loaded: list[str]) -> Ran:
    path, own, names = order["path"], order["columns"], inputs.column_names
    with duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False}) as database:
        if path.endswith(".parquet"):
            database.read_parquet(path).create("raw")
        else:
            database.read_csv(path, sep=";", header=True, decimal=order["decimal"], sample_size=-1).create(
                "raw"
            )
        database.register("clean", inputs)
        columns = (
            f"{'raw.' + own[n] if n in loaded else 'clean.' + quoted(n)} AS {quoted(n)}" for n in names
        )
        database.execute(f"CREATE TABLE data AS SELECT {', '.join(columns)} FROM raw POSITIONAL JOIN clean")
        found: pa.Table = database.sql(source).to_arrow_table()
    results = found.select(range(len(names), found.num_columns))
    return lambda row: found.select(range(len(names))).slice(row, 1).to_pylist()[0], rows_of(results)


_RUNNERS: dict[str, Runner] = {"sql": _sqlite, "duckdb": _duckdb, "python": _python}
