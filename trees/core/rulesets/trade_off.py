"""The trade-off curve: a policy for each of several budgets, all steered by one guide."""

from math import ceil

import numpy as np

from trees.core.base.i18n import _
from trees.core.base.progress import Progress, part, silent
from trees.core.data.sample import Sample
from trees.core.guide.rows import as_scores
from trees.core.rulesets.goal import Goal, PolicyParams
from trees.core.rulesets.policy import FoundPolicy, Steering
from trees.core.rulesets.yardsticks import share_of

Point = tuple[PolicyParams, FoundPolicy]  # `find_policy` gives that policy for those settings

_BUDGETS = 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5
_FOR_RARE_EVENTS = 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3
_FOR_MOST_ROWS = 0.05, 0.1, 0.2, 0.3, 0.45, 0.6, 0.75, 0.9
_RARE = 0.01
_LARGE, _FILLED = 0.15, 0.75  # a budget that good rows may run out in; the part of it that a point should use


def trade_off(
    sample: Sample, params: PolicyParams, progress: Progress = silent, in_force: float | None = None
) -> list[Point]:
    """From the smallest policy to the largest, each once; or a single point without rules.

    Among them are the one that `params` ask for, and one with the share that a policy `in_force` takes.
    """
    goal = Goal.of(params, sample)
    asked = params.replace(aim=goal.aim, budget=goal.budget)
    steering = Steering.of(sample, params.random_state, part(progress, 0, 0.3))
    points, paying = [(asked, steering.policy(asked, part(progress, 0.3, 0.37)))], 1.0
    if asked.aim == "profit":
        free = asked.replace(budget=None, max_rate=None, spend_all=False)
        points += [] if free == asked else [(free, steering.policy(free))]
        paying = _share(points[-1][1])
    budgets = {*_budgets(sample, paying if asked.aim == "profit" else 0)} - {asked.budget or 0}
    if in_force and in_force < 0.99:
        budgets.add(ceil(round(in_force * 1e4, 6)) / 1e4)
    for i, budget in enumerate(sorted(budgets)):
        step = _("Building the policy for {share:g}%").format(share=100 * budget)
        progress(0.37 + 0.63 * i / len(budgets), step)
        # Past what is worth taking, the curve shows what taking more would cost.
        own = asked.replace(budget=budget, max_rate=None, spend_all=False)
        own = _beyond(own, goal) if budget > paying else own
        found = steering.policy(own)
        if _share(found) < _FILLED * budget and not own.spend_all and budget >= _LARGE:
            paying, own = budget, _beyond(own, goal)
            found = steering.policy(own)
        if _share(found) >= _FILLED * budget or not own.spend_all:
            points.append((own, found))
    distinct = {
        frozenset(map(frozenset, one.rules)): (own, one) for own, one in reversed(points) if one.rules
    }
    return sorted(distinct.values(), key=lambda point: _share(point[1])) or points[:1]


def _beyond(params: PolicyParams, goal: Goal) -> PolicyParams:
    """Declining more than pays would cost least with the smallest loans, however safe. So the riskiest go."""
    params = params.replace(spend_all=True)
    if (goal.aim, goal.purpose) != ("profit", "declining"):
        return params
    aim = "amount" if goal.budget_in == "amount" else "events"
    return params.replace(aim=aim, purpose=goal.purpose, then=goal.outcome, otherwise=goal.otherwise)


def _share(found: FoundPolicy) -> float:
    return found.figures(found.training)[share_of(found.goal)] or 0.0


def _budgets(sample: Sample, paying: float) -> tuple[float, ...]:
    if paying > 0.4:
        return _FOR_MOST_ROWS
    rate = np.average(as_scores(sample)[:, sample.target.followed], weights=sample.weights)
    return _FOR_RARE_EVENTS if sample.target.classes and rate < _RARE else _BUDGETS
