"""A model beside its guide: fidelity at each size, the score of each, and where they disagree.

Every list of figures has one entry for the training rows, and then one for any validation rows.
"""

from collections import deque
from dataclasses import dataclass
from typing import Any

import numpy as np

from trees.core.data.conditions import hits
from trees.core.data.phrases import conjunction
from trees.core.data.sample import Sample
from trees.core.data.table import Array
from trees.core.evaluation.metrics import Predictions, headline_key, headline_name, quality
from trees.core.fidelity.figures import among_highest, explained, overlap, same_class
from trees.core.fidelity.segments import Segments, segments_of
from trees.core.fidelity.sizes import AtEachSize, at_each_size
from trees.core.guide.rows import as_scores
from trees.core.models.protocol import Model
from trees.core.models.rules.model import RuleSet
from trees.core.rulesets.cover import at_most

MOST_ROWS = 50_000  # of each sample; so many settle these figures
_TOP = 0.2  # the share of the rows that counts as the highest, where no event rate says


@dataclass(frozen=True)
class Point:
    size: int  # leaves, rules or terms
    explained: list[float | None]  # R² of the guide's scores
    agreement: list[float | None]  # on which rows are the highest, or else on the class
    score: list[float | None]  # against the answers: AUC, or R² for a number


@dataclass(frozen=True)
class Disagreement:
    rule: str
    rows: list[int]
    share: list[float]
    guide: list[float | None]  # its mean score
    model: list[float | None]
    observed: list[float | None]


@dataclass(frozen=True)
class Fidelity:
    """Plain values, ready for JSON."""

    rows: list[int]
    curve: list[Point]  # it ends with the model itself
    larger: list[Point]  # what more rules would bring
    top_share: float | None  # of the rows, that `agreement` is about; None if it is about classes
    score_name: str
    guide_score: list[float | None]
    guide_caught: list[float | None]  # the share of the events among the rows that it puts highest
    caught: list[float | None]
    followed: str | None  # the class whose probability the disagreements show
    disagreements: list[Disagreement]

    @property
    def own(self) -> Point:
        return self.curve[-1]


class BesideGuide:
    """Each sample needs its `outside` scores."""

    def __init__(self, model: Model, training: Sample, validation: Sample | None = None) -> None:
        whole = [sample for sample in (training, validation) if sample]
        self.samples = [one if len(one) <= MOST_ROWS else at_most(one, MOST_ROWS, 0) for one in whole]
        self.model, self.target, self.sized = model, training.target, at_each_size(model, self.samples[0])
        self.ours = [*map(self.model_scores, self.samples)]
        gaps = ((self.samples[0].guide_scores - self.ours[0]) ** 2).sum(axis=0)
        self.focus = int(gaps.argmax()) if self.target.followed is None else self.target.followed
        self.segments: Segments = segments_of(
            self.samples[0], self.samples[0].guide_scores[:, self.focus], self.ours[0][:, self.focus]
        )
        self.top_share = self._top_share()

    def model_scores(self, sample: Sample) -> Array:
        return deque(self.sized(sample.table), maxlen=1)[0][1]

    def fidelity(self, larger: Model | None = None) -> Fidelity:
        """`larger` is a model of the same kind with more rules, which carries the curve on."""
        curve = self._curve(self.sized)
        beyond = self._curve(at_each_size(larger, self.samples[0])) if larger else []
        return Fidelity(
            rows=[*map(len, self.samples)],
            curve=curve,
            larger=[point for point in beyond if point.size > curve[-1].size],
            top_share=self.top_share,
            score_name=headline_name(self.target),
            guide_score=[headline_of(sample.guide_scores, sample) for sample in self.samples],
            guide_caught=[self._caught(sample.guide_scores, sample) for sample in self.samples],
            caught=[*map(self._caught, self.ours, self.samples)],
            followed=self.target.classes[self.focus] if self.target.classes else None,
            disagreements=[*map(self._disagreement, range(len(self.segments.rules)))],
        )

    def _top_share(self) -> float | None:
        """As many rows as a set's rules take, or else as there are events."""
        training = self.samples[0]
        if self.target.followed is None:
            return None
        if isinstance(self.model, RuleSet):
            means = self.ours[0][:, self.focus]
            taken = np.average(means > np.average(means, weights=training.weights), weights=training.weights)
            fired = np.average(
                self.model.assign(training.table) < len(self.model.rules), weights=training.weights
            )
            return float(fired if 0 < fired < 1 else taken or _TOP)
        return _TOP if self.target.is_numeric else float(training.total.rates(self.target)[0, self.focus])

    def _curve(self, sized: AtEachSize) -> list[Point]:
        def point(steps: tuple[tuple[int, Array], ...]) -> Point:
            figures = (
                self._figures(ours, one) for (_size, ours), one in zip(steps, self.samples, strict=True)
            )
            return Point(steps[0][0], *map(list, zip(*figures, strict=True)))

        return [*map(point, zip(*(sized(sample.table) for sample in self.samples), strict=True))]

    def _figures(self, ours: Array, sample: Sample) -> tuple[float | None, ...]:
        theirs, weight = sample.guide_scores, sample.weights
        agreement = (
            same_class(theirs, ours, weight, self.target)
            if self.top_share is None
            else overlap(theirs[:, self.focus], self._highest(ours, sample), weight)
        )
        return explained(theirs, ours, weight), agreement, headline_of(ours, sample)

    def _highest(self, scores: Array, sample: Sample) -> Array:
        return among_highest(scores[:, self.focus], sample.weights, self.top_share or 0)

    def _caught(self, scores: Array, sample: Sample) -> float | None:
        if self.target.is_numeric or self.top_share is None:
            return None
        return _mean(self._highest(scores, sample), sample.weights * (sample.y == self.focus))

    def _disagreement(self, position: int) -> Disagreement:
        def figures(sample: Sample, ours: Array) -> tuple[Any, ...]:
            inside = hits(self.segments.rules[position], self.segments.features, sample.table)
            sides = sample.guide_scores, ours, as_scores(sample)
            means = (_mean(side[:, self.focus], sample.weights * inside) for side in sides)
            return int(inside.sum()), float(inside.mean()), *means

        words = conjunction(self.segments.rules[position], {f.name: f for f in self.segments.features})
        return Disagreement(words, *map(list, zip(*map(figures, self.samples, self.ours), strict=True)))


def headline_of(scores: Array, sample: Sample) -> float | None:
    return quality(Predictions.of_rows(scores, sample)).figures[headline_key(sample.target)]


def _mean(values: Array, weight: Array) -> float | None:
    return float(np.average(values, weights=weight)) if weight.any() else None
