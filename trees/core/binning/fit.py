"""Finding the bins of every column."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from trees.core.base.errors import RulewoodError, listed
from trees.core.base.formatting import DAY
from trees.core.base.i18n import _
from trees.core.base.progress import Progress, silent
from trees.core.base.threads import in_parallel, thread_count
from trees.core.binning.blanks import with_few_blanks_merged
from trees.core.binning.chance import Chance, cross_floor
from trees.core.binning.cross import CrossParams, NoCross, cross_bins
from trees.core.binning.groups import category_groups
from trees.core.binning.limits import check_target
from trees.core.binning.params import BinParams
from trees.core.binning.search import as_marked, best_edges, quantile_edges
from trees.core.binning.splits import cuts_in_tree
from trees.core.binning.tally import Tally, tally_of
from trees.core.data.cuts import cuts_between, end_of_day
from trees.core.data.features import Kind
from trees.core.data.sample import Sample
from trees.core.data.table import Array, Table
from trees.core.grades import graded
from trees.core.guide.columns import judged
from trees.core.models.bins.model import Binning, BinSet
from trees.core.models.bins.slots import Slots
from trees.core.models.tree.model import Tree

MAX_CATEGORIES = 50_000
_BATCH_CELLS = 4_000_000  # between two reports of progress

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Searched:
    """Bins, and what their search knows of them."""

    bins: BinSet
    chances: dict[str, Chance]
    idle: list[str]  # the columns that got one bin, as their many values say no more than chance
    cross_floors: dict[str, float] = field(default_factory=dict)
    uncrossed: tuple[str, ...] = ()  # why a pair got no cross

    @property
    def floors(self) -> dict[str, float]:
        return {name: chance.floor for name, chance in self.chances.items()} | self.cross_floors

    @property
    def notes(self) -> list[str]:
        note = _("Given one bin, because their many values say no more than chance would: {names}.")
        return [*([note.format(names=listed(self.idle))] if self.idle else []), *self.uncrossed]

    def crossed(self, sample: Sample, pairs: Iterable[tuple[str, str, CrossParams]]) -> "Searched":
        """With a cross of each pair that earns one, and a note for each other."""
        bins, uncrossed = self.bins, []
        for first, second, params in {frozenset(pair[:2]): pair for pair in pairs}.values():
            try:
                bins = bins.with_term(cross_bins(sample, first, second, params, bins))
            except NoCross as refusal:
                uncrossed.append(str(refusal))
        floors = {cross.title: cross_floor(cross, sample) for cross in bins.crosses}
        return replace(self, bins=bins, cross_floors=floors, uncrossed=tuple(uncrossed))


def fit_bins(sample: Sample, params: BinParams, progress: Progress = silent) -> BinSet:
    """Bin every column of the sample."""
    return search_bins(sample, params, progress).bins


def binned_again(sample: Sample, name: str, special: Iterable[float], params: BinParams) -> Binning:
    """One column's bins, searched for afresh with these special codes."""
    column = replace(sample.table[name], special=tuple(sorted(set(special))))
    return fit_bins(replace(sample, table=Table.of([column])), params).binnings[0]


def search_bins(sample: Sample, params: BinParams, progress: Progress = silent) -> Searched:
    """Bin every column, keeping what it takes to find their noise floors."""
    _check(sample, params)
    sample, idle = _judged(sample, params)

    def fit(name: str) -> tuple[Binning, Chance]:
        tally = tally_of(sample, name)
        binning = fit_column(tally, params.replace(max_bins=1) if name in idle else params)
        return binning, Chance.of(binning, tally, params)

    found = _each(fit, sample.table.names, len(sample), progress)
    bins = BinSet(sample.target, tuple(binning for binning, chance in found))
    return Searched(bins, {binning.title: chance for binning, chance in found}, idle)


def fit_column(tally: Tally, params: BinParams) -> Binning:
    """Bin one column from its prefix counts."""
    feature = tally.feature
    check_target(tally.target, params)
    if len(feature.categories) > MAX_CATEGORIES:
        message = _(
            "“{column}” has {count:,} categories, and at most {most:,} can be binned. "
            "Leave it out if it is an identifier."
        )
        raise RulewoodError(
            message.format(column=feature.name, count=len(feature.categories), most=MAX_CATEGORIES)
        )
    if feature.name in params.cuts:
        slots = Slots.of_cuts(feature, params.cuts[feature.name])
    elif feature.kind.ordered:
        slots = Slots.of_cuts(feature, _cuts(tally, params).tolist())
    else:
        slots = Slots.of_groups(feature, category_groups(tally, params))
    binning = tally.binning(slots, params.sign)
    is_searched = not (params.is_baseline or feature.name in params.cuts)
    return with_few_blanks_merged(binning, tally, params) if is_searched else binning


def from_tree(
    tree: Tree, sample: Sample, columns: Iterable[str] | None = None, params: BinParams | None = None
) -> BinSet:
    """A tree's cuts as bins, for these columns or all that it uses. Of `params`, only the WoE sign counts.

    Categories share a bin when no split parts them.
    """
    divisions = {slots.feature.name: slots for slots in cuts_in_tree(tree)}
    names = list(divisions if columns is None else columns)
    if unused := [name for name in names if name not in divisions]:
        message = _("The tree has no split on {columns}, so it has no cuts to use.")
        raise RulewoodError(message.format(columns=listed(unused)))
    if not names:
        raise RulewoodError(_("The tree has no splits, so it has no cuts to use."))

    def fit(name: str) -> Binning:
        return tally_of(sample, divisions[name].feature).binning(
            divisions[name].checked(), params.sign if params else 1
        )

    return BinSet(sample.target, _each(fit, names, len(sample), silent))


def _judged(sample: Sample, params: BinParams) -> tuple[Sample, list[str]]:
    """With the orders that the rows propose, and the columns that do not earn their many values."""
    if all(column.kind.ordered for column in sample.table):
        return sample, []
    found = judged(sample, pools=False)
    idle = found.idle if params.many_values == "judge" and not params.is_baseline else []
    if params.monotonic not in ("auto", "auto_turn"):
        return found.sample, idle
    return graded(found.sample), idle


def _each(
    fit: Callable[[str], Result], names: Sequence[str], n_rows: int, progress: Progress
) -> tuple[Result, ...]:
    """In batches, so that progress is reported, and cancelling noticed, on the caller's thread."""
    threads = thread_count(n_rows * len(names))
    size = threads * min(16, max(1, _BATCH_CELLS // (n_rows * threads)))
    results: list[Result] = []
    for start in range(0, len(names), size):
        progress(start / len(names), _("Binning “{column}”").format(column=names[start]))
        results += in_parallel(fit, names[start : start + size], n_rows * len(names))
    progress(1.0, _("Binned every column"))
    return tuple(results)


def _cuts(tally: Tally, params: BinParams) -> Array:
    values, kind = tally.values, tally.feature.kind
    if len(values) < 2:
        return np.empty(0)
    if params.method == "width":
        cuts = _equal_widths(values[0], values[-1], params.max_bins, kind)
        edges = np.searchsorted(values, cuts, side="right")
        return cuts[np.isin(edges, as_marked(tally.ordinary, edges, tally))]
    if params.method == "quantile":
        edges = as_marked(tally.ordinary, quantile_edges(tally.ordinary, params.max_bins), tally)
    else:
        edges = best_edges(tally.ordinary, tally, params, in_order=True)
    return cuts_between(values[edges - 1], values[edges], kind)


def _equal_widths(low: float, high: float, n_bins: int, kind: Kind) -> Array:
    shares = np.arange(1, n_bins) / n_bins
    cuts = low * (1 - shares) + high * shares
    if kind is Kind.DATE:
        cuts = end_of_day(cuts.round(3)) if high - low >= n_bins * DAY else np.floor(cuts.round(3))
    else:
        places = 14 - int(np.floor(np.log10(max(abs(low), abs(high)))))  # the rest is float noise
        cuts = np.array([round(cut, places) for cut in cuts.tolist()])
    return cuts[(low <= cuts) & (cuts < high)]


def _check(sample: Sample, params: BinParams) -> None:
    if not len(sample):
        raise RulewoodError(_("There are no rows to bin."))
    sample.table.select(params.cuts)
