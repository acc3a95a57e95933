"""95% intervals for the difference between two policies on the same rows.

Rows that both treat alike cancel, so these are far narrower than two intervals side by side. Rows are the
units that were sampled, whatever their weights.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from trees.core.data.table import Array


@dataclass(frozen=True)
class Difference:
    a: float
    b: float
    change: float
    low: float | None  # None with fewer than two rows
    high: float | None

    @property
    def is_clear(self) -> bool:
        return self.low is not None and self.high is not None and (self.low > 0 or self.high < 0)


@dataclass(frozen=True, eq=False)
class Estimate:
    """A figure, and how far each row moves it."""

    value: float
    influence: Array

    @classmethod
    def of_total(cls, values: Array) -> "Estimate":
        return cls(float(values.sum()), values)

    @classmethod
    def of_mean(cls, values: Array, weight: Array) -> "Estimate":
        """By the delta method."""
        mean = float(np.average(values, weights=weight))
        return cls(mean, weight * (values - mean) / weight.sum())

    def to(self, other: "Estimate") -> Difference:
        a, b, influence = self.value, other.value, other.influence - self.influence
        if (rows := len(influence)) < 2:
            return Difference(a, b, b - a, None, None)
        margin = float(scipy.special.stdtrit(rows - 1, 0.975) * np.sqrt(rows * influence.var(ddof=1)))
        return Difference(a, b, b - a, b - a - margin, b - a + margin)


def of_totals(a: Array, b: Array) -> Difference:
    """From what each row adds to either total. It is the paired t interval."""
    return Estimate.of_total(a).to(Estimate.of_total(b))


def of_rates(values: Array, a: Array, b: Array) -> Difference | None:
    """Between two weighted means of the same values. None if a side has no weight."""
    return Estimate.of_mean(values, a).to(Estimate.of_mean(values, b)) if a.any() and b.any() else None
