"""What a one-click card learns from: the guide's probabilities, or the answers themselves."""

from dataclasses import dataclass, replace

import numpy as np

from trees.core.base.progress import Progress, silent
from trees.core.data.features import Feature
from trees.core.data.sample import Sample
from trees.core.data.table import Array
from trees.core.grades import graded
from trees.core.guide.coarse import CoarseColumn
from trees.core.guide.columns import can_guide, judged
from trees.core.guide.kept import kept_with
from trees.core.guide.rows import promising, thinned

# With so many rows, and so many of the rarer class, the answers are as good a teacher and far quicker.
_MANY_ROWS, _MANY_EVENTS = 30_000, 1_000
# The log-likelihood that a bin must bring. The guide has already shed most of the noise.
_GUIDED_PRICE, _PLAIN_PRICE = 0.07, 4.0
_TINY_PRICE = 0.5  # where the rows are too few to tell luck from skill


@dataclass(frozen=True, eq=False)
class Lesson:
    rows: Sample  # as the guide thins them, with a mean weight of 1
    features: list[Feature]  # of its columns
    columns: list[CoarseColumn]
    codes: Array  # [column, row]
    chances: Array  # of the event
    price: float
    has_pattern: bool = True  # False if the guide found nothing

    @classmethod
    def of(
        cls,
        sample: Sample,
        rows: Sample,
        columns: list[CoarseColumn],
        codes: Array,
        chances: Array,
        price: float,
    ) -> "Lesson":
        table = graded(sample).table
        features = [table[one.column.name].feature for one in columns]
        return cls(rows, features, columns, np.ascontiguousarray(codes.T), chances, price)


def lesson_for(sample: Sample, seed: int, progress: Progress = silent) -> Lesson:
    """It is kept while the table lives."""
    return kept_with(sample, ("lesson", seed), lambda: _lesson(sample, seed, progress))


def _lesson(sample: Sample, seed: int, progress: Progress) -> Lesson:
    sample = judged(sample).sample
    sample = replace(sample, table=sample.table.without_unused())
    is_rich = len(sample) >= _MANY_ROWS and np.bincount(sample.y.astype(np.intp)).min() >= _MANY_EVENTS
    price = _PLAIN_PRICE if is_rich else _TINY_PRICE
    if not (sample.outside or (can_guide(sample) and not is_rich)):
        return _of_answers(sample, seed, price)
    from trees.core.guide.outside.steering import guide_of  # SciPy is slow to import

    if (guide := guide_of(sample, seed, progress)) is None:
        return replace(_of_answers(sample, seed, price), has_pattern=False)
    rows, real = replace(sample.take(guide.rows), weight=guide.real.weight), slice(len(guide.real))
    chances = guide.scores[real, sample.target.followed]
    return Lesson.of(sample, rows, guide.columns, guide.codes[real], chances, _GUIDED_PRICE)


def _of_answers(sample: Sample, seed: int, price: float) -> Lesson:
    rows = thinned(sample, seed)[0]
    answers = 1.0 * (rows.y == sample.target.followed)
    # Uneven weights make the same log-likelihood less sure.
    squares = (answers - np.average(answers, weights=rows.weights)) ** 2
    noise = (rows.weights**2 @ squares) / (rows.weights @ squares)
    return Lesson.of(sample, rows, *promising(rows), answers, noise * price)
