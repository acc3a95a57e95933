"""A scorecard in one step: its columns, bins and points are chosen together."""

import numpy as np

from trees.core.base.errors import NothingFound
from trees.core.base.i18n import _
from trees.core.base.progress import Progress, part, silent
from trees.core.base.threads import in_parallel, one_blas_thread
from trees.core.base.translated import joined
from trees.core.data.features import Feature
from trees.core.data.sample import Sample
from trees.core.data.table import Array
from trees.core.guide.coarse import BLANK, CoarseColumn, date_notes
from trees.core.guide.columns import judged
from trees.core.models.bins.cross import Cross
from trees.core.models.bins.model import Binning, BinSet, Term
from trees.core.models.bins.slots import Slots, places_in_order
from trees.core.models.protocol import Names
from trees.core.models.scorecard.model import Scorecard
from trees.core.scorecard.backfit import Backfit
from trees.core.scorecard.classic import FoundCard
from trees.core.scorecard.lesson import Lesson, lesson_for
from trees.core.scorecard.params import CardParams
from trees.core.scorecard.points import LogOdds, check_target, leak_notes, mean_over
from trees.core.stats.woe import woe_of

_MOST_SWEEPS = 40
_SETTLED = 0.004  # of log-odds: about a tenth of a point


@one_blas_thread()
def find_card(sample: Sample, params: CardParams, progress: Progress = silent) -> FoundCard:
    from trees.core.scorecard.search import CardSearch  # SciPy is slow to import

    check_target(sample)
    lesson = lesson_for(sample, params.random_state, part(progress, 0, 0.7))
    columns = lesson.columns
    search = CardSearch(
        lesson, [i for i, column in enumerate(columns) if lesson.has_pattern and not column.is_a_day]
    )
    search.run(params.max_columns, params.interactions, part(progress, 0.7, 0.95))
    notes = [*judged(sample).notes, *date_notes(columns)]
    if not search.columns:
        cause = _(
            "There is no scorecard to build: no column foretells “{target}” clearly better than chance."
        )
        way_on = _("Try more rows or other columns, or bin the columns and build one from those bins.")
        raise NothingFound(joined(" ", [cause.format(target=sample.target.name), *notes, way_on]))
    slots = [_slots(lesson.features[i], columns[i], search.homes[i]) for i in search.columns]
    binnings = in_parallel(lambda own: _counted(own, sample), slots, len(sample) * len(slots))
    names, crosses = Names(sample.table.names), []
    for rule in search.rules:
        used = tuple(lesson.features[i] for i in rule.takes)
        tests = tuple(columns[i].condition(takes) for i, takes in rule.takes.items())
        crosses.append(Cross.of(names.add(" × ".join(f.name for f in used)), used, (tests, ()), sample))
    bins = BinSet(sample.target, tuple(binnings), tuple(crosses))
    card = Scorecard(bins, log_odds(bins, lesson).points(bins, params.scale, {}), params.scale)
    return FoundCard(card, [*notes, *leak_notes(bins)])


@one_blas_thread()
def log_odds(bins: BinSet, lesson: Lesson) -> LogOdds:
    """Those that fit the lesson best in these bins. A bin without rows gets its term's mean."""
    from scipy.optimize import isotonic_regression  # slow to import

    fit, terms = Backfit(lesson), bins.decisions()
    groups = [term.assign(lesson.rows.table).astype(np.uint32) for term in terms]
    lines = [*map(_line, terms)]
    for _sweep in range(_MOST_SWEEPS):
        moved = 0.0
        for i, (term, line) in enumerate(zip(terms, lines, strict=True)):
            loss = fit.without(i, groups[i], len(term.labels))
            values = loss.best
            if len(line):
                values[line] = isotonic_regression(values[line], weights=loss.curvature[line]).x
            moved = max(moved, fit.put(i, groups[i], values))
        if moved < _SETTLED:
            break
    parts = [fit.parts[i] for i in range(len(terms))]
    for term, line, values in zip(terms, lines, parts, strict=True):
        empty = np.setdiff1d(np.flatnonzero(term.counts.rows == 0), line)
        values[empty] = mean_over(term, values)
    return LogOdds(fit.intercept, parts)


def _line(term: Term) -> Array:
    """The bins along which risk must not fall."""
    if isinstance(term, Cross) or term.feature.direction == "none":
        return np.empty(0, np.intp)
    slots, feature = term.slots, term.feature
    homes = (
        slots.homes[: slots.n_ordinary_slots]
        if feature.kind.ordered
        else slots.homes[places_in_order(feature)]
    )
    return np.array([*dict.fromkeys(homes.tolist())], np.intp)[:: 1 if feature.direction == "rises" else -1]


def _slots(feature: Feature, column: CoarseColumn, homes: Array) -> Slots:
    if not feature.kind.ordered:
        return Slots(
            feature, np.empty(0), np.append(homes[column.of_category], [BLANK, BLANK + 1])
        ).renumbered()
    cuts = column.cuts[np.diff(homes[: column.n_ordinary]) > 0]
    return Slots.of_cuts(feature, cuts.tolist())


def _counted(slots: Slots, sample: Sample) -> Binning:
    counts = sample.count(slots.bins_of(sample.table[slots.feature.name]), slots.n_bins)
    return Binning(slots.feature, slots.conditions, slots.labels, counts, woe_of(counts, sample.target))
