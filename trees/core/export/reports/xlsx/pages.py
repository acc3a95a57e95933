"""Tables and charts. Text is only ever written as text, so none of it can become a formula or a link."""

import re
from collections.abc import Iterable
from typing import Any

from trees.core.base.formatting import one_line, width
from trees.core.base.i18n import _
from trees.core.export.palette import PALETTE
from trees.core.models.sheets import Sheet

_NUMBER_FORMATS = {"count": "#,##0", "amount": "General", "percent": "0.00%", "figure": "0.0000"}
HEADINGS = 3  # the row of the headings, under the title and the notes
_WIDEST = 90
TITLE = {"bold": True, "font_size": 14}
QUIET = {"font_color": "#555555"}
HEADING = {"bold": True, "bottom": 1, "bg_color": "#E8EEF4"}


def tab_name(title: str) -> str:
    """Excel allows 31 UTF-16 units, of which a few are left for a number, and bars some signs."""
    return re.sub(r"[\[\]:*?/\\'!\"\U00010000-\U0010ffff]", "_", one_line(title))[:26] or "_"


def add_page(book: Any, name: str, title: str, summary: str) -> Any:
    page = book.add_worksheet(name)
    page.set_landscape()
    page.fit_to_pages(1, 0)
    write_text(page, 0, 0, title, book.add_format(TITLE))
    write_text(page, 1, 0, summary, book.add_format(QUIET))
    return page


def add_sheet(
    book: Any, name: str, sheet: Sheet, notes: str, top: int = HEADINGS, *, fixed: bool = False
) -> Any:
    """The headings go in the row `top`. A table that formulas refer to is `fixed`, and offers no sorting."""
    page = add_page(book, name, sheet.title, f"{sheet.summary} {notes}".strip())
    for column, (heading, series) in enumerate(sheet.columns.items()):
        is_text = series.style == "text"
        aligned = {"align": "left", "indent": int(column > 0)} if is_text else {"align": "right"}
        write_text(page, top, column, heading, book.add_format(HEADING | aligned))
        number_format = "@" if is_text else _NUMBER_FORMATS[series.style]
        style = book.add_format(
            aligned | {"num_format": number_format, "text_wrap": is_text, "valign": "top"}
        )
        for row, cell in enumerate(series.cells, top + 1):
            if isinstance(cell, str):
                write_text(page, row, column, cell, style)
            elif cell is not None:
                page.write_number(row, column, cell, style)
        page.set_column(column, column, fitting([heading, *series.shown()]))
    if not fixed:
        page.autofilter(top, 0, top + len(series.cells), len(sheet.columns) - 1)
    page.freeze_panes(top + 1, 0)
    return page


def fitting(texts: Iterable[str], widest: int = _WIDEST) -> int:
    """The width of a column."""
    return min(widest, 4 + max(map(width, texts)))


def write_text(page: Any, row: int, column: int, text: str, style: Any) -> None:
    # XlsxWriter copies a string of this form into the file unescaped, as its own markup for rich text.
    is_markup = text.startswith("<r>") and text[: page.xls_strmax].endswith("</r>")
    page.write_string(row, column, f" {text}" if is_markup else text, style)


def add_chart(book: Any, page: Any, sheet: Sheet) -> None:
    """Rows as bars, and the event rate or the mean as a line."""
    headings, last = [*sheet.columns], HEADINGS + len(sheet.columns[_("Bin")].cells)

    def series(heading: str) -> dict[str, Any]:
        labels, values = ([page.name, HEADINGS + 1, i, last, i] for i in (0, headings.index(heading)))
        return {"name": heading, "categories": labels, "values": values}

    chart = book.add_chart({"type": "column"})
    chart.add_series(series(_("Rows")) | {"fill": {"color": "#B8C7D6"}, "gap": 60})
    chart.set_y_axis({"name": _("Rows"), "major_gridlines": {"visible": False}})
    for heading in {_("Event rate"), _("Mean")} & {*headings}:
        line, colour = book.add_chart({"type": "line"}), {"color": PALETTE[5]}
        marker = {"type": "circle", "fill": colour, "border": colour}
        line.add_series(series(heading) | {"y2_axis": True, "line": colour, "marker": marker})
        line.set_y2_axis({"name": heading, "num_format": "0.0%" if heading == _("Event rate") else "General"})
        chart.combine(line)
    chart.set_title({"none": True})
    chart.set_legend({"position": "bottom"})
    page.insert_chart(last + 2, 0, chart, {"x_scale": 1.5, "y_scale": 1.2})
