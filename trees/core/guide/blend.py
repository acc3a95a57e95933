"""The guide: a blend of a linear model and boosting, whose scores are far less noisy than the answers.

Each of a few folds has its own pair of models. Their scores of the rows that they did not see settle the
blend, and whether there is anything to find. Their mean scores the real rows and some made-up ones.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import scipy

from trees.core.base.i18n import _
from trees.core.base.progress import Progress, silent
from trees.core.base.threads import in_parallel, one_blas_thread
from trees.core.data.sample import Sample
from trees.core.data.table import Array, Table
from trees.core.guide.boosted import Boosted, Booster
from trees.core.guide.coarse import CoarseColumn, coded
from trees.core.guide.kept import kept_with
from trees.core.guide.linear import Additive, Terms
from trees.core.guide.rows import MOST_ROWS, as_scores, promising, thinned, with_made_up

_FOLDS = 4
_EFFORT = 30  # passes over a table that a guide costs at least
_CELLS_A_STEP = 50_000_000  # times rounds, between two reports of progress
_CLEAR = 3.3  # standard errors; the folds also stopped the boosters and chose the blend


@dataclass(frozen=True, eq=False)
class Guide:
    """Its rows are the real ones that it learned from, and then the made-up ones."""

    columns: list[CoarseColumn]  # those worth searching
    codes: Array  # [row, column]
    weight: Array
    real: Sample  # without its columns
    scores: Array  # [row, class], or the number as one column
    trials: list[tuple[Array, Array]]  # for each fold: the real rows that it did not see, and its scores
    predict: Callable[[Table], Array] | None  # None for a guide that came as scores
    rows: Array  # where each real row is in the sample
    sources: Array  # the real row that each row is, or is a copy of

    def without_dates(self) -> "Guide | None":
        kept = [i for i, column in enumerate(self.columns) if not column.is_a_day]
        if len(kept) == len(self.columns):
            return self
        if not kept:
            return None
        return replace(self, columns=[self.columns[i] for i in kept], codes=self.codes[:, kept])


def guide_for(sample: Sample, seed: int = 0, progress: Progress = silent) -> Guide | None:
    """None unless it foretells unseen rows clearly better than chance. It is kept while the table lives."""
    return kept_with(sample, ("guide", seed), lambda: _fitted(sample, seed, progress))


def guide_of_scores(sample: Sample, scores: Array) -> Guide | None:
    """Another model's scores of the sample's rows."""
    rows, order = thinned(sample, 0)
    columns, codes = promising(rows)
    if not columns:
        return None
    return Guide(
        columns, codes, rows.weights, rows.bare, scores[order], [], None, order, np.arange(len(order))
    )


@one_blas_thread()
def _fitted(sample: Sample, seed: int, progress: Progress) -> Guide | None:
    progress(0, _("Fitting the guide"))
    rows, order = thinned(sample, seed)
    columns, codes = promising(rows)
    if not columns:
        return None
    real, (codes, sources) = rows.bare, with_made_up(codes, seed)
    is_small = len(real) * max(1, len(real.target.classes) // 2) < MOST_ROWS / 2
    tests = [np.arange(first, len(real), _FOLDS) for first in range(_FOLDS if is_small else 1)]
    pairs = _pairs(columns, codes[: len(real)], real, tests, seed, progress)
    halves = in_parallel(lambda pair: pair(codes), pairs, _EFFORT * codes.size)
    unseen = np.concatenate([own[:, test] for own, test in zip(halves, tests, strict=True)], axis=1)
    tested = real.take(np.concatenate(tests))
    shares = _shares(unseen, tested, real)

    def scored(raw: Array) -> Array:
        return _scores(np.tensordot(shares, raw, 1), real)

    def predict(table: Table) -> Array:
        own = coded(columns, table)
        return scored(np.mean([pair(own) for pair in pairs], axis=0))

    if _foretelling(scored(unseen), tested) < _CLEAR:
        return None
    trials = (
        [(test, scored(own)) for own, test in zip(halves, tests, strict=True)]
        if real.target.followed is not None
        else []
    )
    scores = scored(np.mean(halves, axis=0))
    weight = real.weights[sources]
    for some in (slice(len(real)), slice(len(real), None)):
        scores[some] = _levelled(scores[some], weight[some], real)
    return Guide(columns, codes, weight, real, scores, trials, predict, order, sources)


def _pairs(
    columns: list[CoarseColumn], codes: Array, real: Sample, tests: list[Array], seed: int, progress: Progress
) -> list[Callable[[Array], Array]]:
    """Each fold's models. They give [half, row, output] for codes, as log-odds or in standard deviations."""
    if real.target.is_numeric:
        real = replace(real, y=(real.y - real.y.mean()) / (real.y.std() or 1))
    trains, cells = [np.delete(np.arange(len(real)), test) for test in tests], _EFFORT * codes.size
    terms, boosters = Terms(columns, codes, real.weights), []
    for i, (train, test) in enumerate(zip(trains, tests, strict=True)):
        rows = np.append(train, test)
        boosters.append(Booster(columns, codes[rows], real.take(rows), len(test), seed + i))
    rounds = max(1, _CELLS_A_STEP // (codes.size * len(boosters[0].start) + 50_000))
    linear = in_parallel(partial(terms.fit, real), trains, cells)
    while going := [booster for booster in boosters if not booster.is_done]:
        progress(going[0].rounds / going[0].most_rounds, _("Fitting the guide"))
        in_parallel(lambda booster: booster.advance(rounds), going, cells)
    return [partial(_halves, own, booster.fitted()) for own, booster in zip(linear, boosters, strict=True)]


def _halves(linear: Additive, boosted: Boosted, codes: Array) -> Array:
    return np.array([linear(codes), boosted(codes)])


def _scores(raw: Array, real: Sample) -> Array:
    if real.target.is_numeric:
        return raw * real.y.std() + real.y.mean()
    if real.target.is_binary:
        return scipy.special.expit(raw * np.array([-1, 1], np.float32))
    return scipy.special.softmax(raw, axis=1)


def _levelled(scores: Array, weight: Array, real: Sample) -> Array:
    """With the real rows' rates as their mean. Averaged log-odds understate a rare class."""
    if real.target.is_numeric or not len(scores):
        return scores
    rates = real.total.rates(real.target)
    scores, weight = scores.T.copy(), (weight / weight.sum()).astype(scores.dtype)
    for _round in range(8):
        scores *= (rates[0] / (scores @ weight).clip(1e-12)).astype(scores.dtype)[:, None]
        scores /= scores.sum(axis=0)
    return scores.T


def _shares(unseen: Array, tested: Sample, real: Sample) -> Array:
    """Of the two halves: those with the least loss on unseen rows."""

    def loss(shares: Array) -> float:
        scores = _scores(np.tensordot(shares, unseen, 1), real)
        if tested.target.is_numeric:
            return float(tested.weights @ (scores[:, 0] - tested.y) ** 2)
        return float(
            -tested.weights @ np.log(scores[np.arange(len(tested)), tested.y.astype(np.intp)].clip(1e-9))
        )

    return min((np.array([1 - share, share], np.float32) for share in np.linspace(0, 1, 11)), key=loss)


def _foretelling(scores: Array, tested: Sample) -> float:
    """In standard errors: how far the scores and the answers go together."""
    answers = as_scores(tested)
    centred = [part - np.average(part, axis=0, weights=tested.weights) for part in (scores, answers)]
    products = tested.weights * (centred[0] * centred[1]).sum(axis=1)
    # Were the answers shuffled. The products' own spread would hide a few events that are all found.
    spreads = [(own.T * tested.weights) @ own / len(tested) for own in centred]
    variance = (tested.weights**2).sum() * (spreads[0] * spreads[1]).sum() / tested.weights.mean() ** 2
    skew = max(0.0, float((products**3).sum() / (products @ products or 1) ** 1.5))
    return float(products.sum() / (np.sqrt(variance) or np.inf) / (1 + skew))
