"""Parquet files that others wrote, with what pandas and Arrow say of their columns."""

import json
import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.ingest.grid import CELL_BYTES, Declared, Grid
from trees.core.ingest.options import Limits
from trees.core.ingest.report import Report

PARQUET = b"PAR1\x15"
_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")


def parquet_extent(about: pq.FileMetaData) -> tuple[int, int]:
    """The bytes that the cells are likely to take, and the most that they can."""
    groups = map(about.row_group, range(about.num_row_groups))
    chunks = [group.column(i) for group in groups for i in range(group.num_columns)]
    cells = max(about.num_rows * about.num_columns, sum(chunk.num_values for chunk in chunks))
    likely = max(cells * CELL_BYTES, sum(chunk.total_uncompressed_size for chunk in chunks))
    # A text that is stored once may stand in every row.
    texts = (chunk for chunk in chunks if chunk.physical_type.endswith("BYTE_ARRAY"))
    return likely, likely + sum(chunk.num_values * chunk.total_uncompressed_size for chunk in texts)


def read_parquet(data: bytes, limits: Limits) -> Grid:
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        about = file.metadata
        limits.check(rows=about.num_rows, columns=about.num_columns, unpacked_bytes=parquet_extent(about)[0])
        table = file.read()
    except (pa.ArrowException, OSError):
        raise RulewoodError(_("The Parquet file is damaged or incomplete.")) from None
    names, (index, categorical) = table.column_names, _pandas_columns(table.schema)
    columns = list(map(_as_text, names, table.columns))
    native = [pa.types.is_floating(held) or pa.types.is_decimal(held) for held in table.schema.types]
    declared = {
        position: _declared(values, name in index, name in categorical)
        for position, (name, values) in enumerate(zip(names, table.columns, strict=True))
    }
    return Grid(columns, np.arange(1, len(table) + 1), Report(format="parquet"), native, names, declared)


def drop_row_numbers(grid: Grid, keep: Collection[str]) -> None:
    """An index without a name is only where pandas found the rows before they were filtered or shuffled."""
    numbers = {
        position
        for position, declared in grid.declared.items()
        if declared.index and _UNNAMED_INDEX.fullmatch(name := grid.names[position]) and name not in keep
    }
    if numbers and (kept := [position for position in range(len(grid.names)) if position not in numbers]):
        grid.report.dropped_index = True
        grid.declared = {new: grid.declared[old] for new, old in enumerate(kept)}
        grid.columns = [grid.columns[position] for position in kept]
        grid.native = [grid.native[position] for position in kept]
        grid.names = [grid.names[position] for position in kept]


def _pandas_columns(schema: pa.Schema) -> tuple[list[Any], list[Any]]:
    """The columns that were a DataFrame's index, and those that were categorical."""
    try:
        about = json.loads((schema.metadata or {})[b"pandas"])
        categorical = [c["field_name"] for c in about["columns"] if c["pandas_type"] == "categorical"]
        return list(about["index_columns"]), categorical
    except (KeyError, TypeError, ValueError):
        return [], []


def _declared(values: pa.ChunkedArray, index: bool, categorical: bool) -> Declared:
    held = values.type
    if pa.types.is_temporal(held):  # an index of dates is there to be split by
        return Declared(zone=getattr(held, "tz", None))
    order: tuple[str, ...] = ()
    if pa.types.is_dictionary(held) and held.ordered:
        levels = (str(level).strip() for chunk in values.chunks for level in chunk.dictionary.to_pylist())
        order = tuple(dict.fromkeys(levels))
    return Declared(
        categorical=categorical or bool(order), order=order, narrow=held == pa.float32(), index=index
    )


def _as_text(name: str, values: pa.ChunkedArray) -> pa.ChunkedArray:
    """Arrow writes the shortest digits that read back the same, so a float32's 0.1 stays 0.1."""
    if pa.types.is_float16(values.type):
        digits = values.to_numpy().astype(str)
        values = pa.chunked_array([pa.array(digits, mask=digits == "nan")]).cast(pa.float64())
    elif pa.types.is_boolean(values.type):
        values = pc.if_else(values, "True", "False")
    try:
        return values.cast(pa.string()).fill_null("")
    except pa.ArrowException:
        raise RulewoodError(
            _("“{name}” holds {type}, not numbers, dates or text.").format(name=name, type=values.type)
        ) from None
