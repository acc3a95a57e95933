"""The sheets of the plain export. Each is one table, which people can sort and programs can read."""

from dataclasses import replace
from typing import Any

from trees.core.base.i18n import _
from trees.core.export.palette import EVENT, MEAN
from trees.core.export.reports.document import Chart, Field, Grid
from trees.core.export.reports.xlsx.cells import (
    LINE,
    QUIET,
    TALLEST,
    TITLE,
    add_tab,
    fitting,
    height,
    write_grid,
    write_text,
)
from trees.core.export.reports.xlsx.charts import native_chart
from trees.core.models.sheets import Sheet

HEADINGS = 3  # the row of the headings, under the title, the notes and the totals
_MOST_BARS = 100
_WIDEST_HEADING, _WIDEST_TEXT = 14, 70


def add_page(book: Any, name: str, title: str, summary: str) -> Any:
    page = add_tab(book, name)
    page.set_landscape()
    write_text(page, 0, 0, title, book.add_format(TITLE))
    write_text(page, 1, 0, summary, book.add_format(QUIET))
    return page


def add_sheet(
    book: Any, name: str, sheet: Sheet, notes: str, top: int = HEADINGS, *, fixed: bool = False
) -> Any:
    """The headings go in the row `top`. A table that formulas refer to is `fixed`, and offers no sorting.

    The totals are above the headings, where they stay in view and are not taken for one more rule.
    """
    page, grid = add_page(book, name, sheet.title, f"{sheet.summary} {notes}".strip()), _grid(sheet)
    write_grid(book, page, grid, top, top - 1)
    _size(page, grid, top)
    if not fixed:
        page.autofilter(top, 0, top + len(grid), len(grid.fields) - 1)
    page.freeze_panes(top + 1, 0)
    page.repeat_rows(top)
    return page


def add_chart(book: Any, page: Any, sheet: Sheet) -> None:
    """Rows as bars, and the event rate or the mean as a line."""
    grid, headings = _grid(sheet), [*sheet.columns]
    if len(grid) > _MOST_BARS:
        return
    fields, last = dict(zip(headings, grid.fields, strict=True)), HEADINGS + len(grid)
    rates = [heading for heading in (_("Event rate"), _("Mean")) if heading in fields]
    chart = Chart(
        "",
        replace(grid.fields[0], style="text"),
        [fields[_("Rows")]],
        [fields[heading] for heading in rates],
        [_("Rows"), *rates],
        colour=EVENT if _("Event rate") in rates else MEAN,
    )

    def cells(field: Field) -> list[Any]:
        column = headings.index(field.heading)
        return [page.name, HEADINGS + 1, column, last, column]

    page.insert_chart(last + 2, 0, native_chart(book, chart, cells), {"x_scale": 1.5, "y_scale": 1.2})


def _size(page: Any, grid: Grid, top: int) -> None:
    tallest = dict[int, float]()
    for column, field in enumerate(grid.fields):
        texts = [*map(field.text, field.cells)]
        wide = max(
            fitting([*texts, field.text(field.total)], _WIDEST_TEXT),
            fitting([field.heading], _WIDEST_HEADING),
        )
        page.set_column(column, column, wide)
        for row, text in enumerate([field.heading, *(texts if field.is_text else ())], top):
            if (needed := height(text, wide - 2)) > tallest.get(row, LINE):
                tallest[row] = needed
    for row, needed in tallest.items():
        page.set_row(row, min(needed, TALLEST))


def _grid(sheet: Sheet) -> Grid:
    fields = [Field(heading, one.style, one.cells, one.total) for heading, one in sheet.columns.items()]
    return Grid(sheet.title, [replace(fields[0], total=_("Total")), *fields[1:]])
