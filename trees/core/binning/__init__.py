"""Finding, applying, judging and editing bins."""

from trees.core.binning.curve import CutCurve, cut_curve
from trees.core.binning.drift import Months, Stability, by_month, stability
from trees.core.binning.edit import cuts_of, merge_bins, move_values, rename_bin, set_cuts, snap_cuts
from trees.core.binning.fit import fit_bins, fit_column, from_tree
from trees.core.binning.limits import Breach, broken_limits, check_target, check_validation
from trees.core.binning.params import BinParams, Output, seconds_of
from trees.core.binning.splits import cuts_in_tree
from trees.core.binning.tally import Tally, tally_of
from trees.core.binning.values import Unlisted, movable, values_of
from trees.core.models.bins.apply import bin_indexes, count_bins, transform
from trees.core.models.bins.figures import (
    BinTable,
    bin_table,
    event_of,
    ordinary_bins,
    psi_parts,
    woe_formula,
)

__all__ = [
    "BinParams",
    "BinTable",
    "Breach",
    "CutCurve",
    "Months",
    "Output",
    "Stability",
    "Tally",
    "Unlisted",
    "bin_indexes",
    "bin_table",
    "broken_limits",
    "by_month",
    "check_target",
    "check_validation",
    "count_bins",
    "cut_curve",
    "cuts_in_tree",
    "cuts_of",
    "event_of",
    "fit_bins",
    "fit_column",
    "from_tree",
    "merge_bins",
    "movable",
    "move_values",
    "ordinary_bins",
    "psi_parts",
    "rename_bin",
    "seconds_of",
    "set_cuts",
    "snap_cuts",
    "stability",
    "tally_of",
    "transform",
    "values_of",
    "woe_formula",
]
