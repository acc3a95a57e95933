"""Finding the row of column names, and making the names unique."""

import re
import unicodedata
from collections.abc import Collection
from itertools import count, pairwise

from trees.core.base.errors import RulewoodError, listed
from trees.core.base.i18n import _
from trees.core.data.table import Table
from trees.core.ingest.cells import BLANK_WORDS
from trees.core.ingest.grid import HEAD, Grid, unpadded_text
from trees.core.ingest.questions import Choice, Question

Row = list[str]

FIGURE = re.compile(r"[-+($€£¥ ]*\.?\d[\d.,:/ -]*(?:[eE][-+]?\d+)?[%)€ ]*")  # a number or a date, roughly
_SAMPLE_CELLS = 100_000


def header_position(grid: Grid, asked: int | None, expected: Collection[str]) -> int | None:
    """Which of the grid's rows holds the names, if any. `expected` are names that it is known to hold."""
    if asked is not None:
        position = int(grid.lines.searchsorted(asked))
        if position == len(grid.lines):
            raise RulewoodError(
                _("The header cannot be on line {line}, as the file ends before it.").format(line=asked)
            )
        return position if asked else None
    rows = grid.rows(0, min(HEAD, max(_SAMPLE_CELLS // len(grid.columns), 20)))
    wanted = set(map(name_key, expected))
    if wanted and any(hits := [len(wanted.intersection(map(name_key, row))) for row in rows]):
        return hits.index(max(hits))
    first, later = _candidates(rows, grid.report.separator or ",")
    if later is not None and _reach(rows[first]) >= _reach(rows[later]):
        choices = [_header_choice(grid, rows, position) for position in (first, later)]
        raise Question(
            _("Which is the header? {one}. {other}.").format(one=choices[0].label, other=choices[1].label),
            choices,
        )
    position = later or first
    unnamed = all(re.fullmatch(r"column \d+", name) for name in expected)
    if unnamed and _holds_data(rows[position], rows[position + 1 :]):
        if expected:  # the model's own file had no header either
            return None
        choice = _header_choice(grid, rows, position)
        raise Question(
            _("Is there a header? {label}, which looks like data.").format(label=choice.label),
            [Choice(_("There is no header"), {"header_row": 0}), choice],
        )
    return position


def _header_choice(grid: Grid, rows: list[Row], position: int) -> Choice:
    line = int(grid.lines[position])
    return Choice(
        _("Line {line} has {names}").format(line=line, names=listed(filter(None, rows[position]), 3)),
        {"header_row": line},
    )


def name_key(name: str) -> str:
    """What is left of a name without its case, spacing and hyphens."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", unpadded_text(name))).casefold()


def check_name(name: str, table: Table) -> None:
    """Scoring and SQL would confuse names that differ only in case or spacing."""
    if twin := next((other for other in table.names if name_key(other) == name_key(name)), None):
        raise RulewoodError(_("The table already has a column “{name}”.").format(name=twin))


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


def _candidates(rows: list[Row], separator: str) -> tuple[int, int | None]:
    """The first row that is more than a title, and a row of names below it if it may be export details."""
    filled = [sum(map(bool, row)) for row in rows]
    sizes = sorted(filter(None, filled)) or [0]
    full = sizes[len(sizes) * 3 // 4]
    start = _after_comments(rows, separator)
    # A table saved with its index has no name in the corner.
    cornered = [full == 2 and row[0] == "" != row[1] for row in rows]
    first = next((i for i in range(start, len(rows)) if 2 * (filled[i] + cornered[i]) > full), start)
    if filled[first] < full:
        after = first
    else:
        after = next((i for i in range(first + 2, min(first + 10, len(rows))) if not filled[i]), len(rows))
    later = next((i for i in range(after, len(rows)) if filled[i] >= full), None)
    named = later is not None and rows[later] != rows[first] and _holds_names(rows[later], rows[later + 1 :])
    return first, later if named else None


def _after_comments(rows: list[Row], separator: str) -> int:
    """Past Excel's sep=; line, or lines that start with #, unless the last of those holds the names."""
    start = next((i for i, row in enumerate(rows) if not re.match(r"(?i)sep=|# ", separator.join(row))), 0)
    comments = start and rows[0][0].startswith("#")
    return 0 if comments and not _holds_names(rows[start], rows[start + 1 :]) else start


def _reach(row: Row) -> int:
    return max((position for position, cell in enumerate(row) if cell), default=0)


def _over_figures(row: Row, below: list[Row]) -> list[str]:
    """The row's cells that stand over columns of numbers or dates."""
    found = []
    for cell, *column in zip(row, *below, strict=True):
        values = [value for value in column if value not in BLANK_WORDS]
        if 2 * sum(bool(FIGURE.fullmatch(value)) for value in values[:20]) > len(values[:20]):
            found.append(cell)
    return found


def _holds_names(row: Row, below: list[Row]) -> bool:
    """Names are not figures, and never recur in their columns as categories do."""
    columns = [column for column in zip(row, *below, strict=True) if column[0]]
    if any(FIGURE.fullmatch(name) or name in rest for name, *rest in columns):
        return False
    if cells := _over_figures(row, below):
        return not BLANK_WORDS.intersection(cells)
    return sum(2 * len(set(column)) <= len(column) for column in columns) > 2


def _holds_categories(row: Row, below: list[Row]) -> bool:
    """Whether most of its cells recur in their columns, in rows that are more than the header again."""
    others = [other for other in below if other != row]
    recurring = [cell in rest for cell, *rest in zip(row, *others, strict=True) if cell]
    return sum(recurring) >= min(len(recurring) // 2 + 1, 3)


def _holds_data(row: Row, below: list[Row]) -> bool:
    cells = [cell for cell in _over_figures(row, below) if cell not in BLANK_WORDS]
    if not cells:
        return _holds_categories(row, below)
    if not all(map(FIGURE.fullmatch, cells)):
        return False
    # Years, or columns numbered from 0, are names.
    counting = len(cells) > 2 and all(map(str.isdecimal, cells))
    return not (counting and int(cells[0]) != 1 and all(int(b) - int(a) == 1 for a, b in pairwise(cells)))
