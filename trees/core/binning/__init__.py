"""Finding, applying, judging and editing bins.

Its modules import their kernels late, so that forms and figures do not wait for numba.
"""

from trees.core.binning.choice import ChoiceParams, choose_columns
from trees.core.binning.cross import CrossParams, cross_bins
from trees.core.binning.cross_pairs import promising_pairs
from trees.core.binning.curve import cut_curve
from trees.core.binning.edit import cuts_of, merge_bins, move_values, rename_bin, set_cuts, snap_cuts
from trees.core.binning.fit import fit_bins, fit_column, from_tree, search_bins
from trees.core.binning.limits import broken_limits
from trees.core.binning.params import BinParams
from trees.core.binning.tally import Tally, tally_of
from trees.core.evaluation.drift import by_month, stability
from trees.core.models.bins.apply import bin_indexes, count_bins, transform
from trees.core.models.bins.figures import bin_table

__all__ = [
    "BinParams",
    "ChoiceParams",
    "CrossParams",
    "Tally",
    "bin_indexes",
    "bin_table",
    "broken_limits",
    "by_month",
    "choose_columns",
    "count_bins",
    "cross_bins",
    "cut_curve",
    "cuts_of",
    "fit_bins",
    "fit_column",
    "from_tree",
    "merge_bins",
    "move_values",
    "promising_pairs",
    "rename_bin",
    "search_bins",
    "set_cuts",
    "snap_cuts",
    "stability",
    "tally_of",
    "transform",
]
