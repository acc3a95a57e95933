"""A column divided where the model's own conditions divide it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import inf

import numpy as np

from trees.core.data.conditions import EVERYTHING, Condition, Conjunction
from trees.core.data.features import Feature
from trees.core.data.table import Array, Table
from trees.core.models.protocol import Decision

MOST_SLICES = 12  # of a column's values; blanks, codes and new categories come on top


@dataclass(frozen=True, eq=False)
class Slices(Decision):
    feature: Feature
    conditions: tuple[Condition, ...]  # they never overlap, and cover every value

    @property
    def title(self) -> str:
        return self.feature.name

    @property
    def used_features(self) -> tuple[Feature, ...]:
        return (self.feature,)

    @cached_property
    def conjunctions(self) -> Sequence[Conjunction]:
        return [(condition,) for condition in self.conditions]

    def is_default(self, group: int) -> bool:
        return False

    def assign(self, table: Table) -> Array:
        if self.feature.kind.ordered:
            return super().assign(table)
        values = table[self.feature.name].coded_as(self.feature)
        homes = [self._home(category) for category in self.feature.categories]
        new = next(i for i, condition in enumerate(self.conditions) if condition.span)
        return np.array([*homes, self._home(None), new])[np.nan_to_num(values, nan=-2).astype(np.intp)]

    def _home(self, value: str | None) -> int:
        return next(i for i, condition in enumerate(self.conditions) if condition.holds(value))


def gaps_of(feature: Feature) -> Slices:
    """Blanks, then the values that the model knows, then any new categories."""
    name, blank = feature.name, Condition(feature.name, blank=True)
    if feature.kind.ordered:
        return Slices(feature, (blank, Condition(name, EVERYTHING)))
    return Slices(feature, (blank, Condition.of(name, include=feature.categories), _new(feature)))


def slices_of(feature: Feature, tests: Counter[Condition]) -> Slices:
    """`tests` has the number of rules that each of the model's conditions on this column is part of."""
    values = _intervals(feature, tests) if feature.kind.ordered else _sets(feature, tests)
    return Slices(feature, (*values, Condition(feature.name, blank=True)))


def _intervals(feature: Feature, tests: Counter[Condition]) -> list[Condition]:
    ends: Counter[float] = Counter()
    for test, rules in tests.items():
        ends.update(dict.fromkeys(test.cuts, rules))
    cuts = sorted(sorted(ends, key=lambda end: (-ends[end], end))[: MOST_SLICES - 1])
    codes = sorted({*feature.special, *(float(v) for test in tests for v in test.include | test.exclude)})
    spans = [Condition.of(feature.name, span, exclude=codes) for span in pairwise([-inf, *cuts, inf])]
    apart = [[code] for code in codes] if len(codes) <= MOST_SLICES else [codes]
    return [*spans, *(Condition.of(feature.name, include=own) for own in apart)]


def _sets(feature: Feature, tests: Counter[Condition]) -> list[Condition]:
    """Each category alone if they are few. Else those that the model treats alike go together."""
    sets = [[feature.categories[i]] for i in feature.listing]
    if len(sets) > MOST_SLICES:
        alike = defaultdict(list)
        telling = [test for test, _rules in tests.most_common(MOST_SLICES)]
        for (category,) in sets:
            alike[tuple(test.holds(category) for test in telling)].append(category)
        sets = [*alike.values()]
    if len(sets) > MOST_SLICES:
        sets[MOST_SLICES - 1 :] = [[category for rest in sets[MOST_SLICES - 1 :] for category in rest]]
    return [*(Condition.of(feature.name, include=own) for own in sets), _new(feature)]


def _new(feature: Feature) -> Condition:
    return Condition.of(feature.name, EVERYTHING, exclude=feature.categories)
