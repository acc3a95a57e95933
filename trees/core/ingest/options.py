"""What the analyst can say about a file, and how large a file may be."""

import re
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _, gettext_noop
from trees.core.base.settings import Settings
from trees.core.data.features import DateOrder, DecimalMark

SEPARATORS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "space": " "}
# The options that hold a value for each column: those that answer a question about it, and all.
ANSWERS = ("unreadable", "percent", "column_decimal", "column_date_order", "first_year")
PER_COLUMN = ("types", "case", *ANSWERS)
_MOST_LINES = 100_000
_UNITS = {
    "bytes": gettext_noop("bytes"),
    "rows": gettext_noop("rows"),
    "columns": gettext_noop("columns"),
    "unpacked_bytes": gettext_noop("bytes when unpacked"),
}


class ReadOptions(Settings):
    """Whatever is left unset is told from the file, or asked."""

    choice_titles = {"row_names": gettext_noop("The first cell is the row’s name")}

    encoding: str | None = Field(
        default=None,
        title="Encoding",
        description="How a text file is encoded, such as utf-8, gbk or cp1252.",
    )
    separator: str | None = Field(
        default=None,
        title="Separator",
        description="What stands between cells: comma, semicolon, tab, pipe, space or any one character.",
    )
    header_row: int | None = Field(
        default=None,
        ge=0,
        title="Header row",
        description="The line with the column names, or 0 if there is none.",
    )
    sheet: str | None = Field(
        default=None,
        title="Sheet",
        description="A workbook's sheet. By default, the first that holds a table.",
    )
    decimal: DecimalMark | None = Field(
        default=None,
        title="Decimal mark",
        description="Settles whether 1,234 is a little over one or a thousand.",
    )
    date_order: DateOrder | None = Field(
        default=None,
        title="Date order",
        description="Settles whether 03/04/2024 is in April (dmy) or March (mdy).",
    )
    column_decimal: dict[str, DecimalMark] = Field(
        default={},
        title="A column’s decimal mark",
        description="The decimal mark of one column, whatever the others have.",
    )
    column_date_order: dict[str, DateOrder] = Field(
        default={},
        title="A column’s date order",
        description="The date order of one column, whatever the others have.",
    )
    first_year: dict[str, Annotated[int, Field(ge=1, le=9900)]] = Field(
        default={},
        title="A column’s first year",
        description="Its two-digit years are in the hundred years from this one.",
    )
    types: dict[str, Literal["number", "category", "date", "text"]] = Field(
        default={},
        title="Column types",
        description="A column's type, in place of the one that its cells suggest.",
    )
    blanks: tuple[str, ...] = Field(
        default=(),
        title="Words for a blank",
        description="Cells to take as blank in every column, such as unknown.",
    )
    case: dict[str, Literal["merge", "keep"]] = Field(
        default={},
        title="Similar spellings",
        description="Merge all of a column's spellings that differ only in case, or keep them all apart.",
    )
    unreadable: dict[str, Literal["blank", "bound"]] = Field(
        default={},
        title="Unreadable cells",
        description="Take a column's unreadable cells as blank. With bound, >100 is first read as 100.",
    )
    percent: dict[str, Literal["add", "drop", "keep"]] = Field(
        default={},
        title="Percent signs",
        description="With add, a column's 5 is read as 5%. With drop, its 5% is 5. With keep, neither.",
    )
    long_rows: Literal["ask", "skip", "keep", "row_names"] = Field(
        default="ask",
        title="Rows with too many cells",
        description="Skip such rows, keep the extra cells in new columns, or take the first as row names.",
    )
    skip_lines: tuple[int, ...] = Field(
        default=(),
        title="Lines to skip",
        description="Numbers of lines that are not data, such as 3 or 2-5.",
    )
    keep_lines: tuple[int, ...] = Field(
        default=(),
        title="Lines to keep",
        description="Numbers of lines that are data, though they look like units, totals or remarks.",
    )

    @property
    def blank_spellings(self) -> dict[str, str]:
        """The words for a blank, as a Notation lists them."""
        return {word.strip(): "" for word in self.blanks if word.strip()}

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            "a".encode(name or "utf-8")
        except (LookupError, ValueError):
            raise RulewoodError(
                _("There is no encoding “{name}”. Try utf-8, gbk or cp1252.").format(name=name)
            ) from None
        return name or None

    @field_validator("separator")
    @classmethod
    def _one_character(cls, name: str | None) -> str | None:
        if not name:
            return None
        mark = SEPARATORS.get(name.lower(), name.replace("\\t", "\t"))
        if len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0':
            raise RulewoodError(
                _("The separator must be {names} or one ASCII character.").format(names=", ".join(SEPARATORS))
            )
        return mark

    @field_validator("skip_lines", "keep_lines", mode="before")
    @classmethod
    def _with_ranges(cls, given: Any) -> Any:
        if not isinstance(given, list | tuple):
            return given
        lines: list[Any] = []
        for item in given:
            for more in _line_ranges(item) if isinstance(item, str) else [[item]]:
                if len(lines) + len(more) > _MOST_LINES:
                    raise ValueError(_("Name at most {most:,} lines").format(most=_MOST_LINES))
                lines += more
        return lines


def _line_ranges(text: str) -> list[range]:
    """From words such as "2-5, 9"."""
    found = []
    for word in re.findall(r"[^\s,;，；、]+", re.sub(r"\s*[-–—~～－]\s*", "-", text)):
        ends = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", word)
        if not ends or not (lines := range(int(ends[1]), int(ends[2] or ends[1]) + 1)):
            raise ValueError(_("“{text}” is not a line number, or a range such as 2-5").format(text=word))
        found.append(lines)
    return found


class Limits(Settings):
    bytes: int = Field(default=2 << 30, gt=0, title="File size", description="The largest file, in bytes.")
    rows: int = Field(
        default=20_000_000, gt=0, title="Rows", description="The maximum number of rows in a table."
    )
    columns: int = Field(
        default=5_000, gt=0, title="Columns", description="The maximum number of columns in a table."
    )
    unpacked_bytes: int = Field(
        default=4 << 30,
        gt=0,
        title="Unpacked size",
        description="The maximum that a compressed file may unpack to.",
    )

    def check(self, **sizes: int) -> None:
        """Refuse a file that is over any of the named limits."""
        for name, size in sizes.items():
            if size > (limit := getattr(self, name)):
                message = _("The file is over the limit of {limit:,} {unit}.")
                raise RulewoodError(message.format(limit=limit, unit=_(_UNITS[name])))
