"""Telling identifiers and free text from columns that a model can learn from. Each answer is the reason."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trees.core.base.i18n import gettext_noop
from trees.core.data.table import Array
from trees.core.ingest.cells import Cells
from trees.core.ingest.grid import matching

TINY = 50  # in fewer rows, ordinary values may all differ by chance
_NEARLY_ALL = 0.9  # a few repeated rows do not stop a column from being a key
_LONG_COUNT = 200  # a shorter run that starts anywhere but at 0 or 1 may be ages or years
_SENTENCE = 40
_MOST_RATINGS = 80
_EXACT_DIGITS = 15
_NAMED = gettext_noop("it is named like a key and its values hardly repeat")
_KEY_NAME = re.compile(
    r"(?:^|[^a-z])(?:id|uid|uuid|guid|key|pk|no|nr|rowid|userid|serial|ssn|phone|mobile)$"
    r"|^id[^a-z]|^(?:#|index|idx|row|unnamed: 0|column 1)$"
    r"|(?:row|account|customer|order|invoice|serial|card|phone|policy|case|record|ticket).?(?:number|num)$"
    r"|(?:编|編|序|单|账|帐|卡|学|工|证|机|水|户)[号號]$|号码$|编码$|身份证$"
)
_PERSON_NAME = re.compile(r"^(?:(?:full|customer).?)?name$|^e.?mail$|^姓名$")


def number_is_key(name: str, known: Array, distinct: int) -> str:
    """`known` holds the column's values, sorted and without the blanks."""
    if distinct < 2 or not is_mostly_unique(distinct, len(known)) or _has_fractions(known):
        return ""
    running = known[-1] - known[0] + 1 == distinct == len(known)
    if running and distinct >= (TINY if known[0] in (0, 1) else _LONG_COUNT):
        return gettext_noop("it is a running count")
    return _NAMED if is_key_name(name) else ""


def is_key_name(name: str) -> bool:
    return bool(_KEY_NAME.search(_words(name)))


def text_is_key(name: str, texts: pa.Array, filled: int, rows: int) -> str:
    """`texts` holds the column's distinct values."""
    unique = len(texts) > 1 and is_mostly_unique(len(texts), filled)
    if unique and (is_key_name(name) or _PERSON_NAME.search(_words(name))):
        return _NAMED
    if len(texts) < TINY or not (unique or 2 * len(texts) > rows):
        return ""
    if pc.mean(pc.utf8_length(texts)).as_py() > _SENTENCE:
        return gettext_noop("it holds free text")
    return gettext_noop("most rows have a value of their own")


def digits_are_codes(cells: Cells, numbers: Array) -> str:
    """Whether the texts marked as `numbers` would lose digits by being read as such."""
    texts, counts = cells.plain.filter(numbers), cells.counts[numbers]
    if not matching(texts, r"^[-+]?\d+$").all():
        return ""
    if matching(texts, rf"\d{{{_EXACT_DIGITS + 1}}}").any():
        return gettext_noop("its values have more digits than a number can hold")
    padded = counts[matching(texts, r"^0\d")].sum()
    # A stray 07 among numbers of all lengths is a number.
    if padded and (100 * padded > counts.sum() or len(pc.unique(pc.binary_length(texts))) == 1):
        return gettext_noop("its values are codes with leading zeros")
    return ""


def are_ratings(cells: Cells, filled: Array) -> str:
    """Whether the signs in 2+, 2 and 2- are notches, and not the minus that ledgers put after an amount."""
    if len(cells.texts) > _MOST_RATINGS:
        return ""
    graded = filled & matching(cells.plain, r"^(?:1?\d|2[0-5])[-+]?$")
    if cells.rows(graded & matching(cells.plain, "[-+]$")) < 2:
        return ""
    figures = filled & matching(cells.plain, r"^\PL*\d\PL*$")
    return "" if (figures & ~graded).any() else gettext_noop("its values are ratings with + or - after them")


def may_be_codes(texts: pa.ChunkedArray, values: Array) -> bool:
    """A quick look at plain numbers, which spares most columns `digits_are_codes`."""
    if _has_fractions(values):
        return False
    if max(np.nanmax(values), -np.nanmin(values)) >= 10**_EXACT_DIGITS:
        return True
    first = pc.or_(pc.starts_with(texts, "0"), pc.starts_with(texts, " "))
    return bool(pc.any(pc.and_(first, pc.greater(pc.binary_length(texts), 1))).as_py())


def is_mostly_unique(distinct: int, filled: int) -> bool:
    return distinct >= _NEARLY_ALL * filled


def _has_fractions(values: Array) -> bool:
    return any((part > np.floor(part)).any() for part in (values[:100], values))


def _words(name: str) -> str:
    """'passenger id' for PassengerId."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower().rstrip(".")
