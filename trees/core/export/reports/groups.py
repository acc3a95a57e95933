"""Groups of rows as the fields of a document's tables: leaves, rules, outcomes, bins or bands."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from trees.core.base.i18n import _
from trees.core.data.sample import Counts, Target
from trees.core.data.table import Array
from trees.core.export.palette import rate_colour
from trees.core.export.reports.document import WITHHELD, Chart, Field, Style
from trees.core.export.reports.sheets import Counted
from trees.core.models.sheets import money_by_outcome
from trees.core.stats.groups import GroupFigures, pooled, united

_WRONG_OR_RIGHT = Target("", ("", "right"), 1)
_SIZES = ("rows", "coverage")  # these tell nothing of anyone's outcome


def withheld(cells: Iterable[Any], rows: Iterable[int], least: int) -> list[Any]:
    """Without the figures of groups that have some rows, but fewer than `least`."""
    return [WITHHELD if 0 < count < least else cell for cell, count in zip(cells, rows, strict=True)]


@dataclass(frozen=True, eq=False)
class Groups:
    """The same groups in each sample. Together they hold every row once."""

    samples: list[Counted]
    target: Target
    least: int = 0  # the outcomes of fewer rows than this are withheld

    @classmethod
    def of(cls, samples: list[Counted], target: Target, classes: Array, least: int = 0) -> "Groups":
        """With many classes and no event, a group's rate is the share that has its own class."""
        if target.followed is not None:
            return cls(samples, target, least)
        judged = [replace(one, counts=_as_right(one.counts, classes)) for one in samples]
        return cls(judged, _WRONG_OR_RIGHT, least)

    def pooled(self, homes: Array) -> "Groups":
        """Fewer groups, given the new one of each."""
        count = int(homes.max()) + 1
        samples = [
            Counted(
                one.title,
                pooled(one.counts, self.target, homes, count),
                one.money and one.money.grouped(homes, count),
            )
            for one in self.samples
        ]
        return replace(self, samples=samples)

    @property
    def has_events(self) -> bool:
        return not self.target.is_numeric and self.target is not _WRONG_OR_RIGHT

    @property
    def rate_title(self) -> str:
        return (
            _("Event rate") if self.has_events else _("Mean") if self.target.is_numeric else _("Confidence")
        )

    @cached_property
    def figures(self) -> list[GroupFigures]:
        return [self.judged(one.counts) for one in self.samples]

    def judged(self, counts: Counts) -> GroupFigures:
        return GroupFigures.of_partition(counts, self.target, self.target.followed or 0)

    def fields(self, sample: int, *names: str) -> list[Field]:
        """Those of these GroupFigures that the target has, each with its total."""
        own, title = self.figures[sample], self.samples[sample].title
        whole, known = self.judged(united(own.counts, self.target)), self._known
        return [
            Field(*known[name], self.cells(own, name), self._total(whole, name), title)
            for name in names
            if name in known
        ]

    def compared(self, *more: str) -> list[Field]:
        """Each sample's size and rate, with more figures of the last."""
        last = len(self.samples) - 1
        earlier = self.fields(0, "rows", "rate") if last else []
        return [*earlier, *self.fields(last, "rows", "coverage", "events", "rate", *more)]

    def cells(self, figures: GroupFigures, name: str) -> list[Any]:
        return withheld(getattr(figures, name).tolist(), figures.rows, 0 if name in _SIZES else self.least)

    def money(self, sample: int, outcomes: Sequence[str | float] = ()) -> list[Field]:
        one = self.samples[sample]
        return [
            Field(
                heading,
                "percent" if series.style == "percent" else "money",
                withheld(series.cells, one.counts.rows, self.least),
                withheld([series.total], [one.counts.rows.sum()], self.least)[0],
            )
            for heading, series in money_by_outcome(one.money, outcomes).items()
            if outcomes or any(series.cells)  # declining earns nothing anywhere
        ]

    def rates(self) -> list[Field]:
        """A series for each sample."""
        return [replace(self.fields(i, "rate")[0], heading=one.title) for i, one in enumerate(self.samples)]

    def chart(self, title: str, along: Field, *, short: bool = False) -> Chart:
        """The last sample's shares as bars, and each one's rates as a line."""
        shares = replace(self.fields(-1, "coverage")[0], heading=_("Share of rows"))
        axes, colour = [_("Share of rows"), self.rate_title], rate_colour(self.target)
        return Chart(title, along, [shares], self.rates(), axes, short=short, colour=colour)

    def rate_chart(self, title: str, along: Field) -> Chart:
        """Each sample's rates as bars."""
        return Chart(title, along, self.rates(), axes=[self.rate_title], colour=rate_colour(self.target))

    def _total(self, whole: GroupFigures, name: str) -> Any:
        return None if name == "lift" else self.cells(whole, name)[0]

    @property
    def _known(self) -> dict[str, tuple[str, Style]]:
        rate: Style = "amount" if self.target.is_numeric else "percent" if self.has_events else "share"
        known: dict[str, tuple[str, Style]] = {
            "rows": (_("Rows"), "count"),
            "coverage": (_("Share"), "share"),
            "rate": (self.rate_title, rate),
            "low": (_("95% from"), rate),
            "high": (_("95% to"), rate),
        }
        if self.has_events:
            known |= {
                "events": (_("Events"), "count"),
                "lift": (_("Lift"), "ratio"),
                "caught": (_("Caught"), "share"),
            }
        return known


def _as_right(counts: Counts, classes: Array) -> Counts:
    right = counts.sums[np.arange(len(classes)), classes.astype(np.intp)]
    return replace(counts, sums=np.column_stack([counts.weight - right, right]))
