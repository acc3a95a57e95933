"""The cuts of all a scorecard's columns rounded in one step. A cross keeps its own."""

from dataclasses import replace

import numpy as np

from trees.core.binning import cuts_of, set_cuts, tally_of
from trees.core.data.rounding import Move, NewCuts, Place, moves_of, new_cuts
from trees.core.data.sample import Sample
from trees.core.data.table import Array
from trees.core.models.bins.model import Binning, BinSet


def rounded_bins(bins: BinSet, sample: Sample, share: float) -> tuple[BinSet, list[Move]]:
    found = [_rounded(binning, sample, share) for binning in bins.binnings]
    binnings = tuple(binning for binning, _moves in found)
    return replace(bins, binnings=binnings), [move for _binning, moves in found for move in moves]


def _rounded(binning: Binning, sample: Sample, share: float) -> tuple[Binning, list[Move]]:
    if not (cuts := cuts_of(binning)):
        return binning, []
    column, slots = replace(sample.table[binning.title], special=binning.feature.special), binning.slots

    def moved(new: NewCuts) -> Array:
        return np.array([new.get((binning.title, cut), cut) for cut in cuts])

    moves = moves_of(
        [Place(binning.feature, slots.cuts, column.amounts)],
        binning.conjunctions,
        sample.table,
        share,
        lambda new: replace(slots, cuts=moved(new)).bins_of(column),
    )
    if not moves:
        return binning, []
    return set_cuts(binning, tally_of(sample, binning.feature), moved(new_cuts(moves))), moves
