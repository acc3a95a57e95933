"""The money in a scorecard's bands, and what each cut-off would earn."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from trees.core.data.table import Array
from trees.core.stats.money import Money


@dataclass(frozen=True, eq=False)
class MoneyByPoints:
    points: Array  # ascending
    sums: Money

    @classmethod
    def of(cls, rows: Money, totals: Array) -> "MoneyByPoints":
        points, groups = np.unique(totals, return_inverse=True)
        return cls(points, rows.grouped(groups, len(points)))

    def bands(self, edges: list[int]) -> Money:
        return self.sums.grouped(np.searchsorted(edges, self.points), len(edges) + 1)

    def cut_offs(self, edges: list[int], outcomes: tuple[str, str] | None) -> list[dict[str, Any]]:
        """The amounts above each, and all rows' profit if those up to it get the first outcome."""
        return [
            sides.at(1) | {"profit": outcomes and sides.decided(outcomes)["profit"]}
            for sides in (self.bands([edge]) for edge in edges)
        ]
