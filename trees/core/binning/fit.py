"""Finding the bins of every column."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from trees.core.binning.figures import event_of
from trees.core.binning.groups import category_groups
from trees.core.binning.layout import Layout
from trees.core.binning.params import BinParams
from trees.core.binning.search import best_edges, quantile_edges
from trees.core.binning.tally import Tally, tally_of
from trees.core.bins import Binning, BinSet
from trees.core.cuts import cuts_between
from trees.core.errors import RulewoodError, counted, listed
from trees.core.progress import Progress, silent
from trees.core.sample import Sample, Target
from trees.core.shape import Split
from trees.core.table import DAY, Array, Feature, Kind
from trees.core.threads import in_parallel, thread_count
from trees.core.tree import Tree

MAX_CATEGORIES = 50_000
_BATCH_CELLS = 4_000_000  # between two reports of progress


def fit_bins(sample: Sample, params: BinParams, progress: Progress = silent) -> BinSet:
    """Bin every column of the sample."""
    _check(sample, params)

    def fit(name: str) -> Binning:
        return fit_column(tally_of(sample, name), params)

    return BinSet(sample.target, _each(fit, sample.table.names, len(sample), progress))


def fit_column(tally: Tally, params: BinParams) -> Binning:
    """Bin one column from its prefix counts."""
    feature = tally.feature
    _check_target(tally.target, params)
    if len(feature.categories) > MAX_CATEGORIES:
        raise RulewoodError(
            f"“{feature.name}” has {len(feature.categories):,} categories, and at most {MAX_CATEGORIES:,}"
            " can be binned. Leave it out if it is an identifier."
        )
    if feature.name in params.cuts:
        layout = Layout.of_cuts(feature, params.cuts[feature.name])
    elif feature.kind.ordered:
        layout = Layout.of_cuts(feature, _cuts(tally, params).tolist())
    else:
        layout = Layout.of_groups(feature, category_groups(tally, params))
    return tally.binning(layout, params.sign)


def from_tree(
    tree: Tree, sample: Sample, columns: Iterable[str] | None = None, params: BinParams | None = None
) -> BinSet:
    """A tree's cuts as bins, for these columns or all that it uses. Of `params`, only the WoE sign counts.

    Categories share a bin when no split parts them.
    """
    used = {feature.name: feature for feature in tree.used_features}
    names = list(used if columns is None else columns)
    if unused := [name for name in names if name not in used]:
        raise RulewoodError(f"The tree has no split on {listed(unused)}, so it has no cuts to use.")
    if not names:
        raise RulewoodError("The tree has no splits, so it has no cuts to use.")

    def fit(name: str) -> Binning:
        nodes = np.flatnonzero(tree.shape.feature == tree.features.index(used[name]))
        layout = _layout_of_splits(used[name], filter(None, map(tree.shape.split, nodes.tolist())))
        return tally_of(sample, used[name]).binning(layout, params.sign if params else 1)

    return BinSet(sample.target, _each(fit, names, len(sample), silent))


def _layout_of_splits(feature: Feature, splits: Iterable[Split]) -> Layout:
    if feature.kind.ordered:
        return Layout.of_cuts(
            feature, (high for split in splits for high in split.highs if np.isfinite(high))
        )
    groups = np.zeros(len(feature.categories), np.intp)
    for split in splits:
        branches = np.full(len(groups), split.other)
        branches[np.fromiter(split.routes, np.intp)] = list(split.routes.values())
        groups = np.unique(groups * len(split.highs) + branches, return_inverse=True)[1]
    return Layout.of_groups(feature, groups)


def _each(
    fit: Callable[[str], Binning], names: Sequence[str], n_rows: int, progress: Progress
) -> tuple[Binning, ...]:
    """In batches, so that progress is reported, and cancelling noticed, on the caller's thread."""
    threads = thread_count(n_rows * len(names))
    size = threads * min(16, max(1, _BATCH_CELLS // (n_rows * threads)))
    binnings: list[Binning] = []
    for start in range(0, len(names), size):
        progress(start / len(names), f"Binning “{names[start]}”")
        binnings += in_parallel(fit, names[start : start + size], n_rows * len(names))
    progress(1.0, f"Binned {counted(len(names), 'column')}")
    return tuple(binnings)


def _cuts(tally: Tally, params: BinParams) -> Array:
    values, kind = tally.values, tally.feature.kind
    if len(values) < 2:
        return np.empty(0)
    if params.method == "width":
        return _equal_widths(values[0], values[-1], params.max_bins, kind)
    if params.method == "quantile":
        edges = quantile_edges(tally.ordinary, params.max_bins)
    else:
        edges = best_edges(tally.ordinary, tally, params)
    return cuts_between(values[edges - 1], values[edges], kind)


def _equal_widths(low: float, high: float, n_bins: int, kind: Kind) -> Array:
    shares = np.arange(1, n_bins) / n_bins
    cuts = low * (1 - shares) + high * shares
    if kind is Kind.DATE:
        unit = DAY if high - low >= n_bins * DAY else 1
        cuts = np.floor(cuts.round(3) / unit) * unit
    else:
        places = 14 - int(np.floor(np.log10(max(abs(low), abs(high)))))  # the rest is float noise
        cuts = np.array([round(cut, places) for cut in cuts.tolist()])
    return cuts[(low <= cuts) & (cuts < high)]


def _check(sample: Sample, params: BinParams) -> None:
    if not len(sample):
        raise RulewoodError("There are no rows to bin.")
    sample.table.select(params.cuts)


def _check_target(target: Target, params: BinParams) -> None:
    if target.is_numeric and params.method == "mdl":
        raise RulewoodError(f"MDL needs classes, but “{target.name}” is a number. Choose another method.")
    if event_of(target) is not None:
        return
    if params.min_events:
        raise RulewoodError(f"A least number of events needs an event class, and “{target.name}” has none.")
    if params.monotonic != "none" and len(target.classes) > 2:
        raise RulewoodError(f"A trend follows the rate of one class. Choose the event of “{target.name}”.")
