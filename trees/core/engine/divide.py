"""Making the next level: members move to their children, and every column keeps its order."""

import numpy as np

from trees.core.data.table import Array
from trees.core.engine.arrays import MARGIN, MEMBER, ROWS, SUMS, UNDECIDED, WEIGHT, Level
from trees.core.engine.decide import Splits
from trees.core.engine.jit import inlined, kernel, tight
from trees.core.engine.machine import AHEAD, FAR_AHEAD, prefetch


@kernel
def move(level: Level, nodes: Array, splits: Splits, below: Level, places: Array) -> None:
    """Copy the nodes' members to their children, and note the place of each.

    An undecided member is shared out. Its parts come last in each child, and its "place" is
    how far from the end they are, as a negative number.
    """
    cursor, words, words_below = below.starts.copy(), level.codes.view(np.int64), below.codes.view(np.int64)
    n_words = np.uint64(0 if len(level.share) else words.shape[1])
    for node in nodes:
        first, stop, shared = splits.first_child[node], splits.first_child[node + 1], 0
        for member in range(np.uint64(level.starts[node]), np.uint64(level.starts[node + 1])):
            if splits.branch[member] == UNDECIDED:
                shared += 1
                places[member] = -shared
                for child in range(first, stop):
                    if splits.part[child] > MARGIN:
                        _copy(
                            level,
                            member,
                            below,
                            np.uint64(below.starts[child + 1] - shared),
                            splits.part[child],
                        )
            else:
                child = np.uint32(first + splits.branch[member])
                places[member] = place = np.uint64(cursor[child])
                _copy(level, member, below, place, np.float64(1.0))
                for word in range(n_words):
                    words_below[place, word] = words[member, word]
                cursor[child] += 1


@inlined
def _copy(level: Level, member: int, below: Level, place: int, part: float) -> None:
    below.row[place], below.target[place] = level.row[member], level.target[member]
    if len(level.weight):
        below.weight[place] = level.weight[member] * part
    if len(level.share):
        below.share[place] = level.share[member] * part


@kernel
def partition(
    level: Level, nodes: Array, splits: Splits, below: Level, places: Array, slots: Array, overruns: bool
) -> None:
    """Write some columns' entries for the next level. The two levels may share their array.

    If writing then `overruns` what is still to be read, each line is copied first.
    """
    largest = 0
    for node in nodes:
        largest = max(largest, level.starts[node + 1] - level.starts[node])
    spare, cursor = np.empty(largest + 1, np.int64), below.starts.copy()
    copy = np.empty(level.starts[-1] if overruns else 0, np.int64)
    for slot in slots:
        line = level.entries[slot]
        for i in range(len(copy)):
            copy[i] = line[i]
        line = copy if overruns else line
        for node in nodes:
            entries = line[level.starts[node] : level.starts[node + 1]]
            first, stop = splits.first_child[node], splits.first_child[node + 1]
            out = below.entries[slot]
            if stop - first == 2 and below.starts[stop] - below.starts[first] == len(entries):
                _in_two(entries, places, below.starts[first], below.starts[first + 1], spare, out)
            else:
                for child in range(first, stop):
                    cursor[child] = below.starts[child]
                _in_many(entries, places, splits, node, below.starts, cursor, spare, out)


@tight
def _in_two(entries: Array, places: Array, start: int, middle: int, spare: Array, out: Array) -> None:
    """Each entry is written to both sides and only one side advances, so there is no jump to mispredict."""
    left, right = np.uint64(start), np.uint64(0)
    last = np.uint64(len(entries) - 1)
    for i in range(np.uint64(len(entries))):
        prefetch(entries, np.int64(i) + FAR_AHEAD)
        prefetch(places, entries[min(i + np.uint64(AHEAD), last)] & MEMBER)
        place = np.int64(places[np.uint32(entries[i])])
        out[left] = spare[right] = entries[i] & ~MEMBER | place
        goes_right = np.uint64(place >= middle)
        left, right = left + np.uint64(1) - goes_right, right + goes_right
    rest = out[left : left + right]
    for k in range(len(rest)):
        rest[k] = spare[k]


@tight
def _in_many(
    entries: Array,
    places: Array,
    splits: Splits,
    node: int,
    starts: Array,
    cursor: Array,
    spare: Array,
    out: Array,
) -> None:
    first, stop = splits.first_child[node], splits.first_child[node + 1]
    for i in range(len(entries)):
        spare[i] = entries[i]
    for entry in spare[: len(entries)]:
        key, place = entry & ~MEMBER, places[entry & MEMBER]
        if place >= 0:
            child = first + splits.branch[entry & MEMBER]
            out[cursor[child]] = key | place
            cursor[child] += 1
        else:
            for child in range(first, stop):
                if splits.part[child] > MARGIN:
                    out[cursor[child]] = key | starts[child + 1] + place
                    cursor[child] += 1


@kernel
def summarise(level: Level, start: int, stop: int, numeric: bool) -> None:
    """Tally these nodes. The sums are compensated, so that the order of the rows leaves no trace."""
    lost = np.zeros(level.tallies.shape[1] + 1)
    for node in range(start, stop):
        members = slice(level.starts[node], level.starts[node + 1])
        tally, target = level.tallies[node], level.target[members]
        if len(level.weight) == 0 and not numeric:
            _count_classes(target, level.label[members], tally)
        elif len(target):
            _sum_up(level, node, numeric, lost)


@tight
def _count_classes(target: Array, label: Array, tally: Array) -> None:
    for i in range(len(label)):
        label[i] = np.int32(target[i])
    tally[ROWS] = tally[WEIGHT] = len(target)
    if len(tally) == SUMS + 2:
        second = 0
        for answer in target:
            second += answer > 0
        tally[SUMS], tally[SUMS + 1] = len(target) - second, second
    else:
        for answer in target:
            tally[SUMS + int(answer)] += 1


@tight
def _sum_up(level: Level, node: int, numeric: bool, lost: Array) -> None:
    tally, members = level.tallies[node], range(level.starts[node], level.starts[node + 1])
    first, same = level.target[level.starts[node]], True
    for member in members:
        weight, answer = level.weight[member] if len(level.weight) else 1.0, level.target[member]
        same &= answer == first
        _add(tally, lost, np.int64(ROWS), level.share[member] if len(level.share) else 1.0)
        _add(tally, lost, np.int64(WEIGHT), weight)
        _add(tally, lost, SUMS + (0 if numeric else int(answer)), weight * answer if numeric else weight)
    for k in range(len(tally)):
        tally[k], lost[k] = tally[k] + lost[k], 0.0
    if numeric:
        centre = first if same else tally[SUMS] / tally[WEIGHT]
        residue = squares = 0.0
        for member in members:
            weight, distance = (
                level.weight[member] if len(level.weight) else 1.0,
                level.target[member] - centre,
            )
            residue, squares = residue + weight * distance, squares + weight * distance * distance
        tally[SUMS], level.centre[node], level.squares[node] = residue, centre, squares


@inlined
def _add(sums: Array, lost: Array, k: int, value: float) -> None:
    """Knuth's two-sum: `lost` collects what each addition rounds away."""
    total = sums[k] + value
    taken = total - sums[k]
    lost[k] += (sums[k] - (total - taken)) + (value - taken)
    sums[k] = total
