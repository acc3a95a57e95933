"""Edits by hand. Each gives a new Binning, counted from the column's Tally, and obeys no limit."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from trees.core.base.errors import RulewoodError, unknown
from trees.core.base.i18n import _
from trees.core.binning.tally import Tally
from trees.core.binning.values import Movable, Unlisted, movable
from trees.core.data.rounding import leeway, roundest_in_order
from trees.core.engine.binning.arrays import ROWS
from trees.core.models.bins.model import Binning
from trees.core.models.bins.slots import Slots

_SNAPPED = 0.01  # the share of the rows that may cross a cut to make it round


def cuts_of(binning: Binning) -> list[float]:
    """Ascending; cut i lies between bins i and i + 1. Categories have none."""
    return binning.slots.cuts.tolist() if binning.feature.kind.ordered else []


def set_cuts(binning: Binning, tally: Tally, cuts: Iterable[float]) -> Binning:
    """Replace the cuts, sorted and without repeats.

    With as many cuts as before, every bin keeps its name and what was merged into it. Otherwise a name
    lasts while its interval does, and what was merged follows most of its bin's rows.
    """
    old, new = _named_slots(binning), Slots.of_cuts(binning.feature, cuts).checked()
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


def snap_cuts(binning: Binning, tally: Tally) -> Binning:
    """Move each cut to the roundest number, or date, that takes few rows across it. No bin is emptied."""
    cuts = binning.slots.cuts
    low, high = leeway(cuts, tally.values, tally.ordinary[:, ROWS], _SNAPPED * tally.n_rows)
    rounded = roundest_in_order(cuts, low, high, tally.feature.kind, apart=pairwise(cuts.tolist()))
    return set_cuts(binning, tally, rounded)


def merge_bins(binning: Binning, tally: Tally, *bins: int) -> Binning:
    """Make one bin of several; intervals must be neighbours. It keeps the first name that they have."""
    slots = _named_slots(binning)
    if len({check_bin(index, slots.n_bins) for index in bins}) < 2:
        raise RulewoodError(_("Choose at least two different bins to merge."))
    into, own = min(bins), [slots.names[index] for index in bins if index in slots.names]
    names = {i: name for i, name in slots.names.items() if i not in bins} | ({into: own[0]} if own else {})
    cuts, homes = slots.cuts, np.where(np.isin(slots.homes, bins), into, slots.homes)
    if binning.feature.kind.ordered:
        places = np.flatnonzero(homes[: slots.n_ordinary_slots] == into)
        if (np.diff(places) > 1).any():
            raise RulewoodError(_("Only neighbouring intervals can be merged."))
        cuts, homes = np.delete(cuts, places[:-1]), np.delete(homes, places[:-1])
    return _counted(replace(slots, cuts=cuts, homes=homes, names=names), binning, tally)


def move_values(binning: Binning, tally: Tally, values: Iterable[Movable], to: int | None) -> Binning:
    """Put categories, special codes, the blanks or new categories into a bin; None is one of their own."""
    slots = _named_slots(binning)
    places, homes = _places(slots, values), slots.homes.copy()
    if to is not None:
        homes[places] = check_bin(to, slots.n_bins)
    elif places and np.flatnonzero(homes == homes[places[0]]).tolist() != places:
        homes[places] = slots.n_bins
    return _counted(replace(slots, homes=homes), binning, tally)


def rename_bin(binning: Binning, index: int, name: str) -> Binning:
    """An empty name brings back the automatic label."""
    slots, name = _named_slots(binning), name.strip()
    check_bin(index, slots.n_bins)
    if name in binning.labels and name != binning.labels[index]:
        message = _("Another bin of “{column}” is already called “{name}”.")
        raise RulewoodError(message.format(column=binning.feature.name, name=name))
    return replace(binning, labels=replace(slots, names={**slots.names, index: name}).labels)


def _named_slots(binning: Binning) -> Slots:
    return binning.slots.named_as(binning.labels)


def _counted(slots: Slots, binning: Binning, tally: Tally) -> Binning:
    return tally.binning(slots.renumbered(), binning.woe_sign)


def _heirs(old: Slots, new: Slots, tally: Tally) -> list[int]:
    """For each old interval, the new one that holds most of its rows."""
    pieces = Slots.of_cuts(old.feature, [*old.cuts, *new.cuts])
    highs = np.append(pieces.cuts, np.inf)
    rows = tally.count(pieces).rows[: len(highs)]
    before, after = np.searchsorted(old.cuts, highs), np.searchsorted(new.cuts, highs)
    return [after[before == i][rows[before == i].argmax()] for i in range(old.n_ordinary_slots)]


def _places(slots: Slots, values: Iterable[Movable]) -> list[int]:
    feature, known = slots.feature, movable(slots.feature)
    places = {value: slot for slot, value in enumerate(known, len(slots.homes) - len(known))}
    for value in (wanted := {*values}) - places.keys():
        shown = value.value if isinstance(value, Unlisted) else feature.show(value)
        if not feature.kind.ordered:
            raise unknown("category", shown, feature.categories)
        raise RulewoodError(
            _("“{column}” has no special code “{code}”.").format(column=feature.name, code=shown)
        )
    return sorted(places[value] for value in wanted)


def check_bin(index: int, n_bins: int) -> int:
    if not 0 <= index < n_bins:
        message = _("There is no bin {index}: the column’s bins are numbered from 0 to {last}.")
        raise RulewoodError(message.format(index=index, last=n_bins - 1))
    return index
