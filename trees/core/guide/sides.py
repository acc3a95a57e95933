"""Every way to part some rows in two by one column of a coarse table, from their sums by code.

A way is a place in an array [choice of extras, column, last ordinary code on the left].
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from trees.core.data.table import Array
from trees.core.guide.coarse import EXTRAS, ORDINARY, WIDTH, CoarseColumn

WEIGHT, SCORES = 0, 1  # places among the figures that are added up; others may follow the scores
_NAME_PRICE = 0.04  # each further name in a list of categories divides its worth by so much more


class Divider:
    """Adds up rows of these columns."""

    def __init__(self, columns: Sequence[CoarseColumn], codes: Array) -> None:
        self.columns, self.codes = columns, codes
        self.in_order = np.array([column.in_order for column in columns])
        self.signs = np.array([column.sign for column in columns])[:, None]
        self.names = np.array([column.names[:ORDINARY] for column in columns])
        self.roundness = np.array([column.roundness for column in columns])
        self.exists = np.arange(ORDINARY) < np.array([column.n_ordinary for column in columns])[:, None]
        n_extras = 1 + min(EXTRAS - 1, max(len(column.column.special) for column in columns))
        self.extras = np.pad([*product((0.0, 1.0), repeat=n_extras)], ((0, 0), (EXTRAS - n_extras, 0)))

    def sums(self, values: Array, rows: Array) -> Array:
        from trees.core.engine.coarse import add_up  # late, so that forms do not wait for numba

        sums = np.zeros((len(self.columns), WIDTH, values.shape[1]))
        add_up(self.codes, values, rows, sums)
        return sums

    def ways(self, sums: Array, n_scores: int = 1) -> "Ways":
        """Categories are lined up by their mean score; among several scores, by the one that differs most."""
        weight, scores = sums[:, :ORDINARY, WEIGHT, None], sums[:, :ORDINARY, SCORES : SCORES + n_scores]
        means = scores / np.where(weight > 0, weight, np.nan)
        if n_scores > 1:
            between = np.nansum(scores * means, axis=1) - scores.sum(axis=1) ** 2 / weight.sum(axis=1).clip(
                1e-300
            )
            means = np.take_along_axis(means, between.argmax(axis=1)[:, None, None], axis=2)
        order = np.where(
            self.in_order[:, None], np.arange(ORDINARY), means[..., 0].argsort(axis=1, kind="stable")
        )
        line = np.arange(len(order))[:, None], order
        ordinary = sums[line].cumsum(axis=1)
        names = (self.names * (weight[..., 0] > 0))[line].cumsum(axis=1)
        listed = np.minimum(names, names[:, -1:] - names)
        kept = self.exists * self.roundness / (1 + _NAME_PRICE * (listed - 1).clip(0))
        extras = np.einsum("ve,cef->vcf", self.extras, sums[:, ORDINARY:])[:, :, None]
        return Ways(self, sums, order, ordinary, ordinary + extras, names, listed, kept)


@dataclass(frozen=True, eq=False)
class Ways:
    divider: Divider
    sums: Array
    order: Array  # [column, place]: the ordinary codes as they are lined up
    ordinary: Array  # [column, place, figure]: the left side without extras
    left: Array
    names: Array  # of categories on the left
    listed: Array  # on the side that has fewer
    kept: Array  # [column, place]: the share of its worth that a way keeps, for how plainly it reads

    @property
    def total(self) -> Array:
        return self.sums[0].sum(axis=0)

    @property
    def right(self) -> Array:
        return self.total - self.left

    def left_codes(self, extras: int, column: int, place: int, *, absent: bool) -> Array:
        """A mask. Extras without rows go left if `absent`, and such categories join the longer list."""
        left, present = np.zeros(WIDTH, bool), self.sums[column, :, WEIGHT] > 0
        left[self.order[column, : place + 1]] = True
        if not self.divider.in_order[column]:
            left[~present] = self.names[column, place] > self.listed[column, place]
        left[ORDINARY:] = np.where(present[ORDINARY:], self.divider.extras[extras] > 0, absent)
        return left
