"""What was understood of a file. It is stored as JSON, and its notes are the same in every interface."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, Self

import pyarrow as pa
from pydantic import BaseModel

from trees.core.errors import counted, listed
from trees.core.ingest.options import SEPARATORS, DateOrder, Decimal
from trees.core.table import Array, Kind

EXAMPLES = 20  # how many lines, cells or spellings a report names; its counts are always complete
ORDER_WORDS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}

Skip = Literal["above", "empty", "header", "footer", "long", "asked"]
Oddity = Literal["short", "multiline", "totals"]

_LINE_NOTES = {
    "above": "Skipped {lines} above the header",
    "empty": "Skipped {lines} with nothing in the cells",
    "header": "Skipped {lines} repeating the header",
    "footer": "Skipped {lines} of remarks below the table",
    "long": "Skipped {lines} with too many cells",
    "asked": "Skipped {lines} as asked",
    "short": "Filled up {lines} with blanks, for having too few cells",
    "multiline": "Quoted text with a line break in it starts on {lines}",
    "totals": "Kept {lines} that may hold totals, which you can add to the lines to skip",
}


class Lines(BaseModel):
    count: int
    first: list[int]

    @classmethod
    def of(cls, lines: Array) -> Self:
        return cls(count=len(lines), first=lines[:EXAMPLES].tolist())

    def __str__(self) -> str:
        more = ", …" if self.count > 5 else ""
        return f"{'line' if self.count == 1 else 'lines'} {', '.join(map(str, self.first[:5]))}{more}"


class Cell(BaseModel):
    line: int
    text: str

    def __str__(self) -> str:
        return f"“{self.text}” on line {self.line}"


class ColumnReport(BaseModel):
    name: str
    type: Kind
    blanks: int = 0
    distinct: int = 0
    reason: str = ""  # why it is text, or why its digits are not numbers
    decimal: Decimal | None = None  # set where cells are not plain numbers
    date_order: DateOrder | None = None  # set where the order matters
    symbols: list[str] = []  # % and currency signs
    clock_only: bool = False  # time zones or fractions of a second were dropped
    blank_words: dict[str, int] = {}
    bounds: int = 0  # cells such as >100 that were read as their number
    unreadable: int = 0
    unreadable_cells: list[Cell] = []
    merged: dict[str, list[str]] = {}  # a category's other spellings
    kept_apart: list[list[str]] = []

    def note_unreadable(self, rows: Array, texts: pa.ChunkedArray, lines: Array) -> None:
        self.unreadable = len(rows)
        self.unreadable_cells = [
            Cell(line=int(lines[row]), text=texts[row].as_py()[:80]) for row in rows[:EXAMPLES]
        ]

    def remarks(self) -> Iterator[str]:
        if self.reason:
            yield f"{'left out of fits' if self.type is Kind.TEXT else 'categories'}, as {self.reason}"
        if self.decimal:
            yield f"numbers were read with a decimal {'comma' if self.decimal == ',' else 'point'}"
        if "%" in self.symbols:
            yield "percentages were divided by 100, so 12.5% is 0.125"
        if currencies := [symbol for symbol in self.symbols if symbol != "%"]:
            yield f"amounts were read without {listed(currencies)}, and not converted"
        if self.date_order:
            yield f"dates were read {ORDER_WORDS[self.date_order]}"
        if self.clock_only:
            yield "times were read as on the clock, without zones or fractions of a second"
        if self.blank_words:
            cells = counted(sum(self.blank_words.values()), "cell")
            yield f"{cells} with {listed(self.blank_words)} taken as blank"
        if self.bounds:
            yield f"{counted(self.bounds, 'cell')} with < or > read as the number alone"
        if self.unreadable:
            cells = ", ".join(map(str, self.unreadable_cells[:3]))
            yield f"{counted(self.unreadable, 'unreadable cell')} taken as blank ({cells})"
        for category, spellings in list(self.merged.items())[:5]:
            yield f"merged {listed(spellings)} into “{category}”"
        if len(self.merged) > 5:
            yield "merged the spellings of further categories"
        for spellings in self.kept_apart[:5]:
            yield f"kept {listed(spellings)} apart, though they look alike"


class Report(BaseModel):
    format: Literal["text", "workbook", "parquet"]
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    sheets: list[str] = []
    header_row: int = 0  # 0 where no line holds the names
    rows: int = 0
    skipped: dict[Skip, Lines] = {}
    odd: dict[Oddity, Lines] = {}  # lines that were kept, but deserve a look
    empty_columns: int = 0  # skipped for having neither a name nor a value
    renamed: dict[str, str] = {}  # each new name, with the name in the file
    columns: list[ColumnReport] = []

    @property
    def notes(self) -> list[str]:
        """All that the analyst should know, in sentences. A plain UTF-8 CSV file has none."""
        # Columns share a sentence, so that a wide table does not say the same thing a thousand times.
        names = defaultdict(list)
        for column in self.columns:
            for remark in column.remarks():
                names[remark].append(column.name)
        return [*self.file_notes, *(f"{listed(group)}: {remark}." for remark, group in names.items())]

    @property
    def file_notes(self) -> list[str]:
        """Those about the file as a whole."""
        return [*self._file_notes()]

    def _file_notes(self) -> Iterator[str]:
        if self.encoding and not self.encoding.startswith("utf-8"):
            yield f"Read the text as {self.encoding}."
        if self.separator and self.separator != ",":
            names = {mark: f"{name}s" for name, mark in SEPARATORS.items()}
            yield f"Cells are separated by {names.get(self.separator, f'“{self.separator}”')}."
        if others := [sheet for sheet in self.sheets if sheet != self.sheet]:
            yield f"Read the sheet “{self.sheet}”. The workbook also has {listed(others)}."
        for reason, lines in [*self.skipped.items(), *self.odd.items()]:
            yield f"{_LINE_NOTES[reason].format(lines=counted(lines.count, 'line'))} ({lines})."
        if self.empty_columns:
            yield f"Skipped {counted(self.empty_columns, 'empty column')} without a name."
        if unnamed := [name for name, old in self.renamed.items() if not old]:
            yield f"Named {counted(len(unnamed), 'column')} that had no name: {listed(unnamed)}."
        if repeated := [name for name, old in self.renamed.items() if old]:
            yield f"Renamed {counted(len(repeated), 'column')} with a repeated name: {listed(repeated)}."
