"""The figures of a policy that takes some rows and leaves the others, and what they are called."""

from typing import Any

import numpy as np

from trees.core.base.formatting import money_text, percent_text
from trees.core.base.i18n import _
from trees.core.data.sample import Sample
from trees.core.data.table import Array
from trees.core.rulesets.budget import aim_of
from trees.core.rulesets.goal import Goal
from trees.core.stats.groups import GroupFigures
from trees.core.stats.money import Money

Figures = dict[str, float | None]

_OF_MONEY = ("amount_share", "amount_caught", "left_amount_rate", "profit")


def figures_of(sample: Sample, taken: Array, goal: Goal) -> Figures:
    """Those of money are None where the rows have none."""
    groups = taken.astype(np.intp)
    both = GroupFigures.of_partition(sample.count(groups, 2), sample.target, aim_of(sample.target))
    found: Figures = {name: both.at(1)[name] for name in ("rows", "coverage", "caught", "rate")}
    found |= {"left_rate": both.at(0)["rate"]} | dict.fromkeys(_OF_MONEY)
    if money := Money.of(sample, groups, 2):
        profit = float(money.profit([goal.otherwise, goal.outcome]).sum())
        found |= {
            "amount_share": _share(money.amount),
            "amount_caught": _share(money.event_amount),
            "left_amount_rate": money.at(0)["amount_rate"],
            "profit": None if np.isnan(profit) else profit,
        }
    return found


def titles(goal: Goal) -> dict[str, str]:
    """Of every figure, in the words of the policy's outcomes."""
    taken, left = {"outcome": goal.outcome}, {"outcome": goal.otherwise}
    return {
        "coverage": _("Share “{outcome}”").format(**taken),
        "amount_share": _("Share of amount “{outcome}”").format(**taken),
        "caught": _("Caught"),
        "amount_caught": _("Amount of events caught"),
        "rate": _("Response rate of “{outcome}”").format(**taken),
        "left_rate": _("Event rate of “{outcome}”").format(**left),
        "left_amount_rate": _("Rate by amount of “{outcome}”").format(**left),
        "profit": _("Profit"),
    }


def share_of(goal: Goal) -> str:
    """The figure that its budget limits."""
    return "amount_share" if goal.budget_in == "amount" else "coverage"


def left_rate_of(goal: Goal) -> str:
    """The figure that a highest rate limits."""
    return "left_amount_rate" if goal.aim == "amount" else "left_rate"


def rate_of(goal: Goal) -> str:
    """The rate that its analyst watches."""
    if goal.max_rate:
        return left_rate_of(goal)
    return "rate" if goal.purpose == "targeting" else "left_rate"


def shown(goal: Goal, figures: Figures, *, has_events: bool = True) -> list[str]:
    """The figures that bear on a goal, of those that are known."""
    wanted = ["coverage", share_of(goal), "caught"]
    wanted += ["amount_caught"] if goal.aim == "amount" else []
    wanted += [rate_of(goal)] if has_events else []
    return [*dict.fromkeys(wanted), *(["profit"] if figures["profit"] is not None else [])]


def text_of(name: str, value: float | None) -> str:
    if value is None:
        return "–"
    if name == "profit":
        return money_text(value)
    return percent_text(value, 1 if name.endswith("caught") else 2)


def labelled(report: dict[str, Any]) -> list[tuple[str, list[Figures]]]:
    """The lines of a FoundPolicy's report."""
    goal = Goal(**report["goal"])
    labels = {
        "policy": _("This policy"),
        "single": _("The best single cut-off: {rule}").format(rule=report.get("cut_off")),
        "guide": _("The ceiling: the guide, a black box"),
        "nobody": _("Every row gets “{outcome}”").format(outcome=goal.otherwise),
        "everybody": _("Every row gets “{outcome}”").format(outcome=goal.outcome),
    }
    return [(label, report[key]) for key, label in labels.items() if key in report]


def tabulated(report: dict[str, Any]) -> tuple[list[str], list[tuple[str, list[list[str]]]]]:
    """The titles of a report's columns; and each line's label, with its cells in each sample."""
    goal = Goal(**report["goal"])
    names = shown(goal, report["policy"][0], has_events=report["has_events"])
    return [titles(goal)[name] for name in names], [
        (label, [[text_of(name, figures[name]) for name in names] for figures in samples])
        for label, samples in labelled(report)
    ]


def _share(sums: Array | None) -> float | None:
    return None if sums is None or not sums.sum() else float(sums[1] / sums.sum())
