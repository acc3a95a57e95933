"""Rows from the likeliest event down. Rows with the same score are one group, which nothing can part."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from trees.core.data.table import Array
from trees.core.stats.ranks import distinct_and_places
from trees.core.swap.paired import Estimate

_POINTS = 200  # on a curve, at most


@dataclass(frozen=True, eq=False)
class Ranking:
    """Each array has an entry for each row. There are both events and other rows."""

    groups: Array  # 0 has the highest score
    weight: Array
    event: Array

    @classmethod
    def of(cls, scores: Array, weight: Array, event: Array) -> "Ranking":
        return cls(distinct_and_places(-scores)[1], weight, event)

    @property
    def auc(self) -> Estimate:
        """With DeLong's influences: how many of the other class each row is rightly ordered against."""
        _rows, events, others = ((sums[:-1] + sums[1:])[self.groups] / 2 for sums in self._running)
        of_events = Estimate.of_mean(1 - others, self.weight * self.event)
        of_others = Estimate.of_mean(events, self.weight * ~self.event)
        return Estimate(of_events.value, of_events.influence + of_others.influence)

    @property
    def ks(self) -> float:
        _rows, events, others = self._running
        return float(np.abs(events - others).max())

    @property
    def curve(self) -> list[list[float]]:
        """The shares of the rows and of the events, from none to all."""
        rows = self._running[0]
        kept = np.unique(rows.searchsorted(np.linspace(0, 1, _POINTS)).clip(0, len(rows) - 1))
        return [*self._running[:2, kept if len(rows) > _POINTS else slice(None)].T.tolist()]

    def caught(self, share: float) -> Estimate:
        """The events among exactly this share of the rows. Of a group that does not fit, any part will do."""
        rows = self._running[0]
        part = ((share - rows[:-1]) / np.maximum(np.diff(rows), np.finfo(float).eps)).clip(0, 1)
        return Estimate.of_mean(part[self.groups], self.weight * self.event)

    def top(self, share: float) -> Array:
        """The rows of the first groups, as many as come nearest to this share."""
        return self.groups < np.abs(self._running[0] - share).argmin()

    @cached_property
    def _running(self) -> Array:
        """Before each group and after the last: the shares of all rows, of the events and of the others."""
        weights = self.weight, self.weight * self.event, self.weight * ~self.event
        running = np.array([np.append(0, np.bincount(self.groups, one).cumsum()) for one in weights])
        return running / running[:, -1:]
