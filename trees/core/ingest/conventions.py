"""Settling a column's decimal mark and date order: by its own cells, by the file's, or by asking."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pyarrow as pa

from trees.core.base.formatting import date_text, number_text
from trees.core.base.i18n import _
from trees.core.data.features import DateOrder, DecimalMark, Feature, Notation
from trees.core.data.table import Array
from trees.core.ingest import numbers
from trees.core.ingest.cells import Cells
from trees.core.ingest.dates import Dates
from trees.core.ingest.grid import Declared, Grid, matching, unpadded
from trees.core.ingest.options import ReadOptions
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
    decimal: (
        DecimalMark | None
    )  # the mark that the analyst set, or else the only one that the first rows show
    declared: dict[str, Declared]

    @classmethod
    def of(cls, grid: Grid, options: ReadOptions) -> "Context":
        rows = max(_SAMPLE_CELLS // len(grid.columns), 10)
        native = frozenset(compress(grid.names, grid.native))
        written = (column for column, real in zip(grid.columns, grid.native, strict=True) if not real)
        sample = pa.chunked_array(
            [chunk for column in written for chunk in column[:rows].chunks], pa.string()
        )
        shown = numbers.decimals_shown(unpadded(sample.unique()))
        decimal = options.decimal or (shown.pop() if len(shown) == 1 else None)
        declared = {grid.names[position]: said for position, said in grid.declared.items()}
        return cls(options, grid.lines, grid.report.separator, native, decimal, declared)

    def trusts_points(self, name: str) -> bool:
        """Whether 1.234 is a little over one unless its column shows otherwise."""
        mark = self.options.column_decimal.get(name, self.decimal)
        return name in self.native or mark == "." or (mark is None and self.separator != ";")


def notation_for(feature: Feature, options: ReadOptions, declared: Declared) -> Notation:
    """A model's notation, with what the analyst and the file say of the column that is to be scored."""
    name, stored = feature.name, feature.notation
    order = options.column_date_order.get(name) or declared.date_order or options.date_order
    missing = declared.missing if feature.kind.ordered else ()
    return replace(
        stored,
        decimal=options.column_decimal.get(name) or options.decimal or stored.decimal,
        date_order=order or stored.date_order,
        short_year_first=order == "ymd" or stored.short_year_first,
        first_year=options.first_year.get(name, stored.first_year),
        spellings={**stored.spellings, **options.blank_spellings, **dict.fromkeys(missing, "")},
    )


def decimal_of(name: str, texts: pa.Array, context: Context) -> DecimalMark:
    if own := context.options.column_decimal.get(name):
        return own
    if context.options.decimal:
        check_decimal(name, texts, context.options.decimal, name in context.native)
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
    asked = _("In “{name}”, is “{text}” {one} or {other}? The decimal mark is not clear.")
    raise _decimal_question(asked, name, doubtful)


def check_decimal(name: str, texts: pa.Array, mark: DecimalMark, native: bool, tolerated: int = 0) -> None:
    """Ask where more than `tolerated` texts prove the other mark, and the value of some depends on it."""
    if not len(doubtful := numbers.two_way(texts, native)):
        return
    against = numbers.contradicting(texts, mark, native)
    if len(against) > tolerated:
        asked = _(
            "In “{name}”, is “{text}” {one} or {other}? “{proof}” has another decimal mark than expected."
        )
        raise _decimal_question(asked, name, doubtful, proof=against[0].as_py())


def _decimal_question(asked: str, name: str, doubtful: pa.Array, proof: str = "") -> Question:
    marks: tuple[DecimalMark, ...] = (".", ",")
    readings = {mark: number_text(numbers.parse_numbers(doubtful[:1], mark)[0]) for mark in marks}
    return Question(
        asked.format(name=name, text=doubtful[0], one=readings["."], other=readings[","], proof=proof),
        [
            Choice(_("It is {value}").format(value=value), {"column_decimal": {name: mark}})
            for mark, value in readings.items()
        ],
    )


def order_of(name: str, cells: Cells, dates: Dates, context: Context) -> DateOrder:
    declared = context.declared.get(name, Declared()).date_order
    if own := context.options.column_date_order.get(name, declared):
        return own
    unclear, asked = dates.unclear, context.options.date_order
    if not unclear.any():
        return asked or "ymd"
    failures = {order: cells.rows(unclear & np.isnan(values)) for order, values in dates.by_order.items()}
    fewest = min(failures.values())
    best = [order for order, failed in failures.items() if failed == fewest]
    # The order that is set for the file must not spoil a column that is plainly in another.
    strays = STRAY * cells.rows(unclear)
    plain = len(best) == 1 and fewest <= strays
    if asked and (failures[asked] <= strays or (fewest and not plain)):
        return asked
    if plain:
        return best[0]
    raise _order_question(name, cells, dates, best if not fewest else list(failures))


def for_the_file(question: Question) -> Question:
    """For the only column whose date order matters: its order is the file's, which is shorter to give."""
    choices = []
    for choice in question.choices:
        orders = [*choice.changes.get("column_date_order", {}).values()]
        choices.append(Choice(choice.label, {"date_order": orders[0]}) if orders else choice)
    return Question(str(question), choices)


def _order_question(name: str, cells: Cells, dates: Dates, orders: list[DateOrder]) -> Question:
    example = int(np.argmax(dates.unclear.astype(int) + (dates.unclear & np.isnan(dates.certain))))
    choices = []
    for order in orders:
        if not np.isnan(dates.by_order[order]).all():
            value = dates.by_order[order][example]
            meaning = "" if np.isnan(value) else f": {date_text(value)}"
            label = _(ORDER_WORDS[order]).capitalize() + meaning
            choices.append(Choice(label, {"column_date_order": {name: order}}))
    return Question(
        _("“{name}” has dates such as “{text}”, and the column does not settle their order.").format(
            name=name, text=cells.texts[example]
        ),
        [*choices, as_categories(name)],
    )
