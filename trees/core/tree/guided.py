"""A tree grown on the guide's scores, with round cuts and short lists of categories.

It is grown best split first to more leaves than it may have, and the best subtree that fits is kept.
"""

import heapq
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from trees.core.base.progress import Progress
from trees.core.data.sample import Sample
from trees.core.data.table import Array
from trees.core.engine import arrays
from trees.core.engine.coarse.arrays import SCORES, WEIGHT
from trees.core.engine.coarse.splits import REAL, ROWS, Judging, best_split
from trees.core.engine.grow import Grown
from trees.core.engine.route import ends
from trees.core.engine.tree_structure import Shape, Split, counted_up
from trees.core.guide.blend import Guide
from trees.core.guide.outside.steering import guide_of
from trees.core.guide.sides import Divider
from trees.core.tree.monotone import monotone
from trees.core.tree.plan import Plan

_SPARE = 1.6  # times the leaves that it may have
_LEAST_GAIN = 0.002  # of all that its splits gain; less is a ripple in the guide


@dataclass(eq=False)
class _Node:
    rows: Array
    sums: Array  # by column and code
    depth: int
    split: Split | None = None
    gain: float = 0.0
    children: list["_Node"] = field(default_factory=list)

    @property
    def total(self) -> Array:
        return self.sums[0].sum(axis=0)


def grow_guided(sample: Sample, plan: Plan, seed: int, progress: Progress) -> Grown:
    """Its counts are of the real rows, and its values are the guide's. Without a guide it is a root."""
    features, target = sample.table.features, sample.target
    if (guide := guide_of(sample, seed, progress)) is None:
        return Grown(features, Shape.of([None]), sample.total, sample.total.rates(target))
    growth, dateless = _Growth(guide, sample, plan), guide.without_dates()
    # New rows lie beyond all of a table's dates, so a date is tested only if it says the most.
    if dateless and dateless is not guide and not (sample.outside or growth.starts_with_a_date):
        growth = _Growth(dateless, sample, plan)
    nodes = growth.nodes()
    shape, totals = Shape.of([node.split for node in nodes]), np.array([node.total for node in nodes])
    gains = np.array([node.gain for node in nodes])
    shape, kept = shape.pruned(
        _best_subtree(shape, gains - _LEAST_GAIN * gains.sum(), plan.limits.max_leaves)
    )
    weight, sums = totals[kept, WEIGHT], totals[kept, SCORES : SCORES + guide.scores.shape[1]]
    values = sums / (weight[:, None] if target.is_numeric else sums.sum(axis=1, keepdims=True))
    counts = counted_up(shape, sample.count(ends(shape, features, sample.table), shape.n_nodes), target)
    return Grown(features, shape, counts, monotone(shape, features, target, values, weight))


def _best_subtree(shape: Shape, gains: Array, most_leaves: int | None) -> Array:
    """The splits with the greatest sum of gains."""
    best: dict[int, list[tuple[float, tuple[int, ...]]]] = {}  # for a node, with 0 splits, 1 and so on
    for node in reversed(range(shape.n_nodes)):
        best[node] = [(0.0, ())]
        own = best[node]
        below = [best.pop(child) for child in shape.children(node)]
        for (i, left), (j, right) in product(*map(enumerate, below)) if below else ():
            option = gains[node] + left[0] + right[0], (node, *left[1], *right[1])
            if i + j + 1 == len(own):
                own.append(option)
            own[i + j + 1] = max(own[i + j + 1], option)
        del own[most_leaves or len(own) :]
    return np.isin(np.arange(shape.n_nodes), max(best[0])[1])


class _Growth:
    def __init__(self, guide: Guide, sample: Sample, plan: Plan) -> None:
        self.guide, self.plan, self.names, self.target = guide, plan, sample.table.names, sample.target
        real, scores = guide.real, guide.scores.astype(float)
        answers = real.y if self.target.is_numeric else real.y == self.target.followed
        n_scores = scores.shape[1]
        # The weight, the scores and three figures of the real rows, filled up to fours for `sums_by_code`.
        self.values = np.zeros((len(scores), (n_scores + 7) // 4 * 4))
        self.values[:, WEIGHT] = guide.weight
        self.values[:, SCORES : SCORES + n_scores] = guide.weight[:, None] * scores
        stands_for = real.weights / real.weights.mean() if len(real) < len(sample) else np.ones(len(real))
        self.values[: len(real), ROWS:] = np.column_stack(
            [stands_for * len(sample) / len(real), real.weights, real.weights * answers]
        )
        mean, followed = np.average(scores, axis=0, weights=guide.weight), self.target.followed
        measure, factors = arrays.VARIANCE, mean
        # Classes count equally, which ranks the rows better. An outside guide is copied as it is.
        if self.target.classes and sample.outside is None:
            measure, factors = plan.splitting.measure, 1 / mean.clip(1e-3 / n_scores) / n_scores
        self.judging = Judging(
            measure, factors, -1 if followed is None else followed, plan.splitting.min_leaf
        )
        self.divider = Divider(guide.columns, guide.codes)
        rows = np.arange(len(self.values))
        self.root = _Node(rows, self.divider.sums(self.values, rows), 0)

    @property
    def starts_with_a_date(self) -> bool:
        found = self._best(self.root)
        return bool(found and self.guide.columns[found[1]].is_a_day)

    def nodes(self) -> list[_Node]:
        """In breadth-first order."""
        waiting = list[tuple[float, int, int, _Node, int, Array]]()
        nodes = fresh = [self.root]
        for turn in range(round(_SPARE * (self.plan.limits.max_leaves or len(self.guide.real)))):
            for i, node in enumerate(fresh):
                if found := self._best(node):
                    heapq.heappush(waiting, (-found[0], turn, i, node, *found[1:]))
            if not waiting:
                break
            loss, _turn, _i, node, column, left = heapq.heappop(waiting)
            node.gain, fresh = -loss, self._divide(node, column, left)
        for node in nodes:  # it grows as it is walked
            nodes += node.children
        return nodes

    def _best(self, node: _Node) -> tuple[float, int, Array] | None:
        """The gain, the column, and the codes that go left."""
        total, limits = node.total, self.plan.limits
        if node.depth == limits.max_depth or total[ROWS] < limits.min_split:
            return None
        ways = self.divider.ways(node.sums, 1 if self.target.is_binary else len(self.judging.factors))
        gain, choice, column, place = best_split(ways.layout, ways.lines, self.judging)
        if gain <= limits.min_gain * total[WEIGHT]:
            return None
        weight = node.sums[column, :, REAL] @ ways.left_codes(choice, column, place, absent=False)
        return gain, column, ways.left_codes(choice, column, place, absent=2 * weight >= total[REAL])

    def _divide(self, node: _Node, column: int, left: Array) -> list[_Node]:
        goes_left, coarse = left[self.guide.codes[node.rows, column]], self.guide.columns[column]
        parts = node.rows[goes_left], node.rows[~goes_left]
        node.children = [_Node(rows, self.divider.sums(self.values, rows), node.depth + 1) for rows in parts]
        heaviest = int(node.children[1].total[REAL] > node.children[0].total[REAL])
        node.split = coarse.split(self.names.index(coarse.column.name), left, heaviest)
        return node.children
