"""Reading what a counting query gave."""

import re
from pathlib import Path

import numpy as np

from trees.core.base.errors import RulewoodError
from trees.core.base.formatting import one_line
from trees.core.base.i18n import _
from trees.core.data.features import Feature, Kind
from trees.core.data.table import Array, Table
from trees.core.ingest import Limits, ReadOptions, read_for_scoring
from trees.core.ingest.formats import first_lines, format_at, read_grid
from trees.core.models.protocol import Model
from trees.core.monitor.layout import Layout, layout_of
from trees.core.monitor.tally import KNOWN, ROWS, SUMS, Tally

# The result's columns. None is a reserved word in any dialect.
KEY, MADE_FOR, LINES, PERIOD, CELL = "rulewood_key", "made_for", "result_lines", "period_code", "cell_number"
TOTALS = ("n_rows", "n_known", *(f"sum_{name}" for name in SUMS[KNOWN + 1 :]))
KEY_PREFIX = "rw1-"  # so that no spreadsheet takes a key for a number
_LARGEST_PACKED = 5 << 20  # bytes of a workbook or a Parquet file that is worth opening to see


def read_result(path: Path, model: Model, limits: Limits) -> Tally | None:
    """None if the file is something else, such as rows."""
    if not _is_result(path, limits):
        return None
    wanted = [Feature(name, Kind.CATEGORY) for name in (KEY, MADE_FOR)]
    wanted += [Feature(name, Kind.NUMBER) for name in (LINES, PERIOD, CELL, *TOTALS)]
    return tally_of_result(read_for_scoring(path, wanted, limits=limits).table, model)


def tally_of_result(table: Table, model: Model) -> Tally:
    layout = layout_of(model)
    if len(foreign := np.flatnonzero(np.array(table[KEY].texts()) != KEY_PREFIX + layout.key)):
        message = _(
            "This is the result of the counting query of “{name}”, which divides rows in another way. "
            "Run the query of this model and revision."
        )
        raise RulewoodError(message.format(name=one_line(table[MADE_FOR].texts(foreign[:1])[0])))
    if (lines := table[LINES].values != table.n_rows).any():
        message = _(
            "The query gave {expected:,.0f} lines, but this file has {found:,}. Export the whole result."
        )
        raise RulewoodError(message.format(expected=table[LINES].values[lines][0], found=table.n_rows))
    codes, cells = table[PERIOD].values, table[CELL].values
    sums = np.column_stack([table[name].values for name in TOTALS])
    _check(layout, codes, cells, sums)
    dated = ~np.isnan(codes)
    if not dated.any():
        raise RulewoodError(_("There are no rows with a date to count."))
    undated = int(sums[~dated & (cells < layout.facets[0].size), ROWS].sum())
    monthly = bool(codes[dated].max() < 1_000_000)
    days = _days(codes[dated].astype(np.int64) * 100 + 1 if monthly else codes[dated].astype(np.int64))
    entries = days, cells[dated].astype(np.int64), sums[dated]
    return Tally.of_entries(layout.key, *entries, undated=undated, monthly=monthly)


def _is_result(path: Path, limits: Limits) -> bool:
    if format_at(path, limits) == "text":
        start = " ".join(first_lines(path, None, limits)).lower()
        if KEY not in start and re.match(rf"\W*{KEY_PREFIX}[0-9a-f]{{12}}\b", start):
            raise RulewoodError(_("Export the counting query’s result with the names of its columns."))
        return KEY in start
    if path.stat().st_size > _LARGEST_PACKED:
        return False
    try:
        grid = read_grid(path, ReadOptions(), limits, lambda share, step: None)
    except RulewoodError:  # reading it as rows will say what is wrong
        return False
    return KEY in {name.lower() for name in grid.names or next(iter(grid.rows(0, 1)), [])}


def _check(layout: Layout, codes: Array, cells: Array, sums: Array) -> None:
    """Every facet divides the same rows, so in each period their totals agree."""
    rows, known = sums[:, ROWS], sums[:, KNOWN]
    if np.isnan(sums).any() or not np.isin(cells, np.arange(layout.size)).all():
        raise _changed()
    if (rows % 1).any() or (known < 0).any() or (known > rows).any():
        raise _changed()
    periods, places = np.unique(np.nan_to_num(codes), return_inverse=True)
    totals = np.zeros((len(periods), len(layout.facets)))
    np.add.at(
        totals, (places, np.searchsorted([one.cells.stop for one in layout.facets], cells, "right")), rows
    )
    if np.ptp(totals, axis=1).any():
        raise _changed()


def _changed() -> RulewoodError:
    return RulewoodError(_("The figures in this result do not add up. Export it again, without changes."))


def _days(codes: Array) -> Array:
    """Of dates such as 20240315."""
    distinct, places = np.unique(codes, return_inverse=True)
    try:
        days = [
            np.datetime64(f"{code // 10000:04}-{code // 100 % 100:02}-{code % 100:02}") for code in distinct
        ]
    except ValueError:
        raise _changed() from None
    return np.array(days).astype(np.int64)[places]
