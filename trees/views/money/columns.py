"""Money as columns of another table: money/heads.html and money/cells.html lay them out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.utils.translation import gettext as _

from trees.core.stats.money import Money
from trees.services.money import Ledger, Sums
from trees.templatetags.figures import money, percent

Cell = dict[str, Any]  # a `text`, the `small` lines under it, and whether it is a `loss`


@dataclass(frozen=True)
class MoneyColumns:
    """Narrow ones stack their figures, so that a sample gains two columns at most."""

    ledger: Ledger
    decided: bool = False  # each group has an outcome; otherwise the profit is shown of every one that earns
    wide: bool = False

    @cached_property
    def headings(self) -> list[Cell]:
        amounts = [_("Amount"), _("Amount of events"), _("Rate by amount")]
        if not self.wide:
            amounts[1:] = _("of events"), _("rate")
        named = [_("Profit if {outcome}").format(outcome=outcome) for outcome in self._earning]
        profits = (
            [_("Profit")]
            if self.decided and named
            else named[:1] + (named if self.wide else self._earning)[1:]
        )
        return self._laid_out(amounts, [_cell(title) for title in profits])

    def cells(self, figures: dict[str, Any] | None) -> list[Cell]:
        """From `Money.at` or `Money.decided`."""
        if figures is None:
            return [_cell("–") for _heading in self.headings]
        amounts = [money(figures["amount"]), money(figures["event_amount"]), percent(figures["amount_rate"])]
        profits = [figures["profits"][outcome] for outcome in self._earning]
        if self.decided and profits:
            profits = [figures["profit"]]
        cells = [_cell(money(one), loss=(one or 0) < 0) for one in profits]
        if (gain := figures.get("gain")) is not None:
            cells.append(_cell(f"+{money(gain)}" if gain > 0 else money(gain)))
        return self._laid_out(amounts, cells)

    def at(self, sums: Money | None, group: int, outcome: str | float | None = None) -> list[Cell]:
        return self.cells(sums.at(group, outcome) if sums else None)

    @property
    def names(self) -> list[str]:
        """Of the narrow columns."""
        return [
            name for name, there in (("amount", self.ledger.roles.amount), ("profit", self._earning)) if there
        ]

    def leading(self, sums: Money) -> dict[str, Any]:
        """The large figure of each narrow column, to sort by."""
        return {"amount": sums.amount, "profit": sums.profits[self._earning[0]] if self._earning else None}

    def table(
        self, sums: Sums, titles: Sequence[str], labels: Sequence[str], rows: Sequence[Any]
    ) -> dict[str, Any]:
        """For money/bins.html. `rows` has each sample's rows in each group. Groups do not overlap."""
        samples = [*zip(sums, rows, strict=False)]
        lines = [(label, [(n[i], self.at(one, i)) for one, n in samples]) for i, label in enumerate(labels)]
        total = [(sum(n), self.at(one and one.total, 0)) for one, n in samples]
        return {"money": self, "titles": titles[: len(samples)], "lines": lines, "total": total}

    @cached_property
    def _earning(self) -> list[str]:
        return self.ledger.earning

    def _laid_out(self, amounts: list[str], profits: list[Cell]) -> list[Cell]:
        amounts = amounts[: 3 if self.ledger.has_events else 1] if self.ledger.roles.amount else []
        if self.wide:
            return [*map(_cell, amounts), *profits]
        cells = [_cell(amounts[0]) | {"small": [" · ".join(amounts[1:])]}] if amounts else []
        return cells + ([profits[0] | {"small": [one["text"] for one in profits[1:]]}] if profits else [])


def _cell(text: str, *, loss: bool = False) -> Cell:
    return {"text": text, "loss": loss}
