"""A test on one column. Edges of trees, parts of rules and bins are all Conditions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import inf, isfinite

import numpy as np

from trees.core.data.features import Feature
from trees.core.data.table import Array, Column, Table

Value = float | str
Span = tuple[float, float]
EVERYTHING: Span = (-inf, inf)


@dataclass(frozen=True)
class Condition:
    """The values in `span`, which is (low, high], plus those in `include`, less those in `exclude`.

    For numbers and dates the two sets hold special codes. For categories the span is None (only the
    included ones match) or EVERYTHING (all but the excluded ones match, new categories too).
    `include` holds only values outside the span, and `exclude` only values inside it.
    """

    column: str
    span: Span | None = None
    include: frozenset[Value] = frozenset()
    exclude: frozenset[Value] = frozenset()
    blank: bool = False

    @classmethod
    def of(
        cls,
        column: str,
        span: Span | None = None,
        *,
        include: Iterable[Value] = (),
        exclude: Iterable[Value] = (),
        blank: bool = False,
    ) -> "Condition":
        """Build one, dropping an empty span and listed values that the span already decides."""
        bare = cls(column, span if span and span[0] < span[1] else None, blank=blank)
        return replace(
            bare,
            include=frozenset(value for value in include if not bare.holds(value)),
            exclude=frozenset(value for value in exclude if bare.holds(value)),
        )

    def holds(self, value: Value | None) -> bool:
        if value is None:
            return self.blank
        if value in self.include:
            return True
        if self.span is None or value in self.exclude:
            return False
        return isinstance(value, str) or self.span[0] < value <= self.span[1]

    def __and__(self, other: "Condition") -> "Condition":
        span = None
        if self.span and other.span:
            span = max(self.span[0], other.span[0]), min(self.span[1], other.span[1])
        named = self.include | self.exclude | other.include | other.exclude
        both = {value for value in named if self.holds(value) and other.holds(value)}
        return self.of(
            self.column, span, include=both, exclude=named - both, blank=self.blank and other.blank
        )

    @property
    def is_empty(self) -> bool:
        return not (self.span or self.include or self.blank)

    @property
    def cuts(self) -> list[float]:
        """The ends of its span, where it has any."""
        return [end for end in self.span or () if isfinite(end)]

    def matches(self, column: Column, feature: Feature) -> Array:
        """Which rows of a column pass, read as the model's `feature` says."""
        if column.levels is None:
            return self._passes(column.values, feature)
        return self._passes(column.levels_as(feature), feature).take(column.values)

    def _passes(self, values: Array, feature: Feature) -> Array:
        blank = np.isnan(values)
        if feature.kind.ordered:
            low, high = self.span or (inf, inf)
            passed = (values > low) & (values <= high)
            for code in self.include | self.exclude:
                passed[values == code] = code in self.include
        else:
            # The last answer serves NEW_CATEGORY, which is -1.
            answers = [*map(self.holds, feature.categories), self.span is not None]
            passed = np.array(answers)[np.where(blank, -1, values).astype(np.intp)]
        return passed | blank if self.blank else passed & ~blank


Conjunction = tuple[Condition, ...]


def merged(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    """The same conjunction with one Condition a column, in order of first mention."""
    by_column: dict[str, Condition] = {}
    for condition in conditions:
        earlier = by_column.get(condition.column)
        by_column[condition.column] = earlier & condition if earlier else condition
    return tuple(by_column.values())


def hits(rule: Conjunction, features: Iterable[Feature], table: Table) -> Array:
    """Which rows pass all of a rule's conditions, whatever other rules say."""
    by_name = {feature.name: feature for feature in features}
    passed = np.ones(table.n_rows, bool)
    for condition in rule:
        passed &= condition.matches(table[condition.column], by_name[condition.column])
    return passed


def first_matches(rules: Sequence[Conjunction], features: Sequence[Feature], table: Table) -> Array:
    """Each row counts the rules that it gets past, which is quicker than assigning through a mask."""
    found, left = np.zeros(table.n_rows, np.int32), np.ones(table.n_rows, bool)
    for rule in rules:
        left &= ~hits(rule, features, table)
        found += left
    return found


def reach_of(condition: Condition, feature: Feature) -> Span | None:
    """Its ends along numbers, dates or an order of categories; infinite where the scale itself ends."""
    if feature.kind.ordered:
        return condition.span
    places = [place for place, category in enumerate(feature.order) if condition.holds(category)]
    if not places:
        return None
    return places[0] or -inf, places[-1] if places[-1] < len(feature.order) - 1 else inf
