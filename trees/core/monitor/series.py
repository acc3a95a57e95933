"""One way of dividing the rows, followed from period to period beside its baseline."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from trees.core.data.table import Array
from trees.core.monitor.chance import moments
from trees.core.monitor.layout import Facet
from trees.core.monitor.tally import ROWS
from trees.core.stats.groups import ratio
from trees.core.stats.psi import psi_parts

# "all" has one group, and "outcomes" joins the rules that give one answer. "blanks" and "new" have two
# groups, of which the first is those rows.
Subject = Literal["all", "outcomes", "rules", "bands", "bins", "cross", "column", "blanks", "new"]
Against = Literal["held_out", "training", "first"]  # the last is the earliest periods


@dataclass(frozen=True, eq=False)
class Reference:
    sums: Array  # [group, sum]
    against: Against
    others: tuple[Array, ...] = ()  # as in a Baseline
    after: int = 0  # the periods before this one are part of it


@dataclass(frozen=True, eq=False)
class Series:
    subject: Subject
    title: str  # its column or cross; empty for what concerns the whole model
    labels: list[str]
    facet: Facet
    sums: Array  # [period, group, sum], without the outcomes that are too few to show
    for_shares: Reference
    for_rates: Reference
    # Further sets of groups to test, such as all up to a cut, by their conditions in words.
    runs: tuple[tuple[str, Array], ...] = ()
    slack: float = 0.0  # a share of the rows that may move without any change

    @property
    def rows(self) -> Array:
        return self.sums[..., ROWS]

    @cached_property
    def share(self) -> Array:
        return ratio(self.rows, self.rows.sum(axis=1, keepdims=True))

    @cached_property
    def base_share(self) -> Array:
        rows = self.for_shares.sums[:, ROWS]
        return ratio(rows, rows.sum())

    @cached_property
    def rate(self) -> Array:
        """NaN where outcomes are not yet known."""
        return moments(self.sums)[0]

    @cached_property
    def base_rate(self) -> Array:
        return moments(self.for_rates.sums)[0]

    @cached_property
    def psi(self) -> Array:
        """Of each period; NaN if there is nothing to compare with."""
        base = self.for_shares.sums[:, ROWS]
        return psi_parts(base, self.rows).sum(axis=1) if base.any() else np.full(len(self.rows), np.nan)
