"""Finding, applying, judging and editing bins.

Names are imported on first use, so that forms and exports get theirs without loading numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from trees.core.binning.apply import bin_indexes, count_bins, transform
    from trees.core.binning.figures import BinTable, bin_table, woe_formula
    from trees.core.binning.fit import fit_bins, fit_column, from_tree
    from trees.core.binning.params import BinParams, Output
    from trees.core.binning.tally import Tally, tally_of

__all__ = [
    "BinParams",
    "BinTable",
    "Output",
    "Tally",
    "bin_indexes",
    "bin_table",
    "count_bins",
    "fit_bins",
    "fit_column",
    "from_tree",
    "tally_of",
    "transform",
    "woe_formula",
]

_MODULES = ("params", "figures", "apply", "tally", "fit")  # the light ones first


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    modules = (import_module(f"{__name__}.{module}") for module in _MODULES)
    return next(getattr(module, name) for module in modules if hasattr(module, name))
