"""A column of categories or text from its cells: its labels, its blanks, and one spelling for each value."""

from itertools import islice

import pyarrow.compute as pc

from trees.core.data.features import Feature, Kind, Notation
from trees.core.data.table import Array, Column
from trees.core.ingest.cells import BLANK_WORDS, Cells, among
from trees.core.ingest.grid import Declared, unpadded
from trees.core.ingest.report import EXAMPLES, ColumnReport
from trees.core.ingest.spellings import blank_categories, settle_spellings

_WORDS = BLANK_WORDS - {""}


def categories_of(
    cells: Cells, blank: Array, kind: Kind, declared: Declared, case: str | None, report: ColumnReport
) -> Column:
    """`blank` marks the distinct cells that are known to be blanks. `case` is the analyst's option."""
    if kind is Kind.CATEGORY and case != "keep" and not declared.categorical and cells.among(_WORDS).any():
        blank = blank | among(cells.texts, blank_categories(cells.tally(~blank)))
    spellings = dict.fromkeys(filter(None, [*cells.tally(blank), *declared.missing]), "")
    report.blank_words = cells.tally(blank & ~among(cells.plain, [""]))
    if declared.labels:
        report.labelled = True
        codes = {**declared.labels, **spellings}
        cells, spellings = cells.respelt(codes), _apart_from_labels(codes)
    elif kind is Kind.CATEGORY or case:
        settled = settle_spellings(cells.tally(~blank), case)
        spellings |= settled.categories
        report.merged = dict(islice(settled.merged.items(), EXAMPLES))
        report.kept_apart = settled.kept_apart[:EXAMPLES]
        cells = cells.respelt(spellings)
    else:
        cells = cells.respelt(spellings)
        cells = cells.rewritten(unpadded(cells.texts))
    order = dict.fromkeys(filter(None, (spellings.get(text, text) for text in declared.order)))
    column = cells.column(report.name, kind, Notation(trimmed=True, spellings=spellings, order=tuple(order)))
    report.distinct = len(column.levels or ())
    return column


def as_known(cells: Cells, feature: Feature, declared: Declared) -> Cells:
    """For scoring: codes as their labels, and cells without their padding, where the model knows them so."""
    known = {*feature.categories, *feature.notation.spellings}
    if declared.labels or declared.missing:
        by_label = not known.isdisjoint(declared.labels.values())
        return cells.respelt({**(declared.labels if by_label else {}), **dict.fromkeys(declared.missing, "")})
    if not feature.notation.trimmed or (bare := unpadded(cells.texts)).equals(cells.texts):
        return cells
    padded = ~among(cells.texts, known) & among(bare, [*known, ""])
    return cells.rewritten(pc.if_else(padded, bare, cells.texts))


def _apart_from_labels(codes: dict[str, str]) -> dict[str, str]:
    """Codes are other spellings of their labels, unless one could be taken for another's label."""
    others = {code: label for code, label in codes.items() if code != label}
    return others if others.keys().isdisjoint(codes.values()) else {}
