"""Reading rows that a program sends, by the same rules as a file's."""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal

import numpy as np
import pyarrow as pa

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.features import Feature
from trees.core.derive import to_be_read
from trees.core.ingest.grid import Grid
from trees.core.ingest.options import ReadOptions
from trees.core.ingest.reading import DEFAULT_OPTIONS
from trees.core.ingest.report import Report
from trees.core.ingest.scoring import ScoringInput, read_grid_as

Cell = str | bool | int | float | None


def read_rows(
    rows: Sequence[Mapping[str, Cell]], features: Iterable[Feature], options: ReadOptions = DEFAULT_OPTIONS
) -> ScoringInput:
    """A column that is left out is a mistake, since a misspelt name would otherwise score as a blank."""
    features = list(features)
    needed = to_be_read(features, lambda name: all(name in row for row in rows))
    for number, row in enumerate(rows, 1):
        if missing := next((feature.name for feature in needed if feature.name not in row), None):
            message = _("Row {number} lacks “{name}”. Give null for a blank.")
            raise RulewoodError(message.format(number=number, name=missing))
    columns = [pa.chunked_array([[_written(row[f.name], f) for row in rows]], pa.string()) for f in needed]
    lines, names = np.arange(1, len(rows) + 1), [feature.name for feature in needed]
    grid = Grid(columns, lines, Report(format="parquet"), [False] * len(names), names)
    return read_grid_as(grid, features, options)


def _written(cell: Cell, feature: Feature) -> str:
    """A value as the model's own table would have written it."""
    if cell is None or isinstance(cell, str):
        return cell or ""
    if isinstance(cell, bool):
        if feature.kind.ordered:
            return str(int(cell))
        return next((name for name in feature.categories if name.lower() == str(cell).lower()), str(cell))
    text = format(Decimal(repr(cell)), "f").removesuffix(".0")
    # A number is a value, as for the exports. But 15.5 is likelier 15.5% than 1,550%, so it is asked about.
    if feature.notation.percent and abs(cell) <= 1 and text not in feature.notation.spellings:
        text = format(Decimal(text).scaleb(2), "f") + "%"
    is_number = feature.kind.ordered or feature.notation.literal == "number"
    return text.replace(".", feature.notation.decimal) if is_number else text
