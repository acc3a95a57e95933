"""CART's split of a node's groups into two sets."""

import numpy as np

from trees.core.data.table import Array
from trees.core.engine.arrays import KEY_SHIFT, MEMBER, ROWS, SUMS, WEIGHT, Level, Work
from trees.core.engine.criteria import add, assign, clear, cost, cost_of_sides
from trees.core.engine.jit import inlined, tight
from trees.core.engine.scan import Terms, scan

EXHAUSTIVE = 12  # groups; 2,047 ways to divide them
NO_GAIN = -1e300


@tight
def best_subset(level: Level, n_groups: int, terms: Terms, luck: int, work: Work) -> float:
    """The gain of the best two sets. Sets `work.branch` and `work.best`; the first group goes left.

    With two classes or a numeric target the best sets are a cut in the order of the groups' means.
    With more classes, or if that cut leaves too few rows, all sets are tried up to EXHAUSTIVE groups.
    Beyond that, the best cut is taken from the orders by each class's share.
    """
    width, gain = len(work.total), NO_GAIN
    if luck >= 0:
        for group in range(n_groups):
            work.means[group] = scramble(luck + group + 1)
        lucky = Terms(terms.measure, terms.centre, terms.min_side, terms.tolerance, luck % (n_groups - 1))
        _sort(work, n_groups)
        return _cut_in_order(level, n_groups, lucky, gain, work)
    if width <= SUMS + 2 and n_groups > 3:
        unlimited = Terms(terms.measure, terms.centre, 0.0, terms.tolerance, terms.only)
        order_by_mean(work, np.int64(0), n_groups, width - 1)
        free = _cut_in_order(level, n_groups, unlimited, gain, work)
        if terms.min_side <= work.best[ROWS] <= work.total[ROWS] - terms.min_side:
            return free
    if n_groups <= EXHAUSTIVE:
        return _try_all(n_groups, terms, work)
    for k in range(SUMS if width > SUMS + 2 else width - 1, width):
        if width == SUMS + 1 or work.total[k] > 0:
            order_by_mean(work, np.int64(0), n_groups, k)
            gain = _cut_in_order(level, n_groups, terms, gain, work)
    return gain


@tight
def order_by_mean(work: Work, first: int, stop: int, k: int) -> None:
    """Put groups `first` to `stop`, counted from `first`, in `work.order`, in order of one sum's mean."""
    for i in range(stop - first):
        work.means[i] = work.groups[first + i, k] / work.groups[first + i, WEIGHT]
    _sort(work, stop - first)


@tight
def _sort(work: Work, count: int) -> None:
    """A stable argsort of `work.means`, by Shell's method, since numpy's would allocate."""
    order, gap = work.order[:count], 1
    for i in range(count):
        order[i] = i
    while gap < count // 3:
        gap = 3 * gap + 1
    while gap:
        for i in range(gap, count):
            moving, place = order[i], i
            while place >= gap and _comes_before(work.means, moving, order[place - gap]):
                order[place] = order[place - gap]
                place -= gap
            order[place] = moving
        gap //= 3


@inlined
def _comes_before(means: Array, one: int, other: int) -> bool:
    return means[one] < means[other] or (means[one] == means[other] and one < other)


@tight
def scramble(number: int) -> int:
    """A well-mixed non-negative number (SplitMix64), so that random cuts need no shared state."""
    bits = np.uint64(number) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(2)))


@tight
def _cut_in_order(level: Level, n_groups: int, terms: Terms, floor: float, work: Work) -> float:
    order = work.order[:n_groups]
    for i in range(len(order)):
        work.run[i] = i << KEY_SHIFT | order[i]
    clear(work.left)
    gain, position, _ = scan(level, work.run[: len(order)], np.bool_(True), terms, floor, work)
    if position:
        for i in range(len(order)):
            work.branch[work.run[i] & MEMBER] = i >= position
        flip = work.branch[0]
        for group in range(len(order)):
            work.branch[group] ^= flip
    return gain


@tight
def _try_all(n_groups: int, terms: Terms, work: Work) -> float:
    """In Gray code order, which moves one group at each step."""
    before, best, best_right, right = cost(work.total, terms.measure), NO_GAIN, 0, 0
    assign(work.left, work.total)
    for step in range(1, 1 << (n_groups - 1)):
        group = 1
        while not step >> (group - 1) & 1:
            group += 1
        right ^= 1 << group
        add(work.left, work.groups[group], -1.0 if right >> group & 1 else 1.0)
        if terms.min_side <= work.left[ROWS] <= work.total[ROWS] - terms.min_side:
            gain = before - cost_of_sides(work, terms.measure)
            if gain > best + terms.tolerance:
                best, best_right = gain, right
                assign(work.best, work.left)
    for group in range(n_groups):
        work.branch[group] = best_right >> group & 1
    return best
