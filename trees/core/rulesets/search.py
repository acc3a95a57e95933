"""Searching directly for rules that take the guide's highest scores within a budget.

With a *bar* near the guide's score at the budget, a rule is worth the sum of (score - bar) over the rows
that only it takes, less a price for each column. One test at a time is added, moved or dropped, each rule is
revisited given the others, and the bar moves until the budget is met.

A score is a row's expected worth for each unit of the budget that it uses, and its weight counts those units.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from math import inf
from operator import and_, itemgetter, or_

import numpy as np

from trees.core.data.conditions import Conjunction, merged
from trees.core.data.table import Array
from trees.core.guide.coarse import CoarseColumn
from trees.core.guide.sides import SCORES, WEIGHT, Divider, Ways

_SIZE, _ROWS = 2, -1  # the figures after WEIGHT and SCORES; for a budget in rows they are the same one
_MOST_SEARCHED = 20  # columns
_PRICE = 0.003  # of a column in a rule, as a share of all that is over the bar
# A test must put a rule's mean score so many times as far above the overall one. The second is for a column
# that says nothing on its own, where a small rise is likely a ripple in the guide.
_SHARPER = 1.03, 1.25
_PATIENCE = 0.05, 0.2, 0.5  # what a row under the bar counts for, at each of a new rule's first tests
_ROUNDS = 4  # of moving the bar
_LEAST_ROWS, _LEAST_SHARE = 10, 0.002  # that a rule adds


@dataclass(frozen=True, eq=False)
class CodeTest:
    column: int
    takes: Array  # a mask of codes
    passes: Array  # a mask of rows


CodeRule = tuple[CodeTest, ...]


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
        self.shares = shares[:1] if np.array_equal(*shares) else shares
        self.values = np.column_stack([self.weight, self.weight * scores, *self.shares])
        self.everything, self.mean = np.ones(len(codes), bool), float(self.weight @ scores)
        self.least = max(_LEAST_SHARE, _LEAST_ROWS / np.count_nonzero(self.sizes))
        self.floor, self.has_floor = self.mean if floor is None else floor, floor is not None
        self.bar, self.price, self.doubt = 0.0, 0.0, doubt
        sums = Divider(columns, codes).sums(self.values, np.arange(len(codes)))
        between = (sums[..., SCORES] ** 2 / sums[..., WEIGHT].clip(1e-300)).sum(axis=1)
        kept = np.sort(np.argsort(-between, kind="stable")[:_MOST_SEARCHED])
        self.columns, self.proven = [columns[i] for i in kept], proven[kept] | ~proven[kept].any()
        self.divider = Divider(self.columns, np.ascontiguousarray(codes[:, kept]))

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
        return (
            self._extended(rules, most_rules, most_tests, starts, budget)
            if self._size(rules) < 0.9 * budget
            else rules
        )

    def taken(self, rules: Iterable[CodeRule]) -> Array:
        return reduce(or_, map(self._hits, rules), ~self.everything)

    def conjunction(self, rule: CodeRule) -> Conjunction:
        return merged(self.columns[test.column].condition(test.takes) for test in rule)

    def _unlimited(self, most_rules: int, most_tests: int, starts: int) -> list[CodeRule]:
        """All that is worth more than the floor."""
        rules = list[CodeRule]()
        self.bar = self.floor
        self._set_price(float(self.weight @ (self.scores > self.floor)))
        for _round in range(2):
            rules = self._revisited(self._extended(rules, most_rules, most_tests, starts), most_tests)
        return rules

    def _hits(self, rule: CodeRule) -> Array:
        return reduce(and_, (test.passes for test in rule), self.everything)

    def _size(self, rules: list[CodeRule]) -> float:
        return float(self.sizes @ self.taken(rules))

    def _set_bar(self, share: float) -> None:
        top = float(np.quantile(self.scores, 1 - share, method="inverted_cdf", weights=self.weight))
        if top <= self.floor:
            top = self.floor if self.has_floor else self.mean + 0.1 * (self.scores.max() - self.mean)
        # A little under a score that many rows share, or none of them would be worth anything.
        self.bar = top - 0.02 * (top - self.floor)
        self._set_price(share)

    def _set_price(self, share: float) -> None:
        # Where the top scores are level, little is over the bar, and a test of noise would come free.
        over = float(self.weight @ (self.scores - self.bar).clip(0))
        self.price = _PRICE * self.doubt * max(over, 0.1 * share * (self.bar - self.mean))

    def _worth(self, rule: CodeRule, free: Array) -> float:
        weight, score, *shares = (free & self._hits(rule)) @ self.values
        cost = self.price * (len({test.column for test in rule}) + 0.5 + 0.05 * len(rule))
        return score - self.bar * weight - cost if shares[_ROWS] >= self.least else -inf

    def _revisited(self, rules: list[CodeRule], most_tests: int, budget: float = inf) -> list[CodeRule]:
        """Each rule at its best given the others, without those that no longer pay."""
        rules = list(rules)
        for _turn in range(len(rules)):
            rule, free = rules.pop(0), ~self.taken(rules)
            rule = self._improved(rule, free, most_tests, budget - self._size(rules))
            if self._worth(rule, free) > 0:
                rules.append(rule)
        return rules

    def _extended(
        self, rules: list[CodeRule], most_rules: int, most_tests: int, starts: int, budget: float = inf
    ) -> list[CodeRule]:
        while len(rules) < most_rules:
            free, room = ~self.taken(rules), budget - self._size(rules)
            tried = [
                self._improved(rule[:most_tests], free, most_tests, room)
                for rule in self._openings(free, starts)
            ]
            fitting = [rule for rule in tried if self.sizes @ (free & self._hits(rule)) <= room]
            best = max(fitting, key=lambda rule: self._worth(rule, free), default=None)
            if best is None or self._worth(best, free) <= 0:
                break
            rules = [*rules, best]
        return rules

    def _improved(self, rule: CodeRule, free: Array, most_tests: int, room: float) -> CodeRule:
        """Until no test can be added, moved or dropped to any gain."""

        def merit(rule: CodeRule) -> float:
            return self._worth(rule, free) if self.sizes @ (free & self._hits(rule)) <= room else -inf

        best, place, unchanged = merit(rule), len(rule), 0
        while unchanged <= len(rule):
            place %= min(len(rule) + 1, most_tests)
            rest = rule[:place] + rule[place + 1 :]
            test = self._best_test(free & self._hits(rest), room, rest)
            options = [(*rest[:place], test, *rest[place:])] if test else []
            options += [rest] if 0 < len(rest) < len(rule) else []
            found, option = max(
                ((merit(one), one) for one in options), key=itemgetter(0), default=(-inf, rule)
            )
            is_better = found > best + 0.02 * self.price
            rule, best, unchanged = (option, found, 0) if is_better else (rule, best, unchanged + 1)
            place += 1
        return rule

    def _openings(self, free: Array, count: int) -> list[CodeRule]:
        """From each of a few columns, tests that close in on what is worth having.

        Rows under the bar count little at first, or a first test would never pay.
        """
        over = self.scores - self.bar
        hopeful = [
            np.column_stack([self.weight, self.weight * np.where(over > 0, over, part * over), *self.shares])
            for part in _PATIENCE
        ]
        rules: list[CodeRule] = [(test,) for test in self._hopeful_tests(hopeful[0], free, count)]
        for values in hopeful[1:]:
            rules = [(*rule, *self._hopeful_tests(values, free & self._hits(rule), 1)) for rule in rules]
        return rules

    def _hopeful_tests(self, values: Array, among: Array, count: int) -> list[CodeTest]:
        ways = self.divider.ways(self.divider.sums(values, np.flatnonzero(among)))
        worth = self._judged(ways, 0.0, inf)
        by_column, tests = np.where(self.proven, worth.max(axis=(0, 1, 3)), -inf), []
        for column in np.argsort(-by_column, kind="stable")[:count].tolist():
            side, extras, place = np.unravel_index(worth[:, :, column].argmax(), worth[:, :, column].shape)
            if by_column[column] > -inf:
                tests.append(self._test(ways, int(side), int(extras), column, int(place)))
        return tests

    def _best_test(self, among: Array, room: float, beside: CodeRule = ()) -> CodeTest | None:
        ways = self.divider.ways(self.divider.sums(self.values, np.flatnonzero(among)))
        worth = self._judged(ways, self.bar, room)
        # Any column can trim a rule to fit. One that is worth reading keeps out lower scores.
        sides, before = np.stack([ways.left, ways.right]), ways.total
        base = min(self.mean, self.bar)
        rises = sides[..., SCORES] / sides[..., WEIGHT].clip(1e-300) - base
        worth[
            rises
            < np.where(self.proven, *_SHARPER)[:, None]
            * (before[SCORES] / max(before[WEIGHT], 1e-300) - base)
        ] = -inf
        worth[:, :, [test.column for test in beside]] += self.price
        place = np.unravel_index(worth.argmax(), worth.shape)
        return self._test(ways, *map(int, place)) if worth[place] > -inf else None

    def _judged(self, ways: Ways, bar: float, room: float) -> Array:
        """[side, extras, column, place]: what taking it is worth."""
        sides, signs = np.stack([ways.left, ways.right]), self.divider.signs
        worth = sides[..., SCORES] - bar * sides[..., WEIGHT]
        worth -= np.abs(worth) * (1 - ways.kept)
        # Taking only extras, or all but them, says nothing of a direction.
        parts = (ways.ordinary[..., WEIGHT] > 0) & (
            ways.ordinary[..., WEIGHT] < ways.ordinary[:, -1:, WEIGHT]
        )
        against = np.stack([parts & (signs > 0), parts & (signs < 0)])[:, None]
        divides = sides[..., WEIGHT] < ways.total[WEIGHT] * (1 - 1e-9)
        fits = (sides[..., _ROWS] >= self.least) & (sides[..., _SIZE] <= room)
        return np.where(fits & divides & ~against & (ways.kept > 0), worth, -inf)

    def _test(self, ways: Ways, side: int, extras: int, column: int, place: int) -> CodeTest:
        takes = ways.left_codes(extras, column, place, absent=bool(side)) ^ bool(side)
        return CodeTest(column, takes, takes[self.divider.codes[:, column]])
