"""Reading a file as a model's columns. Each cell is read on its own, so no row's value depends on another."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import SupportsInt

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trees.core.base.errors import RulewoodError, counted, listed
from trees.core.base.formatting import number_text
from trees.core.base.i18n import _
from trees.core.base.progress import Progress, part, silent
from trees.core.base.threads import in_parallel
from trees.core.data.aliases import FORMS
from trees.core.data.features import Feature, Kind, Notation
from trees.core.data.floats import unwidened
from trees.core.data.table import Array, Column, Table
from trees.core.derive import to_be_read, with_derived
from trees.core.ingest import numbers
from trees.core.ingest.categories import as_known
from trees.core.ingest.cells import BLANK_WORDS, Cells
from trees.core.ingest.columns import Typed
from trees.core.ingest.conventions import STRAY, check_decimal, notation_for
from trees.core.ingest.dates import parse_dates, read_dates
from trees.core.ingest.formats import read_grid
from trees.core.ingest.grid import Declared, Grid
from trees.core.ingest.header import name_key
from trees.core.ingest.layout import lay_out
from trees.core.ingest.options import Limits, ReadOptions
from trees.core.ingest.percent import settle_percent
from trees.core.ingest.questions import Choice, Question, about_sheet, unquestioned
from trees.core.ingest.reading import DEFAULT_LIMITS, DEFAULT_OPTIONS, Reading
from trees.core.ingest.report import ORDER_WORDS, ColumnReport

_BOOLEANS = {form: str(answer) for answer, forms in FORMS.items() for form in forms}


@dataclass(frozen=True, eq=False)
class ScoringInput(Reading):
    cells: pa.Table  # all of the file's columns, as their original text
    lines: Array  # where each row is in the file
    places: dict[str, int]  # where each column that was read is among the cells

    @property
    def unreadable(self) -> dict[str, int]:
        """How many cells could not be read, and so are blank, in each column that had any."""
        return {column.name: column.unreadable for column in self.report.columns if column.unreadable}


def read_for_scoring(
    path: str | Path,
    features: Iterable[Feature],
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    optional: Iterable[Feature] = (),
    limits: Limits = DEFAULT_LIMITS,
    progress: Progress = silent,
) -> ScoringInput:
    """Read the features' columns as stored, and compute the derived ones by their recipes.

    A decimal mark or date order in `options` replaces the stored one. `optional` columns are read if there.
    Raises a Question where a column's numbers could mean two things, or many of its cells cannot be read.
    """
    wanted = list(features)
    grid = read_grid(path, options, limits, part(progress, 0, 0.7))
    with about_sheet(grid.report.sheet):
        lay_out(grid, options, limits, [feature.name for feature in to_be_read(wanted, lambda name: True)])
        return read_grid_as(grid, wanted, options, optional, progress)


def read_grid_as(
    grid: Grid,
    wanted: list[Feature],
    options: ReadOptions = DEFAULT_OPTIONS,
    optional: Iterable[Feature] = (),
    progress: Progress = silent,
) -> ScoringInput:
    in_file, optional = {*map(name_key, grid.names)}, list(optional)

    def has(name: str) -> bool:
        return name_key(name) in in_file

    # A derived target too, unless its classes are numbers, which its recipe would not give as categories.
    derived = (f for f in optional if f.notation.recipe and f.notation.literal == "text")
    wanted = [*wanted, *(f for f in derived if all(has(source.name) for source in to_be_read([f], has)))]
    features = to_be_read(wanted, has)
    spare = in_file - {name_key(feature.name) for feature in features}
    needed = {feature.name for feature in features}
    features += [feature for feature in optional if name_key(feature.name) in spare]
    places = _find_columns(grid.names, features)

    def read(feature: Feature) -> Typed | Question:
        try:
            return _read_column(feature, grid, places[feature.name], options, feature.name in needed)
        except Question as question:
            return question

    typed = unquestioned(in_parallel(read, features, len(features) * len(grid.lines)))
    progress(1, _("Typing the columns"))
    grid.report.columns = [report for column, report in typed]
    table = Table(tuple(column for column, report in typed), len(grid.lines))
    cells = pa.table(grid.columns, names=grid.names)
    return ScoringInput(with_derived(table, wanted), grid.report, cells, grid.lines, places)


def _find_columns(names: list[str], features: list[Feature]) -> dict[str, int]:
    """Each one's position: by name, or else by the only other name that differs just in case or spacing."""
    places = {name: place for place, name in enumerate(names)}
    spare = defaultdict(list)
    for name in places.keys() - {feature.name for feature in features}:
        spare[name_key(name)].append(places[name])
    for feature in features:
        if feature.name not in places and len(alike := spare.pop(name_key(feature.name), [])) == 1:
            places[feature.name] = alike[0]
    if missing := [feature.name for feature in features if feature.name not in places]:
        raise RulewoodError(
            _("The model needs columns that are not in the file: {names}.").format(names=listed(missing, 20))
        )
    return places


def _read_column(feature: Feature, grid: Grid, place: int, options: ReadOptions, needed: bool) -> Typed:
    texts, native = grid.columns[place], grid.native[place]
    declared = grid.declared.get(place, Declared())
    notation = notation_for(feature, options, declared)
    report = ColumnReport(name=feature.name, type=feature.kind)
    if feature.kind.ordered:
        if not needed:  # so that it raises no question
            options = options.replace(percent={feature.name: "keep"} | options.percent)
        values, unreadable = _values(texts, replace(feature, notation=notation), native, options)
        values = unwidened(values) if notation.narrow else values
        report.note_unreadable(np.flatnonzero(unreadable), texts, grid.lines)
        answered = feature.name in options.unreadable or options.types.get(feature.name) == feature.kind
        if needed and not answered and _too_many(report.unreadable, np.count_nonzero(~np.isnan(values))):
            raise _unreadable_question(report, options)
        column = Column(feature.name, feature.kind, values, special=feature.special, notation=notation)
    else:
        cells = Cells.of(texts).trimmed() if notation.trimmed else Cells.of(texts)
        cells = as_known(cells, feature, declared)
        cells = cells.rewritten(_literals(cells, notation, native)).respelt(notation.spellings)
        column = cells.column(feature.name, feature.kind, notation)
        if grid.report.format != "text":  # a format with types
            _check_not_retyped(column, feature)
    report.blanks = int(np.count_nonzero(column.blank))
    return column, report


def _check_not_retyped(column: Column, feature: Feature) -> None:
    if lost := feature.doubtful.intersection(column.categories) - {*feature.categories, *feature.spellings}:
        message = _("“{name}” must hold text as it was written: {values} may stand for another category.")
        raise RulewoodError(message.format(name=feature.name, values=listed(sorted(lost))))


def _too_many(unreadable: int, readable: SupportsInt) -> bool:
    """At the share where fitting asks. One stray cell among readable ones passes in a small file too."""
    return unreadable > max(STRAY * (unreadable + int(readable)), bool(readable))


def _unreadable_question(report: ColumnReport, options: ReadOptions) -> Question:
    name, examples = report.name, report.unreadable_cells
    texts = pa.array([cell.text.strip() for cell in examples], pa.large_string())
    choices = []
    if report.type is Kind.NUMBER and numbers.without_bounds(texts)[1].any():
        choices.append(Choice(_("Read the number after < or >"), {"unreadable": {name: "bound"}}))
    if report.type is Kind.DATE and name not in options.column_date_order:
        dates = parse_dates(texts, serials=True)
        orders = (order for order, values in dates.by_order.items() if not np.isnan(values).all())
        choices += [
            Choice(_(ORDER_WORDS[order]).capitalize(), {"column_date_order": {name: order}})
            for order in orders
        ]
    choices.append(Choice(_("Take them as blank"), {"unreadable": {name: "blank"}}))
    asked = _("“{name}” should hold {kind}s, but {cells} cannot be read, such as {example}.")
    cells = counted(report.unreadable, "cell")
    return Question(asked.format(name=name, kind=_(report.type), cells=cells, example=examples[0]), choices)


def _values(
    texts: pa.ChunkedArray, feature: Feature, native: bool, options: ReadOptions
) -> tuple[Array, Array]:
    """Each row's number or date, and whether it was unreadable."""
    kind, notation, percent = feature.kind, feature.notation, options.percent.get(feature.name)
    own_blanks = [text for text, meaning in notation.spellings.items() if not meaning]
    has_points = kind is Kind.NUMBER and (native or notation.decimal == ".")
    is_unscaled = percent in (None, "keep") and not notation.percent
    if has_points and is_unscaled and (plain := numbers.plain_numbers(texts, own_blanks)):
        return plain[0], np.zeros(len(texts), bool)
    cells = Cells.of(texts)
    blank = cells.among(BLANK_WORDS.union(own_blanks))
    if kind is Kind.DATE:
        values = read_dates(cells.plain, notation)
    else:
        # A model whose table had >100 read as 100 has that among its spellings.
        bounds = any(notation.spellings.values()) or options.unreadable.get(feature.name) == "bound"
        figures = numbers.without_bounds(cells.plain)[0] if bounds else cells.plain
        figures = pc.if_else(blank, "", figures)  # a code for a blank, such as -1, needs no % sign
        figures = settle_percent(feature.name, figures, percent, notation.percent)
        if feature.name not in options.column_decimal:  # one stray cell may be a slip
            check_decimal(
                feature.name, figures, notation.decimal, native, tolerated=0 if options.decimal else 1
            )
        values = numbers.parse_numbers(figures, notation.decimal, native)
    return np.where(blank, np.nan, values)[cells.codes], (np.isnan(values) & ~blank)[cells.codes]


def _literals(cells: Cells, notation: Notation, native: bool) -> pa.Array:
    """Categories that were numbers or booleans in a DataFrame, spelt as the model has them."""
    if notation.literal == "text":
        return cells.texts
    texts = cells.plain.to_pylist()
    if notation.literal == "boolean":
        spelt = [_BOOLEANS.get(text.lower(), text) for text in texts]
    else:
        values = numbers.parse_numbers(cells.plain, notation.decimal, native)
        # Whole numbers too long for a float keep their digits.
        spelt = [
            text
            if np.isnan(value) or (abs(value) >= 2**53 and text.lstrip("-").isdigit())
            else number_text(value)
            for text, value in zip(texts, values, strict=True)
        ]
    return pa.array(["" if text in BLANK_WORDS else text for text in spelt], cells.texts.type)
