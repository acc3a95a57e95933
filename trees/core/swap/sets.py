"""Two policies side by side: `a` is the champion, and `b` the challenger."""

from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from trees.core.base.errors import RulewoodError, counted, listed
from trees.core.base.i18n import _
from trees.core.data.table import Array
from trees.core.swap import paired
from trees.core.swap.cohort import Cohort, Tally, profits_by
from trees.core.swap.deciders import UNDECIDED, Unclear, Verdicts
from trees.core.swap.words import Purpose, purpose_of

SETS = ("kept", "swapped_in", "swapped_out", "neither")
_FEW_EVENTS = 10  # among the swapped rows; below this the normal approximation is poor


@dataclass(frozen=True)
class Cell(Tally):
    profit_a: float | None
    profit_b: float | None
    profit_change: float | None


@dataclass(frozen=True, eq=False)
class Swap:
    cohort: Cohort
    a: Verdicts  # of the cohort's rows
    b: Verdicts
    purpose: Purpose

    @classmethod
    def of(cls, cohort: Cohort, a: Verdicts, b: Verdicts) -> "Swap":
        """The verdicts are on all the table's rows."""
        purpose = purpose_of(b.words, a.words, cohort.profits)
        a, b = (side.take(cohort.rows).judged_by(cohort.target).worded(purpose) for side in (a, b))
        return cls(cohort, a, b, purpose)

    @cached_property
    def questions(self) -> dict[str, str]:
        """For each side whose words are not understood. Until there are none, only `cells` can be had."""
        sides = {"a": self.a, "b": self.b}
        return {
            name: str(Unclear([*filter(None, side.words)], self.purpose))
            for name, side in sides.items()
            if side.unclear(self.purpose)
        }

    @cached_property
    def cells(self) -> dict[tuple[str, str], Cell]:
        """One for each pair of outcomes."""
        pairs = [*product(self.a.words, self.b.words)]
        return dict(zip(pairs, self._cells(self._pairs, len(pairs)), strict=True))

    @cached_property
    def sets(self) -> dict[str, Cell]:
        if self.questions:
            return {}
        return dict(zip(SETS, self._cells(self._sets, len(SETS) + 1), strict=False))

    @cached_property
    def taken(self) -> list[Tally]:
        """The rows that the champion accepts or contacts, and those that the challenger does."""
        return [] if self.questions else [*map(self.cohort.tally, self._taken)]

    @cached_property
    def differences(self) -> dict[str, paired.Difference]:
        """In the events taken, their rate, and profit: those that can be had, on rows with known outcomes."""
        cohort, among = self.cohort, self.cohort.known & self._decided
        if self.questions or cohort.event is None or not among.any():
            return {}
        event, (a, b) = cohort.event[among], ((cohort.weight * taken)[among] for taken in self._taken)
        earned = [side[among] for side in self._earned]
        found = {
            "events": paired.of_totals(a * event, b * event),
            "rate": paired.of_rates(event, a, b),
            "profit": None if np.isnan(earned).any() else paired.of_totals(*earned),
        }
        return {name: difference for name, difference in found.items() if difference}

    def rows_in(self, name: str) -> Array:
        """Positions in the table, of one of the SETS, or of a cell by its place from 0."""
        if name in self.sets:
            return self.cohort.rows[self._sets == SETS.index(name)]
        if name not in map(str, range(len(self.cells))):
            raise RulewoodError(_("This comparison has no cell “{name}”.").format(name=name))
        return self.cohort.rows[self._pairs == int(name)]

    @property
    def notes(self) -> list[str]:
        notes = [*self.cohort.notes, *self.a.notes, *self.b.notes]
        if blanks := np.count_nonzero(~self._decided):
            note = _("The decision is blank in {rows}, which are in no swap set and no difference.")
            notes.append(note.format(rows=counted(blanks, "row")))
        if self.cohort.profits and not self.questions and (unpaid := self._unpaid()):
            notes.append(_("Profit needs a payoff for {outcomes}.").format(outcomes=listed(unpaid)))
        if self.differences and self.cohort.event is not None:
            swapped = np.isin(self._sets, [SETS.index("swapped_in"), SETS.index("swapped_out")])
            if swapped.any() and np.count_nonzero(swapped & self.cohort.event) < _FEW_EVENTS:
                note = _("Fewer than {few} events are among the swapped rows, so the intervals are rough.")
                notes.append(note.format(few=_FEW_EVENTS))
        return notes

    def to_json(self) -> dict[str, Any]:
        sides = {"a": self.a, "b": self.b}
        return {
            "purpose": self.purpose.value,
            "rows": len(self.cohort),
            "meanings": {
                name: dict(zip(side.words, side.meanings(self.purpose), strict=True))
                for name, side in sides.items()
            },
            "questions": self.questions,
            "cells": [{"a": a or None, "b": b, **asdict(cell)} for (a, b), cell in self.cells.items()],
            "sets": {name: asdict(cell) for name, cell in self.sets.items()},
            "taken": dict(zip(sides, map(asdict, self.taken), strict=False)),
            "differences": {name: asdict(found) for name, found in self.differences.items()},
            "notes": self.notes,
        }

    @cached_property
    def _pairs(self) -> Array:
        return self.a.codes * len(self.b.words) + self.b.codes

    @cached_property
    def _decided(self) -> Array:
        a, b = ((np.array(side.words) != UNDECIDED)[side.codes] for side in (self.a, self.b))
        return a & b

    @cached_property
    def _taken(self) -> list[Array]:
        return [side.means(self.purpose.taken, self.purpose) & self._decided for side in (self.a, self.b)]

    @cached_property
    def _sets(self) -> Array:
        a, b = self._taken
        return np.select([a & b, b, a, self._decided], [*range(len(SETS))], len(SETS))

    @cached_property
    def _earned(self) -> list[Array]:
        return [self.cohort.earned(s.codes, s.words, s.meanings(self.purpose)) for s in (self.a, self.b)]

    def _unpaid(self) -> list[str]:
        sides = zip((self.a, self.b), self._earned, strict=True)
        words = (
            side.words[code] for side, earned in sides for code in np.unique(side.codes[np.isnan(earned)])
        )
        return [*filter(None, dict.fromkeys(words))]

    def _cells(self, groups: Array, n_groups: int) -> list[Cell]:
        a, b = self._earned
        profits = (profits_by(earned, groups, n_groups) for earned in (a, b, b - a))
        return [
            Cell(*vars(tally).values(), *own)
            for tally, *own in zip(self.cohort.tallies(groups, n_groups), *profits, strict=True)
        ]


def by_outcome(cohort: Cohort, verdicts: Verdicts) -> list[dict[str, Any]]:
    """One policy on its own: a Tally of each outcome, with its word, its meaning and its profit."""
    purpose = purpose_of(verdicts.words, cohort.profits)
    own = verdicts.take(cohort.rows).worded(purpose)
    meanings, count = own.meanings(purpose), len(own.words)
    profits = profits_by(cohort.earned(own.codes, own.words, meanings), own.codes, count)
    return [
        {"outcome": word, "means": meaning, **asdict(tally), "profit": None if tally.is_blind else profit}
        for word, meaning, tally, profit in zip(
            own.words, meanings, cohort.tallies(own.codes, count), profits, strict=True
        )
    ]
