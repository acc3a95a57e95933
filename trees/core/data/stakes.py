"""The money in each row: what is at stake, and what each outcome would earn."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field

from trees.core.data.table import Array

# A rule set keeps its author's words, and a payoff table may have been written in another language.
_IN_ENGLISH = {
    "通过": "accept",
    "拒绝": "decline",
    "人工审核": "review",
    "联系": "contact",
    "触达": "contact",
    "跳过": "skip",
    "不联系": "skip",
}


def outcome_key(outcome: str | float) -> str:
    """The same for words that differ only in case or in language."""
    word = unicodedata.normalize("NFKC", str(outcome)).strip().casefold()
    return _IN_ENGLISH.get(word, word)


def matching(outcome: str | float, outcomes: Iterable[str]) -> str | None:
    """The one of `outcomes` that means the same."""
    key = outcome_key(outcome)
    return next((other for other in outcomes if outcome_key(other) == key), None)


@dataclass(frozen=True, eq=False)
class Stakes:
    """One float64 for each row, before weights. None is blank, and no amount is negative."""

    amount: Array | None = None
    earnings: dict[str, tuple[Array, Array]] = field(default_factory=dict)  # on an event, and on a non-event

    def take(self, rows: Array) -> "Stakes":
        earnings = {name: (event[rows], other[rows]) for name, (event, other) in self.earnings.items()}
        return Stakes(None if self.amount is None else self.amount[rows], earnings)

    @property
    def extremes(self) -> tuple[str, str] | None:
        """The outcomes for likely events and for other rows, such as decline and accept, if they differ."""
        if not (names := sorted(self.earnings)):
            return None
        first, second = (max(names, key=lambda name: self.earnings[name][side].sum()) for side in (0, 1))
        return None if first == second else (first, second)

    @property
    def arrays(self) -> list[Array]:
        earnings = [side for sides in self.earnings.values() for side in sides]
        return earnings if self.amount is None else [self.amount, *earnings]
