"""The child process that loads the user's own file with pandas and DuckDB, and runs the exports on it."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, partial
from typing import Any

import duckdb
import pandas as pd
import pyarrow as pa

from trees.core.runners.comparing import (
    BATCH_ROWS,
    Batch,
    RowAt,
    batches_of,
    compared,
    fetched,
    module_of,
    quoted,
    unpacked,
)

Ran = tuple[RowAt, Iterator[Batch]]  # a row's inputs, and every row's results


@dataclass
class _File:
    order: dict[str, Any]
    inputs: pa.Table  # as the app has them

    def frame(self, loaded: list[str], words: Iterable[str] = ()) -> pd.DataFrame:
        """In the columns named by `words`, NA and the like are not blanks."""
        read, own = self._read.copy(deep=False), self.order["columns"]
        if not self.is_parquet and (kept := [own[name] for name in words if read[own[name]].hasnans]):
            read[kept] = self._csv(usecols=kept, keep_default_na=False, na_values=[""])[kept]
        names = self.inputs.column_names
        columns = {n: read[own[n]] if n in loaded else _series(self.inputs[n]) for n in names}
        return pd.DataFrame(columns, index=read.index, copy=False)

    @property
    def is_parquet(self) -> bool:
        return str(self.order["path"]).endswith(".parquet")

    @cached_property
    def _read(self) -> pd.DataFrame:
        if self.is_parquet:
            return pd.read_parquet(self.order["path"])
        return self._csv(parse_dates=self.order["dates"], date_format="ISO8601")

    def _csv(self, **options: Any) -> pd.DataFrame:
        options |= {"sep": ";", "decimal": self.order["decimal"], "low_memory": False}
        return pd.DataFrame(pd.read_csv(self.order["path"], **options))


def run(payload: bytes) -> bytes:
    """The payload is as for `typed.run`, and its order also says how to load the file."""
    order, inputs, answers = unpacked(payload)
    file = _File(order, inputs)
    outcome, engines = partial(_outcome, file=file, answers=answers), [*order["sources"]]
    with ThreadPoolExecutor(1) as pool:  # DuckDB needs no GIL, so it works beside the others
        beside = {engine: pool.submit(outcome, engine) for engine in engines if engine == "duckdb"}
        outcomes = {engine: outcome(engine) for engine in engines if engine not in beside}
    outcomes |= {engine: future.result() for engine, future in beside.items()}
    return json.dumps(outcomes, default=str).encode()


def _outcome(engine: str, file: _File, answers: pa.Table) -> dict[str, Any]:
    """A column that is refused by name is replaced by the app's, so that the others are still tried."""
    order = file.order
    loaded, refused = [*order["columns"]], list[str]()
    while True:
        try:
            row_at, found = _RUNNERS[engine](order["sources"][engine], file, loaded)
            return compared(found, row_at, answers, order["rough"]) | {"refused": refused}
        except Exception as error:  # whatever a broken export raises is the finding
            named = [name for name in loaded if any(mark in str(error) for mark in order["marks"][name])]
            if not named:
                return {"error": f"{type(error).__name__}: {error}"}
            loaded.remove(named[0])
            refused.append(named[0])


def _series(cells: pa.ChunkedArray) -> "pd.Series[Any]":
    return pd.Series(cells.to_pylist(), dtype=object)


def _row_at(frame: pd.DataFrame, row: int) -> dict[str, Any]:
    cells = frame[row : row + 1].to_dict("records")[0]
    return {str(name): None if pd.isna(cell) else cell for name, cell in cells.items()}


def _python(source: str, file: _File, loaded: list[str]) -> Ran:
    frame, module = file.frame(loaded), module_of(source)
    for name in module["SWALLOWED"].keys() - loaded:  # as its refusal advises
        frame[name] = frame[name].fillna("")
    return partial(_row_at, frame), _batches(module["score"](frame))


def _batches(frame: pd.DataFrame) -> Iterator[Batch]:
    for start in range(0, len(frame), BATCH_ROWS):
        part = frame.iloc[start : start + BATCH_ROWS]
        cells = part.astype(object).to_numpy(copy=True)
        cells[part.isna().to_numpy()] = None
        yield cells.T.tolist()


def _sqlite(source: str, file: _File, loaded: list[str]) -> Ran:
    frame = file.frame(loaded, [name for name in file.order["texts"] if name in loaded])
    for name in frame.columns[frame.dtypes == "object"]:
        frame[name] = frame[name].map(lambda cell: float(cell) if isinstance(cell, Decimal) else cell)

    def results() -> Iterator[Batch]:
        with closing(sqlite3.connect(":memory:")) as database:
            frame.to_sql("data", database, index=False, chunksize=10_000)
            yield from fetched(database, source, frame.shape[1])

    return partial(_row_at, frame), results()


def _duckdb(source: str, file: _File, loaded: list[str]) -> Ran:
    order, inputs = file.order, file.inputs
    path, own, names = order["path"], order["columns"], inputs.column_names
    with duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False}) as database:
        if file.is_parquet:
            database.read_parquet(path).create("raw")
        else:
            # Unlike the method of that name, this looks through the file for its types only once.
            reading = "read_csv(?, sep=';', header=true, decimal_separator=?, sample_size=-1)"
            database.execute(f"CREATE TABLE raw AS FROM {reading}", [path, order["decimal"]])
        database.register("clean", inputs)
        columns = (
            f"{'raw.' + own[n] if n in loaded else 'clean.' + quoted(n)} AS {quoted(n)}" for n in names
        )
        database.execute(f"CREATE TABLE data AS SELECT {', '.join(columns)} FROM raw POSITIONAL JOIN clean")
        found: pa.Table = database.sql(source).to_arrow_table()
    results = found.select(range(len(names), found.num_columns))
    return lambda row: found.select(range(len(names))).slice(row, 1).to_pylist()[0], batches_of(results)


# Each runs a source with the named columns as they were loaded, and the others as the app has them.
_RUNNERS: dict[str, Callable[[str, _File, list[str]], Ran]] = {
    "sql": _sqlite,
    "duckdb": _duckdb,
    "python": _python,
}
