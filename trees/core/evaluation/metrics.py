"""How good a model's answers are. Rows with the same score are handled as one group, such as a leaf."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from trees.core.base.i18n import gettext_noop
from trees.core.data.sample import Counts, Sample, Target
from trees.core.data.table import Array
from trees.core.models.tree.model import Tree
from trees.core.stats.groups import united
from trees.core.stats.ranks import distinct_and_places

# Each figure's name, and what it means.
FIGURES = {
    "accuracy": (gettext_noop("Accuracy"), gettext_noop("The share of rows that get the right class.")),
    "auc": ("AUC", gettext_noop("The chance that an event is ranked before a non-event. 0.5 is guessing.")),
    "ks": ("KS", gettext_noop("The widest gap between the shares of events and of non-events caught.")),
    "rmse": ("RMSE", gettext_noop("The root of the mean squared error.")),
    "mae": ("MAE", gettext_noop("The mean absolute error.")),
    "r2": ("R²", gettext_noop("The share of the variance that the model explains.")),
}

_POINTS = 200  # on a curve
_DECILES = np.arange(1, 11) / 10


@dataclass(frozen=True, eq=False)
class Predictions:
    """What a model said of each group, and the group of each of a sample's rows."""

    scores: Array
    answers: Array
    groups: Array
    sample: Sample

    @classmethod
    def of_tree(cls, tree: Tree, sample: Sample) -> "Predictions":
        return cls(tree.values, tree.answers, tree.leaves_of(sample.table), sample)

    @classmethod
    def of_rows(cls, scores: Array, sample: Sample) -> "Predictions":
        answers = scores[:, 0] if sample.target.is_numeric else sample.target.vote(scores)
        return cls(scores, answers, np.arange(len(sample)), sample)

    @cached_property
    def counts(self) -> Counts:
        return self.sample.count(self.groups, len(self.answers))


@dataclass(frozen=True)
class Quality:
    """Plain numbers, ready for JSON. None stands for a figure that the rows do not define."""

    rows: int
    weight: float
    figures: dict[str, float | None]
    confusion: list[list[float]] = field(default_factory=list)  # [actual][answered], in weight
    by_class: list[dict[str, float | None]] = field(default_factory=list)
    # For the event class, from the highest score down: the shares of all rows, of events and of the rest.
    curve: list[list[float]] = field(default_factory=list)
    deciles: list[dict[str, float]] = field(default_factory=list)


def quality(*predictions: Predictions) -> Quality:
    """The quality of one model on one sample, or of several folds' models on their own test rows."""
    target = predictions[0].sample.target
    if target.is_numeric:
        rows = [(one.answers[one.groups], one.sample.y, one.sample.weights) for one in predictions]
        return _of_numbers(*_joined(rows))
    groups = [(one.scores, one.answers, *one.counts.parts) for one in predictions]
    scores, answers, *counts = _joined(groups)
    return _of_classes(scores, answers, Counts(*counts), target)


def headline_key(target: Target) -> str:
    """Of the one among FIGURES that leads."""
    return "r2" if target.is_numeric else "auc"


def headline_name(target: Target) -> str:
    return FIGURES[headline_key(target)][0]


def headline_score(scores: Array, counts: Counts, target: Target) -> float | None:
    """The AUC, or R² for a numeric target, of groups that get these scores and hold these rows."""
    answers = scores[:, 0] if target.is_numeric else target.vote(scores)
    return quality_of_counts(scores, answers, counts, target).figures[headline_key(target)]


def quality_of_counts(scores: Array, answers: Array, counts: Counts, target: Target) -> Quality:
    """Without the rows, and so without the mean absolute error."""
    if not target.is_numeric:
        return _of_classes(scores, answers, counts, target)
    bias, weight = np.nan_to_num(counts.rates(target) - scores)[:, 0], float(counts.weight.sum())
    squares = counts.sums[:, 1].sum() + counts.weight @ bias**2
    mean, unexplained = _ratio(squares, weight), _ratio(squares, united(counts, target).sums[0, 1])
    figures = {"rmse": mean and mean**0.5, "r2": None if unexplained is None else 1 - unexplained}
    return Quality(int(counts.rows.sum()), weight, figures)


def _joined(several: Sequence[tuple[Array, ...]]) -> list[Array]:
    return [np.concatenate(parts) for parts in zip(*several, strict=True)]


def _of_classes(scores: Array, answers: Array, counts: Counts, target: Target) -> Quality:
    sums, n_classes = counts.sums, len(target.classes)
    confusion = np.array([np.bincount(answers, sums[:, k], n_classes) for k in range(n_classes)])
    right, actual, answered = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    by_class = [
        {"precision": _ratio(hit, said), "recall": _ratio(hit, were), "f1": _ratio(2 * hit, said + were)}
        for hit, were, said in zip(right, actual, answered, strict=True)
    ]
    curves = {
        k: _ranked(scores, counts, k) for k in range(n_classes) if actual[k] and np.count_nonzero(actual) > 1
    }
    areas = {k: float(np.trapezoid(curve[1], curve[2])) for k, curve in curves.items()}
    figures = {"accuracy": _ratio(right.sum(), actual.sum()), "auc": _ratio(sum(areas.values()), len(areas))}
    curve, deciles = [], []
    if target.followed in curves:
        shares, events, others = ranked = curves[target.followed]
        gaps = np.abs(events - others)
        figures["ks"] = float(gaps.max())
        shown = np.union1d(
            np.searchsorted(shares, np.linspace(0, 1, _POINTS)).clip(0, len(shares) - 1), gaps.argmax()
        )
        curve = ranked[:, shown].T.tolist()
        caught = np.interp(_DECILES, shares, events).tolist()
        deciles = [
            {"share": share, "caught": part, "lift": part / share}
            for share, part in zip(_DECILES.tolist(), caught, strict=True)
        ]
    rows, weight = int(counts.rows.sum()), float(actual.sum())
    return Quality(rows, weight, figures, confusion.tolist(), by_class, curve, deciles)


def _of_numbers(predicted: Array, actual: Array, weight: Array) -> Quality:
    errors = predicted - actual
    squared = np.average(errors**2, weights=weight)
    unexplained = _ratio(
        squared, np.average((actual - np.average(actual, weights=weight)) ** 2, weights=weight)
    )
    figures = {
        "rmse": float(np.sqrt(squared)),
        "mae": float(np.average(np.abs(errors), weights=weight)),
        "r2": None if unexplained is None else 1 - unexplained,
    }
    return Quality(len(actual), float(weight.sum()), figures)


def _ranked(scores: Array, counts: Counts, k: int) -> Array:
    """Running shares of all rows, of class k and of the others, from the highest score of k down."""
    _, group = distinct_and_places(-scores[:, k])
    inside, weight = counts.sums[:, k], counts.weight
    running = np.array(
        [np.append(0, np.bincount(group, w).cumsum()) for w in (weight, inside, weight - inside)]
    )
    return running / running[:, -1:]


def _ratio(top: float, bottom: float) -> float | None:
    return float(top / bottom) if bottom else None
