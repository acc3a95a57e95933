"""A scorecard's total as a column, for rules to test."""

import json
from functools import lru_cache
from typing import Any, Literal, Self

from trees.core.base.i18n import _
from trees.core.data.features import Feature, Kind
from trees.core.data.table import Column, Table
from trees.core.derive.step import Step
from trees.core.models.files.reading import validated
from trees.core.models.files.writing import file_text
from trees.core.models.protocol import Sum
from trees.core.models.scorecard import file
from trees.core.models.scorecard.model import Scorecard


class Points(Step):
    """It holds a copy of the card, so that what becomes of the card later changes no answer."""

    kind: Literal["points"] = "points"
    card: dict[str, Any]  # a model file
    scorecard: str = ""  # that model's name

    @classmethod
    def from_card(cls, card: Scorecard, name: str = "") -> Self:
        return cls(card=json.loads(file_text(card, file.write(card))), scorecard=name)

    @property
    def model(self) -> Scorecard:
        return _read(json.dumps(self.card))

    @property
    def features(self) -> tuple[Feature, ...]:
        return self.model.used_features

    @property
    def inputs(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)

    def exported(self, sources: tuple[Feature, ...], engine: str) -> Sum:
        """Always, since no table has them."""
        return next(output for output in self.model.outputs() if isinstance(output, Sum))

    def compute(self, table: Table) -> Column:
        return Column("", Kind.NUMBER, self.model.totals(table).astype(float))

    def describe(self) -> str:
        if not self.scorecard:
            return _("the points of a scorecard")
        return _("the points of the scorecard “{name}”").format(name=self.scorecard)


@lru_cache(maxsize=8)
def _read(text: str) -> Scorecard:
    return file.read(validated(text, file.ScorecardFile))
