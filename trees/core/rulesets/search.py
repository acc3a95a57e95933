"""Searching directly for rules that take the guide's highest scores within a budget.

With a *bar* near the guide's score at the budget, a rule is worth the sum of (score - bar) over the rows
that only it takes, less a price for each column. One test at a time is added, moved or dropped, each rule is
revisited given the others, and the bar moves until the budget is met.

A score is a row's expected worth for each unit of the budget that it uses, and its weight counts those units.
"""

from collections.abc import Iterable, Sequence
from math import inf
from operator import itemgetter

import numpy as np

from trees.core.data.conditions import Conjunction, merged
from trees.core.data.table import Array
from trees.core.engine.coarse.arrays import SCORES, WEIGHT
from trees.core.engine.coarse.sums import add_total
from trees.core.engine.coarse.takings import ROWS, SIZE, Wanted
from trees.core.guide.coarse import CoarseColumn
from trees.core.rulesets.code_tests import CodeRule, CodeTest, CodeTests, hits_among
from trees.core.rulesets.cover import packed, unpacked

_PRICE = 0.003  # of a column in a rule, as a share of all that is over the bar
_ROUNDS = 4  # of moving the bar
_LEAST_ROWS, _LEAST_SHARE = 10, 0.002  # that a rule adds


class Search:
    """`shares` has each real row's share of the budget's whole and of all rows, and 0 for a made-up one.

    `proven` marks the columns that say something of the scores on their own. `doubt` multiplies prices.
    The bar never falls below the `floor`, which is the mean score unless it is given.
    """

    def __init__(
        self,
        columns: Sequence[CoarseColumn],
        codes: Array,
        weight: Array,
        shares: Array,
        scores: Array,
        proven: Array,
        doubt: float,
        floor: float | None = None,
    ) -> None:
        self.scores, self.sizes, self.weight = scores, shares[0], weight / weight.sum()
        self.values = np.column_stack([self.weight, self.weight * scores, *shares])
        self.everything, self.mean = packed(np.ones(len(codes), bool)), float(self.weight @ scores)
        self.least = max(_LEAST_SHARE, _LEAST_ROWS / np.count_nonzero(self.sizes))
        self.floor, self.has_floor = self.mean if floor is None else floor, floor is not None
        self.bar, self.price, self.doubt = 0.0, 0.0, doubt
        self.tests = CodeTests(columns, codes, self.values, scores, proven)
        ranked = np.argsort(scores)
        self._ascending, self._below = scores[ranked], self.weight[ranked].cumsum()

    def single(self, budget: float) -> list[CodeRule]:
        """The one test that takes most within the budget."""
        self.bar, self.least = self.floor, min(self.least, budget / 4)
        test = self._best_test(self.everything, budget)
        return [(test,)] if test and self._worth((test,), self.everything) > 0 else []

    def rules(self, budget: float, most_rules: int, most_tests: int, starts: int = 4) -> list[CodeRule]:
        share, rules = budget, list[CodeRule]()
        self.least = min(self.least, budget / 4)
        if self.has_floor and self.sizes @ (self.scores > self.floor) <= 1.5 * budget:
            unlimited = self._unlimited(most_rules, most_tests, starts)
            if self._size(unlimited) <= budget * (1 + 1e-9):
                return unlimited
        for _round in range(_ROUNDS):
            self._set_bar(share)
            rules = self._revisited(rules, most_tests)
            rules = self._extended(rules, most_rules, most_tests, starts)
            share = float(np.clip(share * (budget / max(self._size(rules), budget / 4)) ** 0.8, 1e-4, 0.99))
        while self._size(rules) > budget:
            self._set_bar(share := 0.9 * share)
            rules = self._revisited(rules, most_tests) if share > budget / 50 else rules[:-1]
        # What is left of the budget goes to the best rows that still fit.
        highest = self.bar
        for part in (0.85, 0.6, 0.2):
            self.bar = self.floor + part * (highest - self.floor)
            rules = self._revisited(rules, most_tests, budget)
        if self._size(rules) < 0.9 * budget:
            return self._extended(rules, most_rules, most_tests, starts, budget)
        return rules

    def taken(self, rules: Iterable[CodeRule]) -> Array:
        """A mask of rows."""
        return unpacked(~self._free(rules))[: len(self.scores)]

    def conjunction(self, rule: CodeRule) -> Conjunction:
        return merged(self.tests.columns[test.column].condition(test.takes) for test in rule)

    def _unlimited(self, most_rules: int, most_tests: int, starts: int) -> list[CodeRule]:
        """All that is worth more than the floor."""
        rules = list[CodeRule]()
        self.bar = self.floor
        self._set_price(float(self.weight @ (self.scores > self.floor)))
        for _round in range(2):
            rules = self._revisited(self._extended(rules, most_rules, most_tests, starts), most_tests)
        return rules

    def _free(self, rules: Iterable[CodeRule]) -> Array:
        free = self.everything
        for rule in rules:
            free = free ^ hits_among(rule, free)
        return free

    def _total(self, rows: Array) -> list[float]:
        total = np.zeros(4)
        add_total(self.values, rows, total)
        return total.tolist()

    def _size(self, rules: list[CodeRule]) -> float:
        return self._total(self.everything ^ self._free(rules))[SIZE]

    def _set_bar(self, share: float) -> None:
        top = float(self._ascending[self._below.searchsorted((1 - share) * self._below[-1])])
        if top <= self.floor:
            top = self.floor if self.has_floor else self.mean + 0.1 * (self.scores.max() - self.mean)
        # A little under a score that many rows share, or none of them would be worth anything.
        self.bar = top - 0.02 * (top - self.floor)
        self._set_price(share)

    def _set_price(self, share: float) -> None:
        # Where the top scores are level, little is over the bar, and a test of noise would come free.
        over = float(self.weight @ (self.scores - self.bar).clip(0))
        self.price = _PRICE * self.doubt * max(over, 0.1 * share * (self.bar - self.mean))

    def _worth(self, rule: CodeRule, free: Array, room: float = inf) -> float:
        total = self._total(hits_among(rule, free))
        cost = self.price * (len({test.column for test in rule}) + 0.5 + 0.05 * len(rule))
        fits = total[ROWS] >= self.least and total[SIZE] <= room
        return total[SCORES] - self.bar * total[WEIGHT] - cost if fits else -inf

    def _revisited(self, rules: list[CodeRule], most_tests: int, budget: float = inf) -> list[CodeRule]:
        """Each rule at its best given the others, without those that no longer pay."""
        rules = list(rules)
        for _turn in range(len(rules)):
            rule, free = rules.pop(0), self._free(rules)
            rule = self._improved(rule, free, most_tests, budget - self._size(rules))
            if self._worth(rule, free) > 0:
                rules.append(rule)
        return rules

    def _extended(
        self, rules: list[CodeRule], most_rules: int, most_tests: int, starts: int, budget: float = inf
    ) -> list[CodeRule]:
        while len(rules) < most_rules:
            free, room = self._free(rules), budget - self._size(rules)
            tried = [
                self._improved(rule[:most_tests], free, most_tests, room)
                for rule in self.tests.openings(free, starts, self.bar, self.least)
            ]
            best = max(tried, key=lambda rule: self._worth(rule, free, room), default=None)
            if best is None or self._worth(best, free, room) <= 0:
                break
            rules = [*rules, best]
        return rules

    def _improved(self, rule: CodeRule, free: Array, most_tests: int, room: float) -> CodeRule:
        """Until no test can be added, moved or dropped to any gain."""
        best, place, unchanged = self._worth(rule, free, room), len(rule), 0
        while unchanged <= len(rule):
            place %= min(len(rule) + 1, most_tests)
            rest = rule[:place] + rule[place + 1 :]
            test = self._best_test(hits_among(rest, free), room, rest)
            options = [(*rest[:place], test, *rest[place:])] if test else []
            options += [rest] if 0 < len(rest) < len(rule) else []
            found, option = max(
                ((self._worth(one, free, room), one) for one in options if one != rule),
                key=itemgetter(0),
                default=(-inf, rule),
            )
            is_better = found > best + 0.02 * self.price
            rule, best, unchanged = (option, found, 0) if is_better else (rule, best, unchanged + 1)
            place += 1
        return rule

    def _best_test(self, among: Array, room: float, beside: CodeRule = ()) -> CodeTest | None:
        # Any column can trim a rule to fit. One that is worth reading keeps out lower scores.
        wanted = Wanted(self.bar, self.least, room, min(self.mean, self.bar), self.tests.sharper)
        return self.tests.best(among, wanted, beside, self.price)
