"""The stages in order, from a file to a typed Table."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from trees.core.base.errors import unknown
from trees.core.base.i18n import _
from trees.core.base.progress import Progress, part, silent
from trees.core.base.threads import in_parallel, thread_count
from trees.core.data.table import Table
from trees.core.ingest.columns import Typed, type_column
from trees.core.ingest.conventions import Context, for_the_file
from trees.core.ingest.formats import read_grid
from trees.core.ingest.grid import Grid
from trees.core.ingest.layout import lay_out
from trees.core.ingest.options import PER_COLUMN, Limits, ReadOptions
from trees.core.ingest.parquet_files import drop_row_numbers
from trees.core.ingest.questions import Question, about_sheet, unquestioned
from trees.core.ingest.report import Report

DEFAULT_OPTIONS = ReadOptions()
DEFAULT_LIMITS = Limits()
_WORTH_RELEASING = 200_000  # rows; Arrow otherwise keeps the memory that a column's text has freed


@dataclass(frozen=True, eq=False)
class Reading:
    table: Table
    report: Report

    @property
    def notes(self) -> list[str]:
        return self.report.notes


def read_table(
    path: str | Path,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    limits: Limits = DEFAULT_LIMITS,
    progress: Progress = silent,
) -> Reading:
    """Read a file of any supported format. Raises a Question where it could mean two things."""
    grid = read_grid(path, options, limits, part(progress, 0, 0.5))
    named = [name for option in PER_COLUMN for name in getattr(options, option)]
    drop_row_numbers(grid, keep=named)
    with about_sheet(grid.report.sheet):
        lay_out(grid, options, limits)
        for name in named:
            if name not in grid.names:
                raise unknown("column", name, grid.names)
        results = _type_columns(grid, Context.of(grid, options), part(progress, 0.5, 1))
        if len(results) == 1 + sum(map(_needs_no_order, results)) and not options.date_order:
            results = [for_the_file(result) if isinstance(result, Question) else result for result in results]
        typed = unquestioned(results)
    grid.report.columns = [report for _, report in typed]
    return Reading(Table.of(column for column, _ in typed), grid.report)


def _needs_no_order(result: Typed | Question) -> bool:
    return not isinstance(result, Question) and not result[1].date_order


def _type_columns(grid: Grid, context: Context, progress: Progress) -> list[Typed | Question]:
    """A few columns at a time, so that progress comes from the calling thread. Uses up the grid's text."""

    def typed(position: int) -> Typed | Question:
        try:
            return type_column(grid.names[position], texts.pop(position), context)
        except Question as question:
            return question.with_traceback(None)
        finally:
            if len(grid.lines) > _WORTH_RELEASING:
                pa.default_memory_pool().release_unused()

    texts, grid.columns = dict(enumerate(grid.columns)), []
    cells = len(grid.lines) * len(texts)
    step = thread_count(cells) * max(2, len(texts) // 50)
    # From the right: keys stand first and need the most room, which the other columns' text has then left.
    order = sorted(texts, reverse=True)
    results: dict[int, Typed | Question] = {}
    for start in range(0, len(order), step):
        batch = sorted(order[start : start + step])
        results.update(zip(batch, in_parallel(typed, batch, cells), strict=True))
        progress(len(results) / len(order), _("Typing the columns"))
    return [results[position] for position in sorted(results)]
