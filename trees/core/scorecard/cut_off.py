"""The cut-off that a scorecard is offered with, on every page and in every comparison."""

from trees.core.data.sample import Sample
from trees.core.models.scorecard.model import Scorecard
from trees.core.scorecard.money import MoneyByPoints
from trees.core.scorecard.quality import CUT_OFFS, Totals
from trees.core.stats.money import Money


def most_profitable(totals: Totals, money: MoneyByPoints | None, sides: tuple[str, str] | None) -> int | None:
    """Of the round cut-offs of the training rows. None without payoffs for both sides of one."""
    if not (money and sides):
        return None
    edges = totals.edges(CUT_OFFS)
    profits = {edge: one["profit"] for edge, one in zip(edges, money.cut_offs(edges, sides), strict=True)}
    return max(profits, key=profits.__getitem__, default=None)


def cut_off_on(card: Scorecard, training: Sample, share: float) -> int:
    """The round one that earns most, or else that declines about this share."""
    totals, rows = Totals.of(card, training), Money.of_rows(training)
    money = MoneyByPoints.of(rows, card.totals(training.table)) if rows else None
    best = most_profitable(totals, money, training.stakes.extremes if training.stakes else None)
    return totals.cut_off_for(share) if best is None else best
