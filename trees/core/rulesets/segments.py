"""A tree's leaves, or a set's rules, as segments: ranked by their rate, and listed row by row."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from trees.core.base.errors import RulewoodError, unknown
from trees.core.base.i18n import _
from trees.core.data.phrases import conjunction
from trees.core.data.sample import Counts, Target
from trees.core.data.table import Array, Table
from trees.core.models.protocol import Decision, Model
from trees.core.scoring import Scored, score, with_results
from trees.core.stats.groups import GroupFigures, pooled


@dataclass(frozen=True, eq=False)
class Segments:
    """They are numbered from 1, from the highest training rate, so that validation stays a test of that."""

    model: Model
    focus: int  # the class whose rate counts, or 0 for a mean

    @classmethod
    def of(cls, model: Model, answer: str | None = None) -> "Segments":
        """By the rate of this class, or else of the event."""
        classes = model.target.classes
        if answer and answer not in classes:
            raise unknown("class", answer, classes)
        return cls(model, classes.index(answer) if answer else model.target.followed or 0)

    @property
    def target(self) -> Target:
        return self.model.target

    @property
    def answer(self) -> str | None:
        return self.target.classes[self.focus] if self.target.classes else None

    @cached_property
    def decision(self) -> Decision:
        return self.model.decisions()[0]

    @cached_property
    def groups(self) -> Array:
        """The decision's group for each segment. One without training rows has no rate, and comes last."""
        own = GroupFigures.of_partition(self.decision.counts, self.target, self.focus)
        return np.lexsort((-own.rows, -own.rate))

    @cached_property
    def training(self) -> GroupFigures:
        return self.figures(self.decision.counts)

    def figures(self, counts: Counts) -> GroupFigures:
        """Of each segment, from the counts of each group."""
        return GroupFigures.of_partition(counts.take(self.groups), self.target, self.focus)

    @cached_property
    def above_average(self) -> range:
        """The numbers of the segments that are worth a list."""
        overall = self.training.whole.rates(self.target)[0, self.focus]
        is_above = (self.training.rate > overall) & ~np.isclose(self.training.rate, overall, atol=0)
        return range(1, 1 + int(is_above.sum()))

    def together(self, best: int, counts: Counts) -> GroupFigures:
        """The best few segments as one group, and then all the others."""
        sides = (np.arange(len(self.groups)) >= best).astype(np.intp)
        joined = pooled(counts.take(self.groups), self.target, sides, 2)
        return GroupFigures.of_partition(joined, self.target, self.focus)

    def wording(self, number: int) -> str:
        group, decision = int(self.groups[number - 1]), self.decision
        if decision.is_default(group):
            return _("All the others")
        return conjunction(decision.conditions_of(group), decision.by_name)

    def check(self, numbers: Collection[int], max_rows: int | None = None) -> None:
        if max_rows is not None and max_rows < 1:
            raise RulewoodError(_("A list needs at least one row."))
        if not numbers:
            raise RulewoodError(_("Tick at least one segment."))
        if strangers := [number for number in numbers if not 1 <= number <= len(self.groups)]:
            raise RulewoodError(_("There is no segment {number}.").format(number=strangers[0]))

    def listed(
        self, numbers: Collection[int], cells: pa.Table, table: Table, max_rows: int | None = None
    ) -> tuple[pa.Table, list[str]]:
        """A file's own cells for the rows in these segments, the best first; and notes on its values."""
        self.check(numbers, max_rows)
        scored, chosen = score(self.model, table), np.array(sorted({*numbers}))
        number_of_row = 1 + np.argsort(self.groups)[scored.groups[0]]
        rows = np.flatnonzero(np.isin(number_of_row, chosen))
        rows = rows[np.argsort(number_of_row[rows], kind="stable")][:max_rows]
        rates = self.training.rate[chosen - 1]
        name, rates = ("segment_mean", rates) if self.target.is_numeric else ("segment_rate", rates.round(4))
        about = {
            "segment": chosen,
            name: pa.array(rates, from_pandas=True),
            "segment_rule": pa.array(map(self.wording, chosen.tolist()), pa.large_string()),
        }
        added = pa.table(about).take(np.searchsorted(chosen, number_of_row[rows]))
        return with_results(cells.take(rows), Scored(added, {})), scored.notes
