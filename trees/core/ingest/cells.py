"""One column's text, reduced to its distinct cells so that each is looked at once."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trees.core.data.features import Kind, Notation
from trees.core.data.table import Array, Column
from trees.core.ingest.grid import Texts, flags, matching, unpadded

# Blanks among numbers and dates. Among categories, most of these are ordinary words.
_WORDS = (
    *("", "?", "-", "--", "---", "–", "—", ".", "/", "\\N", "<NA>", "NaN", "NaT", "(null)", "(blank)"),
    *("na", "n/a", "n.a.", "nan", "null", "none", "nil", "missing", "无", "空", "缺失"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"),
)
BLANK_WORDS = frozenset(form for word in _WORDS for form in (word, word.upper(), word.title()))
INVISIBLE = "[\0\u200b\u200e\u200f\u2060\ufeff]"


@dataclass(frozen=True, eq=False)
class Cells:
    texts: pa.Array  # distinct
    codes: Array  # each row's position in `texts`

    @classmethod
    def of(cls, column: Texts) -> "Cells":
        coded = pc.dictionary_encode(column)
        if isinstance(coded, pa.ChunkedArray):
            coded = coded.combine_chunks()
        return cls(coded.dictionary.cast(pa.large_string()), coded.indices.to_numpy())

    def rewritten(self, texts: pa.Array) -> "Cells":
        """With each text replaced by the one given, which may make some equal."""
        if texts.equals(self.texts):
            return self
        again = Cells.of(texts)
        return Cells(again.texts, again.codes[self.codes])

    def trimmed(self) -> "Cells":
        return self.rewritten(pc.ascii_trim(self.texts, " "))

    def respelt(self, spellings: Mapping[str, str]) -> "Cells":
        if not spellings:
            return self
        old, new = (pa.array(list(side), self.texts.type) for side in (spellings, spellings.values()))
        return self.rewritten(pc.coalesce(new.take(pc.index_in(self.texts, old)), self.texts))

    def column(self, name: str, kind: Kind, notation: Notation) -> Column:
        """The texts as categories, the empty one being a blank."""
        named = flags(pc.not_equal(self.texts, ""))
        places = pa.array(np.cumsum(named, dtype=np.int32) - 1, mask=~named)
        distinct = Column.of_text(
            name, pa.DictionaryArray.from_arrays(places, self.texts.filter(named)), kind
        )
        return replace(distinct, values=np.asarray(pc.take(distinct.values, self.codes)), notation=notation)

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.codes, minlength=len(self.texts))

    @cached_property
    def plain(self) -> pa.Array:
        """The texts as figures are read from them: trimmed, with ASCII digits, signs and spaces."""
        texts = self.texts
        if not pc.all(pc.string_is_ascii(texts)).as_py():
            # Normalising would turn 10² into 102.
            texts = pc.if_else(matching(texts, r"\p{No}"), texts, pc.utf8_normalize(texts, "NFKC"))
            texts = pc.replace_substring_regex(pc.replace_substring(texts, "−", "-"), INVISIBLE, "")
        return unpadded(texts)

    def among(self, words: Collection[str]) -> Array:
        return among(self.plain, words) | among(self.texts, [word for word in words if not word.isascii()])

    def rows(self, chosen: Array) -> int:
        """How many rows hold one of the chosen texts."""
        return int(self.counts[chosen].sum())

    def tally(self, chosen: Array) -> dict[str, int]:
        """The rows of each chosen text."""
        return dict(zip(self.texts.filter(chosen).to_pylist(), self.counts[chosen].tolist(), strict=True))


def among(texts: Texts, words: Iterable[str]) -> Array:
    return flags(pc.is_in(texts, pa.array(list(words), texts.type)))
