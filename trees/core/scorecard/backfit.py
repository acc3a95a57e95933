"""Log-odds as a sum of parts, each of which is refitted in turn given the others."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import scipy

from trees.core.data.table import Array
from trees.core.engine.coarse.odds import LANES, Rows, add_slopes, multiply
from trees.core.scorecard.lesson import Lesson

_RIDGE = 0.15  # on each group's part, which keeps it finite where a group has one class only
_LONGEST_STEP = 2.0  # of log-odds; further out, the parabola is no guide


@dataclass(frozen=True, eq=False)
class Parabolas:
    """The loss in each group of a part, as `curvature * (value - pull / curvature) ** 2 / 2`."""

    pull: Array
    curvature: Array

    @property
    def best(self) -> Array:
        return self.pull / (self.curvature + _RIDGE)

    @property
    def gain(self) -> float:
        """The log-likelihood that the best values bring, beside zeros."""
        return float(self.pull @ self.best / 2)

    def pooled(self, homes: Array) -> "Parabolas":
        return Parabolas(np.bincount(homes, self.pull), np.bincount(homes, self.curvature))

    def take(self, groups: Array) -> "Parabolas":
        return Parabolas(self.pull[groups], self.curvature[groups])


class Backfit:
    """`groups` has the group of each row, as a 32-bit integer."""

    def __init__(self, lesson: Lesson) -> None:
        weight = lesson.rows.weights
        wanted = weight * lesson.chances
        self.intercept = float(scipy.special.logit(wanted.sum() / weight.sum()))
        self.rows = Rows(np.array(weight), wanted, np.full(len(weight), np.exp(self.intercept)))
        self.parts = dict[Hashable, Array]()
        self._last: tuple[Array, Array] | None = None

    def slopes(self, groups: Array, n_groups: int) -> Array:
        """[group, 3]: the residual, the curvature and the rows."""
        if self._last is None or self._last[0] is not groups:
            add_slopes(self.rows, groups, sums := np.zeros((LANES, n_groups, 4)))
            self._last = groups, sums.sum(axis=0)[:, :3]
        return self._last[1]

    def without(self, key: Hashable, groups: Array, n_groups: int) -> Parabolas:
        """As if this part were not there, and the intercept had made up for that."""
        residual, curvature, _rows = self.slopes(groups, n_groups).T
        curvature = curvature + 1e-9
        pull = residual.clip(-_LONGEST_STEP * curvature, _LONGEST_STEP * curvature)
        pull += curvature * self.parts.get(key, 0)
        return Parabolas(pull - curvature * pull.sum() / curvature.sum(), curvature)

    def put(self, key: Hashable, groups: Array, values: Array | None) -> float:
        """Replace a part, or remove it. Gives the most that a group's log-odds moved."""
        old = self.parts.pop(key, None)
        if values is None and old is None:
            return 0.0
        if values is not None:
            self.parts[key] = values
        change = np.subtract(0 if values is None else values, 0 if old is None else old)
        residual, curvature, _rows = self.slopes(groups, len(change)).T
        level = min(1.0, max(-1.0, float(residual.sum() - curvature @ change) / (curvature.sum() + _RIDGE)))
        multiply(self.rows.odds, groups, np.exp(change + level))
        self.intercept, self._last = self.intercept + level, None
        return float(np.abs(change + level).max())
