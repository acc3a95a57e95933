"""The best tests of a coarse table's columns among some of its rows, from which `search` builds rules."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf

import numpy as np
from cachetools import LRUCache

from trees.core.data.table import Array
from trees.core.engine.coarse.arrays import SCORES, WEIGHT
from trees.core.engine.coarse.sums import list_rows
from trees.core.engine.coarse.takings import Wanted, best_takings
from trees.core.guide.coarse import CoarseColumn
from trees.core.guide.sides import Divider, Ways, sums_by_code
from trees.core.rulesets.cover import packed

_MOST_SEARCHED = 20  # columns
# A test must put a rule's mean score so many times as far above the overall one. The second is for a column
# that says nothing on its own, where a small rise is likely a ripple in the guide.
_SHARPER = 1.03, 1.25
_PATIENCE = 0.05, 0.2, 0.5  # what a row under the bar counts for, at each of a new rule's first tests
_KEPT_WAYS = 64


@dataclass(frozen=True, eq=False)
class CodeTest:
    column: int
    takes: Array  # a mask of codes
    passes: Array  # rows, as bits


CodeRule = tuple[CodeTest, ...]


@dataclass(frozen=True, eq=False)
class _Figures:
    values: Array  # [row, figure]
    divider: Divider

    @cached_property
    def whole(self) -> Array:
        return self.divider.sums(self.values, np.arange(len(self.values)))


class CodeTests:
    """`values` has each row's figures as `best_takings` takes them. Sets of rows are bits."""

    def __init__(
        self, columns: Sequence[CoarseColumn], codes: Array, values: Array, scores: Array, proven: Array
    ) -> None:
        kept = _most_telling(codes, values)
        self.columns, self.proven = [columns[i] for i in kept.tolist()], proven[kept] | ~proven[kept].any()
        self.scores, self.sharper = scores, np.where(self.proven, *_SHARPER)
        self.divider = Divider(self.columns, codes.take(kept, axis=1))
        self._by_column = np.ascontiguousarray(self.divider.codes.T)
        self._everything, self._rows = packed(np.ones(len(codes), bool)), np.empty(len(codes), np.intp)
        self._lightest = max(values[:, WEIGHT].min(), 1e-14)
        # The same rows and tests come up again and again, as each rule is revisited.
        self._ways: LRUCache[bytes, Ways] = LRUCache(_KEPT_WAYS)
        self._figures, self._hoped = _Figures(values, self.divider), (inf, list[_Figures]())
        self._tests = dict[tuple[int, bytes], CodeTest]()

    def best(self, among: Array, wanted: Wanted, beside: CodeRule, price: float) -> CodeTest | None:
        """A column that is tested `beside` it already is spared its price."""
        if (ways := self._ways.get(key := among.tobytes())) is None:
            ways = self._ways[key] = self._lined_up(self._figures, among)
        worths, found = _takings(ways, wanted)
        for column in {test.column for test in beside}:
            worths[column] += price
        column = int(worths.argmax())
        return self._test(ways, column, *found[column].tolist()) if worths[column] > -inf else None

    def openings(self, free: Array, count: int, bar: float, least: float) -> list[CodeRule]:
        """From each of a few columns, tests that close in on what is over the bar.

        Rows under the bar count little at first, or a first test would never pay.
        """
        first, *later = self._hopeful(bar)
        rules: list[CodeRule] = [(test,) for test in self._hopeful_tests(first, free, count, least)]
        for figures in later:
            rules = [
                (*rule, *self._hopeful_tests(figures, hits_among(rule, free), 1, least)) for rule in rules
            ]
        return rules

    def _hopeful(self, bar: float) -> list[_Figures]:
        """The figures at each degree of patience, with scores counted from the bar."""
        if self._hoped[0] != bar:
            over, found = self.scores - bar, [self._figures.values.copy() for _part in _PATIENCE]
            for values, part in zip(found, _PATIENCE, strict=True):
                values[:, SCORES] = values[:, WEIGHT] * np.maximum(over, part * over)
            self._hoped = bar, [_Figures(values, self.divider) for values in found]
        return self._hoped[1]

    def _hopeful_tests(self, figures: _Figures, among: Array, count: int, least: float) -> list[CodeTest]:
        ways = self._lined_up(figures, among)
        worths, found = _takings(ways, Wanted(0.0, least, inf, 0.0, np.zeros(len(self.columns))))
        worths[~self.proven] = -inf
        best = np.argsort(-worths, kind="stable")[:count].tolist()
        return [self._test(ways, column, *found[column].tolist()) for column in best if worths[column] > -inf]

    def _lined_up(self, figures: _Figures, among: Array) -> Ways:
        count = list_rows(among, self._rows)
        if count <= len(self._rows) / 2:
            return self.divider.ways(self.divider.sums(figures.values, self._rows[:count]))
        others = self._rows[: list_rows(self._everything ^ among, self._rows)]
        sums = figures.whole - self.divider.sums(figures.values, others)
        sums[sums[..., WEIGHT] < self._lightest / 2] = 0  # what rounding left of a code without rows
        return self.divider.ways(sums)

    def _test(self, ways: Ways, column: int, side: int, choice: int, place: int) -> CodeTest:
        takes = ways.left_codes(choice, column, place, absent=bool(side)) ^ bool(side)
        if (key := (column, takes.tobytes())) not in self._tests:
            self._tests[key] = CodeTest(column, takes, packed(takes.take(self._by_column[column])))
        return self._tests[key]


def hits_among(rule: CodeRule, among: Array) -> Array:
    for test in rule:
        among = among & test.passes
    return among


def _most_telling(codes: Array, values: Array) -> Array:
    """The columns to search: of too many, those between whose codes the scores differ most."""
    if codes.shape[1] <= _MOST_SEARCHED:
        return np.arange(codes.shape[1])
    sums = sums_by_code(codes, values, np.arange(len(codes)))
    between = (sums[..., SCORES] ** 2 / sums[..., WEIGHT].clip(1e-300)).sum(axis=1)
    return np.sort(np.argsort(-between, kind="stable")[:_MOST_SEARCHED])


def _takings(ways: Ways, wanted: Wanted) -> tuple[Array, Array]:
    worths, found = np.empty(len(wanted.sharper)), np.empty((len(wanted.sharper), 3), np.intp)
    best_takings(ways.layout, ways.lines, wanted, worths, found)
    return worths, found
