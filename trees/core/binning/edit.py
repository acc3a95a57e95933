"""Edits by hand. Each gives a new Binning, counted from the column's Tally, and obeys no limit."""

from collections.abc import Iterable
from dataclasses import replace
from enum import Enum

import numpy as np

from trees.core.binning.layout import Layout
from trees.core.binning.rounding import round_cuts
from trees.core.binning.tally import Tally
from trees.core.bins import Binning
from trees.core.errors import RulewoodError, counted, unknown


class Unlisted(Enum):
    """What can be moved besides a category or a special code."""

    BLANKS = "blanks"
    NEW_CATEGORIES = "new categories"


def cuts_of(binning: Binning) -> list[float]:
    """Ascending; cut i lies between bins i and i + 1. Categories have none."""
    return Layout.of(binning).cuts.tolist()


def set_cuts(binning: Binning, tally: Tally, cuts: Iterable[float]) -> Binning:
    """Replace the cuts, sorted and without repeats.

    With as many cuts as before, every bin keeps its name and what was merged into it. Otherwise a name
    lasts while its interval does, and what was merged follows most of its bin's rows.
    """
    old, new = _layout(binning), Layout.of_cuts(binning.feature, cuts)
    if len(new.cuts) == len(old.cuts):
        return _counted(replace(old, cuts=new.cuts), binning, tally)
    intervals = old.homes[: old.n_ordinary_slots]
    heirs = np.arange(old.n_bins) + new.n_ordinary_slots
    heirs[intervals] = _heirs(old, new, tally)
    spans = [condition.span for condition in new.conditions]
    names = {
        int(heirs[i]): name
        for i, name in old.names.items()
        if i not in intervals or old.conditions[i].span == spans[heirs[i]]
    }
    homes = np.append(np.arange(new.n_ordinary_slots), heirs[old.homes[old.n_ordinary_slots :]])
    return _counted(replace(new, homes=homes, names=names), binning, tally)


def add_cut(binning: Binning, tally: Tally, cut: float) -> Binning:
    return set_cuts(binning, tally, [*cuts_of(binning), cut])


def move_cut(binning: Binning, tally: Tally, index: int, to: float) -> Binning:
    return set_cuts(binning, tally, [*_without(cuts_of(binning), index), to])


def remove_cut(binning: Binning, tally: Tally, index: int) -> Binning:
    return set_cuts(binning, tally, _without(cuts_of(binning), index))


def snap_cuts(binning: Binning, tally: Tally, share: float = 0.01) -> Binning:
    """Move each cut to the roundest number, or date, that takes at most this share of the rows across it."""
    if not 0 <= share <= 1:
        raise RulewoodError(f"The share of rows that may change bins must be from 0 to 1, not {share}.")
    return set_cuts(binning, tally, round_cuts(Layout.of(binning).cuts, tally, share))


def merge_bins(binning: Binning, tally: Tally, into: int, other: int) -> Binning:
    """Make one bin of two; intervals must be neighbours. It keeps the name of `into`, else of `other`."""
    layout = _layout(binning)
    for index in (into, other):
        _check_index(index, layout.n_bins, "bin")
    if into == other:
        raise RulewoodError("Choose two different bins to merge.")
    names = dict(layout.names)
    if other in names:
        names.setdefault(into, names.pop(other))
    cuts, homes = layout.cuts, np.where(layout.homes == other, into, layout.homes)
    if binning.feature.kind.ordered:
        slots = np.flatnonzero(homes[: layout.n_ordinary_slots] == into)
        if len(slots) == 2 and slots[1] - slots[0] > 1:
            raise RulewoodError("Only neighbouring intervals can be merged.")
        cuts, homes = np.delete(cuts, slots[:-1]), np.delete(homes, slots[:-1])
    return _counted(replace(layout, cuts=cuts, homes=homes, names=names), binning, tally)


def move_value(binning: Binning, tally: Tally, value: str | float | Unlisted, to: int | None) -> Binning:
    """Put a category, a special code, the blanks or new categories into a bin; None is one of their own."""
    layout = _layout(binning)
    slot, homes = _slot(layout, value), layout.homes.copy()
    if to is not None:
        homes[slot] = _check_index(to, layout.n_bins, "bin")
    elif np.count_nonzero(homes == homes[slot]) > 1:
        homes[slot] = layout.n_bins
    return _counted(replace(layout, homes=homes), binning, tally)


def rename_bin(binning: Binning, index: int, name: str) -> Binning:
    """An empty name brings back the automatic label."""
    layout, name = _layout(binning), name.strip()
    _check_index(index, layout.n_bins, "bin")
    if name in binning.labels and name != binning.labels[index]:
        raise RulewoodError(f"Another bin of “{binning.feature.name}” is already called “{name}”.")
    return replace(binning, labels=replace(layout, names={**layout.names, index: name}).labels)


def _layout(binning: Binning) -> Layout:
    return Layout.of(binning).named_as(binning.labels)


def _counted(layout: Layout, binning: Binning, tally: Tally) -> Binning:
    return tally.binning(layout.renumbered(), binning.woe_sign)


def _heirs(old: Layout, new: Layout, tally: Tally) -> list[int]:
    """For each old interval, the new one that holds most of its rows."""
    pieces = Layout.of_cuts(old.feature, [*old.cuts, *new.cuts])
    highs = np.append(pieces.cuts, np.inf)
    rows = tally.count(pieces).rows[: len(highs)]
    before, after = np.searchsorted(old.cuts, highs), np.searchsorted(new.cuts, highs)
    return [after[before == i][rows[before == i].argmax()] for i in range(old.n_ordinary_slots)]


def _slot(layout: Layout, value: str | float | Unlisted) -> int:
    feature = layout.feature
    if value is Unlisted.BLANKS:
        return layout.blank_slot
    if feature.kind.ordered:
        if value not in feature.special:
            shown = value.value if isinstance(value, Unlisted) else feature.show(value)
            raise RulewoodError(f"“{feature.name}” has no special code “{shown}”.")
        return layout.n_ordinary_slots + feature.special.index(value)
    if value is Unlisted.NEW_CATEGORIES:
        return layout.blank_slot + 1
    if value not in feature.categories:
        raise unknown("category", str(value), feature.categories)
    return feature.categories.index(value)


def _without(cuts: list[float], index: int) -> list[float]:
    _check_index(index, len(cuts), "cut")
    return cuts[:index] + cuts[index + 1 :]


def _check_index(index: int, size: int, noun: str) -> int:
    if not 0 <= index < size:
        raise RulewoodError(
            f"There is no {noun} {index}: the column has {counted(size, noun)}, counted from 0."
        )
    return index
