"""Each column's best split at a node."""

from math import log2
from typing import NamedTuple

import numpy as np

from trees.core.data.table import Array
from trees.core.engine.arrays import (
    ENTROPY,
    KEY_SHIFT,
    MARGIN,
    NOISE,
    ROWS,
    SUMS,
    UNDECIDED,
    VARIANCE,
    WEIGHT,
    Columns,
    Level,
    Splitting,
    Work,
)
from trees.core.engine.criteria import add, assign, clear, cost, cost_of_sides, x_log_x
from trees.core.engine.grouping import best_grouping
from trees.core.engine.jit import inlined, tight
from trees.core.engine.scan import Terms, scan
from trees.core.engine.subsets import NO_GAIN, best_subset, order_by_mean, scramble
from trees.core.engine.tally import tally_codes, tally_entries


class Values(NamedTuple):
    """A column at a node: a run of ordinary numbers, then groups `first` to `stop` that have no order."""

    run: Array
    grouped: bool  # the run's members are the groups before `first`
    first: int
    stop: int
    n_ordinary: int
    blank_key: int
    categorical: bool


class Found(NamedTuple):
    """A split. The branches of the groups that have no order are left in `Work.branch`."""

    gain: float  # the fall in the node's impurity; NO_GAIN if the column cannot be split
    information: float  # the split information, where the splitting compares ratios
    branches: int
    position: int  # the entries of the run left of the cut; 0 if the run is not cut


@tight
def gather(columns: Columns, level: Level, node: int, column: int, place: int, work: Work) -> Values:
    """A counted column has been tallied at this `place` in `work.by_code`."""
    n_ordinary, slot = columns.n_ordinary[column], columns.slot[column]
    blank_key = n_ordinary + columns.n_special[column]
    categorical = columns.categorical[column]
    unordered = 0 if categorical else n_ordinary
    if columns.counted[column]:
        stop, first = (
            tally_codes(level, node, slot, work.by_code[place], blank_key + 1, work),
            0,
        )
        while first < stop and work.keys[first] < unordered:
            work.run[first] = work.keys[first] << KEY_SHIFT | first
            first += 1
        return Values(work.run[:first], True, first, stop, n_ordinary, blank_key, categorical)
    entries = level.entries[slot][level.starts[node] : level.starts[node + 1]]
    end = _count_below(entries, unordered)
    stop = tally_entries(level, node, entries[end:], work)
    return Values(entries[:end], False, np.int64(0), stop, n_ordinary, blank_key, categorical)


@inlined
def _count_below(entries: Array, key: int) -> int:
    """How many of the sorted entries have a lower key. Mostly all do, so the last is tried first."""
    low, high, middle = 0, len(entries), len(entries) - 1
    while low < high:
        if entries[middle] >> KEY_SHIFT < key:
            low = middle + 1
        else:
            high = middle
        middle = (low + high) >> 1
    return low


@inlined
def tolerance(level: Level, node: int, splitting: Splitting) -> float:
    """Gains of one node that are closer than this are equal."""
    if splitting.measure == VARIANCE:
        return NOISE * level.squares[node] / level.tallies[node, WEIGHT]
    return MARGIN if splitting.quinlan else NOISE


@tight
def best_split(
    level: Level, node: int, column: int, values: Values, splitting: Splitting, to_beat: float, work: Work
) -> Found:
    """A two-way cut that gains clearly less than `to_beat` may go unreported, which saves much work."""
    weight, run = level.tallies[node, WEIGHT], values.run
    assign(work.total, level.tallies[node])
    luck = only = -1
    if splitting.seed >= 0:
        luck = scramble(scramble(splitting.seed + node) + column)
        if len(run) and run[-1] >> KEY_SHIFT > run[0] >> KEY_SHIFT:
            only = (run[0] >> KEY_SHIFT) + luck % ((run[-1] >> KEY_SHIFT) - (run[0] >> KEY_SHIFT))
    close = weight * tolerance(level, node, splitting)
    terms = Terms(splitting.measure, level.centre[node], splitting.min_leaf - MARGIN, close, only)
    if splitting.multiway:
        return _multiway(level, values, splitting, terms, work)
    gain, position = NO_GAIN, 0
    floor = max(NO_GAIN, to_beat * weight * (1 - 1e-9) - 4 * close)
    if len(run) and values.stop == values.first:
        clear(work.left)
        gain, position, _ = scan(level, run, values.grouped, terms, floor, work)
        gain = gain if position else NO_GAIN
    elif len(run):
        gain, position = _cut_in_two(level, values, terms, floor, work)
    elif values.stop > 1:
        gain = best_subset(level, values.stop, terms, luck, work)
    if gain == NO_GAIN:
        return Found(NO_GAIN, 0.0, 0, 0)
    part = work.best[WEIGHT] / weight
    return Found(
        gain / weight, -x_log_x(part) - x_log_x(1 - part) if splitting.by_ratio else 0.0, 2, position
    )


@tight
def _cut_in_two(level: Level, values: Values, terms: Terms, floor: float, work: Work) -> tuple[float, int]:
    """Cut the run, with blanks and special codes on whichever side suits them."""
    run, n_apart = values.run, values.stop - values.first
    order_by_mean(work, values.first, values.stop, len(work.total) - 1)
    order = work.order[:n_apart]
    best, best_position, best_choice, best_weight = floor, 0, 0, 0.0
    for choice in range(2 * n_apart):
        for whole_run in (False, True):
            _place(values.first, order, choice, whole_run, work)
            if whole_run:
                gain, position = _gain_as_placed(terms, work), len(run)
            else:
                gain, position, _ = scan(level, run, values.grouped, terms, best - 2 * terms.tolerance, work)
            lower = gain >= best - terms.tolerance and position < best_position
            if position and (gain > best + terms.tolerance or lower):
                best, best_position, best_choice, best_weight = gain, position, choice, work.best[WEIGHT]
    _place(values.first, order, best_choice, np.bool_(False), work)
    work.best[WEIGHT] = best_weight
    return best if best_position else NO_GAIN, best_position % len(run)


@tight
def _place(first: int, order: Array, choice: int, whole_run: bool, work: Work) -> None:
    """Give sides to the groups apart from the run, and tally the left side with or without the run.

    In order of their means, those that are best put left are the first few or the last few.
    """
    clear(work.left)
    if whole_run:
        assign(work.left, work.total)
    for i in range(len(order)):
        goes_right = choice - len(order) <= i < choice
        work.branch[first + order[i]] = goes_right
        if goes_right == whole_run:
            add(work.left, work.groups[first + order[i]], -1.0 if whole_run else 1.0)


@tight
def _gain_as_placed(terms: Terms, work: Work) -> float:
    if not terms.min_side <= work.left[ROWS] <= work.total[ROWS] - terms.min_side:
        return NO_GAIN
    assign(work.best, work.left)
    return cost(work.total, terms.measure) - cost_of_sides(work, terms.measure)


@tight
def _multiway(level: Level, values: Values, splitting: Splitting, terms: Terms, work: Work) -> Found:
    """A branch for each category, or two for a cut and one for each special code. Blanks are left out."""
    weight, stop, blank = work.total[WEIGHT], values.stop, 0.0
    if stop > values.first and work.keys[stop - 1] == values.blank_key:
        stop -= 1
        blank, work.branch[stop] = work.groups[stop, WEIGHT], UNDECIDED
        add(work.total, work.groups[stop], -1.0)
    if splitting.grouping and values.categorical:
        gain, information, branches = best_grouping(stop, blank, terms, work)
        return Found(gain / weight if branches else NO_GAIN, information / weight, branches, 0)
    gain, spread, large, small = cost(work.total, splitting.measure), x_log_x(blank), 0, 0
    for group in range(values.first, stop):
        add(work.total, work.groups[group], -1.0)
    position, penalty, parts = 0, 0.0, stop
    if len(values.run):
        position, penalty = _cut_known(level, values, splitting, terms, work)
        assign(work.groups[parts], work.total)
        parts += 1
        if position:
            add(work.groups[parts - 1], work.best, -1.0)
            assign(work.groups[parts], work.best)
            parts += 1
    for part in range(values.first, parts):
        tally = work.groups[part]
        gain -= cost(tally, splitting.measure)
        spread += x_log_x(tally[WEIGHT])
        large += tally[ROWS] >= terms.min_side
        small += tally[ROWS] < terms.min_side
    if large < 2 or (small and not splitting.quinlan):
        return Found(NO_GAIN, 0.0, 0, 0)
    # Categories are branches by their keys. Special codes follow the one or two ordinary branches.
    is_number = len(values.run) > 0 or work.keys[values.first] >= values.n_ordinary
    shift = 1 + (position > 0) - values.n_ordinary if is_number else 0
    for group in range(values.first, stop):
        work.branch[group] = work.keys[group] + shift
    gain = 0.0 if splitting.quinlan and abs(gain) <= MARGIN else gain - penalty
    return Found(gain / weight, (x_log_x(weight) - spread) / weight, values.blank_key + shift, position)


@tight
def _cut_known(
    level: Level, values: Values, splitting: Splitting, terms: Terms, work: Work
) -> tuple[int, float]:
    """Cut the ordinary numbers alone. Also gives C4.5's charge for having had a choice of cuts."""
    clear(work.left)
    if not splitting.quinlan:
        return scan(level, values.run, values.grouped, terms, NO_GAIN, work)[1], 0.0
    side = max(splitting.min_leaf, min(25.0, 0.1 * work.total[ROWS] / (len(work.total) - SUMS)))
    terms = Terms(terms.measure, terms.centre, side - MARGIN, terms.tolerance, terms.only)
    gain, position, allowed = scan(level, values.run, values.grouped, terms, 0.0, work)
    penalty = log2(allowed) if position and splitting.measure == ENTROPY else 0.0
    return (position, penalty) if gain - penalty > terms.tolerance else (0, 0.0)
