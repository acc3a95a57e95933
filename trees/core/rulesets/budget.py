"""Choosing the rules that catch the most while they take no more than a share of the rows."""

import numpy as np

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.base.progress import Progress, silent
from trees.core.data.conditions import Conjunction
from trees.core.data.sample import Sample, Target
from trees.core.data.table import Array
from trees.core.rulesets.cover import Cover
from trees.core.rulesets.listing import Listing

_MOST_CANDIDATES = 300
_BARS = 10
_ATTEMPTS = 3
_LEAST_ROWS = 5  # that a rule must add


def aim_of(target: Target) -> int:
    """The focus that is to be caught."""
    if (focus := target.followed) is None:
        raise RulewoodError(_("To catch as many as possible, first choose an event class."))
    return focus


def shortlist(listing: Listing, share: float) -> list[Conjunction]:
    """The rules that could fit and have most to give."""
    figures = listing.training
    promise = np.nan_to_num(figures.weight * (figures.low - listing.overall_rate))
    found = np.flatnonzero((figures.coverage <= share) & (promise > 0))
    return [listing.rules[i] for i in found[np.argsort(-promise[found], kind="stable")][:_MOST_CANDIDATES]]


def within_budget(
    rules: list[Conjunction],
    training: Sample,
    validation: Sample | None,
    *,
    share: float,
    most: int,
    progress: Progress = silent,
) -> list[Conjunction]:
    """The share holds on the validation rows too. Their answers are never looked at."""
    search = _Search(rules, training, validation, share)
    tried = []
    for i, bar in enumerate(search.bars()):
        progress(i / _BARS, _("Trying combinations of rules"))
        barred: list[int] = []
        for _attempt in range(_ATTEMPTS):  # a large first rule can leave no room for better ones
            tried.append(search.greedy(bar, most, barred))
            barred += tried[-1][1][:1]
    chosen = max(tried, key=lambda found: found[0], default=(0, []))[1]
    if not chosen:
        raise RulewoodError(
            _(
                "No rule takes at most {share:g}% of the rows and has a rate clearly above the overall one. "
                "Allow a larger share, or start from smaller rules."
            ).format(share=100 * share)
        )
    return [rules[i] for i in chosen]


class _Search:
    """Rates are the low ends of their intervals, so that a few lucky rows do not win."""

    def __init__(
        self, rules: list[Conjunction], training: Sample, validation: Sample | None, share: float
    ) -> None:
        features = training.table.features
        self.covers = [Cover(sample, features) for sample in (training, validation) if sample]
        self.sets = [cover.hits(rules) for cover in self.covers]
        self.room = share * (1 + 1e-12) * np.array([cover.whole.weight[0] for cover in self.covers])
        self.focus = aim_of(training.target)
        self.overall = float(self.covers[0].whole.rates(training.target)[0, self.focus])

    def bars(self) -> Array:
        rates = self.covers[0].figures(self.sets[0], self.focus).low
        return np.linspace(self.overall, np.nanmax(rates, initial=self.overall), _BARS, endpoint=False)

    def greedy(self, bar: float, most: int, barred: list[int]) -> tuple[float, list[int]]:
        """Keep adding the rule whose new rows bring most above a rate; at last, above the overall rate.

        A high bar takes small, pure rules and a low one large ones. Gives what is caught, and by which.
        """
        open_ = np.setdiff1d(np.arange(len(self.sets[0])), barred)
        fresh, room, chosen, caught = [sets[open_] for sets in self.sets], self.room, list[int](), 0.0
        while len(chosen) < most:
            sizes = np.array([cover.weigh(sets) for cover, sets in zip(self.covers, fresh, strict=True)])
            fits = (room >= sizes.T).all(axis=1)
            open_, fresh, sizes = open_[fits], [sets[fits] for sets in fresh], sizes[:, fits]
            added = self.covers[0].figures(fresh[0], self.focus)
            rates = np.where(added.rows >= _LEAST_ROWS, added.low, self.overall)
            if not (rates > self.overall).any():
                break
            best = int((sizes[0] * (rates - (bar if (rates > bar).any() else self.overall))).argmax())
            chosen.append(int(open_[best]))
            # A negative mean is shifted up, or taking fewer rows would look better.
            caught += sizes[0, best] * (rates[best] - min(0, self.overall))
            fresh, room = [sets & ~sets[best] for sets in fresh], room - sizes[:, best]
        return caught, chosen
