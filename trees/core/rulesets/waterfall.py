"""What each rule of a set adds to those before it, and what is left after it."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from trees.core.data.sample import Counts, Sample
from trees.core.models.rules.model import RuleSet
from trees.core.rulesets.cover import Cover, before, others
from trees.core.stats.groups import GroupFigures, running, united

Tallies = dict[str, Counts]


@dataclass(frozen=True, eq=False)
class Waterfall:
    """Each has an entry for every rule and then one for the default, which hits what no rule does."""

    added: GroupFigures  # the rows that no earlier rule hit
    so_far: GroupFigures  # the rows that it or an earlier rule hit
    left: GroupFigures  # the others
    hits: GroupFigures | None  # all the rows that pass it; None for a model without its table
    sole: GroupFigures | None  # the rows that no other rule hits

    @classmethod
    def of(cls, rules: RuleSet, tallies: Tallies) -> "Waterfall":
        target, added, focus = rules.target, tallies["added"], rules.focus
        positions, whole = np.arange(len(focus)), united(added, target)

        def figures(counts: Counts | None) -> Any:
            return counts and GroupFigures(counts, whole, target, focus)

        return cls(
            added=figures(added),
            so_far=figures(running(added, target).take(positions + 1)),
            left=figures(running(added.take(positions[::-1]), target).take(positions[::-1])),
            hits=figures(tallies.get("hits")),
            sole=figures(tallies.get("sole")),
        )

    def at(self, position: int) -> dict[str, Any]:
        return {name: figures and figures.at(position) for name, figures in vars(self).items()}


def tally(rules: RuleSet, sample: Sample) -> Tallies:
    cover = Cover(sample, rules.features)
    hits = cover.hits(rules.rules)
    hits = np.vstack([hits, cover.everything & ~np.bitwise_or.reduce(hits)])
    sets = {"hits": hits, "added": hits & ~before(hits), "sole": hits & ~others(hits)}
    return {name: cover.count(rows) for name, rows in sets.items()}


def by_outcome(rules: RuleSet, added: Counts) -> dict[str | float, dict[str, Any]]:
    """The figures of all the rows that get each outcome."""
    target, focus, groups = rules.target, rules.focus, defaultdict[Any, list[int]](list)
    for position, outcome in enumerate(rules.outcomes):
        groups[outcome].append(position)
    whole = united(added, target)
    return {
        outcome: GroupFigures(
            united(added.take(np.array(group)), target), whole, target, focus[group[:1]]
        ).at(0)
        for outcome, group in groups.items()
    }


def tallies_to_json(tallies: Tallies) -> dict[str, Any]:
    return {name: counts.to_json() for name, counts in tallies.items()}


def tallies_from_json(stored: dict[str, Any]) -> Tallies:
    return {name: Counts.from_json(counts) for name, counts in stored.items()}
