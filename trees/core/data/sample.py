"""Rows with their answers: what every learner takes, and how groups of them are counted."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from trees.core.data.features import Feature, Kind, Notation
from trees.core.data.outside import Outside
from trees.core.data.stakes import Stakes
from trees.core.data.table import Array, Table


@dataclass(frozen=True)
class Target:
    """What is predicted: one of `classes` (in sorted order), or a number when there are none."""

    name: str
    classes: tuple[str, ...] = ()
    event: int | None = None  # the position of the class that the analyst is after
    notation: Notation = Notation()

    @property
    def is_numeric(self) -> bool:
        return not self.classes

    @property
    def is_binary(self) -> bool:
        return len(self.classes) == 2

    @property
    def followed(self) -> int | None:
        """The column of `Counts.rates` that is a group's rate: the mean, or the event's share.

        Two classes always have one. With more and no event, each rule follows its own class.
        """
        if self.is_numeric:
            return 0
        return 1 if self.event is None and self.is_binary else self.event

    @property
    def followed_class(self) -> str | None:
        return None if self.is_numeric or self.followed is None else self.classes[self.followed]

    @property
    def feature(self) -> Feature:
        """How to read the target from a file."""
        kind = Kind.NUMBER if self.is_numeric else Kind.CATEGORY
        return Feature(self.name, kind, self.classes, notation=self.notation)

    def vote(self, scores: Array) -> Array:
        """The winning class of each row of scores. A tie goes to the event, else to the first."""
        tied = scores >= scores.max(axis=1, keepdims=True) * (1 - 1e-9)
        first = tied.argmax(axis=1)
        return first if self.event is None else np.where(tied[:, self.event], self.event, first)


@dataclass(frozen=True, eq=False)
class Counts:
    """Whole rows counted in groups: the nodes of a tree, the rules of a set, the bins of a column.

    `sums` has the weight of each class. For a numeric target it has two columns instead:
    the weighted sum, and the weighted squared distance from the group's mean.
    """

    rows: Array
    weight: Array
    sums: Array
    weight_squares: Array | None = None  # where the rows have weights

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Counts":
        return cls(**{name: np.array(part) for name, part in stored.items()})

    def to_json(self) -> dict[str, Any]:
        return {name: part.tolist() for name, part in vars(self).items() if part is not None}

    @property
    def parts(self) -> list[Array]:
        return [part for part in vars(self).values() if part is not None]

    def take(self, groups: Array) -> "Counts":
        return Counts(*(part[groups] for part in self.parts))

    @property
    def effective_rows(self) -> Array:
        """How many equally weighted rows would be as precise (Kish). Intervals and tests rest on these."""
        if self.weight_squares is None:
            return self.rows
        return self.weight**2 / np.where(self.weight_squares > 0, self.weight_squares, np.inf)

    @property
    def share(self) -> Array:
        """Each group's share of the rows."""
        return self.rows / max(1, self.rows.sum())

    @property
    def is_weighted(self) -> bool:
        return bool((self.weight != self.rows).any())

    def rate(self, target: Target) -> Array | None:
        """Each group's event rate or mean, if the target has one to follow."""
        return None if target.followed is None else self.rates(target)[:, target.followed]

    def rates(self, target: Target) -> Array:
        """Each group's class shares, or its mean as a single column. NaN for an empty group."""
        sums = self.sums[:, :1] if target.is_numeric else self.sums
        with np.errstate(invalid="ignore", divide="ignore"):
            return sums / self.weight[:, None]


@dataclass(frozen=True, eq=False)
class Sample:
    """The feature columns, and for each row its answer and its weight."""

    table: Table
    target: Target
    y: Array  # float64: the class's position, or the number; never blank
    weight: Array | None = None  # float64, above zero; None when every row counts once
    stakes: Stakes | None = None  # None without an Amount or a payoff table
    outside: Outside | None = None  # another model's scores, which then guide in place of our own

    def __len__(self) -> int:
        return len(self.y)

    @property
    def weights(self) -> Array:
        return np.ones(len(self)) if self.weight is None else self.weight

    def take(self, rows: Array) -> "Sample":
        weight = None if self.weight is None else self.weight[rows]
        stakes = self.stakes and self.stakes.take(rows)
        outside = self.outside and self.outside.take(rows)
        return replace(
            self, table=self.table.take(rows), y=self.y[rows], weight=weight, stakes=stakes, outside=outside
        )

    @property
    def guide_scores(self) -> Array:
        assert self.outside
        return self.outside.scores

    @property
    def bare(self) -> "Sample":
        """Without its columns."""
        return replace(self, table=Table((), len(self)))

    @property
    def total(self) -> Counts:
        """All the rows as one group."""
        return self.count(np.zeros(len(self), np.intp), 1)

    def count(self, groups: Array, n_groups: int) -> Counts:
        """Count the rows, given the group of each."""
        if self.weight is None and not self.target.is_numeric:
            sums = self._by_class(groups, n_groups)
            return Counts(sums.sum(axis=1).astype(np.intp), sums.sum(axis=1), sums)
        rows = np.bincount(groups, minlength=n_groups)
        weight = np.bincount(groups, self.weight, n_groups).astype(float)
        uneven = None if self.weight is None else np.bincount(groups, self.weight**2, n_groups).astype(float)
        if self.target.is_numeric:
            total = np.bincount(groups, self.weights * self.y, n_groups)
            distance = self.y - total[groups] / weight[groups]
            squares = np.bincount(groups, self.weights * distance**2, n_groups)
            return Counts(rows, weight, np.column_stack([total, squares]).astype(float), uneven)
        return Counts(rows, weight, self._by_class(groups, n_groups), uneven)

    def _by_class(self, groups: Array, n_groups: int) -> Array:
        n_classes = len(self.target.classes)
        cells = np.multiply(groups, n_classes, dtype=np.intp)
        cells += self.y.astype(np.intp)
        return (
            np.bincount(cells, self.weight, n_groups * n_classes).astype(float).reshape(n_groups, n_classes)
        )
