"""Models whose splits the tests choose themselves."""

from math import inf, nan

import numpy as np
import pandas as pd

from tests import datasets
from trees.core.data.frames import table_of
from trees.core.data.roles import Roles
from trees.core.data.selection import select
from trees.core.engine.route import ends
from trees.core.engine.tree_structure import Shape, Split, counted_up
from trees.core.models.tree.model import Tree


def sample_of(data, target="y", **roles):
    return select(table_of(pd.DataFrame(data)), Roles(target=target, **roles)).sample


def tree_of(sample, splits):
    """The splits are breadth-first; leaves at the end may be left out."""
    n_nodes = 1 + sum(len(split.highs) for split in splits if split)
    shape, target = Shape.of([*splits, *[None] * (n_nodes - len(splits))]), sample.target
    features = tuple(column.feature for column in sample.table)
    counts = counted_up(shape, sample.count(ends(shape, features, sample.table), n_nodes), target)
    values = counts.rates(target)
    for node in np.flatnonzero(counts.rows == 0):
        values[node] = values[shape.parents[node]]
    answers = values[:, 0].copy() if target.is_numeric else target.vote(values)
    return Tree(
        features, target, shape, counts, values, answers, "variance" if target.is_numeric else "entropy"
    )


def cut(feature, at, blank=0):
    return Split(feature, (at, inf), blank, blank)


def each_category(feature, n_categories, heaviest=0):
    return Split(
        feature, (nan,) * n_categories, heaviest, heaviest, {float(i): i for i in range(n_categories)}
    )


def weather(name="play_ball", target="PlayBall"):
    """Quinlan's tree. Its columns are outlook, temperature, humidity and wind."""
    sample = sample_of(datasets.frame(name), target)
    names = sample.table.names
    outlook, humidity, wind = (names.index(n) for n in ("Outlook", "Humidity", "Wind"))
    return tree_of(
        sample, [each_category(outlook, 3, 1), None, each_category(wind, 2, 1), each_category(humidity, 2)]
    )


def staircase(depth):
    """Each split parts one value of x from the rest, on the left and the right by turns."""
    low, high, splits = 0, depth, []
    for level in range(depth):
        if level % 2:
            splits += [cut(0, low + 0.5)] if not splits else [cut(0, low + 0.5), None]
            low += 1
        else:
            splits += [cut(0, high - 0.5)] if not splits else [None, cut(0, high - 0.5)]
            high -= 1
    return tree_of(_alternating(depth + 1), splits)


def balanced(n_leaves, **roles):
    """One leaf for each value of x."""
    ranges, splits = [(0, n_leaves)], []
    for start, stop in ranges:
        middle = (start + stop) // 2
        splits.append(cut(0, middle - 0.5) if stop - start > 1 else None)
        ranges += [(start, middle), (middle, stop)] if splits[-1] else []
    return tree_of(_alternating(n_leaves, **roles), splits)


def _alternating(n_rows, **roles):
    return sample_of({"x": np.arange(n_rows), "y": np.arange(n_rows) % 2}, **roles)
