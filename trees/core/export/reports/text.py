"""Plain text: one line a rule, or the bin tables."""

import unicodedata
from collections.abc import Iterator

from trees.core.base.errors import counted
from trees.core.base.i18n import _
from trees.core.models.bins.model import BinSet
from trees.core.models.protocol import Model, one_line
from trees.core.models.rules.model import RuleSet
from trees.core.models.sheets import Sheet, notes_of, rule_sheet, sheets_of, unseen_routes
from trees.core.models.tree.model import Tree


def write(model: Model) -> str:
    if isinstance(model, BinSet):
        blocks = [[f"{sheet.title}: {sheet.summary}", *_table(sheet)] for sheet in sheets_of(model)]
        blocks.append(notes_of(model))
    else:
        blocks = [[*_rules(model)], [*notes_of(model), *_unseen(model)]]
    return "\n\n".join("\n".join(map(one_line, block)) for block in blocks if block) + "\n"


def _rules(model: Tree | RuleSet) -> Iterator[str]:
    sheet = rule_sheet(model)
    gives_target = _("Confidence") in sheet.columns or sheet.columns[_("Then")].style != "text"
    answer = f"{model.target.name} = " if gives_target else ""
    wanted = (_("Weight"), _("Confidence"), _("Event rate"), *[_("Mean")] * (not gives_target))
    default = len(model.rules) + 1 if isinstance(model, RuleSet) else None
    for number, row in enumerate(sheet.shown_rows(), 1):
        cells = dict(zip(sheet.columns, row, strict=True))
        rows = sheet.columns[_("Rows")].cells[number - 1]
        figures = [counted(rows, "row")]
        figures += [f"{name.lower()} {cells[name]}" for name in wanted if name in cells and rows]
        figures += [f"“{named}”"] if (named := cells.get(_("Name"))) else []
        opening = (
            _("ELSE") if number == default else _("IF {conditions} THEN").format(conditions=cells[_("If")])
        )
        yield f"{number}. {opening} {answer}{cells[_('Then')]}  ({_(', ').join(figures)})"


def _unseen(model: Tree | RuleSet) -> Iterator[str]:
    if routes := unseen_routes(model):
        yield _("Values that training never saw also match these rules:")
    for (column, words), numbers in routes.items():
        yield f"  {column} {words}: {_ranges(numbers)}"


def _ranges(numbers: list[int]) -> str:
    """'1-3, 7'."""
    present = {*numbers}
    starts, ends = ([n for n in numbers if n + step not in present] for step in (-1, 1))
    return ", ".join(str(a) if a == b else f"{a}-{b}" for a, b in zip(starts, ends, strict=True))


def _table(sheet: Sheet) -> Iterator[str]:
    columns = (
        padded([*map(one_line, [heading, *series.shown()])], left=series.style == "text")
        for heading, series in sheet.columns.items()
    )
    return ("  " + "  ".join(row).rstrip() for row in zip(*columns, strict=True))


def padded(cells: list[str], *, left: bool) -> list[str]:
    """All as wide as the widest, aligned to the left or to the right."""
    widths = [*map(width, cells)]
    widest = max(widths)
    gaps = (" " * (widest - taken) for taken in widths)
    return [cell + gap if left else gap + cell for cell, gap in zip(cells, gaps, strict=True)]


def width(text: str) -> int:
    """In a terminal or a spreadsheet, where a Chinese character takes two places."""
    return len(text) + sum(unicodedata.east_asian_width(character) in ("W", "F") for character in text)
