"""What taking each row is worth to a policy, and how much of the budget it uses."""

from dataclasses import dataclass, replace

import numpy as np

from trees.core.data.sample import Sample
from trees.core.data.stakes import Stakes, matching
from trees.core.data.table import Array
from trees.core.rulesets.goal import Goal


@dataclass(frozen=True, eq=False)
class Worth:
    """One entry for each row, before weights."""

    on_event: Array
    on_other: Array
    size: Array
    floor: float | None = None  # the worth for each size that a row must beat; None for the overall one

    @classmethod
    def of(cls, sample: Sample, goal: Goal) -> "Worth":
        """Under a highest rate, and unless it is for profit, that is to bring the rate down."""
        if goal.aim != "profit":
            excess = cls.of_excess(sample, goal)
            return excess if goal.max_rate else replace(excess, floor=None)
        earnings = (sample.stakes or Stakes()).earnings
        taken, left = (earnings[matching(word, earnings) or word] for word in (goal.outcome, goal.otherwise))
        return cls(taken[0] - left[0], taken[1] - left[1], _sizes(sample, goal.budget_in), 0.0)

    @classmethod
    def of_excess(cls, sample: Sample, goal: Goal) -> "Worth":
        """Events beyond the highest rate. The rows that are left meet it when theirs sum to 0 or less."""
        counted, rate = _sizes(sample, goal.aim), goal.max_rate or 0.0
        return cls(counted * (1 - rate), counted * -rate + 0.0, _sizes(sample, goal.budget_in), 0.0)

    def plus(self, other: "Worth", times: float) -> "Worth":
        return replace(
            self,
            on_event=self.on_event + times * other.on_event,
            on_other=self.on_other + times * other.on_other,
        )

    def take(self, rows: Array) -> "Worth":
        return Worth(self.on_event[rows], self.on_other[rows], self.size[rows], self.floor)

    def expected(self, chance: Array) -> Array:
        """Given each row's chance of an event, or its number."""
        return self.on_other + chance * (self.on_event - self.on_other)

    def realised(self, sample: Sample) -> Array:
        return self.expected(sample.y if sample.target.is_numeric else sample.y == sample.target.followed)

    def overall(self, sample: Sample) -> float:
        return float(sample.weights @ self.realised(sample) / (sample.weights @ self.size))

    def least(self, sample: Sample) -> float:
        return self.overall(sample) if self.floor is None else self.floor

    @property
    def divisor(self) -> Array:
        """The size, but never 0."""
        return self.size.clip(1e-6 * self.size.mean() or 1)


def _sizes(sample: Sample, unit: str) -> Array:
    amount = sample.stakes.amount if sample.stakes and unit == "amount" else None
    return np.ones(len(sample)) if amount is None else amount
