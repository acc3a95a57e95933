"""A file's cells as text, before anything is known of their meaning."""

from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trees.core.data.table import Array
from trees.core.ingest.report import Report

HEAD = 200  # rows that the separator and the header are told from
Texts: TypeAlias = pa.Array | pa.ChunkedArray


@dataclass(eq=False)
class Grid:
    columns: list[pa.ChunkedArray]  # null only where a line ended early
    lines: Array  # the line, or the sheet's row, on which each row starts
    report: Report  # each stage adds what it decided
    native: list[bool]  # whether each column held real fractions, so that its 1.234 is never a thousand
    names: list[str] = field(default_factory=list)

    def rows(self, start: int, count: int) -> list[list[str]]:
        columns = [column.slice(start, count).to_pylist() for column in self.columns]
        return [[(cell or "").strip() for cell in row] for row in zip(*columns, strict=True)]


def flags(answers: Texts) -> Array:
    """Arrow's booleans for numpy, with null as False."""
    if isinstance(answers, pa.ChunkedArray):
        answers = answers.combine_chunks()
    return np.asarray(answers.fill_null(False) if answers.null_count else answers)


def matching(texts: Texts, pattern: str) -> Array:
    return flags(pc.match_substring_regex(texts, pattern))


def is_empty(texts: Texts) -> Array:
    return ~flags(pc.and_not(pc.greater(pc.binary_length(texts), 0), pc.utf8_is_space(texts)))
