"""What a tree's nodes lead with, and how strongly each is coloured: the same on the page and in pictures."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from trees.core.base.i18n import _
from trees.core.data.population import event_text
from trees.core.data.sample import Counts
from trees.core.data.table import Array
from trees.core.models.tree.model import Tree
from trees.core.stats.groups import FEW_ROWS

_TEXTBOOK_ROWS = 200  # iris and wine are the largest tables that lessons work through
_CURVE = 0.8  # most nodes of a rare event lie near the low end, and would all be white on a straight scale


@dataclass(frozen=True, eq=False)
class Emphasis:
    tree: Tree

    @property
    def teaches(self) -> bool:
        """Whether the table is so small that class counts and impurity can be checked by hand."""
        return bool(self.tree.target.classes and self.tree.counts.rows[0] <= _TEXTBOOK_ROWS)

    @cached_property
    def leads_with_rate(self) -> bool:
        """With the event rate or the mean, and not with the likeliest class."""
        return self.rate is not None and (not self.teaches or self.tree.has_one_answer)

    @cached_property
    def rate(self) -> Array | None:
        return self.tree.counts.rate(self.tree.target)

    @property
    def rate_title(self) -> str:
        target = self.tree.target
        if target.is_numeric:
            return _("Mean of {target}").format(target=target.name)
        return _("Rate of {event}").format(event=event_text(target))

    @cached_property
    def scale(self) -> tuple[float, float]:
        """The rates with the palest and the deepest colour. A leaf of a few rows would wash out the rest."""
        rates = np.zeros(1) if self.rate is None else self.rate[self._is_large]
        return (float(rates.min()), float(rates.max())) if len(rates) else (0, 0)

    def heat(self, counts: Counts) -> Array:
        """Each node's place on the scale, from 0 to 1."""
        if (rate := counts.rate(self.tree.target)) is None:
            return np.zeros(len(counts.rows))
        low, high = self.scale
        return np.nan_to_num((rate - low) / (high - low or 1)).clip(0, 1) ** _CURVE

    def purity(self, counts: Counts) -> Array:
        """From 0 for an even mix of the classes to 1 for one alone."""
        even = 1 / max(2, len(self.tree.target.classes))
        return np.nan_to_num((counts.rates(self.tree.target).max(axis=1) - even) / (1 - even)).clip(0, 1)

    def top_leaves(self, most: int) -> list[int]:
        """Those with the highest rate or mean in training, where that is the point."""
        if self.rate is None or not self.leads_with_rate:
            return []
        leaves = np.flatnonzero(self.tree.shape.is_leaf & self._is_large & (self.rate > self.rate[0]))
        return [*map(int, leaves[np.argsort(-self.rate[leaves], kind="stable")[:most]])]

    @cached_property
    def _is_large(self) -> Array:
        counts = self.tree.counts
        return (counts.rows >= min(FEW_ROWS, counts.rows[0] / 100)) & (counts.weight > 0)
