"""The bin table: everything that follows from a Binning and rows counted in its bins."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from trees.core.base.i18n import _, gettext_noop
from trees.core.data.sample import Counts, Target
from trees.core.data.table import Array
from trees.core.models.bins.cross import Cross
from trees.core.models.bins.model import Binning, Term
from trees.core.models.bins.slots import places_in_order
from trees.core.stats.groups import GroupFigures, united
from trees.core.stats.impurity import gain_ratio, mean_impurity, split_information
from trees.core.stats.woe import evidence, share_gaps, woe_of

Trend = Literal["increasing", "decreasing", "peak", "valley", "mixed", "flat"]


def woe_formula(binning: Term) -> str:
    if binning.woe_sign > 0:
        return _("ln(share of events / share of non-events)")
    return _("ln(share of non-events / share of events)")


def ordinary_bins(binning: Term) -> Array:
    """Which bins hold an interval or known categories, and so are subject to the limits."""
    if isinstance(binning, Cross):
        return np.zeros(len(binning.labels), bool)
    if binning.feature.kind.ordered:
        return np.array([condition.span is not None for condition in binning.conditions])
    if binning.feature.order:
        return np.isin(np.arange(len(binning.conditions)), _homes_in_order(binning))
    known = len(binning.feature.categories)
    return np.array([len(c.exclude) < known if c.span else bool(c.include) for c in binning.conditions])


def is_in_order(binning: Term) -> bool:
    """Whether the ordinary bins are intervals, or runs of ordered categories, from the lowest."""
    if isinstance(binning, Cross):
        return False
    if not binning.feature.order:
        return binning.feature.kind.ordered
    return bool((np.diff(_homes_in_order(binning)) >= 0).all())


def _homes_in_order(binning: Binning) -> Array:
    return binning.slots.homes[places_in_order(binning.feature)]


def strength_of(counts: Counts, target: Target) -> float:
    """The IV, gain or variance explained of groups, on the rows that made them."""
    if target.is_binary:
        return float(evidence(counts, target)[1].sum())
    whole = united(counts, target)
    if not target.is_numeric:
        return _gain(counts, whole)
    return 0.0 if _is_constant(whole) else float(1 - counts.sums[:, 1].sum() / whole.sums[0, 1])


def _gain(counts: Counts, whole: Counts) -> float:
    return max(0.0, mean_impurity(whole, "entropy") - mean_impurity(counts, "entropy"))


def _is_constant(whole: Counts) -> bool:
    (total, squares), weight = whole.sums[0], whole.weight[0]
    return bool(not weight or squares / weight <= (1e-14 * total / weight) ** 2)


@dataclass(frozen=True, eq=False)
class BinTable:
    """One sample's figures, as arrays with an entry for each bin and as totals.

    A figure that the kind of target lacks is None, and the rate of an empty bin is NaN. Other rows than
    those of training are judged by what training learned, so a pattern that they reverse counts below 0.
    """

    binning: Term
    target: Target
    counts: Counts

    @property
    def is_training(self) -> bool:
        own = self.binning.counts
        return self.counts is own or np.array_equal(self.counts.sums, own.sums)

    @cached_property
    def _groups(self) -> GroupFigures | None:
        followed = self.target.followed
        return None if followed is None else GroupFigures.of_partition(self.counts, self.target, followed)

    @property
    def share(self) -> Array:
        return self.counts.share

    @property
    def events(self) -> Array | None:
        """The weight of the event class: its rows, when there are no weights."""
        return self._groups.events if self._groups and self.target.classes else None

    @property
    def rate(self) -> Array | None:
        """The event rate, or the mean of a numeric target."""
        return self.counts.rate(self.target)

    @property
    def lift(self) -> Array | None:
        return self._groups.lift if self._groups and (self.total_rate or 0) > 0 else None

    @property
    def woe(self) -> Array | None:
        """Of these rows. The model always applies `binning.woe`, which is that of the training rows."""
        return woe_of(self.counts, self.target, self.binning.woe_sign)

    @property
    def iv(self) -> Array | None:
        if self.binning.woe is None:
            return None
        if self.is_training:
            return evidence(self.counts, self.target)[1]
        return share_gaps(self.counts, self.target) * self.binning.woe * self.binning.woe_sign + 0.0

    @property
    def empty(self) -> Array:
        return self.counts.rows == 0

    @property
    def one_class(self) -> Array:
        return ((self.counts.sums > 0).sum(axis=1) == 1) & (not self.target.is_numeric)

    @cached_property
    def total(self) -> Counts:
        """All the bins as one group."""
        return united(self.counts, self.target)

    @property
    def total_rate(self) -> float | None:
        rate = self.total.rate(self.target)
        return None if rate is None or np.isnan(rate[0]) else float(rate[0])

    @property
    def total_iv(self) -> float | None:
        return None if (iv := self.iv) is None else float(iv.sum())

    @property
    def ks(self) -> float | None:
        """The widest lead of the events' cumulative share over the others', in order of training WoE."""
        if self.binning.woe is None or not self.total.sums.all():
            return None
        riskiest_first = -self.binning.woe_sign * self.binning.woe.round(12)
        ranks = np.unique(riskiest_first, return_inverse=True)[1]
        return max(0.0, float(np.bincount(ranks, share_gaps(self.counts, self.target)).cumsum().max()))

    @property
    def gain(self) -> float | None:
        """The information gain, in bits."""
        if self.target.is_numeric:
            return None
        if self.is_training:
            return _gain(self.counts, self.total)
        own = self.binning.counts
        usual = own.sums.sum(axis=0) / own.weight.sum()
        row = own.weight.sum() / own.rows.sum()  # one row of the usual shares keeps a bin's above 0
        shares = (own.sums + row * usual) / (own.weight[:, None] + row)
        bits = np.log2(shares[:, usual > 0] / usual[usual > 0])
        return float((self.counts.sums[:, usual > 0] * bits).sum() / (self.total.weight[0] or 1))

    @property
    def gain_ratio(self) -> float | None:
        gain = self.gain
        return gain and float(gain_ratio(gain, split_information(self.counts.weight)))

    @property
    def variance_explained(self) -> float | None:
        if not self.target.is_numeric:
            return None
        if self.is_training or _is_constant(self.total):
            return strength_of(self.counts, self.target)
        own, means = self.binning.counts, self.counts.rates(self.target)[:, 0]
        usual, within = own.sums[:, 0].sum() / own.weight.sum(), self.counts.sums[:, 1].sum()
        foretold = np.where(own.rows > 0, own.rates(self.target)[:, 0], usual)
        left, whole = (within + np.nansum(self.counts.weight * (means - by) ** 2) for by in (foretold, usual))
        return float(1 - left / whole)

    @cached_property
    def strength(self) -> tuple[str, float]:
        """The name and value of the figure that ranks columns for this kind of target."""
        if (iv := self.total_iv) is not None:
            return gettext_noop("IV"), iv
        if (gain := self.gain) is not None:
            return gettext_noop("Gain"), gain
        return gettext_noop("Variance explained"), self.variance_explained or 0.0

    @property
    def steps(self) -> tuple[Array, Array]:
        """The intervals with rows, bar the first, and whether the rate rises (1) or falls (-1) into each."""
        rate = self.rate
        bins = np.flatnonzero(ordinary_bins(self.binning) & ~self.empty)
        if rate is None or not is_in_order(self.binning) or len(bins) < 2:
            return bins[:0], bins[:0]
        change = np.diff(rate[bins])
        return bins[1:], np.sign(change) * (np.abs(change) > 1e-11 * np.abs(rate[bins]).max())

    @property
    def trend(self) -> Trend | None:
        """How the rate moves across the intervals or runs. Other sets of categories have no trend."""
        if self.rate is None or not is_in_order(self.binning):
            return None
        signs = self.steps[1][self.steps[1] != 0]
        turns = np.count_nonzero(np.diff(signs))
        if not len(signs) or turns > 1:
            return "mixed" if turns else "flat"
        if turns:
            return "peak" if signs[0] > 0 else "valley"
        return "increasing" if signs[0] > 0 else "decreasing"


def bin_table(binning: Term, target: Target, counts: Counts | None = None) -> BinTable:
    """The figures of the training rows, or of other rows counted in the same bins."""
    return BinTable(binning, target, binning.counts if counts is None else counts)
