"""Each column's merged groups at a node, their test, and which column wins."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import log
from typing import Literal

import numpy as np

from trees.core.base.threads import in_parallel
from trees.core.data.features import Feature
from trees.core.data.sample import Counts, Sample
from trees.core.data.table import Array
from trees.core.engine.tree_structure import LEAF, Split
from trees.core.stats.significance import Tests, chi_squared, f_test
from trees.core.tree.chaid.merging import Merge, Merger, log_multiplier
from trees.core.tree.chaid.scales import MOST_GROUPS, Scale

Verdict = Literal["best", "tie", "lower", "not_significant", "too_few_rows", "one_value"]


@dataclass(frozen=True)
class Testing:
    """CHAID's own settings, as they apply to one sample."""

    alpha_split: float
    alpha_merge: float
    bonferroni: bool
    intervals: int
    min_leaf: float


@dataclass(frozen=True, eq=False)
class Grouping:
    """A column's categories after merging. With fewer than two groups it has no test and no split."""

    position: int
    scale: Scale
    n_categories: int  # that have rows here
    groups: list[tuple[int, ...]]  # of the scale's codes
    merges: list[Merge]
    sums: Array  # of each group, as the test takes them
    rows: Array
    test: Tests | None = None
    log_multiplier: float = 0.0
    verdict: Verdict = "one_value"

    @property
    def feature(self) -> Feature:
        return self.scale.column.feature

    @property
    def log_adjusted(self) -> float:
        """Not capped at a p of 1, so that even weak columns are ranked."""
        return float(self.test.log_p) + self.log_multiplier if self.test else np.inf

    @property
    def log_shown(self) -> float:
        """The adjusted p-value's."""
        return min(0.0, self.log_adjusted)

    @property
    def was_pooled(self) -> bool:
        return self.scale.cuts is None and self.n_categories > MOST_GROUPS

    @property
    def weights(self) -> Array:
        return self.sums[:, 0] if self.test and self.test.is_f else self.sums.sum(axis=1)

    @cached_property
    def split(self) -> Split | None:
        heaviest = int(np.argmax(self.weights >= self.weights.max() * (1 - 1e-10)))
        return self.scale.split(self.position, self.groups, heaviest) if self.test else None


class ChaidSearch:
    """The search among some rows of a sample, which the scales are of. It answers as SplitSearch does."""

    def __init__(self, scales: Sequence[Scale], sample: Sample, rows: Array, testing: Testing) -> None:
        self.rows, self.testing, self.here = rows, testing, sample.bare.take(rows)
        self.total, self.test = self.here.total, f_test if sample.target.is_numeric else chi_squared
        counted = in_parallel(self._counted, scales, len(rows) * len(scales))
        self.found = [self._merged(i, scale, *counted[i]) for i, scale in enumerate(scales)]
        self.scores = np.round([found.log_adjusted for found in self.found], 9)
        best = int(self.scores.argmin())
        self.chosen = best if self._is_significant(best) else LEAF

    @property
    def winner(self) -> Grouping | None:
        return None if self.chosen == LEAF else self.rival(self.chosen)

    def ranking(self) -> list[int]:
        return np.argsort(self.scores, kind="stable").tolist()

    def rival(self, i: int) -> Grouping:
        return replace(self.found[i], verdict=self._verdict(i))

    def branches(self, grouping: Grouping) -> Array:
        """The group of each of the rows."""
        group_of = np.zeros(grouping.scale.blank + 1, np.uint8)
        for group, codes in enumerate(grouping.groups):
            group_of[list(codes)] = group
        return group_of[grouping.scale.codes[self.rows]]

    def means(self, grouping: Grouping) -> Array:
        """Of a numeric target in each group."""
        return grouping.sums[:, 1] / grouping.sums[:, 0] + self._rates(self.total)

    def _is_significant(self, i: int) -> bool:
        return bool(self.found[i].test) and min(0, self.scores[i]) <= log(self.testing.alpha_split)

    def _verdict(self, i: int) -> Verdict:
        if self.found[i].test is None:
            return "too_few_rows" if self.found[i].n_categories > 1 else "one_value"
        if not self._is_significant(i):
            return "not_significant"
        return "best" if i == self.chosen else "tie" if self.scores[i] == self.scores.min() else "lower"

    def _counted(self, scale: Scale) -> tuple[Array, Counts]:
        """The codes that have rows here, and their counts."""
        codes = scale.codes[self.rows]
        if scale.blank > len(codes):
            present, codes = np.unique(codes, return_inverse=True)
            return present, self.here.count(codes, len(present))
        counts = self.here.count(codes.astype(np.intp), scale.blank + 1)
        return np.flatnonzero(counts.rows), counts.take(np.flatnonzero(counts.rows))

    def _merged(self, position: int, scale: Scale, codes: Array, counts: Counts) -> Grouping:
        groups: list[tuple[int, ...]] = [(code,) for code in codes.tolist()]
        rows, sums = counts.rows, self._sums(counts)
        if scale.cuts is None and len(codes) > MOST_GROUPS:
            groups, rows, sums = _pooled(codes, rows, sums, self._rates(counts))
        n_in_order = int(np.count_nonzero(codes < scale.n_in_order))
        merger = Merger(groups, rows, sums, n_in_order, self.test)
        merger.merge_alike(self.testing.alpha_merge)
        merger.place_floating()
        merger.merge_small(self.testing.min_leaf)
        found = Grouping(position, scale, len(codes), merger.groups, merger.merges, merger.sums, merger.rows)
        if len(found.groups) < 2:
            return found
        ways = log_multiplier(n_in_order, len(codes) - n_in_order, len(found.groups))
        return replace(
            found, test=self.test(found.sums), log_multiplier=ways if self.testing.bonferroni else 0
        )

    def _sums(self, counts: Counts) -> Array:
        """Weights are scaled to the rows that they are worth, so that they add no certainty."""
        worth, sums = self.total.effective_rows[0] / self.total.weight[0], counts.sums
        if self.here.target.is_numeric:
            distance = self._rates(counts) - self._rates(self.total)
            moved = counts.weight * distance
            sums = np.column_stack([counts.weight, moved, sums[:, 1] + moved * distance])
        return sums * worth

    def _rates(self, counts: Counts) -> Array:
        """The mean, or the share of the node's heaviest class."""
        target = self.here.target
        return counts.rates(target)[:, 0 if target.is_numeric else self.total.sums[0].argmax()]


def _pooled(
    codes: Array, rows: Array, sums: Array, rates: Array
) -> tuple[list[tuple[int, ...]], Array, Array]:
    """Very many categories start in pools of those with neighbouring rates."""
    order, starts = np.argsort(rates, kind="stable"), np.arange(MOST_GROUPS) * len(codes) // MOST_GROUPS
    groups = [tuple(pool.tolist()) for pool in np.split(codes[order], starts[1:])]
    return groups, np.add.reduceat(rows[order], starts), np.add.reduceat(sums[order], starts)
