"""Telling the separator from a file's first lines."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from itertools import islice

from trees.core.ingest.grid import HEAD

_MARKS = "\t;|,"  # on a tie the comma loses, as it also occurs in numbers and prose


def separator_of(head: str) -> str:
    """The mark that cuts the most lines into the same number of cells."""
    if declared := re.match(r'"?sep=([\t !#-~])"?\1*[\r\n]', head, re.IGNORECASE):
        return declared[1]
    if "," in head and re.fullmatch(r"[^,;\t|\r\n]*(?:[\r\n]++-?[\d.]*+(?:,\d*+)?+)++", head):
        return ";"  # one column of numbers with decimal commas
    agreeing = {mark: _agreeing(widths(head, mark)) for mark in _MARKS}
    return max(agreeing, key=agreeing.__getitem__) if any(agreeing.values()) else ","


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
