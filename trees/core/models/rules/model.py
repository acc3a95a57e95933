"""Ordered rules, of which the first match wins."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.conditions import Condition, Conjunction, first_matches, merged
from trees.core.data.features import Feature
from trees.core.data.sample import Counts, Sample, Target
from trees.core.data.table import Array, Column
from trees.core.models.protocol import Decision, Lookup, Model, rule_outputs
from trees.core.stats.groups import focus_of

MOST_RULES = 500  # in a set that is made or edited here


@dataclass(frozen=True, eq=False)
class RuleSet(Model, Decision):
    """Rules are numbered from 1. The default comes after them, in the numbers and in every array."""

    kind = "rules"
    ends_in_default = True
    features: tuple[Feature, ...]
    target: Target
    rules: tuple[Conjunction, ...]  # one Condition a column
    outcomes: tuple[str, ...] | tuple[float, ...]  # classes, words such as "decline", or numbers
    counts: Counts  # the training rows, each at its first match
    values: Array  # the class probabilities, or the mean as a single column

    def __post_init__(self) -> None:
        if len(self.outcomes) != len(self.rules) + 1:
            raise RulewoodError(_("A rule set needs one outcome for each rule and one for the default."))
        are_text = {isinstance(outcome, str) for outcome in self.outcomes}
        if are_text != {True} and (are_text != {False} or not self.target.is_numeric):
            raise RulewoodError(
                _("A rule set's outcomes must be all text or, for a numeric target, all numbers.")
            )

    @classmethod
    def of(
        cls,
        sample: Sample,
        rules: Iterable[Iterable[Condition]],
        outcomes: tuple[str, ...] | tuple[float, ...] | None = None,
    ) -> "RuleSet":
        """Count the rules on a sample. Unless given, an outcome is the likeliest class, or the mean."""
        table, target = sample.table, sample.target
        conjunctions = tuple(merged(_respelt(c, table[c.column]) for c in rule) for rule in rules)
        features = tuple(_knowing(column.feature, conjunctions) for column in table)
        counts = sample.count(first_matches(conjunctions, features, table), len(conjunctions) + 1)
        overall = sample.total.rates(target)
        values = np.where(counts.weight[:, None] > 0, counts.rates(target), overall)
        if outcomes is None and target.is_numeric:
            outcomes = tuple(values[:, 0].tolist())
        elif outcomes is None:
            outcomes = tuple(target.classes[winner] for winner in target.vote(values))
        return cls(features, target, conjunctions, outcomes, counts, values)

    @cached_property
    def used_features(self) -> tuple[Feature, ...]:
        names = {condition.column for rule in self.rules for condition in rule}
        return tuple(feature for feature in self.features if feature.name in names)

    @cached_property
    def conjunctions(self) -> Sequence[Conjunction]:
        return (*self.rules, ())

    def decisions(self) -> list["RuleSet"]:
        return [self]

    def outputs(self) -> list[Lookup]:
        return rule_outputs(self, self.target, self.values)

    def trimmed(self) -> "RuleSet":
        return replace(self, features=self.used_features)

    def classes(self, target: Target) -> Array:
        pairs = zip(self.outcomes, target.vote(self.values), strict=True)
        return np.array([target.classes.index(one) if one in target.classes else k for one, k in pairs])

    @property
    def focus(self) -> Array:
        return focus_of(self.target, self.classes(self.target))


def _respelt(condition: Condition, column: Column) -> Condition:
    """A rule from another table may name a category by one of its other spellings here."""
    if column.kind.ordered or not (spellings := column.notation.spellings):
        return condition
    include, exclude = (
        frozenset(spellings.get(str(value), value) for value in named) - {""}
        for named in (condition.include, condition.exclude)
    )
    return replace(condition, include=include, exclude=exclude)


def _knowing(feature: Feature, rules: Sequence[Conjunction]) -> Feature:
    """It may also name categories that this table lacks."""
    named = {
        str(v) for rule in rules for c in rule if c.column == feature.name for v in c.include | c.exclude
    }
    if feature.kind.ordered or not named:
        return feature
    return replace(feature, categories=tuple(sorted(named.union(feature.categories))))
