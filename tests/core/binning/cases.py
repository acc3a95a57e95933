"""Small samples, and slow, obvious references that share no code with the binning."""

from itertools import combinations, pairwise
from math import inf, log, log2

import numpy as np
import pandas as pd

from trees.core.binning import BinParams, bin_table, fit_bins, tally_of, transform
from trees.core.data.frames import table_like, table_of
from trees.core.data.roles import Roles
from trees.core.data.selection import select


def sample_of(x, y, weight=None, special=(), **roles):
    data = pd.DataFrame({"x": x, "y": y})
    if weight is not None:
        data["w"], roles["weight"] = weight, "w"
    if set(y) == {0, 1}:
        roles.setdefault("event", "1")
    return select(table_of(data), Roles.of(target="y", special={"x": special}, **roles)).sample


def counted_sample(counts, **more):
    """From {value: (events, non-events)}."""
    rows = [(x, y) for x, (events, others) in counts.items() for y in [1] * events + [0] * others]
    return sample_of(*map(list, zip(*rows, strict=True)), **more)


def fitted(sample, cuts=None, **params):
    params = BinParams.of(cuts={} if cuts is None else {"x": cuts}, **params)
    return fit_bins(sample, params).binnings[0]


def table_for(sample, **params):
    return bin_table(fitted(sample, **params), sample.target)


def editable(sample, **params):
    return fitted(sample, **params), tally_of(sample, "x")


def applied(sample, values, output, **params):
    binset = fit_bins(sample, BinParams.of(**params))
    table = table_like(pd.DataFrame({"x": values}), binset.used_features)
    return transform(binset, table, output)["x"].to_arrow().to_pylist()


def naive_iv(groups, y, w):
    """`groups` are masks of rows."""
    w, iv = w / w.mean(), 0.0
    for rows in groups:
        if rows.any():
            events, others = w[rows & (y == 1)].sum(), w[rows & (y == 0)].sum()
            if not events or not others:
                events, others = events + 0.5, others + 0.5
            p, q = events / w[y == 1].sum(), others / w[y == 0].sum()
            iv += (p - q) * log(p / q)
    return iv


def naive_entropy(y, w):
    return -sum(share * log2(share) for share in (w[y == c].sum() / w.sum() for c in set(y)))


def naive_gain(groups, y, w):
    within = sum(w[rows].sum() * naive_entropy(y[rows], w[rows]) for rows in groups if rows.any())
    return naive_entropy(y, w) - within / w.sum()


def naive_variance_explained(groups, y, w):
    def squares(rows):
        return w[rows] @ (y[rows] - np.average(y[rows], weights=w[rows])) ** 2

    return 1 - sum(squares(rows) for rows in groups if rows.any()) / squares(np.ones(len(y), bool))


def allowed(groups, y, w, min_share=0, min_events=0, monotonic="none"):
    if any(rows.mean() < min_share - 1e-12 or (y[rows] == 1).sum() < min_events for rows in groups):
        return False
    steps = np.diff([np.average(y[rows], weights=w[rows]) for rows in groups])
    rising, falling = (steps >= -1e-12).all(), (steps <= 1e-12).all()
    return {"none": True, "increasing": rising, "decreasing": falling, "auto": rising or falling}[monotonic]


def intervals(x, cuts):
    return [(x > low) & (x <= high) for low, high in pairwise([-inf, *cuts, inf])]


def brute_force(score, x, y, w, max_bins, **limits):
    """The best score of all sets of cuts. One bin is always allowed."""
    places = np.unique(x[~np.isnan(x)])[:-1]
    choices = (intervals(x, cuts) for k in range(max_bins) for cuts in combinations(places, k))
    kept = (groups for groups in choices if len(groups) == 1 or allowed(groups, y, w, **limits))
    return max(score([*groups, np.isnan(x)], y, w) for groups in kept)


def noisy(n_rows, seed=0):
    """A number with a wavy effect on a two-class target."""
    random = np.random.default_rng(seed)
    x = random.normal(size=n_rows).astype(np.float32).astype(float)
    return x, (random.random(n_rows) < 0.3 + 0.1 * x + 0.15 * np.sin(3 * x)).astype(int)
