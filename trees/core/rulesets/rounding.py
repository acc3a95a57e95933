"""All of a rule set's cuts rounded in one step."""

from collections.abc import Iterator
from math import isfinite

import numpy as np

from trees.core.data.conditions import Condition, Conjunction, first_matches, hits
from trees.core.data.features import Feature
from trees.core.data.rounding import Move, NewCuts, Place, moves_of, new_cuts
from trees.core.data.table import Table
from trees.core.models.rules.model import RuleSet


def rounded_rules(rules: RuleSet, table: Table, share: float) -> tuple[list[Conjunction], list[Move]]:
    def with_cuts(cuts: NewCuts) -> list[Conjunction]:
        return [tuple(_moved(c, rules.by_name[c.column], cuts) for c in rule) for rule in rules.rules]

    moves = moves_of(
        _places(rules, table),
        rules.rules,
        table,
        share,
        lambda cuts: first_matches(with_cuts(cuts), rules.features, table),
    )
    return with_cuts(new_cuts(moves)), moves


def _places(rules: RuleSet, table: Table) -> Iterator[Place]:
    """A condition's cuts meet the rows that pass the rule's other conditions."""
    for rule in rules.rules:
        for condition in rule:
            if cuts := [*filter(isfinite, condition.span or ())]:
                there = hits(tuple(other for other in rule if other is not condition), rules.features, table)
                yield Place(
                    rules.by_name[condition.column], np.array(cuts), table[condition.column].amounts[there]
                )


def _moved(condition: Condition, feature: Feature, cuts: NewCuts) -> Condition:
    """Special codes keep their side, wherever the cuts go."""
    if condition.span is None or not feature.kind.ordered:
        return condition
    low, high = (cuts.get((feature.name, end), end) for end in condition.span)
    codes = {*feature.special, *condition.include, *condition.exclude}
    passing = {code for code in codes if condition.holds(code)}
    return Condition.of(
        feature.name, (low, high), include=passing, exclude=codes - passing, blank=condition.blank
    )
