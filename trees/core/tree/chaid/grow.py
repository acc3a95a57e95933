"""Growing a CHAID tree, the most significant split first."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from trees.core.base.i18n import _
from trees.core.base.progress import Progress
from trees.core.data.sample import Sample
from trees.core.data.table import Array
from trees.core.engine.grow import Grown, GrowthLimits
from trees.core.engine.tree_structure import Shape, Split, counted_up
from trees.core.tree.chaid.scales import Scale
from trees.core.tree.chaid.search import ChaidSearch, Testing


@dataclass(eq=False)
class _Node:
    rows: Array  # none once they have gone to its children
    depth: int
    split: Split | None = None
    children: list["_Node"] = field(default_factory=list)


def grow_chaid(
    scales: Sequence[Scale],
    sample: Sample,
    testing: Testing,
    limits: GrowthLimits,
    rows: Array | None,
    progress: Progress,
) -> Grown:
    """On the sample, or on the rows of it that a mask picks."""
    root = _Node(np.arange(len(sample)) if rows is None else np.flatnonzero(rows), 0)
    waiting, turns = list[tuple[float, int, _Node, Split, Array]](), count()
    fresh, leaves, searched = [root], 1, 0
    expected = len(root.rows) * min(limits.max_depth or 99, len(root.rows).bit_length())
    while fresh or waiting:
        for node in fresh:
            if _may_split(node, sample, testing, limits):
                progress(min(0.99, searched / expected), _("Testing the columns"))
                search, searched = ChaidSearch(scales, sample, node.rows, testing), searched + len(node.rows)
                if (best := search.winner) and best.split:
                    entry = best.log_adjusted, next(turns), node, best.split, search.branches(best)
                    heapq.heappush(waiting, entry)
        fresh = []
        if waiting:
            _log_p, _turn, node, split, branches = heapq.heappop(waiting)
            if leaves + len(split.highs) - 1 <= (limits.max_leaves or len(sample)):
                fresh, leaves = _divide(node, split, branches), leaves + len(split.highs) - 1
    return _grown(root, sample)


def _may_split(node: _Node, sample: Sample, testing: Testing, limits: GrowthLimits) -> bool:
    if node.depth == limits.max_depth or len(node.rows) < max(limits.min_split, 2 * testing.min_leaf):
        return False
    return bool(np.ptp(sample.y[node.rows]))


def _divide(node: _Node, split: Split, branches: Array) -> list[_Node]:
    parts = np.split(node.rows[np.argsort(branches, kind="stable")], np.bincount(branches).cumsum()[:-1])
    node.split, node.rows = split, np.zeros(0, np.intp)
    node.children = [_Node(rows, node.depth + 1) for rows in parts]
    return node.children


def _grown(root: _Node, sample: Sample) -> Grown:
    nodes = [root]
    for node in nodes:
        nodes += node.children
    shape, rows = Shape.of([node.split for node in nodes]), [node.rows for node in nodes]
    ends = np.repeat(np.arange(len(nodes)), [*map(len, rows)])
    at_leaves = sample.bare.take(np.concatenate(rows)).count(ends, len(nodes))
    counts = counted_up(shape, at_leaves, sample.target)
    return Grown(sample.table.features, shape, counts, counts.rates(sample.target))
