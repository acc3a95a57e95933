"""Finding and reading the column that says when each row came."""

from collections.abc import Collection, Iterable
from itertools import compress

import numpy as np
import pyarrow as pa

from trees.core.base.errors import RulewoodError, unknown
from trees.core.base.formatting import DAY
from trees.core.base.i18n import _
from trees.core.data.features import Kind, Notation
from trees.core.data.table import Array, Column
from trees.core.ingest import ReadOptions, ScoringInput
from trees.core.ingest.cells import Cells
from trees.core.ingest.conventions import Context, order_of
from trees.core.ingest.dates import parse_dates, read_dates
from trees.core.ingest.header import name_key
from trees.core.ingest.questions import Question

_PROBE = 200  # rows
_LONGEST = 10 * 365 * DAY  # dates that spread further are birthdays or the like


def spelt(reading: ScoringInput, name: str) -> str | None:
    """As the file has it, whatever the case and spacing."""
    names = reading.cells.column_names
    return name if name in names else next((one for one in names if name_key(one) == name_key(name)), None)


def date_columns(reading: ScoringInput, usual: Iterable[str], tested: Collection[str]) -> list[str]:
    """The first of the `usual` names that the file has, or else all that could date its rows."""
    if known := next(filter(None, (spelt(reading, name) for name in usual)), None):
        return [known]
    taken = {*map(name_key, tested)}
    if not (names := [name for name in reading.cells.column_names if name_key(name) not in taken]):
        return []
    rows = np.unique(np.linspace(0, reading.cells.num_rows - 1, _PROBE).astype(int))
    # All columns at once, since each pattern takes longer to compile than to try.
    probe = reading.cells.select(names).take(rows)
    cells = Cells.of(pa.chunked_array([part for column in probe.columns for part in column.chunks]))
    dates = parse_dates(cells.plain, serials=False)
    seconds = np.fmax.reduce([dates.clear, *dates.by_order.values()])[cells.codes]
    return [*compress(names, map(_could_date, seconds.reshape(len(names), -1)))]


def dates_in(reading: ScoringInput, name: str, options: ReadOptions, known: Notation | None = None) -> Column:
    """`known` is how the model's own table wrote them. Raises a Question if day and month could swap."""
    if (own := spelt(reading, name)) is None:
        raise unknown("column", name, reading.cells.column_names)
    if own in reading.table and reading.table[own].kind is Kind.DATE:
        column = reading.table[own]
    else:
        column = Column(own, Kind.DATE, _seconds(reading, own, options, known))
    if 2 * np.count_nonzero(np.isnan(column.amounts)) > len(column):
        raise RulewoodError(_("Periods need a date column, and “{column}” is not one.").format(column=own))
    return column


def _could_date(seconds: Array) -> bool:
    known = seconds[~np.isnan(seconds)]
    return len(known) >= 0.9 * len(seconds) and np.ptp(np.quantile(known, [0.1, 0.9])) < _LONGEST


def _seconds(reading: ScoringInput, name: str, options: ReadOptions, known: Notation | None) -> Array:
    cells = Cells.of(reading.cells[name])
    context = Context(options, reading.lines, None, frozenset(), None, {})
    try:
        order = order_of(name, cells, parse_dates(cells.plain, serials=True), context)
    except Question as question:
        if known is None or known.date_order == "ymd":
            raise Question(
                str(question), [one for one in question.choices if "types" not in one.changes]
            ) from None
        order = known.date_order
    notation = Notation(date_order=order, short_year_first=order == "ymd", zone=known.zone if known else None)
    return read_dates(cells.plain, notation)[cells.codes]
