"""Telling the separator from a file's first lines."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from itertools import islice

from trees.core.ingest.grid import HEAD

_MARKS = "\t;|,"  # on a tie the comma loses, as it also occurs in numbers and prose
_GAP = re.compile(rb"[ \t]{2,}|\t")
_AROUND_LINE_END = re.compile(rb" ?([\r\n]) ?")


def separator_of(head: str) -> str:
    """The mark that cuts the most lines into the same number of cells."""
    if declared := re.match(r'"?sep=([\t !#-~])"?\1*[\r\n]', head, re.IGNORECASE):
        return declared[1]
    if "," in head and re.fullmatch(r"[^,;\t|\r\n]*(?:[\r\n]++-?[\d.]*+(?:,\d*+)?+)++", head):
        return ";"  # one column of numbers with decimal commas
    agreeing = {mark: _agreeing(widths(head, mark)) for mark in _MARKS}
    if agreeing["\t"] and any(agreeing[mark] and _tabs_pad(head, mark) for mark in ";|,"):
        del agreeing["\t"]
    best = max(agreeing, key=agreeing.__getitem__) if any(agreeing.values()) else None
    if best in (None, "\t") and _spaces_separate(head, best):
        return " "
    return best or ","


def is_aligned(head: str) -> bool:
    """Whether a run of spaces is one separator, rather than several with empty cells between them."""
    single, runs = widths(head, " "), widths(closed_up(head.encode()).decode(), " ")
    indented = all(line.startswith(" ") for line in _first_lines(head)[1:])
    return indented or "\t" in head or _agreeing(runs) >= _agreeing(single)


def closed_up(text: bytes) -> bytes:
    """Aligned lines with one space between their cells, and none around them."""
    pieces = text.split(b'"')
    pieces[::2] = [_AROUND_LINE_END.sub(rb"\1", _GAP.sub(b" ", piece)) for piece in pieces[::2]]
    return b'"'.join(pieces).strip(b" ")


def _first_lines(head: str) -> list[str]:
    return [line for line in head.splitlines()[:HEAD] if line.strip()]


def _tabs_pad(head: str, mark: str) -> bool:
    """Whether every tab is at the edge of a cell that the mark separates."""
    cells = (cell for line in _first_lines(head) for cell in line.split(mark))
    return not any("\t" in cell.strip(' \t"') for cell in cells)


def _spaces_separate(head: str, rival: str | None) -> bool:
    """Whether spaces cut nearly all lines alike, and do more than part the words of a name or a date."""
    lines = [line for line in _first_lines(head) if not line.startswith("#")]
    text = "\n".join(lines)
    cut = widths(closed_up(text.encode()).decode(), " ")
    width, count = Counter(cut).most_common(1)[0] if cut else (0, 0)
    if width < 2 or count < max(0.8 * (len(cut) - 1), 2):
        return False
    if rival:  # as where only the last cell follows a tab
        return width > max(widths(text, rival)) and all(re.search(r"\d  +[-\d]", line) for line in lines[1:])
    if cut[0] < 2:  # the name of a single column
        return False
    figures = all(re.search(r"(?:^| )-?[\d.]+(?: |$)", line) for line in lines[1:])
    return "  " in text or '" "' in text or ((figures or width > 2) and cut[0] in (width, width - 1))


def widths(head: str, mark: str) -> list[int]:
    """How many cells the first lines have, without the empty lines."""
    found: list[int] = []
    rows = csv.reader(io.StringIO(head, newline=""), delimiter=mark, skipinitialspace=mark != " ")
    with suppress(csv.Error):  # a cell too long for the csv module only ends the sample early
        found.extend(len(row) for row in islice(filter(None, rows), HEAD))
    return found


def _agreeing(widths: list[int]) -> int:
    cut = Counter(width for width in widths if width > 1)
    return max(cut.values()) if cut and (3 * cut.total() > len(widths) or widths[0] > 1) else 0
