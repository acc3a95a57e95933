"""Bytes to a typed Table.

A file becomes a Grid of text (`formats`, and a module for each), loses what is not data (`layout`, with
`header`, `margins` and `totals`), and is typed column by column (`columns`, with `numbers`, `dates` and
`categories`). Whatever is decided on the way goes into a Report.
"""

from trees.core.ingest.options import Limits, ReadOptions
from trees.core.ingest.questions import Choice, Question
from trees.core.ingest.reading import Reading, read_table
from trees.core.ingest.report import ColumnReport, Report
from trees.core.ingest.scoring import ScoringInput, read_for_scoring

__all__ = [
    "Choice",
    "ColumnReport",
    "Limits",
    "Question",
    "ReadOptions",
    "Reading",
    "Report",
    "ScoringInput",
    "read_for_scoring",
    "read_table",
]
