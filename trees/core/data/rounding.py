"""Moving cuts to round numbers, for bins, trees and rules alike. Answers have no say in it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from math import inf, isfinite

import numpy as np

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.conditions import Conjunction, Span
from trees.core.data.cuts import roundest_between
from trees.core.data.features import Feature, Kind
from trees.core.data.table import Array, Table

USUAL_SHARE, MOST_SHARE = 0.05, 0.25
NewCuts = Mapping[tuple[str, float], float]  # by column and old cut


@dataclass(frozen=True, eq=False)
class Place:
    """Where a model has cuts of one column, such as a node or a condition."""

    feature: Feature
    cuts: Array  # ascending
    values: Array  # of the rows that get there, with NaN for blanks and special codes


@dataclass(frozen=True)
class Move:
    feature: Feature
    old: float
    new: float
    rows: int  # that cross it


def leeway(cuts: Array, values: Array, rows: Array, most: Array | float) -> tuple[Array, Array]:
    """For each cut, the [low, high) within which at most `most` rows cross it.

    `values` ascend. `rows` has the rows before each of them, and then all.
    """
    before = rows[np.searchsorted(values, cuts, side="right")]
    # An interval gives up less than half of its rows at each end.
    spare = (np.diff([0, *before, rows[-1]]) - 1).clip(0) // 2
    first = np.searchsorted(rows, before - np.minimum(most, spare[:-1]))
    last = np.searchsorted(rows, before + np.minimum(most, spare[1:]), side="right") - 1
    ends = np.concatenate([[np.nan], values, [np.nan]])  # a cut stays on a side that has no row
    return np.fmin(ends[first], cuts), np.fmax(ends[last + 1], np.nextafter(cuts, inf))


def roundest_in_order(cuts: Array, low: Array, high: Array, kind: Kind, apart: Iterable[Span]) -> list[float]:
    """Each of the ascending cuts within its [low, high). None passes another; pairs `apart` never meet."""
    high, below = high.copy(), defaultdict[float, list[int]](list)
    for lower, upper in apart:
        i = int(np.searchsorted(cuts, lower))
        high[i] = min(high[i], upper)
        below[upper].append(i)
    high = np.minimum.accumulate(high[::-1])[::-1]
    found: list[float] = []
    for i, cut in enumerate(cuts.tolist()):
        floor = max([low[i], *found[-1:], *(np.nextafter(found[j], inf) for j in below[cut])])
        near = np.array([max(cut, floor)])
        found.append(roundest_between(np.array([floor]), high[i : i + 1], kind, near).item())
    return found


def moves_of(
    places: Iterable[Place],
    conjunctions: Iterable[Conjunction],
    table: Table,
    share: float,
    groups_with: Callable[[NewCuts], Array],
) -> list[Move]:
    """Round a model whose groups have these conjunctions, and that puts the table's rows in `groups_with`.

    At each place, at most `share` of the rows on a cut's smaller side cross it. Equal cuts stay equal, and
    no group is emptied.
    """
    if not 0 <= share <= MOST_SHARE:
        message = _("The share of rows that may cross a cut must be from 0 to {most}, not {share}.")
        raise RulewoodError(message.format(most=MOST_SHARE, share=share))
    columns: dict[str, _ColumnCuts] = {}
    for place in places:
        columns.setdefault(place.feature.name, _ColumnCuts(place.feature)).add(place, share)
    for condition in (condition for conjunction in conjunctions for condition in conjunction):
        if condition.span and all(map(isfinite, condition.span)):
            columns[condition.column].apart.add(condition.span)
    before, staying = groups_with({}), np.zeros(0, np.intp)
    groups, first_rows = np.unique(before, return_index=True)
    while True:
        moves = [move for column in columns.values() for move in column.moves(table, staying)]
        after = groups_with(new_cuts(moves))
        # Each cut is within its leeway, but several together can do more. Then rows are held in place.
        strayed = first_rows[~np.isin(groups, after)] if share else np.flatnonzero(after != before)
        if not len(strayed):
            return moves
        staying = np.append(staying, strayed)


def new_cuts(moves: Iterable[Move]) -> NewCuts:
    return {(move.feature.name, move.old): move.new for move in moves}


class _ColumnCuts:
    """One column's cuts in all their places."""

    def __init__(self, feature: Feature) -> None:
        self.feature, self.apart = feature, set[Span]()
        self.leeways: dict[float, Span] = {}
        self.nearby = defaultdict[float, list[Array]](list)  # the values that each cut might cross

    def add(self, place: Place, share: float) -> None:
        values = np.sort(place.values[~np.isnan(place.values)])
        sizes = np.diff([0, *np.searchsorted(values, place.cuts, side="right"), len(values)])
        most = share * np.minimum(sizes[:-1], sizes[1:])
        lows, highs = leeway(place.cuts, values, np.arange(len(values) + 1), most)
        for cut, low, high in zip(place.cuts.tolist(), lows, highs, strict=True):
            so_far = self.leeways.get(cut, (low, high))
            self.leeways[cut] = max(low, so_far[0]), min(high, so_far[1])
            self.nearby[cut].append(values[(values > low) & (values < high)])

    def moves(self, table: Table, staying: Array) -> list[Move]:
        """No cut crosses a row that is staying."""
        cuts = np.array(sorted(self.leeways))
        low, high = np.array([self.leeways[cut] for cut in cuts]).T
        held = table[self.feature.name].take(staying).coded_as(self.feature)
        held = np.unique([-inf, inf, *held[~np.isnan(held)]])
        above = np.searchsorted(held, cuts, side="right")
        low, high = np.maximum(low, held[above - 1]), np.minimum(high, held[above])
        pairs = zip(
            cuts.tolist(), roundest_in_order(cuts, low, high, self.feature.kind, self.apart), strict=True
        )
        return [Move(self.feature, old, new, self._crossing(old, new)) for old, new in pairs if old != new]

    def _crossing(self, old: float, new: float) -> int:
        values = np.concatenate(self.nearby[old])
        return int(np.count_nonzero((values <= old) != (values <= new)))
