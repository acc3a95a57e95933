"""The small tree of a cross.

Rows are first added up in the *cells* of a grid, one for each pair of the two columns' coarse codes, so the
search costs the same for any number of rows. A leaf is a *box*: a mask of codes for each column.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from trees.core.data.conditions import EVERYTHING, Condition, Conjunction
from trees.core.data.sample import Sample
from trees.core.data.table import Array
from trees.core.engine.coarse.arrays import SCORES, WEIGHT
from trees.core.guide.coarse import BLANK, ORDINARY, WIDTH, CoarseColumn
from trees.core.guide.sides import Divider

_NOISE, _ROWS, _EVENTS = -3, -2, -1  # the figures that follow the scores
CUTS_APART = 25  # neighbouring cuts say much the same, so any number of them count as so many tests
_MOST_CLASSES = 10  # that the search tells apart; rarer ones count as one
_STRIPS = 4  # of the other column, within which a first split is also judged


@dataclass(frozen=True)
class Limits:
    bins: int
    significance: float  # the chance that a leaf of pure noise is split
    rows: float
    events: float = 0


@dataclass(frozen=True, eq=False)
class Answers:
    """What the tree follows, row by row."""

    weight: Array
    values: Array  # [row, 1] of numbers, or [row, class] of marks
    followed: int | None = 0  # the values that a direction is about
    events: Array | None = None

    @classmethod
    def of(cls, sample: Sample) -> "Answers":
        target = sample.target
        if target.is_numeric:
            return cls(sample.weights, sample.y[:, None])
        commonest = np.argsort(-sample.total.sums[0], kind="stable").tolist()
        classes = [*dict.fromkeys([k for k in (target.followed, *commonest) if k is not None])]
        marks = sample.y[:, None] == np.array(classes[:_MOST_CLASSES])
        if len(classes) > _MOST_CLASSES:
            marks = np.column_stack([marks, ~marks.any(axis=1)])
        if target.followed is None:
            return cls(sample.weights, marks, None)
        return cls(sample.weights, marks, 0, marks[:, 0])


@dataclass(frozen=True, eq=False)
class _Split:
    worth: float  # its gain less what chance would give
    column: int
    left: Array


def grow_cross(
    columns: Sequence[CoarseColumn], codes: Array, answers: Answers, limits: Limits
) -> tuple[Conjunction, ...]:
    """The leaves, which cover every value once; none unless both columns earn a split."""
    grid = _Grid(columns, codes, answers, limits)
    trees = [tree for tree in map(grid.grown_from, grid.first_splits()) if not _unsplit(tree[1])]
    boxes = max(trees, key=lambda tree: tree[0])[1] if trees else []
    return tuple(
        tuple(
            _condition(column, takes) for column, takes in zip(columns, box, strict=True) if not takes.all()
        )
        for box in sorted(boxes, key=lambda box: box.argmax(axis=1).tolist())
    )


def strips(column: CoarseColumn, weights: Array, n: int) -> Array:
    """For each code, one of n even runs or commonest categories. Special codes and blanks follow."""
    own = weights[:ORDINARY]
    if column.in_order:
        found = n * (own.cumsum() - own / 2) / (own.sum() or 1)
    else:
        found = np.argsort(-own, kind="stable").argsort()
    return np.concatenate([found.clip(max=n - 1), np.full(BLANK - ORDINARY, n), [n + 1]]).astype(np.intp)


class _Grid:
    def __init__(
        self, columns: Sequence[CoarseColumn], codes: Array, answers: Answers, limits: Limits
    ) -> None:
        self.columns, self.limits, self.followed = columns, limits, answers.followed
        cell = codes[:, 0].astype(np.intp) * WIDTH + codes[:, 1]
        filled = np.flatnonzero(np.bincount(cell))

        def added(values: Array | None) -> Array:
            return np.bincount(cell, values)[filled].astype(float)

        weight, values = answers.weight / answers.weight.mean(), answers.values.T
        self.has_classes = len(values) > 1
        if not self.has_classes:
            values = values - np.average(values[0], weights=weight)  # so that squares keep their precision
        self.rows, self.weight, self.squared = added(None), added(weight), added(weight**2)[:, None]
        self.events = self.rows if answers.events is None else added(1.0 * answers.events)
        self.sums, self.firsts, self.seconds = (
            np.column_stack([added(weight**a * (1.0 * own) ** b) for own in values])
            for a, b in ((1, 1), (2, 1), (2, 2))
        )
        self.codes = np.column_stack(np.divmod(filled, WIDTH)).astype(np.uint8)
        self.divider = Divider(columns, self.codes)

    def first_splits(self) -> Iterator[_Split]:
        """Each column's best alone, and its best within strips of the other, which finds a chequerboard."""
        whole = np.ones((2, WIDTH), bool)
        for column, other in ((0, 1), (1, 0)):
            codes = self.codes[:, other]
            n = _STRIPS if self.columns[other].in_order else 2 * _STRIPS
            apart = strips(self.columns[other], np.bincount(codes, self.weight, WIDTH), n)[codes]
            for within in (None, apart):
                if split := self._best([whole], 0, [column], within):
                    yield split

    def grown_from(self, first: _Split) -> tuple[float, list[Array]]:
        """Best first. A column that has had no split by the last turn gets that turn."""
        boxes = _divided([np.ones((2, WIDTH), bool)], 0, first)
        worth = first.worth
        while len(boxes) < self.limits.bins:
            columns = (len(boxes) == self.limits.bins - 1 and _unsplit(boxes)) or [0, 1]
            found = [(split, i) for i in range(len(boxes)) if (split := self._best(boxes, i, columns))]
            if not found:
                break
            split, i = max(found, key=lambda pair: pair[0].worth)
            boxes, worth = _divided(boxes, i, split), worth + split.worth
        return worth, boxes

    def _best(
        self, boxes: list[Array], i: int, columns: list[int], within: Array | None = None
    ) -> _Split | None:
        cells = self._cells(boxes[i])
        figures, freedom = self._figures(cells, np.zeros(len(cells), np.intp) if within is None else within)
        values = np.zeros((len(self.rows), figures.shape[1]))
        values[cells] = figures
        ways = self.divider.ways(self.divider.sums(values, cells), figures.shape[1] - SCORES + _NOISE)
        (left, right), kept = ways.sides(), ways.lines.kept
        allowed = self._is_enough(left) & self._is_enough(right) & (kept > 0)
        allowed &= np.isin([0, 1], columns)[:, None]
        places = np.nonzero(allowed)
        left, right, total = left[places], right[places], ways.total
        if not len(left) or not freedom or total[_NOISE] <= 1e-12 * self.seconds.sum():
            return None
        spread = 1 / left[:, WEIGHT] + 1 / right[:, WEIGHT]
        gains = (left[:, SCORES:_NOISE] ** 2).sum(axis=1) * spread
        # A small side with rare events or heavy weights is noisier than the leaf as a whole.
        noise = sum(side[:, _NOISE] / side[:, WEIGHT] ** 2 for side in (left, right)) / spread
        unit = np.maximum(noise, total[_NOISE] / total[WEIGHT]) / freedom
        levels = self.limits.significance / 2 / self._tests(ways.lines.sums)  # for each column
        prices = unit * scipy.special.chdtri(freedom, levels)[places[1]]
        # Answers are noisier than a guide's scores, so a less round cut must win by more.
        plain = kept * ways.layout.roundness**3
        ranked = np.argsort(-gains * plain[places[1:]], kind="stable")
        for j in ranked[(gains > prices)[ranked]]:
            extras, column, place = (int(axis[j]) for axis in places)
            codes = ways.left_codes(extras, column, place, absent=left[j, _ROWS] >= right[j, _ROWS])
            split = _Split(gains[j] - prices[j], column, codes)
            if self._keeps_directions(_divided(boxes, i, split)):
                if within is None:
                    return split
                # Within strips, the splits that follow are yet to make most of the gain.
                return _Split(self._alone(split) - prices[j] / freedom, column, codes)
        return None

    def _figures(self, cells: Array, strip: Array) -> tuple[Array, int]:
        """[cell, figure], and the degrees of freedom. Scores are distances from the mean of each strip."""
        weight, scores, noise, freedom = self.weight[cells], [], np.zeros(len(cells)), 0
        for own in (strip == one for one in np.unique(strip)):
            mean = self.sums[cells[own]].sum(axis=0) / weight[own].sum()
            scale = own[:, None] * weight.sum() / weight[own].sum()
            if self.has_classes:  # as Pearson's chi-square has it
                scale = scale / np.where(mean > 0, mean, np.inf)
            scores.append((self.sums[cells] - weight[:, None] * mean) * np.sqrt(scale))
            squares = self.seconds[cells] - 2 * mean * self.firsts[cells] + mean**2 * self.squared[cells]
            noise += (squares * scale).sum(axis=1)
            freedom += int(np.count_nonzero(mean)) - 1 if self.has_classes else 1
        return np.column_stack([weight, *scores, noise, self.rows[cells], self.events[cells]]), freedom

    def _alone(self, first: _Split) -> float:
        """The gain of a first split, whatever follows it."""
        figures = self._figures(np.arange(len(self.rows)), np.zeros(len(self.rows), np.intp))[0]
        goes_left = first.left[self.codes[:, first.column]]
        sides = figures[goes_left].sum(axis=0), figures[~goes_left].sum(axis=0)
        return float(sum((side[SCORES:_NOISE] ** 2).sum() / side[WEIGHT] for side in sides))

    def _cells(self, box: Array) -> Array:
        return np.flatnonzero(box[0, self.codes[:, 0]] & box[1, self.codes[:, 1]])

    def _is_enough(self, side: Array) -> Array:
        """A side that is large enough to have had the events need not have them."""
        events = np.maximum(side[..., _EVENTS], side[..., _ROWS] * self.events.sum() / self.rows.sum())
        return (side[..., _ROWS] >= max(1, self.limits.rows)) & (events >= self.limits.events)

    def _tests(self, sums: Array) -> Array:
        """For each column, about how many independent tests its ways amount to."""
        present = sums[..., _ROWS] > 0
        n, extras = present[:, :ORDINARY].sum(axis=1), present[:, ORDINARY:].sum(axis=1)
        ways = np.where(self.divider.layout.in_order, n.clip(max=CUTS_APART), 2.0 ** (n - 1))
        return (ways * 2.0**extras - 1).clip(1)

    def _keeps_directions(self, boxes: list[Array]) -> bool:
        """Along a marked column the rate may not turn back, whatever the other column holds."""
        if self.followed is None or not self.divider.layout.signs.any():
            return True
        rates = np.zeros((WIDTH, WIDTH))
        for box in boxes:
            cells = self._cells(box)
            rates[np.ix_(*box)] = self.sums[cells, self.followed].sum() / self.weight[cells].sum()
        along = zip(self.columns, (rates, rates.T), strict=True)
        return all((one.sign * np.diff(own[: one.n_ordinary], axis=0) >= 0).all() for one, own in along)


def _divided(boxes: list[Array], i: int, split: _Split) -> list[Array]:
    left, right = boxes[i].copy(), boxes[i].copy()
    left[split.column] &= split.left
    right[split.column] &= ~split.left
    return [*boxes[:i], left, right, *boxes[i + 1 :]]


def _unsplit(boxes: list[Array]) -> list[int]:
    return np.flatnonzero(np.all(boxes, axis=(0, 2))).tolist()


def _condition(column: CoarseColumn, takes: Array) -> Condition:
    """New categories go where blanks do."""
    if column.column.kind.ordered:
        return column.condition(takes)
    named, passed = np.array(column.column.categories, object), takes[column.of_category]
    span = EVERYTHING if takes[BLANK] else None
    return Condition.of(
        column.column.name, span, include=named[passed], exclude=named[~passed], blank=bool(span)
    )
