"""What the rows of a group say: of a leaf, a rule, a bin or a bar.

A group's *rate* is its share of one class, its *focus*: the one that the target follows, or else the
class that the group is given. For a numeric target it is the mean.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from trees.core.data.sample import Counts, Target
from trees.core.data.table import Array

_FIGURES = ("rows", "weight", "coverage", "rate", "low", "high", "lift", "caught", "variance")
Z = 1.959964  # for 95% intervals and tests
FEW_ROWS = 30
_NOTABLE = 0.1  # standard deviations; on a large table, smaller gaps are significant but do not matter


@dataclass(frozen=True, eq=False)
class GroupFigures:
    """One entry a group, NaN where a figure does not exist. Intervals rest on the effective rows."""

    counts: Counts
    whole: Counts  # all the rows as one group
    target: Target
    focus: Array

    @classmethod
    def of_partition(cls, counts: Counts, target: Target, focus: Array | int) -> "GroupFigures":
        """Of groups that hold every row once."""
        return cls(counts, united(counts, target), target, np.broadcast_to(focus, len(counts.rows)))

    @property
    def rows(self) -> Array:
        return self.counts.rows

    @property
    def weight(self) -> Array:
        return self.counts.weight

    @cached_property
    def events(self) -> Array:
        """The weight of the focus class, or a numeric target's total."""
        return self.counts.sums[np.arange(len(self.focus)), self.focus]

    @cached_property
    def coverage(self) -> Array:
        return ratio(self.weight, self.whole.weight[0])

    @cached_property
    def rate(self) -> Array:
        return ratio(self.events, self.weight)

    @cached_property
    def caught(self) -> Array:
        return ratio(self.events, self.whole.sums[0, self.focus])

    @cached_property
    def lift(self) -> Array:
        return ratio(self.caught, self.coverage)

    @cached_property
    def variance(self) -> Array:
        if self.target.is_numeric:
            return ratio(self.counts.sums[:, 1], self.weight)
        return (self.rate * (1 - self.rate)).clip(0)

    @property
    def low(self) -> Array:
        return self._interval[0]

    @property
    def high(self) -> Array:
        return self._interval[1]

    @cached_property
    def _interval(self) -> tuple[Array, Array]:
        rows = self.counts.effective_rows
        if not self.target.is_numeric:
            return wilson(self.rate, rows)

        margin = scipy.special.stdtrit(rows - 1, 0.975) * np.sqrt(ratio(self.variance, rows - 1))
        return self.rate - margin, self.rate + margin

    def at(self, position: int) -> dict[str, Any]:
        """Plain numbers, ready for JSON."""
        cells = {name: getattr(self, name)[position].item() for name in _FIGURES}
        return {name: cell if np.isfinite(cell) else None for name, cell in cells.items()}

    def excess(self, other: "GroupFigures") -> tuple[Array, Array]:
        """How far each rate is above the other's: in standard errors, and in pooled standard deviations."""
        with np.errstate(invalid="ignore", divide="ignore"):
            own, others = self.counts.effective_rows, other.counts.effective_rows
            share, gap = own / (own + others), self.rate - other.rate
            pooled = share * self.variance + (1 - share) * other.variance + share * (1 - share) * gap**2
            effect = np.where(np.isclose(self.rate, other.rate, atol=0), 0, gap / np.sqrt(pooled))
            return effect * np.sqrt(share * others), effect

    def differs(self, other: "GroupFigures") -> Array:
        """Where the two rates are further apart than chance explains, and by enough to matter."""
        errors, effect = self.excess(other)
        return (np.abs(errors) > Z) & (np.abs(effect) > _NOTABLE)


def wilson(rate: Array, rows: Array) -> tuple[Array, Array]:
    """Wilson's score interval, which stays within 0 and 1 and has width at both."""
    margin = Z * np.sqrt((rate * (1 - rate)).clip(0) * rows + Z**2 / 4)
    low, high = ((rate * rows + Z**2 / 2 + side * margin) / (rows + Z**2) for side in (-1, 1))
    return low.clip(0, 1), high.clip(0, 1)


def focus_of(target: Target, answers: Array) -> Array:
    return answers.astype(np.intp) if target.followed is None else np.full(len(answers), target.followed)


def running(counts: Counts, target: Target) -> Counts:
    """Groups that do not overlap, added up: none, the first, the first two, and so on."""

    def added_up(values: Array) -> Array:
        return np.concatenate([np.zeros_like(values[:1]), values]).cumsum(axis=0)

    total = Counts(*map(added_up, counts.parts))
    if target.is_numeric and total.weight[-1]:
        centre = total.rates(target)[-1, 0]
        own, joint = (
            np.nan_to_num(c.weight * (c.rates(target)[:, 0] - centre) ** 2) for c in (counts, total)
        )
        total.sums[:, 1] += (added_up(own) - joint).clip(0)
    return total


def united(counts: Counts, target: Target) -> Counts:
    return pooled(counts, target, np.zeros(len(counts.rows), np.intp), 1)


def pooled(counts: Counts, target: Target, groups: Array, n_groups: int) -> Counts:
    """Counts added up into fewer groups."""
    rows = np.bincount(groups, counts.rows, n_groups).astype(np.int64)
    weight = np.bincount(groups, counts.weight, n_groups)
    sums = np.column_stack([np.bincount(groups, part, n_groups) for part in counts.sums.T])
    squares = counts.weight_squares
    merged = Counts(rows, weight, sums, None if squares is None else np.bincount(groups, squares, n_groups))
    if target.is_numeric:
        distance = np.nan_to_num(counts.rates(target) - merged.rates(target)[groups])[:, 0]
        sums[:, 1] += np.bincount(groups, counts.weight * distance**2, n_groups)
    return merged


def ratio(top: Array, bottom: Array) -> Array:
    """NaN where there is nothing to divide by."""
    return top / np.where(bottom > 0, bottom, np.nan)
