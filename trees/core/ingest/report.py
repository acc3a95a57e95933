"""What was understood of a file. It is stored as JSON, and its notes are the same in every interface."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, Self

import pyarrow as pa
from pydantic import BaseModel

from trees.core.base.errors import counted, listed
from trees.core.base.i18n import _, gettext_noop, ngettext
from trees.core.data.features import DateOrder, DecimalMark, Kind
from trees.core.data.table import Array

EXAMPLES = 20  # how many lines, cells or spellings a report names; its counts are always complete
ORDER_WORDS = {
    "dmy": gettext_noop("day first"),
    "mdy": gettext_noop("month first"),
    "ymd": gettext_noop("year first"),
}

Format = Literal["text", "workbook", "parquet", "sas", "spss", "stata", "arff"]
Skip = Literal["above", "empty", "header", "units", "heading", "total", "footer", "long", "asked"]
Oddity = Literal["short", "multiline", "totals"]  # "totals" is only in reports that were stored earlier

_LINE_NOTES = {
    "above": gettext_noop("Skipped {lines} above the header"),
    "empty": gettext_noop("Skipped {lines} with nothing in the cells"),
    "header": gettext_noop("Skipped {lines} repeating the header"),
    "units": gettext_noop("Skipped {lines} of units below the header"),
    "heading": gettext_noop("Skipped {lines} merged across the table"),
    "total": gettext_noop("Skipped {lines} of totals"),
    "footer": gettext_noop("Skipped {lines} of remarks below the table"),
    "long": gettext_noop("Skipped {lines} with too many cells"),
    "asked": gettext_noop("Skipped {lines} as asked"),
    "short": gettext_noop("Filled up {lines} with blanks, for having too few cells"),
    "multiline": gettext_noop("Quoted text with a line break in it starts on {lines}"),
    "totals": gettext_noop("Kept {lines} that may hold totals, which you can add to the lines to skip"),
}


def first_few(examples: Sequence[object], most: int, total: int) -> str:
    shown = [*map(str, examples[:most])]
    return _(", ").join([*shown, "…"] if total > most else shown)


class Lines(BaseModel):
    count: int
    first: list[int]

    @classmethod
    def of(cls, lines: Array) -> Self:
        return cls(count=len(lines), first=lines[:EXAMPLES].tolist())

    def __str__(self) -> str:
        numbers = first_few(self.first, 5, self.count)
        return ngettext("line {numbers}", "lines {numbers}", self.count).format(numbers=numbers)


class Cell(BaseModel):
    line: int
    text: str

    def __str__(self) -> str:
        return _("“{text}” on line {line}").format(text=self.text, line=self.line)


class ColumnReport(BaseModel):
    name: str
    type: Kind
    blanks: int = 0
    distinct: int = 0
    reason: str = ""  # why it is text, or why its digits are not numbers
    decimal: DecimalMark | None = None  # set where cells are not plain numbers
    date_order: DateOrder | None = None  # set where the order matters
    symbols: list[str] = []  # % and currency signs
    clock_only: bool = False  # time zones or fractions of a second were dropped
    zone: str | None = None  # set where times in several zones were moved to one
    first_year: int | None = None  # set where years have two digits
    labelled: bool = False  # codes were read as the labels that the file gives them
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
            said = (
                _("left out of fits, as {reason}") if self.type is Kind.TEXT else _("categories, as {reason}")
            )
            yield said.format(reason=_(self.reason))
        if self.decimal:
            yield (
                _("numbers were read with a decimal comma")
                if self.decimal == ","
                else _("numbers were read with a decimal point")
            )
        if "%" in self.symbols:
            yield _("percentages were divided by 100, so 12.5% is 0.125")
        if currencies := [symbol for symbol in self.symbols if symbol != "%"]:
            yield _("amounts were read without {names}, and not converted").format(names=listed(currencies))
        if self.date_order:
            yield _("dates were read {order}").format(order=_(ORDER_WORDS[self.date_order]))
        if self.first_year:
            years = {"first": self.first_year, "last": self.first_year + 99}
            yield _("two-digit years were read as {first} to {last}").format(**years)
        if self.labelled:
            yield _("codes were read as their labels")
        if self.zone:
            yield _("times in several zones were moved to {zone}").format(zone=self.zone)
        elif self.clock_only:
            yield _("times were read as on the clock, without zones or fractions of a second")
        if self.blank_words:
            cells = counted(sum(self.blank_words.values()), "cell")
            yield _("{cells} with {names} taken as blank").format(cells=cells, names=listed(self.blank_words))
        if self.bounds:
            yield _("{cells} with < or > read as the number alone").format(cells=counted(self.bounds, "cell"))
        if self.unreadable:
            examples = _(", ").join(map(str, self.unreadable_cells[:3]))
            yield _("{cells} taken as blank ({examples})").format(
                cells=counted(self.unreadable, "unreadable cell"), examples=examples
            )
        # A page would show both alike.
        spaced = [
            name for name, others in self.merged.items() if all(o.split() == name.split() for o in others)
        ]
        if spaced:
            yield _("merged spellings that differ only in spaces, as for {names}").format(
                names=listed(spaced, 2)
            )
        merged = [pair for pair in self.merged.items() if pair[0] not in spaced]
        for category, spellings in merged[:5]:
            yield _("merged {names} into “{category}”").format(names=listed(spellings), category=category)
        if len(merged) > 5:
            yield _("merged the spellings of further categories")
        for spellings in self.kept_apart[:5]:
            yield _("kept {names} apart, though they look alike").format(names=listed(spellings))


class Report(BaseModel):
    format: Format
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    sheets: list[str] = []
    header_row: int = 0  # 0 where no line holds the names
    rows: int = 0
    skipped: dict[Skip, Lines] = {}
    odd: dict[Oddity, Lines] = {}  # lines that were kept, but deserve a look
    empty_columns: int = 0  # skipped for having neither a name nor a value
    dropped_index: bool = False  # pandas' row numbers were skipped
    row_names: bool = False  # the header had no cell for the first column
    merged_cells: int = 0  # cells that were filled from the one that they are merged with
    renamed: dict[str, str] = {}  # each new name, with the name in the file
    columns: list[ColumnReport] = []

    @property
    def has_lines(self) -> bool:
        """Whether the table had to be found among lines. Other formats name their columns themselves."""
        return self.format in ("text", "workbook")

    @property
    def has_doubts(self) -> bool:
        """Whether anything was left out or guessed that the analyst should see before going on."""
        lines = {*self.skipped, *self.odd} - {"empty", "multiline"}
        cells = any(column.unreadable or column.bounds for column in self.columns)
        return bool(lines or cells or len(self.sheets) > 1 or (self.has_lines and not self.header_row))

    @property
    def format_name(self) -> str:
        return self.format.upper() if self.format in ("sas", "spss", "arff") else self.format.capitalize()

    @property
    def notes(self) -> list[str]:
        """All that the analyst should know, in sentences. A plain UTF-8 CSV file has none."""
        # Columns share a sentence, so that a wide table does not say the same thing a thousand times.
        names = defaultdict(list)
        for column in self.columns:
            for remark in column.remarks():
                names[remark].append(column.name)
        return [
            *self.file_notes,
            *(
                _("{names}: {remark}.").format(names=listed(group), remark=remark)
                for remark, group in names.items()
            ),
        ]

    @property
    def file_notes(self) -> list[str]:
        """Those about the file as a whole."""
        return [*self._file_notes()]

    def _file_notes(self) -> Iterator[str]:
        if self.encoding and not self.encoding.startswith("utf-8"):
            yield _("Read the text as {encoding}.").format(encoding=self.encoding)
        if self.separator and self.separator != ",":
            names = {";": _("semicolons"), "\t": _("tabs"), "|": _("pipes"), " ": _("spaces")}
            separator = names.get(self.separator, f"“{self.separator}”")
            yield _("Cells are separated by {separator}.").format(separator=separator)
        if others := [sheet for sheet in self.sheets if sheet != self.sheet]:
            yield _("Read the sheet “{sheet}”. The workbook also has {names}.").format(
                sheet=self.sheet, names=listed(others)
            )
        for reason, lines in [*self.skipped.items(), *self.odd.items()]:
            note = _(_LINE_NOTES[reason]).format(lines=counted(lines.count, "line"))
            yield _("{note} ({lines}).").format(note=note, lines=lines)
        if self.empty_columns:
            yield _("Skipped {columns} without a name.").format(
                columns=counted(self.empty_columns, "empty column")
            )
        if self.dropped_index:
            yield _("Skipped the row numbers that pandas saved as its index.")
        if self.row_names:
            yield _("The first column holds row names, so the header starts at the second.")
        if self.merged_cells:
            yield _("Filled {cells} from merged cells.").format(cells=counted(self.merged_cells, "cell"))
        if unnamed := [name for name, old in self.renamed.items() if not old]:
            yield _("Named {columns} that had no name: {names}.").format(
                columns=counted(len(unnamed), "column"), names=listed(unnamed)
            )
        if repeated := [name for name, old in self.renamed.items() if old]:
            yield _("Renamed {columns} with a repeated name: {names}.").format(
                columns=counted(len(repeated), "column"), names=listed(repeated)
            )
