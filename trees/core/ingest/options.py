"""What the analyst can say about a file, and how large a file may be."""

from typing import Literal

from pydantic import Field, field_validator

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.base.settings import Settings

Decimal = Literal[".", ","]
DateOrder = Literal["ymd", "dmy", "mdy"]

SEPARATORS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "space": " "}


class ReadOptions(Settings):
    """Whatever is left unset is told from the file, or asked."""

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
    decimal: Decimal | None = Field(
        default=None,
        title="Decimal mark",
        description="Settles whether 1,234 is a little over one or a thousand.",
    )
    date_order: DateOrder | None = Field(
        default=None,
        title="Date order",
        description="Settles whether 03/04/2024 is in April (dmy) or March (mdy).",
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
    long_rows: Literal["ask", "skip", "keep"] = Field(
        default="ask",
        title="Rows with too many cells",
        description="Skip such rows, or keep them with the extra cells in columns of their own.",
    )
    skip_lines: tuple[int, ...] = Field(
        default=(),
        title="Lines to skip",
        description="Numbers of lines that are not data, such as units or totals.",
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


class Limits(Settings):
    bytes: int = Field(default=2 << 30, gt=0, title="File size", description="The largest file, in bytes.")
    rows: int = Field(default=20_000_000, gt=0, title="Rows", description="The most rows in a table.")
    columns: int = Field(default=5_000, gt=0, title="Columns", description="The most columns in a table.")
    unpacked_bytes: int = Field(
        default=4 << 30,
        gt=0,
        title="Unpacked size",
        description="The most that a compressed file may unpack to.",
    )

    def check(self, **sizes: int) -> None:
        """Refuse a file that is over any of the named limits."""
        for name, size in sizes.items():
            if size > (limit := getattr(self, name)):
                units = {
                    "bytes": _("bytes"),
                    "rows": _("rows"),
                    "columns": _("columns"),
                    "unpacked_bytes": _("bytes when unpacked"),
                }
                raise RulewoodError(
                    _("The file is over the limit of {limit:,} {unit}.").format(
                        limit=limit, unit=units.get(name, name)
                    )
                )
