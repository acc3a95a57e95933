"""The rule table: rules with their training and validation figures, to sort, filter and search."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.conditions import Condition, Conjunction
from trees.core.data.features import Feature
from trees.core.data.phrases import search_text, searchable, worded
from trees.core.data.sample import Counts, Target
from trees.core.data.table import Array
from trees.core.models.rules.model import RuleSet
from trees.core.models.tree.model import Tree
from trees.core.rulesets.waterfall import Tallies
from trees.core.stats.groups import FEW_ROWS, GroupFigures, focus_of, united

_SIGN = re.compile("[<>≤≥≠=]")  # a word of its own, so that age<=30 is found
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
    counted: list[tuple[Counts, Counts]]  # for training, then any validation: each rule's rows, and all rows

    @classmethod
    def of_tree(cls, tree: Tree, validation: Counts | None = None) -> "Listing":
        """Every node, in reading order."""
        order, rules = zip(*tree.paths(), strict=True)
        nodes, root, target = np.array(order), np.array([0]), tree.target
        counted = [(counts.take(nodes), counts.take(root)) for counts in (tree.counts, validation) if counts]
        return cls(tree.features, target, rules, nodes, tree.rule_ids[nodes], tree.answers[nodes], counted)

    @classmethod
    def of_mined(cls, mined: RuleSet, samples: list[Tallies]) -> "Listing":
        """Each rule with all the rows that pass it, whatever the others say."""
        keys, target = np.arange(len(mined.rules)), mined.target
        counted = [(tallies["hits"].take(keys), united(tallies["added"], target)) for tallies in samples]
        answers = (
            counted[0][0].rates(target)[:, 0] if target.is_numeric else mined.classes(mined.target)[keys]
        )
        return cls(mined.features, target, mined.rules, keys, keys + 1, answers, counted)

    @cached_property
    def figures(self) -> list[GroupFigures]:
        focus = focus_of(self.target, self.answers)
        return [GroupFigures(counts, whole, self.target, focus) for counts, whole in self.counted]

    @property
    def training(self) -> GroupFigures:
        return self.figures[0]

    @property
    def validation(self) -> GroupFigures | None:
        return self.figures[1] if len(self.figures) > 1 else None

    @property
    def overall_rate(self) -> Array:
        return self.counted[0][1].rates(self.target)[0, focus_of(self.target, self.answers)]

    @cached_property
    def tiny(self) -> Array:
        return self.training.rows < FEW_ROWS

    @cached_property
    def unstable(self) -> Array:
        return self.training.differs(self.validation) if self.validation else np.zeros(len(self.keys), bool)

    def sifted(self, sift: Sift, more: Mapping[str, Array] | None = None) -> Array:
        """The positions of the rules to show. `more` has other figures to sort by, as "training.amount"."""
        kept = self.training.rows >= max(sift.least_rows, not sift.empty)
        if not sift.inner:
            kept &= self.numbers > 0
        if sift.sound:
            kept &= ~(self.tiny | self.unstable)
        if sift.outcome in self.target.classes:
            kept &= self.answers == self.target.classes.index(sift.outcome)
        found = self._searched(np.flatnonzero(kept), _SIGN.sub(r" \g<0> ", searchable(sift.words)).split())
        sample, _dot, name = sift.sort.removeprefix("-").partition(".")
        figures = {"training": self.training, "validation": self.validation}.get(sample)
        values = getattr(figures, name, None) if name in SORTABLE else (more or {}).get(f"{sample}.{name}")
        if figures is None or values is None:
            return found
        values = values[found]
        return found[np.lexsort((-figures.rows[found], -values if sift.sort[0] == "-" else values))]

    @property
    def ids(self) -> list[int]:
        """What programs call the rules: a tree's nodes from 0, and mined rules from 1."""
        is_of_tree = bool(self.rules) and not self.rules[0]  # only a root has no conditions
        return (self.keys if is_of_tree else self.numbers).tolist()

    def positions(self, ids: Sequence[int]) -> list[int]:
        places = {own: position for position, own in enumerate(self.ids)}
        if strangers := [one for one in ids if one not in places]:
            raise RulewoodError(_("There is no rule {number}.").format(number=strangers[0]))
        return [places[one] for one in dict.fromkeys(ids)]

    def outcome(self, position: int) -> str | float:
        answer = float(self.answers[position])
        return self.target.classes[int(answer)] if self.target.classes else answer

    def lines(self, positions: Iterable[int]) -> list[dict[str, Any]]:
        features, classes = {feature.name: feature for feature in self.features}, self.target.classes
        shares = self.counted[0][0].rates(self.target)
        return [
            {
                "key": int(self.keys[i]),
                "number": int(self.numbers[i]),
                "conditions": worded(self.rules[i], features),
                "outcome": self.outcome(i),
                "answer": int(self.answers[i]) if classes else None,
                "confidence": float(shares[i, int(self.answers[i])]) if classes else None,
                "samples": [figures.at(i) for figures in self.figures],
                "tiny": bool(self.tiny[i]),
                "unstable": bool(self.unstable[i]),
            }
            for i in positions
        ]

    def _searched(self, positions: Array, words: list[str]) -> Array:
        features = {feature.name: feature for feature in self.features}

        @cache
        def found_in(condition: Condition) -> set[str]:
            text = search_text(condition, features[condition.column])
            return {word for word in words if word in text}

        def has_all(position: int) -> bool:
            return set().union(*map(found_in, self.rules[position])) == {*words}

        return np.fromiter(filter(has_all, positions), np.intp) if words else positions
