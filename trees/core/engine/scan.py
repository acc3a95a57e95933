"""Finding the best cut in a sorted run of entries. This is where most of a fit's time goes."""

from typing import NamedTuple

from trees.core.engine.criteria import add, assign, cost, cost_of_sides, set_scale
from trees.core.engine.jit import inlined, tight
from trees.core.engine.layout import (
    GINI,
    KEY_SHIFT,
    MEMBER,
    ROWS,
    SUMS,
    VARIANCE,
    WEIGHT,
    Level,
    Work,
)
from trees.core.engine.tally import add_member
from trees.core.table import Array


class Terms(NamedTuple):
    """What a cut must meet."""

    measure: int
    centre: float
    min_side: float  # in rows
    tolerance: float  # a cut must beat the best so far by this, so the lowest of equals wins
    only: int  # take the cut just above this key and no other; negative to consider all


@tight
def scan(
    level: Level, run: Array, grouped: bool, terms: Terms, floor: float, work: Work
) -> tuple[float, int, int]:
    """The best gain above `floor`, the entries left of that cut (0 for no cut), and the cuts allowed.

    `work.left` starts with whatever lies left of every cut, and `work.total` has both sides.
    The entries' members are groups if `grouped`. The winner's left side is put in `work.best`.
    """
    if len(run) < 2 or run[0] >> KEY_SHIFT == run[-1] >> KEY_SHIFT:
        return floor, 0, 0
    set_scale(work.total, terms.measure, work.scale)
    if not grouped and len(work.total) <= SUMS + 2:
        return _scan_one_sum(level, run, terms, floor, work)
    left, total, scale = work.left, work.total, work.scale
    before, most = cost(total, terms.measure), total[ROWS] - terms.min_side
    best, position, allowed, previous = floor, 0, 0, run[0] >> KEY_SHIFT
    for i in range(len(run)):
        key = run[i] >> KEY_SHIFT
        if key != previous and terms.min_side <= left[ROWS] <= most:
            allowed += 1
            part, ceiling = left[WEIGHT] / total[WEIGHT], 0.0
            for k in range(SUMS, len(left)):
                ceiling += scale[k] * (left[k] - part * total[k]) ** 2
            if not ceiling <= best * left[WEIGHT] * (1 - part) and _wanted(terms, previous, key):
                gain = before - cost_of_sides(work, terms.measure)
                if gain > best + terms.tolerance:
                    best, position = gain, i
                    assign(work.best, left)
        if grouped:
            add(left, work.groups[run[i] & MEMBER], 1.0)
        else:
            add_member(left, level, run[i] & MEMBER, terms.centre)
        previous = key
    return best, position, allowed


@tight
def _scan_one_sum(level: Level, run: Array, terms: Terms, floor: float, work: Work) -> tuple[float, int, int]:
    """`scan` for two classes or a numeric target, whose running tally fits in registers."""
    total, target, weights, shares = work.total, level.target, level.weight, level.share
    whole, mean = total[WEIGHT], total[-1] / total[WEIGHT]
    scale = whole * (work.scale[-1] + (work.scale[SUMS] if len(total) > SUMS + 1 else 0.0))
    before, most = cost(total, terms.measure), total[ROWS] - terms.min_side
    exact = terms.measure in (GINI, VARIANCE)
    rows, weight, amount = work.left[ROWS], work.left[WEIGHT], work.left[-1]
    best, position, allowed, previous = floor, 0, 0, run[0] >> KEY_SHIFT
    best_left = (rows, weight, amount)
    for i in range(len(run)):
        key, member = run[i] >> KEY_SHIFT, run[i] & MEMBER
        can_cut = (key != previous) & (rows >= terms.min_side) & (rows <= most)
        allowed += can_cut
        ceiling, sides = scale * (amount - weight * mean) ** 2, weight * (whole - weight)
        if can_cut & (not ceiling <= best * sides) and sides > 0 and _wanted(terms, previous, key):
            if exact:
                gain = ceiling / sides
            else:
                _unfold(work.left, rows, weight, amount)
                gain = before - cost_of_sides(work, terms.measure)
            if gain > best + terms.tolerance:
                best, position, best_left = gain, i, (rows, weight, amount)
        step = weights[member] if len(weights) else 1.0
        rows += shares[member] if len(shares) else 1.0
        weight += step
        amount += step * (target[member] - terms.centre)
        previous = key
    if position:
        _unfold(work.best, *best_left)
    return best, position, allowed


@inlined
def _unfold(tally: Array, rows: float, weight: float, amount: float) -> None:
    tally[ROWS], tally[WEIGHT], tally[SUMS] = rows, weight, weight - amount
    tally[-1] = amount


@inlined
def _wanted(terms: Terms, below: int, above: int) -> bool:
    return terms.only < 0 or below <= terms.only < above
