"""Typed tables on disk: ordinary Parquet, with each column's kind and notation in its field's metadata."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import IO, cast

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from trees.core.base.errors import RulewoodError, unknown
from trees.core.base.i18n import _
from trees.core.base.threads import in_parallel
from trees.core.data.features import Kind, Notation
from trees.core.data.provenance import Lineage
from trees.core.data.table import Column, Table

File = str | Path | IO[bytes]

_KEY = b"rulewood"
_GROUP_ROWS = 1 << 16  # a page of rows costs reading one such group
_FEW_LEVELS = 1 << 12  # every group repeats a dictionary whole, so a larger one is written as plain text


def save_table(table: Table, file: File) -> None:
    arrays = in_parallel(_array, table, table.n_rows * len(table.columns))
    lineages = defaultdict(list)
    for column in table:
        if column.lineage:
            lineages[column.lineage].append(column.name)
    listed = [lineage.to_json() | {"columns": names} for lineage, names in lineages.items()]
    schema = pa.schema(map(_field, table, arrays), {_KEY: json.dumps(listed)} if listed else None)
    pq.write_table(
        pa.Table.from_arrays(arrays, schema=schema),
        file,
        row_group_size=_GROUP_ROWS,
        use_dictionary=[column.name for column in table if column.kind is Kind.CATEGORY],
        compression={column.name: "snappy" if _packs_well(column) else "none" for column in table},
        write_statistics=False,
    )


def load_table(file: File, columns: Iterable[str] | None = None) -> Table:
    """The stored table, or only the named columns in the order given."""
    with pq.ParquetFile(file) as stored:
        names = _names(stored, columns)
        table = _table(stored.read(names), names, stored.metadata.num_rows)
        lineages: dict[str, Lineage] = {}
        for entry in json.loads((stored.schema_arrow.metadata or {}).get(_KEY, "[]")):
            lineages |= dict.fromkeys(entry["columns"], Lineage.from_json(entry, table.n_rows))
    return table.with_columns(replace(column, lineage=lineages.get(column.name)) for column in table)


def has_lineage(file: File) -> bool:
    return _KEY in (pq.read_schema(file).metadata or {})


def load_page(file: File, start: int, count: int, columns: Iterable[str] | None = None) -> Table:
    """Up to `count` rows from position `start`, with their own categories, without reading the rest."""
    with pq.ParquetFile(file) as stored:
        names, about = _names(stored, columns), stored.metadata
        edges = np.cumsum([0, *(about.row_group(i).num_rows for i in range(about.num_row_groups))])
        groups = np.flatnonzero((edges[1:] > start) & (edges[:-1] < start + count)).tolist()
        page = stored.read_row_groups(groups, names).slice(start - edges[groups[0]] if groups else 0, count)
    return Table(tuple(column.without_unused() for column in _table(page, names, len(page))), len(page))


def _packs_well(column: Column) -> bool:
    """Fractions hardly shrink, and trying doubles the time to write them."""
    return not (column.values[:1000] % 1 > 0).any()


def _array(column: Column) -> pa.Array:
    array = column.to_arrow()
    return array.dictionary_decode() if len(column.levels or ()) > _FEW_LEVELS else array


def _field(column: Column, array: pa.Array) -> pa.Field:
    about = {"kind": column.kind, "special": column.special, "notation": asdict(column.notation)}
    return pa.field(
        column.name, array.type, nullable=bool(array.null_count), metadata={_KEY: json.dumps(about)}
    )


def _names(stored: pq.ParquetFile, columns: Iterable[str] | None) -> list[str]:
    known = stored.schema_arrow.names
    names = known if columns is None else list(dict.fromkeys(columns))
    if missing := set(names).difference(known):
        raise unknown("column", min(missing), known)
    return names


def _table(stored: pa.Table, names: list[str], rows: int) -> Table:
    columns = in_parallel(lambda name: _column(stored.field(name), stored[name]), names, rows * len(names))
    return Table(tuple(columns), rows)


def _column(field: pa.Field, cells: pa.ChunkedArray) -> Column:
    if _KEY not in (field.metadata or {}):
        raise RulewoodError(_("This Parquet file is not a stored table. Read it as a new file instead."))
    about = json.loads(field.metadata[_KEY])
    kind, notation = Kind(about["kind"]), Notation(**about["notation"])
    if not kind.ordered:
        column = Column.of_text(field.name, cells, kind, notation=notation)
        return replace(column, levels=cast(pa.Array, column.levels).cast(pa.large_string()))
    if kind is Kind.DATE:
        cells = cells.cast(pa.timestamp("s")).cast(pa.int64()).cast(pa.float64())
    return Column(field.name, kind, cells.to_numpy(), special=tuple(about["special"]), notation=notation)
