"""One case for a model to answer: typed, or taken from a row of its table."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from trees import storage
from trees.core.base.errors import RulewoodError, unknown
from trees.core.base.i18n import _
from trees.core.data.conditions import Value
from trees.core.data.features import Feature
from trees.core.tree.hand_splits import typed_value
from trees.models import Revision
from trees.services.library.source import Source

_MOST_OFFERED = 200  # categories, in a list to pick from
_MOST_COMPARED = 5_000  # categories, with one that may be mistyped


class CaseForm:
    """For parts/case_fields.html. It has `values` once it is filled in without an `error`."""

    def __init__(self, data: Mapping[str, str], features: Sequence[Feature], revision: Revision) -> None:
        self.features, self.revision, self.row = features, revision, data.get("row", "")
        self.typed = [data.get(f"value-{i}", "") for i in range(len(features))]
        self.values: dict[str, Value | None] | None = None
        self.error = ""
        try:
            if self.row:
                self.typed = self._row()
            if any(name.startswith(("value-", "row")) for name in data):
                self.values = {f.name: _value(text, f) for f, text in zip(features, self.typed, strict=True)}
        except RulewoodError as error:
            self.error = str(error)

    @cached_property
    def fields(self) -> list[tuple[Feature, str, list[str]]]:
        """Each column, what is typed for it, and the categories to offer."""
        pairs = zip(self.features, self.typed, strict=True)
        return [(f, text, [f.categories[i] for i in f.listing[:_MOST_OFFERED]]) for f, text in pairs]

    def strangers(self) -> Iterator[tuple[str, str]]:
        """The columns that were given a category which the model never saw, each with the likeliest one."""
        for feature in self.features:
            value = (self.values or {}).get(feature.name)
            if isinstance(value, str) and value not in feature.categories:
                yield feature.name, str(unknown("category", value, feature.categories[:_MOST_COMPARED]))

    def _row(self) -> list[str]:
        table, text = storage.table_of(Source.of(self.revision).snapshot), self.row
        if not (text.isascii() and text.isdecimal() and len(text) < 10 and 1 <= int(text) <= table.n_rows):
            raise RulewoodError(_("Give a row number from 1 to {rows:,}.").format(rows=table.n_rows))
        return [table[feature.name].texts(np.array([int(text) - 1]))[0] for feature in self.features]


def _value(text: str, feature: Feature) -> Value | None:
    try:
        return typed_value(text, feature)
    except RulewoodError as error:
        raise RulewoodError(_("{field}: {mistake}").format(field=feature.name, mistake=error)) from None
