"""Plain text: one line a rule, or the bin tables."""

from collections.abc import Iterator

from trees.core.base.errors import counted
from trees.core.base.formatting import one_line, padded
from trees.core.base.i18n import _
from trees.core.data.sample import Target
from trees.core.export.reports.sheets import Validated, cover_of, notes_of, sheets_of
from trees.core.export.reports.unseen import unseen_sheets
from trees.core.models.protocol import Decision, Model
from trees.core.models.sheets import Sheet


def write(model: Model, note: str = "") -> str:
    cover, notes = cover_of(model), notes_of(model, Validated(note=note))
    blocks = [[sheet.title, sheet.summary, *_table(sheet)] for sheet in (cover.tables if cover else ())]
    for decision, sheet in zip(model.decisions(), sheets_of(model), strict=True):
        if decision.title:
            blocks.append([f"{sheet.title}: {sheet.summary}", *_table(sheet)])
        else:
            blocks.append([*_rules(decision, sheet, model.target)])
    for sheet in unseen_sheets(model):
        notes += [sheet.summary, *("  {} {}: {}".format(*row) for row in sheet.shown_rows())]
    return "\n\n".join("\n".join(map(one_line, block)) for block in [*blocks, notes] if block) + "\n"


def _rules(rules: Decision, sheet: Sheet, target: Target) -> Iterator[str]:
    answer, wanted = "", [_("Weight"), _("Confidence"), _("Event rate")]
    if _("Confidence") in sheet.columns or sheet.columns[_("Then")].style != "text":
        answer = f"{target.name} = "
    else:
        wanted.append(_("Mean"))
    for group, row in enumerate(sheet.shown_rows()):
        cells, rows = dict(zip(sheet.columns, row, strict=True)), rules.counts.rows[group]
        figures = [counted(rows, "row")]
        figures += [f"{name.lower()} {cells[name]}" for name in wanted if name in cells and rows]
        figures += [f"“{named}”"] if (named := cells.get(_("Name"))) else []
        opening = _("ELSE") if rules.is_default(group) else _("IF {conditions} THEN")
        opening = opening.format(conditions=cells[_("If")])
        yield f"{group + 1}. {opening} {answer}{cells[_('Then')]}  ({_(', ').join(figures)})"


def _table(sheet: Sheet) -> Iterator[str]:
    columns = (
        padded([*map(one_line, [heading, *series.shown()])], left=series.style == "text")
        for heading, series in sheet.columns.items()
    )
    return ("  " + "  ".join(row).rstrip() for row in zip(*columns, strict=True))
