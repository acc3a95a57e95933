"""Bins of several columns together."""

from dataclasses import dataclass, replace
from functools import cached_property

from trees.core.base.i18n import _, english
from trees.core.data.conditions import Conjunction, first_matches
from trees.core.data.features import Feature
from trees.core.data.phrases import conjunction
from trees.core.data.sample import Counts, Sample
from trees.core.data.table import Array
from trees.core.models.bins.slots import unique_label
from trees.core.models.protocol import Decision
from trees.core.stats.woe import woe_of

LISTED_CATEGORIES = 12  # a label names this many of a column's, and counts the rest


@dataclass(frozen=True, eq=False)
class Cross(Decision):
    """The leaves of a small tree on two columns, or the rows that pass one rule and the others."""

    name: str
    features: tuple[Feature, ...]
    rules: tuple[Conjunction, ...]  # the last is empty, or holds just what the others leave
    labels: tuple[str, ...]
    counts: Counts  # the training rows
    woe: Array | None
    woe_sign: int = 1

    @classmethod
    def of(
        cls,
        name: str,
        features: tuple[Feature, ...],
        rules: tuple[Conjunction, ...],
        sample: Sample,
        woe_sign: int = 1,
    ) -> "Cross":
        labels: list[str] = []
        with english():
            for words in described(rules, tuple(feature.exact for feature in features)):
                labels.append(unique_label(words, {*labels}))
        counts = sample.count(first_matches(rules[:-1], features, sample.table), len(rules))
        woe = woe_of(counts, sample.target, woe_sign)
        return cls(name, features, rules, (*labels,), counts, woe, woe_sign)

    @cached_property
    def title(self) -> str:
        return self.name

    @cached_property
    def used_features(self) -> tuple[Feature, ...]:
        return self.features

    @cached_property
    def conjunctions(self) -> tuple[Conjunction, ...]:
        return self.rules

    @cached_property
    def outcomes(self) -> tuple[str, ...]:
        return self.labels

    @property
    def is_rule(self) -> bool:
        return not self.rules[-1]

    @property
    def is_pair(self) -> bool:
        """Whether it is what a search of two columns gives."""
        return len(self.features) == 2 and not self.is_rule

    def reading(self, feature: Feature) -> "Cross":
        """The same bins, once a column has got other special codes or another direction."""
        if self.by_name.get(feature.name, feature) == feature:
            return self
        return replace(self, features=tuple((self.by_name | {feature.name: feature}).values()))

    def is_default(self, group: int) -> bool:
        return not self.rules[group]


def described(
    rules: tuple[Conjunction, ...], features: tuple[Feature, ...], most: int | None = LISTED_CATEGORIES
) -> list[str]:
    by_name = {feature.name: feature for feature in features}
    return [conjunction(rule, by_name, most) if rule else _("otherwise") for rule in rules]
