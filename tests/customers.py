"""A made-up table of customers who may leave, with its truth."""

import numpy as np
import pandas as pd

SAVED, COST = 0.3, 40  # an offer keeps this share of those who would leave
PAYOFF = {"contact": (f"{SAVED} * value - {COST}", f"-{COST}"), "skip": ("0", "0")}


def customers(n=4000, seed=0):
    """What a customer is worth says nothing of whether they leave."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "contract": random.choice(["monthly", "yearly", "two years"], n),
            "calls": random.integers(0, 8, n),
            "tenure": random.integers(1, 72, n),
            "value": random.lognormal(5.8, 0.8, n).round(),
            "noise": random.normal(size=n).round(3),
        }
    )
    return table.assign(churn=(random.random(n) < chance(table)).astype(int))


def chance(table):
    return np.where((table.contract == "monthly") & (table.calls >= 3), 0.5, 0.04)


def profit(table, contacted, churn=None):
    """By what happened, or as expected from the chances in `churn`."""
    return (SAVED * table.value * (table.churn if churn is None else churn) - COST)[contacted].sum()
