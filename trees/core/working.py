"""A node's working: each column's best split, the textbook's figures for it, and why it won or lost."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from trees.core.engine import decide, levels
from trees.core.engine.decide import BRANCHES, GAIN, INFORMATION, NEAR_AVERAGE
from trees.core.engine.grow import averaged_columns, shape_of
from trees.core.engine.layout import ENTROPY, MARGIN, ROWS, SUMS, VARIANCE, WEIGHT, Level, Recipe
from trees.core.engine.sorting import SortedTable
from trees.core.engine.subsets import NO_GAIN
from trees.core.engine.tally import tally_branches
from trees.core.sample import Counts, Sample
from trees.core.shape import LEAF, Split
from trees.core.table import Array, Feature
from trees.core.threads import in_parallel
from trees.core.tree import Measure, impurity

Verdict = Literal[
    "best", "tie", "lower", "below_average", "no_gain", "cut_costs_more", "too_few_rows", "one_value"
]


@dataclass(frozen=True, eq=False)
class Rival:
    """A column's best split. Entropy and Gini figures are for a target of classes."""

    feature: Feature
    split: Split | None  # None if the column cannot divide the rows; its gains are then 0
    branches: Counts  # for a numeric target, `sums` is the weighted distance from the node's mean
    blank_weight: float  # of the rows that the split leaves without a branch
    score: float = 0.0  # what the learner compares: its gain, or its gain ratio
    own_gain: float = 0.0  # by the learner's criterion, after any correction
    verdict: Verdict = "one_value"

    @cached_property
    def known(self) -> Counts:
        """The branches together."""
        return Counts(*(part.sum(axis=0, keepdims=True) for part in vars(self.branches).values()))

    @property
    def known_share(self) -> float:
        return float(self.known.weight[0] / (self.known.weight[0] + self.blank_weight))

    def before(self, measure: Measure) -> float:
        return float(impurity(self.known, measure)[0])

    def after(self, measure: Measure) -> float:
        """The branches' weighted mean impurity."""
        return float(impurity(self.branches, measure) @ self.branches.weight / self.known.weight[0])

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
        sizes = np.append(self.branches.weight, self.blank_weight)
        return float(impurity(Counts(sizes[:1], sizes.sum(keepdims=True), sizes[None]), "entropy")[0])

    @property
    def gain_ratio(self) -> float:
        return self.gain / self.split_information if self.gain else 0.0


@dataclass(frozen=True, eq=False)
class Working:
    rivals: list[Rival]  # in the order of the columns
    average_gain: float | None  # C4.5's bar


def rivals(sample: Sample) -> list[Rival]:
    """Every column's split as textbooks make it: a branch for each category, or the cut of highest gain."""
    measure = VARIANCE if sample.target.is_numeric else ENTROPY
    return working(SortedTable.of(sample.table), sample, Recipe(measure, False, True, False, 1.0, -1)).rivals


def working(data: SortedTable, sample: Sample, recipe: Recipe, rows: Array | None = None) -> Working:
    """The working for the rows of a mask, or for C4.5's fractions of rows. There must be some."""
    level, root, chosen = (
        levels.root(data, sample, recipe, rows),
        np.zeros(1, np.int64),
        np.empty(1, np.int32),
    )
    found, averaged = levels.search(data.columns, level, recipe, root), averaged_columns(data, len(sample))
    decide.choose(level, recipe, root, averaged, found, chosen)
    gains, valid = found[:, 0, GAIN], found[:, 0, GAIN] > NO_GAIN
    scores = np.where(valid, gains, 0.0).clip(0)
    if recipe.by_ratio:
        scores /= np.where(found[:, 0, INFORMATION] > 0, found[:, 0, INFORMATION], np.inf)
    average = float(gains[valid & averaged].mean()) if recipe.quinlan and (valid & averaged).any() else None
    # A column that the rules exclude is still shown with the split that it would have made.
    lenient = recipe._replace(quinlan=False, min_leaf=2 * MARGIN, seed=-1)
    loosely = found if valid.all() else levels.search(data.columns, level, lenient, root)

    def rival(i: int) -> Rival:
        if not valid[i]:
            shown = _rival(data, level, lenient, i, int(loosely[i, 0, BRANCHES]))
            return replace(shown, verdict=_why_none(shown, recipe))
        verdict: Verdict = "best" if i == chosen[0] else "lower"
        if average is not None and gains[i] < average - NEAR_AVERAGE:
            verdict = "below_average"
        elif chosen[0] == LEAF:
            verdict = "no_gain"
        elif i != chosen[0] and np.isclose(
            scores[i], scores[chosen[0]], 1e-9, MARGIN * recipe.quinlan + 1e-15
        ):
            verdict = "tie"
        shown = _rival(data, level, recipe, i, int(found[i, 0, BRANCHES]))
        return replace(shown, score=float(scores[i]), own_gain=max(0.0, float(gains[i])), verdict=verdict)

    return Working(in_parallel(rival, range(len(gains)), len(gains) * int(level.starts[1])), average)


def _rival(data: SortedTable, level: Level, recipe: Recipe, i: int, n_branches: int) -> Rival:
    column, split = data.table.columns[i], None
    tallies, blank = np.concatenate([level.tallies[:1], np.zeros_like(level.tallies[:1])]), np.zeros(0, bool)
    if n_branches:
        one = (np.array([i], np.int32), np.array([recipe.measure]), np.array([n_branches]))
        splits = levels.settle(data.columns, level, recipe, *one)
        split = shape_of([splits._replace(branch=splits.branch[:0])], 1 + n_branches, data.table).split(0)
        tallies = np.zeros((n_branches + 1, level.tallies.shape[1]))
        tally_branches(level, splits.branch, column.blank if recipe.multiway else blank, tallies)
    counts = Counts(tallies[:-1, ROWS], tallies[:-1, WEIGHT], tallies[:-1, SUMS:])
    return Rival(column.feature, split, counts, float(tallies[-1, WEIGHT]))


def _why_none(shown: Rival, recipe: Recipe) -> Verdict:
    if shown.split is None:
        return "one_value"
    large = np.count_nonzero(shown.branches.rows >= recipe.min_leaf - MARGIN)
    return "cut_costs_more" if recipe.quinlan and shown.feature.kind.ordered and large > 1 else "too_few_rows"
