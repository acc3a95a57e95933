"""From all of a file's lines to the table's names and rows. Every line that goes is reported."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trees.core.base.errors import RulewoodError, counted
from trees.core.base.i18n import _
from trees.core.data.table import Array
from trees.core.ingest.grid import HEAD, Grid, Texts, flags, is_empty
from trees.core.ingest.header import FIGURE, header_position, unique_names
from trees.core.ingest.options import Limits, ReadOptions
from trees.core.ingest.questions import Choice, Question
from trees.core.ingest.report import Lines, Skip

_TOTALS = re.compile(r"(grand )?totals?:?|sum|summe|gesamt|合计|总计|合計|總計", re.IGNORECASE)


def lay_out(grid: Grid, options: ReadOptions, limits: Limits, expected: Collection[str] = ()) -> None:
    """Name the grid's columns, and leave it only the rows of data."""
    if not grid.names:
        _cut_table(grid, options, expected)
    if not len(grid.lines):
        raise RulewoodError(_("The file has a header but no rows of data."))
    limits.check(rows=len(grid.lines))
    grid.names, grid.report.renamed = unique_names(grid.names)
    grid.report.rows = len(grid.lines)


def _cut_table(grid: Grid, options: ReadOptions, expected: Collection[str]) -> None:
    empty = _where_all(grid, lambda _, cells: is_empty(cells))
    if empty.all():
        raise RulewoodError(_("The sheet is empty.") if grid.report.sheet else _("The file is empty."))
    header = header_position(grid, options.header_row, expected)
    names = [""] * len(grid.columns) if header is None else grid.rows(header, 1)[0]
    width = len(names) if header is None else _header_width(grid, header, names)
    kept = np.ones(len(empty), bool)
    if header is not None:
        grid.report.header_row = int(grid.lines[header])
        kept[header] = False
        _skip(grid, kept, "above", grid.lines < grid.lines[header])
    _skip(grid, kept, "asked", np.isin(grid.lines, options.skip_lines))
    if len(names) == 1:  # here an empty line between values is a blank value
        empty[np.argmin(empty) : len(empty) - np.argmin(empty[::-1])] = False
    _skip(grid, kept, "empty", empty)
    if header is not None and sum(map(bool, names)) > 1:
        _skip(grid, kept, "header", _where_all(grid, lambda i, cells: _equal(cells, grid.columns[i][header])))
        _skip(grid, kept, "footer", _footer(grid, empty, width))
    _settle_long_rows(grid, kept, width, options)
    _note_odd_rows(grid, kept, width)
    _keep(grid, kept, names)


def _skip(grid: Grid, kept: Array, reason: Skip, rows: Array) -> None:
    if (rows := rows & kept).any():
        grid.report.skipped[reason] = Lines.of(grid.lines[rows])
        kept &= ~rows


def _where_all(grid: Grid, test: Callable[[int, Texts], Array], start: int = 0) -> Array:
    """The rows whose cells all pass, from column `start` on. Few survive the first, so this is cheap."""
    passed = np.ones(len(grid.lines), bool)
    for position, column in enumerate(grid.columns[start:], start):
        if passed.all():
            passed = test(position, column)
        elif passed.any():
            passed[passed] = test(position, column.filter(passed))
    return passed


def _equal(cells: Texts, cell: pa.Scalar) -> Array:
    return flags(pc.equal(cells, cell) if cell.is_valid else cells.is_null())


def _header_width(grid: Grid, header: int, names: list[str]) -> int:
    """How many cells a row may have. In a sheet no cell can slip into another column, so any number."""
    if grid.report.format == "workbook":
        return len(names)
    return sum(column[header].is_valid for column in grid.columns)


def _footer(grid: Grid, empty: Array, width: int) -> Array:
    """Last lines with one cell of words each, set apart by an empty line or by having no separator."""
    footer = np.zeros(len(empty), bool)
    tail = replace(grid, columns=[column[-HEAD:] for column in grid.columns], lines=grid.lines[-HEAD:])
    lone = _where_all(tail, lambda _, cells: is_empty(cells), start=1)
    start = len(empty) - int(np.argmin(lone[::-1]))
    if 1 < start < len(empty):
        bare = flags(grid.columns[1].slice(start).is_null()) & (width > 2)
        words = [not FIGURE.fullmatch(cell or "") for cell in grid.columns[0][start:].to_pylist()]
        footer[start:] = (bare | np.logical_or.accumulate(empty[start:])) & words
    return footer


def _settle_long_rows(grid: Grid, kept: Array, width: int, options: ReadOptions) -> None:
    long = kept & ~_where_all(grid, lambda position, cells: is_empty(cells), start=width)
    if options.long_rows == "skip":
        _skip(grid, kept, "long", long)
    elif options.long_rows == "ask" and long.any():
        lines = Lines.of(grid.lines[long])
        raise Question(
            _(
                "The header has {cells}, but there are more on {lines}. A cell may hold “{separator}” "
                "without quotes around it."
            ).format(cells=counted(width, "cell"), lines=lines, separator=grid.report.separator),
            [
                Choice(_("Skip {lines}").format(lines=counted(lines.count, "line")), {"long_rows": "skip"}),
                Choice(_("Put the extra cells in new columns"), {"long_rows": "keep"}),
            ],
        )


def _note_odd_rows(grid: Grid, kept: Array, width: int) -> None:
    if (short := kept & flags(grid.columns[width - 1].is_null())).any():
        grid.report.odd["short"] = Lines.of(grid.lines[short])
    last = len(kept) - 1 - int(np.argmax(kept[::-1]))
    if kept[last] and _TOTALS.fullmatch(next(filter(None, grid.rows(last, 1)[0]), "")):
        grid.report.odd["totals"] = Lines.of(grid.lines[last : last + 1])


def _keep(grid: Grid, kept: Array, names: list[str]) -> None:
    first, count = int(np.argmax(kept)), np.count_nonzero(kept)
    unbroken = kept[first : first + count].all()
    grid.lines = grid.lines[kept]
    columns, native = grid.columns[::-1], grid.native
    grid.columns, grid.native = [], []
    for position, name in enumerate(names):  # one at a time, so that the file's text is never held twice
        column = columns.pop().slice(first, count) if unbroken else columns.pop().filter(kept)
        if name or not is_empty(column).all():
            grid.columns.append(column.fill_null("") if column.null_count else column)
            grid.native.append(native[position])
            grid.names.append(name)
    grid.report.empty_columns = len(names) - len(grid.names)
