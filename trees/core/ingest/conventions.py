"""Settling a column's decimal mark and date order: by its own cells, by the file's, or by asking."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trees.core.base.formatting import date_text, number_text
from trees.core.base.i18n import _
from trees.core.data.table import Array
from trees.core.ingest import numbers
from trees.core.ingest.cells import Cells
from trees.core.ingest.dates import Dates
from trees.core.ingest.grid import Grid, matching
from trees.core.ingest.options import DateOrder, Decimal, ReadOptions
from trees.core.ingest.questions import Choice, Question, as_categories
from trees.core.ingest.report import ORDER_WORDS

STRAY = 0.01  # the share of unreadable cells that needs no question
_SAMPLE_CELLS = 20_000


@dataclass(frozen=True, eq=False)
class Context:
    """What a column needs to know of its file."""

    options: ReadOptions
    lines: Array
    separator: str | None
    native: frozenset[str]  # the columns that held real fractions
    decimal: Decimal | None  # the mark that the analyst set, or else the only one that the first rows show

    @classmethod
    def of(cls, grid: Grid, options: ReadOptions) -> "Context":
        rows = max(_SAMPLE_CELLS // len(grid.columns), 10)
        native = frozenset(compress(grid.names, grid.native))
        written = (column for column, real in zip(grid.columns, grid.native, strict=True) if not real)
        sample = pa.chunked_array(
            [chunk for column in written for chunk in column[:rows].chunks], pa.string()
        )
        shown = numbers.decimals_shown(pc.utf8_trim_whitespace(sample))
        decimal = options.decimal or (shown.pop() if len(shown) == 1 else None)
        return cls(options, grid.lines, grid.report.separator, native, decimal)

    def trusts_points(self, name: str) -> bool:
        """Whether 1.234 is a little over one unless its column shows otherwise."""
        return name in self.native or self.decimal == "." or (self.decimal is None and self.separator != ";")


def decimal_of(name: str, texts: pa.Array, context: Context) -> Decimal:
    if context.options.decimal:
        return context.options.decimal
    shown = numbers.decimals_shown(texts)
    if len(shown) == 1:
        return shown.pop()
    doubtful = numbers.two_way(texts, name in context.native)
    if not len(doubtful):
        return context.decimal or "."
    if not shown:
        if numbers.implies_point(doubtful):
            return "."
        if context.decimal:
            return context.decimal
        if context.separator == "," or (context.trusts_points(name) and not matching(doubtful, ",").any()):
            return "."
    marks: tuple[Decimal, ...] = (".", ",")
    readings = {mark: number_text(numbers.parse_numbers(doubtful[:1], mark)[0]) for mark in marks}
    raise Question(
        _("In “{name}”, is “{text}” {one} or {other}? The decimal mark is not clear.").format(
            name=name, text=doubtful[0], one=readings["."], other=readings[","]
        ),
        [
            Choice(_("It is {value}").format(value=value), {"decimal": mark})
            for mark, value in readings.items()
        ],
    )


def order_of(name: str, cells: Cells, dates: Dates, asked: DateOrder | None) -> DateOrder:
    unclear = dates.unclear
    if not unclear.any():
        return asked or "ymd"
    failures = {order: cells.rows(unclear & np.isnan(values)) for order, values in dates.by_order.items()}
    fewest = min(failures.values())
    best = [order for order, failed in failures.items() if failed == fewest]
    # The answer for one column must not spoil another that is plainly in a different order.
    if asked and (fewest or len(best) > 1 or failures[asked] <= STRAY * cells.rows(unclear)):
        return asked
    if len(best) == 1 and fewest <= STRAY * cells.rows(unclear):
        return best[0]
    raise _order_question(name, cells, dates, best if not fewest else list(failures))


def _order_question(name: str, cells: Cells, dates: Dates, orders: list[DateOrder]) -> Question:
    example = int(np.argmax(dates.unclear.astype(int) + (dates.unclear & np.isnan(dates.certain))))
    choices = []
    for order in orders:
        if not np.isnan(dates.by_order[order]).all():
            value = dates.by_order[order][example]
            meaning = "" if np.isnan(value) else f": {date_text(value)}"
            choices.append(Choice(_(ORDER_WORDS[order]).capitalize() + meaning, {"date_order": order}))
    return Question(
        _("“{name}” has dates such as “{text}”, and the column does not settle their order.").format(
            name=name, text=cells.texts[example]
        ),
        [*choices, as_categories(name)],
    )
