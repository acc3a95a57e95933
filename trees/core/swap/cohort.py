"""The rows on which policies are compared. Unlike a Sample, they include those with no known outcome."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from trees.core.data.sample import Sample, Target
from trees.core.data.stakes import matching
from trees.core.data.table import Array
from trees.core.stats.money import Money
from trees.core.swap.words import Meaning, meaning_of


@dataclass(frozen=True)
class Tally:
    """Of a group of rows. All but `rows` and `unknown` are weighted, and None where they cannot be had."""

    rows: int
    weight: float
    share: float | None  # of the weight of all the rows
    unknown: int  # the rows with no known outcome, which are in no figure of events or profit
    events: float | None
    rate: float | None
    amount: float | None
    event_amount: float | None
    unknown_amount: float | None

    @property
    def is_blind(self) -> bool:
        """No outcome is known, so its sums of events and profit say nothing, though they are 0."""
        return 0 < self.rows == self.unknown


@dataclass(frozen=True, eq=False)
class Cohort:
    """Each array has an entry for each row."""

    target: Target
    rows: Array  # positions in the table
    weight: Array
    known: Array
    event: Array | None  # False where the outcome is unknown; None if there is no event to count
    amount: Array | None  # weighted
    profits: dict[str, Array]  # what each outcome earns: weighted, and 0 where the outcome is unknown
    notes: tuple[str, ...] = ()

    @classmethod
    def of_sample(cls, sample: Sample) -> "Cohort":
        target, money = sample.target, Money.of_rows(sample) or Money(None, None, {})
        rows, event = np.arange(len(sample)), sample.y == target.followed if target.followed_class else None
        return cls(target, rows, sample.weights, np.ones(len(rows), bool), event, money.amount, money.profits)

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, places: Array) -> "Cohort":
        event, amount = (None if part is None else part[places] for part in (self.event, self.amount))
        profits = {name: earned[places] for name, earned in self.profits.items()}
        rows, weight, known = self.rows[places], self.weight[places], self.known[places]
        return Cohort(self.target, rows, weight, known, event, amount, profits, self.notes)

    def among(self, chosen: Array) -> "Cohort":
        """By a mask of the table's rows."""
        return self.take(np.flatnonzero(chosen[self.rows]))

    @property
    def arrays(self) -> list[Array | None]:
        return [self.rows, self.weight, self.known, self.event, self.amount, *self.profits.values()]

    def tallies(self, groups: Array, n_groups: int) -> list[Tally]:
        def summed(values: Array | None, among: Array | bool | None = True) -> list[float | None]:
            if values is None or among is None:
                return [None] * n_groups
            return np.bincount(groups, values * among, n_groups).astype(float).tolist()

        rows, unknown = (np.bincount(some, minlength=n_groups) for some in (groups, groups[~self.known]))
        weight, known = summed(self.weight), summed(self.weight, self.known)
        events, total = summed(self.weight, self.event), float(self.weight.sum())
        amounts = [summed(self.amount, among) for among in (True, self.event, ~self.known)]
        return [
            Tally(
                int(rows[i]),
                weight[i] or 0.0,
                _ratio(weight[i], total),
                int(unknown[i]),
                events[i],
                _ratio(events[i], known[i]),
                *(sums[i] for sums in amounts),
            )
            for i in range(n_groups)
        ]

    def tally(self, among: Array) -> Tally:
        return self.tallies(among.astype(np.intp), 2)[1]

    def earned(self, codes: Array, words: Sequence[str], meanings: Sequence[Meaning | None]) -> Array:
        """By each row under its outcome. NaN where that has no payoff."""
        earned = np.full(len(self), np.nan)
        for code, (word, meaning) in enumerate(zip(words, meanings, strict=True)):
            if (name := self._payoff_for(word, meaning)) is not None:
                earned = np.where(codes == code, self.profits[name], earned)
        return earned

    def _payoff_for(self, word: str, meaning: Meaning | None) -> str | None:
        """Its own, unless it was given another meaning; or else that of a word that means the same."""
        own = matching(word, self.profits) if meaning is None or meaning_of(word) in (None, meaning) else None
        alike = (name for name in self.profits if meaning is not None and meaning_of(name) is meaning)
        return own or next(alike, None)


def profits_by(earned: Array, groups: Array, n_groups: int) -> list[float | None]:
    """None for a group in which an outcome has no payoff, and for all if none has."""
    if np.isnan(earned).all():
        return [None] * n_groups
    return [None if np.isnan(total) else float(total) for total in np.bincount(groups, earned, n_groups)]


def _ratio(top: float | None, bottom: float | None) -> float | None:
    return top / bottom if top is not None and bottom else None
