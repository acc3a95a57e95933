"""A document, whatever it is printed as: sections of sentences, tables and charts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import floor, isfinite, log10
from typing import Any, Literal

from trees.core.base.formatting import fixed_text, percent_text
from trees.core.export.palette import MEAN

Style = Literal["text", "count", "amount", "money", "percent", "share", "figure", "score", "ratio"]

WITHHELD = "*"  # in place of a figure that would tell of too few rows
PALE, GREY = "#B8C7D6", "#7A8691"
_PLACES = {"count": 0, "percent": 2, "share": 1, "figure": 4, "score": 3, "ratio": 2}
_MOST_PLACES = 10


def is_number(cell: Any) -> bool:
    return cell is not None and not isinstance(cell, str) and isfinite(cell)


@dataclass(frozen=True)
class Field:
    """A column of a table, or a series of a chart. A figure that does not exist is None or NaN."""

    heading: str
    style: Style
    cells: Sequence[Any]
    total: Any = None
    group: str = ""  # a heading that it shares with its neighbours
    styles: Sequence[Style] = ()  # one for each row, where the rows are different figures

    def at(self, row: int) -> "Field":
        """What says how this row's cell is written."""
        return Field("", self.styles[row], [self.cells[row]]) if self.styles else self

    @property
    def is_text(self) -> bool:
        return self.style == "text"

    @property
    def is_percent(self) -> bool:
        return self.style in ("percent", "share")

    @cached_property
    def places(self) -> int:
        """The same for all its cells, so that their points line up."""
        if self.style in _PLACES:
            return _PLACES[self.style]
        sizes = [abs(cell) for cell in (*self.cells, self.total) if is_number(cell)]
        if all(size == floor(size) for size in sizes):
            return 0
        if self.style == "money":
            return 0 if max(sizes) >= 100 else 2
        return min(_MOST_PLACES, max(0, 3 - floor(log10(max(sizes)))))

    def text(self, cell: Any) -> str:
        if not is_number(cell):
            return cell if isinstance(cell, str) else "" if self.is_text else "–"
        if self.is_text:
            return str(cell)
        return (percent_text if self.is_percent else fixed_text)(cell, self.places)


@dataclass(frozen=True)
class Grid:
    """A table."""

    title: str
    fields: list[Field]
    note: str = ""
    depths: Sequence[int] = ()  # how far each row is indented, in the first text field
    opens: frozenset[int] = frozenset()  # the rows at which a run of rows that belong together begins

    def __len__(self) -> int:
        return len(self.fields[0].cells)

    @property
    def has_total(self) -> bool:
        return any(one.total is not None for one in self.fields if not one.is_text)

    @property
    def has_groups(self) -> bool:
        return any(one.group for one in self.fields)

    @property
    def indented(self) -> Field | None:
        return next(one for one in self.fields if one.is_text) if self.depths else None

    @property
    def withholds(self) -> bool:
        return any(WITHHELD in (*one.cells, one.total) for one in self.fields if not one.is_text)


@dataclass(frozen=True)
class Chart:
    """Lines beside bars have an axis of their own. Of each, the last is the one that matters most."""

    title: str
    along: Field  # text for categories, or numbers for a scale
    bars: Sequence[Field] = ()
    lines: Sequence[Field] = ()
    axes: Sequence[str] = ()  # the titles of the left axis, and of any right one
    lying: bool = False  # the bars run across
    short: bool = False
    colour: str = MEAN  # of the series that matters most

    @property
    def bar_colours(self) -> list[str]:
        colours = ["#DCE4EC", PALE] if self.lines else [PALE, self.colour]
        return colours[len(colours) - len(self.bars) :]

    @property
    def line_colours(self) -> list[str]:
        colours = [PALE, GREY, self.colour]
        return colours[len(colours) - len(self.lines) :]


@dataclass(frozen=True)
class Text:
    words: str
    tone: Literal["plain", "lead", "caution", "note", "heading"] = "plain"


@dataclass(frozen=True)
class Facts:
    pairs: list[tuple[str, str]]


@dataclass(frozen=True)
class Highlights:
    """A few figures in large type. Each field has one cell."""

    fields: list[Field]


Block = Text | Facts | Highlights | Grid | Chart


@dataclass(frozen=True)
class Section:
    title: str
    blocks: list[Block]


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    language: str  # as HTML names it
    sections: list[Section]
