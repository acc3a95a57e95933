"""Kernels for pessimistic pruning: estimated errors, and fractional rows sent through a subtree."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from trees.core.data.table import Array
from trees.core.engine.arrays import MARGIN
from trees.core.engine.decide import to_shares
from trees.core.engine.jit import inner, kernel, tight
from trees.core.engine.route import branch_of
from trees.core.engine.tree_structure import LEAF, Shape


class Pessimism(NamedTuple):
    confidence: float
    z: float  # the normal quantile of 1 - confidence


class Training(NamedTuple):
    values: Array  # [column, row]
    answers: Array
    n_classes: int


@tight
def _upper_bound(weight: float, errors: float, pessimism: Pessimism) -> float:
    if errors + 0.5 >= weight:
        return max(weight, errors)
    z, rate = pessimism.z, (errors + 0.5) / weight
    spread = z * sqrt(rate * (1 - rate) / weight + z * z / (4 * weight * weight))
    return weight * (rate + z * z / (2 * weight) + spread) / (1 + z * z / weight)


@tight
def _estimate(sums: Array, pessimism: Pessimism) -> float:
    weight = majority = 0.0
    for amount in sums:
        weight, majority = weight + amount, max(majority, amount)
    errors = weight - majority
    if weight <= MARGIN:
        return 0.0
    if errors >= 1:
        return _upper_bound(weight, errors, pessimism)
    # The normal approximation fails below one error, so interpolate from the exact bound at none.
    at_none = weight * (1 - pessimism.confidence ** (1 / weight))
    return errors + at_none + errors * (_upper_bound(weight, 1.0, pessimism) - 1 - at_none)


@kernel
def estimate_errors(sums: Array, pessimism: Pessimism, errors: Array) -> None:
    """The errors to expect from each node as a leaf, given its class weights."""
    for node in range(len(sums)):
        errors[node] = _estimate(sums[node], pessimism)


@inner
def _share_out(
    shape: Shape, test: int, training: Training, rows: Array, weights: Array
) -> tuple[Array, Array, Array, Array]:
    n_branches = np.int64(shape.first_child[test + 1] - shape.first_child[test])
    values, branches = training.values[shape.feature[test]], np.empty(len(rows), np.int64)
    parts, starts, blanks = np.zeros(n_branches), np.zeros(n_branches + 1, np.int64), 0
    for i in range(len(rows)):
        if np.isnan(values[rows[i]]):
            branches[i] = -1
            blanks += 1
        else:
            branches[i] = branch_of(shape, test, values[rows[i]])
            parts[branches[i]] += weights[i]
            starts[branches[i] + 1] += 1
    to_shares(parts)
    for branch in range(n_branches):
        starts[branch + 1] += starts[branch] + (blanks if parts[branch] > MARGIN else 0)
    cursor, sums = starts.copy(), np.zeros((n_branches, training.n_classes))
    rows_below, weights_below = np.empty(starts[-1], np.int64), np.empty(starts[-1])
    for i in range(len(rows)):
        blank = branches[i] < 0
        for branch in range(0 if blank else branches[i], n_branches if blank else branches[i] + 1):
            if not blank or parts[branch] > MARGIN:
                weight = weights[i] * parts[branch] if blank else weights[i]
                rows_below[cursor[branch]], weights_below[cursor[branch]] = rows[i], weight
                sums[branch, training.answers[rows[i]]] += weight
                cursor[branch] += 1
    return rows_below, weights_below, starts, sums


@kernel
def share_out(
    shape: Shape, test: int, training: Training, rows: Array, weights: Array
) -> tuple[Array, Array, Array, Array]:
    """Divide rows by a node's test: the rows and weights by branch, where each starts, and its sums."""
    return _share_out(shape, test, training, rows, weights)


@kernel
def trial_errors(
    shape: Shape,
    tests: Array,
    node: int,
    training: Training,
    rows: Array,
    weights: Array,
    pessimism: Pessimism,
) -> float:
    """The estimated errors if these rows went through a node's subtree. `tests` has each node's test."""
    errors, waiting = 0.0, [(tests[node], rows, weights)]
    while waiting:
        test, rows, weights = waiting.pop()
        rows, weights, starts, sums = _share_out(shape, test, training, rows, weights)
        for branch in range(len(sums)):
            below, part = tests[shape.first_child[test] + branch], slice(starts[branch], starts[branch + 1])
            if below == LEAF:
                errors += _estimate(sums[branch], pessimism)
            elif starts[branch] < starts[branch + 1]:
                waiting.append((below, rows[part], weights[part]))
    return errors
