"""Cuts where an outside model's scores jump. Trees have sharp steps, which cuts at quantiles would miss."""

from dataclasses import replace

import numpy as np

from trees.core.data.cuts import roundest_between
from trees.core.data.features import Kind
from trees.core.data.sample import Sample
from trees.core.data.table import Array
from trees.core.guide.coarse import ORDINARY, WIDTH, CoarseColumn

_PROBE = 20_000  # rows
_LEAVES = 64
_SLACK = 0.001  # the share of the rows that a cut may move in order to be rounder


def with_steps(columns: list[CoarseColumn], codes: Array, sample: Sample) -> list[CoarseColumn]:
    """With the cuts of an exact tree on the guide's scores, as far as each column has room."""
    from sklearn.tree import DecisionTreeRegressor  # slow to import

    step = 1 + len(sample) // _PROBE
    scores, table = sample.guide_scores[::step], sample.table

    def numbers(column: CoarseColumn, own: Array) -> Array:
        if column.column.kind is Kind.NUMBER:
            return table[column.column.name].amounts[::step].clip(-1e30, 1e30)
        return (np.bincount(own, scores[:, -1], WIDTH) / np.bincount(own, None, WIDTH).clip(1))[own]

    values = np.column_stack([*map(numbers, columns, codes[::step].T)])
    exact = DecisionTreeRegressor(max_leaf_nodes=_LEAVES, min_samples_leaf=5, random_state=0)
    nodes = exact.fit(values, scores, sample.weights[::step]).tree_
    return [
        _with_cuts(column, values[:, i], nodes.threshold[nodes.feature == i])
        if column.column.kind is Kind.NUMBER
        else column
        for i, column in enumerate(columns)
    ]


def _with_cuts(column: CoarseColumn, values: Array, cuts: Array) -> CoarseColumn:
    known = np.sort(values[~np.isnan(values)])
    places, slack = known.searchsorted(cuts, "right"), int(_SLACK * len(known))
    places = places[(places > 0) & (places < len(known))]
    if not len(places):
        return column
    low, high = known[(places - 1 - slack).clip(0)], known[(places + slack).clip(max=len(known) - 1)]
    # One that parts the rows as an earlier cut does would only be a second name for it.
    found, taken = [*column.cuts], {*known.searchsorted(column.cuts, "right")}
    for cut in roundest_between(low, high, Kind.NUMBER):
        if (place := known.searchsorted(cut, "right")) not in taken and len(found) < ORDINARY - 1:
            found.append(cut)
            taken.add(place)
    return replace(column, cuts=np.sort(found))
