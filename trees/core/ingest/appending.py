"""Reading a later file the way that a table's first file was read, to put its rows below."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field

from trees.core.base.errors import RulewoodError, counted, listed, unknown
from trees.core.base.i18n import _
from trees.core.base.progress import Progress, part, silent
from trees.core.data.features import Feature, Kind
from trees.core.data.overlap import NOWHERE, Overlap
from trees.core.data.stacking import stacked
from trees.core.data.table import Array, Column, Table
from trees.core.derive import to_be_read
from trees.core.ingest.cells import Cells
from trees.core.ingest.formats import read_grid
from trees.core.ingest.grid import Grid
from trees.core.ingest.header import name_key
from trees.core.ingest.layout import lay_out
from trees.core.ingest.options import Limits, ReadOptions
from trees.core.ingest.parquet_files import drop_row_numbers
from trees.core.ingest.questions import Choice, Question, about_sheet
from trees.core.ingest.reading import DEFAULT_LIMITS, DEFAULT_OPTIONS
from trees.core.ingest.scoring import ScoringInput, read_grid_as
from trees.core.ingest.spellings import as_spelt_before

LAYOUT = {"encoding", "separator", "header_row", "sheet", "long_rows", "skip_lines", "keep_lines"}
_MOST_ASKED = 8  # missing columns that get a question each, and other columns that one offers


class AppendOptions(ReadOptions):
    blank_columns: tuple[str, ...] = Field(
        (), title="Blank columns", description="The table’s columns that the file lacks. They stay blank."
    )
    renamed: dict[str, str] = Field(
        {},
        title="Renamed columns",
        description="A column of the table, with the name that the file has for it.",
    )
    repeats: Literal["ask", "skip", "keep"] = Field(
        "ask", title="Repeated rows", description="What to do with rows that the table has already."
    )


@dataclass(frozen=True, eq=False)
class Appended:
    table: Table  # the earlier rows and then the new ones, without derived columns
    options: AppendOptions  # which read the file again without a question
    skipped: Array  # a mask of the file's rows
    notes: list[str]


class _Unlike(RulewoodError):
    """The file has none of the table's columns."""


def append(
    table: Table,
    path: str | Path,
    options: AppendOptions,
    first: ReadOptions = DEFAULT_OPTIONS,
    *,
    skipped: Array | None = None,
    limits: Limits = DEFAULT_LIMITS,
    progress: Progress = silent,
) -> Appended:
    """`first` is how the table's first file was read. Given `skipped`, no repeats are looked for."""
    earlier = table.select(column.name for column in table if not column.notation.recipe)
    options = options.replace(blanks=[*dict.fromkeys([*first.blanks, *options.blanks])])
    reading, options = _read_like(earlier, path, options, first, limits, part(progress, 0, 0.8))
    progress(0.8, _("Looking for rows that the table has already"))
    pairs = [_respelt(old, reading.table[old.name], first.case.get(old.name)) for old in earlier]
    before = earlier.with_columns(above for above, _below in pairs)
    new = Table.of(below for _above, below in pairs)
    notes = [*reading.notes, *_column_notes(table, reading, options), *_spelling_notes(earlier, before)]
    if skipped is None:
        skipped = _repeats(
            new.select(n for n in new.names if n not in options.blank_columns), before, options
        )
    if skipped.any():
        new = new.take(np.flatnonzero(~skipped)).without_unused()
        said = _("Left out {rows} that the table had already.")
        notes.append(said.format(rows=counted(np.count_nonzero(skipped), "row")))
    limits.check(rows=table.n_rows + new.n_rows)
    return Appended(stacked([before, new]), options, skipped, [*notes, *_category_notes(before, new)])


def read_appended(
    path: str | Path,
    features: Iterable[Feature],
    options: AppendOptions,
    *,
    optional: Iterable[Feature] = (),
    limits: Limits = DEFAULT_LIMITS,
    progress: Progress = silent,
) -> ScoringInput:
    """Like `read_for_scoring`, for a file that was appended with these options."""
    wanted = list(features)
    names = [feature.name for feature in to_be_read(wanted, lambda name: True)]
    grid = _grid(path, names, options, limits, progress)
    return read_grid_as(grid, wanted, options, optional)


def _read_like(
    table: Table,
    path: str | Path,
    options: AppendOptions,
    first: ReadOptions,
    limits: Limits,
    progress: Progress,
) -> tuple[ScoringInput, AppendOptions]:
    """The file may be saved in another way, so its layout is told from it, or else is the first's."""
    layout = first.model_dump(include=LAYOUT - {"skip_lines", "keep_lines"}, exclude_defaults=True)
    layout = layout | options.model_dump(include=LAYOUT, exclude_defaults=True)
    try:
        grid = _matched(table, path, options, limits, progress)
    except RulewoodError as plain:
        if options.replace(**layout) == options:
            raise
        try:
            grid = _matched(table, path, options := options.replace(**layout), limits, progress)
        except RulewoodError as again:
            raise (again if isinstance(plain, _Unlike) and isinstance(again, Question) else plain) from None
    # An identifier's million values would be of no use in reading the next ones.
    features = [
        Feature(c.name, Kind.CATEGORY, notation=c.notation) if c.kind is Kind.TEXT else c.feature
        for c in table
    ]
    with about_sheet(grid.report.sheet):
        return read_grid_as(grid, features, options), options


def _grid(
    path: str | Path, names: list[str], options: AppendOptions, limits: Limits, progress: Progress
) -> Grid:
    """With the renamed and the blank columns under the table's names."""
    grid = read_grid(path, options, limits, progress)
    drop_row_numbers(grid, keep=names)
    with about_sheet(grid.report.sheet):
        lay_out(grid, options, limits, [options.renamed.get(name, name) for name in names])
    renamed = [(theirs, own) for own, theirs in options.renamed.items() if own not in grid.names]
    if absent := [theirs for theirs, _own in renamed if theirs not in grid.names]:
        raise unknown("column", absent[0], grid.names)
    if len(meant := dict(renamed)) < len(renamed):
        raise RulewoodError(_("Each of the file’s columns can stand for one of the table’s, and no more."))
    grid.names = [meant.get(name, name) for name in grid.names]
    present = {*map(name_key, grid.names)}
    empty = pa.repeat(pa.scalar("", grid.columns[0].type), len(grid.lines))
    for name in (name for name in options.blank_columns if name_key(name) not in present):
        grid.names.append(name)
        grid.columns.append(pa.chunked_array([empty]))
        grid.native = [*grid.native[: len(grid.names) - 1], False]
    return grid


def _matched(
    table: Table, path: str | Path, options: AppendOptions, limits: Limits, progress: Progress
) -> Grid:
    table.select([*options.blank_columns, *options.renamed])
    grid = _grid(path, table.names, options, limits, progress)
    present, own = {*map(name_key, grid.names)}, {*map(name_key, table.names)}
    missing = [name for name in table.names if name_key(name) not in present]
    others = [name for name in grid.names if name_key(name) not in own]
    if {*missing, *options.blank_columns} >= {*table.names}:
        said = _("The file has none of the table’s columns. It has {theirs}, and the table has {own}.")
        raise _Unlike(said.format(theirs=listed(others or grid.names), own=listed(table.names)))
    if missing:
        question, *question.others = _about_missing(missing, others)
        raise question
    return grid


def _about_missing(missing: list[str], others: list[str]) -> Iterator[Question]:
    if len(missing) > _MOST_ASKED:
        blank = Choice(_("Leave them blank in the new rows"), {"blank_columns": missing})
        yield Question(_("The file lacks these columns: {names}.").format(names=listed(missing, 30)), [blank])
        return
    for name in missing:
        choices = [
            Choice(_("It is the file’s “{name}”").format(name=other), {"renamed": {name: other}})
            for other in others[:_MOST_ASKED]
        ]
        blank = Choice(_("Leave it blank in the new rows"), {"blank_columns": [name]})
        yield Question(_("The file has no column “{name}”.").format(name=name), [*choices, blank])


def _respelt(old: Column, new: Column, case: str | None) -> tuple[Column, Column]:
    """The new rows in the table's spelling, and the table's column knowing theirs."""
    if old.kind is not Kind.CATEGORY or new.levels is None:
        return old, replace(new, kind=old.kind)
    known, (codes, counts) = {*old.categories}, new.commonest()
    rows = {
        new.categories[c]: int(n)
        for c, n in zip(codes, counts, strict=True)
        if new.categories[c] not in known
    }
    spellings = {text: meant for text in rows if (meant := old.feature.meaning(text)) != text}
    if rest := {text: count for text, count in rows.items() if text not in spellings}:
        spellings |= as_spelt_before(rest, old.categories, case)
    notation = replace(old.notation, spellings={**old.notation.spellings, **spellings})
    cells = Cells(pa.concat_arrays([pa.array([""], pa.large_string()), new.levels]), new.values + 1)
    return replace(old, notation=notation), cells.respelt(spellings).column(old.name, old.kind, notation)


def _repeats(new: Table, earlier: Table, options: AppendOptions) -> Array:
    overlap = None if options.repeats == "keep" else Overlap.of(new, earlier)
    repeated = overlap.places != NOWHERE if overlap else np.zeros(new.n_rows, bool)
    count, again = np.count_nonzero(repeated), Choice(_("Append them again"), {"repeats": "keep"})
    if count == new.n_rows:
        said = _("The table already has every row of this file. It seems to have been added before.")
        raise Question(said, [again])
    if count and options.repeats == "ask":
        said = _("The table already has {count:,} of this file’s {total:,} rows.")
        fresh = _("Append only the other {rows}").format(rows=counted(new.n_rows - count, "row"))
        raise Question(
            said.format(count=count, total=new.n_rows), [Choice(fresh, {"repeats": "skip"}), again]
        )
    return repeated


def _column_notes(table: Table, reading: ScoringInput, options: AppendOptions) -> Iterator[str]:
    own = {*map(name_key, table.names)}
    if extra := [name for name in reading.cells.column_names if name_key(name) not in own]:
        yield _("Left out columns that the table does not have: {names}.").format(names=listed(extra, 20))
    if blank := [column.name for column in reading.table if column.blank.all()]:
        yield _("These columns are blank in all the new rows: {names}.").format(names=listed(blank, 20))
    for name, theirs in options.renamed.items():
        yield _("Read the file’s “{theirs}” as “{name}”.").format(theirs=theirs, name=name)


def _spelling_notes(before: Table, after: Table) -> Iterator[str]:
    for old, new in zip(before, after, strict=True):
        fresh = {t: meant for t, meant in new.notation.spellings.items() if t not in old.notation.spellings}
        if blanks := [text for text, meant in fresh.items() if not meant]:
            yield _("“{name}”: took {values} as blank.").format(name=old.name, values=listed(blanks))
        if merged := [text for text, meant in fresh.items() if meant]:
            said = _("“{name}”: read {theirs} as {own}.")
            yield said.format(
                name=old.name, theirs=listed(merged), own=listed(fresh[text] for text in merged)
            )


def _category_notes(earlier: Table, new: Table) -> Iterator[str]:
    for old, column in zip(earlier, new, strict=True):
        if old.levels is None or column.levels is None:
            continue
        known = pc.is_in(column.levels, old.levels)
        if old.kind is Kind.CATEGORY and len(fresh := column.levels.filter(pc.invert(known))):
            yield _("“{name}” has new categories: {values}.").format(
                name=old.name, values=listed(fresh.to_pylist())
            )
        is_key = old.kind is Kind.TEXT and len(old.levels) == len(old)
        if is_key and (count := pc.sum(known).as_py()):
            said = _("{count:,} of the new rows have a “{name}” that earlier rows have. Both are kept.")
            yield said.format(count=count, name=old.name)
