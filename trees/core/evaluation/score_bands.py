"""Bands of a model's total points, as a decision whose drift can be measured."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import inf

import numpy as np

from trees.core.base.formatting import count_text
from trees.core.data.conditions import Condition, Conjunction
from trees.core.data.sample import Counts
from trees.core.data.table import Array, Feature, Kind
from trees.core.models.protocol import Decision, Model, Sum


@dataclass(frozen=True, eq=False)
class ScoreBands(Decision):
    edges: list[int]  # a band is (low, high]
    counts: Counts  # of the rows that others are compared with
    held_out: bool  # whether those are the validation rows
    used_features = (Feature("points", Kind.NUMBER),)

    @cached_property
    def conjunctions(self) -> Sequence[Conjunction]:
        return [(Condition("points", span),) for span in pairwise([-inf, *self.edges, inf])]

    @cached_property
    def outcomes(self) -> list[str]:
        return [band_label(*ends) for ends in pairwise([None, *self.edges, None])]

    def of_rows(self, total: Sum, groups: dict[Decision, Array]) -> Array:
        return np.searchsorted(self.edges, total.of_rows(groups))


def points_of(model: Model) -> Sum | None:
    return next((one for one in model.outputs() if isinstance(one, Sum) and one.purpose == "points"), None)


def band_label(above: int | None, up_to: int | None) -> str:
    if above is None:
        return "–" if up_to is None else f"≤ {count_text(up_to)}"
    if up_to is None:
        return f"> {count_text(above)}"
    return " – ".join(map(count_text, sorted({above + 1, up_to})))
