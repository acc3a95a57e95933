"""Rows of totals and subtotals: told by their labels, and proved by adding up the other rows."""

import re

import numpy as np

from trees.core.base.i18n import _
from trees.core.data.table import Array
from trees.core.ingest import numbers
from trees.core.ingest.cells import Cells
from trees.core.ingest.grid import Grid, Texts, matching
from trees.core.ingest.header import Row
from trees.core.ingest.margins import SUMMARY, TOTAL, Ends, data_or_not, is_summary, label_place

_AVERAGE = re.compile("average|avg|mean|均", re.IGNORECASE)
_COLUMNS_TRIED = 20
_MOST_ADD_UP = 0.8


def totals(grid: Grid, kept: Array, ends: Ends, settled: Array) -> Array:
    """The rows that sum up others. `settled` marks those that the analyst has said are data."""
    found = np.zeros(len(kept), bool)
    if len(ends.rows) < 3:
        return found
    suspects = _suspects(grid, ends) & kept & ~settled
    if suspects.any() and _add_up(grid, kept & ~suspects, suspects, ends):
        return suspects
    for position, row in reversed([*ends.rows.items()][1:]):
        at = label_place(row)
        if settled[position] or at is None or not is_summary(row) or ends.recurs(row, at):
            break
        if ends.figures[at] or row[at].endswith((":", "：")) or _lacks_a_category(ends, row):
            found[position] = True
        elif TOTAL.fullmatch(row[at]):
            asked = _("Is line {line} a row of totals? It has {cells}.")
            raise data_or_not(asked, int(grid.lines[position]), row)
    return found


def _suspects(grid: Grid, ends: Ends) -> Array:
    """The rows that are labelled like totals, or else a last one without a label."""
    suspects, last = np.zeros(len(grid.lines), bool), max(ends.rows)
    for at in {label_place(row) or 0 for row in ends.rows.values() if is_summary(row)}:
        suspects |= matching(grid.columns[at], SUMMARY)
    if not suspects.any():
        suspects[last] = _lacks_a_category(ends, ends.rows[last]) and not ends.has_category(ends.rows[last])
    return suspects


def _lacks_a_category(ends: Ends, row: Row) -> bool:
    """Whether it is empty in its first column or in one of words, where nearly all other rows are not."""
    return any(
        not cell
        and (at == 0 or not ends.figures[at])
        and ends.values[at].total() >= 0.9 * (len(ends.rows) - 1)
        for at, cell in enumerate(row)
    )


def _add_up(grid: Grid, data: Array, suspects: Array, ends: Ends) -> bool:
    """Whether the suspects sum up the data in some column."""
    seen = [row for position, row in ends.rows.items() if suspects[position]]
    columns = [at for at, figures in enumerate(ends.figures) if figures and any(row[at] for row in seen)]
    averages = any(_AVERAGE.search(cell) for row in seen for cell in row)
    return any(
        _sum_up(_numbers(grid.columns[at]), data, suspects, averages) for at in columns[:_COLUMNS_TRIED]
    )


def _sum_up(values: Array, data: Array, suspects: Array, averages: bool) -> bool:
    """Each suspect may hold the sum of all rows, or of those since the one before, or else their mean."""
    known, claimed = values[data & ~np.isnan(values)], values[suspects]
    if len(known) < 2:
        return False
    running = np.cumsum(np.nan_to_num(np.where(data, values, 0)))[suspects]
    right = _close(claimed, known.sum()) | _close(claimed, np.diff(running, prepend=0))
    if averages:
        right |= _close(claimed, known.mean())
    # Among small whole numbers, a sum that some row of data has too may be chance.
    return right.mean() >= _MOST_ADD_UP and not np.isin(claimed[right], known).all()


def _close(claimed: Array, computed: Array) -> Array:
    return np.isclose(claimed, computed, rtol=1e-4, atol=0.0051)  # totals are often rounded


def _numbers(texts: Texts) -> Array:
    if plain := numbers.plain_numbers(texts):
        return plain[0]
    cells = Cells.of(texts.fill_null(""))
    commas = numbers.decimals_shown(cells.plain) == {","}
    return numbers.parse_numbers(cells.plain, "," if commas else ".")[cells.codes]
