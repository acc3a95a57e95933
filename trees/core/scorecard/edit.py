"""Changing a scorecard. `sample` always has its training rows."""

from dataclasses import replace

import numpy as np

from trees.core.base.errors import RulewoodError, unknown
from trees.core.base.formatting import one_line
from trees.core.base.i18n import _
from trees.core.binning import BinParams, search_bins, snap_cuts, tally_of
from trees.core.binning.edit import check_bin
from trees.core.data.sample import Sample
from trees.core.models.bins.model import Binning, BinSet
from trees.core.models.scorecard.model import Scale, Scorecard
from trees.core.scorecard.classic import regressed
from trees.core.scorecard.fit import log_odds
from trees.core.scorecard.lesson import lesson_for
from trees.core.scorecard.points import Points, mean_over

MOST_REASON = 200  # characters


def refit(card: Scorecard, bins: BinSet, sample: Sample, seed: int = 0) -> Scorecard:
    """The card with these bins. Typed points last while their term has as many bins."""
    sizes = {term.title: len(term.labels) for term in bins.decisions()}
    typed = {title: card.points[title] for title in card.typed if sizes.get(title) == len(card.points[title])}
    return _fitted(card, bins, card.scale, typed, sample, seed)


def has_groups_of(card: Scorecard, bins: BinSet) -> bool:
    """Whether these bins differ from the card's in their names at most, so that its points can stay."""
    own, other = ([(t.title, t.conjunctions, t.woe_sign) for t in b.decisions()] for b in (card.bins, bins))
    return own == other


def new_term(card: Scorecard, sample: Sample, column: str) -> tuple[Binning, dict[str, float]]:
    """Round bins for a column that is to be added, and its noise floor."""
    sample = replace(sample, table=sample.table.select([column]))
    found = search_bins(sample, BinParams.recommended(len(sample)).signed(card.bins.woe_sign))
    (binning,) = found.bins.binnings
    if binning.feature.kind.ordered:
        binning = snap_cuts(binning, tally_of(sample, binning.feature))
    return binning, found.floors


def type_points(card: Scorecard, title: str, index: int, points: int) -> Scorecard:
    """Nothing else changes."""
    own = [*card.points[_known(card, title)]]
    own[check_bin(index, len(own))] = points
    return replace(card, points={**card.points, title: tuple(own)}, typed=card.typed | {title})


def untype(card: Scorecard, title: str, sample: Sample, seed: int = 0) -> Scorecard:
    return refit(replace(card, typed=card.typed - {_known(card, title)}), card.bins, sample, seed)


def reword(card: Scorecard, title: str, text: str) -> Scorecard:
    """Empty text brings back the term's own name."""
    text, reasons = one_line(text).strip(), {**card.reasons}
    if len(text) > MOST_REASON:
        raise RulewoodError(_("A reason can have at most {most} characters.").format(most=MOST_REASON))
    reasons.pop(_known(card, title), None)
    return replace(card, reasons=reasons | ({title: text} if text and text != title else {}))


def rescaled(card: Scorecard, scale: Scale, sample: Sample, seed: int = 0) -> Scorecard:
    """Typed points are converted."""
    fresh, typed = _fitted(card, card.bins, scale, {}, sample, seed), {}
    for term in (term for term in card.terms if term.title in card.typed):
        old = card.points[term.title]
        gaps = (np.array(old) - mean_over(term, old)) * scale.factor / card.scale.factor
        typed[term.title] = tuple(
            np.rint(gaps + mean_over(term, fresh.points[term.title])).astype(int).tolist()
        )
    return _fitted(card, card.bins, scale, typed, sample, seed) if typed else fresh


def _fitted(
    card: Scorecard, bins: BinSet, scale: Scale, typed: Points, sample: Sample, seed: int
) -> Scorecard:
    if not bins.decisions():
        raise RulewoodError(_("A scorecard needs at least one column."))
    odds, regression = (
        regressed(bins, sample) if card.regression else (log_odds(bins, lesson_for(sample, seed)), None)
    )
    points = odds.points(bins, scale, typed)
    reasons = {title: text for title, text in card.reasons.items() if title in points}
    return Scorecard(bins, points, scale, reasons, frozenset(typed), regression)


def _known(card: Scorecard, title: str) -> str:
    if title not in card.points:
        raise unknown("column", title, card.points)
    return title
