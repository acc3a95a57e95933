"""Prefix counts, and the searches for cuts on them."""

from math import inf, log, sqrt

import numpy as np

from trees.core.data.table import Array
from trees.core.engine.binning.arrays import (
    EVENTS,
    GAIN_RATIO,
    GINI,
    IV,
    MDL,
    ROWS,
    SUMS,
    VARIANCE,
    WEIGHT,
    Goal,
)
from trees.core.engine.jit import inlined, kernel, tight

_NO_CUT, _STALE = 0, -1


@kernel
def accumulate(
    rows: Array,
    slots: Array,
    y: Array,
    weights: Array,
    numeric: bool,
    centre: float,
    event: int,
    prefix: Array,
) -> None:
    """Fill a zeroed `prefix`, given some rows and the slot of each. No weights means 1 each."""
    for i in range(len(rows)):
        edge, answer = slots[i] + 1, y[rows[i]] - centre
        weight = weights[rows[i]] if len(weights) else 1.0
        prefix[edge, ROWS] += 1
        prefix[edge, WEIGHT] += weight
        if numeric:
            prefix[edge, SUMS] += weight * answer
            prefix[edge, SUMS + 1] += weight * answer * answer
        else:
            prefix[edge, EVENTS] += answer == event
            prefix[edge, SUMS + int(answer)] += weight
    for edge in range(1, len(prefix)):
        for column in range(prefix.shape[1]):
            prefix[edge, column] += prefix[edge - 1, column]


@inlined
def _score(prefix: Array, low: int, high: int, goal: Goal) -> float:
    first = prefix[high, SUMS] - prefix[low, SUMS]
    if goal.measure == IV:
        second = prefix[high, SUMS + 1] - prefix[low, SUMS + 1]
        added = goal.correction if first == 0 or second == 0 else 0.0
        first, second = (first + added) / goal.first_total, (second + added) / goal.second_total
        return (first - second) * log(first / second)
    weight = prefix[high, WEIGHT] - prefix[low, WEIGHT]
    if goal.measure == VARIANCE:
        return first * (first / weight)
    score, per_weight = 0.0, 1 / weight
    for column in range(SUMS, prefix.shape[1]):
        part = prefix[high, column] - prefix[low, column]
        if goal.measure == GINI:
            score += part * (part * per_weight)
        elif part > 0:
            score += part * log(part * per_weight)
    return score


@inlined
def _large_enough(prefix: Array, low: int, high: int, goal: Goal) -> bool:
    return (
        prefix[high, ROWS] - prefix[low, ROWS] >= goal.min_rows
        and prefix[high, EVENTS] - prefix[low, EVENTS] >= goal.min_events
    )


@inlined
def _level(prefix: Array, low: int, high: int, goal: Goal) -> float:
    """The rate, signed so that it must not fall from one bin to the next."""
    if goal.trend == 0:
        return 0.0
    part = prefix[high, goal.followed] - prefix[low, goal.followed]
    return goal.trend * part / (prefix[high, WEIGHT] - prefix[low, WEIGHT])


@tight
def _pays_its_way(prefix: Array, low: int, cut: int, high: int, goal: Goal) -> bool:
    """Fayyad and Irani's test, in nats: the gain must exceed the cost of describing the cut."""
    gain, cost = 0.0, 0.0
    for start, end, sign in ((low, high, -1), (low, cut, 1), (cut, high, 1)):
        classes = 0
        for column in range(SUMS, prefix.shape[1]):
            classes += prefix[end, column] > prefix[start, column]
        score = _score(prefix, start, end, goal)
        gain += sign * score / goal.mean_weight
        cost -= sign * classes * score / (prefix[end, WEIGHT] - prefix[start, WEIGHT])
        if sign < 0:
            cost += classes * log(3.0) + log(1 - 2 * 3.0 ** -float(classes))  # ln(3^k - 2), for any k
    rows = (prefix[high, WEIGHT] - prefix[low, WEIGHT]) / goal.mean_weight
    return gain > log(max(rows - 1, 1.0)) + cost


@inlined
def _halves(prefix: Array, low: int, cut: int, high: int, floor: float, top: float, goal: Goal) -> float:
    """The two halves' scores. Their levels must stay between `floor` and `top`, or there is none."""
    if not (_large_enough(prefix, low, cut, goal) and _large_enough(prefix, cut, high, goal)):
        return -inf
    if goal.trend:
        left, right = _level(prefix, low, cut, goal), _level(prefix, cut, high, goal)
        if max(floor - left, left - right, right - top) > goal.rate_tie:
            return -inf
    return _score(prefix, low, cut, goal) + _score(prefix, cut, high, goal)


@inlined
def _ceiling(prefix: Array, low: int, first: int, last: int, high: int) -> float:
    """On the Gini gain of the cuts `first` to `last`: as if a class's rows there came first, or last."""
    weight, left = prefix[high, WEIGHT] - prefix[low, WEIGHT], prefix[first, WEIGHT] - prefix[low, WEIGHT]
    between, distance = prefix[last, WEIGHT] - prefix[first, WEIGHT], 0.0
    for column in range(SUMS, prefix.shape[1]):
        rate, own = (
            (prefix[high, column] - prefix[low, column]) / weight,
            prefix[last, column] - prefix[first, column],
        )
        lead = prefix[first, column] - prefix[low, column] - rate * left
        distance += max((lead + own * (1 - rate)) ** 2, (lead - (between - own) * rate) ** 2)
    return distance * weight / min(left * (weight - left), (left + between) * (weight - left - between))


@tight
def _best_cut(prefix: Array, low: int, high: int, floor: float, top: float, goal: Goal) -> tuple[int, float]:
    """The best edge in a bin, and its gain. For Gini, a few cuts first show which runs cannot hold it."""
    whole, weight = _score(prefix, low, high, goal), prefix[high, WEIGHT] - prefix[low, WEIGHT]
    best, best_gain, best_merit, reached = _NO_CUT, 0.0, 0.0, 0.0
    step = max(8, int(sqrt(high - low) / 3))
    for cut in range(low + 1, high if goal.measure == GINI else low, step):
        gain = _halves(prefix, low, cut, high, floor, top, goal) - whole
        reached = gain if reached < gain < inf else reached
    for first in range(low + 1, high, step):
        last = min(first + step, high) - 1
        fits = _large_enough(prefix, low, last, goal) and _large_enough(prefix, first, high, goal)
        if not fits or (
            reached and 0 <= _ceiling(prefix, low, first, last, high) < reached - 4 * goal.score_tie
        ):
            continue
        for cut in range(first, last + 1):
            gain = merit = _halves(prefix, low, cut, high, floor, top, goal) - whole
            if goal.measure == GAIN_RATIO:
                share = (prefix[cut, WEIGHT] - prefix[low, WEIGHT]) / weight
                merit = -gain / (share * np.log(share) + (1 - share) * np.log(1 - share))
            if merit > best_merit + goal.score_tie and goal.score_tie < gain < inf:
                best, best_gain, best_merit = cut, gain, merit
    if goal.measure == MDL and best != _NO_CUT and not _pays_its_way(prefix, low, best, high, goal):
        return _NO_CUT, 0.0
    return best, best_gain


@kernel
def grow(prefix: Array, goal: Goal) -> tuple[Array, float]:
    """The edges of a best-first tree's leaves, both ends included, and the tree's gain."""
    edges, cuts = np.zeros(goal.max_bins + 1, np.int64), np.zeros(goal.max_bins + 1, np.int64)
    gains = np.empty(goal.max_bins + 1)
    edges[1], cuts[0], n_bins, total = len(prefix) - 1, _STALE, 1, 0.0
    while n_bins < goal.max_bins:
        best = -1
        for i in range(n_bins):
            if cuts[i] == _STALE:
                floor = _level(prefix, edges[i - 1], edges[i], goal) if i > 0 else -inf
                top = _level(prefix, edges[i + 1], edges[i + 2], goal) if i + 1 < n_bins else inf
                cuts[i], gains[i] = _best_cut(prefix, edges[i], edges[i + 1], floor, top, goal)
            if cuts[i] != _NO_CUT and (best < 0 or gains[i] > gains[best] + goal.score_tie):
                best = i
        if best < 0:
            break
        for i in range(n_bins, best, -1):
            edges[i + 1], cuts[i], gains[i] = edges[i], cuts[i - 1], gains[i - 1]
        edges[best + 1], n_bins, total = cuts[best], n_bins + 1, total + gains[best]
        reach = abs(goal.trend)  # under a trend, a split narrows what its neighbours may do
        for i in range(max(0, best - reach), min(n_bins, best + 2 + reach)):
            cuts[i] = _STALE
    return edges[: n_bins + 1], total


# A *front* holds the ways to reach one edge with one number of bins that no other way beats on both
# counts: a higher score, and a lower level of the last bin. Both ascend along it.
_LEVEL, _SCORE, _START, _PARENT = range(4)


@inlined
def _reachable(front: Array, size: int, level: float) -> int:
    """How many of a front's ways end at or under this level."""
    while size > 0 and front[size - 1, _LEVEL] > level:
        size -= 1
    return size


@inlined
def _admit(front: Array, size: int, way: tuple[float, float, float, float], tie: float) -> int:
    """Put a way into a front unless it is beaten, dropping those it beats. Gives the new size."""
    at = end = _reachable(front, size, way[_LEVEL])
    if at > 0 and front[at - 1, _SCORE] >= way[_SCORE] - tie:
        return size
    if at > 0 and front[at - 1, _LEVEL] == way[_LEVEL]:
        at -= 1
    while end < size and front[end, _SCORE] < way[_SCORE] - tie:
        end += 1
    shift = at + 1 - end
    for i in range(size - end if shift else 0):
        source = size - 1 - i if shift > 0 else end + i
        for part in range(4):
            front[source + shift, part] = front[source, part]
    for part in range(4):
        front[at, part] = way[part]
    return size + shift


@kernel
def optimise(prefix: Array, candidates: Array, goal: Goal) -> tuple[Array, float]:
    """The best edges among the candidates (both ends are in both), and their score. Exact.

    Dynamic programming over fronts. With no trend every level is 0, and so a front holds one way.
    """
    n = len(candidates)
    fronts = np.empty((n, goal.max_bins + 1, n if goal.trend else 1, 4))
    sizes = np.zeros((n, goal.max_bins + 1), np.int64)
    fronts[0, 0, 0, _LEVEL], fronts[0, 0, 0, _SCORE], sizes[0, 0] = -inf, 0.0, 1
    for end in range(1, n):
        if end == n - 1 or _large_enough(prefix, candidates[end], candidates[-1], goal):
            _reach(prefix, candidates, end, fronts, sizes, goal)
    edges = np.zeros(goal.max_bins + 1, np.int64)
    n_bins, score = _trace(fronts, sizes, candidates, edges, goal.score_tie)
    return edges[: n_bins + 1], score


@tight
def _reach(prefix: Array, candidates: Array, end: int, fronts: Array, sizes: Array, goal: Goal) -> None:
    """Fill the fronts of one candidate, by trying every bin that ends there."""
    most = goal.max_bins - (end < len(candidates) - 1)
    for start in range(end):
        low, high = candidates[start], candidates[end]
        if not _large_enough(prefix, low, high, goal):
            break
        score, level = _score(prefix, low, high, goal), _level(prefix, low, high, goal)
        if not abs(score) < inf:  # a weight too small to show beside the others
            continue
        for before in range(most):
            front = fronts[start, before]
            parent = _reachable(front, sizes[start, before], level + goal.rate_tie) - 1
            if parent >= 0:
                way = (level, front[parent, _SCORE] + score, float(start), float(parent))
                size = sizes[end, before + 1]
                sizes[end, before + 1] = _admit(fronts[end, before + 1], size, way, goal.score_tie)


@tight
def _trace(fronts: Array, sizes: Array, candidates: Array, edges: Array, tie: float) -> tuple[int, float]:
    """Follow the best way back from the last edge. The fewest bins win a tie; one bin, if none is allowed."""
    end, n_bins, best = len(candidates) - 1, 1, -inf
    for count in range(1, sizes.shape[1]):
        if sizes[end, count] and fronts[end, count, sizes[end, count] - 1, _SCORE] > best + tie:
            n_bins, best = count, fronts[end, count, sizes[end, count] - 1, _SCORE]
    at = sizes[end, n_bins] - 1
    for count in range(n_bins, 0, -1):
        edges[count] = candidates[end]
        if count > 1:
            end, at = int(fronts[end, count, at, _START]), int(fronts[end, count, at, _PARENT])
    return n_bins, best
