"""Merged cells. A sheet shows their value in every row and column that they span, but holds it once."""

from collections import defaultdict
from collections.abc import Iterator
from typing import IO
from xml.etree.ElementTree import iterparse

import numpy as np
import pyarrow as pa

from trees.core.data.table import Array
from trees.core.ingest.grid import Grid, Merge
from trees.core.ingest.header import Row

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_MOST_HEADER_ROWS = 4


def open_document_merges(content: IO[bytes], sheet: str) -> Iterator[Merge]:
    """From an ods file's content.xml, as calamine gives merges only for Excel's formats."""
    name, row, column = None, 0, 0
    for event, element in iterparse(content, ("start", "end")):
        tag = element.tag.removeprefix(_TABLE)
        said = {key.removeprefix(_TABLE): value for key, value in element.items()}
        if event == "start":
            if tag == "table":
                name, row = said.get("name"), 0
        elif tag == "table-row":
            row, column = row + int(said.get("number-rows-repeated", 1)), 0
            element.clear()
        elif tag in ("table-cell", "covered-table-cell"):
            height, width = (int(said.get(f"number-{side}-spanned", 1)) for side in ("rows", "columns"))
            if name == sheet and height * width > 1:
                yield Merge(range(row, row + height), range(column, column + width))
            column += int(said.get("number-columns-repeated", 1))


def merged_header(grid: Grid, header: int) -> tuple[range, Row]:
    """The rows that the header takes, and its names. "Score" over "Maths" gives "Score Maths"."""
    tall = [m.rows for m in grid.merges if header in m.rows and 1 < len(m.rows) <= _MOST_HEADER_ROWS]
    lines = max(tall, key=len, default=range(header, header + 1))
    rows = grid.rows(lines.start, len(lines))
    for merge in grid.merges:
        if merge.rows.start in lines and merge.rows.stop < lines.stop:
            row, below = rows[merge.rows.start - lines.start], rows[-1]
            for column in (column for column in merge.columns if below[column]):
                row[column] = row[merge.columns.start]
    return lines, [" ".join(filter(None, cells)) for cells in zip(*rows, strict=True)]


def headings(grid: Grid, names: Row) -> Array:
    """The rows that are one cell across the whole table."""
    found, named = np.zeros(len(grid.lines), bool), [column for column, name in enumerate(names) if name]
    for merge in grid.merges:
        if len(named) > 1 and named[0] in merge.columns and named[-1] in merge.columns:
            found[merge.rows.start : merge.rows.stop] = True
    return found


def fill_merged(grid: Grid, kept: Array, names: Row) -> None:
    """Give the kept rows their merged values. A column without a name only makes its neighbour wider."""
    fills = defaultdict(list)
    for merge in grid.merges:
        first, rows = merge.columns.start, slice(merge.rows.start, merge.rows.stop)
        if kept[rows].any() and (value := grid.columns[first][rows.start].as_py()):
            for column in (column for column in merge.columns if column == first or names[column]):
                fills[column].append((rows, value))
                grid.native[column] |= grid.native[first]
    for column, spans in fills.items():
        cells = grid.columns[column].to_numpy()
        for rows, value in spans:
            grid.report.merged_cells += int(np.count_nonzero(kept[rows] & (cells[rows] != value)))
            cells[rows] = value
        grid.columns[column] = pa.chunked_array([cells], pa.string())
