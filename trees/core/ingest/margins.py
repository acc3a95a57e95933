"""Lines at either end of a table that are not data: units below the header, and remarks below the rows."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median_high

import numpy as np

from trees.core.base.errors import listed
from trees.core.base.i18n import _
from trees.core.data.table import Array
from trees.core.ingest.cells import BLANK_WORDS
from trees.core.ingest.grid import Grid
from trees.core.ingest.header import FIGURE, Row
from trees.core.ingest.questions import Choice, Question

_ROWS, _COLUMNS = 60, 100  # looked at, from each end and from the left
_SUM = r"(?:grand |sub.?)?totals?|sum|(?:gesamt|zwischen)?summe|(?:ins)?gesamt|итого|всего|합계"
_SUM_IN_CHINESE = r"[合总總総小共累]\s*[计計]|汇总|彙總|总和"
TOTAL = re.compile(rf"(?i)(?:{_SUM}|{_SUM_IN_CHINESE})\s*(?:[:：(（].*)?")
_STATISTIC = (
    r"^\W*(?:all|overall|average|avg|mean|median|min(?:imum)?|max(?:imum)?|count"
    r"|平均[值数分]?|均值|中位数|最[大小高低][值分]|计数|全部|全国)[\s:：]*$"
)
# Any label that a row of totals may have, such as "North total". Arrow and Python both read this pattern.
SUMMARY = rf"(?i)(?:^|\W)(?:{_SUM})(?:\W|$)|{_SUM_IN_CHINESE}|{_STATISTIC}"
_REMARK = re.compile(r"[^\W\d]\s*[:：]|^[-=_*#—]{3}")
_REMARK_IF_ALONE = re.compile(
    r"(?i)^[*※©注]|^备注|^说明|来源|制表|^[(（]?共?\d+ ?(?:rows?|records?|条|行)"
    r"|^(?:notes?|sources?|end of|page \d|generated|exported|printed|prepared|confidential)\b"
)
_UNIT = re.compile(
    r"(?i)[(\[（].*[)\]）]|[%‰$€£¥°℃].?|\S{1,6}/\S{1,6}|[kcmµμn]?[gmls][23²³]?|mmhg|bpm|units?|count|usd|eur|gbp|cny"
    r"|years?|yrs?|months?|days?|hours?|h|min|sec|单位|[千万亿]?美?元|公斤|千克|厘米|小时|分钟|个月|[岁年月天次个人分件笔米吨]"
)
_NEARLY_A_FIGURE = re.compile(r"\W*\d[^/]*")  # >100, 12k, 3 March


@dataclass(frozen=True, eq=False)
class Ends:
    """A table's first and last rows, to tell from them what is usual in each column."""

    rows: dict[int, Row]  # by position in the grid

    @classmethod
    def of(cls, grid: Grid, kept: Array, width: int) -> "Ends":
        left = replace(grid, columns=grid.columns[: min(width, _COLUMNS)])
        first, end = int(np.argmax(kept)), len(kept) - int(np.argmax(kept[::-1]))
        starts = sorted({first, max(end - _ROWS, first)})
        rows = {at: row for start in starts for at, row in enumerate(left.rows(start, _ROWS), start)}
        return cls({position: row for position, row in rows.items() if kept[position]})

    @cached_property
    def values(self) -> list[Counter[str]]:
        columns = zip(*self.rows.values(), strict=True)
        return [Counter(cell for cell in column if cell not in BLANK_WORDS) for column in columns]

    @cached_property
    def figures(self) -> list[bool]:
        """Whether each column holds numbers or dates."""
        return [
            2 * sum(count for cell, count in column.items() if FIGURE.fullmatch(cell)) > column.total()
            for column in self.values
        ]

    @cached_property
    def usual_cells(self) -> int:
        return median_high(sum(map(bool, row)) for row in self.rows.values())

    def is_sparse(self, row: Row) -> bool:
        return sum(map(bool, row)) < self.usual_cells

    def recurs(self, row: Row, column: int) -> bool:
        return self.values[column][row[column]] > 1

    def has_category(self, row: Row) -> bool:
        """Whether some word in the row is also in other rows, as happens in data."""
        return any(self.recurs(row, at) and not FIGURE.fullmatch(cell) for at, cell in enumerate(row))


def label_place(row: Row) -> int | None:
    """Where the row's first words are."""
    return next(
        (at for at, cell in enumerate(row) if cell not in BLANK_WORDS and not FIGURE.fullmatch(cell)), None
    )


def is_summary(row: Row) -> bool:
    """Whether the row is labelled like one of totals."""
    return (at := label_place(row)) is not None and bool(re.search(SUMMARY, row[at]))


def data_or_not(asked: str, line: int, row: Row) -> Question:
    return Question(
        asked.format(line=line, cells=listed(filter(None, row), 4)),
        [
            Choice(_("Skip line {line}").format(line=line), {"skip_lines": [line]}),
            Choice(_("It is a row of data"), {"keep_lines": [line]}),
        ],
    )


def words_over_figures(ends: Ends) -> dict[int, str]:
    """By column, the first row's cells over numbers and dates, if it has only words that no other row has."""
    if len(ends.rows) < 3 or ends.has_category(row := next(iter(ends.rows.values()))):
        return {}
    words = {at: cell for at, cell in enumerate(row) if ends.figures[at] and cell not in BLANK_WORDS}
    nearly = any(FIGURE.fullmatch(cell) or _NEARLY_A_FIGURE.fullmatch(cell) for cell in words.values())
    return {} if nearly else words


def are_units(words: list[str]) -> bool:
    return 2 * sum(bool(_UNIT.fullmatch(word)) for word in words) > len(words)


def remarks(ends: Ends) -> list[int]:
    """The last rows, from the first remark on or below the totals, as long as they are not full."""
    last: list[int] = []
    for position, row in reversed([*ends.rows.items()][1:]):
        if ends.has_category(row) or not (ends.is_sparse(row) or is_summary(row)):
            break
        last.insert(0, position)
    found: list[int] = []
    below = False
    for position in last:
        row = ends.rows[position]
        statistic = below and any(re.search(_STATISTIC, cell, re.IGNORECASE) for cell in row)
        if is_summary(row) and any(map(FIGURE.fullmatch, row)) and not statistic:
            below = below or any(map(TOTAL.fullmatch, row))
        elif below or _is_remark(ends, row):
            below = True
            found.append(position)
    return found


def _is_remark(ends: Ends, row: Row) -> bool:
    """By its first cell, which is unlike the others in its column."""
    at = label_place(row)
    if at is None or any(row[:at]):
        return False
    others = [cell for other in ends.rows.values() if not ends.is_sparse(other) and (cell := other[at])]
    if _REMARK.search(row[at]) or TOTAL.fullmatch(row[at]):
        return not any(map(_REMARK.search, others))
    misplaced = ends.figures[at] and ends.usual_cells > 2 and not _NEARLY_A_FIGURE.fullmatch(row[at])
    long = len(row[at]) > max(2 * max(map(len, others), default=0), 7)
    return not any(row[at + 1 :]) and (misplaced or long or bool(_REMARK_IF_ALONE.search(row[at])))
