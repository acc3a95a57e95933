"""An Excel report. Text is only ever written as text, so none of it can become a formula or a link."""

import re
from io import BytesIO
from typing import Any

import xlsxwriter

from trees.core.base.formatting import one_line, width
from trees.core.base.i18n import _
from trees.core.export.palette import PALETTE
from trees.core.export.reports.sheets import UNTESTED, Validated, notes_of, sheets_of
from trees.core.models.protocol import Model, Names
from trees.core.models.sheets import Series, Sheet

_NUMBER_FORMATS = {"count": "#,##0", "amount": "General", "percent": "0.00%", "figure": "0.0000"}
_HEADINGS = 3  # the row of the headings, under the title and the notes
_WIDEST = 90


def write(model: Model, validation: Validated = UNTESTED) -> bytes:
    file, sheets, notes = BytesIO(), sheets_of(model, validation), " ".join(notes_of(model, validation))
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        if not any(decision.title for decision in model.decisions()):
            _add_sheet(book, _("Rules"), sheets[0], notes)
        else:
            _add_sheet(book, _("Columns"), _overview(sheets, model.target.name), notes)
            names = Names([_("Columns"), "History"])  # Excel keeps the second for itself
            for sheet in sheets:
                _add_chart(book, _add_sheet(book, names.add(_tab_name(sheet.title)), sheet, notes), sheet)
    return file.getvalue()


def _tab_name(title: str) -> str:
    """Excel allows 31 UTF-16 units, of which a few are left for a number, and bars some signs."""
    return re.sub(r"[\[\]:*?/\\'!\"\U00010000-\U0010ffff]", "_", one_line(title))[:26] or "_"


def _overview(sheets: list[Sheet], target: str) -> Sheet:
    columns = {
        _("Column"): Series("text", [sheet.title for sheet in sheets]),
        _("Bins"): Series("count", [len(sheet.columns[_("Bin")].cells) for sheet in sheets]),
    }
    if "IV" in sheets[0].columns:
        columns["IV"] = Series("figure", [sum(sheet.columns["IV"].cells) for sheet in sheets])
    columns[_("Summary")] = Series("text", [sheet.summary for sheet in sheets])
    return Sheet(
        _("Bins for {target}").format(target=target), _("Each column has a sheet of its own."), columns
    )


def _add_sheet(book: Any, name: str, sheet: Sheet, notes: str) -> Any:
    page = book.add_worksheet(name)
    _write_text(page, 0, 0, sheet.title, book.add_format({"bold": True, "font_size": 14}))
    _write_text(page, 1, 0, f"{sheet.summary} {notes}".strip(), book.add_format({"font_color": "#555555"}))
    for column, (heading, series) in enumerate(sheet.columns.items()):
        is_text = series.style == "text"
        look = {"bold": True, "bottom": 1, "bg_color": "#E8EEF4", "align": "left" if is_text else "right"}
        _write_text(page, _HEADINGS, column, heading, book.add_format(look))
        number_format = "@" if is_text else _NUMBER_FORMATS[series.style]
        style = book.add_format({"num_format": number_format, "text_wrap": is_text, "valign": "top"})
        for row, cell in enumerate(series.cells, _HEADINGS + 1):
            if isinstance(cell, str):
                _write_text(page, row, column, cell, style)
            elif cell is not None:
                page.write_number(row, column, cell, style)
        page.set_column(column, column, min(_WIDEST, 4 + max(map(width, [heading, *series.shown()]))))
    page.autofilter(_HEADINGS, 0, _HEADINGS + len(series.cells), len(sheet.columns) - 1)
    page.freeze_panes(_HEADINGS + 1, 0)
    return page


def _write_text(page: Any, row: int, column: int, text: str, style: Any) -> None:
    # XlsxWriter copies a string of this form into the file unescaped, as its own markup for rich text.
    is_markup = text.startswith("<r>") and text[: page.xls_strmax].endswith("</r>")
    page.write_string(row, column, f" {text}" if is_markup else text, style)


def _add_chart(book: Any, page: Any, sheet: Sheet) -> None:
    """Rows as bars, and the event rate or the mean as a line."""
    headings, last = [*sheet.columns], _HEADINGS + len(sheet.columns[_("Bin")].cells)

    def series(heading: str) -> dict[str, Any]:
        labels, values = ([page.name, _HEADINGS + 1, i, last, i] for i in (0, headings.index(heading)))
        return {"name": heading, "categories": labels, "values": values}

    chart = book.add_chart({"type": "column"})
    chart.add_series(series(_("Rows")) | {"fill": {"color": "#B8C7D6"}, "gap": 60})
    chart.set_y_axis({"name": _("Rows"), "major_gridlines": {"visible": False}})
    for heading in {_("Event rate"), _("Mean")} & {*headings}:
        line, colour = book.add_chart({"type": "line"}), {"color": PALETTE[5]}
        marker = {"type": "circle", "fill": colour, "border": colour}
        line.add_series(series(heading) | {"y2_axis": True, "line": colour, "marker": marker})
        line.set_y2_axis({"name": heading})
        chart.combine(line)
    chart.set_title({"none": True})
    chart.set_legend({"position": "bottom"})
    page.insert_chart(last + 2, 0, chart, {"x_scale": 1.5, "y_scale": 1.2})
