"""The isolation forest (Liu, Ting and Zhou, 2008): a row that few random cuts set apart is unusual.

It cuts clues, not raw columns, so noise has no say. A clue is cut as often as its range is wide, so a row
that is far out is isolated sooner than one that is just out.
"""

from collections import deque
from collections.abc import Sequence
from math import inf

import numpy as np
import scipy

from trees.core.base.progress import Progress, silent
from trees.core.data.features import Kind
from trees.core.data.table import Array, Column, Table
from trees.core.engine.route import ends
from trees.core.engine.tree_structure import Shape, Split
from trees.core.unusual.clues import Clue
from trees.core.unusual.tails import USUAL_Z

_TREES = 200
_SAMPLE, _ORDINARY = 128, 2_500  # the rows with a clue in each tree, and those without
_DEEPEST = 24
_FARTHEST_Z = 30
_BLOCK = 50_000  # rows


def usual_path(rows: Array | int) -> Array:
    """The cuts that it takes on average to isolate one of so many rows: c(n)."""
    rows = np.maximum(rows, 1)
    return 2 * (scipy.special.digamma(rows) + np.euler_gamma) - 2 * (rows - 1) / rows


def isolation_tree(points: Array, ordinary: int, random: np.random.Generator) -> tuple[Shape, Array]:
    """Of [row, clue], and of `ordinary` more rows at 0. Also gives the path length that ends at each node."""
    points = np.vstack([np.zeros(points.shape[1]), points])
    splits, sizes, waiting = list[Split | None](), list[int](), deque([(points, 0)])
    while waiting:
        here, depth = waiting.popleft()
        sizes.append(len(here) if here[0].any() else len(here) - 1 + ordinary)
        low, high = here.min(axis=0), here.max(axis=0)
        reach = (high - low).cumsum()
        if depth == _DEEPEST or not reach[-1]:
            splits.append(None)
            continue
        clue = int(np.searchsorted(reach, random.random() * reach[-1], side="right"))
        cut = min(random.uniform(low[clue], high[clue]), np.nextafter(high[clue], -inf))
        splits.append(Split(clue, (cut, inf), 0, 0))
        left = here[:, clue] <= cut
        waiting.extend((here[side], depth + 1) for side in (left, ~left))
    shape = Shape.of(splits)
    return shape, shape.depths + usual_path(np.array(sizes))


def forest_scores(clues: Sequence[Clue], n_rows: int, seed: int, progress: Progress = silent) -> Array:
    """From 0 to 1, the highest for the most unusual. Rows without a clue all have the lowest."""
    rows, places = np.unique(np.concatenate([clue.rows for clue in clues]), return_inverse=True)
    owners = np.repeat(np.arange(len(clues)), [len(clue.rows) for clue in clues])
    far = np.log(np.concatenate([clue.z for clue in clues]).clip(1.1 * USUAL_Z, _FARTHEST_Z) / USUAL_Z)
    # The last point stands for all the rows without a clue.
    points = scipy.sparse.csr_array((far, (places, owners)), shape=(len(rows) + 1, len(clues)))
    farthest, random, trees = points.argmax(axis=0), np.random.default_rng(seed), []
    for number in range(_TREES):
        progress(number / _TREES, "")
        # Each clue's farthest row is always there, or a clue of few rows would seldom be cut.
        drawn = np.union1d(random.choice(len(rows), min(_SAMPLE, len(rows)), replace=False), farthest)
        trees.append(isolation_tree(points[drawn].toarray(), _ORDINARY, random))
    paths = np.zeros(len(rows) + 1)
    for start in range(0, len(paths), _BLOCK):
        block = points[start : start + _BLOCK].toarray(order="F")
        table = Table.of(Column(str(i), Kind.NUMBER, values) for i, values in enumerate(block.T))
        features = table.features
        paths[start : start + _BLOCK] = sum(lengths[ends(shape, features, table)] for shape, lengths in trees)
    found = 2 ** (-paths / _TREES / usual_path(_SAMPLE + _ORDINARY))
    scores = np.full(n_rows, found[-1])
    scores[rows] = np.maximum(found[:-1], found[-1] + 1e-4)
    return scores
