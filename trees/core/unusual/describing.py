"""Short rules for the rows that the forest flags. Each tests only the columns of one clue.

A rule is worth the flagged rows that it adds, the more unusual the more, less the other rows that it takes
and a price for each thing that must be read. Its cuts come from the flagged rows, since an even grid would
pass over a group of one row in a thousand.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import inf

import numpy as np

from trees.core.data.conditions import Conjunction
from trees.core.data.cuts import roundest_between
from trees.core.data.features import Kind
from trees.core.data.table import Array, Column, Table
from trees.core.guide.coarse import ORDINARY, WIDTH, CoarseColumn
from trees.core.unusual.clues import Clue, strongest
from trees.core.unusual.tails import USUAL_Z

_OTHER_ROW = -2  # beside 1 to 3 for a flagged one
_PRICE = 0.01  # of a test, as a share of the worth of the clue's rows
_LEAST_PRICE = 0.4
_LEAST_SHARE = 0.003  # of the worth of all flagged rows, that a rule adds
_MOST_CLUES = 40
_FAR_Z = 7


@dataclass(frozen=True, eq=False)
class _Found:
    rule: Conjunction
    rows: Array
    cost: float


def describe(table: Table, worth: Array, clues: Sequence[Clue], most_rules: int) -> list[Conjunction]:
    """`worth` is above 0 for a flagged row. The rule whose rows are farthest out comes first."""
    values, least = np.where(worth > 0, worth, _OTHER_ROW), _LEAST_SHARE * worth.sum()
    beyond = (strongest(clues, len(worth))[0] - USUAL_Z).clip(0.1, _FAR_Z)
    seeded = ((clue.columns, clue.rows[worth[clue.rows] > 0]) for clue in clues)
    largest = sorted(seeded, key=lambda pair: -beyond[pair[1]].sum())[:_MOST_CLUES]
    searches = [_Search(table, names, seeds) for names, seeds in largest if len(seeds)]
    offers, chosen = {search: search.best(values) for search in searches}, list[tuple[float, Conjunction]]()
    while len(chosen) < most_rules:
        gains = {one: gain for one in offers.values() if (gain := values[one.rows].sum() - one.cost) > least}
        if not gains:
            break
        # A few rows that are far out matter as much as many that are just out.
        far = {one: float(np.median(beyond[one.rows[values[one.rows] > 0]])) for one in gains}
        taken = max(gains, key=lambda one: np.sqrt(gains[one]) * far[one])
        chosen.append((far[taken], taken.rule))
        touched = [search for search, one in offers.items() if np.intersect1d(one.rows, taken.rows).size]
        values[taken.rows] = 0
        offers |= {search: search.best(values) for search in touched}
    return [rule for _far, rule in sorted(chosen, key=lambda pair: -pair[0])]


class _Search:
    """For the rule that takes most of one clue's flagged rows, the `seeds`. A test is a mask of codes."""

    def __init__(self, table: Table, names: Sequence[str], seeds: Array) -> None:
        self.seeds, self.columns = seeds, [_coarse(table[name], seeds) for name in names]
        self.codes = [one.codes(table[one.column.name]).astype(np.uint8) for one in self.columns]

    def best(self, values: Array) -> _Found:
        price = max(_LEAST_PRICE, _PRICE * values[self.seeds].clip(0).sum())
        found = [self._improved(tests, values, price) for tests in self._openings(values)]
        nothing = _Found((), self.seeds[:0], inf)
        return max(found, key=lambda one: values[one.rows].sum() - one.cost, default=nothing)

    def _openings(self, values: Array) -> Iterator[list[Array]]:
        """The boxes around a few of the seeds that are left, each with its nearer half of the others."""
        left = self.seeds[values[self.seeds] > 0]
        for seed in left[:: 1 + len(left) // (1 if len(self.columns) == 1 else 4)].tolist():
            tests, near = [], left
            for column, codes in zip(self.columns, self.codes, strict=True):
                gaps = np.abs(codes[near].astype(int) - int(codes[seed]))
                near = near[gaps <= (np.median(gaps) if column.column.kind.ordered else 0)]
                tests.append(np.isin(np.arange(WIDTH), np.arange(codes[near].min(), codes[near].max() + 1)))
            yield tests

    def _improved(self, tests: list[Array], values: Array, price: float) -> _Found:
        """Each test in turn at its best, given the others."""
        costs = [0.0] * len(tests)
        for turn in range(1 if len(tests) == 1 else 3 * len(tests)):
            i = turn % len(tests)
            rows = self._passing(tests, but=i)
            sums = np.bincount(self.codes[i][rows], values[rows], WIDTH)
            tests[i], costs[i] = _best_test(self.columns[i], sums, price)
        pairs = zip(self.columns, tests, strict=True)
        rule = tuple(column.condition(test) for column, test in pairs if not test.all())
        return _Found(rule, self._passing(tests), sum(costs) if rule else inf)

    def _passing(self, tests: list[Array], but: int = -1) -> Array:
        passed = np.ones(len(self.codes[0]), bool)
        for i, (test, codes) in enumerate(zip(tests, self.codes, strict=True)):
            if i != but:
                passed &= test[codes]
        return np.flatnonzero(passed)


def _best_test(column: CoarseColumn, sums: Array, price: float) -> tuple[Array, float]:
    """From the worth of each code's rows: the codes to take, and what they cost to read."""
    takes = sums > price / 4
    if column.in_order and (size := column.n_ordinary):
        running = np.append(0, sums[:size].cumsum())
        # An open end is free, and a cut costs more the less round it is.
        ends = np.concatenate([[0], price * (1 + 10 * (1 - column.roundness[: size - 1])), [0]])
        worth = np.triu((running - ends)[None, :] - (running + ends)[:, None], 1)
        start, stop = np.unravel_index(worth.argmax(), worth.shape)
        takes[:ORDINARY] = (start <= np.arange(ORDINARY)) & (np.arange(ORDINARY) < stop)
        cost = max(price, ends[start] + ends[stop])
    else:
        takes[ORDINARY - 1] = False  # all other categories together
        cost = price * (1 + takes.sum() / 8)
    return (np.ones(WIDTH, bool), 0) if sums.sum() >= sums[takes].sum() - cost else (takes, cost)


def _coarse(column: Column, seeds: Array) -> CoarseColumn:
    """With fine cuts among the seeds' values, or a code for each of their categories."""
    bare, nothing = column.take(slice(0)), np.empty(0, np.intp)
    if column.order:
        return CoarseColumn.of(column)
    if not column.kind.ordered:
        codes = np.full(len(column.categories), ORDINARY - 1)
        own = column.take(seeds).commonest(ORDINARY - 1)[0]
        codes[own] = np.arange(len(own))
        return CoarseColumn(bare, np.empty(0), codes, in_order=False)
    amounts = column.amounts
    distinct, own = np.unique(amounts[~np.isnan(amounts)]), amounts[seeds][~np.isnan(amounts[seeds])]
    if not len(own):
        return CoarseColumn(bare, np.empty(0), nothing, in_order=True)
    return CoarseColumn(bare, _cuts(distinct, own, column.kind), nothing, in_order=True)


def _cuts(distinct: Array, own: Array, kind: Kind) -> Array:
    """Just beside some of the seeds' values, between those, and here and there beyond them."""
    marks = np.unique(np.quantile(own, np.linspace(0, 1, 17), method="nearest"))
    places = np.searchsorted(distinct, marks)
    beside = np.intersect1d([*(places - 1), *places], np.arange(len(distinct) - 1))
    spread = np.quantile(distinct, np.linspace(0, 1, 11), method="lower")
    steps = np.union1d(marks, spread[(spread < marks[0]) | (spread > marks[-1])])
    lows, highs = np.append(distinct[beside], steps[:-1]), np.append(distinct[beside + 1], steps[1:])
    return np.unique(roundest_between(lows, highs, kind))
