"""From all of a file's lines to the table's names and rows. Every line that goes is reported."""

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
from trees.core.ingest.identifiers import is_key_name
from trees.core.ingest.margins import Ends, are_units, data_or_not, remarks, words_over_figures
from trees.core.ingest.merges import fill_merged, headings, merged_header
from trees.core.ingest.options import Limits, ReadOptions
from trees.core.ingest.questions import Choice, Question
from trees.core.ingest.report import EXAMPLES, Lines, Skip
from trees.core.ingest.totals import totals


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
    kept = np.ones(len(empty), bool)
    names, width = [""] * len(grid.columns), len(grid.columns)
    if header is not None:
        lines, names = merged_header(grid, header)
        width = _header_width(grid, header, names)
        grid.report.header_row = int(grid.lines[header])
        kept[lines] = False
        _skip(grid, kept, "above", grid.lines < grid.lines[header])
    _skip(grid, kept, "asked", np.isin(grid.lines, options.skip_lines))
    if len(names) == 1:  # here an empty line between values is a blank value
        empty[np.argmin(empty) : len(empty) - np.argmin(empty[::-1])] = False
    _skip(grid, kept, "empty", empty)
    data = np.isin(grid.lines, options.keep_lines)
    has_margins = header is not None and sum(map(bool, names)) > 1
    if header is not None and has_margins:
        repeats = _where_all(grid, lambda i, cells: _equal(cells, grid.columns[i][header]))
        _skip(grid, kept, "header", repeats & ~data)
        _skip(grid, kept, "empty", _underline(grid, kept) & ~data)
        _skip(grid, kept, "footer", _footer(grid, empty, width) & ~data)
    if _has_row_names(grid, kept, names[:width], options):
        grid.report.row_names, names, width = True, ["", *names[:-1]], width + 1
    if has_margins and kept.any():
        _skip_units(grid, kept, data, names[:width], options, scoring=bool(expected))
        _skip_totals_and_remarks(grid, kept, data, width)
        _skip(grid, kept, "heading", headings(grid, names) & ~data)
    fill_merged(grid, kept, names)
    _settle_long_rows(grid, kept, width, options)
    _settle_short_rows(grid, kept, data, width)
    _keep(grid, kept, names)


def _skip(grid: Grid, kept: Array, reason: Skip, rows: Array) -> None:
    if (rows := rows & kept).any():
        lines, earlier = Lines.of(grid.lines[rows]), grid.report.skipped.get(reason, Lines(count=0, first=[]))
        first = sorted([*earlier.first, *lines.first])[:EXAMPLES]
        grid.report.skipped[reason] = Lines(count=earlier.count + lines.count, first=first)
        kept &= ~rows


def _underline(grid: Grid, kept: Array) -> Array:
    """The dashes that sqlcmd, SQL*Plus and DB2 put below the names."""
    first = int(np.argmax(kept))
    cells = [cell for cell in grid.rows(first, 1)[0] if cell]
    is_rule = len(cells) > 1 and all({*cell} <= {*"-="} for cell in cells)
    return (np.arange(len(kept)) == first) & is_rule


def _skip_units(
    grid: Grid, kept: Array, data: Array, names: list[str], options: ReadOptions, scoring: bool
) -> None:
    ends = Ends.of(grid, kept, len(names))
    first, words = next(iter(ends.rows)), words_over_figures(ends)
    answered = any(names[at] in (*options.types, *options.unreadable) for at in words)
    if not words or data[first]:
        return
    if are_units([*words.values()]):
        _skip(grid, kept, "units", grid.lines == grid.lines[first])
    elif not answered and (len(words) > 1 or not scoring):
        asked = _("Is line {line} part of the header? It has {cells}, where the other rows have figures.")
        raise data_or_not(asked, int(grid.lines[first]), ends.rows[first])


def _skip_totals_and_remarks(grid: Grid, kept: Array, data: Array, width: int) -> None:
    below = np.zeros(len(kept), bool)
    below[remarks(Ends.of(grid, kept, width))] = True
    _skip(grid, kept, "footer", below & ~data)
    _skip(grid, kept, "total", totals(grid, kept, Ends.of(grid, kept, width), data))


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


def _long_rows(grid: Grid, kept: Array, width: int) -> Array:
    return kept & ~_where_all(grid, lambda position, cells: is_empty(cells), start=width)


def _may_have_row_names(grid: Grid, kept: Array, width: int) -> bool:
    """R writes a name before each row, and nothing for it in the header."""
    if len(grid.columns) != width + 1 or not _long_rows(grid, kept, width).any():
        return False
    first = grid.columns[0].filter(kept)
    return not grid.columns[width].filter(kept).null_count and pc.count_distinct(first).as_py() == len(first)


def _has_row_names(grid: Grid, kept: Array, header: list[str], options: ReadOptions) -> bool:
    """Without asking only if they count the rows, and the header has no name for such a count."""
    if options.long_rows != "ask":
        return options.long_rows == "row_names" and len(grid.columns) > len(header)
    if is_key_name(header[0]) or not _may_have_row_names(grid, kept, len(header)):
        return False
    first = grid.columns[0].filter(kept)[:HEAD].to_pylist()
    return len(first) > 2 and first == [str(number) for number in range(1, len(first) + 1)]


def _settle_long_rows(grid: Grid, kept: Array, width: int, options: ReadOptions) -> None:
    long = _long_rows(grid, kept, width)
    if options.long_rows == "skip":
        _skip(grid, kept, "long", long)
    elif options.long_rows != "keep" and long.any():
        lines = Lines.of(grid.lines[long])
        choices = [
            Choice(_("Skip {lines}").format(lines=counted(lines.count, "line")), {"long_rows": "skip"}),
            Choice(_("Put the extra cells in new columns"), {"long_rows": "keep"}),
        ]
        if _may_have_row_names(grid, kept, width):
            choices.insert(
                0, Choice(_("Each row starts with its name, as R writes it"), {"long_rows": "row_names"})
            )
        raise Question(
            _(
                "The header has {cells}, but there are more on {lines}. A cell may hold “{separator}” "
                "without quotes around it."
            ).format(cells=counted(width, "cell"), lines=lines, separator=grid.report.separator),
            choices,
        )


def _settle_short_rows(grid: Grid, kept: Array, data: Array, width: int) -> None:
    short = kept & flags(grid.columns[width - 1].is_null())
    if grid.aligned and len(doubtful := grid.lines[short & ~data]):
        lines = doubtful.tolist()
        raise Question(
            _("Cells are missing on {lines}, and spaces do not show which.").format(lines=Lines.of(doubtful)),
            [
                Choice(_("Skip {lines}").format(lines=counted(len(lines), "line")), {"skip_lines": lines}),
                Choice(_("The last cells are blank"), {"keep_lines": lines}),
            ],
        )
    if short.any():
        grid.report.odd["short"] = Lines.of(grid.lines[short])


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
