"""Each entrant's figures, which is best, and whether its lead is more than chance."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _, gettext_noop
from trees.core.base.settings import SHARE, Settings
from trees.core.comparison.entrants import Entrant
from trees.core.comparison.ranking import Ranking
from trees.core.data.sample import Sample
from trees.core.data.table import Array
from trees.core.rulesets.goal import USUAL_BUDGET
from trees.core.swap.cohort import Cohort
from trees.core.swap.deciders import Verdicts
from trees.core.swap.paired import Difference, Estimate
from trees.core.swap.words import Purpose, meaning_of, purpose_of

Measure = Literal["profit", "caught", "auc", "r2", "accuracy"]
MOST_MODELS = 50


class Terms(Settings):
    choice_titles = {
        "profit": gettext_noop("Profit"),
        "caught": gettext_noop("Events caught"),
        "auc": "AUC",
        "r2": "R²",
        "accuracy": gettext_noop("Accuracy"),
    }

    by: Measure | None = Field(
        None,
        title="Judge by",
        description="Automatic is profit with a payoff table, events caught beside a policy, and else AUC.",
    )
    share: Annotated[float | None, SHARE] = Field(
        None,
        gt=0,
        lt=1,
        title="Share to flag",
        description="Where trees and scorecards are cut. Automatic leaves a scorecard at its own cut-off, "
        "and cuts a tree like the policy in force, or the first policy, or else at 10%.",
    )


@dataclass(frozen=True, eq=False)
class Line:
    """One entrant. A figure that it or the rows do not have is missing from `figures`."""

    entrant: Entrant
    figures: dict[str, float]
    estimates: dict[Measure, Estimate]
    curve: list[list[float]] = field(default_factory=list)  # the shares of rows, and of events caught
    behind: Difference | None = None  # from the best to it


@dataclass(frozen=True, eq=False)
class Lineup:
    sample: Sample
    lines: list[Line]  # the best first, and last those that cannot be judged
    by: Measure
    measures: list[Measure]  # that it could be judged by
    share: float  # of the rows, at which events caught are compared
    best: Line | None  # None if fewer than two can be judged

    @classmethod
    def of(cls, sample: Sample, entrants: Sequence[Entrant], terms: Terms) -> "Lineup":
        """The entrants speak of the sample's rows, whose stakes give the money."""
        if sample.target.followed_class is None:
            share, lines = USUAL_BUDGET, [_answering(sample, one) for one in entrants if not one.in_force]
        else:
            flagging = _Flagging.of(sample, entrants)
            share = terms.share or flagging.usual_share(entrants)
            lines = [flagging.line(one, share, None if terms.share else one.cut_off) for one in entrants]
        measures = _measures(lines)
        by = terms.by or measures[0]
        if by not in measures:
            message = _("These models cannot be judged by “{measure}” on this table.")
            raise RulewoodError(message.format(measure=_(Terms.choice_titles[by])))
        lines = _ranked(lines, by)
        return cls(sample, lines, by, measures, share, lines[0] if any(one.behind for one in lines) else None)

    @property
    def rivals(self) -> list[Line]:
        """Those that were judged against the best, the nearest first."""
        return [line for line in self.lines if line.behind]

    @property
    def is_clear(self) -> bool:
        """The best was picked by these rows, which is allowed for by asking it to beat every rival."""
        return self.best is not None and all(line.behind and line.behind.is_clear for line in self.rivals)

    @property
    def events(self) -> int | None:
        target = self.sample.target
        return int(np.sum(self.sample.y == target.followed)) if target.followed_class else None


@dataclass(frozen=True, eq=False)
class _Flagging:
    """Counting for a target with an event."""

    cohort: Cohort
    event: Array
    purpose: Purpose
    sides: tuple[str, str] | None  # of a cut, if the payoffs are in words that mean nothing to us

    @classmethod
    def of(cls, sample: Sample, entrants: Sequence[Entrant]) -> "_Flagging":
        cohort = Cohort.of_sample(sample)
        if cohort.event is None or cohort.event.all() or not cohort.event.any():
            raise RulewoodError(_("These rows are all of one class, so they cannot tell models apart."))
        words = (one.verdicts.words for one in entrants if one.verdicts)
        sides = sample.stakes.extremes if sample.stakes and not all(map(meaning_of, cohort.profits)) else None
        return cls(cohort, cohort.event, purpose_of(*words, cohort.profits), sides)

    def usual_share(self, entrants: Sequence[Entrant]) -> float:
        deciding = [
            one.verdicts for one in sorted(entrants, key=lambda one: not one.in_force) if one.verdicts
        ]
        shares = (self.cohort.tally(self._flags(verdicts)).share for verdicts in deciding)
        return next((share for share in shares if share and share < 1 - 1e-9), USUAL_BUDGET)

    def line(self, entrant: Entrant, share: float, cut_off: int | None) -> Line:
        own, scores = entrant.verdicts, entrant.scores
        order = np.zeros(len(self.event)) if scores is None else scores
        # What a policy flags comes before any probability, even where the policy under it flagged it.
        ranking = Ranking.of(order + 2 * self._flags(own) if own else order, self.cohort.weight, self.event)
        top = ranking.top(share) if cut_off is None or entrant.points is None else entrant.points <= cut_off
        verdicts = own or Verdicts.of_flags(top)
        flags = self._flags(verdicts)
        estimates: dict[Measure, Estimate] = {"caught": ranking.caught(share)}
        figures = self._figures(flags) | {"caught_at_share": estimates["caught"].value}
        if scores is not None:
            estimates["auc"] = ranking.auc
            figures |= {"auc": estimates["auc"].value, "ks": ranking.ks}
        if cut_off is not None:
            figures["cut_off"] = cut_off
        elif entrant.points is not None and flags.any():
            figures["cut_off"] = int(entrant.points[flags].max())
        if not np.isnan(earned := self._earned(verdicts)).any():
            estimates["profit"] = Estimate.of_total(earned)
            figures["profit"] = estimates["profit"].value
        return Line(entrant, figures, estimates, ranking.curve)

    def _purpose_of(self, verdicts: Verdicts) -> Purpose:
        return purpose_of(verdicts.words, [self.purpose.flagged])

    def _flags(self, verdicts: Verdicts) -> Array:
        return verdicts.singled_out(self._purpose_of(verdicts))

    def _earned(self, verdicts: Verdicts) -> Array:
        if verdicts.nameless and self.sides:
            return np.where(verdicts.codes, *(self.cohort.profits[outcome] for outcome in self.sides))
        own = verdicts.worded(purpose := self._purpose_of(verdicts))
        return self.cohort.earned(own.codes, own.words, own.meanings(purpose))

    def _figures(self, flags: Array) -> dict[str, float]:
        rest, flagged = self.cohort.tallies(flags.astype(np.intp), 2)
        figures = {
            "flagged": flagged.share,
            "caught": float(np.average(flags, weights=self.cohort.weight * self.event)),
            "rate": flagged.rate,
            "rest_rate": rest.rate,
            "amount": flagged.amount,
            "event_amount": flagged.event_amount,
        }
        return {name: figure for name, figure in figures.items() if figure is not None}


def _answering(sample: Sample, entrant: Entrant) -> Line:
    """Counting for a number, or for classes of which none is the event."""
    assert entrant.answers is not None
    y, weight = sample.y, sample.weights
    if not sample.target.is_numeric:
        right = Estimate.of_mean(entrant.answers == y, weight)
        return Line(entrant, {"accuracy": right.value}, {"accuracy": right})
    if not (variance := np.average((y - np.average(y, weights=weight)) ** 2, weights=weight)):
        raise RulewoodError(_("These rows all have the same answer, so they cannot tell models apart."))
    squares = (entrant.answers - y) ** 2
    r2 = Estimate.of_mean(1 - squares / variance, weight)
    return Line(entrant, {"r2": r2.value, "rmse": np.average(squares, weights=weight) ** 0.5}, {"r2": r2})


def _measures(lines: list[Line]) -> list[Measure]:
    """The fairest first. A policy was never meant to rank the rows that it lets through, as AUC asks."""
    ranks: list[Measure] = (
        ["caught", "auc"] if any(one.entrant.verdicts for one in lines) else ["auc", "caught"]
    )
    wanted: list[Measure] = ["profit", *ranks, "r2", "accuracy"]
    counts = {name: sum(name in line.estimates for line in lines) for name in wanted}
    known = (name for name in wanted if counts[name] >= min(2, len(lines)))
    return sorted(known, key=lambda name: counts[name] < len(lines))


def _ranked(lines: list[Line], by: Measure) -> list[Line]:
    """Of equals the policy in force comes first, as it takes a gain to replace it."""
    judged = [line for line in lines if by in line.estimates]
    judged.sort(key=lambda line: (-round(line.estimates[by].value, 12), not line.entrant.in_force))
    best, *rivals = judged
    behind = (replace(line, behind=best.estimates[by].to(line.estimates[by])) for line in rivals)
    return [best, *behind, *(line for line in lines if line not in judged)]
