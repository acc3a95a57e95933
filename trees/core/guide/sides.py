"""Every way to part some rows in two by one column of a coarse table, from their sums by code."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from trees.core.data.table import Array
from trees.core.engine.coarse.arrays import EXTRAS, ORDINARY, WEIGHT, WIDTH, Layout, Lines
from trees.core.engine.coarse.sums import add_up, line_up, mark_left
from trees.core.guide.coarse import CoarseColumn

_CHOICES = np.arange(2**EXTRAS)[:, None] >> np.arange(EXTRAS)[::-1] & 1  # [choice, extra]: 1 if it goes left


def sums_by_code(codes: Array, values: Array, rows: Array) -> Array:
    """[column, code, figure]. It is quickest for figures that come in fours."""
    if spare := -values.shape[1] % 4:
        return sums_by_code(codes, np.pad(values, ((0, 0), (0, spare))), rows)[..., :-spare].copy()
    sums = np.zeros((codes.shape[1], WIDTH, values.shape[1]))
    add_up(np.ascontiguousarray(codes), np.ascontiguousarray(values), rows, sums)
    return sums


class Divider:
    """Adds up rows of these columns."""

    def __init__(self, columns: Sequence[CoarseColumn], codes: Array) -> None:
        self.columns, self.codes = columns, codes
        self.layout = Layout(
            np.array([column.n_ordinary for column in columns]),
            np.array([column.in_order for column in columns]),
            np.array([column.sign for column in columns]),
            np.array([column.names[:ORDINARY] for column in columns]),
            np.array([column.roundness for column in columns]),
        )

    def sums(self, values: Array, rows: Array) -> Array:
        return sums_by_code(self.codes, values, rows)

    def ways(self, sums: Array, n_scores: int = 1) -> "Ways":
        shape = len(sums), ORDINARY
        lines = Lines(sums, np.empty(shape, np.uint8), np.empty((*shape, sums.shape[2])), np.empty(shape))
        line_up(self.layout, lines, n_scores)
        return Ways(self.layout, lines)


@dataclass(frozen=True, eq=False)
class Ways:
    layout: Layout
    lines: Lines

    @property
    def total(self) -> Array:
        return self.lines.sums[0].sum(axis=0)

    def sides(self) -> tuple[Array, Array]:
        """The left and the right, each [choice, column, place, figure]."""
        extras = self.lines.sums[:, ORDINARY:]
        n_extras = EXTRAS - int(np.append(extras[:, :-1, WEIGHT].any(axis=0), True).argmax())
        left = self.lines.ordinary + np.einsum("ve,cef->vcf", _CHOICES[: 2**n_extras], extras)[:, :, None]
        return left, self.total - left

    def left_codes(self, choice: int, column: int, place: int, *, absent: bool) -> Array:
        """A mask; see `mark_left`."""
        left = np.zeros(WIDTH, bool)
        mark_left(self.layout, self.lines, choice, column, place, absent, left)
        return left
