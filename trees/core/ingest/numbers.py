"""Numbers as people write them, respelt in plain digits and converted once, so none is rounded twice."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trees.core.data.features import DecimalMark
from trees.core.data.table import Array
from trees.core.ingest.cells import BLANK_WORDS, among
from trees.core.ingest.grid import Texts, matching

_PROBE = 64  # cells tried first, because Arrow is slow to fail on a whole column
_CURRENCY = r"(?:(?:US|HK|NT|R|A|C)?\p{Sc}|元|円|USD|EUR|GBP|CNY|RMB|JPY|CHF)"
_SAME_CURRENCY = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£"} | dict.fromkeys(
    ("元", "円", "CNY", "RMB", "JPY"), "¥"
)
_BOUND = r"^(?:[<>]=?|[≤≥]) *"
_PLAIN = r"^[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?$"
_POINT_FIRST = "[$£¥₹元円]"  # currencies whose users write 1,200 for twelve hundred


def _grammar(point: str, comma: str) -> str:
    groups = rf"[1-9]\d{{0,2}}(?:(?:[{comma}]\d{{3}})+|(?:[ '’]\d{{3}})+)"
    lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if comma == "," else ""
    digits = rf"(?:(?:\d+|{groups}{lakhs})(?:[{point}]\d*)?|[{point}]\d+)"
    amount = rf"(?:{_CURRENCY} ?{digits}|{digits}(?: ?{_CURRENCY}| ?%|[eE][-+]?\d+)?)"
    return rf"^(?:[-+]?{amount}|{_CURRENCY} ?(?:-{digits}|\({digits}\))|\({amount}\)|{digits}-)$"


_GRAMMAR: dict[DecimalMark, str] = {".": _grammar(".", ","), ",": _grammar(",", ".")}


def plain_numbers(texts: Texts, own_blanks: Collection[str] = ()) -> tuple[Array, Texts] | None:
    """The quick way, for a column of only blanks and numbers like -1.5e3: its values and its blank words."""
    if _cast(_without_blanks(texts[:_PROBE], own_blanks)[0]) is None:
        return None
    # Looking for spaces and words costs as much as converting, and most columns have neither.
    if not own_blanks:
        empty = pc.equal(pc.binary_length(texts), 0)
        if (values := _cast(pc.if_else(empty, None, texts) if pc.any(empty).as_py() else texts)) is not None:
            return values, texts[:0]
    figures, words = _without_blanks(texts, own_blanks)
    return None if (values := _cast(figures)) is None else (values, words)


def _without_blanks(texts: Texts, own_blanks: Collection[str]) -> tuple[Texts, Texts]:
    texts = pc.ascii_trim(texts, " ")
    blank = among(texts, BLANK_WORDS.union(own_blanks))
    return pc.if_else(blank, None, texts), texts.filter(blank)


def _cast(texts: Texts) -> Array | None:
    """None unless every text is null or a finite number."""
    try:
        values = texts.cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    numbers = np.asarray(values)
    return numbers if np.count_nonzero(np.isfinite(numbers)) + values.null_count == len(numbers) else None


def parse_numbers(texts: pa.Array, decimal: DecimalMark, native: bool = False) -> Array:
    """NaN where a text is no number. `decimal` decides only the texts that can be read both ways."""
    values = np.full(len(texts), np.nan)
    if not matching(texts, r"\d").any():  # the grammar takes a millisecond to compile
        return values
    point, comma = (matching(texts, _GRAMMAR[mark]) for mark in (".", ","))
    if decimal == ",":
        point &= ~comma | matching(texts, _PLAIN) if native else ~comma
    for chosen, mark in ((point, "."), (comma & ~point, ",")):
        if chosen.any():
            values[chosen] = _convert(texts.filter(chosen), mark)
    return np.where(np.isfinite(values), values, np.nan)


def _convert(texts: pa.Array, mark: str) -> Array:
    texts = pc.replace_substring(texts, "," if mark == "." else ".", "")
    texts = pc.replace_substring(texts, ",", ".")
    if (values := _cast(texts)) is not None:
        return values
    negative = matching(texts, r"^\D*[-(]|-$")
    digits = pc.replace_substring_regex(texts, rf"{_CURRENCY}|[ '’()]", "")
    digits = pc.replace_substring(pc.utf8_trim(digits, "+-"), "%", "e-2")
    return np.where(negative, -1, 1) * np.asarray(digits.cast(pa.float64()))


def decimals_shown(texts: Texts) -> set[DecimalMark]:
    """The marks that some text proves: 1,5 proves the comma, and 1,500 nothing."""
    point, comma = (matching(texts, _GRAMMAR[mark]) for mark in (".", ","))
    shown: dict[DecimalMark, Array] = {".": point & ~comma, ",": comma & ~point}
    return {mark for mark, proof in shown.items() if proof.any()}


def contradicting(texts: pa.Array, mark: DecimalMark, native: bool) -> pa.Array:
    """The texts that are numbers only with the other decimal mark."""
    against = matching(texts, _GRAMMAR["," if mark == "." else "."]) & ~matching(texts, _GRAMMAR[mark])
    return texts.filter(against & ~matching(texts, _PLAIN) if native else against)


def two_way(texts: pa.Array, native: bool) -> pa.Array:
    """The texts whose value depends on the decimal mark."""
    for pattern in (r"[.,]\d{3}", *_GRAMMAR.values()):
        texts = texts.filter(matching(texts, pattern))
    return texts.filter(~matching(texts, _PLAIN)) if native else texts


def implies_point(texts: pa.Array) -> bool:
    return bool(matching(texts, rf"{_POINT_FIRST}.*,|,.*{_POINT_FIRST}").all())


def without_bounds(texts: pa.Array) -> tuple[pa.Array, Array]:
    """The texts with 100 for >100, and which had such a sign."""
    signed = matching(texts, _BOUND)
    return pc.replace_substring_regex(texts, _BOUND, "") if signed.any() else texts, signed


def currencies(texts: pa.Array) -> dict[str, Array]:
    """Which texts are in each currency, however its sign is written."""
    signs = pc.struct_field(pc.extract_regex(texts, rf"(?P<sign>{_CURRENCY})"), "sign")
    found: dict[str, Array] = {}
    for sign in pc.unique(signs.drop_null()).to_pylist():
        name = _SAME_CURRENCY.get(sign, sign)
        found[name] = found.get(name, False) | among(signs, [sign])
    return found


def symbols(texts: pa.Array) -> list[str]:
    found = pc.extract_regex(texts, rf"(?P<symbol>%|{_CURRENCY})").drop_null()
    return sorted(pc.unique(found.field("symbol")).to_pylist())
