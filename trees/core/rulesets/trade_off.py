"""The trade-off curve: a policy for each of several budgets, all steered by one guide."""

import numpy as np

from trees.core.base.i18n import _
from trees.core.base.progress import Progress, part, silent
from trees.core.data.sample import Sample
from trees.core.rulesets.goal import Goal, PolicyParams
from trees.core.rulesets.policy import FoundPolicy, Steering
from trees.core.rulesets.worth import answers_of
from trees.core.rulesets.yardsticks import share_of

Point = tuple[PolicyParams, FoundPolicy]  # `find_policy` gives that policy for those settings

_BUDGETS = 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5
_FOR_RARE_EVENTS = 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3
_FOR_MOST_ROWS = 0.05, 0.1, 0.2, 0.3, 0.45, 0.6, 0.75, 0.9
_RARE = 0.01


def trade_off(
    sample: Sample, params: PolicyParams, progress: Progress = silent, in_force: float | None = None
) -> list[Point]:
    """From the smallest policy to the largest, each once; or a single point without rules.

    Among them are the one that `params` ask for, and one with the share that a policy `in_force` takes.
    """
    goal = Goal.of(params, sample)
    asked = params.replace(aim=goal.aim, budget=goal.budget)
    steering = Steering.of(sample, params.random_state, part(progress, 0, 0.3))
    first = steering.policy(asked, part(progress, 0.3, 0.37))
    points, paying = [(asked, first)], 1.0
    if asked.aim == "profit":
        free = asked.replace(budget=None, max_rate=None, spend_all=False)
        points += [] if free == asked else [(free, steering.policy(free))]
        paying = _share(points[-1][1])
    budgets = [*_budgets(sample, paying if asked.aim == "profit" else 0)]
    budgets += [float(np.ceil(round(in_force * 1e4, 6)) / 1e4)] if in_force and in_force < 0.99 else []
    for i, budget in enumerate(budgets):
        progress(
            0.37 + 0.63 * i / len(budgets), _("Building the policy for {share:g}%").format(share=100 * budget)
        )
        # Past the most profitable policy, the curve shows what taking more would cost.
        own = asked.replace(budget=budget, max_rate=None, spend_all=budget > paying)
        if budget != asked.budget:
            points.append((own, steering.policy(own)))
    distinct = {
        frozenset(map(frozenset, point[1].rules)): point for point in reversed(points) if point[1].rules
    }
    return sorted(distinct.values(), key=lambda point: _share(point[1])) or points[:1]


def _share(found: FoundPolicy) -> float:
    return found.figures(found.training)[share_of(found.goal)] or 0.0


def _budgets(sample: Sample, paying: float) -> tuple[float, ...]:
    if paying > 0.4:
        return _FOR_MOST_ROWS
    rate = np.average(answers_of(sample)[:, sample.target.followed], weights=sample.weights)
    return _FOR_RARE_EVENTS if sample.target.classes and rate < _RARE else _BUDGETS
