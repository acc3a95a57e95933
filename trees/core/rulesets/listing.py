"""The rule table: rules with their training and validation figures, to sort, filter and search."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from trees.core.conditions import Condition
from trees.core.phrases import phrase, unsaid
from trees.core.rules import paths
from trees.core.ruleset import Conjunction
from trees.core.rulesets.figures import FEW_ROWS, Figures, focus_of
from trees.core.sample import Counts, Target
from trees.core.table import Array, Feature
from trees.core.tree import Tree

SORTABLE = ("rows", "coverage", "rate", "lift", "caught")


@dataclass(frozen=True)
class Sift:
    """Which rules to show, and in what order."""

    words: str = ""  # all must occur among a rule's conditions
    outcome: str = ""
    least_rows: int = 0
    inner: bool = False
    empty: bool = False
    sound: bool = False  # neither tiny nor unstable
    sort: str = ""  # "training.lift", or "-training.lift" for the highest first


@dataclass(frozen=True, eq=False)
class Listing:
    features: tuple[Feature, ...]
    target: Target
    rules: Sequence[Conjunction]
    keys: Array  # what names a rule to its source: its node, or its position
    numbers: Array  # 0 for an inner node
    answers: Array  # the class's position, or the number
    confidence: Array  # the answer's share of the training rows
    training: Figures
    validation: Figures | None

    @classmethod
    def of_tree(cls, tree: Tree, validation: Counts | None = None) -> "Listing":
        """Every node, in reading order."""
        order, rules = zip(*paths(tree), strict=True)
        nodes, root, target = np.array(order), np.array([0]), tree.target
        answers, focus = tree.answers[nodes], focus_of(target, tree.values[nodes])
        if target.event is None and len(target.classes) > 2:
            focus = answers.astype(np.intp)  # class weights can make the answer differ from the vote
        training, tested = (
            counts and Figures.of(counts.take(nodes), counts.take(root), target, focus)
            for counts in (tree.counts, validation)
        )
        assert training
        confidence = confidence_of(tree.counts.take(nodes), target, answers)
        numbers = tree.rule_ids[nodes]
        return cls(tree.features, target, rules, nodes, numbers, answers, confidence, training, tested)

    @cached_property
    def tiny(self) -> Array:
        return self.training.rows < FEW_ROWS

    @cached_property
    def unstable(self) -> Array:
        return self.training.differs(self.validation) if self.validation else np.zeros(len(self.keys), bool)

    def sifted(self, sift: Sift) -> Array:
        """The positions of the rules to show."""
        kept = self.training.rows >= max(sift.least_rows, not sift.empty)
        if not sift.inner:
            kept &= self.numbers > 0
        if sift.sound:
            kept &= ~(self.tiny | self.unstable)
        if sift.outcome in self.target.classes:
            kept &= self.answers == self.target.classes.index(sift.outcome)
        found = self._searched(np.flatnonzero(kept), sift.words.casefold().split())
        sample, _, name = sift.sort.removeprefix("-").partition(".")
        figures = {"training": self.training, "validation": self.validation}.get(sample)
        if figures is None or name not in SORTABLE:
            return found
        values = getattr(figures, name)[found]
        return found[np.lexsort((-figures.rows[found], -values if sift.sort[0] == "-" else values))]

    def lines(self, positions: Array) -> list[dict[str, Any]]:
        features, classes = {feature.name: feature for feature in self.features}, self.target.classes
        return [
            {
                "key": int(self.keys[i]),
                "number": int(self.numbers[i]),
                "conditions": worded(self.rules[i], features),
                "outcome": classes[int(self.answers[i])] if classes else float(self.answers[i]),
                "answer": int(self.answers[i]) if classes else None,
                "confidence": float(self.confidence[i]),
                "samples": [figures.at(i) for figures in (self.training, self.validation) if figures],
                "tiny": bool(self.tiny[i]),
                "unstable": bool(self.unstable[i]),
            }
            for i in positions
        ]

    def _searched(self, positions: Array, words: list[str]) -> Array:
        features = {feature.name: feature for feature in self.features}

        @cache
        def found_in(condition: Condition) -> set[str]:
            text = phrase(condition, features[condition.column]).casefold()
            return {word for word in words if word in text}

        def has_all(position: int) -> bool:
            return set().union(*map(found_in, self.rules[position])) == {*words}

        return np.fromiter(filter(has_all, positions), np.intp) if words else positions


def confidence_of(counts: Counts, target: Target, answers: Array) -> Array:
    if target.is_numeric:
        return np.full(len(answers), np.nan)
    return counts.rates(target)[np.arange(len(answers)), answers.astype(np.intp)]


def worded(rule: Conjunction, features: dict[str, Feature]) -> list[tuple[str, str]]:
    """Each condition in words, and what else it takes that training never saw."""
    return [(phrase(c, features[c.column]), unsaid(c, features[c.column])) for c in rule]
