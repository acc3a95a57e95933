"""CSV in which no text is a formula: a model's figures, and any Arrow table."""

import codecs
from collections.abc import Sequence
from functools import partial
from io import BytesIO
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trees.core.base.i18n import _
from trees.core.base.threads import in_parallel
from trees.core.derive import derived_inputs
from trees.core.export.reports.sheets import UNTESTED, Validated, sheets_of
from trees.core.models.protocol import Model

_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_HARMLESS = r"^ *[+-] ?[$€£¥]?[0-9.,' ]*([0-9][eE][+-]?[0-9]+)? ?[%$€£¥]? *$"  # a signed number, or a dash
_BATCH_CELLS = 2**21


def write(model: Model, validation: Validated = UNTESTED) -> str:
    """The bins of all columns share one table, with the column's name first."""
    parts = []
    for decision, sheet in zip(model.decisions(), sheets_of(model, validation), strict=True):
        cells = {heading: series.cells for heading, series in sheet.columns.items()}
        owner = {_("Column"): [sheet.title] * len(cells[_("Rows")])} if decision.title else {}
        parts.append(pa.table(owner | cells))
    if derived := derived_inputs(model.used_features):
        parts.append(pa.table({_("Required input"): derived}))
    file = BytesIO()
    write_table(pa.concat_tables(parts, promote_options="permissive"), file)
    return file.getvalue().decode()


def write_table(table: pa.Table, file: IO[bytes], *, bom: bool = False) -> None:
    """UTF-8, with numbers in full and nothing for a blank. Excel needs the `bom`; a pipe does not."""
    if bom:
        file.write(codecs.BOM_UTF8)
    file.write(_lines([pa.array([name]) for name in table.column_names]))
    step = max(1, _BATCH_CELLS // table.num_columns)
    for start in range(0, table.num_rows, step):
        file.write(_lines([column.combine_chunks() for column in table.slice(start, step).columns]))


def _lines(columns: Sequence[pa.Array]) -> pa.Buffer:
    cells = in_parallel(_cells, columns, len(columns) * len(columns[0]))
    if len(cells) == 1:  # readers skip an empty line
        cells = [pc.if_else(pc.equal(cells[0], ""), _large('""'), cells[0])]
    return _characters(_join(_join(*cells, _large(",")), _large(""), _large("\n")))


def _cells(column: pa.Array) -> pa.Array:
    cells = column.cast(pa.large_string()).fill_null("")
    if pa.types.is_floating(column.type) or pa.types.is_integer(column.type):
        return cells
    # Looking through all the bytes at once is far quicker than matching cell by cell, and often enough.
    everything = _characters(cells).to_pybytes()
    if any(sign in everything for sign in b"=+-@\t\r"):
        cells = _defused(cells)
    if any(sign in everything for sign in b'",;\t\r\n'):
        # Semicolons and tabs too: where Excel splits at those, what follows one would open a cell.
        risky = pc.match_substring_regex(cells, r'[",;\t\r\n]')
        doubled = pc.replace_substring(cells.filter(risky), '"', '""')
        cells = pc.replace_with_mask(cells, risky, _join(_large('"'), doubled, _large('"'), _large("")))
    return cells


def _defused(cells: pa.Array) -> pa.Array:
    """An apostrophe in front makes a spreadsheet take a cell as text."""
    risky = pc.and_not(pc.match_substring_regex(cells, _FORMULA), pc.match_substring_regex(cells, _HARMLESS))
    return pc.replace_with_mask(cells, risky, _join(_large("'"), cells.filter(risky), _large("")))


def _characters(cells: pa.Array) -> pa.Buffer:
    """The bytes of all the cells, end to end."""
    _, offsets, data = cells.buffers()
    ends = np.frombuffer(offsets, np.int64)
    return data[int(ends[cells.offset]) : int(ends[cells.offset + len(cells)])]


_large = partial(pa.scalar, type=pa.large_string())
_join = pc.binary_join_element_wise  # its last argument is the separator
