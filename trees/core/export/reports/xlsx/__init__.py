"""An Excel report."""

from io import BytesIO
from typing import Any

import xlsxwriter

from trees.core.base.i18n import _
from trees.core.export.reports.document import Section
from trees.core.export.reports.outcomes import outcome_blocks
from trees.core.export.reports.sheets import UNTESTED, Validated, card_sheet, cover_of, notes_of, sheets_of
from trees.core.export.reports.unseen import unseen_sheets
from trees.core.export.reports.xlsx.case import Case
from trees.core.export.reports.xlsx.cells import fitting, tab_name, write_text
from trees.core.export.reports.xlsx.flow import add_section
from trees.core.export.reports.xlsx.pages import HEADINGS, add_chart, add_sheet
from trees.core.models.protocol import Model, Names
from trees.core.models.sheets import Cover, Series, Sheet


def write(model: Model, validation: Validated = UNTESTED) -> bytes:
    file, sheets, notes = BytesIO(), sheets_of(model, validation), " ".join(notes_of(model, validation))
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        if cover := cover_of(model):
            _add_card(book, model, cover, sheets, notes)
        elif any(decision.title for decision in model.decisions()):
            add_sheet(book, _("Columns"), _overview(sheets, model.target.name), notes)
            _add_bins(book, sheets, notes)
        else:
            add_chart(book, add_sheet(book, _("Rules"), sheets[0], notes), sheets[0])
            if blocks := outcome_blocks(model, validation):
                add_section(book, Section(_("Outcomes"), blocks))
            for sheet in unseen_sheets(model):
                add_sheet(book, sheet.title, sheet, "")
    return file.getvalue()


def _add_bins(book: Any, sheets: list[Sheet], notes: str, *later: str) -> None:
    names = Names([*book.sheetnames, *later, "History"])  # Excel keeps the last for itself
    for sheet in sheets:
        add_chart(book, add_sheet(book, names.add(tab_name(sheet.title)), sheet, notes), sheet)


def _add_card(book: Any, model: Model, cover: Cover, sheets: list[Sheet], notes: str) -> None:
    card, top = card_sheet(cover, sheets), HEADINGS + len(cover.settings) + 1
    page = add_sheet(book, _("Card"), card, notes, top, fixed=True)
    for row, (name, value) in enumerate(cover.settings.items(), HEADINGS):
        write_text(page, row, 0, name, None)
        page.write_number(row, 1, value, book.add_format({"bold": True, "align": "left"}))
    page.set_column(0, 0, fitting([*cover.settings, *(sheet.title for sheet in sheets)]))
    last, line = top + len(card.columns[_("Bin")].cells), book.add_format({"top": 1, "top_color": "#9AA8B5"})
    opens_term = {"type": "formula", "criteria": f"=$A{top + 2}<>$A{top + 1}", "format": line}
    page.conditional_format(top + 1, 0, last, len(card.columns) - 1, opens_term)
    case = Case(book, model, card, page.name, top + 1)
    for table in cover.tables[1:]:
        add_sheet(book, table.title, table, "")
    _add_bins(book, sheets, notes, *case.later_tabs)
    case.fill()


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
