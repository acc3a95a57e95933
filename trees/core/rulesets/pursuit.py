"""Running the search towards a goal, so that its limit holds on all the training rows."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, partial

import numpy as np

from trees.core.base.errors import RulewoodError
from trees.core.base.formatting import percent_text
from trees.core.base.i18n import _
from trees.core.base.progress import Progress, part, silent
from trees.core.data.conditions import Conjunction
from trees.core.data.sample import Sample
from trees.core.data.table import Array
from trees.core.guide.blend import Guide
from trees.core.rulesets.code_tests import CodeRule
from trees.core.rulesets.cover import Cover
from trees.core.rulesets.goal import Goal, PolicyParams
from trees.core.rulesets.prospects import Prospects
from trees.core.rulesets.search import Search
from trees.core.rulesets.worth import Worth
from trees.core.rulesets.yardsticks import figures_of, left_rate_of

Finder = Callable[[Search, float], list[CodeRule]]

_TRIES = 9  # of closing in on a highest rate
_LEAST_FOLDS = 2
_SETTLED = 2.0  # standard errors by which several rules must lead for the other folds to be spared
_BEYOND_DOUBT = 8.0  # the same on the training rows, for all the folds. The search's luck brings up to 4
_MOST_TAKEN = 0.99
_CLOSE = 1.02  # between an effort that meets the rate and one that does not


@dataclass(frozen=True)
class Best:
    rules: list[Conjunction] = field(default_factory=list)
    single: list[Conjunction] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    in_folds: Callable[[], float] | None = None


@dataclass(frozen=True)
class _Attempt:
    worth: Worth
    budget: float
    rules: list[Conjunction]


class Pursuit:
    def __init__(self, guide: Guide, sample: Sample, goal: Goal, params: PolicyParams) -> None:
        self.sample, self.goal, self.worth = sample, goal, Worth.of(sample, goal)
        self.prospects = Prospects.of(guide, sample, self.worth)
        if goal.spend_all and goal.budget:
            self.worth = replace(self.worth, floor=self._floor_beyond(goal.budget))
        self.cover = Cover(sample, sample.table.features)
        self.several = partial(Search.rules, most_rules=params.max_rules, most_tests=params.max_conditions)
        self.lowest = 1.0  # of the rates that any attempt left

    def best(self, progress: Progress) -> Best:
        """Several rules, unless one cut-off does better on unseen rows."""
        progress(0, _("Searching for rules"))
        if self.goal.max_rate and self.goal.aim != "profit" and self._meets([]):
            return Best(
                notes=[_("No rule is needed: all the rows together are within the maximum event rate.")]
            )
        one, many = self._attempts(part(progress, 0, 0.5))
        rules, single, notes = many.rules, one.rules, []
        is_plain = not (self.goal.max_rate or self.goal.spend_all)
        is_tried = is_plain and self.prospects.guide.trials and self.sample.target.classes
        if is_tried and self.goal.aim == "events" and self._lead(rules, single) > _BEYOND_DOUBT:
            return Best(rules, single, in_folds=cache(lambda: self._in_folds(many, silent)[0]))
        by_rules, by_single, error = self._in_folds(many if rules else one, part(progress, 0.5, 1))
        # A few large sums swing a comparison in money, so there the cut-off must win by more than chance.
        margin = 0 if self.goal.aim == "events" else error
        if single and (by_single > by_rules + margin or not rules):
            notes.append(
                _("On unseen rows no set of rules beat the best single cut-off, so that is the policy.")
            )
            rules, by_rules = single, by_single
        if self.goal.max_rate and not self._meets(rules):
            message = _("No rules were found that meet the maximum rate. The lowest that any left is {rate}.")
            raise RulewoodError(message.format(rate=percent_text(self.lowest, 2)))
        if is_tried and self.goal.aim == "profit" and by_rules <= error:  # luck would pay as much
            return Best([], single, self._notes([]))
        return Best(rules, single, [*notes, *self._notes(rules)], (lambda: by_rules) if is_tried else None)

    def _lead(self, rules: list[Conjunction], others: list[Conjunction]) -> float:
        """On the training rows, in standard errors."""
        taken = self._taken(rules)
        rows = np.flatnonzero(taken != self._taken(others))
        worth = self.worth.take(rows)
        over = worth.realised(self.sample.bare.take(rows)) - self.worth.least(self.sample) * worth.size
        apart = np.where(taken[rows], 1, -1) * self.sample.weights[rows] * over
        return float(apart.sum() / (np.sqrt(apart @ apart) or 1))

    def _attempts(self, progress: Progress) -> tuple[_Attempt, _Attempt]:
        """With a single cut-off, and with several rules."""
        if self.goal.max_rate:
            return self._meeting(Search.single), self._meeting(self.several, progress)
        search, budget = self.prospects.search(self.worth), self.goal.budget or 1.0
        return (
            self._within(search, self.worth, Search.single, budget),
            self._within(search, self.worth, self.several, budget),
        )

    def _within(self, search: Search, worth: Worth, find: Finder, budget: float) -> _Attempt:
        """The rules whose own rows are worth taking, best first, within the budget on all rows."""
        sample, asked, least = self.sample, budget, worth.least(self.sample)
        values, sizes = sample.weights * worth.realised(sample), sample.weights * worth.size
        while True:
            rules = [*map(search.conjunction, find(search, asked))]
            own = (np.flatnonzero(self._taken([rule])) for rule in rules)
            lead = np.array([values[rows].sum() / (sizes[rows].sum() or 1e-12) - least for rows in own])
            rules = [rules[i] for i in np.argsort(-lead, kind="stable") if lead[i] > 0 or self.goal.spend_all]
            if (taken := sizes.compress(self._taken(rules)).sum() / sizes.sum()) <= budget * (1 + 1e-9):
                return _Attempt(worth, budget, rules)
            asked *= 0.995 * budget / taken  # the guide saw only some of the rows

    def _meeting(self, find: Finder, progress: Progress = silent) -> _Attempt:
        """The attempt that meets the highest rate at least cost. It has no rules if none does."""
        low, high, met = 0.0, np.inf, list[_Attempt]()
        effort = 0.0 if self.goal.aim == "profit" else self._first_budget()
        for step in range(_TRIES):
            progress(step / _TRIES, _("Searching for rules"))
            attempt = self._with_effort(find, effort)
            if self._meets(attempt.rules):
                met, high = [*met, attempt], effort
            else:
                low = effort
            if high <= low * _CLOSE or (self.goal.aim != "profit" and low >= _MOST_TAKEN):
                break
            harder = max(0.5, 3 * low) if self.goal.aim == "profit" else 1.5 * low
            effort = (low + high) / 2 if met else harder
        return min(met, key=self._cost, default=_Attempt(self.worth, 1.0, []))

    def _with_effort(self, find: Finder, effort: float) -> _Attempt:
        """That is a budget; or for profit, a fine on each event beyond the rate, in its usual stakes."""
        worth, budget = self.worth, min(effort, _MOST_TAKEN)
        if self.goal.aim == "profit":
            usual = float(np.abs(worth.on_event - worth.on_other).mean()) or 1
            worth, budget = worth.plus(Worth.of_excess(self.sample, self.goal), effort * usual), 1.0
        return self._within(self.prospects.search(worth), worth, find, budget)

    def _ranked(self) -> tuple[Array, Array, Array]:
        """The guide's real rows, from the most promising: their order, their scores, the share so far."""
        guide = self.prospects.guide
        worth, weights = self.worth.take(guide.rows), guide.real.weights
        scores = worth.expected(guide.scores[: len(weights), guide.real.target.followed]) / worth.divisor
        order, sizes = np.argsort(-scores, kind="stable"), weights * worth.divisor
        return order, scores[order], sizes[order].cumsum() / sizes.sum()

    def _floor_beyond(self, budget: float) -> float:
        """So low that more than the budget is worth taking."""
        _order, scores, shares = self._ranked()
        return min(self.worth.least(self.sample), float(scores[np.searchsorted(shares, (1 + budget) / 2)]))

    def _first_budget(self) -> float:
        """A little more than the guide's own highest scores would need."""
        guide, (order, _scores, shares) = self.prospects.guide, self._ranked()
        excess = (guide.real.weights * self.worth.take(guide.rows).realised(guide.real))[order].cumsum()
        return 1.3 * float(shares[np.argmax(excess >= excess[-1])])

    def _cost(self, attempt: _Attempt) -> float:
        own = -self.worth.realised(self.sample) if self.goal.aim == "profit" else self.worth.size
        return float((self.sample.weights * own)[self._taken(attempt.rules)].sum())

    def _meets(self, rules: list[Conjunction]) -> bool:
        rate = figures_of(self.sample, self._taken(rules), self.goal)[left_rate_of(self.goal)]
        self.lowest = self.lowest if rate is None else min(self.lowest, rate)
        return rate is not None and rate <= (self.goal.max_rate or 1)

    def _taken(self, rules: list[Conjunction]) -> Array:
        return self.cover.mask(np.bitwise_or.reduce(self.cover.hits(rules)))

    def _in_folds(self, attempt: _Attempt, progress: Progress) -> list[float]:
        """On the rows that a fold's guide had not seen: the `gain` of the search, that of the single cut-off,
        and the standard error of their difference.
        """
        guide, budget = self.prospects.guide, attempt.budget
        real, worth = guide.real, attempt.worth.take(guide.rows)
        # Less the floor, so that what is left of the budget counts as rows taken at random, or as nothing.
        floor, gained, variance, tried = worth.least(real), np.zeros(2), 0.0, 0
        values = worth.realised(real) - floor * worth.size
        for i, (unseen, _scores) in enumerate(guide.trials):
            progress(i / len(guide.trials), _("Trying the search on rows that it has not seen"))
            search, weight = self.prospects.search(attempt.worth, i), real.weights[unseen]
            single, size = search.single(budget), worth.divisor[unseen]
            several = self.several(search, budget, starts=2)
            takings = [weight * search.taken(rules)[unseen] for rules in (several, single)]
            for k, taken in enumerate(takings):
                over = max(1.0, taken @ size / (weight @ size) / budget)
                gained[k] += taken @ values[unseen] / weight.sum() / over
            apart = (takings[0] - takings[1]) * values[unseen] / weight.sum()
            variance, tried = variance + apart @ apart, i + 1
            if tried >= _LEAST_FOLDS and gained[0] - max(0, gained[1]) > _SETTLED * np.sqrt(variance):
                break
        gained, variance = gained / max(1, tried), variance / max(1, tried) ** 2
        at_random = floor * float(np.average(worth.size, weights=real.weights))
        start, unit = (
            (budget * at_random, 1.0) if self.goal.aim == "profit" else (budget, abs(at_random) or 1)
        )
        return [*(start + gained / unit).tolist(), float(np.sqrt(variance)) / unit]

    def _notes(self, rules: list[Conjunction]) -> list[str]:
        goal = self.goal
        if goal.aim != "profit" or goal.spend_all:
            note = _("No rule fits the budget and has a rate above the overall one. Allow a larger share.")
            return [] if rules else [note]
        left = (self.sample.weights * self.worth.realised(self.sample))[~self._taken(rules)].sum()
        if goal.budget is None and left > 0:
            note = _("On the training rows, giving every row “{outcome}” earns more than these rules.")
            return [note.format(outcome=goal.outcome)]
        note = _("No rule was found that earns more than giving every row “{outcome}”.")
        return [] if rules else [note.format(outcome=goal.otherwise)]
