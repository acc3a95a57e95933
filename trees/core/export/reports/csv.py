"""A model's figures, and any Arrow table, as CSV: exact for programs, formula-free for spreadsheets."""

import codecs
from collections.abc import Sequence
from functools import partial
from io import BytesIO
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from trees.core.base.i18n import _
from trees.core.base.threads import in_parallel
from trees.core.derive import derived_inputs
from trees.core.export.reports.sheets import UNTESTED, Validated, card_sheet, cover_of, sheets_of
from trees.core.export.reports.unseen import unseen_column
from trees.core.models.protocol import Model
from trees.core.models.sheets import Sheet

_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_FORMULA_SIGNS = b"=+-@\t\r"
_HARMLESS = r"^ *[+-] ?[$€£¥]?[0-9.,' ]*([0-9][eE][+-]?[0-9]+)? ?[%$€£¥]? *$"  # a signed number, or a dash
_BATCH_CELLS = 2**21
_BLOCK_BYTES = 2**24


def write(model: Model, validation: Validated = UNTESTED) -> str:
    """The bins of all columns share one table, with the column's name first."""
    sheets = sheets_of(model, validation)
    if cover := cover_of(model):
        card = _cells_of(card_sheet(cover, sheets))
        parts = [
            pa.table(card | {name: [value] * len(card[_("Bin")]) for name, value in cover.settings.items()})
        ]
    else:
        parts = []
        for decision, sheet in zip(model.decisions(), sheets, strict=True):
            owner = {_("Column"): [sheet.title] * len(decision.outcomes)} if decision.title else {}
            parts.append(pa.table(owner | _cells_of(sheet) | unseen_column(decision)))
    if notes := [*filter(None, [validation.note]), *derived_inputs(model.used_features)]:
        parts.append(pa.table({_("Note"): notes}))
    file = BytesIO()
    write_table(pa.concat_tables(parts, promote_options="permissive"), file)
    return file.getvalue().decode()


def _cells_of(sheet: Sheet) -> dict[str, list[Any]]:
    return {heading: series.cells for heading, series in sheet.columns.items()}


def write_table(table: pa.Table, file: IO[bytes], *, bom: bool = False, exact: bool = False) -> None:
    """UTF-8, with numbers in full and nothing for a blank. Excel needs the `bom`; a pipe does not.

    Unless `exact`, text that a spreadsheet would take for a formula gets an apostrophe in front.
    """
    if bom:
        file.write(codecs.BOM_UTF8)
    file.write(_lines([pa.array([name]) for name in table.column_names], exact))
    step = max(1, _BATCH_CELLS // table.num_columns)
    for start in range(0, table.num_rows, step):
        file.write(_lines([column.combine_chunks() for column in table.slice(start, step).columns], exact))


def has_formulas(table: pa.Table) -> bool:
    """Whether its CSV for a spreadsheet differs from the exact one."""
    texts = [column for column in table.columns if not _is_number(column)]
    parts = [pa.array(table.column_names), *(chunk for column in texts for chunk in column.chunks)]
    suspects = (cells for cells in map(_as_text, parts) if _holds_any(cells, _FORMULA_SIGNS))
    return any(pc.any(_formulas(cells)).as_py() for cells in suspects)


def copy_for_spreadsheet(exact: IO[bytes], file: IO[bytes], width: int) -> None:
    """An exact CSV of `width` columns, as `write_table` would have written it for Excel."""
    names = [*map(str, range(width))]
    batches = pyarrow.csv.open_csv(
        exact,
        pyarrow.csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES),
        pyarrow.csv.ParseOptions(newlines_in_values=True),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    file.write(codecs.BOM_UTF8)
    for batch in batches:
        file.write(_lines(batch.columns, exact=False))


def _lines(columns: Sequence[pa.Array], exact: bool) -> pa.Buffer:
    cells = in_parallel(partial(_cells, exact=exact), columns, len(columns) * len(columns[0]))
    if len(cells) == 1:  # readers skip an empty line
        cells = [pc.if_else(pc.equal(cells[0], ""), _large('""'), cells[0])]
    return _characters(_join(_join(*cells, _large(",")), _large(""), _large("\n")))


def _is_number(column: pa.Array | pa.ChunkedArray) -> bool:
    return pa.types.is_floating(column.type) or pa.types.is_integer(column.type)


def _cells(column: pa.Array, exact: bool) -> pa.Array:
    cells = _as_text(column)
    if _is_number(column):
        return cells
    if not exact and _holds_any(cells, _FORMULA_SIGNS):
        cells = _defused(cells)
    if _holds_any(cells, b'",;\t\r\n'):
        # Semicolons and tabs too: where Excel splits at those, what follows one would open a cell.
        risky = pc.match_substring_regex(cells, r'[",;\t\r\n]')
        doubled = pc.replace_substring(cells.filter(risky), '"', '""')
        cells = pc.replace_with_mask(cells, risky, _join(_large('"'), doubled, _large('"'), _large("")))
    return cells


def _as_text(column: pa.Array) -> pa.Array:
    return column.cast(pa.large_string()).fill_null("")


def _holds_any(cells: pa.Array, signs: bytes) -> bool:
    """Looking through all the bytes at once is far quicker than matching cell by cell, and often enough."""
    everything = _characters(cells).to_pybytes()
    return any(sign in everything for sign in signs)


def _formulas(cells: pa.Array) -> pa.Array:
    return pc.and_not(pc.match_substring_regex(cells, _FORMULA), pc.match_substring_regex(cells, _HARMLESS))


def _defused(cells: pa.Array) -> pa.Array:
    """An apostrophe in front makes a spreadsheet take a cell as text."""
    risky = _formulas(cells)
    return pc.replace_with_mask(cells, risky, _join(_large("'"), cells.filter(risky), _large("")))


def _characters(cells: pa.Array) -> pa.Buffer:
    """The bytes of all the cells, end to end."""
    _, offsets, data = cells.buffers()
    ends = np.frombuffer(offsets, np.int64)
    return data[int(ends[cells.offset]) : int(ends[cells.offset + len(cells)])]


_large = partial(pa.scalar, type=pa.large_string())
_join = pc.binary_join_element_wise  # its last argument is the separator
