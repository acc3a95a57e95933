"""A policy: the few rules that do most for an aim within a limit, with what to measure it against."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from trees.core.base.formatting import amount_text, percent_text
from trees.core.base.i18n import _
from trees.core.base.progress import Progress, part, silent
from trees.core.base.threads import one_blas_thread
from trees.core.data.conditions import Conjunction, first_matches
from trees.core.data.phrases import conjunction
from trees.core.data.sample import Sample
from trees.core.data.table import Array, Table
from trees.core.grades import graded
from trees.core.guide.coarse import date_notes
from trees.core.guide.columns import can_guide, judged
from trees.core.guide.rows import as_scores
from trees.core.rulesets.goal import Goal, PolicyParams
from trees.core.rulesets.worth import Worth
from trees.core.rulesets.yardsticks import Figures, figures_of, left_rate_of, share_of

if TYPE_CHECKING:
    from trees.core.guide.blend import Guide

__all__ = ["FoundPolicy", "PolicyParams", "Steering", "find_policy"]

_FLATTERS = 0.15  # the share of its training catch that a policy must lose on new rows to be told so


@dataclass(frozen=True, eq=False)
class FoundPolicy:
    training: Sample  # with the orders that its rules read by
    goal: Goal
    notes: list[str]
    rules: list[Conjunction] = field(default_factory=list)  # the most worthwhile first
    single: list[Conjunction] = field(default_factory=list)  # the best one cut-off, if there is any
    predict: Callable[[Table], Array] | None = None  # the guide's
    in_folds: Callable[[], float] | None = None  # the `gain` of such a search on rows that it had not seen

    @property
    def outcomes(self) -> tuple[str, ...]:
        """Of each rule, and then of the other rows."""
        return *[self.goal.outcome] * len(self.rules), self.goal.otherwise

    def figures(self, sample: Sample) -> Figures:
        if sample not in self._figures:
            self._figures[sample] = figures_of(sample, self._taken(self.rules, sample), self.goal)
        return {**self._figures[sample]}

    @cached_property
    def _figures(self) -> dict[Sample, Figures]:
        """A trade-off curve asks for each point's several times."""
        return {}

    def report(self, validation: Sample | None) -> dict[str, Any]:
        """As JSON: the figures of the policy and of its yardsticks, in each sample."""
        samples, goal = [s for s in (self.training, validation) if s], self.goal

        def figures(taken: Callable[[Sample], Array]) -> list[Figures]:
            return [figures_of(sample, taken(sample), goal) for sample in samples]

        report: dict[str, Any] = {"goal": asdict(goal), "has_events": not self.training.target.is_numeric}
        report["policy"] = [*map(self.figures, samples)]
        if self.single:
            report["single"] = figures(lambda sample: self._taken(self.single, sample))
            report["cut_off"] = conjunction(
                self.single[0], {c.name: c.feature for c in graded(self.training).table}
            )
        if (self.predict or self.training.outside) and all(map(self._can_value, samples)):
            share = report["policy"][0][share_of(goal)] if goal.max_rate else goal.budget or 1
            report["guide"] = figures(lambda sample: self._highest(sample, share))
        if goal.aim == "profit" or goal.max_rate:
            report["nobody"] = figures(lambda sample: np.zeros(len(sample), bool))
        if goal.aim == "profit" and goal.purpose == "targeting":
            report["everybody"] = figures(lambda sample: np.ones(len(sample), bool))
        return report

    def remarks(self, validation: Sample | None) -> list[str]:
        """Its notes, and warnings if training flatters it."""
        tested = validation if validation and self._can_value(validation) else None
        return [*self.notes, *self._flattery(tested), *(self._breach(tested) if tested else ())]

    def gain(self, sample: Sample) -> float | None:
        """The share caught of the events or of their amount, or else the profit added for each row."""
        if self.goal.aim != "profit":
            return self.figures(sample)["caught" if self.goal.aim == "events" else "amount_caught"]
        added = self._taken(self.rules, sample) * Worth.of(sample, self.goal).realised(sample)
        return float(np.average(added, weights=sample.weights))

    def _flattery(self, tested: Sample | None) -> list[str]:
        trained = self.gain(self.training)
        held = self.gain(tested) if tested else self.in_folds() if self.in_folds else None
        if not trained or held is None or held >= trained - _FLATTERS * abs(trained):
            return []
        if self.goal.aim == "profit":
            note = _(
                "Training flatters these rules: they add {trained} a row there, and {held} on rows not seen."
            )
            return [note.format(trained=amount_text(trained, 3), held=amount_text(held, 3))]
        note = _(
            "Training flatters these rules: they catch {trained:.0%} there, and {held:.0%} on rows not seen."
        )
        return [note.format(trained=trained, held=held)]

    def _breach(self, tested: Sample) -> list[str]:
        rate = self.figures(tested)[left_rate_of(self.goal)]
        if not (self.goal.max_rate and rate and rate > self.goal.max_rate):
            return []
        note = _("The maximum holds on the training rows. On the validation rows the rate is {rate}.")
        return [note.format(rate=percent_text(rate, 2))]

    def _taken(self, rules: list[Conjunction], sample: Sample) -> Array:
        return first_matches(rules, self.training.table.features, sample.table) < len(rules)

    def _can_value(self, sample: Sample) -> bool:
        """A second table may lack the columns of the money."""
        stakes, goal = sample.stakes, self.goal
        if goal.aim == "profit" and not (stakes and stakes.earnings):
            return False
        return "amount" not in (goal.aim, goal.budget_in) or bool(stakes and stakes.amount is not None)

    def _highest(self, sample: Sample, share: float) -> Array:
        scores = self.predict(sample.table) if self.predict else sample.guide_scores
        worth, taken = Worth.of(sample, self.goal), np.zeros(len(sample), bool)
        values = worth.expected(scores[:, sample.target.followed]) / worth.divisor
        order, sizes = np.argsort(-values, kind="stable"), sample.weights * worth.size
        taken[order[sizes[order].cumsum() <= share * sizes.sum() * (1 + 1e-9)]] = True
        if self.goal.spend_all or self.goal.max_rate or worth.floor is None:
            return taken
        return taken & (values > 0)


@dataclass(frozen=True, eq=False)
class Steering:
    """Training rows and their guide, which serve for any number of policies."""

    sample: Sample
    guide: "Guide | None"
    notes: list[str]

    @classmethod
    def of(cls, sample: Sample, seed: int, progress: Progress = silent) -> "Steering":
        from trees.core.guide.blend import guide_of_scores  # SciPy is slow to import
        from trees.core.guide.outside.steering import guide_of

        columns = judged(sample)
        sample = replace(columns.sample, table=columns.sample.table.without_unused())
        if can_guide(sample):
            guide = guide_of(sample, seed, progress)
        else:  # too few rows to tell luck from skill
            guide = guide_of_scores(sample, as_scores(sample).astype(float))
        notes = [*columns.notes, *date_notes(guide.columns if guide else ())]
        if guide and guide.predict:
            guide = replace(guide, predict=cache(guide.predict))
        return cls(sample, guide and guide.without_dates(), notes)

    @one_blas_thread()
    def policy(self, params: PolicyParams, progress: Progress = silent) -> FoundPolicy:
        from trees.core.rulesets.pursuit import Pursuit

        goal, notes = Goal.of(params, self.sample), self.notes
        guide = self.guide or self._level_guide(goal)
        pursuit = guide and Pursuit(guide, self.sample, goal, params)
        if not (guide and pursuit and (self.guide or pursuit.prospects.tells.any())):
            note = _("No rule is offered: no column foretells unseen rows clearly better than chance.")
            return FoundPolicy(self.sample, goal, [*notes, note])
        if self.guide is None:
            notes = [*notes, _("No column foretells the event, so the rules follow only the money in a row.")]
        found = pursuit.best(progress)
        return FoundPolicy(
            self.sample,
            goal,
            [*notes, *found.notes],
            found.rules,
            found.single,
            guide.predict,
            found.in_folds,
        )

    def _level_guide(self, goal: Goal) -> "Guide | None":
        """Where all rows are as likely to be events, some still have more money in them than others."""
        from trees.core.guide.blend import guide_of_scores

        sample = self.sample
        if goal.max_rate or (goal.aim, goal.budget_in) == ("events", "rows"):
            return None
        rates = np.average(as_scores(sample), axis=0, weights=sample.weights)
        guide = guide_of_scores(sample, np.broadcast_to(rates, (len(sample), len(rates))))
        return guide and guide.without_dates()


def find_policy(sample: Sample, params: PolicyParams, progress: Progress = silent) -> FoundPolicy:
    Goal.of(params, sample)  # what cannot be done is refused before the guide is fitted
    steering = Steering.of(sample, params.random_state, part(progress, 0, 0.6))
    return steering.policy(params, part(progress, 0.6, 1))
