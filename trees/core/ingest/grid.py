"""A file's cells as text, before anything is known of their meaning."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trees.core.data.features import DateOrder
from trees.core.data.table import Array
from trees.core.ingest.report import Report

HEAD = 200  # rows that the separator and the header are told from
CELL_BYTES = 8  # once it is read, however well it was packed
Texts: TypeAlias = pa.Array | pa.ChunkedArray


# What exports put around a cell so that a spreadsheet leaves it alone: ="007", `007 and '007.
_PADDING = r"""^(?:="([^"]*)"|`([^`]*)|'([-+]?\d[\d.,:/ -]*X?))$"""


@dataclass(frozen=True)
class Declared:
    """What a file says of a column, besides its cells."""

    categorical: bool = False
    labels: Mapping[str, str] = field(default_factory=dict)  # what its codes stand for
    missing: tuple[str, ...] = ()  # codes for a blank
    order: tuple[str, ...] = ()  # its categories from first to last
    date_order: DateOrder | None = None
    zone: str | None = None
    narrow: bool = False  # 32-bit floats
    index: bool = False  # it names the rows of a pandas DataFrame


class Merge(NamedTuple):
    """Merged cells of a sheet, by their positions in the grid."""

    rows: range
    columns: range


@dataclass(eq=False)
class Grid:
    columns: list[pa.ChunkedArray]  # null only where a line ended early
    lines: Array  # the line, or the sheet's row, on which each row starts
    report: Report  # each stage adds what it decided
    native: list[bool]  # whether each column held real fractions, so that its 1.234 is never a thousand
    names: list[str] = field(default_factory=list)
    declared: dict[int, Declared] = field(default_factory=dict)  # by position
    merges: list[Merge] = field(default_factory=list)
    aligned: bool = False  # runs of spaces separate the cells, so an empty cell leaves no trace

    def rows(self, start: int, count: int) -> list[list[str]]:
        columns = [column.slice(start, count).to_pylist() for column in self.columns]
        return [[unpadded_text(cell or "") for cell in row] for row in zip(*columns, strict=True)]


def flags(answers: Texts) -> Array:
    """Arrow's booleans for numpy, with null as False."""
    if isinstance(answers, pa.ChunkedArray):
        answers = answers.combine_chunks()
    return np.asarray(answers.fill_null(False) if answers.null_count else answers)


def matching(texts: Texts, pattern: str) -> Array:
    return flags(pc.match_substring_regex(texts, pattern))


def unpadded(texts: Texts) -> Texts:
    """Without the spaces, tabs and marks around them."""
    texts = pc.utf8_trim_whitespace(texts)
    if not matching(texts, "^[=`']").any():
        return texts
    return pc.utf8_trim_whitespace(pc.replace_substring_regex(texts, _PADDING, r"\1\2\3"))


def unpadded_text(text: str) -> str:
    text = text.strip()
    return re.sub(_PADDING, r"\1\2\3", text).strip() if text.startswith(("=", "`", "'")) else text


def is_empty(texts: Texts) -> Array:
    return ~flags(pc.and_not(pc.greater(pc.binary_length(texts), 0), pc.utf8_is_space(texts)))
