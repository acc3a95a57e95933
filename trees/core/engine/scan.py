"""Finding the best cut in a sorted run of entries. This is where most of a fit's time goes."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from trees.core.data.table import Array
from trees.core.engine.arrays import (
    BLOCKS,
    GINI,
    KEY_SHIFT,
    MARGIN,
    MEMBER,
    ROWS,
    SUMS,
    VARIANCE,
    WEIGHT,
    Level,
    Work,
)
from trees.core.engine.criteria import add, assign, cost, cost_of_sides, set_scale
from trees.core.engine.jit import inlined, summing, tight
from trees.core.engine.machine import FAR_AHEAD, prefetch
from trees.core.engine.tally import add_member

_BLOCK = 2  # times the root of a run's length, which is how far chance strays: entries ruled out together
_REACH, _CUTS = -2, -1
_WORTH_BLOCKS = 512  # in a shorter run, chance alone keeps most blocks in play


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
    best, position, allowed = floor, 0, 0
    if len(run) < 2 or run[0] >> KEY_SHIFT == run[-1] >> KEY_SHIFT:
        return best, position, allowed
    set_scale(work.total, terms.measure, work.scale)
    step, is_long = len(run), not grouped and len(run) >= _WORTH_BLOCKS
    if is_long:
        step = max(int(_BLOCK * sqrt(len(run))), len(run) // BLOCKS + 1)
        best = _survey(level, run, step, terms, best, work)
    for start in range(0, len(run), step):
        block, previous = run[start : start + step], run[max(0, start - 1)] >> KEY_SHIFT
        if is_long and _passed_over(start // step, terms, best, work):
            place, cuts = 0, int(work.blocks[start // step, _CUTS])
        elif not grouped and len(work.total) <= SUMS + 2:
            best, place, cuts = _scan_one_sum(level, block, previous, terms, best, work)
        else:
            best, place, cuts = _scan_tallies(level, block, grouped, previous, terms, best, work)
        position, allowed = start + place - 1 if place else position, allowed + cuts
    return best, position, allowed


@tight
def _survey(level: Level, run: Array, step: int, terms: Terms, floor: float, work: Work) -> float:
    """Fill `work.blocks`, and raise the floor to just under the best cut between two blocks.

    The ceiling on a gain is a distance, squared, over the sides' weights (see `set_scale`). Within a block
    that distance cannot exceed its *reach*: half of its values at both ends plus the way between.
    """
    left, total, width = work.left, work.total, len(work.total)
    before, distance = cost(total, terms.measure), _distance(left, work)
    assign(work.blocks[0, :width], left)
    for start in range(0, len(run), step):
        stop, own, from_left = min(start + step, len(run)), work.blocks[start // step], sqrt(distance)
        way = _add_block(level, run[start:stop], terms.centre, work)
        distance = _distance(left, work)
        own[_REACH], own[_CUTS] = (
            (from_left + sqrt(distance) + way) / 2,
            _changes(run[max(0, start - 1) : stop]),
        )
        assign(work.blocks[start // step + 1, :width], left)
        is_cut = stop < len(run) and run[stop - 1] >> KEY_SHIFT != run[stop] >> KEY_SHIFT and terms.only < 0
        fits = terms.min_side + MARGIN / 2 <= left[ROWS] <= total[ROWS] - terms.min_side - MARGIN / 2
        if is_cut and fits and not distance <= floor * _sides(left, total):
            gain = before - cost_of_sides(work, terms.measure)
            floor = max(floor, gain - 1e-9 * abs(gain) - 4 * terms.tolerance)
    assign(left, work.blocks[0])
    return floor


@inlined
def _add_block(level: Level, block: Array, centre: float, work: Work) -> float:
    """To the left side. Gives the length of its way."""
    left, total = work.left, work.total
    if len(total) <= SUMS + 2:
        mean = total[-1] / total[WEIGHT]
        rows, weight, amount, way = (
            _count(level, block, mean) if len(level.label) else _sums(level, block, centre, mean)
        )
        _unfold(left, left[ROWS] + rows, left[WEIGHT] + weight, left[-1] + amount)
        return way * sqrt(_one_scale(work))
    weight, widest = left[WEIGHT], 0.0
    for entry in block:
        add_member(left, level, entry & MEMBER, centre)
    for k in range(SUMS, len(total)):
        widest = max(widest, work.scale[k])
    return (left[WEIGHT] - weight) * sqrt(2 * widest)


@inlined
def _passed_over(block: int, terms: Terms, best: float, work: Work) -> bool:
    """Move the left side past a block in which no cut is allowed, or all are and none can beat `best`."""
    left, after, total = work.blocks[block], work.blocks[block + 1], work.total
    least, most = terms.min_side, total[ROWS] - terms.min_side
    if after[ROWS] < least - MARGIN or left[ROWS] > most + MARGIN:
        left[_CUTS] = 0
    elif not (
        left[_REACH] ** 2 <= best * min(_sides(left, total), _sides(after, total))
        and least <= left[ROWS] <= after[ROWS] <= most
    ):
        return False
    assign(work.left, after)
    return True


@summing
def _sums(level: Level, block: Array, centre: float, mean: float) -> tuple[float, float, float, float]:
    """A block's rows, weight and one sum, and how far that sum travels about its proportional part."""
    rows = weight = amount = way = 0.0
    for i in range(len(block)):
        member = np.uint32(block[i])
        step, value = level.weight[member] if len(level.weight) else 1.0, level.target[member] - centre
        rows += level.share[member] if len(level.share) else 1.0
        weight, amount, way = weight + step, amount + step * value, way + step * abs(value - mean)
    return rows, weight, amount, way


@inlined
def _count(level: Level, block: Array, mean: float) -> tuple[float, float, float, float]:
    """`_sums`, from labels."""
    rows, amount = np.float64(len(block)), np.uint32(0)
    for i in range(len(block)):
        prefetch(block, i + FAR_AHEAD)
        amount += level.label[np.uint32(block[i])]
    return rows, rows, np.float64(amount), amount * (1 - mean) + (rows - amount) * mean


@inlined
def _changes(entries: Array) -> int:
    count = 0
    for i in range(len(entries) - 1):
        count += entries[i] >> KEY_SHIFT != entries[np.uint64(i + 1)] >> KEY_SHIFT
    return count


@inlined
def _scan_tallies(
    level: Level, block: Array, grouped: bool, previous: int, terms: Terms, best: float, work: Work
) -> tuple[float, int, int]:
    """Try the cut before each entry. Gives the best gain, its entry counted from 1, and the cuts allowed."""
    left, total, place, allowed = work.left, work.total, 0, 0
    before, most = cost(total, terms.measure), total[ROWS] - terms.min_side
    for i in range(len(block)):
        key = block[i] >> KEY_SHIFT
        if key != previous and terms.min_side <= left[ROWS] <= most:
            allowed += 1
            if not _distance(left, work) <= best * _sides(left, total) and _wanted(terms, previous, key):
                gain = before - cost_of_sides(work, terms.measure)
                if gain > best + terms.tolerance:
                    best, place = gain, i + 1
                    assign(work.best, left)
        if grouped:
            add(left, work.groups[block[i] & MEMBER], 1.0)
        else:
            add_member(left, level, block[i] & MEMBER, terms.centre)
        previous = key
    return best, place, allowed


@inlined
def _scan_one_sum(
    level: Level, block: Array, previous: int, terms: Terms, best: float, work: Work
) -> tuple[float, int, int]:
    """`_scan_tallies` for two classes or a numeric target, whose running tally fits in registers."""
    total, target, weights, shares = work.total, level.target, level.weight, level.share
    whole, mean, scale = total[WEIGHT], total[-1] / total[WEIGHT], total[WEIGHT] * _one_scale(work)
    exact, most = terms.measure in (GINI, VARIANCE), total[ROWS] - terms.min_side
    before = 0.0 if exact else cost(total, terms.measure)
    rows, weight, amount = best_left = work.left[ROWS], work.left[WEIGHT], work.left[-1]
    place = allowed = 0
    for i in range(len(block)):
        key, member = block[i] >> KEY_SHIFT, block[i] & MEMBER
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
                best, place, best_left = gain, i + 1, (rows, weight, amount)
        step = weights[member] if len(weights) else 1.0
        rows += shares[member] if len(shares) else 1.0
        weight += step
        amount += step * (target[member] - terms.centre)
        previous = key
    _unfold(work.left, rows, weight, amount)
    if place:
        _unfold(work.best, best_left[0], best_left[1], best_left[2])
    return best, place, allowed


@inlined
def _distance(left: Array, work: Work) -> float:
    """Squared and scaled, of a left side's sums from their proportional parts."""
    part, found = left[WEIGHT] / work.total[WEIGHT], 0.0
    for k in range(SUMS, len(left)):
        found += work.scale[k] * (left[k] - part * work.total[k]) ** 2
    return found


@inlined
def _sides(left: Array, total: Array) -> float:
    return left[WEIGHT] * (1 - left[WEIGHT] / total[WEIGHT])


@inlined
def _one_scale(work: Work) -> float:
    """With two classes, the first one's distance mirrors the second's."""
    return work.scale[-1] + (work.scale[SUMS] if len(work.total) > SUMS + 1 else 0.0)


@inlined
def _unfold(tally: Array, rows: float, weight: float, amount: float) -> None:
    tally[ROWS], tally[WEIGHT], tally[SUMS] = rows, weight, weight - amount
    tally[-1] = amount


@inlined
def _wanted(terms: Terms, below: int, above: int) -> bool:
    return terms.only < 0 or below <= terms.only < above
