"""Money summed over groups of rows, with their weights."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from trees.core.data.sample import Sample
from trees.core.data.stakes import matching
from trees.core.data.table import Array


@dataclass(frozen=True, eq=False)
class Money:
    """Every array has an entry for each group."""

    amount: Array | None  # None without an Amount
    event_amount: Array | None  # None, too, for a target without an event
    profits: dict[str, Array]  # what each outcome would earn, if all the group's rows got it

    @classmethod
    def of_rows(cls, sample: Sample) -> "Money | None":
        """Each row as a group of its own. None if there is nothing to sum."""
        stakes, target, weights = sample.stakes, sample.target, sample.weights
        if stakes is None:
            return None
        amount = None if stakes.amount is None else stakes.amount * weights
        if target.followed_class is None:
            return None if amount is None else cls(amount, None, {})
        event = sample.y == target.followed
        profits = {name: np.where(event, *sides) * weights for name, sides in stakes.earnings.items()}
        return cls(amount, None if amount is None else amount * event, profits)

    @classmethod
    def of(cls, sample: Sample, groups: Array, n_groups: int) -> "Money | None":
        """Like `Sample.count`."""
        rows = cls.of_rows(sample)
        return rows and rows.grouped(groups, n_groups)

    def map(self, change: Callable[[Array], Array]) -> "Money":
        """With a linear change, such as a running sum, made to every figure."""
        amount, of_events = (
            None if sums is None else change(sums) for sums in (self.amount, self.event_amount)
        )
        return Money(amount, of_events, {name: change(sums) for name, sums in self.profits.items()})

    def grouped(self, groups: Array, n_groups: int) -> "Money":
        return self.map(lambda sums: np.bincount(groups, sums, n_groups).astype(float))

    def among(self, sets: Iterable[Array]) -> "Money":
        """For groups that may overlap, each given as a mask. Masks are gone through once, and not kept."""
        parts = [[sums @ mask for sums in self.arrays] for mask in sets]
        summed = dict(zip(map(id, self.arrays), np.reshape(parts, (-1, len(self.arrays))).T, strict=True))
        return self.map(lambda sums: summed[id(sums)])

    def take(self, groups: Array | slice) -> "Money":
        return self.map(lambda sums: sums[groups])

    @property
    def total(self) -> "Money":
        """All the groups as one."""
        return self.map(lambda sums: sums.sum(keepdims=True))

    @property
    def arrays(self) -> list[Array]:
        return [sums for sums in (self.amount, self.event_amount, *self.profits.values()) if sums is not None]

    @property
    def rate(self) -> Array | None:
        """The events' share of the amount. NaN where nothing is at stake."""
        if self.amount is None or self.event_amount is None:
            return None
        with np.errstate(invalid="ignore", divide="ignore"):
            return self.event_amount / self.amount

    def profit_of(self, outcome: str | float) -> Array | None:
        """Of giving every group this outcome, in any case or language. None if it has no payoff."""
        name = matching(outcome, self.profits)
        return None if name is None else self.profits[name]

    def profit(self, outcomes: Sequence[str | float]) -> Array:
        """Of giving each group its own outcome. NaN, and never 0, where that has no payoff."""
        known = {outcome: self.profit_of(outcome) for outcome in {*outcomes}}
        return np.array(
            [np.nan if (sums := known[one]) is None else sums[i] for i, one in enumerate(outcomes)]
        )

    def decided(self, outcomes: Sequence[str | float], usual: str | None = None) -> dict[str, Any]:
        """All the groups, each with its own outcome. The `gain` is over giving them all `usual`."""
        profit, whole = float(self.profit(outcomes).sum()), self.total.at(0, usual)
        if np.isnan(profit):
            return whole | {"profit": None}
        changed = whole["profit"] is not None and {*outcomes} != {usual}
        return whole | {"profit": profit} | ({"gain": profit - whole["profit"]} if changed else {})

    def best(self) -> list[str]:
        """The outcome that earns most in each group. A tie goes to the one that earns most in all."""
        names = sorted(self.profits, key=lambda name: (-self.profits[name].sum(), name))
        return [names[k] for k in np.argmax([self.profits[name] for name in names], axis=0)]

    def at(self, group: int, outcome: str | float | None = None) -> dict[str, Any]:
        """A group's figures, with None for what is unknown, and `profits` for every outcome."""
        amount, of_events = (None if s is None else float(s[group]) for s in (self.amount, self.event_amount))
        profit = None if outcome is None else self.profit_of(outcome)
        return {
            "amount": amount,
            "event_amount": of_events,
            "amount_rate": of_events / amount if amount and of_events is not None else None,
            "profit": None if profit is None else float(profit[group]),
            "profits": {name: float(sums[group]) for name, sums in self.profits.items()},
        }


def overview(sample: Sample) -> dict[str, Any]:
    """All the rows' amounts, and what each outcome would earn on the events and on the others."""
    event = (
        (sample.y == sample.target.followed) if sample.target.followed_class else np.zeros(len(sample), bool)
    )
    sides = Money.of(sample, event.astype(np.intp), 2) or Money(None, None, {})
    whole = sides.total.at(0)
    outcomes = [
        {"outcome": name, "on_events": sums[1].item(), "on_non_events": sums[0].item()}
        | {"profit": whole["profits"][name], "per_row": whole["profits"][name] / float(sample.weights.sum())}
        for name, sums in sides.profits.items()
    ]
    amounts = {name: whole[name] for name in ("amount", "event_amount", "amount_rate")}
    return {"rows": len(sample), "event": sample.target.followed_class, **amounts, "outcomes": outcomes}
