"""Deciding a column's type from all of its cells."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trees.core.base.errors import counted, listed, sentence
from trees.core.base.formatting import number_text
from trees.core.base.i18n import _, gettext_noop
from trees.core.data.features import Kind, Notation
from trees.core.data.table import Array, Column
from trees.core.ingest import identifiers, numbers
from trees.core.ingest.categories import categories_of
from trees.core.ingest.cells import BLANK_WORDS, Cells, among
from trees.core.ingest.centuries import first_year_of
from trees.core.ingest.conventions import STRAY, Context, decimal_of, order_of
from trees.core.ingest.dates import FIRST_YEAR, has_fractions, parse_dates
from trees.core.ingest.grid import Declared, flags, matching, unpadded
from trees.core.ingest.percent import has_percent, settle_percent
from trees.core.ingest.questions import Choice, Question, as_categories
from trees.core.ingest.report import EXAMPLES, ColumnReport, first_few
from trees.core.ingest.spellings import is_yes_no
from trees.core.ingest.zones import in_zone, offsets_of, zone_of

Typed = tuple[Column, ColumnReport]

_MANY_ODD_CODES = 20
_FEW = 50


def type_column(name: str, texts: pa.ChunkedArray, context: Context) -> Typed:
    return _Typing(name, texts, context).typed()


@dataclass
class _Typing:
    name: str
    texts: pa.ChunkedArray
    context: Context

    def __post_init__(self) -> None:
        self.options = self.context.options
        self.asked = self.options.types.get(self.name)
        self.report = ColumnReport(name=self.name, type=Kind.CATEGORY)
        self.declared = self.context.declared.get(self.name, Declared())
        self.own_blanks = self.options.blank_spellings | dict.fromkeys(self.declared.missing, "")
        self.blank_words = BLANK_WORDS.union(self.own_blanks)

    @cached_property
    def cells(self) -> Cells:
        return Cells.of(self.texts).trimmed()

    @cached_property
    def filled(self) -> Array:
        """The distinct cells that would not be blanks among numbers."""
        return ~self.cells.among(self.blank_words)

    def typed(self) -> Typed:
        column = None if self.asked else self._as_declared()
        if column is None and self.asked in (None, "number"):
            column = self._plain_numbers() or self._numbers()
        if column is None and self.asked in (None, "date"):
            column = self._dates()
        if column is None:
            column = self._categories()
        self.report.type, self.report.blanks = column.kind, int(np.count_nonzero(column.blank))
        return column, self.report

    def _as_declared(self) -> Column | None:
        """What the file itself says goes before what the cells suggest."""
        if self.declared.index and identifiers.is_mostly_unique(len(self.cells.texts), len(self.texts)):
            return self._categories(gettext_noop("it is the index of a pandas DataFrame"), Kind.TEXT)
        return self._categories(kind=Kind.CATEGORY) if self.declared.categorical else None

    def _most(self, chosen: Array) -> bool:
        return 2 * self.cells.rows(chosen & self.filled) > self.cells.rows(self.filled)

    def _plain_numbers(self) -> Column | None:
        """Most columns of numbers need no more than this."""
        if self.name in self.options.percent:
            return None
        if (plain := numbers.plain_numbers(self.texts, self.own_blanks)) is None:
            return None
        values, words = plain
        if np.isnan(values).all() or identifiers.may_be_codes(self.texts, values):
            return None
        if not self.context.trusts_points(self.name) and flags(pc.match_substring(self.texts, ".")).any():
            return None
        tally = pc.value_counts(words.filter(pc.not_equal(words, ""))).to_pylist()
        decimal = self.options.column_decimal.get(self.name) or self.context.decimal or "."
        self.report.blank_words = {word["values"]: word["counts"] for word in tally}
        return self._ordered(Kind.NUMBER, values, Notation(decimal=decimal, percent=False))

    def _numbers(self) -> Column | None:
        texts, signed = numbers.without_bounds(self.cells.plain)
        values = numbers.parse_numbers(texts, ".")
        readable = ~np.isnan(values) & self.filled
        if not self.asked:
            if reason := identifiers.are_ratings(self.cells, self.filled):
                return self._categories(reason, Kind.CATEGORY)
            if is_yes_no(self.cells.plain.filter(self.filled)[:_FEW].to_pylist()):
                return None
            if not self._most(readable) or not (readable & ~signed).any():
                return None
            if reason := identifiers.digits_are_codes(self.cells, readable) or self._mixed_codes(readable):
                return self._categories(reason)
        texts = settle_percent(self.name, texts, self.options.percent.get(self.name))
        written = texts.filter(readable)
        decimal = decimal_of(self.name, written, self.context)
        if decimal == "," or self.name in self.options.percent:
            values = numbers.parse_numbers(texts, decimal, self.name in self.context.native)
        self.report.decimal = decimal if matching(written, "," if decimal == "." else "[,.]").any() else None
        self.report.symbols = numbers.symbols(written)
        if not self.asked:
            self._check_currencies(readable)
        bounds, spellings = signed & readable, {}
        if self.options.unreadable.get(self.name) == "bound":
            self.report.bounds = self.cells.rows(bounds)
            examples = zip(self.cells.tally(bounds), values[bounds][:EXAMPLES], strict=False)
            spellings = {text: number_text(value) for text, value in examples}
        else:
            values[bounds] = np.nan
        values = self._row_values(Kind.NUMBER, values, bounds)
        notation = Notation(decimal=decimal, spellings=spellings, percent=has_percent(written))
        return self._ordered(Kind.NUMBER, values, notation)

    def _check_currencies(self, readable: Array) -> None:
        """Dollars and euros are not one scale. A single odd cell is only noted."""
        if len(self.report.symbols) < 2:
            return
        found = numbers.currencies(self.cells.plain)
        if len(mixed := [sign for sign, cells in found.items() if self.cells.rows(cells & readable) > 1]) > 1:
            as_numbers = Choice(
                _("Read the amounts without converting them"), {"types": {self.name: "number"}}
            )
            asked = _("“{name}” holds amounts in several currencies: {names}.")
            raise Question(
                asked.format(name=self.name, names=listed(mixed)), [as_numbers, as_categories(self.name)]
            )

    def _mixed_codes(self, readable: Array) -> str:
        """Ticket numbers, of which many have letters before them, are not numbers with mistakes."""
        cells = self.cells
        lettered = self.filled & ~readable & matching(cells.plain, r"^\pL.*\d")
        many = lettered.sum() > _MANY_ODD_CODES and 10 * cells.rows(lettered) > cells.rows(self.filled)
        whole = many and matching(cells.plain.filter(readable), r"^\d+$").all()
        return gettext_noop("its values are codes, some with letters") if whole else ""

    def _dates(self) -> Column | None:
        texts, known = self.cells.plain, bool(self.asked or self.declared.date_order)
        dates = parse_dates(texts, serials=known)
        unclear = dates.unclear
        if not known and not self._most(unclear | ~np.isnan(dates.clear)):
            return None
        order = order_of(self.name, self.cells, dates, self.context)
        first_year = self.options.first_year.get(self.name) or first_year_of(self.name, texts, dates, order)
        if dates.short.any():
            self.report.first_year = first_year
            dates = dates if first_year == FIRST_YEAR else parse_dates(texts, known, first_year)
        self.report.date_order = order if unclear.any() else None
        values, zone = self._in_one_zone(dates.read(order))
        values = self._row_values(Kind.DATE, values, np.zeros_like(unclear))
        short = order == "ymd" and bool(unclear.any())
        notation = Notation(date_order=order, short_year_first=short, first_year=first_year, zone=zone)
        return self._ordered(Kind.DATE, values, notation)

    def _in_one_zone(self, clocks: Array) -> tuple[Array, str | None]:
        offsets = np.where(np.isnan(clocks), np.nan, offsets_of(self.cells.plain))
        zone = self.declared.zone or zone_of(offsets)
        self.report.clock_only = bool(zone) or has_fractions(self.cells.plain)
        values = in_zone(clocks, offsets, zone) if zone else clocks
        if not np.array_equal(values, clocks, equal_nan=True):
            self.report.zone = zone
        return values, zone

    def _row_values(self, kind: Kind, values: Array, bounds: Array) -> Array:
        """Each row's value from the distinct cells', once the unreadable ones are accounted for."""
        cells, report = self.cells, self.report
        unreadable = self.filled & np.isnan(values)
        report.blank_words = cells.tally(~self.filled & ~among(cells.plain, [""]))
        # Bounds come first, as they are what the analyst is asked about.
        rows = [np.flatnonzero((unreadable & odd)[cells.codes]) for odd in (bounds, ~bounds)]
        report.note_unreadable(np.concatenate(rows), self.texts, self.context.lines)
        many = report.unreadable > STRAY * cells.rows(self.filled) and not self.asked
        if self.name not in self.options.unreadable and (many or bounds.any()):
            raise self._unreadable_question(kind, bool(bounds.any()))
        return np.where(self.filled, values, np.nan)[cells.codes]

    def _unreadable_question(self, kind: Kind, has_bounds: bool) -> Question:
        name, examples = self.name, self.report.unreadable_cells
        choices = [Choice(_("Take them as blank"), {"unreadable": {name: "blank"}}), as_categories(name)]
        if has_bounds:
            choices.insert(0, Choice(_("Read the number after < or >"), {"unreadable": {name: "bound"}}))
        if self.report.unreadable == 1:
            choices.append(
                Choice(
                    _("Skip line {line}").format(line=examples[0].line), {"skip_lines": [examples[0].line]}
                )
            )
        shown = first_few(examples, 3, len(examples))
        asked = _("“{name}” holds {kind}s, apart from {cells}: {examples}").format(
            name=name, kind=_(kind), cells=counted(self.report.unreadable, "cell"), examples=shown
        )
        return Question(asked if len(examples) > 3 else sentence(asked), choices)

    def _ordered(self, kind: Kind, values: Array, notation: Notation) -> Column:
        known = np.sort(values)[: np.count_nonzero(values == values)]
        self.report.distinct = int(np.count_nonzero(known[1:] != known[:-1]) + bool(len(known)))
        plain = kind is Kind.NUMBER and not self.asked and not self.report.symbols
        if plain and (reason := identifiers.number_is_key(self.name, known, self.report.distinct)):
            return self._key(reason)
        spellings = {**notation.spellings, **self.own_blanks}
        notation = replace(notation, trimmed=True, spellings=spellings, narrow=self.declared.narrow)
        return Column(self.name, kind, values, notation=notation)

    def _key(self, reason: str) -> Column:
        """Numbers that turned out to identify the rows, as text."""
        if self.report.distinct < len(self.texts):
            self.report = ColumnReport(name=self.name, type=Kind.TEXT)
            return self._categories(reason, Kind.TEXT)
        # All differ and none is blank, which saves hashing them.
        self.report.reason = reason
        texts = unpadded(self.texts).cast(pa.large_string()).combine_chunks()
        coded = pa.DictionaryArray.from_arrays(np.arange(len(texts), dtype=np.int32), texts)
        return Column.of_text(self.name, coded, Kind.TEXT, notation=Notation(trimmed=True))

    def _categories(self, digits: str = "", kind: Kind | None = None) -> Column:
        """`digits` is the reason why a column of digits is not one of numbers."""
        cells, report = self.cells, self.report
        blank = ~self.filled if digits else cells.among(["", *self.own_blanks])
        report.reason = digits
        kind = kind or (Kind(self.asked) if self.asked else self._category_or_text(blank))
        return categories_of(cells, blank, kind, self.declared, self.options.case.get(self.name), report)

    def _category_or_text(self, blank: Array) -> Kind:
        texts, filled = self.cells.texts.filter(~blank), self.cells.rows(~blank)
        if self.report.reason and identifiers.is_mostly_unique(len(texts), filled):
            return Kind.TEXT
        reason = identifiers.text_is_key(self.name, texts, filled, len(self.texts))
        self.report.reason = reason or self.report.reason
        return Kind.TEXT if reason else Kind.CATEGORY
