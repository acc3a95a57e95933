"""What a model remembers of a column, so that it can read it again from any file."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, Literal

from trees.core.base.formatting import date_text, moment_at, number_text
from trees.core.data import aliases

DecimalMark = Literal[".", ","]
DateOrder = Literal["ymd", "dmy", "mdy"]
Direction = Literal["rises", "falls", "none"]  # of the rate, as a number or an ordered category goes up


class Kind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    DATE = "date"
    TEXT = "text"  # identifiers and free text: a category that fits leave out by default

    @property
    def ordered(self) -> bool:
        return self in (Kind.NUMBER, Kind.DATE)


@dataclass(frozen=True)
class Notation:
    """How a column's cells are written, kept so that scoring never has to guess again."""

    decimal: DecimalMark = "."
    date_order: DateOrder = "ymd"
    short_year_first: bool = False  # dates such as 24/03/04 were seen, so "ymd" is more than a default
    first_year: int = 1969  # two-digit years are in the hundred years from this one
    # Times with a zone are moved to this one, such as "UTC", "+08:00" or "Asia/Shanghai". None moves none.
    zone: str | None = None
    # Files only: spaces (U+0020) around a category do not count, and empty text is a blank.
    trimmed: bool = False
    # Other spellings that were seen, after trimming, each with its category ("" for a blank).
    spellings: Mapping[str, str] = field(default_factory=dict)
    # Categories are held as text; this is what they are in the user's own data.
    literal: Literal["text", "number", "boolean"] = "text"
    # Whether the numbers were written with %, and so divided by 100. None where that was not recorded.
    percent: bool | None = None
    # The numbers were 32-bit floats, which some programs widen: 0.10000000149 is then 0.1.
    narrow: bool = False
    # A derived column is not read but computed, by this `derive.Recipe`.
    recipe: dict[str, Any] | None = None
    # The categories from first to last, where the file declared an order. Some may have had no rows.
    order: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "order", tuple(self.order))  # JSON gives a list

    def native(self, category: str) -> str | int | float | bool:
        """A category as the user's own data has it."""
        if self.literal == "boolean":
            return category == "True"
        if self.literal == "number":
            return int(category) if category.lstrip("-").isdigit() else float(category)
        return category


@dataclass(frozen=True)
class Feature:
    """A column without its rows: all that a model needs to read that column again."""

    name: str
    kind: Kind
    categories: tuple[str, ...] = ()
    special: tuple[float, ...] = ()
    had_blanks: bool = False
    notation: Notation = Notation()
    order: tuple[str, ...] = ()  # of categories, from the lowest; any others go as blanks do
    direction: Direction = "none"
    whole: bool = False  # its numbers go 0, 1, 2…, so conditions read "1 or more". Only wording depends on it

    @property
    def exact(self) -> "Feature":
        """Worded by its cuts themselves, which also place a fraction."""
        return replace(self, whole=False) if self.whole else self

    @property
    def has_order(self) -> bool:
        """Numbers, dates, and categories in an order."""
        return self.kind.ordered or bool(self.order)

    def show(self, value: float | str) -> str:
        """A value as people read it, with nothing rounded away."""
        if isinstance(value, str):
            return value
        return date_text(value) if self.kind is Kind.DATE else number_text(value)

    def show_cut(self, cut: float) -> str:
        """A day alone stands for its last second, so that “≤ 2024-03-31” holds the whole of it."""
        if self.kind is not Kind.DATE:
            return number_text(cut)
        return str(moment_at(cut)).removesuffix(" 23:59:59")

    @property
    def listing(self) -> list[int]:
        """The categories' positions as a page lists them: in their order, and then any others."""
        places = {category: place for place, category in enumerate(self.order)}
        return sorted(range(len(self.categories)), key=lambda i: places.get(self.categories[i], len(places)))

    @cached_property
    def yes_no(self) -> bool:
        """Whether it means the same as a boolean, as 0 and 1, and as words in any case."""
        return bool(aliases.yes_no_aliases(self.categories))

    @cached_property
    def aliased(self) -> bool:
        """Whether its categories can be told again after a program took them for booleans or numbers."""
        return self.yes_no or bool(aliases.code_aliases(self.categories, self.notation.spellings))

    @cached_property
    def spellings(self) -> Mapping[str, str]:
        """The other ways to write each category ("" for a blank): seen, or made by giving the column a type.

        Those of a yes/no column are in lower case.
        """
        own = self.notation.spellings
        if self.notation.literal == "text":
            own = {**aliases.code_aliases(self.categories, own), **own}
        if not self.yes_no:
            return own
        lowered = {aliases.folded(text): category for text, category in own.items()}
        return {"": "", **aliases.yes_no_aliases(self.categories), **lowered}

    def meaning(self, text: str) -> str:
        """The category that a text is a spelling of ("" for a blank), or else the text."""
        return self.spellings.get(aliases.folded(text) if self.yes_no else text, text)

    @cached_property
    def doubtful(self) -> frozenset[str]:
        """Numbers, booleans and dates, as text, that may be what is left of another category: 7 of 007."""
        if self.aliased or self.notation.literal != "text":
            return frozenset()
        return aliases.typed_forms([*self.categories, *filter(self.spellings.get, self.spellings)])
