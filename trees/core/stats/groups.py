"""What a group of rows says about its rule.

A rule's *rate* is its share of one class, its *focus*: the event if there is one, else the class that
the rule gives. For a numeric target it is the mean.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import stdtrit

from trees.core.data.sample import Counts, Target
from trees.core.data.table import Array
from trees.core.models.bins.figures import event_of

Z = 1.959964  # for 95% intervals and tests
FEW_ROWS = 30
_NOTABLE = 0.1  # standard deviations; on a large table, smaller gaps are significant but do not matter


@dataclass(frozen=True, eq=False)
class GroupFigures:
    """One entry a rule, NaN where a figure does not exist. Shares use weights, and intervals rows."""

    rows: Array
    weight: Array
    coverage: Array
    rate: Array
    low: Array
    high: Array
    lift: Array
    caught: Array  # the share of the focus class, or of a numeric target's total
    variance: Array

    @classmethod
    def of(cls, counts: Counts, whole: Counts, target: Target, focus: Array) -> "GroupFigures":
        """`whole` has all the rows as its one group."""
        amount, total = counts.sums[np.arange(len(focus)), focus], whole.sums[0, focus]
        with np.errstate(invalid="ignore", divide="ignore"):
            rate, coverage = amount / counts.weight, counts.weight / whole.weight[0]
            caught = np.where(total > 0, amount / total, np.nan)
            if target.is_numeric:
                variance = counts.sums[:, 1] / counts.weight
                margin = stdtrit(counts.rows - 1, 0.975) * np.sqrt(variance / (counts.rows - 1))
                low, high = rate - margin, rate + margin
            else:
                variance, (low, high) = (rate * (1 - rate)).clip(0), wilson(rate, counts.rows)
            lift = caught / coverage
        return cls(counts.rows, counts.weight, coverage, rate, low, high, lift, caught, variance)

    def at(self, position: int) -> dict[str, Any]:
        """Plain numbers, ready for JSON."""
        cells = {name: values[position].item() for name, values in vars(self).items()}
        return {name: cell if np.isfinite(cell) else None for name, cell in cells.items()}

    def excess(self, other: "GroupFigures") -> tuple[Array, Array]:
        """How far each rate is above the other's: in standard errors, and in pooled standard deviations."""
        with np.errstate(invalid="ignore", divide="ignore"):
            share, gap = self.rows / (self.rows + other.rows), self.rate - other.rate
            pooled = share * self.variance + (1 - share) * other.variance + share * (1 - share) * gap**2
            effect = np.where(np.isclose(self.rate, other.rate, atol=0), 0, gap / np.sqrt(pooled))
            return effect * np.sqrt(share * other.rows), effect

    def differs(self, other: "GroupFigures") -> Array:
        """Where the two rates are further apart than chance explains, and by enough to matter."""
        errors, effect = self.excess(other)
        return (np.abs(errors) > Z) & (np.abs(effect) > _NOTABLE)


def wilson(rate: Array, rows: Array) -> tuple[Array, Array]:
    """Wilson's score interval, which stays within 0 and 1 and has width at both."""
    margin = Z * np.sqrt((rate * (1 - rate)).clip(0) * rows + Z**2 / 4)
    low, high = ((rate * rows + Z**2 / 2 + side * margin) / (rows + Z**2) for side in (-1, 1))
    return low.clip(0, 1), high.clip(0, 1)


def common_focus(target: Target) -> int | None:
    """The focus of every rule, unless each has its own."""
    return 0 if target.is_numeric else event_of(target)


def focus_of(target: Target, answers: Array) -> Array:
    focus = common_focus(target)
    return answers.astype(np.intp) if focus is None else np.full(len(answers), focus)


def running(counts: Counts, target: Target) -> Counts:
    """Groups that do not overlap, added up: none, the first, the first two, and so on."""

    def added_up(values: Array) -> Array:
        return np.concatenate([np.zeros_like(values[:1]), values]).cumsum(axis=0)

    total = Counts(*map(added_up, vars(counts).values()))
    if target.is_numeric and total.weight[-1]:
        centre = total.rates(target)[-1, 0]
        own, joint = (
            np.nan_to_num(c.weight * (c.rates(target)[:, 0] - centre) ** 2) for c in (counts, total)
        )
        total.sums[:, 1] += (added_up(own) - joint).clip(0)
    return total


def united(counts: Counts, target: Target) -> Counts:
    return running(counts, target).take(np.array([-1]))
