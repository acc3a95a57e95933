"""A node's split details: each column's best split, the textbook's figures for it, and why it won or lost."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from trees.core.base.threads import in_parallel
from trees.core.data.features import Feature
from trees.core.data.sample import Counts, Sample
from trees.core.data.table import Array
from trees.core.engine import decide, levels
from trees.core.engine.arrays import ENTROPY, MARGIN, ROWS, SUMS, VARIANCE, WEIGHT, Level, Splitting
from trees.core.engine.decide import BRANCHES, GAIN, INFORMATION, NEAR_AVERAGE
from trees.core.engine.grow import averaged_columns, shape_of
from trees.core.engine.sorting import SortedTable
from trees.core.engine.subsets import NO_GAIN
from trees.core.engine.tally import tally_branches
from trees.core.engine.tree_structure import LEAF, Split
from trees.core.stats.impurity import Measure, gain_ratio, mean_impurity, split_information

Verdict = Literal[
    "best", "tie", "lower", "below_average", "no_gain", "cut_costs_more", "too_few_rows", "one_value"
]
_ROOT = np.zeros(1, np.int64)


@dataclass(frozen=True, eq=False)
class Rival:
    """A column's best split. Entropy and Gini figures are for a target of classes."""

    feature: Feature
    split: Split | None  # None if the column cannot divide the rows; its gains are then 0
    branches: Counts  # for a numeric target, `sums` is the weighted distance from the node's mean
    blank_weight: float  # of the rows that the split leaves without a branch
    own_gain: float = 0.0  # by the learner's criterion, after any correction
    verdict: Verdict = "one_value"

    @cached_property
    def known(self) -> Counts:
        """The branches together."""
        return Counts(*(part.sum(axis=0, keepdims=True) for part in self.branches.parts))

    @property
    def known_share(self) -> float:
        return float(self.known.weight[0] / (self.known.weight[0] + self.blank_weight))

    def before(self, measure: Measure) -> float:
        return mean_impurity(self.known, measure)

    def after(self, measure: Measure) -> float:
        """The branches' weighted mean impurity."""
        return mean_impurity(self.branches, measure)

    def fall(self, measure: Measure) -> float:
        """Scaled by the share of rows that have a branch, as C4.5 does."""
        return max(0.0, self.known_share * (self.before(measure) - self.after(measure)))

    @property
    def gain(self) -> float:
        return self.fall("entropy")

    @property
    def gini_decrease(self) -> float:
        return self.fall("gini")

    @property
    def split_information(self) -> float:
        """The entropy of the branches' sizes, with the blanks that have none as one more."""
        return float(split_information(np.append(self.branches.weight, self.blank_weight)))

    @property
    def gain_ratio(self) -> float:
        return float(gain_ratio(self.gain, self.split_information))

    @property
    def own_ratio(self) -> float:
        return float(gain_ratio(self.own_gain, self.split_information))


class SplitSearch:
    """The search at one node. A column's split is worked out in full only when it is asked for."""

    def __init__(
        self, data: SortedTable, sample: Sample, splitting: Splitting, rows: Array | None = None
    ) -> None:
        """For all rows, those of a mask, or C4.5's fractions of rows. There must be some."""
        self.data, self.splitting, self.level = data, splitting, levels.root(data, sample, splitting, rows)
        self.found = levels.search(data, self.level, splitting, _ROOT)
        averaged, chosen = averaged_columns(data, len(sample)), np.empty(1, np.int32)
        decide.choose(self.level, splitting, _ROOT, averaged, self.found.transpose(1, 0, 2), chosen)
        self.chosen, self.valid = int(chosen[0]), self.found[:, 0, GAIN] > NO_GAIN
        self.gains, information = self.found[:, 0, GAIN].clip(0), self.found[:, 0, INFORMATION]
        self.scores = gain_ratio(self.gains, information) if splitting.by_ratio else self.gains
        least = decide.least_gain(self.found[:, 0, GAIN], averaged, self.level.tallies[0, WEIGHT], splitting)
        self.average_gain = float(least) if splitting.quinlan and least < np.inf else None

    @cached_property
    def winner(self) -> Rival | None:
        return None if self.chosen == LEAF else self.rival(self.chosen)

    def ranking(self) -> list[int]:
        """The columns: the winner, then the others from the highest score down."""
        return sorted(
            range(len(self.scores)), key=lambda i: (i != self.chosen, not self.valid[i], -self.scores[i])
        )

    def rivals(self, columns: Sequence[int]) -> list[Rival]:
        return in_parallel(self.rival, columns, len(columns) * int(self.level.starts[1]))

    def rival(self, i: int) -> Rival:
        if not self.valid[i]:
            shown = _rival(
                self.data, self.level, _lenient(self.splitting), i, int(self._loosely[i, 0, BRANCHES])
            )
            return replace(shown, verdict=_why_none(shown, self.splitting))
        shown = _rival(self.data, self.level, self.splitting, i, int(self.found[i, 0, BRANCHES]))
        return replace(shown, own_gain=float(self.gains[i]), verdict=self._verdict(i))

    @cached_property
    def _loosely(self) -> Array:
        return levels.search(self.data, self.level, _lenient(self.splitting), _ROOT)

    def _verdict(self, i: int) -> Verdict:
        near = MARGIN if self.splitting.grouping else NEAR_AVERAGE
        if self.average_gain is not None and self.gains[i] < self.average_gain - near:
            return "below_average"
        if self.chosen in (i, LEAF):
            return "best" if self.chosen == i else "no_gain"
        close = MARGIN if self.splitting.quinlan else 1e-15
        return "tie" if np.isclose(self.scores[i], self.scores[self.chosen], 1e-9, close) else "lower"


def rivals(sample: Sample) -> list[Rival]:
    """Every column's split as textbooks make it: a branch for each category, or the cut of highest gain."""
    splitting = Splitting(VARIANCE if sample.target.is_numeric else ENTROPY, False, True, False, 1.0, -1)
    return SplitSearch(SortedTable.of(sample.table), sample, splitting).rivals(
        range(len(sample.table.columns))
    )


def _lenient(splitting: Splitting) -> Splitting:
    """A column that the rules exclude is still shown with the split that it would have made."""
    return splitting._replace(quinlan=False, grouping=False, min_leaf=2 * MARGIN)


def _rival(data: SortedTable, level: Level, splitting: Splitting, i: int, n_branches: int) -> Rival:
    column, split = data.table.columns[i], None
    tallies, blank = np.concatenate([level.tallies[:1], np.zeros_like(level.tallies[:1])]), np.zeros(0, bool)
    if n_branches:
        splits = levels.settle(data, level, splitting, levels.Chosen.one(i, splitting.measure, n_branches))
        split = shape_of([splits._replace(branch=splits.branch[:0])], 1 + n_branches, data.table).split(0)
        tallies = np.zeros((n_branches + 1, level.tallies.shape[1]))
        tally_branches(level, splits.branch, column.blank if splitting.multiway else blank, tallies)
    counts = Counts(tallies[:-1, ROWS], tallies[:-1, WEIGHT], tallies[:-1, SUMS:])
    return Rival(column.feature, split, counts, float(tallies[-1, WEIGHT]))


def _why_none(shown: Rival, splitting: Splitting) -> Verdict:
    if shown.split is None:
        return "one_value"
    large = np.count_nonzero(shown.branches.rows >= splitting.min_leaf - MARGIN)
    if splitting.grouping and not shown.feature.has_order and (large > 1 or shown.gain <= MARGIN):
        return "no_gain"
    return "cut_costs_more" if splitting.quinlan and shown.feature.has_order and large > 1 else "too_few_rows"
