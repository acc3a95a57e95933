"""From each bin's part of the log-odds to whole points."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from trees.core.base.errors import RulewoodError, counted, listed
from trees.core.base.i18n import _
from trees.core.data.sample import Sample, Target
from trees.core.data.table import Array
from trees.core.evaluation.metrics import headline_score
from trees.core.models.bins.model import BinSet, Term
from trees.core.models.scorecard.model import Scale

Points = dict[str, tuple[int, ...]]

_LEAKING_AUC = 0.99


@dataclass(frozen=True, eq=False)
class LogOdds:
    """Of the event: the intercept plus one part from each term."""

    intercept: float
    parts: list[Array]  # [term][bin]

    def points(self, bins: BinSet, scale: Scale, typed: Mapping[str, tuple[int, ...]]) -> Points:
        """Each term's mean is an equal share of the mean total, less what typed terms bring."""
        pairs = [*zip(bins.decisions(), self.parts, strict=True)]
        left = scale.offset - scale.factor * (self.intercept + sum(mean_over(*pair) for pair in pairs))
        left -= sum(mean_over(term, typed[term.title]) for term, _part in pairs if term.title in typed)
        found, sharing = {}, sum(term.title not in typed for term, _part in pairs)
        for term, part in pairs:
            if (own := typed.get(term.title)) is None:
                exact = left / sharing - scale.factor * (part - mean_over(term, part))
                own = tuple(np.rint(exact).astype(int).tolist())
                left, sharing = left - mean_over(term, own), sharing - 1  # the next makes up for its rounding
            found[term.title] = own
        return found


def mean_over(term: Term, values: Array | tuple[int, ...]) -> float:
    """On the training rows."""
    return float(np.average(values, weights=term.counts.weight))


def target_fault(target: Target) -> str:
    """Why it can have no scorecard, if so."""
    if target.is_binary:
        return ""
    has = _("numbers") if target.is_numeric else counted(len(target.classes), "class", "classes")
    message = _("A scorecard needs a target of two classes, and “{target}” has {has}. Group it into two.")
    return message.format(target=target.name, has=has)


def check_target(sample: Sample) -> None:
    if fault := target_fault(target := sample.target):
        raise RulewoodError(fault)
    if not sample.total.sums.all():
        raise RulewoodError(
            _("A scorecard needs training rows of both classes of “{target}”.").format(target=target.name)
        )


def leak_notes(bins: BinSet) -> list[str]:
    def auc(term: Term) -> float:
        return headline_score(np.nan_to_num(term.counts.rates(bins.target)), term.counts, bins.target) or 0

    leaks = [term.title for term in bins.decisions() if auc(term) >= _LEAKING_AUC]
    note = _("These alone separate the classes almost perfectly, so they may leak the outcome: {names}.")
    return [note.format(names=listed(leaks))] if leaks else []
