"""A weighted table of loans with money, and the sums that pandas makes of it."""

import numpy as np
import pandas as pd

PAYOFF = {
    "accept": {"on_event": "-0.6 * loan", "on_non_event": "loan * rate"},
    "review": {"on_event": "-20", "on_non_event": "loan * rate - 150"},
    "decline": {"on_event": "0", "on_non_event": "0"},
}


def loans(rows=900, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"age": random.integers(20, 70, rows), "region": random.choice([*"nesw"], rows)})
    frame["loan"] = random.integers(1, 60, rows) * 100.0
    frame["rate"] = random.integers(5, 20, rows) / 100
    frame["w"] = random.integers(1, 4, rows)
    risk = 0.04 + 0.4 * (frame.age < 32) + 0.25 * (frame.region == "n")
    frame["y"] = np.where(random.random(rows) < risk, "bad", "good")
    frame["part"] = np.where(np.arange(rows) % 3, "train", "test")
    frame.loc[[1, 2, 3], "loan"] = np.nan, -500, np.nan
    return frame


def samples(frame):
    return frame[frame.part == "train"], frame[frame.part == "test"]


def earned(rows, outcome):
    bad, gain = rows.y == "bad", rows.loan * rows.rate
    each = {
        "accept": gain.mask(bad, -0.6 * rows.loan),
        "review": (gain - 150).mask(bad, -20),
        "decline": 0 * rows.w,
    }
    return float((each[outcome] * rows.w).sum())


def amounts(rows):
    """The amount, that of the events, and the rate by amount."""
    lent = rows.loan.clip(lower=0) * rows.w
    whole, of_events = lent.sum(), lent[rows.y == "bad"].sum()
    return whole, of_events, of_events / whole if whole else None
