"""Made-up applicants, of whom any number can be drawn afresh, and a model of each kind."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit

from trees.core.binning import BinParams, fit_bins
from trees.core.data.conditions import Condition
from trees.core.data.frames import table_of
from trees.core.data.roles import Roles
from trees.core.models.rules.model import RuleSet
from trees.core.models.scorecard.model import Scale, Scorecard
from trees.core.monitor import Baseline, tally_of, watch
from trees.core.tree.fit import learn
from trees.core.tree.params import TreeParams
from trees.core.validation import Validation, divide

KINDS = ("tree", "rules", "bins", "scorecard")


def applicants(rows, seed, months=("2024-01", "2024-02", "2024-03"), odds=-1.6, income=50):
    """Non-events have weights that would make up for leaving most of them out."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "income": rng.normal(income, 15, rows).round(),
            "debt": rng.gamma(2, 10, rows).round(1),
            "region": rng.choice(["north", "south", "east", "西"], rows, p=[0.4, 0.3, 0.2, 0.1]),
            "day": pd.to_datetime(rng.choice(months, rows)) + pd.to_timedelta(rng.integers(0, 28, rows), "D"),
        }
    )
    risk = odds - (frame.income - 50) / 20 + (frame.debt - 20) / 20 + 0.7 * (frame.region == "east")
    frame["bad"] = np.where(rng.random(rows) < expit(risk), "yes", "no")
    frame["weight"] = rng.lognormal(0, 0.8, rows) * np.where(frame.bad == "yes", 1, 5)
    frame["loss"] = rng.lognormal(risk / 2, 1.2)
    frame.loc[rng.random(rows) < 0.05, "debt"] = np.nan
    return frame


def parts_of(frame, target="bad", weight=None):
    ignore = {"day", "bad", "weight", "loss"} - {target, weight}
    return divide(table_of(frame), Roles(target=target, weight=weight, ignore=sorted(ignore)), Validation())


def fitted(kind, sample):
    if kind == "tree":  # unpruned, so that its training rates flatter
        return learn(sample, TreeParams(algorithm="cart", prune="none", max_depth=5)).tree
    if kind == "rules":
        poor, owing = Condition.of("income", (-np.inf, 30)), Condition.of("debt", (40, np.inf))
        rules = [[poor], [owing, Condition.of("region", include=["east", "south"])]]
        return RuleSet.of(sample, rules, ("decline", "review", "approve"))
    bins = fit_bins(sample, BinParams())
    if kind == "bins":
        return bins
    points = {one.title: tuple(int(180 - 29 * woe) for woe in one.woe) for one in bins.binnings}
    return Scorecard(bins, points, Scale())


@cache
def example(kind):
    """A model, and the baseline of its held-out rows."""
    parts = parts_of(applicants(4000, 0))
    model = fitted(kind, parts.training)
    return model, Baseline.of_parts(model, parts)


def counted(model, frame, weight=None):
    table = table_of(frame)
    return tally_of(model, table, table["day"], weight)


def watched(model, baseline, frame, period="month", weight=None):
    return watch(model, baseline, counted(model, frame, weight), period)
