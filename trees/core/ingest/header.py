"""Finding the row of column names, and making the names unique."""

import re
import unicodedata
from collections.abc import Collection
from itertools import count, pairwise

from trees.core.errors import RulewoodError, listed
from trees.core.ingest.cells import BLANK_WORDS
from trees.core.ingest.grid import HEAD, Grid
from trees.core.ingest.questions import Choice, Question

Row = list[str]

_FIGURE = re.compile(r"[-+($€£¥ ]*\.?\d[\d.,:/ -]*(?:[eE][-+]?\d+)?[%)€ ]*")  # a number or a date, roughly
_SAMPLE_CELLS = 100_000


def header_position(grid: Grid, asked: int | None, expected: Collection[str]) -> int | None:
    """Which of the grid's rows holds the names, if any. `expected` are names that it is known to hold."""
    if asked is not None:
        position = int(grid.lines.searchsorted(asked))
        if position == len(grid.lines):
            raise RulewoodError(f"The header cannot be on line {asked}, as the file ends before it.")
        return position if asked else None
    rows = grid.rows(0, min(HEAD, max(_SAMPLE_CELLS // len(grid.columns), 20)))
    wanted = set(map(name_key, expected))
    if wanted and any(hits := [len(wanted.intersection(map(name_key, row))) for row in rows]):
        return hits.index(max(hits))
    position = _first_table_row(rows)
    if not expected and _holds_data(rows[position], rows[position + 1 :]):
        line, shown = int(grid.lines[position]), listed(filter(None, rows[position]))
        raise Question(
            f"Line {line} looks like data, not names: {shown}. Is it the header?",
            "header_row",
            [Choice("There is no header", {"header_row": 0}), Choice("It is", {"header_row": line})],
        )
    return position


def name_key(name: str) -> str:
    """What is left of a name without its case, spacing and hyphens."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", name)).casefold()


def unique_names(cells: Row) -> tuple[list[str], dict[str, str]]:
    """The names, and what each changed one was. An empty name becomes "column 3", a second x "x (2)"."""
    written = [" ".join(unicodedata.normalize("NFC", cell).split()) for cell in cells]
    taken, names, renamed = set(written), {}, {}
    for position, old in enumerate(written, 1):
        name = old
        if not old or old in names:
            stem = old or f"column {position}"
            tries = (f"{stem} ({n})" if n > 1 else stem for n in count(1))
            name = next(free for free in tries if free not in taken)
            taken.add(name)
            renamed[name] = old
        names[name] = old
    return list(names), renamed


def _first_table_row(rows: list[Row]) -> int:
    """Titles and export details above a table fill fewer cells than its rows do."""
    filled = [sum(map(bool, row)) for row in rows]
    if filled[0] and re.match(r"sep=", rows[0][0], re.IGNORECASE):
        filled[0] = 0
    sizes = sorted(filter(None, filled)) or [0]
    full = sizes[len(sizes) * 3 // 4]
    # A table saved with its index has no name in the corner.
    wide = (
        i
        for i, n in enumerate(filled)
        if n and 2 * (n + (full == 2 and rows[i][0] == "" != rows[i][1])) > full
    )
    first = next(wide, 0)
    gap = next((i for i in range(first, min(first + 10, len(rows))) if not filled[i]), None)
    for start in (first if filled[first] < full else None, gap):
        later = (
            None if start is None else next((i for i in range(start, len(rows)) if filled[i] >= full), None)
        )
        if (
            later
            and rows[later] != rows[first]
            and _holds_names(rows[later], rows[later + 1 :], start == gap)
        ):
            return later
    return first


def _over_figures(row: Row, below: list[Row]) -> list[str]:
    """The row's cells that stand over columns of numbers or dates."""
    found = []
    for cell, *column in zip(row, *below, strict=True):
        values = [value for value in column if value not in BLANK_WORDS]
        if 2 * sum(bool(_FIGURE.fullmatch(value)) for value in values[:20]) > len(values[:20]):
            found.append(cell)
    return found


def _holds_names(row: Row, below: list[Row], after_gap: bool) -> bool:
    if not below or any(map(_FIGURE.fullmatch, row)):
        return False
    if cells := _over_figures(row, below):
        return not BLANK_WORDS.intersection(cells)
    # With no figures to go by: names never recur in their columns, though categories do.
    columns = [column for column in zip(row, *below, strict=True) if column[0]]
    repeating = sum(2 * len(set(column)) <= len(column) for column in columns)
    return repeating > (1 if after_gap else 2) and not any(name in rest for name, *rest in columns)


def _holds_data(row: Row, below: list[Row]) -> bool:
    cells = [cell for cell in _over_figures(row, below) if cell not in BLANK_WORDS]
    if not cells or not all(map(_FIGURE.fullmatch, cells)):
        return False
    # Years, or columns numbered from 0, are names.
    counting = len(cells) > 2 and all(map(str.isdecimal, cells))
    return not (counting and int(cells[0]) != 1 and all(int(b) - int(a) == 1 for a, b in pairwise(cells)))
