"""Bytes to a typed Table.

A file becomes a Grid of text (`formats`, `delimited`, `workbooks`), loses what is not data (`header`,
`layout`), and is typed column by column (`columns`). Whatever is decided on the way goes into a Report.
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
