"""What a rule set would do without each of its rules."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.conditions import hits
from trees.core.data.table import Array, Table
from trees.core.derive import with_derived
from trees.core.models.rules.model import RuleSet
from trees.core.scoring import check_columns
from trees.core.swap.cohort import Cohort, Tally, profits_by
from trees.core.swap.deciders import outcomes_of
from trees.core.swap.words import meaning_of


@dataclass(frozen=True)
class Retired(Tally):
    """Of the rows whose outcome would change."""

    rule: int  # from 1
    outcome: str
    becomes: dict[str, int]  # how many rows would get each other outcome
    profit_change: float | None


@dataclass(frozen=True, eq=False)
class Retiring:
    cohort: Cohort
    outcomes: list[str]  # of the rules, and then the default
    first: Array  # the rule that decides each row
    second: Array  # the one that would, without that

    @classmethod
    def of(cls, rules: RuleSet, table: Table, cohort: Cohort) -> "Retiring":
        outcomes, features = outcomes_of(rules), rules.used_features
        table = with_derived(table, features)
        check_columns(features, table)
        table = table.select(feature.name for feature in features).take(cohort.rows)
        first, second = np.full((2, len(cohort)), len(rules.rules))
        for position, rule in reversed([*enumerate(rules.rules)]):
            hit = hits(rule, features, table)
            second[hit] = first[hit]
            first[hit] = position
        return cls(cohort, outcomes, first, second)

    @cached_property
    def lines(self) -> list[Retired]:
        count, (words, now, then) = len(self.outcomes), self._outcomes
        meanings = [*map(meaning_of, words)]
        change = self.cohort.earned(then, words, meanings) - self.cohort.earned(now, words, meanings)
        tallies, profits = self.cohort.tallies(self._changed, count), profits_by(change, self._changed, count)
        pairs = self._changed * len(words) + then
        moves = np.bincount(pairs, minlength=count * len(words)).reshape(count, -1)  # [rule, new outcome]
        return [
            Retired(
                **vars(tallies[i]),
                rule=i + 1,
                outcome=outcome,
                becomes={word: int(rows) for word, rows in zip(words, moves[i], strict=True) if rows},
                profit_change=profits[i],
            )
            for i, outcome in enumerate(self.outcomes[:-1])
        ]

    def rows_of(self, number: int) -> Array:
        """Positions in the table."""
        if not 1 <= number < len(self.outcomes):
            raise RulewoodError(_("There is no rule {number}.").format(number=number))
        return self.cohort.rows[self._changed == number - 1]

    @cached_property
    def _outcomes(self) -> tuple[list[str], Array, Array]:
        words, codes = np.unique(self.outcomes, return_inverse=True)
        return words.tolist(), codes[self.first], codes[self.second]

    @cached_property
    def _changed(self) -> Array:
        """The rule whose retiring would change each row's outcome, or else the default's position."""
        words, now, then = self._outcomes
        senses = np.unique([meaning_of(word) or word for word in words], return_inverse=True)[1]
        return np.where(senses[now] != senses[then], self.first, len(self.outcomes) - 1)
