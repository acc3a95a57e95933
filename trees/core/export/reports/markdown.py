"""Markdown tables, as GitHub and most wikis read them."""

import re
from collections.abc import Iterable

from trees.core.base.formatting import one_line
from trees.core.export.reports.sheets import UNTESTED, Validated, cover_of, notes_of, sheets_of
from trees.core.export.reports.unseen import unseen_sheets
from trees.core.models.protocol import Model
from trees.core.models.sheets import Sheet

# A "<" opens a tag only when no space follows, and "_" inside a word is not emphasis.
_MARKUP = re.compile(r"[\\`*\[\]|&~$#]|<(?! )|(?<![^\W_])_|_(?![^\W_])")


def write(model: Model, validation: Validated = UNTESTED) -> str:
    sheets = [*(cover.tables if (cover := cover_of(model)) else ()), *sheets_of(model, validation)]
    blocks = [*map(_section, sheets), *map(_plain, notes_of(model, validation))]
    blocks += map(_section, unseen_sheets(model))
    return "\n\n".join(blocks) + "\n"


def _section(sheet: Sheet) -> str:
    rule = "|".join(" --- " if series.style == "text" else " ---: " for series in sheet.columns.values())
    table = [_row(sheet.columns), f"|{rule}|", *map(_row, sheet.shown_rows())]
    return "\n".join([f"## {_plain(sheet.title)}", "", _plain(sheet.summary), "", *table])


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(map(_plain, cells))} |"


def _plain(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text))
